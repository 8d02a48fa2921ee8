"""Which past messages answer a question: a learned blend of cheap signals, then a reranker over its best few."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

import numpy as np

from memlayer.arrays import Floats, Ints, Mask, best
from memlayer.index.encoding import Question
from memlayer.index.keywords import term_ids
from memlayer.index.snapshots import PassageSnapshot
from memlayer.retrieval.blend import Blend
from memlayer.text.periods import period_asked
from memlayer.text.speakers import named_speakers, spoken_by

RERANKED, RERANKED_CHARS = 16, 3_000
IN_DOUBT = 3.0  # a passage that trails the best by more is seldom the answer, whatever the reranker says
COSINE_SPREAD = 0.1  # fixed: among a few messages, the one that matches would inflate a measured spread
TOLD_WITHIN = timedelta(days=10)  # people tell of a thing some days after it happened
ASKS_WHEN = re.compile(r"\b(?:when|how long|what (?:year|month|day|date))\b", re.IGNORECASE)
Rerank = Callable[[str, Sequence[str]], Floats]


def passage_signals(
    snapshot: PassageSnapshot, query: str, subject: Question, cosines: Floats, moment: datetime, eligible: Mask
) -> dict[str, Floats]:
    """`subject` is the query without its speakers' names, and `cosines` are to it.

    A passage that is not `eligible` lends nothing to its neighbours, whose scores would tell of its words.
    """
    matches = snapshot.keywords.match(subject.terms if len(subject.terms) else term_ids(query), eligible)
    meaning = (np.where(eligible, cosines - cosines[eligible].mean(), 0) / COSINE_SPREAD).astype(np.float32)
    keywords = _standard(np.sqrt(matches.scores), eligible)
    both = (meaning + keywords) / 2
    transcript_best = np.full(snapshot.transcripts.max() + 1, -np.inf, np.float32)
    np.maximum.at(transcript_best, snapshot.transcripts[eligible], both[eligible])
    signals = {
        "meaning": meaning,
        "coverage": matches.coverage,
        "speaker": snapshot.said_by(named_speakers(snapshot.names, query)),
        "before": _neighbour(snapshot, both, 1),
        "question_before": _neighbour(snapshot, both * snapshot.asks, 1),
        "two_before": _neighbour(snapshot, both, 2),
        "after": _neighbour(snapshot, both, -1),
        "transcript": np.where(eligible, transcript_best[snapshot.transcripts], 0),
        "asks": snapshot.asks,
        "about_self": snapshot.about_self,
        "dated": snapshot.dated,
        "dated_for_when": snapshot.dated * bool(ASKS_WHEN.search(query)),
        "period": _in_period(snapshot, query, moment),
    }
    return {name: np.asarray(values, np.float32) for name, values in signals.items()}


def shortlist(snapshot: PassageSnapshot, scores: Floats) -> Ints:
    """Those that may be the best, and no more than the reranker can read in its time."""
    places = best(scores, RERANKED)
    places = places[scores[places] > scores.max() - IN_DOUBT]
    return np.asarray(places[np.cumsum(snapshot.lengths[places]) <= RERANKED_CHARS])


def with_reranker(
    snapshot: PassageSnapshot, query: str, signals: dict[str, Floats], places: Ints, rerank: Rerank
) -> dict[str, Floats]:
    texts = [spoken_by(snapshot.rows[place].name, snapshot.rows[place].text) for place in places]
    return {name: values[places] for name, values in signals.items()} | {"reranker": rerank(query, texts)}


def rank_passages(
    snapshot: PassageSnapshot,
    query: str,
    signals: dict[str, Floats],
    blends: tuple[Blend, Blend],
    rerank: Rerank | None,
    count: int,
    eligible: Mask,
) -> list[tuple[int, float]]:
    """Places in the snapshot with their scores, best first."""
    scores = blends[0].score(signals)
    scores[~eligible] = -np.inf
    places = shortlist(snapshot, scores)
    if rerank and len(places) > 1:
        second = blends[1].score(with_reranker(snapshot, query, signals, places, rerank))
        scores[places] = second - second.min() + scores[places].min() + 1e-3  # the shortlist stays above the rest
    return [(int(place), float(scores[place])) for place in best(scores, count)]


def _standard(values: Floats, among: Mask) -> Floats:
    return np.asarray((values - values[among].mean()) / (values[among].std() + 1e-6), np.float32)


def _neighbour(snapshot: PassageSnapshot, scores: Floats, back: int) -> Floats:
    same = np.roll(snapshot.transcripts, back) == snapshot.transcripts
    same[slice(back) if back > 0 else slice(back, None)] = False
    return np.asarray(np.maximum(np.roll(scores, back), 0) * same, np.float32)


def _in_period(snapshot: PassageSnapshot, query: str, moment: datetime) -> Floats:
    period = period_asked(query, moment)
    if not period:
        return np.zeros(len(snapshot.rows), np.float32)
    start, stop = period.start - timedelta(days=1), period.stop + TOLD_WITHIN
    return ((snapshot.said_at >= start.timestamp()) & (snapshot.said_at < stop.timestamp())).astype(np.float32)
