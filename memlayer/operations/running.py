"""Run queued jobs. The server, the command line and `Memory` all come here, and may share one store."""

import logging
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from memlayer import clock
from memlayer.allocator import release_freed_memory
from memlayer.errors import MemlayerError, Misconfigured, Unavailable
from memlayer.fields import storable
from memlayer.operations.jobs import get_job
from memlayer.operations.learning import learn
from memlayer.runtime import Runtime
from memlayer.storage import jobs, turns, users
from memlayer.storage.blanking import without_details
from memlayer.storage.jobs import Claim
from memlayer.storage.users import Owner, Reach, Scope
from memlayer.values import Job, LlmUsage

POLL_SECONDS = 0.05
TURNS_PER_SWEEP = 1_000
log = logging.getLogger("memlayer")


def run_next(runtime: Runtime, user_pk: int | None = None) -> bool:
    """Run one due job, of this user or of any. False if none is due."""
    with runtime.database.read() as connection:
        due = jobs.next_due(connection, user_pk)
    if not due:
        return False
    with runtime.database.write() as connection:
        owner = users.by_pk(connection, due.user_pk, lock=True)
        claim = owner and jobs.claim(connection, owner, runtime.settings.lease_seconds)
    if owner and claim:
        with _renewing(runtime, claim):
            _attempt(runtime, owner, claim)
        release_freed_memory()
    return True


def take_turn(runtime: Runtime, user_pk: int) -> None:
    """Run the user's next job, and send them to the back of PostgreSQL's queue if they have another."""
    run_next(runtime, user_pk)
    _ask_for_turn(runtime, user_pk)


def queue_overlooked(runtime: Runtime) -> None:
    """Give a turn to jobs that came due with none: after a backoff, a dead process's lease, a copy or a restore."""
    with runtime.database.read() as connection:
        overlooked = jobs.users_without_a_turn(connection, TURNS_PER_SWEEP)
    for user_pk in overlooked:
        _ask_for_turn(runtime, user_pk)


def finish(runtime: Runtime, scope: Scope, job_id: str) -> Job:
    """Run the user's jobs up to this one, or wait while another process does."""
    while not (job := get_job(runtime, Reach(scope.tenant, scope.user_id), job_id)).ended:
        owner = runtime.owner(scope)
        if owner and not run_next(runtime, owner.pk):
            time.sleep(POLL_SECONDS)
    return job


def fault_place(error: BaseException) -> str:
    """An unexpected error's type and place. Its message is left out, as it may hold a user's text."""
    frames = traceback.extract_tb(error.__traceback__)[-3:]
    return type(error).__name__ + "".join(f" < {frame.name}:{frame.lineno}" for frame in reversed(frames))


def describe_fault(error: BaseException) -> str:
    return error.message if isinstance(error, MemlayerError) else f"A fault in memlayer: {fault_place(error)}."


def _ask_for_turn(runtime: Runtime, user_pk: int) -> None:
    with runtime.database.write() as connection:
        if (owner := users.by_pk(connection, user_pk, lock=True)) and jobs.next_due(connection, user_pk):
            turns.ask(connection, owner)


def _attempt(runtime: Runtime, owner: Owner, claim: Claim) -> None:
    usage = LlmUsage(**claim.usage)
    try:
        if claim.attempts > runtime.settings.job_attempts:
            raise Unavailable("The process that ran this job stopped on every attempt.")
        learn(runtime, claim, usage)
    except Exception as error:  # noqa: BLE001 (whatever the fault, it goes on the job's record)
        _record_failure(runtime, owner, claim, error, usage)


def _record_failure(runtime: Runtime, claimed_by: Owner, claim: Claim, error: Exception, usage: LlmUsage) -> None:
    settings = runtime.settings
    outcome: dict[str, Any]
    if isinstance(error, Misconfigured) or claim.attempts >= settings.job_attempts:
        outcome = {"status": "failed", "finished_at": clock.now()}
    else:
        outcome = {"status": "queued", "due_at": clock.after(settings.retry_seconds * 2 ** (claim.attempts - 1))}
    log.warning(
        "Job %s, attempt %d: %s. It is now %s.", claim.id, claim.attempts, fault_place(error), outcome["status"]
    )
    with runtime.database.write() as connection:
        owner, cause = users.by_pk(connection, claim.user_pk, lock=True), storable(describe_fault(error))
        if owner and owner.erasures != claimed_by.erasures:
            cause = without_details(cause)
        jobs.update_held(connection, claim, error=cause, usage=usage.model_dump(), **outcome)


@contextmanager
def _renewing(runtime: Runtime, claim: Claim) -> Iterator[None]:
    seconds, ended = runtime.settings.lease_seconds, threading.Event()

    def renew() -> None:
        while not ended.wait(seconds / 3):
            try:
                with runtime.database.write() as connection:
                    jobs.update_held(connection, claim, due_at=clock.after(seconds))
            except Unavailable as error:  # if the lease lapses, the commit finds out
                log.warning("Job %s could not renew its lease. %s", claim.id, error.message)

    thread = threading.Thread(target=renew, name="memlayer-lease", daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
