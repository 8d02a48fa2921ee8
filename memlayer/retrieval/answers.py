"""The signals that reorder the likeliest cards of a look-up. A card often leaves its topic in the words around it."""

import math

import numpy as np

from memlayer.arrays import Floats, Ints, dots
from memlayer.index.encoding import Encoder
from memlayer.index.snapshots import CardSnapshot, PassageSnapshot
from memlayer.retrieval.card_signals import Reading, Signals
from memlayer.storage.cards import StoredCard
from memlayer.storage.vectors import unpack

USUAL_COSINE = 0.25
FRAGMENT_TERMS = 3
CARD_ANSWERS = 8.0  # the score of a card that clearly answers
FEW_CARDS, MANY_CARDS = 50, 300


def meaning_in_crowd(reading: Reading, relevance: Floats) -> Floats:
    """For every card and any request, since it needs no message."""
    return (reading.cosines - USUAL_COSINE) * _crowding(relevance)


def is_in_doubt(relevance: Floats) -> bool:
    """Whether the signals can change anything. The messages are not read for a clear answer among a few cards."""
    return _is_unanswered(relevance) or _crowding(relevance) > 0


def answer_signals(
    encoder: Encoder, cards: CardSnapshot, passages: PassageSnapshot, reading: Reading, relevance: Floats, places: Ints
) -> Signals:
    """For the cards at `places`. One that was added or edited by hand has no passage, and counts by its own words."""
    question, asked = reading.question, set(reading.question.terms.tolist())
    sources = np.array([_passage(passages, cards.rows[place]) for place in places.tolist()], np.int64)
    said = sources >= 0
    vectors = unpack([passages.rows[place].vector for place in sources[said].tolist()], passages.width)
    cosines, coverage = reading.cosines[places], np.zeros(len(places), np.float32)
    cosines[said] = encoder.comparable(dots(question.vector, vectors))
    coverage[said] = passages.keywords.match(question.terms).coverage[sources[said]]
    before = [_told_before(cards, place) for place in places.tolist()]
    pairs = zip(before, places.tolist(), strict=True)
    supplied = [len(asked & cards.words(cards.rows[one]) - cards.words(cards.rows[own])) for one, own in pairs]
    lead = np.maximum(relevance[before] - relevance[places], 0)
    crowding = _crowding(relevance)
    return {
        "source": (cosines - USUAL_COSINE) * _is_unanswered(relevance),
        "source_in_crowd": (cosines - USUAL_COSINE) * crowding,
        "source_keywords": coverage * crowding,
        "told_after": np.array(supplied, np.float32) / max(len(asked), 1) * crowding,
        "told_after_fragment": lead * (cards.lengths[places] <= FRAGMENT_TERMS),
    }


def _is_unanswered(relevance: Floats) -> bool:
    return bool(relevance.max(initial=-np.inf) <= CARD_ANSWERS)


def _crowding(relevance: Floats) -> float:
    """From 0 to 1. Among a few cards, one serves such a request. Among many, several do, and the wording decides."""
    cards = min(max(int(np.isfinite(relevance).sum()), FEW_CARDS), MANY_CARDS)
    return math.log(cards / FEW_CARDS, MANY_CARDS / FEW_CARDS)


def _told_before(cards: CardSnapshot, place: int) -> int:
    """The place of the card told just before, in the same message or the user's last. Else its own."""
    earlier, card = cards.rows[place - 1], cards.rows[place]
    if not (place and earlier.sources and card.sources):
        return place
    first, second = earlier.sources[0], card.sources[0]
    if first.transcript_id == second.transcript_id and 0 <= second.position - first.position <= 2:
        return place - 1
    return place


def _passage(passages: PassageSnapshot, card: StoredCard) -> int:
    if not card.sources or card.edited:
        return -1
    return passages.place_of(card.sources[0])
