"""Which past messages answer a question."""

from collections.abc import Iterator
from datetime import datetime

import numpy as np

from memlayer.arrays import Floats, best
from memlayer.retrieval.encoding import Question
from memlayer.retrieval.shelves import PassageShelf


def rank_passages(
    shelf: PassageShelf, question: Question, cosines: Floats, k: int, now: datetime, as_of: datetime | None
) -> Iterator[tuple[int, float]]:
    """Places on the shelf with their scores, best first."""
    scores = _standard(cosines) + _standard(shelf.keywords.match(question.terms).scores)
    if as_of:
        scores[shelf.said_at > as_of.timestamp()] = -np.inf
    return ((int(place), float(scores[place])) for place in best(scores, 5 * k + 50))


def _standard(values: Floats) -> Floats:
    return np.asarray((values - values.mean()) / (values.std() + 1e-6), np.float32)
