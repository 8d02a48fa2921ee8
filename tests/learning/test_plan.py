"""What an extractor says of a fact's subject and end reaches its card."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from memlayer import About, clock
from memlayer.extraction.facts import Extraction, Fact
from memlayer.extraction.judge import Judge
from memlayer.extraction.local import LocalExtractor
from tests.support.helpers import JUNE, card_about, tell

TRIP = "Sister Ana is in Rome."


@pytest.fixture
def learn(memory, monkeypatch):
    """Ingests one message whose whole text is a fact with the given fields, and gives its card."""

    def learn(at=None, **fields):
        def extract(_self, episode, _usage):
            return Extraction([replace(Fact(TRIP, episode.new[0], (0, len(TRIP)), None), **fields)])

        monkeypatch.setattr(LocalExtractor, "extract", extract)
        tell(memory, TRIP, at or clock.now())
        return card_about(memory, "Rome")

    return learn


def test_a_passing_fact_is_active_until_the_latest_end_that_was_told(learn):
    sister, soon = About(name="Ana", relation="sister"), clock.now() + timedelta(days=3)
    card = learn(about=sister, valid_to=soon)
    assert (card.about, card.valid_to, card.status) == (sister, soon, "active")
    assert learn(about=sister, valid_to=soon + timedelta(days=4)).valid_to == soon + timedelta(days=4)


def test_a_fact_that_was_over_when_it_was_told_ends_at_once(learn):
    card = learn(JUNE, valid_to=datetime(2025, 1, 1, tzinfo=UTC))
    assert (card.status, card.valid_to) == ("ended", card.valid_from)


@pytest.mark.parametrize("guessed", [True, False])
def test_a_passing_fact_that_replaces_a_lasting_one_lasts_unless_its_end_was_told(memory, learn, monkeypatch, guessed):
    monkeypatch.setattr(Judge, "chances", lambda _self, pairs: [(0.99, 0.0)] * len(pairs))
    old = memory.add_memory("ana", "Sister Ana lives in Turin.")
    soon = clock.now() + timedelta(days=3)
    card = learn(valid_to=soon, end_is_guessed=guessed)
    assert memory.get_memory(old.id).superseded_by == card.id
    assert card.valid_to == (None if guessed else soon)
