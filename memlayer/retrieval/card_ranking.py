"""Which cards a request gets, and in what order.

Relevance decides which cards may be given, helped for a look-up by the words around each card. Dates, decay and the
conversation's topic only reorder those.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from memlayer.arrays import Floats, Ints, Mask, best, dots
from memlayer.index.snapshots import CardSnapshot, OpenDoubt
from memlayer.models.needs import FOLLOW_UP, FORMERLY, LOOKUP, PAST_TENSE
from memlayer.retrieval.adjustments import for_changes, for_subject
from memlayer.retrieval.answers import is_in_doubt, meaning_in_crowd
from memlayer.retrieval.blend import Blend, shipped_blend
from memlayer.retrieval.card_signals import Reading, Signals, card_signals
from memlayer.retrieval.eligibility import Eligibility
from memlayer.text.periods import Period, looks_back, period_asked

# Scores are log-odds against giving nothing.
SPEAK_ABOVE = 0.0
FOLLOW_ABOVE = -2.5  # once one card is relevant, the bar for the next is lower
TRAIL_PER_CARD = 2.0  # how far a card may trail the best, for each card asked for
CANDIDATES = 20
SURELY_A_LOOKUP = 0.75  # it takes more from a bare reply, which can look like keywords
# Chances that a request asks what used to be true. They are low, since the need head is seldom sure of one.
MAY_ASK_FORMERLY, ASKS_FORMERLY = 0.2, 0.4
NOW = re.compile(r"\b(?:now|current|currently|these days)\b", re.IGNORECASE)
MAY_BE_A_LOOKUP = 0.25
LIKELY_CARDS = 5
PAST, TOPIC = 4.0, 12.0
DECAY, HALF_LIFE_SECONDS = 0.5, 365 * 86_400
IN_PERIOD = 2.0
NAMED_SPEAKER = 4.0
SAME_FACT, SAME_SUBJECT = 0.8, 0.45  # cosines
OVERTAKING = 15.0  # the score that a newer card may lack, for each unit of cosine above SAME_SUBJECT


@dataclass(frozen=True)
class Ranked:
    place: int
    parts: dict[str, float]

    @property
    def score(self) -> float:
        return sum(self.parts.values())


class Background(Protocol):
    """What lies outside the snapshot of cards, and is read only when it may matter."""

    def doubts(self, likely: Ints) -> Sequence[OpenDoubt]: ...

    def answer_signals(self, relevance: Floats, places: Ints) -> Signals: ...


class CardRanking:
    """One request's scores for a user's cards. A card counts by the reading that suits it best."""

    def __init__(
        self,
        snapshot: CardSnapshot,
        readings: Sequence[Reading],
        blend: Blend,
        eligibility: Eligibility,
        background: Background | None = None,
    ) -> None:
        self._snapshot, self._blend, self._moment = snapshot, blend, eligibility.moment
        self._question = readings[0].question
        self._period = period_asked(self._question.text, self._moment)
        purposes = np.max([one.question.need.purposes for one in readings if not one.from_history], axis=0)
        self._formerly = float(purposes[FORMERLY] * (purposes[LOOKUP] > 0.5))
        self._backward = looks_back(self._question.text, self._period)
        if NOW.search(self._question.text) and not self._backward:
            self._formerly = 0.0
        self._backward |= self._formerly > ASKS_FORMERLY
        self._lookup, self._background = float(purposes[LOOKUP]), background
        self._surely_a_lookup = purposes[LOOKUP] > SURELY_A_LOOKUP + purposes[FOLLOW_UP] / 2
        self._conversation = readings[-1]
        self._current = current = eligibility.current_cards(snapshot)
        self.eligible = current
        if self._backward or self._formerly > MAY_ASK_FORMERLY:
            self.eligible = eligibility.cards(snapshot)
        elif purposes[PAST_TENSE] > 0.5:  # "When was my trip?" is about what is over, though not about a former home
            was_so = ~snapshot.superseded | (snapshot.kinds == "event") | (snapshot.kinds == "plan")
            self.eligible = current | (eligibility.cards(snapshot) & was_so)
        self.signals = card_signals(snapshot, readings, self.eligible)
        self._scores = blend.score(self.signals)
        scores = self._scores.max(axis=0)
        self._adjustments = for_subject(snapshot, readings[0], self._lookup, scores)
        if not self._backward:
            self._adjustments |= self._for_changes(scores + sum(self._adjustments.values()))
        self.relevance = np.where(self.eligible, scores + sum(self._adjustments.values()), np.float32(-np.inf))
        self._crowded = np.zeros(len(scores), np.float32)
        if background:
            weight = shipped_blend("answers").weights["meaning_in_crowd"]
            self._crowded = np.float32(weight) * meaning_in_crowd(readings[0], self.relevance)

    def _for_changes(self, scores: Floats) -> dict[str, Floats]:
        likely = best(np.where(self._current & (scores > FOLLOW_ABOVE), scores, np.float32(-np.inf)), LIKELY_CARDS)
        doubts: Sequence[OpenDoubt] = ()
        if self._background and len(likely):
            doubts = self._background.doubts(likely)
        return for_changes(self._snapshot, doubts, self._current, scores)

    def relevant(self, k: int, min_score: float | None = None) -> Iterator[Ranked]:
        """Those that pass the bar, best first. There may be more than `k`, for some may not fit the budget."""
        places = best(self.relevance + self._crowded, k + CANDIDATES)
        if min_score is None:
            places = places[self.relevance[places] > FOLLOW_ABOVE]
        dated = self._dated(k)
        if len(dated):
            places = np.union1d(places, dated)
        answers = self._answer_parts(places)
        if min_score is None:
            passing = self._passing(places, np.asarray(sum(answers.values())), k)
            if len(dated):
                passing |= np.isin(places, dated)
            places, answers = places[passing], {name: values[passing] for name, values in answers.items()}
        return self._in_order(places, answers, min_score)

    def _dated(self, k: int) -> Ints:
        """The cards for "What did I do last March?", which is about that month, whatever the subject."""
        if not (self._backward and self._period):
            return np.zeros(0, np.int64)
        dated = _in_period(self._snapshot, np.arange(len(self.relevance)), self._period) > 0
        return best(np.where(dated, self.relevance, np.float32(-np.inf)), k)

    def _passing(self, places: Ints, added: Floats, k: int) -> Mask:
        """A card passes by its relevance, or with what the words around it have `added` for a look-up."""
        scores = self.relevance[places]
        if self._lookup > MAY_BE_A_LOOKUP:
            scores = scores + np.maximum(added, 0)
        # A standing card is given anyway, so it neither breaks the silence for the others nor outshines them.
        speaks = (scores[~self._snapshot.standing[places]] > SPEAK_ABOVE).any()
        top = self.relevance[~self._snapshot.standing].max(initial=-np.inf)
        if speaks or self._surely_a_lookup:  # a question about the user is owed a best guess
            return np.asarray(scores > top - TRAIL_PER_CARD * max(k, 3))
        return scores > SPEAK_ABOVE

    def best_of(self, among: Mask, count: int) -> list[Ranked]:
        """Best first, whatever the bar."""
        places = best(np.where(among, self.relevance, np.float32(-np.inf)), count)
        parts = self._parts(places)
        return sorted((_ranked(places, parts, at) for at in range(len(places))), key=lambda one: -one.score)

    def explained(self, ranked: Ranked) -> dict[str, float]:
        """Its score's parts, with the relevance broken down into its own."""
        parts = dict(ranked.parts)
        if parts.pop("relevance", None) is None:
            return parts
        reading = int(self._scores[:, ranked.place].argmax())
        by_card = (
            self._blend.parts({name: values[reading] for name, values in self.signals.items()}) | self._adjustments
        )
        own = {name: float(values[ranked.place]) for name, values in by_card.items()}
        return own | {"baseline": self._blend.bias} | parts

    def _in_order(self, places: Ints, answers: Signals, min_score: float | None) -> Iterator[Ranked]:
        parts = self._parts(places)
        plain = np.asarray(sum(parts.values()))
        parts |= answers
        scores = np.asarray(sum(parts.values()))
        if min_score is not None:
            scores[scores < min_score] = -np.inf
        # A look-up has one answer, which the newer card may have changed. Advice draws on all the cards on a subject.
        newest_first = not self._backward and self._lookup > MAY_BE_A_LOOKUP
        for at in _distinct(self._snapshot, places, scores, plain, newest_first):
            yield _ranked(places, parts, at)

    def _answer_parts(self, places: Ints) -> Signals:
        parts = {"meaning_in_crowd": self._crowded[places]}
        if self._background and self._lookup > MAY_BE_A_LOOKUP and len(places) and is_in_doubt(self.relevance):
            weights = shipped_blend("answers").weights
            signals = self._background.answer_signals(self.relevance, places)
            parts |= {name: np.float32(weights[name]) * values for name, values in signals.items()}
        return parts

    def _parts(self, places: Ints) -> dict[str, Floats]:
        snapshot, parts = self._snapshot, {"relevance": self.relevance[places]}
        parts["decay"] = _decay(snapshot, places, self._moment.timestamp()) * (not self._backward)
        parts["date"] = np.float32(IN_PERIOD) * _in_period(snapshot, places, self._period)
        parts["past"] = np.float32(PAST * self._formerly) * ~self._current[places]
        if self._conversation.from_history and len(places):  # most turns stay on the subject of those before
            cosines = self._conversation.cosines
            parts["topic"] = np.float32(TOPIC) * (cosines[places] - cosines[self.eligible].mean())
        if self._question.speakers:
            speakers = [snapshot.names.index(name) for name in self._question.speakers]
            parts["speaker"] = np.float32(NAMED_SPEAKER) * np.isin(snapshot.speakers[places], speakers)
        return parts


def _ranked(places: Ints, parts: dict[str, Floats], at: int) -> Ranked:
    return Ranked(int(places[at]), {name: float(values[at]) for name, values in parts.items()})


def _decay(snapshot: CardSnapshot, places: Ints, moment: float) -> Floats:
    lasting = snapshot.constraint[places] | snapshot.standing[places]
    idle = np.maximum(moment - snapshot.fresh_at[places], 0)
    return np.where(lasting, 0, DECAY * (0.5 ** (idle / HALF_LIFE_SECONDS) - 1)).astype(np.float32)


def _in_period(snapshot: CardSnapshot, places: Ints, period: Period | None) -> Floats:
    if not period:
        return np.zeros(len(places), np.float32)
    start, stop = period.start.timestamp(), period.stop.timestamp()
    happened = (snapshot.happened[places] >= start) & (snapshot.happened[places] < stop)
    ended = snapshot.valid_to[places]
    held_then = np.isfinite(ended) & (snapshot.valid_from[places] < stop) & (ended > start)
    return np.asarray(happened | held_then, np.float32)


def _distinct(snapshot: CardSnapshot, places: Ints, scores: Floats, plain: Floats, newest_first: bool) -> Iterator[int]:
    """Best first, without restatements; of two cards on one subject, the newer leads.

    That is settled by the `plain` scores, since the older card's message is often the more like the question.
    """
    vectors = snapshot.vectors[places]
    alike = dots(vectors, vectors)
    cards = [snapshot.rows[place] for place in places]
    waiting: list[int] = best(scores, len(scores)).tolist()
    while waiting:
        top = waiting[0]
        rivals = [at for at in waiting if alike[top, at] > SAME_SUBJECT and cards[at].speaker == cards[top].speaker]
        reach = plain + OVERTAKING * (alike[top] - SAME_SUBJECT)
        close = [at for at in rivals if newest_first and reach[at] > plain[top]]
        chosen = max([top, *close], key=lambda at: cards[at].last_said)
        yield chosen
        said = snapshot.words(cards[chosen])
        repeats = {at for at in rivals if alike[chosen, at] > SAME_FACT and snapshot.words(cards[at]) <= said}
        waiting = [at for at in waiting if at != chosen and at not in repeats]
