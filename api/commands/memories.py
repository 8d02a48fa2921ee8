from typing import Annotated, Any

import typer

from api.commands.options import AsJson, Tenant, User, open_memory
from api.commands.output import card_notes, card_text, print_json, print_table, say
from memlayer import limits


def memories(
    user: User,
    status: Annotated[str, typer.Option(help="active, superseded, expired or all.")] = "active",
    kind: Annotated[str | None, typer.Option(help="Only cards of this kind.")] = None,
    q: Annotated[str | None, typer.Option("--query", "-q", help="Only cards that hold these words.")] = None,
    tenant: Tenant = "default",
    as_json: AsJson = False,
) -> None:
    """List a user's cards."""
    filters: dict[str, Any] = {"status": status, "kind": kind, "q": q, "limit": limits.PAGE_SIZE}
    with open_memory(tenant) as memory:
        page = memory.list_memories(user, **filters)
        cards = page.items
        while page.next_cursor:
            page = memory.list_memories(user, **filters, cursor=page.next_cursor)
            cards += page.items
    if as_json:
        print_json({"items": cards, "next_cursor": None})
    elif cards:
        print_table(
            ["Card", "Kind", "Said", "Id"], [(card_text(c), card_notes(c), c.valid_from.date(), c.id) for c in cards]
        )
    else:
        say("No cards.")
