"""Queries on transcripts and their messages."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import date, datetime, timedelta, timezone
from typing import Any

import sqlalchemy as sa

from memlayer import clock
from memlayer.schema.errors import Conflict, NotFound
from memlayer.schema.filters import NO_FILTER, SearchFilter, labels
from memlayer.schema.scope import Scope
from memlayer.storage import filtering, paging, passages, users
from memlayer.storage.tables import (
    AT_POSITIONS,
    TRANSCRIPT,
    USER,
    Record,
    Selection,
    cards,
    messages,
    sources,
    transcripts,
)
from memlayer.storage.users import StoredUser

PREVIEW_CHARS = 120
PAST_THE_END = 2**31 - 1


@dataclass(frozen=True, slots=True)
class SavedMessage:
    pk: int
    position: int
    role: str
    name: str | None
    content: str
    occurred_at: datetime  # in UTC
    utc_offset_minutes: int = 0

    @property
    def local_time(self) -> datetime:
        """When it was said, on the sender's own clock."""
        return self.occurred_at.astimezone(timezone(timedelta(minutes=self.utc_offset_minutes)))

    @property
    def local_date(self) -> date:
        """The day that the sender's "today" meant."""
        return self.local_time.date()


MESSAGES = sa.select(*(messages.c[field.name] for field in fields(SavedMessage)))
_its_messages = messages.c.transcript_pk == transcripts.c.pk
SUMMARIES = sa.select(
    transcripts.c.pk,
    transcripts.c.id,
    transcripts.c.occurred_at,
    transcripts.c.title,
    transcripts.c.namespace,
    transcripts.c.metadata,
    sa.select(sa.func.count()).where(_its_messages).scalar_subquery().label("message_count"),
    sa.select(sa.func.substr(messages.c.content, 1, PREVIEW_CHARS))
    .where(_its_messages, messages.c.role.in_(["user", "memory"]))
    .order_by(messages.c.position)
    .limit(1)
    .scalar_subquery()
    .label("preview"),
)


def _in_transcript(user_pk: object, transcript_pk: object) -> sa.ColumnElement[bool]:
    # The sum keeps SQLite from choosing the index of all the user's messages over the transcript's own.
    return (messages.c.transcript_pk == transcript_pk) & (messages.c.user_pk + 0 == user_pk)


IN_TRANSCRIPT = _in_transcript(USER, TRANSCRIPT)
IN_STRETCH = IN_TRANSCRIPT & AT_POSITIONS
STRETCH = MESSAGES.where(IN_STRETCH).order_by(messages.c.position)
SPEAKERS = sa.select(messages.c.name).where(IN_TRANSCRIPT, messages.c.role == "user").distinct()
AS_POSTED = sa.select(
    transcripts.c.pk,
    transcripts.c.namespace,
    transcripts.c.posted_digest,
    # Positions have no gaps, and the last is found without reading the others.
    sa.select(sa.func.coalesce(sa.func.max(messages.c.position) + 1, 0))
    .where(_its_messages)
    .scalar_subquery()
    .label("message_count"),
).where(transcripts.c.user_pk == USER, transcripts.c.id == sa.bindparam("id"))


def find(connection: sa.Connection, user: StoredUser, transcript_id: str) -> Record | None:
    query = SUMMARIES.where(transcripts.c.user_pk == user.pk, transcripts.c.id == transcript_id)
    return connection.execute(query).first()


def listing(
    connection: sa.Connection,
    user: StoredUser,
    limit: int,
    cursor: str | None,
    namespace: str | None = None,
    wanted: SearchFilter | None = None,
    title_words: str | None = None,
) -> Sequence[Record]:
    query = paging.newest_first(sa.select(transcripts.c.pk), transcripts.c.pk, cursor)
    chosen = first_matches(connection, user, query, limit, namespace, wanted or NO_FILTER, title_words)
    return connection.execute(SUMMARIES.where(transcripts.c.pk.in_(chosen)).order_by(transcripts.c.pk.desc())).all()


def first_matches(
    connection: sa.Connection,
    user: StoredUser,
    query: Selection,
    limit: int,
    namespace: str | None,
    wanted: SearchFilter,
    title_words: str | None = None,
) -> list[int]:
    """`query` gives a `pk` for each transcript, in order. These are the first whose transcript passes."""
    query = query.add_columns(transcripts.c.metadata, transcripts.c.title).where(
        transcripts.c.user_pk == user.pk,
        filtering.in_namespace(transcripts, namespace),
        *filtering.said_within(transcripts.c.occurred_at, wanted),
    )
    if wanted.kinds:
        cited = sa.select(messages.c.transcript_pk).select_from(sources.join(messages).join(cards))
        query = query.where(
            transcripts.c.pk.in_(cited.where(cards.c.user_pk == user.pk, cards.c.kind.in_(wanted.kinds)))
        )

    def matches(row: Record) -> bool:
        return wanted.accepts_metadata(row.metadata) and filtering.holds_words(row.title or "", title_words)

    return filtering.first_matches(connection, query, limit, matches)


def id_by_fingerprint(
    connection: sa.Connection, user: StoredUser, fingerprint: str, since: datetime | None
) -> str | None:
    query = sa.select(transcripts.c.id).where(
        transcripts.c.user_pk == user.pk, transcripts.c.fingerprint == fingerprint
    )
    if since:
        query = query.where(transcripts.c.created_at >= since)
    found: str | None = connection.scalar(query)
    return found


def insert(
    connection: sa.Connection, user: StoredUser, id: str, fingerprint: str | None, occurred_at: datetime, **values: Any
) -> int:
    row = {
        "user_pk": user.pk,
        "id": id,
        "fingerprint": fingerprint,
        "occurred_at": occurred_at,
        "created_at": clock.now(),
        **values,
    }
    return int(connection.execute(transcripts.insert().returning(transcripts.c.pk), row).scalar_one())


def update(connection: sa.Connection, user: StoredUser, transcript_pk: int, **values: Any) -> None:
    its_row = transcripts.update().where(transcripts.c.user_pk == user.pk, transcripts.c.pk == transcript_pk)
    connection.execute(its_row.values(values))


def check_namespace(stored: Record, namespace: str | None, id_field: str) -> None:
    """A conversation stays in the namespace that it began in, so later requests may leave that out."""
    if namespace not in (None, stored.namespace):
        raise Conflict(
            f"namespace: this {id_field} was stored in another namespace, or in none. Use another {id_field}.",
            "namespace",
        )


def replace_metadata(
    connection: sa.Connection, user: StoredUser, transcript_pk: int, metadata: dict[str, Any] | None
) -> None:
    """None leaves it as it is."""
    if metadata is None:
        return
    stored = sa.select(transcripts.c.metadata).where(transcripts.c.pk == transcript_pk)
    if labels(metadata) == labels(connection.execute(stored).scalar_one()):
        return
    update(connection, user, transcript_pk, metadata=metadata)
    passages.mark_changed(connection, user, transcript_pk, users.bump(connection, user, messages=True))


def delete(connection: sa.Connection, user: StoredUser, transcript_pk: int) -> None:
    connection.execute(transcripts.delete().where(transcripts.c.user_pk == user.pk, transcripts.c.pk == transcript_pk))


def in_transcript(user: StoredUser, transcript_pk: int) -> sa.ColumnElement[bool]:
    return _in_transcript(user.pk, transcript_pk)


def as_posted(connection: sa.Connection, user: StoredUser, transcript_id: str) -> Record | None:
    """What a post under this id is checked against."""
    return connection.execute(AS_POSTED, {"user": user.pk, "id": transcript_id}).first()


def digests(connection: sa.Connection, user: StoredUser, transcript_pk: int) -> list[bytes]:
    query = sa.select(messages.c.digest).where(in_transcript(user, transcript_pk))
    return list(connection.scalars(query.order_by(messages.c.position)))


def add_messages(
    connection: sa.Connection, user: StoredUser, transcript_pk: int, rows: list[dict[str, Any]]
) -> list[int]:
    query = messages.insert().returning(messages.c.pk, sort_by_parameter_order=True)
    return list(
        connection.scalars(query, [{"user_pk": user.pk, "transcript_pk": transcript_pk, **row} for row in rows])
    )


def read_messages(
    connection: sa.Connection, user: StoredUser, transcript_pk: int, first: int = 0, stop: int | None = None
) -> list[SavedMessage]:
    end = PAST_THE_END if stop is None else stop
    chosen = {"user": user.pk, "transcript": transcript_pk, "first": first, "end": end}
    return [SavedMessage(*row) for row in connection.execute(STRETCH, chosen)]


def speakers(connection: sa.Connection, user: StoredUser, transcript_pk: int) -> set[str]:
    return set(filter(None, connection.scalars(SPEAKERS, {"user": user.pk, "transcript": transcript_pk})))


def tokens(connection: sa.Connection, user: StoredUser, transcript_pk: int) -> int:
    return int(
        connection.scalar(sa.select(sa.func.sum(messages.c.tokens)).where(in_transcript(user, transcript_pk))) or 0
    )


def latest_by_fingerprint(
    connection: sa.Connection, user: StoredUser, fingerprint: str, since: datetime | None = None
) -> int | None:
    query = sa.select(sa.func.max(transcripts.c.pk)).where(
        transcripts.c.user_pk == user.pk, transcripts.c.fingerprint == fingerprint
    )
    if since:
        query = query.where(transcripts.c.created_at >= since)
    found: int | None = connection.scalar(query)
    return found


def by_continuation(connection: sa.Connection, user: StoredUser, continuation: str) -> int | None:
    query = sa.select(sa.func.max(transcripts.c.pk)).where(
        transcripts.c.user_pk == user.pk, transcripts.c.continuation == continuation
    )
    found: int | None = connection.scalar(query)
    return found


def require(
    connection: sa.Connection, scope: Scope, transcript_id: str, *, lock: bool = False
) -> tuple[StoredUser, Record]:
    user = users.find(connection, scope, lock=lock)
    row = find(connection, user, transcript_id) if user else None
    if not user or not row:
        raise NotFound("No such transcript. List the user's transcripts to see their ids.")
    return user, row
