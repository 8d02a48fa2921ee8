"""Queries on cards, their sources and their history."""

import functools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from operator import attrgetter
from typing import Any, NamedTuple

import sqlalchemy as sa

from memlayer import clock
from memlayer.schema.errors import NotFound
from memlayer.schema.fields import About, CardStatus, Kind, StatusFilter
from memlayer.schema.filters import NO_FILTER
from memlayer.schema.requests.cards import ListCardsRequest
from memlayer.schema.results import CardEvent, CardFields
from memlayer.schema.scope import TenantScope
from memlayer.storage import filtering, paging, users
from memlayer.storage.tables import NOW, USER, Record, Selection, card_events, cards, messages, sources, transcripts
from memlayer.storage.users import StoredUser
from memlayer.text.spans import blank
from memlayer.text.words import stems, words

NO_SUCH_CARD = "No such card. List the user's cards to see their ids."
SHOWN_FIELDS = (*CardFields.model_fields, "edited")
_shown_values = attrgetter(*SHOWN_FIELDS)


class StoredSource(NamedTuple):
    transcript_id: str
    position: int
    quote: str
    said_at: datetime
    message_pk: int
    start: int
    stop: int


@dataclass(frozen=True, slots=True)
class StoredCard:
    pk: int
    id: str
    text: str
    kind: Kind
    is_constraint: bool
    kind_given: bool
    constraint_given: bool
    pinned: bool
    edited: bool
    edited_at: datetime | None
    speaker: str | None
    about: About | None
    namespace: str | None
    metadata: dict[str, Any]
    valid_from: datetime
    valid_to: datetime | None
    superseded_by: str | None
    expires_at: datetime | None
    used_at: datetime | None
    revision: int
    space: str | None
    vector: bytes | None
    cue: bytes | None
    sources: Sequence[StoredSource]
    edits: Sequence[Record] = ()  # if the user edited or restored it: those history entries, and the first

    @property
    def constraint(self) -> bool:
        return self.is_constraint

    @property
    def last_said(self) -> datetime:
        """An edit or a restore is the user saying it, so nothing dated earlier overturns it."""
        said = [source.said_at for source in self.sources[-1:]]
        return max([self.valid_from, *said, *(edit.at for edit in self.edits if edit.action != "added")])

    def quote(self, source: StoredSource) -> str:
        """The source's words, without those that the user has since edited out of the card."""
        if not self.edits:
            return source.quote
        removed = stems(" ".join(edit.text for edit in self.edits)) - stems(self.text)
        return blank(source.quote, [(word.start, word.stop) for word in words(source.quote) if word.stem in removed])

    def status(self, now: datetime) -> CardStatus:
        if self.expires_at and self.expires_at <= now:
            return "expired"
        if self.superseded_by:
            return "superseded"
        if self.valid_to and self.valid_to <= now:
            return "ended"
        return "active"

    def shown(self, user: StoredUser) -> dict[str, Any]:
        """The fields of the public `Card`."""
        quotes = [{"transcript_id": s.transcript_id, "index": s.position, "quote": self.quote(s)} for s in self.sources]
        own = dict(zip(SHOWN_FIELDS, _shown_values(self), strict=True))
        return own | {"user_id": user.user_id, "status": self.status(clock.now()), "sources": quotes}


CARDS = sa.select(*(cards.c[field.name] for field in fields(StoredCard) if field.name in cards.c))
SOURCES = (
    sa.select(
        sources.c.card_pk,
        transcripts.c.id,
        messages.c.position,
        sa.func.substr(messages.c.content, sources.c.start + 1, sources.c.stop - sources.c.start),
        messages.c.occurred_at,
        sources.c.message_pk,
        sources.c.start,
        sources.c.stop,
    )
    .select_from(sources.join(messages).join(transcripts))
    .order_by(messages.c.occurred_at, messages.c.pk, sources.c.start)
)
EDITS = card_events.select().where(card_events.c.action.in_(["added", "edited", "restored"]))
INSERT = cards.insert().returning(cards.c.pk)


class _Reading:
    """The statements that read some of a user's cards, with their sources and edits."""

    def __init__(self, *conditions: sa.ColumnElement[bool]) -> None:
        chosen = (cards.c.user_pk == USER, *conditions)
        pks = sa.select(cards.c.pk).where(*chosen)
        self._cards = CARDS.where(*chosen).order_by(cards.c.pk)
        # As a join, SQLite would walk all the user's sources to find those of one changed card.
        self._sources = SOURCES.where(sources.c.user_pk == USER, sources.c.card_pk.in_(pks))
        self._edits = EDITS.where(card_events.c.card_pk.in_(pks.where(cards.c.edited)))

    def read(self, connection: sa.Connection, user: StoredUser, **parameters: Any) -> list[StoredCard]:
        parameters["user"] = user.pk
        rows = connection.execute(self._cards, parameters).all()
        cited, edits = defaultdict(list), defaultdict(list)
        if rows:
            for card_pk, *source in connection.execute(self._sources, parameters):
                cited[card_pk].append(StoredSource(*source))
        if any(row.edited for row in rows):
            for event in connection.execute(self._edits, parameters):
                edits[event.card_pk].append(event)
        return [StoredCard(*row, sources=cited[row[0]], edits=edits.get(row[0], ())) for row in rows]  # type: ignore[misc]


_BY_ID = _Reading(cards.c.id == sa.bindparam("id"))
_CHANGED = _Reading(cards.c.revision > sa.bindparam("version"))


def where(connection: sa.Connection, user: StoredUser, *conditions: sa.ColumnElement[bool]) -> list[StoredCard]:
    return _Reading(*conditions).read(connection, user)


def by_id(connection: sa.Connection, user: StoredUser, card_id: str) -> StoredCard | None:
    return next(iter(_BY_ID.read(connection, user, id=card_id)), None)


def changed_since(connection: sa.Connection, user: StoredUser, version: int) -> list[StoredCard]:
    return _CHANGED.read(connection, user, version=version)


def listing(connection: sa.Connection, user: StoredUser, request: ListCardsRequest) -> list[StoredCard]:
    """One card more than the page holds, if another page follows."""
    wanted = request.filter or NO_FILTER
    query = sa.select(cards.c.pk).where(
        cards.c.user_pk == user.pk,
        has_status(request.status),
        filtering.in_namespace(cards, request.namespace),
        *filtering.said_within(cards.c.valid_from, wanted),
    )
    if request.kind:
        query = query.where(cards.c.kind == request.kind)
    if wanted.kinds:
        query = query.where(cards.c.kind.in_(wanted.kinds))

    def matches(row: Record) -> bool:
        return wanted.accepts_metadata(row.metadata) and filtering.holds_words(row.text, request.q)

    query = paging.newest_first(query, cards.c.pk, request.cursor)
    if request.q or wanted.metadata:
        query = query.add_columns(cards.c.text, cards.c.metadata)
        chosen = filtering.first_matches(connection, query, request.limit + 1, matches)
    else:
        chosen = list(connection.scalars(query.limit(request.limit + 1)))
    return where(connection, user, cards.c.pk.in_(chosen))[::-1]


def insert(connection: sa.Connection, user: StoredUser, revision: int, **values: Any) -> int:
    return int(connection.execute(INSERT, {"user_pk": user.pk, "revision": revision, **values}).scalar_one())


def update(connection: sa.Connection, user: StoredUser, card_pk: int, **values: Any) -> None:
    connection.execute(cards.update().where(cards.c.user_pk == user.pk, cards.c.pk == card_pk).values(values))


def mark_used(connection: sa.Connection, user: StoredUser, card_pks: Iterable[int], at: datetime) -> None:
    """No new revision: use must not make caches reload."""
    connection.execute(cards.update().where(cards.c.user_pk == user.pk, cards.c.pk.in_(card_pks)).values(used_at=at))


def add_source(
    connection: sa.Connection, user: StoredUser, card_pk: int, message_pk: int, start: int, stop: int
) -> None:
    row = {"user_pk": user.pk, "card_pk": card_pk, "message_pk": message_pk, "start": start, "stop": stop}
    connection.execute(sources.insert(), row)


def record(
    connection: sa.Connection,
    card_pk: int,
    action: str,
    at: datetime,
    text: str,
    other_card_id: str | None = None,
    *,
    confidence: float | None = None,
) -> None:
    event = {"card_pk": card_pk, "action": action, "at": at, "text": text}
    connection.execute(card_events.insert(), event | {"other_card_id": other_card_id, "confidence": confidence})


def history(connection: sa.Connection, card: StoredCard, limit: int, cursor: str | None) -> Sequence[Record]:
    after = 0 if cursor is None else paging.position(cursor)
    query = card_events.select().where(card_events.c.card_pk == card.pk, card_events.c.pk > after)
    return connection.execute(query.order_by(card_events.c.pk).limit(limit)).all()


def shown_event(row: Record) -> CardEvent:
    return CardEvent.model_validate(row, from_attributes=True)


def delete(connection: sa.Connection, user: StoredUser, card_pk: int, revision: int) -> None:
    """The cards that it superseded stay history, and point to its own successor."""
    mine = cards.c.user_pk == user.pk
    gone = connection.execute(
        cards.delete().where(mine, cards.c.pk == card_pk).returning(cards.c.id, cards.c.superseded_by)
    ).one()
    predecessors = cards.update().where(mine, cards.c.superseded_by == gone.id)
    connection.execute(predecessors.values(superseded_by=gone.superseded_by, revision=revision))


def citing(message_pks: Sequence[int] | Selection) -> sa.ColumnElement[bool]:
    return cards.c.pk.in_(sa.select(sources.c.card_pk).where(sources.c.message_pk.in_(message_pks)))


@functools.cache
def has_status(status: StatusFilter) -> sa.ColumnElement[bool]:
    """`StoredCard.status`, in SQL."""
    unexpired = cards.c.expires_at.is_(None) | (cards.c.expires_at > NOW)
    unreplaced = unexpired & cards.c.superseded_by.is_(None)
    return {
        "all": sa.true(),
        "expired": ~unexpired,
        "superseded": unexpired & cards.c.superseded_by.is_not(None),
        "ended": unreplaced & (cards.c.valid_to <= NOW),
        "active": unreplaced & (cards.c.valid_to.is_(None) | (cards.c.valid_to > NOW)),
    }[status]


def require(
    connection: sa.Connection, scope: TenantScope, card_id: str, *, lock: bool = False
) -> tuple[StoredUser, StoredCard]:
    user = users.holder(connection, scope, cards, card_id, lock=lock)
    card = by_id(connection, user, card_id) if user else None
    if not user or not card:
        raise NotFound(NO_SUCH_CARD)
    return user, card
