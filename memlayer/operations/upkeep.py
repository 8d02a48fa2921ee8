"""Work that no request should wait for: saving card use, following deletions in the index, and compaction."""

import logging
import threading
from collections.abc import Callable

from memlayer import clock
from memlayer.operations.compacting import Compactor
from memlayer.operations.retention import drop_old_text
from memlayer.operations.running import describe_fault
from memlayer.operations.thread_upkeep import ThreadUpkeep
from memlayer.operations.threads import finish_idle_threads
from memlayer.runtime import Runtime
from memlayer.storage import cards, chores, users

INTERVAL_SECONDS = 3.0
log = logging.getLogger("memlayer")


class Upkeep:
    """A thread in every process that has the store open."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="memlayer-upkeep", daemon=True)
        self._thread.start()
        self._thread_upkeep = ThreadUpkeep(runtime)

    def stop(self) -> None:
        """Ends with one last round."""
        self._thread_upkeep.stop()
        self._stopping.set()
        if threading.current_thread() is not self._thread:
            self._thread.join()

    def _run(self) -> None:
        stopping, compactor = False, Compactor(self._runtime)

        def compaction(_: Runtime) -> None:
            compactor.compact_if_due(closing=stopping)

        while not stopping:
            stopping = self._stopping.wait(INTERVAL_SECONDS)
            for task in (compaction, *TASKS):  # first, so that a slow index cannot hold it up
                try:
                    task(self._runtime)
                except Exception as error:  # noqa: BLE001 (a chore stays noted, and erasure depends on this thread)
                    log.warning("%s will be tried again. %s", task.__name__, describe_fault(error))
        self._runtime.database.close()


def save_uses(runtime: Runtime) -> None:
    for owner, card_pks in runtime.uses.take():
        with runtime.database.write() as connection:
            if users.by_pk(connection, owner.pk, lock=True):
                cards.mark_used(connection, owner, card_pks, clock.now())


def follow_changes(runtime: Runtime) -> None:
    with runtime.database.read() as connection:
        owed = chores.owed(connection, "index")
        # A command that is run without the server's Chroma setting must leave its erasures to that server.
        if runtime.index.keeps_copies or not chores.vectors_are_copied(connection):
            owed += chores.owed(connection, "unindex")
    if runtime.index.keeps_copies:
        for owner_pk, uid in {(chore.owner_pk, chore.owner_uid) for chore in owed}:
            runtime.sync_index(owner_pk, uid)
    if owed:
        with runtime.database.write() as connection:
            chores.settle(connection, owed)


TASKS: list[Callable[[Runtime], None]] = [save_uses, drop_old_text, follow_changes, finish_idle_threads]
