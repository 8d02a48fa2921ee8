"""Connections and transactions."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from memlayer.errors import Misconfigured, Unavailable
from memlayer.settings import Settings

BUSY_SECONDS = 60
SQLITE_PRAGMAS = (
    "journal_mode=WAL",
    "synchronous=FULL",  # an acknowledged write survives a power cut
    "foreign_keys=ON",
    "secure_delete=ON",  # otherwise erased text stays in free pages
)


class Database:
    def __init__(self, settings: Settings) -> None:
        self.folder = _private_folder(settings.folder)
        self.engine = _engine(
            settings.database_url or sa.URL.create("sqlite", database=str(self.folder / "memlayer.db"))
        )
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        # SQLite's own wait is a sleep loop that can starve a writer; threads queue here instead.
        self._writers: AbstractContextManager[Any] = threading.RLock() if self.is_sqlite else nullcontext()

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        """A connection that never waits for a writer. Each statement sees what is committed by then."""
        try:
            with self.engine.connect() as connection:
                yield connection
        except (sa.exc.OperationalError, sa.exc.InterfaceError, sa.exc.TimeoutError) as error:
            cause = str(getattr(error, "orig", None) or "no connection is free").splitlines()[0]
            raise Unavailable(f"The database failed: {cause}. Check it and its disk, then try again.") from error

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        """One transaction, committed at the end of the block."""
        with self._writers, self.read() as connection, connection.begin():
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def close(self) -> None:
        self.engine.dispose()


def _private_folder(folder: Path) -> Path:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise Misconfigured(f"Cannot make the data folder {folder}: {error.strerror}. Set MEMLAYER_DATA_DIR.") from None
    return folder


def _engine(url: str | sa.URL) -> sa.Engine:
    try:
        url = sa.make_url(url)
        is_sqlite = url.get_backend_name() == "sqlite"
        engine = sa.create_engine(
            url,
            hide_parameters=True,  # keeps users' text out of tracebacks
            pool_size=8,
            max_overflow=48,
            connect_args={"timeout": BUSY_SECONDS, "isolation_level": None} if is_sqlite else {},
        )
    except (sa.exc.ArgumentError, ImportError) as error:
        raise Misconfigured(f"MEMLAYER_DATABASE_URL cannot be used: {error}") from None
    if is_sqlite:
        sa.event.listen(engine, "connect", _set_pragmas)
    return engine


def _set_pragmas(connection: Any, _record: Any) -> None:
    for pragma in SQLITE_PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
