"""Work owed outside SQL. It is noted in the transaction that causes it, so a crash cannot lose it."""

from typing import Literal

import sqlalchemy as sa

from memlayer.storage.tables import Record, chores

# "unindex" is "index" after an erasure. "copied" is no work: it stands while an outside index may hold vectors.
Chore = Literal["index", "unindex", "compact", "copied"]


def note(connection: sa.Connection, kind: Chore, owner_pk: int, owner_uid: str) -> None:
    connection.execute(chores.insert().values(kind=kind, owner_pk=owner_pk, owner_uid=owner_uid))


def owed(connection: sa.Connection, kind: Chore, limit: int = 5_000) -> list[Record]:
    return list(connection.execute(chores.select().where(chores.c.kind == kind).order_by(chores.c.pk).limit(limit)))


def vectors_are_copied(connection: sa.Connection) -> bool:
    return bool(owed(connection, "copied", limit=1))


def note_vectors_copied(connection: sa.Connection) -> None:
    note(connection, "copied", 0, "")


def settle(connection: sa.Connection, done: list[Record]) -> None:
    connection.execute(chores.delete().where(chores.c.pk.in_([chore.pk for chore in done])))
