"""See jobs, and retry failed ones."""

from memlayer.errors import Conflict, NotFound
from memlayer.fields import JobStatus
from memlayer.runtime import Runtime
from memlayer.storage import jobs, paging, tables, users
from memlayer.storage.users import Reach
from memlayer.values import Job, Page

NO_SUCH_JOB = "No such job. GET /jobs lists the ones that you can see."


def get_job(runtime: Runtime, reach: Reach, job_id: str) -> Job:
    with runtime.database.read() as connection:
        row = jobs.find(connection, reach, job_id)
    if not row:
        raise NotFound(NO_SUCH_JOB)
    return jobs.shown(row)


def list_jobs(runtime: Runtime, reach: Reach, status: JobStatus | None, limit: int, cursor: str | None) -> Page[Job]:
    with runtime.database.read() as connection:
        return paging.page(jobs.listing(connection, reach, status, limit + 1, cursor), limit, jobs.shown)


def retry_job(runtime: Runtime, reach: Reach, job_id: str) -> Job:
    with runtime.database.write() as connection:
        if not (owner := users.holder(connection, reach, tables.jobs, job_id, lock=True)):
            raise NotFound(NO_SUCH_JOB)
        if not jobs.requeue_failed(connection, owner, job_id):
            raise Conflict("Only a failed job can be retried. This one is done, or still on its way.")
    runtime.job_queued.set()
    return get_job(runtime, reach, job_id)
