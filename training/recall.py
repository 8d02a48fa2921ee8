"""Fit the blend that ranks cards, on users made of cards that the reader never saw."""

import random
from collections.abc import Iterator
from dataclasses import fields
from typing import Any

import numpy as np

from memlayer import clock
from memlayer.arrays import best
from memlayer.retrieval.blend import Blend
from memlayer.retrieval.card_ranking import card_signals
from memlayer.retrieval.encoding import Encoder
from memlayer.retrieval.shelves import CardShelf
from memlayer.storage.cards import StoredCard
from training import corpus
from training.blends import Case, fit_blend, ship_blend
from training.requests import HELD_OUT_PERCENT, Wanted, unrelated_requests, wanted_cards

CONSTRAINTS_PER_USER, OTHERS_PER_USER, LARGE_USER = 8, 37, 400
SILENT_SHARE = 0.92  # of held-out unrelated requests; sets the blend's bias


def shelf_of(cards: list[Wanted], encoder: Encoder) -> CardShelf:
    blank: dict[str, Any] = dict.fromkeys(field.name for field in fields(StoredCard))
    rows = []
    for wanted, encoded in zip(cards, encoder.cards([card.card for card in cards]), strict=True):
        known = {
            "text": wanted.card,
            "is_constraint": encoded.reading.constraint,
            "valid_from": clock.now(),
            "sources": [],
        }
        rows.append(StoredCard(**blank | known | encoded.columns()))
    return CardShelf("0", 0, rows, encoder.embedder.width)


def cases() -> Iterator[Case]:
    random.seed(0)
    encoder = Encoder(None)
    held = [card for card in wanted_cards() if card.held_out]
    random.shuffle(held)
    constraints = [card for card in held if card.source == "needs" and card.constraint]
    others = [card for card in held if not card.constraint and card.source == "needs"]
    passing = [card for card in held if card.source == "messages"]
    fillers = [card for card in passing if not card.constraint and len(card.card) < 60]
    unrelated = [text for text in unrelated_requests() if corpus.held_out(text, HELD_OUT_PERCENT)]
    count = len(constraints) // CONSTRAINTS_PER_USER
    users = [(constraints[at::count] + others[at::count], unrelated[at::count]) for at in range(count)]
    users = [
        (own + random.sample(fillers, max(0, CONSTRAINTS_PER_USER + OTHERS_PER_USER - len(own))), silent)
        for own, silent in users
    ]
    users += [(passing[at : at + LARGE_USER], []) for at in range(0, len(passing), LARGE_USER)]
    for cards, silent in users:
        shelf = shelf_of(cards, encoder)
        asks = [(text, [], "silent") for text in silent]
        for place, card in enumerate(cards):
            group = "question" if card.source == "messages" else "constraint" if card.constraint else "everyday"
            asks += [(text, [place], group) for text in card.calls if bool(silent) == (card.source == "needs")]
        for text, wanted, group in asks:
            question = encoder.question(text)
            yield Case(card_signals(shelf, question, shelf.vectors @ question.vector), wanted, group)


def train() -> None:
    held = list(cases())
    blend = fit_blend(held, may_be_silent=True)
    loudest = [blend.score(case.signals).max() for case in held if not case.wanted]
    blend = Blend(blend.weights, round(blend.bias - float(np.quantile(loudest, SILENT_SHARE)), 4))
    ship_blend("recall", blend)
    print(blend)
    for group in ("constraint", "everyday", "question"):
        scored = [(blend.score(case.signals), case.wanted[0]) for case in held if case.group == group]
        ranked = np.mean([wanted in best(scores, 3) for scores, wanted in scored])
        given = np.mean([wanted in best(scores, 3) and scores.max() > 0 for scores, wanted in scored])
        print(f"{group}: {ranked:.3f} of {len(scored)} in the top 3, {given:.3f} with the bar for speaking")
