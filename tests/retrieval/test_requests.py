"""Requests as agents and conversations bring them."""

import pytest

from memlayer import InvalidInput
from tests.support.helpers import JANUARY, JUNE, SEPTEMBER, assistant, card_about, tell, user

pytestmark = pytest.mark.sqlite_only
PENICILLIN, PEANUTS = "Is allergic to penicillin.", "Has a serious peanut allergy."
PORT = "The ledger-api staging database listens on port 5544."
OTHERS = ["Is called Ines.", "Lives in Lisbon.", "Works as a translator.", "Plays the cello.", "Supports Benfica."]
SNACK = [user("Suggest a snack"), assistant("Would you like something sweet?")]


@pytest.fixture
def known(memory):
    for text in [PENICILLIN, PEANUTS, PORT, *OTHERS]:
        memory.add_memory("ana", text)
    return memory


def recalled(memory, query, **options):
    return [card.text for card in memory.recall("ana", query, **options).cards]


@pytest.mark.parametrize(
    ("query", "card"),
    [
        ("Does the user have any allergies?", PENICILLIN),
        ("user's allergies", PENICILLIN),
        ("Ines's allergies", PENICILLIN),
        ("Where does Ines live?", "Lives in Lisbon."),
        ("occupation", "Works as a translator."),
        ("ledger-api staging database port", PORT),
    ],
)
def test_an_agents_wording_finds_the_card(known, query, card):
    found = recalled(known, query)
    assert card in found
    assert "Is called Ines." not in found


@pytest.mark.parametrize("history", [SNACK, [*SNACK, user("yes please"), assistant("Try flapjacks. Another idea?")]])
def test_a_follow_up_keeps_its_subject(known, history):
    assert PEANUTS not in recalled(known, "yes please")
    assert PEANUTS in recalled(known, "yes please", history=history)


def test_a_change_of_subject_leaves_the_history_behind(known):
    assert recalled(known, "Why is the sky blue?", history=SNACK) == []
    assert recalled(known, "Where do I live?", history=SNACK)[0] == "Lives in Lisbon."


def test_history_may_be_empty_or_hold_tool_calls_and_a_bad_one_is_named(known):
    call = {"role": "assistant", "tool_calls": [{"id": "1"}]}
    for history in ([], [call, {"role": "tool", "content": "42"}], [assistant("Hello.")]):
        assert recalled(known, "Where do I live?", history=history)[0] == "Lives in Lisbon."
    with pytest.raises(InvalidInput, match=r"history\[0\]\.role"):
        known.recall("ana", "yes", history=[{"role": "boss", "content": "Hi"}])


def test_a_thread_passes_its_own_history(known):
    known.append_messages("ana", "snacks", SNACK)
    assert PEANUTS in known.context("ana", "snacks", "yes please").messages[-1]["content"]


def test_a_relation_leads_to_the_persons_other_cards(known):
    for text in ["Sister Rita is married to Tom.", "Tom loves fly fishing.", "Rui loves chess.", "Eva loves opera."]:
        known.add_memory("ana", text)
    found = recalled(known, "A gift for my sister's husband")
    assert {"Sister Rita is married to Tom.", "Tom loves fly fishing."} <= set(found)


def test_before_a_named_value_comes_the_one_that_it_replaced(memory):
    tell(memory, "I live in Manchester.", JANUARY)
    tell(memory, "I moved to Leeds.", JUNE)
    recall = memory.recall("ana", "where did i live before leeds?")
    assert "(past, until 2025-06-02) Lives in Manchester." in recall.context


def test_an_ended_card_answers_in_the_past_tense_alone(memory):
    card = memory.add_memory("ana", "Is at a conference in Rome.")
    memory.end_memory(card.id)
    assert "(past" in memory.recall("ana", "Where was my conference?").context
    assert (
        memory.recall("ana", "Where am I?", as_of=SEPTEMBER).context
        == memory.recall("ana", "Where am I?").context
        == ""
    )


def test_min_score_replaces_the_bar(known):
    assert len(recalled(known, "Why is the sky blue?", min_score=-99)) == 3
    best, *_ = known.recall("ana", "What am I allergic to?").cards
    assert recalled(known, "What am I allergic to?", min_score=best.score + 0.1) == []
    assert recalled(known, "What am I allergic to?", min_score=best.score - 0.01) == [best.text]
    with pytest.raises(InvalidInput, match="min_score"):
        known.recall("ana", "Hi", min_score=float("nan"))


def test_explain_shows_the_best_cards_that_were_left_out(known):
    recall = known.recall("ana", "Why is the sky blue?", explain=True)
    scores = [card.score for card in recall.near_misses]
    assert (recall.cards, len(scores)) == ([], 5)
    assert scores == sorted(scores, reverse=True)
    assert scores[0] < 0
    assert "near_misses" not in known.recall("ana", "Why is the sky blue?").model_dump()


def test_a_supersessions_history_has_the_newer_card_and_the_confidence(memory):
    tell(memory, "I live in Manchester.", JANUARY)
    tell(memory, "I moved to Leeds.", JUNE)
    event = memory.memory_history(card_about(memory, "Manchester").id).items[-1]
    assert (event.action, event.other_card_id) == ("superseded", card_about(memory, "Leeds").id)
    assert 0.5 < event.confidence <= 1


def test_a_question_without_spaces_is_not_taken_for_the_users_name(memory):
    memory.add_memory("ana", "我的名字是林雨桐。", kind="identity")
    memory.add_memory("ana", "我养了一只叫豆豆的猫。")
    assert recalled(memory, "我的猫叫什么")[0] == "我养了一只叫豆豆的猫。"
