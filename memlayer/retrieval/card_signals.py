"""The signals that the recall blend weighs, for each reading of a request and each card."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from memlayer.arrays import Floats, Mask, best, dots, softmax
from memlayer.index.encoding import Question
from memlayer.index.keywords import Matches
from memlayer.index.snapshots import CardSnapshot
from memlayer.models.needs import ADVICE, FORMERLY, IMPERSONAL, LOOKUP

USUAL_CARDS = 40
LARGE_STORE = 150  # beyond this the bar stops rising, or a user with hundreds of cards would get no advice
ANCHORS = 3
# The rough score that picks the cards whose links are followed. It cannot be the blend's own, which needs the links.
ANCHOR_NEED, ANCHOR_KEYWORDS = 16.0, 3.0
Signals = dict[str, Floats]
Cosines = Callable[[Floats], Floats]  # from a question's vector to each card's cosine


@dataclass(frozen=True)
class Reading:
    """One way to read a request: whole, by its core, or with the turns before it."""

    question: Question
    cosines: Floats
    matches: Matches  # of its words with each card's
    person: Floats  # 1 for the cards of those whom it names
    chance: float = 1.0  # that this is what the user means
    from_history: bool = False


def card_signals(snapshot: CardSnapshot, readings: Sequence[Reading], eligible: Mask) -> Signals:
    """Each signal has a row for each reading."""
    conversation = readings[-1]
    shared = {"topic_for_follow_up": conversation.cosines * conversation.from_history * conversation.chance}
    rows = [_signals(snapshot, reading, eligible) | shared for reading in readings]
    table = np.empty((len(rows[0]), len(rows), len(eligible)), np.float32)
    for number, row in enumerate(rows):
        for at, values in enumerate(row.values()):
            table[at, number] = values
    return dict(zip(rows[0], table, strict=True))


def _signals(snapshot: CardSnapshot, reading: Reading, eligible: Mask) -> dict[str, Floats | float]:
    """Shared words count when a card is the answer, and can mislead when advice is asked for."""
    question, purposes = reading.question, reading.question.need.purposes
    advice, lookup, formerly = purposes[ADVICE], purposes[LOOKUP], purposes[FORMERLY]
    matches, person = reading.matches, reading.person
    coverage = matches.coverage
    need = dots(question.need.vector, snapshot.cues)
    rough = np.where(eligible, ANCHOR_NEED * need + ANCHOR_KEYWORDS * coverage, np.float32(-np.inf))
    introduces = (person > 0) | ((matches.scores > 0) & snapshot.of_relationship)
    linked, replaced = _links(snapshot, rough, introduces)
    # Among more cards, more fit by chance.
    crowd = math.log(min(max(int(eligible.sum()), 10), LARGE_STORE) / USUAL_CARDS)
    return {
        "need": need,
        "meaning_for_lookup": reading.cosines * lookup,
        "meaning_for_advice": reading.cosines * advice,
        "keywords_for_lookup": coverage * lookup,
        "keywords_together": np.clip(matches.scores - 1, 0, 1) * np.minimum(matches.scores / snapshot.lengths, 1),
        "constraint": snapshot.constraint * advice,
        "constraint_of_health": (snapshot.constraint & snapshot.of_health) * advice,
        "person": person,
        "another_person": (snapshot.about_another & ~snapshot.of_relationship) * (1 - np.maximum(person, linked)),
        "linked": linked,
        "replaced": replaced * formerly,
        "lookup": lookup,
        "impersonal": purposes[IMPERSONAL],
        "crowd": crowd * (1 - lookup),
        "history": reading.from_history,
        "reading": math.log(max(reading.chance, 1e-3)),
    }


def _links(snapshot: CardSnapshot, rough: Floats, introduces: Mask) -> tuple[Floats, Floats]:
    """How much each card shares a person with the likeliest cards, and how much it was replaced by one of them.

    A person is followed only from a card that `introduces` someone whom the request speaks of.
    """
    linked, replaced = np.zeros((2, len(rough)), np.float32)
    anchors = best(rough, ANCHORS)
    if len(anchors):
        for anchor, weight in zip(anchors.tolist(), softmax(rough[anchors]), strict=True):
            if introduces[anchor]:
                linked += weight * snapshot.people.sharing_a_person(anchor)
            replaced += weight * (snapshot.successors == anchor)
    return linked, replaced
