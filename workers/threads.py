"""The default worker: threads beside the server."""

import logging
import threading

from memlayer.errors import MemlayerError
from memlayer.operations.running import fault_place, run_next
from memlayer.runtime import Runtime

IDLE_SECONDS = 0.5
LLM_THREADS = 4  # they mostly wait; the local models already use every core
STOP_SECONDS = 10
log = logging.getLogger("memlayer")


class ThreadWorker:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._stopping = threading.Event()
        count = LLM_THREADS if runtime.llm else 1
        self._threads = [threading.Thread(target=self._run, name="memlayer-worker", daemon=True) for _ in range(count)]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        """A job that outlasts the wait is run again once its lease has ended."""
        self._stopping.set()
        self._runtime.job_queued.set()
        for thread in self._threads:
            thread.join(STOP_SECONDS / len(self._threads))

    def _run(self) -> None:
        while not self._stopping.is_set():
            self._runtime.job_queued.clear()
            try:
                if not run_next(self._runtime):
                    self._runtime.job_queued.wait(IDLE_SECONDS)
            except Exception as error:  # noqa: BLE001 (the job stays in the queue, and the worker must outlive the fault)
                cause = error.message if isinstance(error, MemlayerError) else fault_place(error)
                log.error("The worker cannot use the queue, and will try again. %s", cause)
                self._stopping.wait(2 * IDLE_SECONDS)
