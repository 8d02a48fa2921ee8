"""Queries on passages: the stretches of messages that `/search` ranks."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Protocol

import sqlalchemy as sa

from memlayer.schema.fields import Kind
from memlayer.storage import users
from memlayer.storage.tables import AT_POSITIONS, TRANSCRIPT, USER, Selection, messages, passages, transcripts
from memlayer.storage.users import StoredUser
from memlayer.text.spans import Span


@dataclass(frozen=True, slots=True)
class StoredPassage:
    pk: int
    revision: int
    space: str | None
    vector: bytes | None
    text: str
    transcript_id: str
    position: int
    role: str
    name: str | None
    occurred_at: datetime
    namespace: str | None = None  # its transcript's, as is `metadata`
    metadata: dict[str, Any] = field(default_factory=dict)
    quotable: bool = True


class FinishedJob(Protocol):
    @property
    def first_position(self) -> int: ...
    @property
    def stop_position(self) -> int: ...
    @property
    def extracts(self) -> bool: ...
    @property
    def expires_at(self) -> datetime | None: ...
    @property
    def kinds(self) -> list[Kind] | None: ...


PASSAGES = sa.select(
    passages.c.pk,
    passages.c.revision,
    passages.c.space,
    passages.c.vector,
    sa.func.substr(messages.c.content, passages.c.start + 1, passages.c.stop - passages.c.start),
    transcripts.c.id,
    messages.c.position,
    messages.c.role,
    messages.c.name,
    messages.c.occurred_at,
    transcripts.c.namespace,
    transcripts.c.metadata,
    passages.c.quotable,
).select_from(passages.join(messages, passages.c.message_pk == messages.c.pk).join(transcripts))
CHANGED = PASSAGES.where(passages.c.user_pk == USER, passages.c.revision > sa.bindparam("version")).order_by(
    passages.c.pk
)
AWAITING_VECTORS = PASSAGES.where(
    messages.c.transcript_pk == TRANSCRIPT, transcripts.c.user_pk == USER, passages.c.space.is_(None)
).order_by(passages.c.pk)
_job_messages = sa.select(messages.c.pk).where(messages.c.transcript_pk == TRANSCRIPT, AT_POSITIONS)
# The sum keeps SQLite from choosing the index of all the user's passages.
UPDATE_FOR_JOB = passages.update().where(passages.c.user_pk + 0 == USER, passages.c.message_pk.in_(_job_messages))


def insert(connection: sa.Connection, user: StoredUser, revision: int, spans: list[tuple[int, Span]]) -> None:
    shared = {"user_pk": user.pk, "revision": revision}
    rows = [shared | {"message_pk": message_pk, "start": start, "stop": stop} for message_pk, (start, stop) in spans]
    if rows:
        connection.execute(passages.insert(), rows)


def mark_changed(connection: sa.Connection, user: StoredUser, transcript_pk: int, revision: int) -> None:
    """Have caches read a transcript's passages again."""
    its_messages = sa.select(messages.c.pk).where(messages.c.transcript_pk == transcript_pk)
    chosen = (passages.c.user_pk == user.pk, passages.c.message_pk.in_(its_messages))
    connection.execute(passages.update().where(*chosen).values(revision=revision))


def allow_quoting(connection: sa.Connection, user: StoredUser, transcript_pk: int, job: FinishedJob) -> None:
    """Let recall quote the job's messages, unless their sender limited what is kept of them, or for how long."""
    if not job.extracts or job.kinds or job.expires_at:
        return
    chosen = {"user": user.pk, "transcript": transcript_pk, "first": job.first_position, "end": job.stop_position}
    revision = users.bump(connection, user, messages=True)
    connection.execute(UPDATE_FOR_JOB, chosen | {"quotable": True, "revision": revision})


def changed_since(connection: sa.Connection, user: StoredUser, version: int) -> list[StoredPassage]:
    return _read(connection, CHANGED, user=user.pk, version=version)


def awaiting_vectors(connection: sa.Connection, user: StoredUser, transcript_pk: int) -> list[StoredPassage]:
    return _read(connection, AWAITING_VECTORS, user=user.pk, transcript=transcript_pk)


def _read(connection: sa.Connection, query: Selection, **parameters: int) -> list[StoredPassage]:
    return [StoredPassage(*row) for row in connection.execute(query, parameters)]
