"""Work that no request should wait for: saving card use, following deletions in the index, and compaction."""

import logging
import threading
from collections.abc import Callable

from memlayer.erasure.compaction import Compactor
from memlayer.erasure.retention import drop_old_text
from memlayer.index.recent_use import save_uses
from memlayer.runtime import Runtime
from memlayer.schema.errors import describe_fault
from memlayer.threads.lifecycle import finish_idle_threads
from memlayer.threads.upkeep import ThreadUpkeep

INTERVAL_SECONDS = 3.0
log = logging.getLogger("memlayer")


class Upkeep:
    """A thread in every process that has the store open."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="memlayer-upkeep", daemon=True)
        self._thread.start()
        self._thread_upkeep = ThreadUpkeep(runtime.threads, runtime.learner)

    def stop(self) -> None:
        """Ends with one last round."""
        self._thread_upkeep.stop()
        self._stopping.set()
        if threading.current_thread() is not self._thread:
            self._thread.join()

    def _run(self) -> None:
        tasks, stopping = self._tasks(), False
        while not stopping:
            stopping = self._stopping.wait(INTERVAL_SECONDS)
            for name, task in tasks.items():
                try:
                    task()
                except Exception as error:  # noqa: BLE001 (the work stays due, and erasure depends on this thread)
                    log.warning("%s will be tried again. %s", name, describe_fault(error))
        self._runtime.store.close()

    def _tasks(self) -> dict[str, Callable[[], None]]:
        """Compaction is first, so that a slow index cannot hold it up."""
        store, index = self._runtime.store, self._runtime.index
        compactor = Compactor(store)
        return {
            "Compaction": lambda: compactor.compact_if_due(closing=self._stopping.is_set()),
            "Recording jobs' failures": self._runtime.learner.failures.save_pending,
            "Saving the cards' use": lambda: save_uses(store, index.uses),
            "Retention": lambda: drop_old_text(store, self._runtime.settings.retention_days),
            "Saving new vectors": index.indexer.save_pending,
            "Updating the index": index.follow_changes,
            "Finishing idle threads": lambda: finish_idle_threads(store),
        }
