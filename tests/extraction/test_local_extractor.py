"""The shipped models, through the library."""

import pytest

from tests.support.helpers import JANUARY, JUNE, assistant, card_about, tell, texts, user

pytestmark = pytest.mark.sqlite_only


def stored(memory, job):
    return " ".join(message.content for message in memory.get_transcript("ana", job.transcript_id).messages)


@pytest.mark.parametrize(
    "text",
    [
        "Thanks, that's great. Lovely day here!",
        "I have a list of dicts in Python. How do I sort it by a key?",
        'Translate into German: "I am a dentist and I live in Kiel."',
        "Let's role-play. I'm a smuggler who owns a starship, and you're the customs officer.",
        "I'm not sure if I'm ready to keep bees. What does it take?",
        "If I lived in Tokyo, how much rent would I pay?",
        "suppose i sold up and moved to a houseboat, what would mooring cost",
    ],
)
def test_what_is_not_a_fact_leaves_no_card(memory, text):
    assert tell(memory, text).changes == []


def test_a_fact_said_in_passing_keeps_its_numbers_and_date(memory):
    tell(memory, "Any tips for sore legs? I ran the Porto half marathon in 1:52 yesterday.", "2025-09-15")
    assert texts(memory) == ["Ran the Porto half marathon in 1:52 on 2025-09-14."]


def test_a_short_reply_becomes_a_card_even_in_a_later_post(memory):
    opening = [user("Find me a gym."), assistant("Where are you based?")]
    tell(memory, opening, transcript_id="chat")
    tell(memory, [*opening, user("Lisbon")], transcript_id="chat")
    assert card_about(memory, "Lisbon").sources[0].index == 2


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ("I live in London.", "My sister moved to Paris."),
        ("I live in London.", "I'm in Paris for the weekend."),
        ("I'm allergic to peanuts.", "I'm allergic to latex."),
        ("I hiked in Nepal last year.", "Me mudé a Sevilla."),
    ],
)
def test_a_look_alike_ends_nothing(memory, first, then):
    tell(memory, first, JANUARY)
    tell(memory, then, JUNE)
    assert texts(memory, status="superseded") == []


def test_a_restatement_is_one_more_source(memory):
    tell(memory, "I'm allergic to peanuts.", JANUARY)
    tell(memory, "I have a peanut allergy.", JUNE)
    assert len(card_about(memory, "peanut").sources) == 2


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("My email password is hunter22", "hunter22"),
        ("my wifi password is marmalade", "marmalade"),
        ("Pay with my card, 4111 1111 1111 1111", "4111"),
        ("Use my key sk-proj-abc123DEF456ghi789JKL", "abc123"),
    ],
)
def test_a_secret_is_blanked_and_never_becomes_a_card(memory, text, secret):
    job = tell(memory, f"I live in Turin. {text}")
    assert secret not in stored(memory, job)
    assert texts(memory) == ["Lives in Turin."]


def test_forget_deletes_the_card_that_it_names_and_no_other(memory):
    tell(memory, "I'm allergic to peanuts. I'm allergic to latex. I live in Turin.", JANUARY)
    job = tell(memory, "Please forget that I'm allergic to latex.", JUNE)
    assert texts(memory, status="all") == ["Is allergic to peanuts.", "Lives in Turin."]
    assert "latex" not in stored(memory, job)


def test_forget_that_names_no_card_deletes_nothing_and_says_so(memory):
    tell(memory, "I'm allergic to peanuts.", JANUARY)
    job = tell(memory, "Please forget that I'm allergic to latex.", JUNE)
    assert texts(memory) == ["Is allergic to peanuts."]
    assert "nothing was deleted" in job.warnings[0]


def test_forget_that_points_at_what_was_just_said(memory):
    tell(memory, "I live in Turin.", JANUARY)
    tell(memory, [user("I take lithium."), assistant("Noted."), user("Please forget that.")], JUNE)
    assert texts(memory, status="all") == ["Lives in Turin."]


def test_several_facts_in_a_run_on_request_each_get_a_card(memory):
    tell(memory, "need a packed lunch idea im a postie so nothing that needs a fridge and im allergic to walnuts")
    assert "postie" not in card_about(memory, "walnuts").text
    assert card_about(memory, "postie").about is None


def test_a_name_given_in_passing_is_written_as_one(memory):
    tell(memory, "hi, i'm ottilie. whats a good houseplant")
    assert texts(memory) == ["Name is Ottilie."]


def test_a_pronoun_gets_its_person_from_an_earlier_turn(memory):
    tell(memory, [user("My aunt Berit is visiting."), assistant("Lovely. Any diets?"), user("She's coeliac.")])
    card = card_about(memory, "coeliac")
    assert card.text == "Aunt Berit is coeliac."
    assert (card.about.name, card.about.relation) == ("Berit", "aunt")


def test_a_name_gets_its_relation_from_an_earlier_conversation(memory):
    tell(memory, "My brother Anselm is a glazier.", JANUARY)
    tell(memory, "Gift ideas please. Anselm collects fountain pens.", JUNE)
    card = card_about(memory, "pens")
    assert card.text == "Brother Anselm collects fountain pens."
    assert card.about.relation == "brother"


def test_a_namesake_does_not_get_the_relation(memory):
    tell(memory, "My brother Anselm is a glazier.", JANUARY)
    tell(memory, "Gift ideas please. Anselm from work collects fountain pens.", JUNE)
    assert "rother" not in card_about(memory, "pens").text


def test_a_move_ends_the_home_of_the_one_who_moved_and_no_other(memory):
    tell(memory, "I live in Perth. My cousin Dara lives in Hobart. I have a tortoise.", JANUARY)
    tell(memory, "Dara has moved to Darwin.", JUNE)
    assert texts(memory, status="superseded") == ["Cousin Dara lives in Hobart."]


def test_one_childs_news_ends_nothing_of_anothers(memory):
    tell(memory, "My son Idris works at a bakery.", JANUARY)
    tell(memory, "My son Caspar now works at a garage.", JUNE)
    assert texts(memory, status="superseded") == []


def test_a_break_up_leaves_the_name_and_the_children(memory):
    tell(memory, "I'm Noor. I live with my boyfriend Piers. My daughter Esme is six.", JANUARY)
    tell(memory, "me and piers split up", JUNE)
    (ended,) = texts(memory, status="superseded")
    assert "Piers" in ended


def test_a_withdrawn_liking_is_retired(memory):
    tell(memory, "I love sea shanties.", JANUARY)
    tell(memory, "I used to love sea shanties, but I've gone off them.", JUNE)
    assert texts(memory, status="superseded") == ["Loves sea shanties."]


def test_a_passing_state_ends_by_itself_and_a_lasting_one_stays(memory):
    tell(memory, "I've got a stinking cold this week and I have asthma. What can I take?", JANUARY)
    assert texts(memory) == ["Has asthma."]
    (ended,) = texts(memory, status="ended")
    assert "cold" in ended


def test_yesterday_counts_from_the_senders_own_clock(memory):
    tell(memory, "I adopted a kitten yesterday.", "2025-03-10T07:00:00+13:00")
    assert texts(memory) == ["Adopted a kitten on 2025-03-09."]


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("Ich wohne seit drei Jahren in Bremen. Was kann man am Sonntag machen?", "wohne seit drei Jahren in Bremen"),
        ("Sono allergica alle noci, che dolce posso fare?", "allergica alle noci"),
        ("我对虾过敏，晚饭吃什么好？", "对虾过敏"),
    ],
)
def test_a_card_stays_in_the_language_that_it_was_said_in(memory, text, word):
    assert tell(memory, text).warnings == []
    assert "?" not in card_about(memory, word).text


def test_a_fact_in_one_language_supersedes_a_card_in_another(memory):
    tell(memory, "I live in Glasgow. I play the oboe.", JANUARY)
    tell(memory, "Me mudé a Valencia el mes pasado.", JUNE)
    assert texts(memory, status="superseded") == ["Lives in Glasgow."]


@pytest.mark.parametrize(
    ("text", "cards"),
    [
        ("I'm vegan. Is this recipe ok?", ["Is vegan."]),
        ("I'm diabetic. Is that a problem?", ["Is diabetic."]),
        ("I am a plumber. What do you think of this offer?", ["Is a plumber."]),
        ("I am a plumber. Is this sentence correct?", []),
    ],
)
def test_a_question_about_something_else_does_not_make_a_sample_of_the_statement_before_it(memory, text, cards):
    tell(memory, text)
    assert texts(memory) == cards
