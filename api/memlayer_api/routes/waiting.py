"""The answer of a route that queues a job, and may wait for it."""

import asyncio
import time
from contextlib import suppress
from functools import partial
from typing import Annotated, Any

from fastapi import Response
from pydantic import Field
from starlette.concurrency import run_in_threadpool

from memlayer.learning.jobs import get_job
from memlayer.schema.fields import Flag
from memlayer.schema.results import Job, Receipt
from memlayer_api.calls import Call

WAIT_SECONDS = 280
ENDED: dict[int | str, dict[str, Any]] = {200: {"model": Receipt, "description": "With `wait`: it has ended."}}
Wait = Annotated[Flag, Field(description=f"Answer once the job has ended, or after {WAIT_SECONDS} seconds.")]


async def receipt(call: Call, job: Job, wait: bool, response: Response) -> Receipt:
    if wait:
        job = await _ended(call, job)
        response.status_code = 200 if job.ended else 202
    return Receipt.of(job, whole=wait)


async def _ended(call: Call, job: Job) -> Job:
    """Waits without holding a thread, so that waiting callers cannot crowd out recalls."""
    store, scope = call.runtime.store, call.tenant_scope(job.user_id)
    deadline, pause, attempted = time.monotonic() + WAIT_SECONDS, 0.01, asyncio.Event()
    with store.job_watchers.watching(job.id, partial(asyncio.get_running_loop().call_soon_threadsafe, attempted.set)):
        while not job.ended and time.monotonic() < deadline:
            pause = min(pause * 1.3, 0.25)
            with suppress(TimeoutError):
                await asyncio.wait_for(attempted.wait(), pause)
            attempted.clear()
            job = await run_in_threadpool(get_job, store, scope, job.id)
    return job
