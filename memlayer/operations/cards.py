"""See and correct a user's cards."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any, Literal

import sqlalchemy as sa

from memlayer import clock
from memlayer.errors import Conflict, InvalidInput, NotFound
from memlayer.fields import UNCHANGED, Kind, StatusFilter
from memlayer.runtime import Runtime
from memlayer.storage import cards, paging, tables, users
from memlayer.storage.cards import StoredCard
from memlayer.storage.users import Owner, Reach, Scope, new_id
from memlayer.transcripts.secrets import find_secrets
from memlayer.values import Card, CardEvent, Page

NO_SUCH_CARD = "No such card. GET /memories lists the ones that you can see."


def list_cards(
    runtime: Runtime,
    scope: Scope,
    status: StatusFilter,
    kind: Kind | None,
    q: str | None,
    limit: int,
    cursor: str | None,
) -> Page[Card]:
    paging.check(cursor)
    with runtime.database.read() as connection:
        if not (owner := users.find(connection, scope)):
            return Page(items=[])
        rows = cards.listing(connection, owner, status, kind, (q or "").casefold().split(), limit + 1, cursor)
    return paging.page(rows, limit, lambda card: Card(**card.shown(owner)))


def get_card(runtime: Runtime, reach: Reach, card_id: str) -> Card:
    with runtime.database.read() as connection:
        owner, card = _find(connection, reach, card_id)
    return Card(**card.shown(owner))


def card_history(runtime: Runtime, reach: Reach, card_id: str, limit: int, cursor: str | None) -> Page[CardEvent]:
    with runtime.database.read() as connection:
        _, card = _find(connection, reach, card_id)
        return paging.page(cards.history(connection, card, limit + 1, cursor), limit, cards.shown_event)


def add_card(
    runtime: Runtime,
    scope: Scope,
    text: str,
    kind: Kind | None,
    constraint: bool | None,
    pinned: bool,
    expires_at: datetime | None,
) -> Card:
    _refuse_secrets(text)
    encoded, card_id, now = runtime.encoder().cards([text])[0], new_id("card"), clock.now()
    values = {
        "id": card_id,
        "text": text,
        "pinned": pinned,
        "edited": True,
        "valid_from": now,
        "expires_at": expires_at,
    }
    values["kind"] = kind or encoded.reading.kind
    values["is_constraint"] = encoded.reading.constraint if constraint is None else constraint
    with runtime.writing(scope) as (connection, owner):
        card_pk = cards.insert(
            connection, owner, users.bump(connection, owner, cards=True), **values, **encoded.columns()
        )
        cards.record(connection, card_pk, "added", now, text)
        return _as_stored(connection, owner, card_id)


def edits(
    text: str | None,
    kind: Kind | None,
    constraint: bool | None,
    pinned: bool | None,
    expires_at: datetime | Literal["unchanged"] | None,
) -> dict[str, Any]:
    """By column name. None leaves a field as it is, except for the expiry, which None removes."""
    given = {"text": text, "kind": kind, "is_constraint": constraint, "pinned": pinned}
    changes: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    return changes if expires_at == UNCHANGED else changes | {"expires_at": expires_at}


def update_card(runtime: Runtime, reach: Reach, card_id: str, changes: dict[str, Any]) -> Card:
    derived = {}
    if "text" in changes:
        _refuse_secrets(changes["text"])
        derived = runtime.encoder().cards([changes["text"]])[0].columns()
    with locked_card(runtime, reach, card_id) as (connection, owner, card):
        if changed := {name for name, value in changes.items() if getattr(card, name) != value}:
            values = {**changes, **derived, "edited": card.edited or changed != {"pinned"}}
            cards.update(connection, owner, card.pk, revision=users.bump(connection, owner, cards=True), **values)
            cards.record(connection, card.pk, "edited", clock.now(), changes.get("text", card.text))
        return _as_stored(connection, owner, card_id)


def restore_card(runtime: Runtime, reach: Reach, card_id: str) -> Card:
    """The card that replaced it stays active too: a wrong replacement usually means that both are true."""
    with locked_card(runtime, reach, card_id) as (connection, owner, card):
        if card.status(clock.now()) == "expired":
            raise Conflict("This card has expired. To bring it back, PATCH its expires_at to null or a later time.")
        if card.valid_to:
            revision = users.bump(connection, owner, cards=True)
            cards.update(connection, owner, card.pk, revision=revision, valid_to=None, superseded_by=None, edited=True)
            cards.record(connection, card.pk, "restored", clock.now(), card.text)
        return _as_stored(connection, owner, card_id)


@contextmanager
def locked_card(runtime: Runtime, reach: Reach, card_id: str) -> Iterator[tuple[sa.Connection, Owner, StoredCard]]:
    with runtime.database.write() as connection:
        yield connection, *_find(connection, reach, card_id, lock=True)


def _find(connection: sa.Connection, reach: Reach, card_id: str, *, lock: bool = False) -> tuple[Owner, StoredCard]:
    owner = users.holder(connection, reach, tables.cards, card_id, lock=lock)
    if not owner or not (card := cards.by_id(connection, owner, card_id)):
        raise NotFound(NO_SUCH_CARD)
    return owner, card


def _as_stored(connection: sa.Connection, owner: Owner, card_id: str) -> Card:
    return Card(**_find(connection, Reach(owner.tenant, owner.user_id), card_id)[1].shown(owner))


def _refuse_secrets(text: str) -> None:
    if find_secrets(text):
        raise InvalidInput(
            "text: holds a password, key or payment card number. Cards go into prompts; leave it out.", "text"
        )
