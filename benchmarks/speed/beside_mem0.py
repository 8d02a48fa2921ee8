"""What both memlayer and mem0 do with no LLM: memlayer over HTTP, and mem0 in its own process."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from typing import Any

from benchmarks import samples
from benchmarks.speed.reading import timer
from benchmarks.speed.stage import LARGE, Peer, Stage
from benchmarks.timing import compare, in_turns, timed
from memlayer.models.embedders import onnx_embedder

WRITER, LISTED = "writer", 100


def fill(mem0: Peer) -> None:
    """It goes on in the background."""
    messages = [message["content"] for message in islice(samples.messages(), LARGE)]
    mem0.tell({"cards": samples.card_texts(LARGE), "messages": messages})


def reads(stage: Stage, mem0: Peer | None) -> None:
    requests, look_ups = samples.requests()[: stage.count(160)], samples.look_ups()[: stage.count(120)]
    for title, path, queries, store, k in (
        (f"Recall at {LARGE:,} cards", "/recall", requests, "cards", 3),
        ("Recall for look-ups that the cards do not answer", "/recall", look_ups, "cards", 3),
        (f"Search at {LARGE:,} messages", "/search", look_ups, "messages", 10),
    ):
        timers = {path: timer(stage.caller(), path, "large", k=k)}
        timers["embedding the question alone"] = partial(timed, onnx_embedder().embed_query)
        if mem0:
            timers["mem0's search"] = partial(_search, mem0, store, k)
        compare(title, in_turns(timers, queries))


def _search(mem0: Peer, store: str, k: int, query: str) -> float:
    return float(mem0.ask(store, "search", query, k)[0])


def writes(stage: Stage, mem0: Peer) -> None:
    """For a user of its own, so that the other measures find theirs unchanged."""
    samples.give_cards(stage.runtime, WRITER, stage.cards)
    stage.give_messages(WRITER, LARGE)
    caller, count = stage.caller(), stage.count(30)
    texts = [f"Keeps the spare key in box {number}." for number in range(count)]
    ours: dict[str, str] = {}
    theirs: dict[str, str] = {}

    def add(text: str) -> None:
        ours[text] = caller.post("/memories", user_id=WRITER, text=text)["id"]

    def add_to_mem0(text: str) -> float:
        seconds, theirs[text] = mem0.ask("cards", "add", text)
        return float(seconds)

    def side_by_side(title: str, inputs: Sequence[Any], call: Callable[..., Any], peer: Callable[..., float]) -> None:
        stage.settle()
        compare(title, in_turns({"memlayer": partial(timed, call), "mem0": peer}, inputs))

    side_by_side(
        "Storing a short conversation, until it can be searched",
        list(islice(samples.short_conversations(), count)),
        lambda messages: caller.post("/ingest", user_id=WRITER, messages=messages, extract=False, wait=True),
        lambda messages: mem0.ask("messages", "add", messages)[0],
    )
    side_by_side("Adding a card", texts, add, add_to_mem0)
    side_by_side(
        f"Listing {LISTED} cards",
        texts,
        lambda _: caller.call("GET", f"/memories?user_id={WRITER}&limit={LISTED}"),
        lambda _: mem0.ask("cards", "list", LISTED)[0],
    )
    side_by_side(
        "Editing a card",
        texts,
        lambda text: caller.call("PATCH", f"/memories/{ours[text]}", {"text": text.replace("box", "drawer")}),
        lambda text: mem0.ask("cards", "edit", theirs[text], text.replace("box", "drawer"))[0],
    )
    side_by_side(
        "Deleting a card",
        texts,
        lambda text: caller.call("DELETE", f"/memories/{ours[text]}"),
        lambda text: mem0.ask("cards", "delete", theirs[text])[0],
    )


def every_measure(stage: Stage, mem0: Peer | None) -> None:
    reads(stage, mem0)
    if mem0:
        writes(stage, mem0)
