"""What runs jobs, beside a server or as `memlayer worker`."""

from memlayer.runtime import Runtime
from workers.queue import QueueWorker
from workers.threads import ThreadWorker


def worker_for(runtime: Runtime) -> ThreadWorker | QueueWorker:
    return ThreadWorker(runtime) if runtime.database.is_sqlite else QueueWorker(runtime)
