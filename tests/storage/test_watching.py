from functools import partial

from memlayer.learning import runner
from tests.support.helpers import user


def test_a_watcher_hears_of_its_own_job_alone_and_only_while_it_watches(memory):
    learner, woken = memory._learner, []
    first, second, third = (memory.ingest("ana", [user(text)], wait=False).job_id for text in ("Hi", "Hello", "Hey"))
    watchers = learner.store.job_watchers
    with watchers.watching(third, partial(woken.append, third)):
        pass
    with watchers.watching(second, lambda: woken.append(memory.get_job(second).status)):
        runner.run_next(learner)
        assert memory.get_job(first).status == "done" and woken == []
        memory.run_jobs()
    assert woken == ["done"]
