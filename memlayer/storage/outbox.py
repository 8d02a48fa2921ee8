"""Tasks to do outside SQL. Each is added in the transaction that causes it, so a crash cannot lose it."""

import secrets
import threading
from typing import Literal

import sqlalchemy as sa
from cachetools import TTLCache

from memlayer.storage.tables import Record, outbox

TaskKind = Literal[
    "index",  # bring the vector index up to date with a user's rows
    "unindex",  # the same, after an erasure
    "compact",  # see that SQLite's files no longer hold what was erased
    "copied",  # a marker that is never removed: an outside index may hold this store's vectors
]
TRACED = "traced:"
MOST_TRACES = 5_000  # looking for more takes longer than a rewrite
# Traces are erased bytes, so they are kept in memory alone. A task whose traces are lost ends in a rewrite.
_traces: TTLCache[str, set[bytes]] = TTLCache(maxsize=1_000, ttl=120)
_traces_lock = threading.Lock()


def add(connection: sa.Connection, kind: TaskKind, user_pk: int, user_uid: str) -> None:
    connection.execute(outbox.insert(), {"kind": kind, "owner_pk": user_pk, "owner_uid": user_uid})


def add_compaction(connection: sa.Connection, user_pk: int, traces: set[bytes] | None) -> None:
    name = ""
    if traces is not None and len(traces) <= MOST_TRACES and connection.dialect.name == "sqlite":
        name = TRACED + secrets.token_hex(8)
        with _traces_lock:
            _traces[name] = traces
    add(connection, "compact", user_pk, name)


def traces_of(task: Record) -> set[bytes] | None:
    """None if the task has none, or another process holds them."""
    with _traces_lock:
        return _traces.get(task.owner_uid)


def pending(connection: sa.Connection, kind: TaskKind, limit: int = 5_000) -> list[Record]:
    return list(connection.execute(outbox.select().where(outbox.c.kind == kind).order_by(outbox.c.pk).limit(limit)))


def vectors_are_copied(connection: sa.Connection) -> bool:
    return bool(pending(connection, "copied", limit=1))


def note_vectors_copied(connection: sa.Connection) -> None:
    add(connection, "copied", 0, "")


def remove(connection: sa.Connection, done: list[Record]) -> None:
    connection.execute(outbox.delete().where(outbox.c.pk.in_([task.pk for task in done])))
    with _traces_lock:
        for task in done:
            _traces.pop(task.owner_uid, None)
