"""Vector search within one user's shelf."""

from typing import Any, Protocol

from memlayer.arrays import Floats, dots
from memlayer.retrieval.shelves import Shelf


class Index(Protocol):
    keeps_copies: bool

    def similarities(self, shelf: Shelf[Any], query: Floats) -> Floats:
        """The cosine of each row to the query. Rows far from it may get an upper bound instead."""

    def sync(self, shelf: Shelf[Any]) -> None:
        """Hold this shelf's vectors, and no older ones."""

    def drop(self, uid: str) -> None:
        """Forget an erased user."""

    def check(self) -> None:
        """Raise `Unavailable` if the index cannot be reached."""


class ExactIndex:
    """A product with the shelf's own matrix: there is nothing to keep in step."""

    keeps_copies = False

    def similarities(self, shelf: Shelf[Any], query: Floats) -> Floats:
        return dots(query, shelf.vectors)

    def sync(self, shelf: Shelf[Any]) -> None:
        pass

    def drop(self, uid: str) -> None:
        pass

    def check(self) -> None:
        pass
