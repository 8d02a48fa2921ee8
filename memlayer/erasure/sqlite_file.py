"""Work on SQLite's file, run as a program: `sqlite_file.py wipe|vacuum FILE`. It imports only the standard library.

It needs a process of its own. Closing the file would drop the locks that the process's connections hold on it, and the
folder for VACUUM's temporary copy can be set only for a whole process.

`secure_delete` zeroes a deleted row and a freed page. It misses the copy that a row leaves in a page's unused space
when it is moved to balance the tree. No SQL reaches that space, so `wipe` writes the zeros itself. To be safe:

- It changes only bytes that SQLite never reads, so neither a reader nor a crash can find a page half done. See
  https://www.sqlite.org/fileformat2.html#b_tree_pages.
- It does so only within a read transaction that began with an empty log. SQLite then keeps every write in the log, and
  leaves the file as it is. See https://www.sqlite.org/wal.html#concurrency.
"""

import os
import sqlite3
import struct
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from typing import BinaryIO

BLOCKED, UNUSUAL = 3, 4  # the exit statuses for `LogInUse` and `UnusualFile`
READER_SECONDS = 0.5  # writers queue behind this wait
HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}  # by a b-tree page's first byte
MOST_PAGES = 2**25  # other pages begin with a page's number, whose first byte could be 2 from here on
LOG_HEADER_BYTES, FRAME_HEADER_BYTES = 32, 24


class LogInUse(Exception):
    """Another connection keeps the log from being emptied."""


class UnusualFile(Exception):
    """Its b-tree pages cannot be told from the others by their first byte, or they may carry checksums."""


class StoreFile:
    """`alone` keeps memlayer's writers waiting while its block runs."""

    def __init__(
        self, file: BinaryIO, connection: sqlite3.Connection, alone: Callable[[], AbstractContextManager[object]]
    ) -> None:
        self._file, self._connection, self._alone = file, connection, alone
        self._log_path = f"{file.name}-wal"
        connection.executescript("PRAGMA synchronous=FULL; PRAGMA fullfsync=ON; PRAGMA secure_delete=ON")

    def wipe(self) -> None:
        """Zero every page's unused space. Writers wait only for the pages that they wrote meanwhile."""
        with self._alone():
            page_size, page_count = self._freeze()
        self._wipe_pages(range(1, page_count + 1), page_size)
        with self._alone():
            written = self._pages_in_log(page_size)  # they may have come from a cache, with their stale bytes
            self._connection.rollback()
            page_size, _ = self._freeze()
            self._wipe_pages(written, page_size)
            self._connection.rollback()
            # Any commit makes the other connections drop their cached pages.
            self._connection.execute(f"PRAGMA user_version={self._pragma('user_version')}")

    def vacuum(self) -> None:
        with self._alone():
            self._empty_log()  # so that no rewrite is wasted while a reader holds on to the old pages
            self._connection.execute("VACUUM")
            self._empty_log()

    def _freeze(self) -> tuple[int, int]:
        """Keep SQLite from writing to the file until the transaction ends. Gives its pages' size and number."""
        self._empty_log()
        self._connection.execute("BEGIN")
        page_count = self._pragma("page_count")  # the first read starts the transaction
        if os.path.getsize(self._log_path):
            raise LogInUse
        self._file.seek(20)
        has_reserved_bytes = self._file.read(1) != b"\0"
        if has_reserved_bytes or self._pragma("auto_vacuum") or page_count >= MOST_PAGES:
            raise UnusualFile
        return self._pragma("page_size"), page_count

    def _wipe_pages(self, numbers: Iterable[int], page_size: int) -> None:
        for number in numbers:
            offset = self._file.seek((number - 1) * page_size)
            page = self._file.read(page_size)
            if len(page) < page_size or page[0] not in HEADER_BYTES:
                continue
            row_count, rows_start = struct.unpack_from(">HH", page, 3)
            start = HEADER_BYTES[page[0]] + 2 * row_count
            unused = page[start : rows_start or page_size]
            zeros = bytes(len(unused))
            if unused != zeros:
                self._file.seek(offset + start)
                if self._file.write(zeros) < len(zeros):
                    raise OSError("a write was cut short")
        os.fsync(self._file.fileno())

    def _pages_in_log(self, page_size: int) -> set[int]:
        numbers = set()
        with open(self._log_path, "rb") as log:
            for offset in range(LOG_HEADER_BYTES, os.path.getsize(self._log_path), FRAME_HEADER_BYTES + page_size):
                log.seek(offset)
                numbers.add(int.from_bytes(log.read(4), "big"))
        return numbers - {0}  # a frame that a full disk cut short

    def _empty_log(self) -> None:
        if self._pragma("wal_checkpoint(TRUNCATE)"):
            raise LogInUse

    def _pragma(self, name: str) -> int:
        return int(self._connection.execute(f"PRAGMA {name}").fetchall()[0][0])


@contextmanager
def _parents_lock() -> Iterator[None]:
    """One line asks the parent process to take the writers' lock, its answer says that it has, and another frees it."""
    print(flush=True)
    input()
    yield
    print(flush=True)


def main(action: str, path: str) -> int:
    # The file is closed last, as that drops the connection's locks.
    with (
        open(path, "r+b", buffering=0) as file,
        closing(sqlite3.connect(path, timeout=READER_SECONDS, isolation_level=None)) as connection,
    ):
        store = StoreFile(file, connection, _parents_lock)
        try:
            if action == "wipe":
                store.wipe()
            else:
                store.vacuum()
        except LogInUse:
            return BLOCKED
        except UnusualFile:
            return UNUSUAL
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
