"""The rules that overrule a judge who is sure."""

import pytest

from memlayer.extraction.judge import Judge, Statement
from memlayer.learning.verdicts import Side, verdicts


@pytest.fixture
def verdict(monkeypatch):
    def verdict(earlier, later, ends=0.98, same=0.0, kind="other"):
        monkeypatch.setattr(Judge, "chances", lambda _self, pairs: [(ends, same)] * len(pairs))
        pair = Side("old", Statement(earlier), None, kind, False), Side("new", Statement(later), None, kind, False)
        return verdicts({pair: 0.6})["old", "new"]

    return verdict


def test_an_intention_ends_only_a_plan(verdict):
    later = "Has been thinking of buying a van."
    assert not verdict("Drives a Micra.", later).suspects_end
    assert verdict("Will buy a moped.", later, kind="plan").ends
    assert verdict("Drives a Micra.", "Has bought a van.").ends


@pytest.mark.parametrize(
    ("earlier", "vague", "plain"),
    [
        ("Can't eat celery.", "Has no special needs.", "Has no special needs any more."),
        ("Loves reading Ovid.", "Is bored by his poems.", "Is bored by Ovid and his poems."),
    ],
)
def test_a_vague_statement_only_raises_a_doubt(verdict, earlier, vague, plain):
    doubt = verdict(earlier, vague)
    assert (doubt.ends, doubt.surely_ends, doubt.suspects_end) == (False, False, True)
    assert verdict(earlier, plain).surely_ends


def test_a_repeat_with_many_details_is_not_merged(verdict):
    assert verdict("Keeps bees.", "Is a beekeeper.", ends=0, same=0.9).same
    assert not verdict("Keeps bees.", "Keeps nine cedar hives of bees beside the canal lock.", ends=0, same=0.9).same


def test_likeness_does_not_help_to_end_an_instruction(verdict):
    pair = "Always cite sources.", "Always give page numbers."
    assert verdict(*pair, ends=0.9).surely_ends
    assert not verdict(*pair, ends=0.9, kind="instruction").ends
