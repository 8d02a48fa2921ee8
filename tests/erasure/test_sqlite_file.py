"""Wiping a SQLite file's unused space leaves no deleted row's bytes, and harms no other row."""

import random
import re
import sqlite3
from contextlib import closing, contextmanager, nullcontext

import pytest

from memlayer.erasure.sqlite_file import LogInUse, StoreFile

KEYS = 3000


class Rows:
    """A table whose rows have grown and shrunk, and so were moved between pages."""

    def __init__(self, file, connection, wiping):
        self.file, self.connection, self.wiping = file, connection, wiping
        self.chance, self.expected = random.Random(1), {}
        connection.executescript(
            "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON; PRAGMA synchronous=OFF; PRAGMA cache_size=-100000; "
            "CREATE TABLE rows (pk INTEGER PRIMARY KEY, text); CREATE INDEX by_text ON rows (text)"
        )
        for state in ("gone", "gone", "kept"):
            self.write(state, KEYS)
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def write(self, state, count):
        keys = self.chance.sample(range(KEYS), count)
        rows = {key: f"<{state} {key}>" * self.chance.choice([1, 3, 9, 20, 500]) for key in keys}
        with self.connection:
            self.connection.executemany("INSERT OR REPLACE INTO rows VALUES (?, ?)", rows.items())
        self.expected |= rows

    def content(self):
        self.file.seek(0)
        return self.file.readall()

    def traces(self):
        self.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return re.findall(rb"gone", self.content())

    def is_whole(self):
        is_sound = self.wiping.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return is_sound and dict(self.wiping.execute("SELECT * FROM rows")) == self.expected


@pytest.fixture
def rows(tmp_path):
    path = tmp_path / "rows.db"
    path.touch()
    with (
        open(path, "r+b", buffering=0) as file,
        closing(sqlite3.connect(path)) as connection,
        closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as wiping,
    ):
        rows = Rows(file, connection, wiping)
        assert rows.traces()
        yield rows


def test_nothing_is_left_and_no_cached_page_brings_it_back(rows):
    StoreFile(rows.file, rows.wiping, nullcontext).wipe()
    assert rows.traces() == []
    rows.write("kept", 500)
    assert rows.traces() == []
    assert rows.is_whole()


def test_writers_go_on_during_a_wipe_and_leave_the_file_to_it(rows):
    turns = []

    @contextmanager
    def alone():
        yield
        if not turns:
            before = rows.content()
            rows.write("kept", 1000)
            rows.connection.execute("PRAGMA wal_checkpoint(PASSIVE)")
            turns.append(rows.content() == before)

    def fill_cache(statement):
        if turns and statement == "PRAGMA auto_vacuum":  # the last moment before those pages are wiped
            rows.connection.execute("PRAGMA integrity_check").fetchall()

    rows.wiping.set_trace_callback(fill_cache)
    StoreFile(rows.file, rows.wiping, alone).wipe()
    assert turns == [True]
    rows.write("kept", 500)
    assert rows.traces() == []
    assert rows.is_whole()


def test_nothing_is_written_if_another_program_slips_a_write_into_the_log(rows):
    before = rows.content()
    rows.wiping.set_trace_callback(lambda statement: statement == "BEGIN" and rows.write("kept", 1))
    with pytest.raises(LogInUse):
        StoreFile(rows.file, rows.wiping, nullcontext).wipe()
    assert rows.content() == before
