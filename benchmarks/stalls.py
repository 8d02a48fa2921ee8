"""How long one user's deletion or huge paste holds up the others: `python -m benchmarks.stalls`."""

import argparse
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks.fleet import fleet
from benchmarks.seeding import seed, user_id
from benchmarks.timing import timed
from memlayer.storage import outbox
from tests.support.helpers import eventually, post, user

PASTE = "The committee met on Tuesday, and I took the minutes for my department. " * 2_750
PAUSE_SECONDS = 0.05


def is_in_files(folder: Path, marker: str) -> bool:
    """Another process reads them: closing a file here would drop this process's SQLite locks on it."""
    return subprocess.run(["grep", "-qaF", marker, *folder.glob("memlayer.db*")], check=False).returncode == 0


def report(name: str, api: Any, action: Callable[[], object]) -> None:
    """Prints how long the action takes, and the longest that other users' requests take meanwhile."""
    requests = {
        "ingest": lambda: api.post(
            "/ingest", json={"user_id": "ben", "messages": [user(str(time.time()))], "extract": False}
        ),
        "recall": lambda: api.post("/recall", json={"user_id": user_id(1), "query": "What music do I like?"}),
        "health": lambda: api.get("/health"),
    }
    with ThreadPoolExecutor(1 + len(requests)) as threads:
        acting = threads.submit(timed, action)

        def longest(request: Callable[[], Any]) -> float:
            waits = [0.0]
            while not acting.done():
                waits.append(timed(lambda: request().raise_for_status()))
                time.sleep(PAUSE_SECONDS)
            return max(waits)

        worst = [
            f"{route} {wait:.2f} s"
            for route, wait in zip(requests, threads.map(longest, requests.values()), strict=True)
        ]
    print(f"{name}: {acting.result():.1f} s. Others' longest: {', '.join(worst)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=1_000, help="each has 100 cards")
    with fleet("sqlite") as store:
        seed(store.database, parser.parse_args().users, 100)
        folder, server = store.database.folder, store.server(worker=True)
        api = server.client()
        print(f"Store: {(folder / 'memlayer.db').stat().st_size / 1e6:.0f} MB")
        card_id = post(api, "I live in Zqxville.")["changes"][0]["card_id"]
        post(api, "I live in Kvjstad.", who="cy")

        def is_compacting() -> bool:
            with store.database.read() as connection:
                return bool(outbox.pending(connection, "compact"))

        def until_gone(method: str, path: str, marker: str, **body: Any) -> None:
            api.request(method, path, **body).raise_for_status()
            while is_compacting():
                time.sleep(0.2)
            assert not is_in_files(folder, marker)

        def short_job_behind_pastes() -> None:
            for who in ("di", "ed"):
                api.post("/ingest", json={"user_id": who, "messages": [user(PASTE)]}).raise_for_status()
            eventually(lambda: api.get("/jobs", params={"user_id": "di", "status": "running"}).json()["items"])
            time.sleep(3)
            print(f"A short job behind the pastes: {timed(lambda: post(api, 'I keep bees.', who='flo')):.1f} s")

        print(f"A short job alone: {timed(lambda: post(api, 'I keep bees.', who='gus')):.1f} s")
        report("Nothing", api, lambda: time.sleep(3))
        report("Deleting a card", api, lambda: until_gone("DELETE", f"/memories/{card_id}", "Zqxville"))
        erasure = {"user_id": "cy", "confirm": True}
        report("Erasing a user", api, lambda: until_gone("POST", "/memories/erase", "Kvjstad", json=erasure))
        report("Two pastes of 200,000 characters", api, short_job_behind_pastes)
        server.kill()  # the pastes need not be read to their end


if __name__ == "__main__":
    main()
