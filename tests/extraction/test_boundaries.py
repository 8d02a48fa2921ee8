import numpy as np

from memlayer.extraction.boundaries import fact_runs


def facts(text, tags):
    """One letter a word: B begins a fact, I is inside one, O is outside; in lower case, the tagger wavers."""
    chances = {"B": (0.98, 0.01), "I": (0.01, 0.98), "O": (0.01, 0.01), "b": (0.6, 0.35), "o": (0.05, 0.3)}
    begin, inside = np.array([chances[tag] for tag in tags], np.float32).T
    words = text.split()
    return [" ".join(words[run.start : run.stop]) for run in fact_runs(words, begin, inside, 0.5)]


def test_a_wavering_tagger_does_not_cut_a_phrase():
    assert facts("I cycle to the office .", "BIIooO") == ["I cycle to the office"]
    assert facts("I own three old tractors .", "BIbIIO") == ["I own three old tractors"]


def test_facts_part_where_clauses_do():
    assert facts("I row and I teach , thanks", "BIobIoo") == ["I row", "I teach"]


def test_a_sure_tagger_may_end_a_fact_anywhere():
    assert facts("does my old van need oil", "OBIIOO") == ["my old van"]


def test_facts_that_run_together_part_at_a_new_subject():
    assert facts("I keep hens he keeps goats", "BIIbII") == ["I keep hens", "he keeps goats"]


def test_a_fact_does_not_end_between_as_and_its_noun():
    assert facts("I trained as a farrier .", "BIIooO") == ["I trained as a farrier"]
    assert facts("I walk as it helps .", "BIoooO") == ["I walk"]
