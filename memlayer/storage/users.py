"""Whose data a query touches. Queries take an `Owner`, and an `Owner` comes only from a tenant and a user."""

import secrets
from dataclasses import dataclass, fields

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from memlayer import clock
from memlayer.storage import chores
from memlayer.storage.tables import Selection, users

DEFAULT_TENANT = "default"


@dataclass(frozen=True, slots=True)
class Scope:
    tenant: str
    user_id: str


@dataclass(frozen=True, slots=True)
class Reach:
    """Where to look for a card or job by its id: in a tenant, and in one of its users if one is named."""

    tenant: str
    user_id: str | None

    def covers(self) -> sa.ColumnElement[bool]:
        in_tenant = users.c.tenant == self.tenant
        return in_tenant if self.user_id is None else in_tenant & (users.c.user_id == self.user_id)


@dataclass(frozen=True, slots=True)
class Owner:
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


OWNERS = sa.select(*(users.c[field.name] for field in fields(Owner)))
BY_SCOPE = OWNERS.where(users.c.tenant == sa.bindparam("tenant"), users.c.user_id == sa.bindparam("user_id"))


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(10)}"


def find(connection: sa.Connection, scope: Scope, *, lock: bool = False) -> Owner | None:
    """Every write locks its user's row first, so one user's writes commit in order."""
    return _one(connection, BY_SCOPE, lock, {"tenant": scope.tenant, "user_id": scope.user_id})


def by_pk(connection: sa.Connection, pk: int, *, lock: bool = False) -> Owner | None:
    return _one(connection, OWNERS.where(users.c.pk == pk), lock)


def holder(connection: sa.Connection, reach: Reach, table: sa.Table, id: str, *, lock: bool = False) -> Owner | None:
    """The user within reach who has the card or job with this id."""
    holders = sa.select(table.c.user_pk).where(table.c.id == id)
    return _one(connection, OWNERS.where(reach.covers(), users.c.pk.in_(holders)).order_by(users.c.pk).limit(1), lock)


def everyone(connection: sa.Connection) -> list[Owner]:
    return [Owner(*row) for row in connection.execute(OWNERS.order_by(users.c.pk))]


def lock_or_create(connection: sa.Connection, scope: Scope) -> Owner:
    insert = sqlite.insert if connection.dialect.name == "sqlite" else postgresql.insert
    while not (owner := find(connection, scope, lock=True)):
        row = {"uid": secrets.token_hex(16), "hash_key": secrets.token_bytes(32), "served_at": clock.now()}
        connection.execute(
            insert(users).values(tenant=scope.tenant, user_id=scope.user_id, **row).on_conflict_do_nothing()
        )
    return owner


def bump(
    connection: sa.Connection,
    owner: Owner,
    *,
    cards: bool = False,
    messages: bool = False,
    erasure: bool = False,
    tokens: int = 0,
) -> int:
    """Note a change, so that caches and the index follow. Gives the revision to put on the changed rows."""
    following = users.c.version + 1
    values = {"version": following, "replay_tokens": users.c.replay_tokens + tokens}
    values |= {"card_version": following} if cards else {}
    values |= {"message_version": following} if messages else {}
    values |= {"erasures": users.c.erasures + 1} if erasure else {}
    _owe(connection, owner, erasure)
    update = users.update().where(users.c.pk == owner.pk).values(values)
    return int(connection.execute(update.returning(users.c.version)).scalar_one())


def delete(connection: sa.Connection, owner: Owner) -> None:
    connection.execute(users.delete().where(users.c.pk == owner.pk))
    _owe(connection, owner, erasure=True)


def _owe(connection: sa.Connection, owner: Owner, erasure: bool) -> None:
    chores.note(connection, "unindex" if erasure else "index", owner.pk, owner.uid)
    if erasure:
        chores.note(connection, "compact", owner.pk, owner.uid)


def _one(connection: sa.Connection, query: Selection, lock: bool, values: dict[str, str] | None = None) -> Owner | None:
    row = connection.execute(query.with_for_update() if lock else query, values).first()
    return Owner(*row) if row else None
