"""What is added to the blend's scores for things that its fit on ideal cards cannot show."""

import re
from collections.abc import Sequence

import numpy as np

from memlayer.arrays import Floats, Mask
from memlayer.index.categories import DIET, asked_categories
from memlayer.index.snapshots import CardSnapshot, OpenDoubt
from memlayer.retrieval.card_signals import Reading, Signals
from memlayer.retrieval.relatives import relative_of_relative

CATEGORY, RELATIVE, SOMEONE_ELSE = 4.0, 6.0, 2.0
RESTRICTION, CLEARLY_RELEVANT = 2.0, 5.0
INHERITED = 0.7  # of the lead that an older card has over the one that followed it
DOUBTED = 3.0
OF_PEOPLE = re.compile(
    r"\b(?:who\w*|names?|family|people|household|friends?|he|she|his|her|him|they|them)\b", re.IGNORECASE
)


def for_subject(snapshot: CardSnapshot, reading: Reading, lookup: float, scores: Floats) -> Signals:
    """By whom and what a request is about. `lookup` is the chance that it is one."""
    question = reading.question
    members = np.zeros(len(scores), bool)
    for category in asked_categories(question.terms):
        members |= snapshot.naming(category) & ~snapshot.of_someone
    # "Where do I live?" is not answered by where the user's son does.
    others = np.zeros(len(scores), bool)
    if not (members.any() or OF_PEOPLE.search(question.text) or reading.person.any()):
        others = (snapshot.about_another | snapshot.of_someone) & (reading.matches.scores < 1)
    # Among many cards about food, what the user cannot eat comes before what they like.
    restrictions = snapshot.naming(DIET) & snapshot.constraint & (scores > CLEARLY_RELEVANT)
    return {
        "category": np.float32(CATEGORY * lookup) * members,
        "relative": np.float32(RELATIVE) * relative_of_relative(snapshot, question.text),
        "someone_else": np.float32(-SOMEONE_ELSE * lookup) * others,
        "constraint_of_diet": np.float32(RESTRICTION * (1 - lookup)) * restrictions,
    }


def for_changes(snapshot: CardSnapshot, doubts: Sequence[OpenDoubt], current: Mask, scores: Floats) -> Signals:
    """News seldom repeats its subject, so a card is also found by the one that it replaced, or may have."""
    inherited, doubted = np.zeros((2, len(scores)), np.float32)
    older = np.flatnonzero((snapshot.successors >= 0) & ~current)
    newer = snapshot.successors[older]
    np.maximum.at(inherited, newer, scores[older] - scores[newer])
    # A guess must not hide an allergy.
    protected = snapshot.standing | (snapshot.constraint & (snapshot.of_health | snapshot.naming(DIET)))
    for card, later, confidence in doubts:
        if current[card] and current[later]:
            inherited[later] = max(inherited[later], scores[card] - scores[later])
            if not protected[card]:
                doubted[card] = max(doubted[card], confidence)
    return {"successor": np.float32(INHERITED) * inherited, "doubted": np.float32(-DOUBTED) * doubted}
