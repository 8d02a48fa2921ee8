"""The database as the features use it: migrated, and addressed by user."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from memlayer.schema.scope import Scope
from memlayer.schema.settings import Settings
from memlayer.storage import schema, users
from memlayer.storage.database import Database
from memlayer.storage.users import StoredUser
from memlayer.storage.watching import JobWatchers


class Store(Database):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        schema.migrate(self)
        self.job_queued = threading.Event()  # wakes this process's worker; it polls for other processes' jobs
        self.job_watchers = JobWatchers()

    def user(self, scope: Scope) -> StoredUser | None:
        with self.read() as connection:
            return users.find(connection, scope)

    def user_by_pk(self, pk: int) -> StoredUser | None:
        with self.read() as connection:
            return users.by_pk(connection, pk)

    @contextmanager
    def writing(self, scope: Scope) -> Iterator[tuple[sa.Connection, StoredUser]]:
        """A transaction that holds the user's row, made if need be."""
        with self.write() as connection:
            yield connection, users.lock_or_create(connection, scope)
