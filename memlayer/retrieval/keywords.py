"""BM25 over one user's texts."""

import functools
import re
import threading
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import Stemmer

from memlayer.arrays import Floats, Ints

K1, B = 1.2, 0.5
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
WORD = re.compile(rf"([{UNSPACED}]+)|((?:[^\W_{UNSPACED}]|[\u0900-\u0dff])+)")
LATIN_ACCENT = re.compile("[\u0300-\u036f]")
STOP_WORDS = frozenset(
    """a about above after again all also am an and any are aren as at be because been before being but by can
    could couldn d did didn do does doesn doing don down during each for from get got had hadn has hasn have haven
    having he her here hers him his how i if im in into is isn it its just ll m many me might more most much must my
    myself no nor not now of off on once only or other our ours out over please re really s same she should so some
    such t than that the their theirs them themself then there these they this those through to too up us ve very was
    wasn we were weren what whats when where which while who whom why will with would you your yours""".split()  # noqa: SIM905
)
_stemmer, _stemmer_lock = Stemmer.Stemmer("english", 0), threading.Lock()


class Matches(NamedTuple):
    scores: Floats
    possible: float  # about what a text that held every word of the query would score


def terms(text: str) -> list[str]:
    folded = text.lower() if text.isascii() else _fold(text)
    found = []
    for run, word in WORD.findall(folded):
        if run:  # a script without spaces: single characters, and pairs of them
            found += [*run, *(run[start : start + 2] for start in range(len(run) - 1))]
        elif word not in STOP_WORDS:
            found.append(_stem(word) if len(word) < 40 else word)
    return found


def term_ids(text: str) -> Ints:
    return np.array([hash(term) for term in terms(text)], np.int64)


class KeywordIndex:
    def __init__(self, documents: Sequence[Ints]) -> None:
        self._count = len(documents)
        lengths = np.array([len(document) for document in documents], np.int64)
        self._terms, term_numbers = np.unique(np.concatenate([np.zeros(0, np.int64), *documents]), return_inverse=True)
        stride = max(self._count, 1)
        pairs, repeats = np.unique(
            term_numbers * stride + np.repeat(np.arange(self._count), lengths), return_counts=True
        )
        self._starts = np.searchsorted(pairs // stride, np.arange(len(self._terms) + 1))
        self._documents = (pairs % stride).astype(np.int32)
        relative_length = lengths[self._documents] / max(lengths.sum() / stride, 1)
        self._weights = (repeats * (K1 + 1) / (repeats + K1 * (1 - B + B * relative_length))).astype(np.float32)

    def match(self, query: Ints) -> Matches:
        scores, possible = np.zeros(self._count, np.float32), 0.0
        wanted = sorted(set(query.tolist()))
        for term, place in zip(wanted, np.searchsorted(self._terms, wanted).tolist(), strict=True):
            known = place < len(self._terms) and self._terms[place] == term
            start, stop = self._starts[place : place + 2].tolist() if known else (0, 0)
            rarity = _rarity(stop - start, self._count)
            possible += rarity
            if known:
                scores[self._documents[start:stop]] += rarity * self._weights[start:stop]
        return Matches(scores, possible)


def _rarity(holders: int, count: int) -> float:
    """Inverse document frequency, scaled to 0..1 so that it means the same for 3 cards and 3,000."""
    count += 20
    return float(np.log((count + 1) / (max(holders, 1) + 0.5)) / np.log(count + 1))


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", LATIN_ACCENT.sub("", unicodedata.normalize("NFKD", text))).casefold()


@functools.lru_cache(maxsize=30_000)
def _stem(word: str) -> str:
    with _stemmer_lock:
        return str(_stemmer.stemWord(word))
