"""Snapshots made straight from marked data, as a perfect write path would leave them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime, timedelta
from typing import Any

from memlayer.index.encoding import Encoder
from memlayer.index.snapshots import CardSnapshot, PassageSnapshot
from memlayer.retrieval.eligibility import Eligibility
from memlayer.schema.fields import About
from memlayer.storage.cards import StoredCard, StoredSource
from memlayer.storage.passages import StoredPassage
from memlayer.storage.vectors import pack
from training.learned import noon
from training.life_cards import LifeCard, life_cards
from training.lives import Life

SOME_DAY = datetime(2025, 1, 1, tzinfo=UTC)


@dataclass
class Store:
    rows: list[StoredCard]
    eligibility: Eligibility
    ids: dict[int, str]  # the card of each of a life's facts

    def snapshot(self, encoder: Encoder) -> CardSnapshot:
        return CardSnapshot("0", 0, self.rows, encoder.embedder.width)


def plain_store(texts: Sequence[str], encoder: Encoder) -> Store:
    """With the kinds that the reader gives."""
    blank: dict[str, Any] = dict.fromkeys(field.name for field in fields(StoredCard))
    rows = []
    for place, (text, encoded) in enumerate(zip(texts, encoder.cards(texts), strict=True)):
        read: dict[str, Any] = {"text": text, "kind": encoded.reading.kind, "is_constraint": encoded.reading.constraint}
        stored: dict[str, Any] = {"id": str(place), "valid_from": SOME_DAY, "sources": [], "edits": []}
        rows.append(StoredCard(**blank | read | stored | encoded.columns()))
    return Store(rows, Eligibility(SOME_DAY), {})


def life_store(life: Life, encoder: Encoder) -> Store:
    """On the day after its last conversation. A passing fact that is asked for has not yet passed."""
    cards = life_cards(life)
    asked = {number for request in life.requests if request.type != "past" for number in request.wanted}
    places = {id(turn): (str(at), n) for at, one in enumerate(life.sessions) for n, turn in enumerate(one.turns)}
    rows: dict[str, StoredCard] = {}
    ids: dict[int, str] = {}
    for card, row in zip(cards, plain_store([card.text for card in cards], encoder).rows, strict=True):
        fact, said = card.fact, noon(card.day)
        source = StoredSource(*places[id(card.said)], card.said.text[fact.start : fact.end], said, 0, 0, 0)
        twin = next((ids[number] for number in fact.repeats if not rows[ids[number]].valid_to), None)
        ids[fact.number] = twin or row.id
        if twin:
            rows[twin] = replace(rows[twin], sources=[*rows[twin].sources, source])
        else:
            passes = said + timedelta(fact.days) if fact.days and fact.number not in asked else None
            rows[row.id] = replace(row, about=_about(life, card), valid_from=said, valid_to=passes, sources=[source])
        for ended in {ids[number] for number in fact.ends if number not in asked} - {ids[fact.number]}:
            rows[ended] = replace(rows[ended], valid_to=said, superseded_by=ids[fact.number])
    return Store(list(rows.values()), Eligibility(noon(life.sessions[-1].day) + timedelta(1)), ids)


def life_passages(life: Life, encoder: Encoder) -> PassageSnapshot:
    turns = [(str(at), n, turn, one.day) for at, one in enumerate(life.sessions) for n, turn in enumerate(one.turns)]
    encoded = encoder.passages([turn.text for _, _, turn, _ in turns])
    rows = [
        StoredPassage(0, 0, space, pack(vector), turn.text, chat, n, turn.role, None, noon(day))
        for (chat, n, turn, day), (vector, space) in zip(turns, encoded, strict=True)
    ]
    return PassageSnapshot("0", 0, rows, encoder.embedder.width)


def _about(life: Life, card: LifeCard) -> About | None:
    """As much as the card's own words say."""
    if not card.fact.about:
        return None
    person, text = life.people[card.fact.about], card.text.casefold()
    name = next((name for name in person.names if name.casefold() in text), None)
    relation = next((word for word in person.relations if word.casefold() in text), None)
    return About(name=name, relation=relation)
