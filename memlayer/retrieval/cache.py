"""The shelves of recently active users, checked against the user's version in SQL on every use."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

from cachetools import LRUCache

from memlayer.retrieval.encoding import Encoder
from memlayer.retrieval.shelves import CardShelf, PassageShelf, Row, Shelf
from memlayer.storage import cards, passages, tables, users, vectors
from memlayer.storage.cards import StoredCard
from memlayer.storage.database import Database
from memlayer.storage.passages import StoredPassage
from memlayer.storage.users import Owner

EMPTY_SHELF_BYTES = 8_000
EMBEDDED_PER_COMMIT = 256


class ShelfCache:
    def __init__(self, database: Database, encoder: Callable[[], Encoder], megabytes: int) -> None:
        self._database, self._encoder = database, encoder
        self._limit = megabytes * 2**20
        self._lock = threading.Lock()
        # A shelf larger than the whole cache takes all of it, rather than being read again for each request.
        self._shelves: LRUCache[tuple[str, str], Any] = LRUCache(
            self._limit, lambda shelf: min(EMPTY_SHELF_BYTES + shelf.bytes, self._limit)
        )

    def ready_cards(self, owner: Owner) -> CardShelf | None:
        shelf: CardShelf | None = self._held(owner, "cards")
        return shelf if shelf and shelf.version >= owner.card_version else None

    def cards(self, owner: Owner) -> CardShelf:
        if shelf := self.ready_cards(owner):
            return shelf
        earlier = self._held(owner, "cards")
        rows = self._rows(owner, cards, earlier)
        while outdated := [row for row in rows if row.space != self._encoder().card_space]:
            self.embed_cards(owner, outdated)
            rows = self._rows(owner, cards, earlier)
        rows.sort(key=lambda card: card.pk)
        shelf = CardShelf(owner.uid, owner.card_version, rows, self._encoder().embedder.width, earlier)
        self._keep(shelf)
        return shelf

    def passages(self, owner: Owner) -> PassageShelf:
        earlier: PassageShelf | None = self._held(owner, "passages")
        if earlier and earlier.version >= owner.message_version:
            return earlier
        current = (None, self._encoder().passage_space)  # one that awaits its job is found by keyword meanwhile
        rows = self._rows(owner, passages, earlier)
        while outdated := [row for row in rows if row.space not in current]:
            self.embed_passages(owner, outdated)
            rows = self._rows(owner, passages, earlier)
        rows.sort(key=lambda passage: (passage.transcript_id, passage.position, passage.pk))
        shelf = PassageShelf(owner.uid, owner.message_version, rows, self._encoder().embedder.width, earlier)
        self._keep(shelf)
        return shelf

    def embed_cards(self, owner: Owner, rows: Sequence[StoredCard]) -> None:
        for start in range(0, len(rows), EMBEDDED_PER_COMMIT):
            some = rows[start : start + EMBEDDED_PER_COMMIT]
            self._save(owner, some, [card.columns() for card in self._encoder().cards([row.text for row in some])])

    def embed_passages(self, owner: Owner, rows: Sequence[StoredPassage]) -> None:
        for start in range(0, len(rows), EMBEDDED_PER_COMMIT):
            some = rows[start : start + EMBEDDED_PER_COMMIT]
            made = self._encoder().embedder.embed([row.text for row in some])
            self._save(
                owner, some, [{"vector": vectors.pack(one), "space": self._encoder().passage_space} for one in made]
            )

    def forget(self, uid: str) -> None:
        with self._lock:
            self._shelves.pop((uid, "cards"), None)
            self._shelves.pop((uid, "passages"), None)

    def _rows(self, owner: Owner, queries: Any, earlier: Shelf[Any] | None) -> list[Any]:
        """Read only what changed. The owner was read first, so the rows are at least as new as their version."""
        with self._database.read() as connection:
            changed: list[Any] = queries.changed_since(connection, owner, earlier.version if earlier else 0)
            if not earlier:
                return changed
            kept = queries.pks(connection, owner) - {row.pk for row in changed}
        return [row for row in earlier.rows if row.pk in kept] + changed

    def _save(self, owner: Owner, rows: Sequence[Row], columns: list[dict[str, Any]]) -> None:
        are_cards = isinstance(rows[0], StoredCard)
        with self._database.write() as connection:
            if users.by_pk(connection, owner.pk, lock=True):
                revision = users.bump(connection, owner, cards=are_cards, messages=not are_cards)
                for row, values in zip(rows, columns, strict=True):
                    vectors.save(
                        connection, owner, tables.cards if are_cards else tables.passages, row, revision, **values
                    )

    def _held(self, owner: Owner, kind: str) -> Any:
        with self._lock:
            return self._shelves.get((owner.uid, kind))

    def _keep(self, shelf: Shelf[Any]) -> None:
        with self._lock:
            self._shelves[shelf.uid, shelf.kind] = shelf
