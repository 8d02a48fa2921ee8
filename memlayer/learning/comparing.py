"""Find the cards that each new fact may bear on, and have those pairs judged."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from memlayer.arrays import Floats, best, dots
from memlayer.extraction.facts import Fact, GivenFact
from memlayer.extraction.judge import Statement, words_around
from memlayer.index.encoding import EncodedCard
from memlayer.index.snapshots import CardSnapshot, seconds
from memlayer.learning.doubts import suspicions
from memlayer.learning.reconcile import Entry, Step, reconcile
from memlayer.learning.verdicts import Side, verdicts
from memlayer.schema.fields import Kind
from memlayer.storage.cards import StoredCard
from memlayer.text.spans import sentences

# For the most alike card, the second, and so on. It starts low, since a change told by its cause ("I retired") is
# unlike the card that it ends. It rises, since an unlike card that others beat is seldom the one.
LEAST_LIKENESS = (0.05, 0.09, 0.13, 0.17, 0.21)
SENTENCE_CHARS = 2_000
CORRECTION = re.compile(r"\b(?:wait|sorry|i mean|i meant|actually|correction|oops|or rather|make that)\b", re.I)


@dataclass(frozen=True)
class NewFact:
    id: str  # the card's, if it becomes one
    fact: Fact | GivenFact
    encoded: EncodedCard

    @property
    def kind(self) -> Kind:
        return (self.fact.opinion or self.encoded.reading).kind

    @property
    def end_is_guessed(self) -> bool:
        return isinstance(self.fact, Fact) and self.fact.end_is_guessed

    @property
    def valid_to(self) -> datetime | None:
        """What was already over when it was told of ends at once. A constraint ends only when the user says when."""
        if self.end_is_guessed and self.constraint:
            return None
        return self.fact.valid_to and max(self.fact.valid_to, self.fact.said_at)

    @property
    def constraint(self) -> bool:
        return (self.fact.opinion or self.encoded.reading).constraint


def plan_changes(facts: Sequence[NewFact], snapshot: CardSnapshot, now: datetime) -> list[Step]:
    """`facts` are in the order in which they were said."""
    if not facts:
        return []
    pool = _Pool(facts, snapshot, now)
    near = {new.id: pool.candidates(number) for number, new in enumerate(facts)}
    pairs = list(filter(None, (_in_time_order(other, new) for new in facts for other in near[new.id])))
    paired = {item.id: item for pair in pairs for item in pair}
    sides = {name: _side(item, facts) for name, item in paired.items()}
    judged = verdicts({(sides[earlier.id], sides[later.id]): pool.likeness(earlier, later) for earlier, later in pairs})
    cards = {other.id: _entry(other) for others in near.values() for other in others if isinstance(other, StoredCard)}
    candidates = {name: [other.id for other in others] for name, others in near.items()}
    steps = reconcile([_entry(new) for new in facts], list(cards.values()), candidates, judged)
    return [*steps, *suspicions(steps, judged)]


Item = StoredCard | NewFact


class _Pool:
    """The user's cards, followed by the new facts."""

    def __init__(self, facts: Sequence[NewFact], snapshot: CardSnapshot, now: datetime) -> None:
        self._facts, self._first = facts, len(snapshot.rows)
        self._items: list[Item] = [*snapshot.rows, *facts]
        self._places = {item.id: place for place, item in enumerate(self._items)}
        self._vectors = np.vstack([snapshot.vectors, *(new.encoded.vector for new in facts)])
        self._cues = np.vstack([snapshot.cues, *(new.encoded.reading.cue for new in facts)])
        self._usable = np.append(snapshot.unexpired(now), [True] * len(facts))
        self._valid_to = np.append(snapshot.valid_to, seconds(new.valid_to for new in facts))
        speakers = [card.speaker for card in snapshot.rows] + [new.fact.speaker for new in facts]
        self._speakers = np.unique([speaker or "" for speaker in speakers], return_inverse=True)[1]

    def likeness(self, one: Item, other: Item) -> float:
        first, second = [self._places[one.id]], self._places[other.id]
        return float(likenesses(self._vectors[first], self._cues[first], self._vectors[second], self._cues[second])[0])

    def candidates(self, number: int) -> list[Item]:
        fact, place = self._facts[number].fact, self._first + number
        allowed = self._usable[:place] & (self._speakers[:place] == self._speakers[place])
        allowed &= self._valid_to[:place] > fact.said_at.timestamp()
        likeness = likenesses(self._vectors[:place], self._cues[:place], self._vectors[place], self._cues[place])
        likeness[~allowed] = -np.inf
        ranked = zip(best(likeness, len(LEAST_LIKENESS)).tolist(), LEAST_LIKENESS, strict=False)
        places: list[int] = [at for at, least in ranked if likeness[at] > least]
        # A late arrival may fall between a card and its successor.
        nearest = [self._items[at] for at in places]
        named = [item.superseded_by or "" for item in nearest if isinstance(item, StoredCard)]
        if fact.opinion:
            named += [*fact.opinion.repeats, *fact.opinion.ends]
        further = [self._places.get(name, place) for name in named]
        places += [at for at in further if at < place and allowed[at]]
        return [self._items[at] for at in dict.fromkeys(places)]


def likenesses(vectors: Floats, cues: Floats, vector: Floats, cue: Floats) -> Floats:
    """Cues see that "Lives in Leeds" and "Moved to Paris" answer the same requests, which plain cosine misses."""
    lengths = np.maximum(np.linalg.norm(cues, axis=1) * np.linalg.norm(cue), 1e-9)
    return np.asarray((dots(vector, vectors) + dots(cue, cues) / lengths) / 2)


def _in_time_order(other: Item, new: NewFact) -> tuple[Item, Item] | None:
    """None for two facts of one sentence, which are both meant unless the user corrects themself between them."""
    if isinstance(other, StoredCard):
        if other.valid_from <= new.fact.said_at:
            return other, new
        return new, other
    first, second = other.fact, new.fact
    if isinstance(first, Fact) and isinstance(second, Fact) and first.message is second.message:
        both = second.message.content[first.span[0] : second.span[1]]
        if len(both) < SENTENCE_CHARS and len(sentences(both)) == 1 and not CORRECTION.search(both):
            return None
    return other, new


def _side(item: Item, facts: Sequence[NewFact]) -> Side:
    if isinstance(item, StoredCard):
        passes = bool(item.valid_to and not item.superseded_by)
        return Side(item.id, Statement(item.text), item.about, item.kind, passes)
    fact, said = item.fact, None
    if isinstance(fact, Fact):
        beside = [one.fact.span for one in facts if isinstance(one.fact, Fact) and one.fact.message is fact.message]
        said = words_around(fact.message.content, fact.span, beside)
    return Side(item.id, Statement(fact.text, said), fact.about, item.kind, bool(item.valid_to), fact.opinion)


def _entry(item: Item) -> Entry:
    if isinstance(item, NewFact):
        said = item.fact.said_at
        return Entry(item.id, said, said, item.valid_to, protected=item.constraint)
    protected = item.is_constraint or item.edited or item.pinned or item.kind == "instruction"
    return Entry(item.id, item.valid_from, item.last_said, item.valid_to, protected)
