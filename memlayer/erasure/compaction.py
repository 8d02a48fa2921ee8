"""See that what was erased is no longer in the bytes of SQLite's files.

Emptying the log is quick, and nearly always enough. Rewriting the store holds up every writer, so it is done only if a
trace of the erased bytes is found afterwards, or if there are none to look for.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import sqlalchemy as sa

from memlayer.erasure import sqlite_file
from memlayer.schema.errors import Unavailable
from memlayer.storage import outbox
from memlayer.storage.database import BUSY_SECONDS, Database
from memlayer.storage.tables import Record

# Writers wait while the store is rewritten, so it rests for some times as long as that took.
REST_FACTOR, SHORTEST_REST_SECONDS, LONGEST_REST_SECONDS = 20, 5.0, 40.0
READER_SECONDS = 0.5
AT_ONCE = 0.0
PATIENCE_SECONDS = 20  # for the process that holds a task's traces, which may have died


class Compactor:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._rested_at = 0.0
        self._rewrite_at: dict[int, float] = {}  # by the key of each task that looking could not settle
        self._vacuumed: int | None = None  # the last task that was vacuumed, and may still await its checkpoint

    def compact_if_due(self, closing: bool = False) -> None:
        if self._database.is_sqlite:
            self._settle_by_looking()
        now = time.monotonic()
        self._rewrite_at = {task.pk: self._rewrite_time(task, now) for task in self._pending()}
        if self._rewrite_at and (closing or now >= max(self._rested_at, min(self._rewrite_at.values()))):
            self.compact()

    def compact(self) -> None:
        """PostgreSQL looks after its own files, so there the tasks are only removed."""
        pending = self._pending()
        if self._database.is_sqlite:
            if not pending or pending[-1].pk != self._vacuumed:
                self._vacuum()
            self._vacuumed = pending[-1].pk if pending else None
            _empty_log(self._database)
        self._remove(pending)

    def _settle_by_looking(self) -> None:
        own, lines = [], ""
        for task in self._pending():
            traces = outbox.traces_of(task)
            if traces is not None and self._rewrite_at.get(task.pk) != AT_ONCE:
                own.append(task)
                lines += "".join(f"{trace.hex()}\n" for trace in traces)
        if not own:
            return
        _empty_log(self._database)
        if self._run("search", lines) == sqlite_file.FOUND:
            self._rewrite_at |= {task.pk: AT_ONCE for task in own}
        else:
            self._remove(own)

    def _rewrite_time(self, task: Record, now: float) -> float:
        if task.owner_uid.startswith(outbox.TRACED):
            now += PATIENCE_SECONDS
        return self._rewrite_at.get(task.pk, now)

    def _vacuum(self) -> None:
        started = time.monotonic()
        try:
            with self._database.sole_writer():
                self._run("vacuum")
        finally:  # a full disk is not tried again at once either
            rest = REST_FACTOR * (time.monotonic() - started)
            self._rested_at = time.monotonic() + min(max(rest, SHORTEST_REST_SECONDS), LONGEST_REST_SECONDS)

    def _run(self, action: str, given: str = "") -> int:
        path = Path(str(self._database.engine.url.database)).resolve()
        # VACUUM's copy of the store stays beside it, on the disk that was chosen for users' text. Windows reads TMP.
        environment = os.environ | {"SQLITE_TMPDIR": str(path.parent), "TMP": str(path.parent)}
        command = [sys.executable, "-P", "-S", sqlite_file.__file__, action, str(path)]
        ended = subprocess.run(command, input=given, env=environment, capture_output=True, text=True, check=False)
        if ended.returncode not in (0, sqlite_file.FOUND):
            cause = ended.stderr.strip().rpartition("\n")[2] or f"exit status {ended.returncode}"
            raise Unavailable(f"The store's file could not be cleared of erased words: {cause}. Check its disk.")
        return ended.returncode

    def _pending(self) -> list[Record]:
        with self._database.read() as connection:
            return outbox.pending(connection, "compact")

    def _remove(self, done: list[Record]) -> None:
        with self._database.write() as connection:
            outbox.remove(connection, done)


def _empty_log(database: Database) -> None:
    with database.sole_writer(), database.read() as connection:
        _wait_at_most(connection, READER_SECONDS)  # writers queue behind this wait
        try:
            blocked = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]
        finally:
            _wait_at_most(connection, BUSY_SECONDS)
    if blocked:
        raise Unavailable(
            "Something is reading the store, so erased words are still in its files. Close it (a backup, or a SQLite "
            "shell), then run `memlayer compact`. A running server tries again by itself."
        )


def _wait_at_most(connection: sa.Connection, seconds: float) -> None:
    connection.exec_driver_sql(f"PRAGMA busy_timeout={round(seconds * 1000)}")
