"""Tasks to do outside SQL. Each is added in the transaction that causes it, so a crash cannot lose it."""

from typing import Literal

import sqlalchemy as sa

from memlayer.storage.tables import Record, outbox

TaskKind = Literal[
    "index",  # bring the vector index up to date with a user's rows
    "unindex",  # the same, after an erasure
    "compact",  # see that SQLite's files no longer hold what was erased
    "copied",  # a marker that is never removed: an outside index may hold this store's vectors
]


def add(connection: sa.Connection, kind: TaskKind, user_pk: int, user_uid: str) -> None:
    connection.execute(outbox.insert(), {"kind": kind, "owner_pk": user_pk, "owner_uid": user_uid})


def pending(connection: sa.Connection, kind: TaskKind, limit: int = 5_000) -> list[Record]:
    return list(connection.execute(outbox.select().where(outbox.c.kind == kind).order_by(outbox.c.pk).limit(limit)))


def vectors_are_copied(connection: sa.Connection) -> bool:
    return bool(pending(connection, "copied", limit=1))


def note_vectors_copied(connection: sa.Connection) -> None:
    add(connection, "copied", 0, "")


def remove(connection: sa.Connection, done: list[Record]) -> None:
    connection.execute(outbox.delete().where(outbox.c.pk.in_([task.pk for task in done])))
