"""Whose data a query touches. Queries take a `StoredUser`, and a `StoredUser` comes only from a tenant and a user."""

import functools
import secrets
from dataclasses import dataclass, fields
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from memlayer import clock
from memlayer.schema.scope import Scope, TenantScope
from memlayer.storage import outbox
from memlayer.storage.tables import USER, Selection, users


@dataclass(frozen=True, slots=True)
class StoredUser:
    """A user's row, as it was when read."""

    pk: int
    tenant: str
    user_id: str
    uid: str
    hash_key: bytes
    card_version: int
    message_version: int
    erasures: int
    replay_tokens: int


USERS = sa.select(*(users.c[field.name] for field in fields(StoredUser)))
BY_SCOPE = USERS.where(users.c.tenant == sa.bindparam("tenant"), users.c.user_id == sa.bindparam("user_id"))
BY_PK = USERS.where(users.c.pk == USER)


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(10)}"


def find(connection: sa.Connection, scope: Scope, *, lock: bool = False) -> StoredUser | None:
    """Every write locks its user's row first, so one user's writes commit in order."""
    return _one(connection, BY_SCOPE, lock, {"tenant": scope.tenant, "user_id": scope.user_id})


def by_pk(connection: sa.Connection, pk: int, *, lock: bool = False) -> StoredUser | None:
    return _one(connection, BY_PK, lock, {"user": pk})


def holder(
    connection: sa.Connection, scope: TenantScope, table: sa.Table, id: str, *, lock: bool = False
) -> StoredUser | None:
    """The user in the scope who has the card or job with this id."""
    holders = sa.select(table.c.user_pk).where(table.c.id == id)
    return _one(connection, USERS.where(within(scope), users.c.pk.in_(holders)).order_by(users.c.pk).limit(1), lock)


def everyone(connection: sa.Connection) -> list[StoredUser]:
    return [StoredUser(*row) for row in connection.execute(USERS.order_by(users.c.pk))]


def lock_or_create(connection: sa.Connection, scope: Scope) -> StoredUser:
    insert = sqlite.insert if connection.dialect.name == "sqlite" else postgresql.insert
    user = find(connection, scope, lock=True)
    while not user:
        row = {"uid": secrets.token_hex(16), "hash_key": secrets.token_bytes(32), "served_at": clock.now()}
        connection.execute(
            insert(users).values(tenant=scope.tenant, user_id=scope.user_id, **row).on_conflict_do_nothing()
        )
        user = find(connection, scope, lock=True)
    return user


def bump(
    connection: sa.Connection,
    user: StoredUser,
    *,
    cards: bool = False,
    messages: bool = False,
    erasure: bool = False,
    traces: set[bytes] | None = None,
    tokens: int = 0,
) -> int:
    """Note a change, so that caches and the index follow. Gives the revision to put on the changed rows.

    After an erasure SQLite's file is rewritten, unless `traces` of the erased bytes are given and it holds none.
    """
    _add_tasks(connection, user, erasure, traces)
    return int(connection.execute(_bumping(cards, messages, erasure), {"user": user.pk, "tokens": tokens}).scalar_one())


@functools.cache
def _bumping(cards: bool, messages: bool, erasure: bool) -> sa.Executable:
    following = users.c.version + 1
    values = {"version": following, "replay_tokens": users.c.replay_tokens + sa.bindparam("tokens")}
    if cards:
        values |= {"card_version": following}
    if messages:
        values |= {"message_version": following}
    if erasure:
        values |= {"erasures": users.c.erasures + 1}
    return users.update().where(users.c.pk == USER).values(values).returning(users.c.version)


def delete(connection: sa.Connection, user: StoredUser) -> None:
    connection.execute(users.delete().where(users.c.pk == user.pk))
    _add_tasks(connection, user, erasure=True)


def _add_tasks(connection: sa.Connection, user: StoredUser, erasure: bool, traces: set[bytes] | None = None) -> None:
    outbox.add(connection, "unindex" if erasure else "index", user.pk, user.uid)
    if erasure:
        outbox.add_compaction(connection, user.pk, traces)


def _one(
    connection: sa.Connection, query: Selection, lock: bool, values: dict[str, Any] | None = None
) -> StoredUser | None:
    if lock and connection.dialect.name != "sqlite":  # its one writer holds every row
        query = query.with_for_update()
    row = connection.execute(query, values).first()
    return StoredUser(*row) if row else None


def within(scope: TenantScope) -> sa.ColumnElement[bool]:
    in_tenant = users.c.tenant == scope.tenant
    if scope.user_id is None:
        return in_tenant
    return in_tenant & (users.c.user_id == scope.user_id)
