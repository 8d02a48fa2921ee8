"""Run queued jobs. The server, the command line and `Memory` all come here, and may share one store."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from memlayer.learning.failures import Failure
from memlayer.learning.jobs import get_job
from memlayer.learning.learner import Learner, learn
from memlayer.models.allocator import release_freed_memory
from memlayer.schema.results import Job, LlmUsage
from memlayer.schema.scope import Scope, TenantScope
from memlayer.storage import jobs, queue, users
from memlayer.storage.database import StoreUnavailable
from memlayer.storage.jobs import Claim
from memlayer.storage.store import Store
from memlayer.storage.users import StoredUser

POLL_SECONDS = 0.05
LARGE_JOB_SECONDS = 0.5  # a smaller one frees little, and the next job would only have to ask for it again
TURNS_PER_SWEEP = 1_000
log = logging.getLogger("memlayer")


def run_next(learner: Learner, user_pk: int | None = None, short_only: bool = False) -> bool:
    """Run one due job, of this user or of any. False if none is due.

    Raises `StoreUnavailable` if the store refuses the work. The job then stays in the queue.
    """
    learner.failures.save_pending()
    with learner.store.read() as connection:
        due = jobs.next_due(connection, user_pk, short_only)
    if not due:
        return False
    with learner.store.write() as connection:
        user = users.by_pk(connection, due.user_pk, lock=True)
        claim = user and jobs.claim(connection, user, learner.settings, short_only)
    if user and claim:
        began = time.monotonic()
        _attempt(learner, user, claim)
        learner.store.job_watchers.notify(claim.id)
        if time.monotonic() - began > LARGE_JOB_SECONDS:
            release_freed_memory()
    return True


def take_turn(learner: Learner, user_pk: int, short_only: bool = False) -> None:
    """Run the user's next job, and send them to the back of PostgreSQL's queue if they have another.

    A long job that may not start now gets its next turn from `queue_overlooked`.
    """
    if run_next(learner, user_pk, short_only):
        _ask_for_turn(learner.store, user_pk)


def queue_overlooked(store: Store) -> None:
    """Give a turn to jobs that came due with none: after a backoff, a dead process's lease, a copy or a restore."""
    with store.read() as connection:
        overlooked = jobs.users_without_a_turn(connection, TURNS_PER_SWEEP)
    for user_pk in overlooked:
        _ask_for_turn(store, user_pk)


def finish(learner: Learner, scope: Scope, job_id: str) -> Job:
    """Run the user's jobs up to this one, or wait while another process does."""
    while True:
        job = get_job(learner.store, TenantScope(scope.tenant, scope.user_id), job_id)
        if job.ended:
            return job
        user = learner.store.user(scope)
        if user and not run_next(learner, user.pk):
            time.sleep(POLL_SECONDS)


def _ask_for_turn(store: Store, user_pk: int) -> None:
    with store.write() as connection:
        user = users.by_pk(connection, user_pk, lock=True)
        if user and jobs.next_due(connection, user_pk):
            queue.ask(connection, user)


def _attempt(learner: Learner, user: StoredUser, claim: Claim) -> None:
    usage = LlmUsage(**claim.usage)
    try:
        with _renewing(learner, claim):
            learn(learner, claim, usage)
    except Exception as error:  # whatever the fault, it goes on the job's record
        learner.failures.record(Failure(user, claim, error, usage))
        if isinstance(error, StoreUnavailable):  # no attempt is spent, so a caller could wait without end
            raise


@contextmanager
def _renewing(learner: Learner, claim: Claim) -> Iterator[None]:
    seconds, ended = learner.settings.lease_seconds, threading.Event()

    def renew() -> None:
        while not ended.wait(seconds / 3):
            try:
                with learner.store.write() as connection:
                    jobs.renew(connection, claim, seconds)
            except StoreUnavailable as error:  # if the lease lapses, another attempt may run beside this one
                log.warning("Job %s could not renew its lease. %s", claim.id, error.message)

    thread = threading.Thread(target=renew, name="memlayer-lease", daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
