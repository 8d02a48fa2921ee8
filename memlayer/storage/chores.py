"""Work owed outside SQL. It is noted in the transaction that causes it, so a crash cannot lose it."""

from typing import Literal

import sqlalchemy as sa

from memlayer.storage.tables import Record, chores

Chore = Literal["index", "compact"]


def note(connection: sa.Connection, kind: Chore, owner_pk: int, owner_uid: str) -> None:
    connection.execute(chores.insert().values(kind=kind, owner_pk=owner_pk, owner_uid=owner_uid))


def owed(connection: sa.Connection, kind: Chore, limit: int = 5_000) -> list[Record]:
    return list(connection.execute(chores.select().where(chores.c.kind == kind).order_by(chores.c.pk).limit(limit)))


def settle(connection: sa.Connection, done: list[Record]) -> None:
    connection.execute(chores.delete().where(chores.c.pk.in_([chore.pk for chore in done])))
