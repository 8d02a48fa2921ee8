"""Bring threads' summaries up to date: written outside any transaction, and kept if nothing was erased meanwhile."""

import logging
from collections import Counter
from typing import Any

from memlayer import clock
from memlayer.fields import storable
from memlayer.operations.context import embed_messages
from memlayer.operations.running import describe_fault, fault_place
from memlayer.runtime import Runtime
from memlayer.storage import threads, users
from memlayer.storage.tables import Record
from memlayer.storage.users import Owner
from memlayer.threads import summary
from memlayer.threads.policies import turns_to_summarize
from memlayer.values import LlmUsage

GROUPS_AT_ONCE = 8
LONGEST_BACKOFF_SECONDS = 900.0
log = logging.getLogger("memlayer")


def summarize_next(runtime: Runtime) -> bool:
    """Move one thread's summary on. False if none is due."""
    with runtime.database.read() as connection:
        due = threads.awaiting_summary(connection)
    if due and (claimed := _claim(runtime, due)):
        _attempt(runtime, *claimed)
    return due is not None


def _claim(runtime: Runtime, due: Record) -> tuple[Owner, Record] | None:
    """The lease only spares a second process the same work: the commit is safe without it."""
    settings = runtime.settings
    with runtime.database.write() as connection:
        owner = users.by_pk(connection, due.user_pk, lock=True)
        thread = threads.by_pk(connection, owner, due.pk) if owner else None
        if not owner or not thread or not thread.summary_due_at or thread.summary_due_at > clock.now():
            return None
        lease = settings.lease_seconds + (settings.llm_timeout_seconds if runtime.llm else 0)
        threads.update(connection, owner, thread.pk, summary_due_at=clock.after(lease))
    return owner, thread


def _attempt(runtime: Runtime, owner: Owner, thread: Record) -> None:
    every, usage = runtime.settings.summary_every_turns, LlmUsage()
    count = min(turns_to_summarize(thread.turn_count, thread.summarized_turns, every), GROUPS_AT_ONCE * every)
    turns = range(thread.summarized_turns + 1, thread.summarized_turns + count + 1)
    try:
        text = _extended(runtime, owner, thread, turns, usage)
    except Exception as error:  # noqa: BLE001 (whatever the fault, the thread's contexts report it)
        log.warning("A summary failed, and will be tried again: %s.", fault_place(error))
        backoff = min(runtime.settings.retry_seconds * 2 ** min(thread.summary_failures, 20), LONGEST_BACKOFF_SECONDS)
        failure = {"summary_error": storable(describe_fault(error)), "summary_failures": thread.summary_failures + 1}
        return _commit(runtime, owner, thread, usage, failure | {"summary_due_at": clock.after(backoff)})
    success = {"summary": text, "summarized_turns": turns.stop - 1, "summary_error": None, "summary_failures": 0}
    _commit(runtime, owner, thread, usage, success)
    if count < GROUPS_AT_ONCE * every:  # it has caught up
        embed_messages(runtime, owner, thread)


def _extended(runtime: Runtime, owner: Owner, thread: Record, turns: range, usage: LlmUsage) -> str:
    with runtime.database.read() as connection:
        lines = threads.read_turns(connection, owner, thread, turns)
    if not (said := summary.readable([(line.role, line.content) for line in lines])):
        return str(thread.summary)
    if runtime.llm:
        return summary.written(runtime.llm, thread.summary, said, usage)
    return summary.picked(thread.summary, said)


def _commit(runtime: Runtime, read_as: Owner, read: Record, usage: LlmUsage, outcome: dict[str, Any]) -> None:
    with runtime.database.write() as connection:
        owner = users.by_pk(connection, read_as.pk, lock=True)
        if not owner or not (thread := threads.by_pk(connection, owner, read.pk)):
            return
        if owner.erasures != read_as.erasures or thread.summarized_turns != read.summarized_turns:
            outcome = {}
        summarized = outcome.get("summarized_turns", thread.summarized_turns)
        behind = turns_to_summarize(thread.turn_count, summarized, runtime.settings.summary_every_turns)
        spent = Counter(thread.summary_usage) + Counter(usage.model_dump())
        values = {"summary_usage": dict(spent), "summary_due_at": clock.now() if behind else None}
        threads.update(connection, owner, thread.pk, **values | outcome)
