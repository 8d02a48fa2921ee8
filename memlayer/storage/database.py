"""Connections and transactions."""

import selectors
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from filelock import FileLock, Timeout

from memlayer.schema.errors import Misconfigured, Unavailable
from memlayer.schema.settings import Settings

BUSY_SECONDS = 60
LOCK_POLL_SECONDS = 0.002
CONNECT_SECONDS = 10
# Behind a pooler in transaction mode, a statement would be prepared on one connection and run on another.
PSYCOPG_OPTIONS = {"prepare_threshold": None}
# PostgreSQL calls some failures to write its log internal errors.
OUTAGES = (sa.exc.OperationalError, sa.exc.InterfaceError, sa.exc.InternalError, sa.exc.TimeoutError)
STATEMENT_FAULTS = ("SQLITE_ERROR", "54")  # PostgreSQL's class 54 is "program limit exceeded"
SQLITE_FILE = "memlayer.db"
SQLITE_PRAGMAS = (
    "journal_mode=WAL",
    "synchronous=FULL",  # an acknowledged write survives a power cut
    "fullfsync=ON",  # on macOS, a plain fsync leaves it in the disk's cache
    "foreign_keys=ON",
    "secure_delete=ON",  # otherwise erased text stays in free pages
)


class StoreUnavailable(Unavailable):
    """The store is down, full or locked, whatever is asked of it."""


class Database:
    def __init__(self, settings: Settings) -> None:
        self.folder = _private_folder(settings.folder)
        self.engine = _engine(settings.database_url or sa.URL.create("sqlite", database=str(self.folder / SQLITE_FILE)))
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        # SQLite's own wait is a sleep loop that can starve a writer; threads queue here instead.
        self._writing_threads = threading.RLock()
        self._writing_processes = FileLock(f"{self.engine.url.database}.lock")

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        """A connection that never waits for a writer. Each statement sees what is committed by then."""
        try:
            with self.engine.connect() as connection:
                yield connection
        except OUTAGES as error:
            raise _failure(getattr(error, "orig", None)) from error

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        """One transaction, committed at the end of the block."""
        with self.sole_writer(), self.read() as connection, connection.begin():
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self.is_sqlite else "BEGIN ISOLATION LEVEL READ COMMITTED")
            yield connection

    @contextmanager
    def snapshot(self) -> Iterator[sa.Connection]:
        """A connection whose statements all see one moment. Writers go on meanwhile."""
        with self.read() as connection, connection.begin():
            connection.exec_driver_sql("BEGIN" if self.is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield connection

    @contextmanager
    def sole_writer(self) -> Iterator[None]:
        """On SQLite, keep every other memlayer thread and process from writing.

        SQLite's own lock is released before a commit's checkpoint. In releases before 3.51.3, a write that then
        meets the checkpoint can corrupt the store (https://www.sqlite.org/wal.html#walresetbug).
        """
        if not self.is_sqlite:
            yield
            return
        with self._writing_threads:
            try:
                self._writing_processes.acquire(timeout=BUSY_SECONDS, poll_interval=LOCK_POLL_SECONDS)
            except Timeout:
                raise StoreUnavailable(f"Another process has held the store for {BUSY_SECONDS} s. Try again.") from None
            except OSError as error:
                raise StoreUnavailable(f"The store cannot be locked: {error.strerror}. Check its folder.") from None
            try:
                yield
            finally:
                self._writing_processes.release()

    def close(self) -> None:
        self.engine.dispose()


def _failure(error: Exception | None) -> Unavailable:
    """Both drivers report a statement that exceeds a limit as they do an outage, but waiting would not mend it."""
    cause = str(error or "no connection is free").splitlines()[0]
    message = f"The database failed: {cause}. Check it and its disk, then try again."
    code = getattr(error, "sqlite_errorname", None) or getattr(error, "sqlstate", None) or ""
    if code.startswith(STATEMENT_FAULTS):
        return Unavailable(message)
    return StoreUnavailable(message)


def _private_folder(folder: Path) -> Path:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise Misconfigured(f"Cannot make the data folder {folder}: {error.strerror}. Set MEMLAYER_DATA_DIR.") from None
    return folder


def _engine(address: str | sa.URL) -> sa.Engine:
    """Both drivers are left in autocommit, so a read costs no BEGIN. Parameters are hidden: they hold users' text."""
    try:
        url = sa.make_url(address)
        # In memory, each of the pool's connections would have a database of its own.
        if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
            return _sqlite_engine(url)
        if url.get_backend_name() in ("postgresql", "postgres"):
            return _postgres_engine(url)
    except ImportError:
        raise Misconfigured('PostgreSQL needs its driver. In the checkout, run: pip install ".[postgres]"') from None
    except (sa.exc.ArgumentError, ValueError):
        pass  # its message could repeat the password
    raise Misconfigured(
        "The database URL (MEMLAYER_DATABASE_URL) cannot be used. "
        "Write it as postgresql://USER:PASSWORD@HOST:PORT/DATABASE or sqlite:///PATH."
    )


def _sqlite_engine(url: sa.URL) -> sa.Engine:
    options = {"timeout": BUSY_SECONDS, "isolation_level": None}
    url = url.set(drivername="sqlite")  # as for PostgreSQL, whatever driver the URL names
    engine = sa.create_engine(url, hide_parameters=True, pool_size=8, max_overflow=48, connect_args=options)
    sa.event.listen(engine, "connect", _set_pragmas)
    return engine


def _postgres_engine(url: sa.URL) -> sa.Engine:
    query = {"connect_timeout": str(CONNECT_SECONDS), **url.query, "client_encoding": "utf8"}
    engine = sa.create_engine(
        url.set(drivername="postgresql+psycopg", query=query),
        hide_parameters=True,
        isolation_level="AUTOCOMMIT",
        connect_args=PSYCOPG_OPTIONS,
        pool_size=12,  # with the queue's own, four processes fit in PostgreSQL's default of 100 connections
        max_overflow=8,
    )
    sa.event.listen(engine, "checkout", _refuse_closed)
    return engine


def _refuse_closed(connection: Any, _record: Any, _proxy: Any) -> None:
    """An idle connection has something to read only if the server hung up. Unlike a ping, this costs no round trip."""
    with selectors.DefaultSelector() as selector:
        selector.register(connection.fileno(), selectors.EVENT_READ)
        if selector.select(0):
            raise sa.exc.DisconnectionError  # the pool then opens another


def _set_pragmas(connection: Any, _record: Any) -> None:
    for pragma in SQLITE_PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
