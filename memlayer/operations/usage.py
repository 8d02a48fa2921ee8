"""What a thread's or a user's turns cost."""

from memlayer.runtime import Runtime
from memlayer.storage import costs, paging, users
from memlayer.storage.users import Scope
from memlayer.threads.values import TotalCost, TurnCost, Usage
from memlayer.values import LlmUsage

NOTHING = TotalCost(input_tokens=0, output_tokens=0, full_replay=0, estimated=False, turns=0)


def usage(runtime: Runtime, scope: Scope, thread_id: str | None, limit: int, cursor: str | None) -> Usage:
    paging.check(cursor)
    with runtime.database.read() as connection:
        if not (owner := users.find(connection, scope)):
            return Usage(items=[], total=NOTHING.model_copy(), summaries=LlmUsage())
        rows = costs.listing(connection, owner, thread_id, limit + 1, cursor)
        total = TotalCost.model_validate(costs.total(connection, owner, thread_id))
        spent = costs.summary_usages(connection, owner, thread_id)
    page = paging.page(rows, limit, lambda row: TurnCost.model_validate(row, from_attributes=True))
    summaries = LlmUsage(**{name: sum(one.get(name, 0) for one in spent) for name in LlmUsage.model_fields})
    return Usage(items=page.items, next_cursor=page.next_cursor, total=total, summaries=summaries)
