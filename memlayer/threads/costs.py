"""What the model calls behind appended messages cost."""

from collections.abc import Iterable
from dataclasses import dataclass

from memlayer.threads.asking import Asked
from memlayer.threads.inputs import ProviderUsage
from memlayer.threads.turns import Progress


@dataclass(slots=True)
class Spend:
    input_tokens: int = 0
    output_tokens: int = 0
    full_replay: int = 0
    estimated: bool = True


def spends(
    replies: Iterable[tuple[Progress, Progress]], last: Progress, asked: Asked | None, reported: ProviderUsage | None
) -> dict[int, Spend]:
    """By turn. `replies` has the thread before and after each assistant's message, which stands for one call.

    A turn for which no context is known is taken to have resent everything: no saving is claimed without evidence.
    """
    by_turn: dict[int, Spend] = {}
    for before, after in replies:
        spend = by_turn.setdefault(after.turn_count, Spend())
        system, saved = _context_of(after.turn_count, asked)
        spend.full_replay += system + before.history_tokens
        spend.input_tokens += max(0, system + before.history_tokens - saved)
        spend.output_tokens += after.history_tokens - before.history_tokens
    if reported:
        turn = max(by_turn, default=last.turn_count)
        replay = by_turn[turn].full_replay if by_turn else last.history_tokens
        by_turn[turn] = Spend(reported.input_tokens, reported.output_tokens, replay, estimated=False)
    return by_turn


def _context_of(turn: int, asked: Asked | None) -> tuple[int, int]:
    if asked and turn - asked.progress.turn_count in (0, 1):
        return asked.system_tokens, asked.saved_tokens
    return 0, 0
