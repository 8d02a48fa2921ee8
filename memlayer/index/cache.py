"""The snapshots of recently active users, checked against the user's version in SQL on every use. It only reads SQL."""

import threading
from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
import sqlalchemy as sa
from cachetools import LRUCache

from memlayer.arrays import Ints, Mask
from memlayer.index.encoding import Encoder
from memlayer.index.indexer import Indexer
from memlayer.index.snapshots import CardSnapshot, OpenDoubt, PassageSnapshot, Row, in_conversation_order
from memlayer.models.downloads import other_languages
from memlayer.storage import cards, events, passages, revisions, tables
from memlayer.storage.database import Database
from memlayer.storage.users import StoredUser

EMPTY_SNAPSHOT_BYTES = 8_000


class SnapshotCache:
    def __init__(self, database: Database, indexer: Indexer, encoder: Callable[[], Encoder], megabytes: int) -> None:
        self._database, self._indexer, self._encoder = database, indexer, encoder
        self._limit = megabytes * 2**20
        self._lock = threading.Lock()
        self._loading: WeakValueDictionary[tuple[str, str], threading.Lock] = WeakValueDictionary()
        # A snapshot larger than the whole cache takes all of it, rather than being read again for each request.
        self._snapshots: LRUCache[tuple[str, str], Any] = LRUCache(
            self._limit, lambda snapshot: min(EMPTY_SNAPSHOT_BYTES + snapshot.bytes, self._limit)
        )

    def cards(self, user: StoredUser) -> CardSnapshot:
        snapshot: CardSnapshot = self._current(user, "cards", user.card_version, self._read_cards)
        return snapshot

    def passages(self, user: StoredUser) -> PassageSnapshot:
        snapshot: PassageSnapshot = self._current(user, "passages", user.message_version, self._read_passages)
        return snapshot

    def doubts(self, user: StoredUser, snapshot: CardSnapshot, likely: Ints) -> Sequence[OpenDoubt]:
        """Confirming a card makes no new version, so they are read again if one is about a `likely` card."""
        known = snapshot.doubts
        if known is not None and {doubt.card for doubt in known}.isdisjoint(likely.tolist()):
            return known
        with self._database.read() as connection:
            rows = events.newest_doubts(connection, user)
        places = snapshot.places
        snapshot.doubts = [
            OpenDoubt(places[row.card_id], places[row.other_card_id], row.confidence)
            for row in rows
            if row.card_id in places and row.other_card_id in places
        ]
        return snapshot.doubts

    def forget(self, uid: str) -> None:
        with self._lock:
            self._snapshots.pop((uid, "cards"), None)
            self._snapshots.pop((uid, "passages"), None)

    def _current(self, user: StoredUser, kind: str, version: int, read: Callable[[StoredUser, Any], Any]) -> Any:
        """Requests that find the same snapshot outdated wait for one of them to read what changed.

        The user was read first, so the rows are at least as new as their version.
        """
        held = self._held(user, kind)
        if held and held.version >= version:
            return held
        with self._lock:
            loading = self._loading.setdefault((user.uid, kind), threading.Lock())
        with loading:
            held = self._held(user, kind)
            if held and held.version >= version:
                return held
            snapshot = read(user, held)
            with self._lock:
                self._snapshots[user.uid, kind] = snapshot
            return snapshot

    def _read_cards(self, user: StoredUser, earlier: CardSnapshot | None) -> CardSnapshot:
        with self._database.read() as connection:
            changed = cards.changed_since(connection, user, earlier.version if earlier else 0)
            rows = []
            if earlier:
                pks = np.array([card.pk for card in earlier.rows], np.int64)
                kept = _unchanged(connection, user, tables.cards, earlier.version, pks, changed)
                rows = list(compress(earlier.rows, kept.tolist()))
        rows += self._indexer.up_to_date(user, changed)
        rows.sort(key=lambda card: card.pk)
        snapshot = CardSnapshot(user.uid, user.card_version, rows, self._encoder().embedder.width, earlier)
        interim = self._encoder().card_spaces.interim
        snapshot.awaits_model = any(card.space == interim for card in rows)
        return snapshot

    def _read_passages(self, user: StoredUser, earlier: PassageSnapshot | None) -> PassageSnapshot:
        with self._database.read() as connection:
            changed = passages.changed_since(connection, user, earlier.version if earlier else 0)
        changed = self._indexer.up_to_date(user, changed)
        if earlier:
            with self._database.read() as connection:
                kept = _unchanged(connection, user, tables.passages, earlier.version, earlier.pks, changed)
            snapshot = earlier.updated(user.message_version, changed, kept)
            snapshot.awaits_model = earlier.awaits_model
        else:
            width = self._encoder().embedder.width
            snapshot = PassageSnapshot(user.uid, user.message_version, in_conversation_order(changed), width)
        interim = self._encoder().passage_spaces.interim
        snapshot.awaits_model |= any(passage.space == interim for passage in changed)
        return snapshot

    def _held(self, user: StoredUser, kind: str) -> Any:
        with self._lock:
            snapshot = self._snapshots.get((user.uid, kind))
        if snapshot and snapshot.awaits_model and other_languages.is_here:
            return None
        return snapshot


def _unchanged(
    connection: sa.Connection, user: StoredUser, table: sa.Table, version: int, pks: Ints, changed: Sequence[Row]
) -> Mask:
    """Which of the rows that were read at `version` are as they were.

    Counting the old rows shows whether any is gone, and is far quicker than listing them.
    """
    kept = ~np.isin(pks, [row.pk for row in changed])
    if revisions.count_up_to(connection, user, table, version) != np.count_nonzero(kept):
        kept &= np.isin(pks, revisions.pks(connection, user, table))
    return kept
