"""See that what was erased is no longer in the bytes of SQLite's files. `sqlite_file.py` does the work."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from memlayer.erasure import sqlite_file
from memlayer.schema.errors import Unavailable
from memlayer.storage import outbox
from memlayer.storage.database import BUSY_SECONDS, Database
from memlayer.storage.tables import Record

Action = Literal["wipe", "vacuum"]
# A round reads the whole file, so the next waits for some times as long as it took.
REST_FACTOR, LONGEST_REST_SECONDS = 20, 40.0


class Compactor:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._rested_at = 0.0

    def compact_if_due(self, closing: bool = False) -> None:
        """Wipe what erasures have left, while others go on writing."""
        if not self._pending() or (not closing and time.monotonic() < self._rested_at):
            return
        started = time.monotonic()
        try:
            self._settle("wipe")
        finally:  # a failure is not tried again at once either
            ended = time.monotonic()
            self._rested_at = ended + min(REST_FACTOR * (ended - started), LONGEST_REST_SECONDS)

    def compact(self) -> None:
        """Rewrite the store, which also shrinks its file. Writers wait meanwhile."""
        self._settle("vacuum")

    def _settle(self, action: Action) -> None:
        """PostgreSQL looks after its own files, so there the tasks are only removed."""
        if not self._database.is_sqlite:
            self._remove(self._pending())
            return
        try:  # one process at a time, as each would keep the other from emptying the log
            with FileLock(f"{self._database.engine.url.database}.compaction.lock", timeout=BUSY_SECONDS):
                pending = self._pending()
                if pending or action == "vacuum":
                    _run(self._database, action)
                    self._remove(pending)
        except Timeout:
            raise Unavailable("Another process is still compacting the store. Try again.") from None

    def _remove(self, done: list[Record]) -> None:
        with self._database.write() as connection:
            outbox.remove(connection, done)

    def _pending(self) -> list[Record]:
        with self._database.read() as connection:
            return outbox.pending(connection, "compact")


def _run(database: Database, action: Action) -> None:
    path = Path(str(database.engine.url.database)).resolve()
    # VACUUM's copy of the store stays beside it, on the disk that was chosen for users' text. Windows reads TMP.
    environment = os.environ | {"SQLITE_TMPDIR": str(path.parent), "TMP": str(path.parent)}
    command = [sys.executable, "-P", "-S", sqlite_file.__file__, action, str(path)]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment, bufsize=0) as child:
        assert child.stdin and child.stdout and child.stderr
        while child.stdout.readline():  # it asks for the writers' lock
            with database.sole_writer():
                child.stdin.write(b"\n")
                child.stdout.readline()
        complaint = child.stderr.read().decode(errors="replace")
    if child.returncode == sqlite_file.UNUSUAL:
        _run(database, "vacuum")
    elif child.returncode == sqlite_file.BLOCKED:
        raise Unavailable(
            "Something is reading the store, so erased words are still in its files. Close it (a backup, or a SQLite "
            "shell), then run `memlayer compact`. A running server tries again by itself."
        )
    elif child.returncode:
        cause = complaint.strip().rpartition("\n")[2] or f"exit status {child.returncode}"
        raise Unavailable(f"The store's file could not be cleared of erased words: {cause}. Check its disk.")
