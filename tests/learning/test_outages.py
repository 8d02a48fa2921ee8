"""A job outlasts a store that refuses writes and workers that are slow, but not a process that keeps dying."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import sqlalchemy as sa

from memlayer import Memory, Unavailable, clock
from memlayer.storage import jobs, tables
from tests.learning.test_jobs import queue
from tests.support import store
from tests.support.fake_llm import Reply
from tests.support.helpers import card_about, eventually
from tests.support.llm_replies import echo, hold

pytestmark = pytest.mark.usefixtures("llm", "backend")
EVERY_WRITE = ("INSERT", "UPDATE", "DELETE")


@pytest.fixture
def refused(backend):
    """Add to it how statements begin, and the database itself refuses those, as it would with a full disk."""
    beginnings = []

    def before(_connection, cursor, statement, *_):
        is_refused = statement.startswith(tuple(beginnings))
        if backend == "sqlite":
            cursor.execute(f"PRAGMA query_only={is_refused}")
        elif is_refused:
            cursor.execute("SET TRANSACTION READ ONLY")

    sa.event.listen(sa.Engine, "before_cursor_execute", before)
    yield beginnings
    sa.event.remove(sa.Engine, "before_cursor_execute", before)


def make_due():
    """As if the lease or the backoff had run out."""
    store.execute(tables.jobs.update().values(due_at=clock.now()))


def outcome(memory, job_id):
    job = memory.get_job(job_id)
    return job.status, job.attempts


@contextmanager
def slow_attempt(llm, memory, reply=echo):
    """An attempt that waits for its LLM until the block ends. Gives a function that ends it sooner."""
    release, calls = hold(llm, reply), len(llm.requests)
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(memory.run_jobs)

        def finish():
            release.set()
            running.result()

        try:
            eventually(lambda: len(llm.requests) > calls)
            yield finish
        finally:
            finish()


@pytest.mark.parametrize("writes", [EVERY_WRITE, ["INSERT INTO cards"]], ids=["full", "room for small writes"])
def test_a_store_that_refuses_the_commit_spends_no_attempt(llm, refused, writes):
    llm.replies, llm.otherwise = [lambda request: refused.extend(writes) or echo(request)] * 3, echo
    with Memory(job_attempts=1) as memory:
        job_id = queue(memory, "I keep bees.")
        for _ in range(3):
            with pytest.raises(Unavailable, match="The database failed"):
                eventually(memory.run_jobs, seconds=10)
            refused.clear()
        eventually(lambda: memory.run_jobs() or memory.get_job(job_id).ended)
        assert outcome(memory, job_id) == ("done", 1)
        assert len(card_about(memory, "bees").sources) == 1


def test_a_failure_that_the_store_refused_is_recorded_later_with_its_own_cause(llm, refused):
    llm.replies = [lambda _: refused.extend(EVERY_WRITE) or Reply("no such model", 400)]
    with Memory() as memory:
        job_id = queue(memory, "I keep bees.")
        with pytest.raises(Unavailable):
            memory.run_jobs()
        refused.clear()
    with Memory() as memory:
        assert outcome(memory, job_id) == ("failed", 1)
        assert "no such model" in memory.get_job(job_id).error


def test_a_day_old_job_that_the_store_keeps_refusing_fails_with_that_cause(llm, refused):
    llm.otherwise = echo
    with Memory(job_attempts=1) as memory:
        job_id = queue(memory, "I keep bees.")
        store.execute(tables.jobs.update().values(created_at=clock.after(-90_000)))
        refused.append("INSERT INTO cards")
        with pytest.raises(Unavailable):
            memory.run_jobs()
        assert outcome(memory, job_id) == ("failed", 1)
        assert "The database failed" in memory.get_job(job_id).error


def test_a_statement_that_exceeds_a_limit_is_the_jobs_own_fault(llm, monkeypatch):
    too_wide = "SELECT " + ", ".join(["1"] * 3000)
    monkeypatch.setattr("memlayer.learning.learner.apply_plan", lambda link, *_: link.exec_driver_sql(too_wide))
    with Memory(job_attempts=1) as memory:
        job_id = queue(memory, "I keep bees.")
        memory.run_jobs()
        assert outcome(memory, job_id) == ("failed", 1)


def test_a_slow_worker_that_was_overtaken_still_ends_the_job_if_it_is_first(llm):
    with Memory(lease_seconds=600) as memory:
        job_id = queue(memory, "I keep bees.")
        with slow_attempt(llm, memory) as finish_first:
            make_due()
            with slow_attempt(llm, memory):
                finish_first()
                assert memory.get_job(job_id).status == "done"
        assert len(memory.get_job(job_id).changes) == len(card_about(memory, "bees").sources) == 1


def test_the_failure_of_an_overtaken_attempt_leaves_the_job_to_the_other(llm):
    with Memory(lease_seconds=600, job_attempts=2) as memory:
        job_id = queue(memory, "I keep bees.")
        with slow_attempt(llm, memory, lambda _: Reply("busy", 500)) as finish_first:
            make_due()
            with slow_attempt(llm, memory):
                finish_first()
                assert outcome(memory, job_id) == ("running", 2)
        assert outcome(memory, job_id) == ("done", 2)


def test_a_last_attempt_that_could_not_renew_its_lease_is_not_taken_for_dead(llm, refused, caplog):
    with Memory(job_attempts=1, lease_seconds=0.3) as memory, Memory(job_attempts=1, lease_seconds=600) as other:
        job_id = queue(memory, "I keep bees.")
        with slow_attempt(llm, memory):
            refused.append("UPDATE jobs SET due_at")
            eventually(lambda: caplog.text.count("could not renew") > 4)
            refused.clear()
            other.run_jobs()
            eventually(lambda: store.rows("jobs")["jobs"][0].lease)
            assert outcome(memory, job_id) == ("running", 1)
        assert outcome(memory, job_id) == ("done", 1)


def test_a_silent_last_attempt_fails_the_job_until_it_shows_itself_alive(llm):
    with Memory(job_attempts=1, lease_seconds=600) as memory:
        job_id = queue(memory, "I keep bees.")
        with slow_attempt(llm, memory):
            for status in ("running", "failed"):
                make_due()
                memory.run_jobs()
                assert outcome(memory, job_id) == (status, 1)
            assert memory.get_job(job_id).error == jobs.STOPPED
        assert (memory.get_job(job_id).status, memory.get_job(job_id).error) == ("done", None)


def test_a_job_that_was_given_up_writes_nothing_once_a_later_one_has_run(llm):
    with Memory(job_attempts=1, lease_seconds=600) as memory:
        job_id = queue(memory, "I keep bees.")
        with slow_attempt(llm, memory):
            for _ in range(2):
                make_due()
                memory.run_jobs()
            later = queue(memory, "I play the oboe.")
            memory.run_jobs()
        assert [memory.get_job(one).status for one in (job_id, later)] == ["failed", "done"]
        assert not any("bees" in card.text for card in memory.list_memories("ana").items)
