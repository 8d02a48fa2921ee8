"""BM25 over one user's texts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from memlayer.arrays import Floats, Ints, Mask
from memlayer.text.stems import keywords

K1, B = 1.2, 0.5
UNUSED = -1


class Matches(NamedTuple):
    scores: Floats
    possible: float  # about what a text that held every word of the query would score

    @property
    def coverage(self) -> Floats:
        """How much of the query each text holds, from 0 to 1."""
        return np.asarray(np.minimum(self.scores / np.float32(max(self.possible, 1e-6)), 1))


def term_ids(text: str) -> Ints:
    return np.array([hash(term) for term in keywords(text)], np.int64)


class Postings:
    """For each term, the documents that hold it."""

    def __init__(self, documents: Sequence[Ints]) -> None:
        self.lengths = np.array([len(document) for document in documents], np.int64)
        self._terms, term_numbers = np.unique(np.concatenate([np.zeros(0, np.int64), *documents]), return_inverse=True)
        stride = max(len(documents), 1)
        pairs, repeats = np.unique(
            term_numbers * stride + np.repeat(np.arange(len(documents)), self.lengths), return_counts=True
        )
        self._starts = np.searchsorted(pairs // stride, np.arange(len(self._terms) + 1))
        self._documents = (pairs % stride).astype(np.int32)
        self._repeats = repeats.astype(np.int32)

    def find(self, wanted: Ints, first_slot: int) -> Ints:
        """Three rows, with a column for each match: the term's place in `wanted`, the document's slot, its repeats."""
        starts = self._starts[self._terms.searchsorted(wanted, "left")]
        counts = self._starts[self._terms.searchsorted(wanted, "right")] - starts
        terms = np.arange(len(wanted)).repeat(counts)
        entries = np.arange(len(terms)) + (starts - counts.cumsum() + counts)[terms]
        return np.array([terms, self._documents[entries] + first_slot, self._repeats[entries]], np.int64)


class KeywordIndex:
    def __init__(self, parts: Sequence[Postings], slots: Ints) -> None:
        """The parts' documents are numbered in one run, and `slots` gives each text's number. Some may go unused."""
        lengths = np.concatenate([part.lengths for part in parts])
        self._parts = list(zip(parts, np.cumsum([0, *(len(part.lengths) for part in parts[:-1])]), strict=True))
        self._places = np.full(len(lengths), UNUSED)
        self._places[slots] = np.arange(len(slots))
        mean_length = max(lengths[slots].sum() / max(len(slots), 1), 1)
        self._saturation = K1 * (1 - B + B * lengths[slots] / mean_length)

    def holders(self, terms: Ints) -> list[Ints]:
        """For each term, the places of the texts that hold it."""
        wanted, places, _ = self._find(terms)
        return [places[wanted == at] for at in range(len(terms))]

    def match(self, query: Ints, among: Mask | None = None) -> Matches:
        """With `among`, the other texts score nothing, and do not count toward a word's rarity."""
        wanted, count = np.unique(query), len(self._saturation)
        terms, places, repeats = self._find(wanted, among)
        if among is not None:
            count = int(np.count_nonzero(among))
        rarities = _rarity(np.bincount(terms, minlength=len(wanted)), count)
        weights = rarities[terms] * repeats * (K1 + 1) / (repeats + self._saturation[places])
        scores = np.bincount(places, weights, len(self._saturation))
        return Matches(scores.astype(np.float32), float(rarities.sum()))

    def _find(self, wanted: Ints, among: Mask | None = None) -> tuple[Ints, Ints, Ints]:
        """For each match: the term's place in `wanted`, the text's place, and how often it holds the term."""
        terms, slots, repeats = np.hstack([part.find(wanted, first_slot) for part, first_slot in self._parts])
        places = self._places[slots]
        counted = places != UNUSED
        if among is not None:
            counted[counted] = among[places[counted]]
        return terms[counted], places[counted], repeats[counted]


def _rarity(holders: Ints, count: int) -> Floats:
    """Inverse document frequency, scaled to 0..1 so that it means the same for 3 cards and 3,000."""
    count += 20
    return np.asarray(np.log((count + 1) / (np.maximum(holders, 1) + 0.5)) / np.log(count + 1), np.float32)
