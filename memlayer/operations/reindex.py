"""Make every vector again from the text in SQL, and rebuild the index from them."""

from collections.abc import Iterator

from memlayer.runtime import Runtime
from memlayer.storage import cards, passages, users


def reindex(runtime: Runtime) -> Iterator[tuple[int, int]]:
    """Gives each user's counts of cards and passages as that user is finished."""
    with runtime.database.read() as connection:
        owners = users.everyone(connection)
    for owner in owners:
        with runtime.database.read() as connection:
            own_cards, own_passages = cards.where(connection, owner), passages.changed_since(connection, owner, 0)
        runtime.shelves.embed_cards(owner, own_cards)
        runtime.shelves.embed_passages(owner, own_passages)
        if runtime.index.keeps_copies:
            runtime.index.drop(owner.uid)
            runtime.sync_index(owner.pk, owner.uid)
        yield len(own_cards), len(own_passages)
