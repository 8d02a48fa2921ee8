"""Which cards were recalled lately. Kept in memory and saved in the background, so a recall never writes."""

import threading
from collections.abc import Iterable

from memlayer.storage.users import Owner


class UseLog:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._used: dict[int, tuple[Owner, set[int]]] = {}

    def note(self, owner: Owner, card_pks: Iterable[int]) -> None:
        with self._lock:
            self._used.setdefault(owner.pk, (owner, set()))[1].update(card_pks)

    def take(self) -> list[tuple[Owner, set[int]]]:
        with self._lock:
            taken, self._used = self._used, {}
        return list(taken.values())
