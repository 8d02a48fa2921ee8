"""See, finish and delete threads, and set their state."""

from typing import Any

import sqlalchemy as sa

from memlayer import clock
from memlayer.errors import NotFound
from memlayer.operations.erasure import delete_transcript
from memlayer.operations.jobs import get_job
from memlayer.runtime import Runtime
from memlayer.storage import jobs, paging, threads, users
from memlayer.storage.tables import Record
from memlayer.storage.users import Owner, Reach, Scope
from memlayer.threads import chat
from memlayer.threads.state import patched
from memlayer.threads.values import Thread, ThreadInfo, ThreadState
from memlayer.values import Job, Page

IDLE_PER_ROUND = 200


def list_threads(runtime: Runtime, scope: Scope, limit: int, cursor: str | None) -> Page[ThreadInfo]:
    paging.check(cursor)
    with runtime.database.read() as connection:
        owner = users.find(connection, scope)
        rows = threads.listing(connection, owner, limit + 1, cursor) if owner else []
    return paging.page(rows, limit, lambda thread: info(scope, thread))


def get_thread(runtime: Runtime, scope: Scope, thread_id: str) -> Thread:
    with runtime.database.read() as connection:
        owner, thread = _find(connection, scope, thread_id)
        lines = threads.read_turns(connection, owner, thread, range(1, thread.turn_count + 1))
    messages = [
        chat.assemble(line.role, line.name, line.content, line.details)
        | {"index": line.position, "occurred_at": line.occurred_at}
        for line in lines
    ]
    kept = {"state": thread.state, "summary": thread.summary, "summarized_turns": thread.summarized_turns}
    return Thread(**dict(info(scope, thread)), **kept, messages=messages)


def update_state(runtime: Runtime, scope: Scope, thread_id: str, patch: dict[str, Any]) -> ThreadState:
    with runtime.writing(scope) as (connection, owner):
        thread = threads.find_or_create(connection, owner, thread_id)
        state = patched(thread.state, patch)
        threads.update(connection, owner, thread.pk, state=state, updated_at=clock.now())
    return ThreadState(state=state)


def delete_thread(runtime: Runtime, scope: Scope, thread_id: str) -> None:
    with runtime.database.read() as connection:
        _, thread = _find(connection, scope, thread_id)
    delete_transcript(runtime, scope, thread.transcript_id)
    runtime.asks.forget(scope, thread_id)


def finish_thread(runtime: Runtime, scope: Scope, thread_id: str) -> Job:
    """Gives the job for the messages that no job has had yet, or the latest job if there are none."""
    with runtime.database.write() as connection:
        job_id = _finish(connection, *_find(connection, scope, thread_id, lock=True))
    runtime.job_queued.set()
    return get_job(runtime, Reach(scope.tenant, scope.user_id), job_id)


def finish_idle_threads(runtime: Runtime) -> None:
    with runtime.database.read() as connection:
        idle = threads.idle(connection, IDLE_PER_ROUND)
    for thread_pk, user_pk in idle:
        with runtime.database.write() as connection:
            owner = users.by_pk(connection, user_pk, lock=True)
            thread = threads.by_pk(connection, owner, thread_pk) if owner else None
            # Another process may have finished it, or its user come back, since it was read.
            if owner and thread and thread.finish_at and thread.finish_at <= clock.now():
                _finish(connection, owner, thread)
        runtime.job_queued.set()


def info(scope: Scope, thread: Record) -> ThreadInfo:
    finished = thread.extracted_count == thread.message_count
    return ThreadInfo.model_validate(thread._asdict() | {"user_id": scope.user_id, "finished": finished})


def _finish(connection: sa.Connection, owner: Owner, thread: Record) -> str:
    job_id: str | None = thread.job_id
    if (new := range(thread.extracted_count, thread.message_count)) or not job_id:
        job_id = jobs.enqueue(connection, owner, thread.transcript_pk, new, bool(new), None)
    threads.update(connection, owner, thread.pk, extracted_count=new.stop, job_id=job_id, finish_at=None)
    return job_id


def _find(connection: sa.Connection, scope: Scope, thread_id: str, *, lock: bool = False) -> tuple[Owner, Record]:
    owner = users.find(connection, scope, lock=lock)
    if not owner or not (thread := threads.find(connection, owner, thread_id)):
        raise NotFound("No such thread. GET /threads lists this user's; adding messages or state makes one.")
    return owner, thread
