"""Set cards' words, dates and history as they would be had one of their transcripts never been posted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import sqlalchemy as sa

from memlayer.storage import cards, jobs
from memlayer.storage.cards import StoredCard, StoredSource
from memlayer.storage.tables import Record, card_events
from memlayer.storage.tables import cards as card_rows
from memlayer.storage.users import StoredUser
from memlayer.storage.vectors import OUTDATED
from memlayer.text.spans import blank
from memlayer.text.words import stems, words

SAYINGS = ("added", "merged")


@dataclass(frozen=True)
class Survivor:
    """A card that outlives a transcript."""

    before: StoredCard
    after: StoredCard
    dropped: list[Record]  # the history entries that the transcript made
    kept: list[Record]

    @property
    def is_reworded(self) -> bool:
        return self.after.text != self.before.text

    @property
    def lost_sources(self) -> list[StoredSource]:
        return [source for source in self.before.sources if source not in self.after.sources]


def survivor(connection: sa.Connection, card: StoredCard, transcript_id: str, added_it: bool) -> Survivor | None:
    """None for a card that goes: it was said nowhere else, and the user neither added, edited nor pinned it.

    `added_it` is whether one of the transcript's jobs made the card.
    """
    sayings = [event for event in _history(connection, card) if event.action in SAYINGS]
    others = [source for source in card.sources if source.transcript_id != transcript_id]
    dropped = _entries_for([source for source in card.sources if source not in others], sayings, added_it)
    kept = [event for event in sayings if event not in dropped]
    times = [event.at for event in kept] + [source.said_at for source in others]
    after = replace(card, sources=others)
    if times:
        after = replace(after, valid_from=min([*times, *filter(None, [card.valid_to])]))
    if card.edited or card.pinned:
        return Survivor(card, after, dropped, kept)
    text = None
    if times:
        text = _wording_without(card, after, kept)
    if text is None:
        return None
    return Survivor(card, replace(after, text=text), dropped, kept)


def changed_by(connection: sa.Connection, user: StoredUser, transcript_pk: int, action: str) -> set[str]:
    """The ids of the cards to which the transcript's jobs did this."""
    changes = [change for job in jobs.of_transcript(connection, user, transcript_pk) for change in job.changes]
    return {change["card_id"] for change in changes if change["action"] == action}


def learned_wordings(connection: sa.Connection, card: StoredCard) -> list[str]:
    """How the card was put when it was learned from its sources, and not as anyone wrote or edited it."""
    events = _history(connection, card)
    learned = _entries_for(card.sources, [event for event in events if event.action in SAYINGS], added_it=True)
    # Deleting a conversation may have put an edit's text into an earlier entry.
    edits = {event.text for event in events if event.action == "edited" and card.edited_at}
    return [event.text for event in learned if event.text not in edits]


def outlive(connection: sa.Connection, user: StoredUser, survivor: Survivor, revision: int) -> None:
    card = survivor.after
    _rewrite_history(connection, survivor.dropped, survivor.kept)
    cards.update(connection, user, card.pk, valid_from=card.valid_from, revision=revision)
    if survivor.is_reworded:
        cards.update(connection, user, card.pk, text=card.text, space=OUTDATED, vector=None, cue=None)
    for lost in {survivor.before.text, *(event.text for event in survivor.dropped)}:
        entries = card_events.update().where(card_events.c.card_pk == card.pk, card_events.c.text == lost)
        connection.execute(entries.values(text=_wording_for_history(card, lost)))
    if card.valid_from != survivor.before.valid_from:
        _move_succession(connection, user, card, revision)


def undo_endings(
    connection: sa.Connection, user: StoredUser, transcript_pk: int, deleted: Sequence[StoredCard], revision: int
) -> None:
    """Make current again what the transcript's facts had ended. Call it before their cards and its jobs go."""
    gone = {card.id: card for card in deleted}
    for card in cards.where(connection, user, card_rows.c.superseded_by.in_(gone)):
        # If a later conversation replaced the successor in turn, the card lasts until then.
        successor = gone[str(card.superseded_by)]
        while successor.superseded_by in gone:
            successor = gone[successor.superseded_by]
        until = successor.valid_to if successor.superseded_by else None
        _set_end(connection, user, card, until, successor.superseded_by, revision)
    ended_ids = changed_by(connection, user, transcript_pk, "end")
    for card in cards.where(connection, user, card_rows.c.id.in_(ended_ids), card_rows.c.superseded_by.is_(None)):
        if card.valid_to and not card.edited:
            _set_end(connection, user, card, None, None, revision)


def _set_end(
    connection: sa.Connection,
    user: StoredUser,
    card: StoredCard,
    at: datetime | None,
    successor_id: str | None,
    revision: int,
) -> None:
    cards.update(connection, user, card.pk, valid_to=at, superseded_by=successor_id, revision=revision)
    is_ending = card_events.c.action.in_(["superseded", "ended"]) & (card_events.c.at == card.valid_to)
    entry = is_ending & (card_events.c.card_pk == card.pk)
    if successor_id:
        connection.execute(card_events.update().where(entry).values(at=at, other_card_id=successor_id))
    else:
        connection.execute(card_events.delete().where(entry))


def _wording_without(card: StoredCard, after: StoredCard, kept: list[Record]) -> str | None:
    """The card's text, unless only the deleted transcript gave some of its words: then as it was put elsewhere."""
    quotes = [source.quote for source in after.sources]
    given = stems(" ".join(source.quote for source in card.sources if source not in after.sources))
    # A fact that was added by hand or imported has no quote, so its history entry stands for one.
    cited = _entries_for(after.sources, kept, added_it=False)
    uncited = [event.text for event in kept if event not in cited]
    lost = (stems(card.text) & given) - stems(" ".join([*quotes, *uncited]))
    if not lost:
        return card.text
    for text in [*(event.text for event in kept), *quotes]:
        if stems(text) & stems(card.text) and not lost <= stems(text):
            return text
    return None


def _wording_for_history(card: StoredCard, lost: str) -> str:
    """Words that were edited out are withheld from the remaining quotes only while the history shows them."""
    quoted = stems(" ".join(source.quote for source in card.sources))
    if not card.edited or (stems(lost) & quoted) <= stems(card.text):
        return card.text
    remaining = quoted | stems(card.text)
    return blank(lost, [(word.start, word.stop) for word in words(lost) if word.stem and word.stem not in remaining])


def _history(connection: sa.Connection, card: StoredCard) -> Sequence[Record]:
    query = card_events.select().where(card_events.c.card_pk == card.pk)
    return connection.execute(query.order_by(card_events.c.pk)).all()


def _entries_for(sources: Sequence[StoredSource], sayings: Sequence[Record], added_it: bool) -> list[Record]:
    """The history entry that each source made, which has its time.

    Imports and other conversations may have the very same time. Then the entry's action decides, and next its words.
    """
    found: list[Record] = []
    for source in sources:
        quoted = stems(source.quote)
        ranked = [
            ((event.action == "added") != added_it, len(stems(event.text) ^ quoted), place)
            for place, event in enumerate(sayings)
            if event.at == source.said_at and event not in found
        ]
        if ranked:
            found.append(sayings[min(ranked)[-1]])
    return [event for event in sayings if event in found]


def _rewrite_history(connection: sa.Connection, dropped: list[Record], kept: list[Record]) -> None:
    """If the entry that added the card is dropped, it stays at the head, and stands for the next saying if any."""
    if dropped and dropped[0].action == "added":
        if kept:
            connection.execute(card_events.update().where(card_events.c.pk == dropped[0].pk).values(at=kept[0].at))
        dropped = [*dropped[1:], *kept[:1]]
    connection.execute(card_events.delete().where(card_events.c.pk.in_([event.pk for event in dropped])))


def _move_succession(connection: sa.Connection, user: StoredUser, card: StoredCard, revision: int) -> None:
    """The cards that it ended now last until it was first said."""
    to = card.valid_from
    for ended in cards.where(connection, user, card_rows.c.superseded_by == card.id):
        if ended.valid_to and ended.valid_to < to:
            cards.update(connection, user, ended.pk, valid_to=to, revision=revision)
            for one, other in ((ended, card), (card, ended)):
                between = (card_events.c.card_pk == one.pk) & (card_events.c.other_card_id == other.id)
                connection.execute(
                    card_events.update().where(between, card_events.c.at == ended.valid_to).values(at=to)
                )
