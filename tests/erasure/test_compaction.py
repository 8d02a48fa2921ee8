"""Erased words leave the bytes of every file, and erased vectors leave Chroma."""

import os
import random
import re
import sqlite3
import subprocess
from contextlib import closing

import pytest

from memlayer import Memory, upkeep
from memlayer.erasure import sqlite_file
from memlayer.erasure.compaction import Compactor
from memlayer.schema.scope import Scope
from memlayer.schema.settings import Settings
from memlayer.storage.store import Store
from tests.support.helpers import assistant, card_about, eventually, post, run_command, tell, user
from tests.support.servers import InProcessServer

pytestmark = pytest.mark.sqlite_only
CHAT = [user("I live in Zqxville."), assistant("ZQXVILLE sounds pleasant.")]


def holders(folder, marker="zqxville"):
    """Another process reads them: closing a file here would drop this process's SQLite locks on it."""
    found = subprocess.run(["grep", "-rila", marker, folder], capture_output=True, text=True)
    assert found.returncode in (0, 1), found.stderr
    return found.stdout.splitlines()


def test_a_running_server_clears_every_file_by_itself(api, data_dir):
    for who, town in (("ana", "Zqxville"), ("ben", "Wrbton"), ("cy-the-user", "Kvjstad"), ("di", "Pfmouth")):
        post(api, [user(f"I live in {town}."), assistant(f"{town.upper()} is fine.")], who=who, transcript_id="chat")
    markers = ["zqxville", "wrbton", "kvjstad", "cy-the-user"]
    assert all(holders(data_dir, marker) for marker in markers)
    (card,) = api.get("/memories", params={"user_id": "ana"}).json()["items"]
    api.delete(f"/memories/{card['id']}").raise_for_status()
    api.delete("/transcripts/chat", params={"user_id": "ben"}).raise_for_status()
    api.post("/memories/erase", json={"user_id": "cy-the-user", "confirm": True}).raise_for_status()
    eventually(lambda: not any(holders(data_dir, marker) for marker in markers), seconds=60)
    assert "Pfmouth" in api.get("/memories", params={"user_id": "di"}).text


def test_closing_clears_the_files_even_while_another_program_has_them_open(data_dir):
    with Memory() as memory:
        tell(memory, CHAT)
        other = sqlite3.connect(data_dir / "memlayer.db")  # or SQLite would remove its log by itself
        other.execute("SELECT count(*) FROM cards").fetchall()
        memory.delete_memory(card_about(memory, "Zqxville").id)
    with closing(other):
        assert (data_dir / "memlayer.db-wal").exists()
        assert holders(data_dir) == []


def test_a_fault_in_other_upkeep_does_not_end_compaction(data_dir, monkeypatch, caplog):
    def faulty(*_):
        raise ValueError("Zqxville")

    monkeypatch.setattr(upkeep, "save_uses", faulty)
    monkeypatch.setattr(upkeep, "INTERVAL_SECONDS", 0.05)
    with Memory() as memory:
        memory.ingest("ana", CHAT, wait=False)
        eventually(lambda: "use will be tried again" in caplog.text, seconds=10)
        memory.erase("ana", confirm=True)
        eventually(lambda: not holders(data_dir))
    assert "Zqxville" not in caplog.text


def test_an_open_reader_is_reported_and_the_work_stays_owed(data_dir):
    with Memory() as memory:
        tell(memory, CHAT)
        reader = sqlite3.connect(data_dir / "memlayer.db", isolation_level=None)
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM cards").fetchall()
        memory.erase("ana", confirm=True)
    with closing(reader):
        blocked = run_command("compact")
        assert (blocked.returncode, "reading the store" in blocked.stderr) == (1, True)
        assert reader.execute("COMMIT").execute("SELECT count(*) FROM chores WHERE kind = 'compact'").fetchone()[0]
        assert run_command("compact").stdout.startswith("Compacted.")
        assert holders(data_dir) == []


def test_vectors_leave_chroma(chroma):
    import chromadb

    client = chromadb.HttpClient(host=chroma.url)

    def held(uid):
        """A vector's checksum is part of its id."""
        label = {"shelf": {"$in": [f"{uid}:cards", f"{uid}:passages"]}}
        return {id for one in client.list_collections() for id in one.get(where=label, include=[])["ids"]}

    with InProcessServer(chroma_url=chroma.url) as server:
        api = server.client()
        card_id = post(api, CHAT)["changes"][0]["card_id"]
        uid = server.runtime.store.user(Scope("default", "ana")).uid
        before = eventually(lambda: len(vectors := held(uid)) == 3 and vectors)
        api.delete(f"/memories/{card_id}").raise_for_status()
        eventually(lambda: len(vectors := held(uid)) == 2 and not vectors & before)
        api.post("/memories/erase", json={"user_id": "ana", "confirm": True}).raise_for_status()
        eventually(lambda: not held(uid))


@pytest.fixture
def rewrites(monkeypatch):
    counted, vacuum = [], Compactor._vacuum
    monkeypatch.setattr(Compactor, "_vacuum", lambda compactor: counted.append(vacuum(compactor)))
    return counted


def test_the_usual_deletion_needs_no_rewrite(data_dir, rewrites):
    with Memory() as memory:
        tell(memory, CHAT)
        tell(memory, CHAT, who="ben", transcript_id="chat")
        memory.delete_memory(card_about(memory, "Zqxville").id)
        memory.delete_transcript("ben", "chat")
    assert (holders(data_dir), rewrites) == ([], [])


def test_a_stale_copy_of_a_row_is_found_and_the_store_is_rewritten(data_dir, rewrites):
    with Memory() as memory:
        tell(memory, CHAT)
    path = data_dir / "memlayer.db"
    content = bytearray(path.read_bytes())
    unused = content.index(b"ZQXVILLE") // 4096 * 4096 + 200  # where balancing the tree would leave it
    content[unused : unused + 30] = b"userI live in Zqxville.2025-01"
    path.write_bytes(content)
    with Memory() as memory:
        memory.delete_memory(card_about(memory, "Zqxville").id)
    assert (holders(data_dir), len(rewrites)) == ([], 1)


def test_all_that_sqlite_leaves_of_deleted_rows_is_in_the_bytes_that_are_searched(tmp_path):
    path, chance = tmp_path / "rows.db", random.Random(1)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.executescript("PRAGMA secure_delete=ON; CREATE TABLE rows (pk INTEGER PRIMARY KEY, text)")
        keys = list(range(6000))
        for state in ("gone", "gone", "kept"):  # rows that grow and shrink are moved between pages
            chance.shuffle(keys)
            rows = [
                (key, f"<{state} {key}>" * chance.choice([1, 3, 9, 20, 500]))
                for key in keys[: 6000 if state == "kept" else 5000]
            ]
            connection.executemany("INSERT OR REPLACE INTO rows VALUES (?, ?)", rows)
    left = set(re.findall(rb"<gone \d+>", path.read_bytes()))
    assert left
    assert left == set(re.findall(rb"<gone \d+>", b" ".join(sqlite_file.unused_bytes(path))))


def test_the_copy_that_a_rewrite_makes_stays_in_the_data_folder(data_dir, tmp_path, monkeypatch):
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    monkeypatch.setenv("SQLITE_TMPDIR", str(elsewhere))
    with closing(Store(Settings.load())) as store:
        with store.write() as connection:  # too large for the copy to stay in memory
            connection.exec_driver_sql("CREATE TABLE filler AS SELECT randomblob(8000000)")
        for folder in (elsewhere, data_dir):
            os.utime(folder, (0, 0))
        Compactor(store).compact()
        assert (elsewhere.stat().st_mtime, data_dir.stat().st_mtime > 0) == (0, True)
