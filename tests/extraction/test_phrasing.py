from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memlayer.extraction.dates import resolve_dates
from memlayer.extraction.mentions import FORMS, NAME, OWN_NAME, RELATION, Mention
from memlayer.extraction.phrasing import as_card, phrase, phrase_verbatim

FRIDAY = date(2023, 3, 10)


@pytest.mark.parametrize(
    ("said", "card"),
    [
        ("I live in Lisbon", "Lives in Lisbon."),
        ("I’m not a fan of my commute", "Is not a fan of their commute."),
        ("i dont eat pork", "Doesn't eat pork."),
        ("I really fancy jazz", "Really fancies jazz."),
        ("I've run 3 marathons", "Has run 3 marathons."),
        ("I co-host a podcast", "Co-hosts a podcast."),
        ("I wove a rug", "Wove a rug."),
        ("I need a ramp", "Needs a ramp."),
        ("We bought a flat when I was 30", "Bought a flat when they were 30."),
        ("My sister and I went to Rome", "The user and their sister went to Rome."),
        ("me and my mate col build drones", "The user and their mate col build drones."),
        ("I dove off Malta", "Dove off Malta."),
        ("I found a flat", "Found a flat."),
        ("I read on the train", "Reads on the train."),
        ("I like fish and chips", "Likes fish and chips."),
        ("I yeet my alarm clock", "I yeet my alarm clock."),
        ("my iPhone is from the US", "iPhone is from the US."),
        ("I have type I diabetes", "Has type I diabetes."),
        ('I loved "Call Me by Your Name"', 'Loved "Call Me by Your Name".'),
        ("I hate calls and never answer them", "Hates calls and never answers them."),
        ("I want to go and see Rome", "Wants to go and see Rome."),
    ],
)
def test_a_card_speaks_of_the_user_in_their_own_words(said, card):
    assert as_card(said, FRIDAY) == card


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("started yesterday", "started on 2023-03-09"),
        ("sober since yesterday", "sober since 2023-03-09"),
        ("flying the day after tomorrow", "flying on 2023-03-12"),
        ("left last Friday", "left on 2023-03-03"),
        ("due next Tuesday", "due on 2023-03-14"),
        ("moved last week", "moved in the week of 2023-02-27"),
        ("camped last weekend", "camped on the weekend of 2023-03-04"),
        ("wed last March", "wed in March 2022"),
        ("quit two months ago", "quit in January 2023"),
        ("fell 3 weeks ago", "fell around 2023-02-17"),
        ("won last year's cup", "won 2022's cup"),
        ("writes for Farming Today", "writes for Farming Today"),
        ("itches, and this may be eczema", "itches, and this may be eczema"),
        ("flies next frıday", "flies next frıday"),
        ("grew over the last year", "grew over the last year"),
        ("left two to three years ago", "left two to three years ago"),
    ],
)
def test_relative_dates_count_from_when_they_were_said(said, meant):
    assert resolve_dates(said, FRIDAY) == meant


@pytest.mark.parametrize(
    ("asked", "reply", "card"),
    [
        ("Happy to help. Where are you based?", "Lisbon", "Where they are based: Lisbon."),
        ("And what's your dog's name?", "Rex", "Dog's name is Rex."),
        ("First, do you have any allergies I should know about?", "latex", "Has allergies: latex."),
        ("Do you have any allergies?", "No I don't", "Does not have any allergies."),
        ("Do you have kids?", "not yet", "Do they have kids? not yet."),
        ("Which one: " + "red, " * 100 + "or blue?", "blue", "Blue."),
        ("Any pets?", "yeah, two gerbils", "Pets: two gerbils."),
        ("Do you smoke?", "no", "Does not smoke."),
        ("Where did you study?", "Pune", "Where did they study? Pune."),
    ],
)
def test_a_short_reply_is_joined_to_its_question(asked, reply, card):
    assert phrase(reply, Mention((0, len(reply)), "ans"), FRIDAY, asked) == card


@pytest.mark.parametrize(
    ("said", "pronoun", "antecedent", "card"),
    [
        ("It cost $900", "It", "a road bike", "The road bike cost $900."),
        ("I flew there in May", "there", "Cork", "Flew to Cork in May."),
        ("I studied there", "there", "Cork", "Studied in Cork."),
        ("I named her Paprika", "her", "a hen", "Named the hen Paprika."),
        ("she's diabetic", "she's", "my gran", "Gran is diabetic."),
        ("he's moved to Perth", "he's", "Col", "Col has moved to Perth."),
        ("I borrowed her van", "her", "Leonie", "Borrowed Leonie's van."),
    ],
)
def test_a_pronoun_is_replaced_by_what_it_stands_for(said, pronoun, antecedent, card):
    start = said.index(pronoun)
    mention = Mention((0, len(said)), references=[((start, start + len(pronoun)), antecedent)])
    assert phrase(said, mention, FRIDAY) == card


@pytest.mark.parametrize(
    ("said", "details", "card"),
    [
        ("i'm on 20mg", {"topic": "citalopram"}, "Citalopram: is on 20mg."),
        ("who teaches in Lagos", {"topic": "my niece"}, "Niece teaches in Lagos."),
        ("my aunt Bea, she's a vet", {"people": [(RELATION, "aunt"), (NAME, "Bea")]}, "Aunt Bea is a vet."),
        ("my aunt Bea", {"people": [(RELATION, "aunt"), (NAME, "Bea")]}, "Has an aunt, Bea."),
        ("my walking poles", {"form": "hasa"}, "Has walking poles."),
        ("my old bus", {"form": "hasa"}, "Has an old bus."),
        ("it's priya here", {"people": [(OWN_NAME, "priya")]}, "Name is Priya."),
        ("I'm Priya", {"people": [(NAME, "Priya")]}, "Name is Priya."),
        ("my son arlo plays chess", {"people": [(NAME, "arlo")]}, "Son Arlo plays chess."),
    ],
)
def test_a_card_gets_its_topic_and_its_names(said, details, card):
    assert phrase(said, Mention((0, len(said)), **details), FRIDAY) == card


@pytest.mark.parametrize(
    ("said", "details", "card"),
    [
        ("me encanta el flamenco", {}, "Me encanta el flamenco."),
        ("ist Vegetarierin", {"topic": "meine Tante"}, "Meine Tante: ist Vegetarierin."),
        ("成都", {"form": "ans"}, "你住哪儿？ 成都。"),
    ],
)
def test_a_card_in_another_language_keeps_the_users_words(said, details, card):
    assert phrase_verbatim(said, Mention((0, len(said)), **details), "好的。你住哪儿？") == card


WORDS = "I we my and never read last May 99 years ago today 's you do any ? no , the next week İ ß"


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(WORDS.split()), min_size=1).map(" ".join), st.sampled_from(FORMS))
def test_any_words_can_be_phrased(text, form):
    assert phrase(text, Mention((0, len(text)), form), FRIDAY, asked=text).endswith(".")
