"""The words around a card, as they bear on a look-up."""

import pytest

from memlayer.retrieval import answers
from tests.support.helpers import card_about, tell

pytestmark = pytest.mark.sqlite_only
QUESTION = "How much did I pay for the kayak?"


@pytest.fixture
def crowded(memory, monkeypatch):
    monkeypatch.setattr(answers, "FEW_CARDS", 1)
    monkeypatch.setattr(answers, "MANY_CARDS", 2)
    return memory


def parts(memory, word, query=QUESTION):
    found = memory.recall("ana", query, k=10, min_score=-100, explain=True).cards
    return next(card.explanation for card in found if word in card.text)


def test_a_card_is_found_by_its_message_and_the_card_before_it(crowded):
    tell(crowded, "I bought a kayak in May. I paid 640 euros.")
    tell(crowded, "I got my teeth whitened. I paid 300 euros.")
    wanted, other = parts(crowded, "640"), parts(crowded, "300")
    for name in ("source_in_crowd", "source_keywords", "told_after"):
        assert wanted[name] > other[name]


def test_in_a_long_message_it_is_the_cards_own_passage_that_counts(crowded):
    tell(crowded, "How do I patch a kayak? " + "The weather has been dull and the trains late. " * 30 + "I keep hens.")
    assert parts(crowded, "hens", "What do I know about kayaks, and where is my kayak?")["source_keywords"] == 0


def test_an_edited_card_is_not_found_by_its_old_message(crowded):
    tell(crowded, "I bought a kayak in May.")
    crowded.update_memory(card_about(crowded, "kayak").id, text="Bought a tent in May.")
    assert parts(crowded, "tent")["source_keywords"] == 0


def test_a_question_in_the_past_tense_finds_a_superseded_event_and_no_former_home(memory):
    old = [
        memory.add_memory("ana", "Bought a kayak for 640 euros.", kind="event"),
        memory.add_memory("ana", "Lives in Faro.", kind="identity"),
    ]
    for card, text in zip(old, ("Sold the kayak.", "Lives in Braga."), strict=True):
        memory.end_memory(card.id, replaced_by=memory.add_memory("ana", text).id)
    context = memory.recall("ana", QUESTION, k=10, min_score=-100).context
    assert "(past" in next(line for line in context.splitlines() if "640" in line)
    assert "Faro" not in context


def test_a_request_in_quotation_marks_gets_the_same_cards(memory):
    memory.add_memory("ana", "Takes warfarin.")
    plain, quoted = (memory.recall("ana", form.format("What helps a headache?")).cards for form in ("{}", "“{}”"))
    assert [card.score for card in quoted] == pytest.approx([plain[0].score], abs=0.01)
