"""The prompt for a thread's next turn."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import groupby

from memlayer.operations.recall import Ask, recall
from memlayer.operations.search import ranked_passages
from memlayer.runtime import Runtime
from memlayer.storage import passages, threads, users
from memlayer.storage.tables import Record
from memlayer.storage.users import Owner, Scope
from memlayer.threads import chat, policies, warnings
from memlayer.threads.asking import Asked
from memlayer.threads.context import Layers, Prompt, build, system_message
from memlayer.threads.inputs import Format, Policy
from memlayer.threads.turns import Turn
from memlayer.threads.values import Context
from memlayer.values import TokenCounts

CARDS = 3
MATCHES_PER_TURN = 10


@dataclass(frozen=True)
class ContextAsk:
    message: str
    system: str | None
    policy: Policy
    k: int
    max_tokens: int | None
    format: Format


def context(runtime: Runtime, scope: Scope, thread_id: str, ask: ContextAsk) -> Context:
    with runtime.database.read() as connection:
        owner = users.find(connection, scope)
        thread = threads.find(connection, owner, thread_id) if owner else None
    layers = Layers(ask.message, ask.system or "")
    if owner and thread:
        layers = _with_thread(runtime, owner, thread, ask, layers)
    if ask.policy == "default":
        layers = replace(layers, cards=recall(runtime, scope, Ask(ask.message, CARDS)).context)
    prompt, progress = build(layers, ask.max_tokens, ask.format), threads.progress(thread)
    system = sum(map(chat.tokens, system_message(layers.system)))
    replay = system + progress.history_tokens + chat.tokens({"role": "user", "content": ask.message})
    asked = Asked(progress, hash(ask.message), hash(ask), system, replay - prompt.tokens)
    return Context(
        messages=prompt.messages,
        tokens=TokenCounts(total=prompt.tokens, full_replay=replay),
        warnings=warnings.missing_save(runtime.asks.note(scope, thread_id, asked))
        + (_thread_warnings(thread, ask, layers, prompt) if thread else []),
    )


def embed_messages(runtime: Runtime, owner: Owner, thread: Record) -> None:
    """A transcript's job does this, but a thread has none until it finishes."""
    with runtime.database.read() as connection:
        waiting = passages.awaiting_vectors(connection, owner, thread.transcript_pk)
    runtime.shelves.embed_passages(owner, waiting)


def _with_thread(runtime: Runtime, owner: Owner, thread: Record, ask: ContextAsk, layers: Layers) -> Layers:
    if ask.policy == "retriever":
        numbers = _similar_turns(runtime, owner, thread, ask)
        turns = sorted(_read(runtime, owner, thread, numbers), key=lambda turn: numbers.index(turn.number))
        return replace(layers, state=thread.state, turns=turns)
    every = runtime.settings.summary_every_turns
    first = policies.first_turn(ask.policy, ask.k, thread.turn_count, thread.summarized_turns, every)
    first = max(first, policies.first_affordable(thread.turn_count, ask.max_tokens))
    turns = _read(runtime, owner, thread, range(first, thread.turn_count + 1))
    summary = thread.summary if ask.policy in policies.SUMMARIZING else ""
    return replace(layers, state=thread.state, summary=summary, turns=turns[::-1])


def _read(runtime: Runtime, owner: Owner, thread: Record, numbers: Collection[int]) -> list[Turn]:
    with runtime.database.read() as connection:
        lines = threads.read_turns(connection, owner, thread, numbers)
    return [
        Turn.of(number, [chat.assemble(line.role, line.name, line.content, line.details) for line in its_lines])
        for number, its_lines in groupby(lines, lambda line: line.turn)
    ]


def _similar_turns(runtime: Runtime, owner: Owner, thread: Record, ask: ContextAsk) -> list[int]:
    """The best first, ranked as /search ranks before its reranker."""
    embed_messages(runtime, owner, thread)
    current = runtime.owner(Scope(owner.tenant, owner.user_id))
    if not current or not (shelf := runtime.shelves.passages(current)).rows:
        return []
    scored = ranked_passages(runtime, current, shelf, Ask(ask.message, ask.k), len(shelf.rows))
    ranked = (shelf.rows[place] for place, _ in scored)
    positions = [one.position for one in ranked if one.transcript_id == thread.transcript_id]
    positions = list(dict.fromkeys(positions))[: MATCHES_PER_TURN * ask.k]
    with runtime.database.read() as connection:
        turn_at = threads.turns_at(connection, thread, positions)
    return list(dict.fromkeys(turn_at[position] for position in positions if position in turn_at))[: ask.k]


def _thread_warnings(thread: Record, ask: ContextAsk, layers: Layers, prompt: Prompt) -> list[str]:
    found = warnings.half_saved(thread.unanswered)
    found += warnings.unpaired_tools([turn.number for turn in layers.turns if turn.mended])
    if ask.policy in policies.SUMMARIZING:
        found += warnings.uncovered_turns(prompt, thread.turn_count, thread.summarized_turns)
        found += warnings.failing_summary(thread.summary_error)
    return found
