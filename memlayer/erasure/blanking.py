"""Overwrite words in stored messages, and in all that was derived from them."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from memlayer import clock
from memlayer.storage import users
from memlayer.storage.cards import citing
from memlayer.storage.tables import (
    Record,
    Selection,
    card_events,
    cards,
    jobs,
    messages,
    passages,
    sources,
    thread_messages,
    threads,
    transcripts,
)
from memlayer.storage.transcripts import in_transcript
from memlayer.storage.users import StoredUser
from memlayer.storage.vectors import OUTDATED
from memlayer.text.spans import Span, blank

ROWS_AT_ONCE = 500
WITHHELD = ": (the rest was erased, as it may have quoted deleted words)."


def blank_messages(
    connection: sa.Connection, user: StoredUser, found: Iterable[tuple[Record, Sequence[Span]]], traces: set[bytes]
) -> int:
    """Blank spans of messages. Quotes are spans of the message, so they follow. Gives the new revision."""
    revision = users.bump(connection, user, cards=True, messages=True, erasure=True, traces=traces)
    for message, spans in found:
        rewrite(connection, messages, message, content=blank(message.content, spans))
        first, last = min(start for start, _ in spans), max(stop for _, stop in spans)
        touched = (passages.c.message_pk == message.pk) & (passages.c.stop > first) & (passages.c.start < last)
        connection.execute(passages.update().where(touched).values(vector=None, space=OUTDATED, revision=revision))
        connection.execute(cards.update().where(citing([message.pk])).values(revision=revision))
    return revision


def all_messages(connection: sa.Connection, user: StoredUser, transcript_pk: int | None = None) -> Iterator[Record]:
    own = messages.c.pk, messages.c.transcript_pk, messages.c.position, messages.c.role, messages.c.content
    query = sa.select(*own, messages.c.tokens, transcripts.c.id.label("transcript_id")).join(transcripts)
    if transcript_pk is None:
        chosen = messages.c.user_pk == user.pk
    else:
        chosen = in_transcript(user, transcript_pk)
    return _in_batches(connection, query.where(chosen), messages.c.pk)


def all_threads(connection: sa.Connection, user: StoredUser, transcript_pk: int | None = None) -> Sequence[Record]:
    query = threads.select().where(threads.c.user_pk == user.pk, _only(threads.c.transcript_pk, transcript_pk))
    return connection.execute(query).all()


def all_details(connection: sa.Connection, user: StoredUser, transcript_pk: int | None = None) -> Iterator[Record]:
    """The tool calls and attachments of the threads' messages."""
    query = sa.select(thread_messages, threads.c.transcript_pk, messages.c.role).join_from(thread_messages, threads)
    its_text = (messages.c.transcript_pk == threads.c.transcript_pk, messages.c.position == thread_messages.c.position)
    query = query.join(messages, sa.and_(*its_text))
    query = query.where(sa.cast(thread_messages.c.details, sa.Text) != "{}")
    for thread in all_threads(connection, user, transcript_pk):
        yield from _in_batches(connection, query.where(threads.c.pk == thread.pk), thread_messages.c.pk)


def titles(connection: sa.Connection, user: StoredUser, transcript_pk: int | None = None) -> Sequence[Record]:
    query = sa.select(transcripts.c.pk, transcripts.c.title).where(transcripts.c.title.is_not(None))
    chosen = query.where(transcripts.c.user_pk == user.pk, _only(transcripts.c.pk, transcript_pk))
    return connection.execute(chosen).all()


def rewrite(connection: sa.Connection, table: sa.Table, row: Record, **values: Any) -> None:
    """For a row that was read through its user."""
    connection.execute(table.update().where(table.c.pk == row.pk).values(values))


def drop_summary(connection: sa.Connection, thread: Record) -> None:
    """It is written again from the blanked messages: a summary may put the words in a way that nothing would find."""
    if thread.summarized_turns or thread.summary:
        rewrite(connection, threads, thread, summary="", summarized_turns=0, summary_due_at=clock.now())


def without_details(error: str) -> str:
    """What follows the colon may be an LLM provider quoting the prompt, cut and escaped beyond recognition."""
    if ": " not in error:
        return error
    return error.partition(": ")[0] + WITHHELD


def withhold_errors(connection: sa.Connection, user: StoredUser) -> None:
    """All of the user's, since a prompt holds cards from other conversations too."""
    for table, column in ((jobs, jobs.c.error), (threads, threads.c.summary_error)):
        query = sa.select(table.c.pk, column).where(table.c.user_pk == user.pk, column.is_not(None))
        for row in connection.execute(query).all():
            rewrite(connection, table, row, **{column.name: without_details(row[1])})


def drop_mentions(connection: sa.Connection, user: StoredUser, card_ids: Collection[str]) -> None:
    """Take deleted cards out of job records and other cards' histories. That a job deleted one stays on record."""
    own_cards = sa.select(cards.c.pk).where(cards.c.user_pk == user.pk)
    for card_id in card_ids:
        naming = card_events.c.card_pk.in_(own_cards) & (card_events.c.other_card_id == card_id)
        connection.execute(card_events.update().where(naming).values(other_card_id=None))
    query = sa.select(jobs.c.pk, jobs.c.changes).where(jobs.c.user_pk == user.pk)
    if len(card_ids) == 1:  # as is usual, and then only the records that name it need be parsed
        (card_id,) = card_ids
        query = query.where(sa.cast(jobs.c.changes, sa.Text).contains(json.dumps(card_id), autoescape=True))
    for job in _in_batches(connection, query, jobs.c.pk):
        kept = [change for change in job.changes if change["card_id"] not in card_ids or change["action"] == "delete"]
        if kept != job.changes:
            rewrite(connection, jobs, job, changes=kept)


def earlier_wordings(connection: sa.Connection, user: StoredUser) -> Sequence[Record]:
    """The history entries whose text is not their card's present one."""
    query = sa.select(card_events.c.pk, card_events.c.card_pk, card_events.c.text).join(cards)
    return connection.execute(query.where(cards.c.user_pk == user.pk, card_events.c.text != cards.c.text)).all()


def card_texts(connection: sa.Connection, user: StoredUser) -> dict[int, str]:
    """By each card's key. Far quicker than reading whole cards."""
    query = sa.select(cards.c.pk, cards.c.text).where(cards.c.user_pk == user.pk)
    return dict(connection.execute(query).all())


def quotes_of(connection: sa.Connection, message: Record) -> Sequence[Record]:
    """The spans that cards quote, of a message that was read through its user."""
    query = sa.select(sources.c.card_pk, sources.c.start, sources.c.stop).where(sources.c.message_pk == message.pk)
    return connection.execute(query).all()


def first_positions(connection: sa.Connection, user: StoredUser, message_pks: Collection[int]) -> dict[int, int]:
    """By the key of each transcript that holds some of the messages, the position of the first."""
    query = sa.select(messages.c.transcript_pk, sa.func.min(messages.c.position)).group_by(messages.c.transcript_pk)
    # The sum keeps SQLite to the primary key.
    chosen = query.where(messages.c.pk.in_(list(message_pks)), messages.c.user_pk + 0 == user.pk)
    return {row[0]: row[1] for row in connection.execute(chosen)}


def _only(column: sa.Column[int], transcript_pk: int | None) -> sa.ColumnElement[bool]:
    if transcript_pk is None:
        return sa.true()
    return column == transcript_pk


def _in_batches(connection: sa.Connection, query: Selection, key: sa.Column[int]) -> Iterator[Record]:
    """So that a long history is never in memory at once, and rows may be rewritten on the way."""
    after = 0
    while rows := connection.execute(query.where(key > after).order_by(key).limit(ROWS_AT_ONCE)).all():
        yield from rows
        after = rows[-1].pk
