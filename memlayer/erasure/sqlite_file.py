"""Work on SQLite's file, run as a program: `sqlite_file.py search|vacuum FILE`. It imports only the standard library.

It needs a process of its own. Closing the file would drop the locks that the process's connections hold on it, and the
folder for VACUUM's temporary copy can be set only for a whole process.
"""

import sqlite3
import struct
import sys
from collections.abc import Iterator
from contextlib import closing

FOUND = 3  # the exit status of a search that finds a trace
HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}  # by a b-tree page's first byte
SEARCHED_AT_ONCE = 2**24


def unused_bytes(path: str) -> Iterator[bytes]:
    """What lies between each page's list of rows and the rows themselves.

    `secure_delete` zeroes a deleted row and a freed page. It misses the copy that a row leaves here when it is moved
    to balance the tree. See https://www.sqlite.org/fileformat2.html#b_tree_pages.
    """
    with open(path, "rb") as file:
        (page_size,) = struct.unpack_from(">H", file.read(100), 16)
        if page_size == 1:
            page_size = 2**16
        file.seek(page_size)  # the first page holds the schema
        for page in iter(lambda: file.read(page_size), b""):
            if page[0] in HEADER_BYTES:
                count, rows_start = struct.unpack_from(">HH", page, 3)
                yield page[HEADER_BYTES[page[0]] + 2 * count : rows_start or page_size].strip(b"\0")


def holds_any(path: str, traces: list[bytes]) -> bool:
    traces = [trace.strip(b"\0") for trace in traces]
    gathered = bytearray()
    for unused in unused_bytes(path):
        gathered += unused
        if len(gathered) > SEARCHED_AT_ONCE:
            if any(trace in gathered for trace in traces):
                return True
            gathered.clear()
    return any(trace in gathered for trace in traces)


def main(action: str, path: str) -> int:
    if action == "search":
        traces = [bytes.fromhex(line) for line in sys.stdin]
        return FOUND if holds_any(path, traces) else 0
    with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as connection:
        connection.executescript("PRAGMA synchronous=FULL; PRAGMA fullfsync=ON; PRAGMA secure_delete=ON; VACUUM")
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
