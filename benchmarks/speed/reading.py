"""Recall over HTTP: through the proxy, with filters and under load."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import Any

from benchmarks import samples
from benchmarks.speed.interfaces import chat
from benchmarks.speed.stage import LARGE, Stage
from benchmarks.timing import Caller, compare, in_turns, timed
from tests.support.fake_llm import Reply

CLIENTS, BUSY_TRANSCRIPTS, HISTORY_MESSAGES = 16, 5, 10
NAMESPACES = (None, "shop", "blog", "billing")
FILTER = {"kinds": ["health", "preference"], "metadata": {"app": "web", "tier": 1}, "since": "2020-01-01"}


def timer(caller: Caller, path: str, user_id: str, **options: Any) -> Callable[[str], float]:
    caller.post(path, user_id=user_id, query="Where do I live?", **options)  # loads the user and the models
    return lambda query: timed(caller.post, path, user_id=user_id, query=query, **options)


def recall_variants(stage: Stage) -> None:
    labelled = [
        row | {"namespace": NAMESPACES[number % 4], "metadata": {"app": "web", "tier": number % 3}}
        for number, row in enumerate(stage.cards)
    ]
    users = {"plain": stage.cards, "changing": stage.cards, "labelled": labelled, "huge": stage.cards * 10}
    for user_id, rows in users.items():
        samples.give_cards(stage.runtime, user_id, rows)
    caller, queries = stage.caller(), samples.requests()[: stage.count(100)]
    timers = {
        f"{LARGE:,} cards": timer(caller, "/recall", "plain"),
        "each of them ten times": timer(caller, "/recall", "huge"),
        "a namespace, kinds, metadata and a date": timer(
            caller, "/recall", "labelled", namespace="shop", filter=FILTER
        ),
    }
    timers["just after a card was added"] = partial(_after_a_write, caller, timer(caller, "/recall", "changing"))
    seconds = in_turns(timers, queries)
    seconds["a user who is not cached"] = [_uncached(stage, query) for query in queries[: stage.count(6)]]
    with ThreadPoolExecutor(CLIENTS) as pool:
        crowd = pool.map(lambda _: list(map(timer(stage.caller(), "/recall", "plain"), queries[:30])), range(CLIENTS))
        seconds[f"{CLIENTS} clients at once"] = [one for some in crowd for one in some]
    seconds["while jobs run"] = _beside_jobs(stage, queries)
    compare("Recall", seconds)


def _after_a_write(caller: Caller, recall: Callable[[str], float], query: str) -> float:
    caller.post("/memories", user_id="changing", text=f"Parks in bay {time.monotonic_ns()}.")
    return recall(query)


def _uncached(stage: Stage, query: str) -> float:
    user_id = f"new {time.monotonic()}"
    samples.give_cards(stage.runtime, user_id, stage.cards)
    return timed(stage.caller().post, "/recall", user_id=user_id, query=query)


def _beside_jobs(stage: Stage, queries: list[str]) -> list[float]:
    caller = stage.caller()
    recall = timer(caller, "/recall", "plain")
    for messages in islice(samples.conversations(1_500), BUSY_TRANSCRIPTS):
        job_id = caller.post("/ingest", user_id="busy", messages=messages)["job_id"]
    seconds: list[float] = []
    while caller.call("GET", f"/jobs/{job_id}")["status"] in ("queued", "running"):
        seconds += map(recall, queries[:10])
        time.sleep(0.05)
    return seconds


def proxy_delay(stage: Stage) -> None:
    caller, history = stage.caller(), list(islice(samples.messages(), HISTORY_MESSAGES))
    history.append({"role": "assistant", "content": "Is there anything else?"})
    arrivals: list[float] = []

    def answer(_: object) -> Reply:
        arrivals.append(time.perf_counter())
        return Reply("Hello.")

    def delay(query: str) -> float:
        began = time.perf_counter()
        chat(caller, "large", [*history, {"role": "user", "content": query}], without="Save")
        return arrivals[-1] - began

    stage.llm.otherwise = answer
    delay("Hello")
    timers = {"one recall": timer(caller, "/recall", "large", history=history), "until the LLM has the request": delay}
    compare("The proxy", in_turns(timers, samples.requests()[: stage.count(100)]))
