"""Put a failed attempt on its job's record, and decide whether and when the job is tried again."""

import logging
import threading
from dataclasses import dataclass
from typing import Any

from memlayer import clock
from memlayer.erasure.blanking import without_details
from memlayer.models.downloads import Downloading
from memlayer.schema.errors import Misconfigured, RateLimited, describe_fault, fault_place
from memlayer.schema.fields import storable
from memlayer.schema.results import LlmUsage
from memlayer.schema.settings import Settings
from memlayer.storage import jobs, users
from memlayer.storage.database import StoreUnavailable
from memlayer.storage.jobs import Claim
from memlayer.storage.store import Store
from memlayer.storage.tables import Record
from memlayer.storage.users import StoredUser

DOWNLOAD_POLL_SECONDS = 1
PATIENCE_SECONDS = 86_400  # once a job is this old, an outage or an LLM's "later" spends an attempt like any fault
OUTAGE_WAIT_SHARE, LONGEST_OUTAGE_WAIT_SECONDS = 0.25, 60
log = logging.getLogger("memlayer")


@dataclass(frozen=True)
class Failure:
    claimed_by: StoredUser
    claim: Claim
    error: Exception
    usage: LlmUsage


class Failures:
    """Keeps each failure until the store takes it. A job left as running would pass for one whose process died."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._settings = store, settings
        self._lock = threading.Lock()
        self._unsaved: list[Failure] = []

    def record(self, failure: Failure) -> None:
        with self._lock:
            self._unsaved.append(failure)
        self.save_pending()

    def save_pending(self) -> None:
        """Raises `StoreUnavailable` while the store refuses them."""
        with self._lock:
            while self._unsaved:
                failure = self._unsaved.pop()
                try:
                    self._save(failure)
                except StoreUnavailable:
                    self._unsaved.append(failure)
                    raise

    def _save(self, failure: Failure) -> None:
        claim, error = failure.claim, failure.error
        with self._store.write() as connection:
            user = users.by_pk(connection, claim.user_pk, lock=True)
            job = jobs.unsettled(connection, claim)
            if not user or not job:
                return
            attempts = job.attempts
            if not _spends_attempt(job, error):
                attempts = max(0, attempts - 1)
            if job.lease not in (claim.lease, None):  # it was taken over, and the other attempt decides
                jobs.update_unsettled(connection, claim, attempts=attempts)
                return
            cause = storable(describe_fault(error))
            if user.erasures != failure.claimed_by.erasures:
                cause = without_details(cause)
            outcome = _outcome(self._settings, job, attempts, error)
            usage = failure.usage.model_dump()
            jobs.update_unsettled(connection, claim, attempts=attempts, error=cause, usage=usage, **outcome)
        if not isinstance(error, Downloading):
            place = fault_place(error)
            log.warning("Job %s, attempt %d: %s. It is now %s.", claim.id, claim.attempts, place, outcome["status"])


def _spends_attempt(job: Record, error: Exception) -> bool:
    if isinstance(error, RateLimited | StoreUnavailable):
        return _age(job) > PATIENCE_SECONDS
    return not isinstance(error, Downloading)


def _outcome(settings: Settings, job: Record, attempts: int, error: Exception) -> dict[str, Any]:
    is_last = _spends_attempt(job, error) and attempts >= settings.job_attempts
    if is_last or isinstance(error, Misconfigured):
        return {"status": "failed", "finished_at": clock.now()}
    return {"status": "queued", "finished_at": None, "due_at": clock.after(_wait(settings, job, error))}


def _wait(settings: Settings, job: Record, error: Exception) -> float:
    if isinstance(error, Downloading):
        return DOWNLOAD_POLL_SECONDS
    if isinstance(error, RateLimited):
        return error.retry_after_seconds
    if isinstance(error, StoreUnavailable):
        # Nothing counts these tries, and each may pay an LLM, so the wait grows with the job's age.
        return max(settings.retry_seconds, min(OUTAGE_WAIT_SHARE * _age(job), LONGEST_OUTAGE_WAIT_SECONDS))
    return settings.retry_delay(job.attempts)


def _age(job: Record) -> float:
    return float((clock.now() - job.created_at).total_seconds())
