"""Make the vectors of stored cards and passages, and save them."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from memlayer.index.encoding import Encoder
from memlayer.index.snapshots import Row
from memlayer.storage import tables, users, vectors
from memlayer.storage.cards import StoredCard
from memlayer.storage.database import Database
from memlayer.storage.passages import StoredPassage
from memlayer.storage.users import StoredUser

ROWS_PER_COMMIT = 256


class Indexer:
    def __init__(self, database: Database, encoder: Callable[[], Encoder]) -> None:
        self._database, self._encoder = database, encoder
        self._lock = threading.Lock()
        self._unsaved: list[tuple[StoredUser, Sequence[StoredCard | StoredPassage]]] = []

    def embed(self, user: StoredUser, rows: Sequence[Row]) -> None:
        """Make and save the rows' vectors now. For writers: jobs and `memlayer reindex`."""
        for batch in _batches(rows):
            self._save(user, self._embedded(batch))

    def up_to_date(self, user: StoredUser, rows: Sequence[Row]) -> list[Row]:
        """The rows, with new vectors where theirs are another model's or were erased.

        Ranking by such a vector would be wrong, and a reader must never wait for a writer. So the new ones are used
        from memory, and `save_pending` stores them in the background.
        """
        remade = {}
        for batch in _batches([row for row in rows if self._is_outdated(row)]):
            embedded = self._embedded(batch)
            remade.update({row.pk: row for row in embedded})
            with self._lock:
                self._unsaved.append((user, embedded))
        return [remade.get(row.pk, row) for row in rows]

    def save_pending(self) -> None:
        """A batch that fails is dropped: its rows stay outdated in SQL, and are made again when next read."""
        while True:
            with self._lock:
                if not self._unsaved:
                    return
                user, rows = self._unsaved.pop()
            self._save(user, rows)

    def _is_outdated(self, row: Row) -> bool:
        if isinstance(row, StoredCard):
            return not self._encoder().card_is_current(row.text, row.space)
        # A passage with no space awaits its job, and is found by keyword meanwhile.
        return row.space is not None and not self._encoder().passage_is_current(row.text, row.space)

    def _embedded(self, rows: Sequence[Row]) -> list[Row]:
        encoder, texts = self._encoder(), [row.text for row in rows]
        columns: list[dict[str, Any]]
        if isinstance(rows[0], StoredCard):
            columns = [card.columns() for card in encoder.cards(texts)]
        else:
            columns = [{"vector": vectors.pack(vector), "space": space} for vector, space in encoder.passages(texts)]
        return [replace(row, **values) for row, values in zip(rows, columns, strict=True)]

    def _save(self, user: StoredUser, rows: Sequence[StoredCard | StoredPassage]) -> None:
        are_cards = isinstance(rows[0], StoredCard)
        table = tables.cards if are_cards else tables.passages
        with self._database.write() as connection:
            if not users.by_pk(connection, user.pk, lock=True):
                return
            revision = users.bump(connection, user, cards=are_cards, messages=not are_cards)
            vectors.save(connection, user, table, rows, revision)


def _batches(rows: Sequence[Row]) -> list[Sequence[Row]]:
    return [rows[start : start + ROWS_PER_COMMIT] for start in range(0, len(rows), ROWS_PER_COMMIT)]
