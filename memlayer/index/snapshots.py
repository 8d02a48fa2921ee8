"""One user's cards or passages at one version, laid out in arrays for ranking."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar, Generic, Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from memlayer.arrays import Floats, Ints, Mask
from memlayer.index.categories import Category
from memlayer.index.keywords import term_ids
from memlayer.index.labels import LabelIndex, namespace_column
from memlayer.index.people import PeopleIndex
from memlayer.index.segments import Segments
from memlayer.models.needs import CUE_WIDTH
from memlayer.schema.access import PERSON_ROLES
from memlayer.storage.cards import StoredCard, StoredSource
from memlayer.storage.passages import StoredPassage
from memlayer.storage.vectors import unpack
from memlayer.text.english import WEEKDAY
from memlayer.text.periods import date_in_text
from memlayer.text.speakers import spoken_by

Row = TypeVar("Row", StoredCard, StoredPassage)
Columns = dict[str, NDArray[Any]]
Times = NDArray[np.float64]
ROW_OVERHEAD_BYTES = 1_200
ASKS = re.compile(r"\?")
ABOUT_SELF = re.compile(r"\b(?:I|[Mm]y|[Ww]e|[Oo]ur)\b")
OF_SOMEONE = re.compile(r"(?:He|She|His|Her)s?\b")  # such a card is of another person, even with no `about`
DATED = re.compile(rf"\b(?:yesterday|tomorrow|ago|last|next|recently|since|weekend|years|{WEEKDAY})\b", re.IGNORECASE)


class OpenDoubt(NamedTuple):
    """By their places: a card, and a later one that may have ended it."""

    card: int
    later: int
    confidence: float


class Snapshot(Generic[Row]):
    kind: ClassVar[Literal["cards", "passages"]]

    def __init__(
        self, uid: str, version: int, rows: Sequence[Row], width: int, segments: Segments, columns: Columns
    ) -> None:
        self.uid, self.version, self.width = uid, version, width
        self.rows: Sequence[Row] = rows
        self.segments, self.keywords = segments, segments.keywords
        self._columns = columns
        self.labels = LabelIndex(rows, columns["namespace"])
        self.awaits_model = False  # whether some vectors only stand in until a download ends
        self.indexed = False  # whether an outside index is known to hold these vectors
        self.bytes = 0  # about how much memory it takes

    def _count_bytes(self, vector_width: int, characters: int) -> None:
        """A vector is held twice: in float16 in its row, and in float32."""
        self.bytes = len(self.rows) * (ROW_OVERHEAD_BYTES + 6 * vector_width) + 8 * characters


class CardSnapshot(Snapshot[StoredCard]):
    kind = "cards"

    def __init__(
        self, uid: str, version: int, rows: Sequence[StoredCard], width: int, earlier: "CardSnapshot | None" = None
    ) -> None:
        """A row that is in an `earlier` snapshot is not read again."""
        terms, columns = earlier._laid_out_as(rows) if earlier else _lay_out_cards(rows, width)
        self._terms: list[Ints] = terms
        self.vectors: Floats = columns["vector"]
        super().__init__(uid, version, rows, width, Segments.of(self.vectors, terms), columns)
        self.doubts: Sequence[OpenDoubt] | None = None  # as last read
        self._naming: dict[Category, Mask] = {}
        self.cues: Floats = columns["cue"]
        self.valid_from: Times = columns["valid_from"]
        self.valid_to: Times = columns["valid_to"]
        self.expires_at: Times = columns["expires_at"]
        self.happened: Times = columns["happened"]
        self.fresh_at: Times = columns["fresh_at"]
        self.superseded: Mask = columns["superseded"]
        self.constraint: Mask = columns["constraint"]
        self.about_another: Mask = columns["about_another"]
        self.of_someone: Mask = columns["of_someone"]
        self.lengths: Floats = columns["terms"]
        self.kinds = columns["kind"]
        self.of_health, self.of_identity = self.kinds == "health", self.kinds == "identity"
        self.of_relationship = self.kinds == "relationship"
        self.standing = (self.kinds == "instruction") | columns["pinned"]
        names, self.speakers = np.unique(columns["speaker"], return_inverse=True)
        self.names: list[str] = names.tolist()
        self.places = {card.id: place for place, card in enumerate(rows)}
        self.successors = np.full(len(rows), -1, np.int64)
        for place in np.flatnonzero(self.superseded).tolist():
            self.successors[place] = self.places.get(rows[place].superseded_by or "", -1)
        self._count_bytes(width + CUE_WIDTH, int(columns["characters"].sum()))

    def _laid_out_as(self, rows: Sequence[StoredCard]) -> tuple[list[Ints], Columns]:
        """The terms and columns of those rows, of which only the ones that this snapshot lacks are read."""
        own = {id(card): place for place, card in enumerate(self.rows)}
        order = np.array([own.get(id(card), -1) for card in rows], np.int64)
        new = np.flatnonzero(order < 0)
        order[new] = len(self.rows) + np.arange(len(new))
        terms, columns = _lay_out_cards([rows[place] for place in new.tolist()], self.width)
        terms = self._terms + terms
        return [terms[at] for at in order.tolist()], _merged(self._columns, columns, order)

    def words(self, row: StoredCard) -> set[int]:
        return set(self._terms[self.places[row.id]].tolist())

    def naming(self, category: Category) -> Mask:
        """The cards with a word for one of its members."""
        if category not in self._naming:
            self._naming[category] = self.keywords.match(category.members).scores > 0
        return self._naming[category]

    @cached_property
    def people(self) -> PeopleIndex:
        return PeopleIndex(self.rows, self.keywords)

    @cached_property
    def quotes(self) -> dict[tuple[str, int], list[tuple[int, str]]]:
        """By a message's transcript and position, the places of its cards, each with the words that it came from."""
        found: dict[tuple[str, int], list[tuple[int, str]]] = {}
        for place, card in enumerate(self.rows):
            for source in card.sources:
                found.setdefault((source.transcript_id, source.position), []).append((place, source.quote))
        return found

    @cached_property
    def told_after(self) -> Ints:
        """For each card, the place of the one told just before it, in its message or the exchange before. Else -1."""
        firsts = sorted(
            (source.transcript_id, source.position, source.start, place)
            for place, card in enumerate(self.rows)
            for source in card.sources[:1]
        )
        found = np.full(len(self.rows), -1, np.int64)
        for (chat, position, _, place), (next_chat, next_position, _, next_place) in pairwise(firsts):
            if chat == next_chat and next_position - position <= 2:
                found[next_place] = place
        return found

    @cached_property
    def edited_away(self) -> set[int]:
        """The terms that cards had before they were edited, and have no more."""
        found: set[int] = set()
        for card in self.rows:
            for edit in card.edits:
                found |= set(term_ids(edit.text).tolist()) - self.words(card)
        return found

    def unexpired(self, now: datetime) -> Mask:
        return self.expires_at > now.timestamp()

    def still_true(self, now: datetime, as_of: datetime | None = None) -> Mask:
        """Neither superseded nor ended. Without `as_of`, a successor counts even if its message is dated ahead."""
        if as_of:
            return self.valid_to > as_of.timestamp()
        return np.asarray(~self.superseded & (self.valid_to > now.timestamp()))


class PassageSnapshot(Snapshot[StoredPassage]):
    """Its rows are in the order of their transcripts, so neighbours in a conversation are neighbours here."""

    kind = "passages"

    def __init__(
        self,
        uid: str,
        version: int,
        rows: Sequence[StoredPassage],
        width: int,
        laid_out: tuple[Segments, Columns] | None = None,
    ) -> None:
        segments, columns = laid_out or _lay_out_passages(rows, width)
        super().__init__(uid, version, rows, width, segments, columns)
        self.pks: Ints = columns["pk"]
        self.said_at: Times = columns["said_at"]
        self.transcripts = np.cumsum(np.diff(columns["transcript"], prepend=columns["transcript"][:1]) != 0)
        self.by_user: Mask = columns["by_user"]
        self.of_person: Mask = columns["of_person"]
        self.embedded: Mask = columns["embedded"]
        self.quotable: Mask = columns["quotable"]
        self.lengths: Floats = columns["length"]
        self.asks: Floats = columns["asks"]
        self.about_self: Floats = columns["about_self"]
        self.dated: Floats = columns["dated"]
        named = np.flatnonzero(columns["speaker"])
        firsts = named[np.unique(columns["speaker"][named], return_index=True)[1]]
        self.names = sorted(str(rows[place].name) for place in firsts)
        self._count_bytes(width, int(self.lengths.sum()))

    def place_of(self, source: StoredSource) -> int:
        """That of the passage in which a card's quote begins. -1 if it is gone, or has no vector yet."""
        message, reached = (source.transcript_id, source.position), 0
        for place in range(bisect_left(self.rows, (*message, 0), key=_conversation_order), len(self.rows)):
            passage = self.rows[place]
            if (passage.transcript_id, passage.position) != message:
                break
            reached += len(passage.text)
            if reached > source.start:
                return place if self.embedded[place] else -1
        return -1

    def said_by(self, names: Sequence[str]) -> Mask:
        return np.isin(self._columns["speaker"], [hash(name) for name in names])

    def updated(self, version: int, changed: Sequence[StoredPassage], kept: Mask) -> "PassageSnapshot":
        """A snapshot of the `kept` rows and the `changed` ones, of which only the latter are read."""
        changed = in_conversation_order(changed)
        segments, columns = _lay_out_passages(changed, self.width)
        places = [bisect_left(self.rows, _conversation_order(row), key=_conversation_order) for row in changed]
        rows = [*self.rows, *changed]
        order = np.insert(np.arange(len(self.rows)), places, np.arange(len(self.rows), len(rows)))
        order = order[np.concatenate([kept, np.ones(len(changed), bool)])[order]]
        # A row that only got its vector leaves an unused entry behind. Erased words must leave none.
        texts = {row.pk: row.text for row in changed}
        lost_words = any(texts.get(rows[place].pk) != rows[place].text for place in np.flatnonzero(~kept).tolist())
        segments = self.segments.merged(segments, order, keep_unused=not lost_words)
        laid_out = segments, _merged(self._columns, columns, order)
        return PassageSnapshot(self.uid, version, [rows[place] for place in order.tolist()], self.width, laid_out)


def in_conversation_order(passages: Iterable[StoredPassage]) -> list[StoredPassage]:
    return sorted(passages, key=_conversation_order)


def _conversation_order(passage: StoredPassage) -> tuple[str, int, int]:
    return passage.transcript_id, passage.position, passage.pk


def _lay_out_cards(cards: Sequence[StoredCard], width: int) -> tuple[list[Ints], Columns]:
    terms = [term_ids(spoken_by(card.speaker, card.text)) for card in cards]
    return terms, {
        "vector": unpack([card.vector for card in cards], width),
        "cue": unpack([card.cue for card in cards], CUE_WIDTH),
        "namespace": namespace_column(cards),
        "valid_from": seconds(card.valid_from for card in cards),
        "valid_to": seconds(card.valid_to for card in cards),
        "expires_at": seconds(card.expires_at for card in cards),
        "happened": seconds(date_in_text(card.text) or card.valid_from for card in cards),
        "fresh_at": seconds(max(card.last_said, card.used_at or card.valid_from) for card in cards),
        "superseded": np.array([bool(card.superseded_by) for card in cards], bool),
        "constraint": np.array([card.is_constraint for card in cards], bool),
        "pinned": np.array([card.pinned for card in cards], bool),
        "about_another": np.array([bool(card.about) for card in cards], bool),
        "of_someone": np.array([bool(OF_SOMEONE.match(card.text)) for card in cards], bool),
        "kind": np.array([card.kind for card in cards], str),
        "speaker": np.array([card.speaker or "" for card in cards], str),
        "terms": np.array([max(len(some), 1) for some in terms], np.float32),
        "characters": np.array([len(card.text) for card in cards], np.int64),
    }


def _merged(earlier: Columns, added: Columns, order: Ints) -> Columns:
    """`order` picks from the earlier rows followed by the added ones."""
    return {name: np.concatenate([earlier[name], column])[order] for name, column in added.items()}


def _lay_out_passages(rows: Sequence[StoredPassage], width: int) -> tuple[Segments, Columns]:
    columns: Columns = {
        "pk": np.array([row.pk for row in rows], np.int64),
        "namespace": namespace_column(rows),
        "said_at": seconds(row.occurred_at for row in rows),
        "transcript": np.array([hash(row.transcript_id) for row in rows], np.int64),
        "speaker": np.array([hash(row.name or "") for row in rows], np.int64),  # 0 for no name
        "by_user": np.array([row.role == "user" for row in rows], bool),
        "of_person": np.array([row.role in PERSON_ROLES for row in rows], bool),
        "embedded": np.array([row.space is not None for row in rows], bool),
        "quotable": np.array([row.quotable for row in rows], bool),
        "length": np.array([len(row.text) for row in rows], np.float32),
    }
    for name, pattern in {"asks": ASKS, "about_self": ABOUT_SELF, "dated": DATED}.items():
        columns[name] = np.array([bool(pattern.search(row.text)) for row in rows], np.float32)
    vectors = unpack([row.vector for row in rows], width)
    return Segments.of(vectors, [term_ids(row.text) for row in rows]), columns


def seconds(moments: Iterable[datetime | None]) -> Times:
    return np.array([moment.timestamp() if moment else np.inf for moment in moments], np.float64)
