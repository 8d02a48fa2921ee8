"""Queries by which a cache finds out which of a user's cards or passages are gone."""

import functools

import sqlalchemy as sa

from memlayer.storage.tables import USER, Selection
from memlayer.storage.users import StoredUser


def count_up_to(connection: sa.Connection, user: StoredUser, table: sa.Table, version: int) -> int:
    """How many rows have not changed since that version."""
    return int(connection.execute(_counting(table), {"user": user.pk, "version": version}).scalar_one())


@functools.cache
def _counting(table: sa.Table) -> Selection:
    return sa.select(sa.func.count()).where(table.c.user_pk == USER, table.c.revision <= sa.bindparam("version"))


def pks(connection: sa.Connection, user: StoredUser, table: sa.Table) -> list[int]:
    return list(connection.scalars(sa.select(table.c.pk).where(table.c.user_pk == user.pk)))
