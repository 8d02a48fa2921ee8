"""The parts that one process shares among all its operations."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from queue import SimpleQueue
from typing import Any, Literal

import sqlalchemy as sa

from memlayer.arrays import Floats
from memlayer.extraction.facts import Extractor
from memlayer.extraction.llm import LlmExtractor
from memlayer.extraction.local import LocalExtractor
from memlayer.lazy import Lazy
from memlayer.llm import Llm
from memlayer.models.hub import BASE_MODELS
from memlayer.retrieval.cache import ShelfCache
from memlayer.retrieval.chroma import ChromaIndex
from memlayer.retrieval.encoding import Encoder
from memlayer.retrieval.indexes import ExactIndex, Index
from memlayer.retrieval.shelves import Shelf
from memlayer.retrieval.use import UseLog
from memlayer.settings import Settings
from memlayer.storage import chores, schema, users
from memlayer.storage.database import Database
from memlayer.storage.users import Owner, Scope
from memlayer.threads.asking import AskLog


class Runtime:
    """Models load on first use, so that listing cards or keys starts at once."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.llm = Llm(settings.llm_model, settings) if settings.llm_model else None
        self.extractor: Extractor = LlmExtractor(self.llm) if self.llm else LocalExtractor()
        self.index: Index = ChromaIndex(settings.chroma_url) if settings.chroma_url else ExactIndex()
        self.database = Database(settings)
        schema.migrate(self.database)
        self.encoder = Lazy(lambda: Encoder(settings.embedding_model))
        self.shelves = ShelfCache(self.database, self.encoder, settings.cache_megabytes)
        self.uses = UseLog()
        self.asks = AskLog()
        self.summary_calls: SimpleQueue[Literal["due", "stop"]] = SimpleQueue()  # to this process's summarizer
        self.runs_thread_jobs = False  # set by a `Memory` that keeps threads, which has no worker
        self.job_queued = threading.Event()  # wakes this process's worker; it polls for other processes' jobs

    def prepare(self) -> None:
        """Download what is missing and load what a recall needs, so that a fault shows at the start."""
        for model in BASE_MODELS.values():
            model.fetch()
        self.encoder().question("ready")

    def owner(self, scope: Scope) -> Owner | None:
        with self.database.read() as connection:
            return users.find(connection, scope)

    @contextmanager
    def writing(self, scope: Scope) -> Iterator[tuple[sa.Connection, Owner]]:
        """A transaction that holds the user's row, made if need be."""
        with self.database.write() as connection:
            yield connection, users.lock_or_create(connection, scope)

    def cosines(self, owner: Owner, shelf: Shelf[Any], vector: Floats) -> Floats:
        if self.index.keeps_copies and not shelf.indexed:
            self.sync_index(owner.pk, owner.uid, kinds=(shelf.kind,))
        return self.encoder().comparable(self.index.similarities(shelf, vector))

    def sync_index(self, owner_pk: int, uid: str, kinds: tuple[str, ...] = ("cards", "passages")) -> None:
        """Repeats until the user stands still, or a slow sync could put back a vector that was erased meanwhile."""
        self._note_copies()
        synced = None
        while (owner := self._owner_by_pk(owner_pk)) and (versions := _versions(owner, kinds)) != synced:
            for kind in kinds:
                shelf = self.shelves.cards(owner) if kind == "cards" else self.shelves.passages(owner)
                self.index.sync(shelf)
                shelf.indexed = True
            synced = versions
        if not owner:
            self.index.drop(uid)

    def _note_copies(self) -> None:
        with self.database.read() as connection:
            if chores.vectors_are_copied(connection):
                return
        with self.database.write() as connection:
            chores.note_vectors_copied(connection)

    def _owner_by_pk(self, pk: int) -> Owner | None:
        with self.database.read() as connection:
            return users.by_pk(connection, pk)


def _versions(owner: Owner, kinds: tuple[str, ...]) -> list[int]:
    return [owner.card_version if kind == "cards" else owner.message_version for kind in kinds]
