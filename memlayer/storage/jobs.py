"""Queries on jobs: the queue, and the leases by which processes share it."""

import functools
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from memlayer import clock
from memlayer.schema.fields import JobStatus, Kind
from memlayer.schema.results import Job
from memlayer.schema.scope import TenantScope
from memlayer.schema.settings import Settings
from memlayer.storage import filtering, paging, queue
from memlayer.storage.tables import NOW, TRANSCRIPT, USER, Record, Selection, jobs, messages, transcripts, users
from memlayer.storage.users import StoredUser, new_id, within

PENDING = jobs.c.status.in_(["queued", "running"])
STOPPED = "The process that ran this job stopped during its last attempt."
SHORT_JOB_TOKENS = 2_000  # a few seconds' work at most
JOB_TOKENS = (
    sa.select(sa.func.coalesce(sa.func.sum(messages.c.tokens), 0))
    .where(messages.c.transcript_pk == jobs.c.transcript_pk)
    .where(messages.c.position >= jobs.c.first_position, messages.c.position < jobs.c.stop_position)
    .correlate(jobs)
    .scalar_subquery()
)
JOBS = sa.select(jobs, users.c.user_id, transcripts.c.id.label("transcript_id")).select_from(
    jobs.join(users, jobs.c.user_pk == users.c.pk).join(transcripts, jobs.c.transcript_pk == transcripts.c.pk)
)
# The sum keeps SQLite from choosing the index of all the user's jobs over the transcript's own.
_in_transcript = (jobs.c.transcript_pk == TRANSCRIPT) & (jobs.c.user_pk + 0 == USER)
OF_TRANSCRIPT = JOBS.where(_in_transcript).order_by(jobs.c.pk)
# Found by key first, or PostgreSQL would join and sort all the transcript's jobs.
_last_pk = sa.select(sa.func.max(jobs.c.pk)).where(_in_transcript).correlate(None)
LATEST = JOBS.where(jobs.c.pk == _last_pk.scalar_subquery())
LATEST_EXTRACTING = JOBS.where(jobs.c.pk == _last_pk.where(jobs.c.extracts).scalar_subquery())


@dataclass(frozen=True, slots=True)
class Claim:
    """A job, and the lease that lets this process run it."""

    pk: int
    id: str
    user_pk: int
    transcript_pk: int
    first_position: int
    stop_position: int
    extracts: bool
    expires_at: datetime | None
    kinds: list[Kind] | None
    attempts: int
    usage: dict[str, int]
    warnings: list[str]  # from when its messages were stored
    lease: str
    namespace: str | None  # the transcript's, as is `metadata`
    metadata: dict[str, Any]


def shown(row: Record) -> Job:
    return Job.model_validate(row, from_attributes=True)


def enqueue(
    connection: sa.Connection,
    user: StoredUser,
    transcript_pk: int,
    positions: range,
    extracts: bool,
    expires_at: datetime | None,
    kinds: list[Kind] | None = None,
    warnings: Sequence[str] = (),
) -> str:
    job_id, now = new_id("job"), clock.now()
    row = {"id": job_id, "user_pk": user.pk, "transcript_pk": transcript_pk, "created_at": now, "due_at": now}
    work = {"first_position": positions.start, "stop_position": positions.stop, "extracts": extracts}
    connection.execute(
        jobs.insert(), {**row, **work, "expires_at": expires_at, "kinds": kinds, "warnings": list(warnings)}
    )
    queue.ask(connection, user)
    return job_id


def find(connection: sa.Connection, scope: TenantScope, job_id: str) -> Record | None:
    return connection.execute(JOBS.where(within(scope), jobs.c.id == job_id)).first()


def of_transcript(connection: sa.Connection, user: StoredUser, transcript_pk: int) -> Sequence[Record]:
    return connection.execute(OF_TRANSCRIPT, {"user": user.pk, "transcript": transcript_pk}).all()


def latest(connection: sa.Connection, user: StoredUser, transcript_pk: int, extracts: bool = False) -> Record | None:
    """With `extracts`, the latest that reads its messages for facts."""
    query = LATEST_EXTRACTING if extracts else LATEST
    return connection.execute(query, {"user": user.pk, "transcript": transcript_pk}).first()


def listing(
    connection: sa.Connection,
    scope: TenantScope,
    status: JobStatus | None,
    limit: int,
    cursor: str | None,
    namespace: str | None = None,
) -> Sequence[Record]:
    query = JOBS.where(within(scope), filtering.in_namespace(transcripts, namespace))
    if status:
        query = query.where(jobs.c.status == status)
    return connection.execute(paging.newest_first(query, jobs.c.pk, cursor).limit(limit)).all()


def next_due(connection: sa.Connection, user_pk: int | None = None, short_only: bool = False) -> Record | None:
    """The first pending job of the user who has waited longest, or with `short_only` of those whose first is short."""
    return connection.execute(_next_due(user_pk is not None, short_only), {"user": user_pk}).first()


@functools.cache
def _next_due(of_user: bool, short_only: bool) -> Selection:
    query = _due(of_user)
    if short_only:
        query = query.where(JOB_TOKENS <= SHORT_JOB_TOKENS)
    return query.limit(1)


def users_without_a_turn(connection: sa.Connection, limit: int) -> list[int]:
    """Those with a job due, and no place in PostgreSQL's queue."""
    query = _due(of_user=False).where(~queue.waiting(jobs.c.user_pk))
    return [row.user_pk for row in connection.execute(query.limit(limit))]


def _due(of_user: bool) -> Selection:
    """Each user's first pending job, if it may start. A job whose lease ran out is due again."""
    whose = jobs.c.user_pk == USER if of_user else sa.true()
    firsts = sa.select(sa.func.min(jobs.c.pk)).where(PENDING, whose).group_by(jobs.c.user_pk)
    # A retried job goes back ahead of one that may be running.
    busy = sa.select(jobs.c.user_pk).where(jobs.c.status == "running", jobs.c.due_at > NOW)
    query = sa.select(jobs.c.pk, jobs.c.user_pk, jobs.c.status, jobs.c.attempts, jobs.c.lease).join(users)
    due = query.where(jobs.c.pk.in_(firsts), jobs.c.due_at <= NOW, jobs.c.user_pk.not_in(busy))
    return due.order_by(users.c.served_at, jobs.c.pk)


def claim(connection: sa.Connection, user: StoredUser, settings: Settings, short_only: bool = False) -> Claim | None:
    """Take the next job of a user whose row is locked."""
    due = next_due(connection, user.pk, short_only)
    if not due:
        return None
    if due.status == "running" and due.attempts >= settings.job_attempts:
        _give_up(connection, due, settings.lease_seconds)
        return None
    lease = {"status": "running", "lease": secrets.token_hex(8), "due_at": clock.after(settings.lease_seconds)}
    update = jobs.update().where(jobs.c.pk == due.pk).values(attempts=jobs.c.attempts + 1, **lease)
    own = [jobs.c[name] for name in Claim.__dataclass_fields__ if name in jobs.c]
    job = connection.execute(update.returning(*own)).one()
    inherited = sa.select(transcripts.c.namespace, transcripts.c.metadata).where(transcripts.c.pk == job.transcript_pk)
    connection.execute(users.update().where(users.c.pk == user.pk).values(served_at=clock.now()))
    return Claim(**job._asdict(), **connection.execute(inherited).one()._asdict())


def _give_up(connection: sa.Connection, job: Record, lease_seconds: float) -> None:
    """For a job whose last attempt let its lease lapse.

    Its process may be alive, and only have been unable to write. So the lease is first left vacant for one more
    period, in which that process can renew it.
    """
    update = jobs.update().where(jobs.c.pk == job.pk)
    if job.lease:
        connection.execute(update.values(lease=None, due_at=clock.after(lease_seconds)))
    else:
        connection.execute(update.values(status="failed", error=STOPPED, finished_at=clock.now()))


def renew(connection: sa.Connection, claim: Claim, lease_seconds: float) -> None:
    """While any attempt is alive, the job needs no further one. An overtaken one takes only a vacant lease."""
    running = jobs.update().where(jobs.c.pk == claim.pk, jobs.c.status == "running")
    lease = sa.func.coalesce(jobs.c.lease, claim.lease)
    connection.execute(running.values(lease=lease, due_at=clock.after(lease_seconds)))


def unsettled(connection: sa.Connection, claim: Claim) -> Record | None:
    return connection.execute(jobs.select().where(_is_unsettled(claim))).first()


def update_unsettled(connection: sa.Connection, claim: Claim, **values: Any) -> bool:
    """False if another attempt has ended the job, or it was erased. For a user whose row is locked.

    Of two attempts the first to commit counts, whichever holds the lease. Otherwise slow workers could overtake each
    other until no attempt was left.
    """
    return connection.execute(jobs.update().where(_is_unsettled(claim)).values(values)).rowcount == 1


def _is_unsettled(claim: Claim) -> sa.ColumnElement[bool]:
    """A job that was given up may still be ended by its process, until the user's next job has started."""
    later = jobs.alias()
    is_later = (later.c.user_pk == claim.user_pk) & (later.c.pk > claim.pk)
    is_overtaken = sa.exists().where(is_later, later.c.status != "queued")
    was_given_up = (jobs.c.status == "failed") & jobs.c.lease.is_(None) & ~is_overtaken
    return (jobs.c.pk == claim.pk) & (PENDING | was_given_up)


def requeue_failed(connection: sa.Connection, user: StoredUser, job_id: str) -> bool:
    failed = jobs.update().where(jobs.c.user_pk == user.pk, jobs.c.id == job_id, jobs.c.status == "failed")
    fresh = failed.values(status="queued", attempts=0, due_at=clock.now(), error=None, finished_at=None)
    requeued = connection.execute(fresh).rowcount == 1
    if requeued:
        queue.ask(connection, user)
    return requeued


def unfinished_counts(connection: sa.Connection) -> dict[str, int]:
    query = sa.select(jobs.c.status, sa.func.count()).where(jobs.c.status.in_(["queued", "running", "failed"]))
    counts = {row[0]: row[1] for row in connection.execute(query.group_by(jobs.c.status))}
    return {"queued": 0, "running": 0, "failed": 0} | counts


def oldest_waiting(connection: sa.Connection) -> datetime | None:
    query = sa.select(sa.func.min(jobs.c.created_at)).where(jobs.c.status == "queued")
    oldest: datetime | None = connection.scalar(query)
    return oldest
