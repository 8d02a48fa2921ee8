"""Break things while clients write, then check that every acknowledged transcript was applied exactly once.

Needs Linux and the `dev` extra. docs/reliability.md has the faults and the results.

Clients repeat each request until it is acknowledged. After each fault the queue drains, failed jobs are retried once,
and the tables are read. The run exits with 1 unless each acknowledged transcript has one job and one fact, each user's
jobs ended in order (retried ones aside), no erased user has a row, every refusal was a 503 or no answer, and no process
ended by itself. The full disk is RLIMIT_FSIZE, which gives EFBIG where a real one gives ENOSPC.
"""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import psutil
from rich.console import Console
from rich.table import Table

from benchmarks.fleet import DATABASES, Fleet, fleet
from benchmarks.writers import Ledger, Writers, audit
from tests.support.fake_llm import FakeLlm, Reply, fact, facts
from tests.support.helpers import eventually
from tests.support.servers import ChromaServer

HASTY = {"retry_seconds": 0.2, "job_attempts": 3, "llm_model": "loopback"}
MUST_BE_ZERO = ("lost", "twice", "out of order", "came back", "bad status", "crashed")
FAILED_AGAIN = "A retry did not mend a failed job: {}. If the LLM timed out on a busy machine, raise --patience."
FULL_BYTES = 1  # no file can be written past this


class Trial:
    """Two servers and two workers. On SQLite the servers run jobs too, as they do by default."""

    def __init__(self, store: Fleet, llm: Any, options: argparse.Namespace) -> None:
        self.store, self.llm, self.options = store, llm, options
        self.chance = random.Random(options.seed)
        self.servers: list[Any] = []
        self.workers: list[Any] = []
        self.start()

    def start(self) -> None:
        with ThreadPoolExecutor() as pool:
            starting = [pool.submit(start) for start in (self.new_server, self.store.worker) * 2]
            self.servers, self.workers = ([one.result() for one in starting[first::2]] for first in (0, 1))

    def stop(self) -> None:
        for process in self.servers + self.workers:
            process.stop()

    def new_server(self) -> Any:
        return self.store.server(worker=not self.store.postgres)

    def run(self, name: str, fault: Callable[["Trial"], None]) -> dict[str, int]:
        with Writers(name, lambda: [server.url for server in self.servers], self.options.patience / 2) as ledger:
            _more_writes(ledger)
            fault(self)
            _more_writes(ledger)
        report = audit(self.store.database, ledger, self._settle())
        report["crashed"] = sum(one.process.poll() is not None for one in self.servers + self.workers)
        print(f"  {report}", file=sys.stderr)
        return report

    def _settle(self) -> set[str]:
        """Wait for the queue to empty, and retry what failed. Gives the jobs that were retried."""
        api, retried = self.servers[0].client(), set[str]()
        while True:
            eventually(lambda: _idle(api.get("/health").json()["jobs"]), 300)
            failed = {job["id"]: job["error"] for job in api.get("/jobs", params={"status": "failed"}).json()["items"]}
            if not failed:
                return retried
            assert not failed.keys() & retried, FAILED_AGAIN.format(set(failed.values()))
            for job_id in failed:
                api.post(f"/jobs/{job_id}/retry").raise_for_status()
            retried.update(failed)


def kills(trial: Trial) -> None:
    """One server and one worker at a time, each started again at once."""

    def cull(processes: list[Any], start: Callable[[], Any], count: int) -> None:
        for _ in range(count):
            time.sleep(trial.chance.uniform(0, 1))
            place = trial.chance.randrange(len(processes))
            assert processes[place].process.poll() is None, processes[place].log.read_text()
            processes[place].kill()
            processes[place] = start()

    half = trial.options.kills // 2
    with ThreadPoolExecutor() as pool:
        servers = pool.submit(cull, trial.servers, trial.new_server, trial.options.kills - half)
        cull(trial.workers, trial.store.worker, half)
        servers.result()


def postgres_restart(trial: Trial) -> None:
    trial.store.postgres.stop()
    time.sleep(trial.options.outage)
    trial.store.postgres.start()


def full_disk(trial: Trial) -> None:
    """The kernel refuses the writes of whichever processes write the store's files."""
    if postgres := trial.store.postgres:
        master = psutil.Process(int((postgres.folder / "data" / "postmaster.pid").read_text().split()[0]))
        _limit_files([master, *master.children()], FULL_BYTES)
        time.sleep(trial.options.outage)
        postgres.stop()  # if it has not stopped itself, as it does when it cannot write its log
        postgres.start()
    else:
        processes = [psutil.Process(one.process.pid) for one in trial.servers + trial.workers]
        _limit_files(processes, FULL_BYTES)
        time.sleep(trial.options.outage)
        _limit_files(processes, resource.RLIM_INFINITY)


def bad_llm(trial: Trial) -> None:
    def hang(_: object) -> Any:
        time.sleep(trial.options.patience + 1)
        return Reply(status=504)

    for behaviour in (hang, Reply(status=429), Reply(status=500)):
        trial.llm.otherwise = behaviour
        time.sleep(trial.options.outage)
    trial.llm.otherwise = _one_fact


def chroma_outage(trial: Trial, chroma: Any) -> None:
    api = trial.servers[0].client()
    chroma.kill()
    assert api.get("/health").json()["index"] == "down"
    api.post("/memories", json={"user_id": "witness", "text": "Lives in Lisbon."}).raise_for_status()
    time.sleep(trial.options.outage)
    chroma.start()
    recalled = api.post("/recall", json={"user_id": "witness", "query": "Where do I live?"})
    assert "Lisbon" in recalled.json()["context"], "the index did not catch up"


def _one_fact(request: dict[str, Any]) -> Any:
    said = json.loads(request["messages"][-1]["content"])["messages"][0]["content"]
    time.sleep(random.uniform(0.05, 0.3))  # so that most moments find a job in flight
    return facts(fact(said, said.replace("I own", "Owns") + "."))


def _more_writes(ledger: Ledger) -> None:
    wanted = len(ledger.acknowledged) + 5
    eventually(lambda: len(ledger.acknowledged) >= wanted, 300)


def _idle(counts: dict[str, int]) -> bool:
    time.sleep(0.25)
    return counts.get("queued") == counts.get("running") == 0


def _limit_files(processes: list[psutil.Process], most_bytes: int) -> None:
    """As the processes' own user, since even root may lack the right to limit another's."""
    first = processes[0]
    user: dict[str, Any] = {"user": first.uids().real, "group": first.gids().real} if os.geteuid() == 0 else {}
    size = "unlimited" if most_bytes == resource.RLIM_INFINITY else most_bytes
    for process in processes:
        command = ["prlimit", f"--pid={process.pid}", f"--fsize={size}:"]
        result = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"LC_ALL": "C"}, **user)
        assert result.returncode == 0 or "No such process" in result.stderr, result.stderr


FAULTS = {"kills": kills, "postgres": postgres_restart, "disk": full_disk, "llm": bad_llm}


def _run_all(options: argparse.Namespace) -> dict[str, dict[str, int]]:
    reports = {}
    waits = {"lease_seconds": options.patience, "llm_timeout_seconds": options.patience}
    with FakeLlm() as llm, fleet(options.database, **HASTY, **waits) as store:
        os.environ |= {"OPENAI_BASE_URL": llm.url, "OPENAI_API_KEY": "none"}
        llm.otherwise = _one_fact
        trial = Trial(store, llm, options)
        for name, fault in FAULTS.items():
            if name in options.faults and (store.postgres or name != "postgres"):
                print(f"Running: {name}", file=sys.stderr)
                reports[name] = trial.run(name, fault)
        if "chroma" in options.faults:
            print("Running: chroma", file=sys.stderr)
            with tempfile.TemporaryDirectory() as folder, ChromaServer(folder) as chroma:
                trial.stop()
                store.settings["chroma_url"] = chroma.url
                trial.start()
                reports["chroma"] = trial.run("chroma", lambda trial: chroma_outage(trial, chroma))
                trial.stop()
        for line in store.logged("A fault in memlayer") + store.logged("A request failed") + store.logged("Traceback"):
            print(f"Logged: {line}", file=sys.stderr)
    return reports


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=DATABASES, default="sqlite")
    parser.add_argument("--faults", nargs="+", choices=[*FAULTS, "chroma"], default=[*FAULTS, "chroma"])
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--outage", type=float, default=5, help="seconds that each other fault lasts")
    parser.add_argument(
        "--patience", type=float, default=2, help="seconds of a lease and the LLM's timeout; clients slow down with it"
    )
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if not (reports := _run_all(options)):
        parser.error("the fault `postgres` needs --database postgres")
    table = Table(options.database, *reports)
    for measure in next(iter(reports.values())):
        table.add_row(measure, *(str(report[measure]) for report in reports.values()))
    Console().print(table)
    sys.exit(any(report[measure] for report in reports.values() for measure in MUST_BE_ZERO))


if __name__ == "__main__":
    main()
