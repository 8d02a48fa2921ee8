"""Find the words of deleted facts, or secrets, in what a user has stored; then blank them.

Finding only reads, so it can be shown as a dry run, and need not hold up writers.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import sqlalchemy as sa

from memlayer.erasure import blanking, history, replies, traces
from memlayer.erasure.echoes import Echoes, Wordings
from memlayer.erasure.identifiers import secret_pattern
from memlayer.erasure.payloads import Blanker, find_nothing
from memlayer.schema.access import PERSON_ROLES
from memlayer.schema.fields import Access
from memlayer.schema.messages import SYSTEM_ROLES
from memlayer.storage import tables
from memlayer.storage.cards import StoredCard
from memlayer.storage.tables import Record
from memlayer.storage.users import StoredUser
from memlayer.text.spans import BLANK, Span, blank
from memlayer.text.words import stems, words

LEAD_MESSAGES = 6  # a fact may take its subject from the messages just before it
LEFT_ALONE = Blanker(find_nothing)


class BlankedMessage(NamedTuple):
    row: Record
    spans: list[Span]


@dataclass
class Scrub:
    """What to blank. State, summaries and titles change with no new version, so they are searched when blanking."""

    blanker_for: Callable[[int, int | None, str], Blanker]  # by a transcript's key, a position in it if any, and a role
    for_state: Blanker
    transcript_pk: int | None = None  # if only one is concerned
    messages: list[BlankedMessage] = field(default_factory=list)
    details: list[tuple[Record, Any]] = field(default_factory=list)
    wordings: list[tuple[Record, str]] = field(default_factory=list)  # in other cards' histories
    traces: set[bytes] = field(default_factory=set)
    hashes: list[replies.FactHash] = field(default_factory=list)


def find_facts(
    connection: sa.Connection,
    user: StoredUser,
    deleted: Sequence[StoredCard],
    surviving: Mapping[int, str],
    access: Access,
    skipped_transcript_pk: int | None = None,
) -> Scrub:
    """The passages that stated the deleted cards, and their echoes. `surviving` has the other cards' texts, by key.

    A person can write any card, so theirs reach no system message or state. They reach tools only in the conversations
    that stated the cards, and only with what was learned there.
    """
    earlier = blanking.earlier_wordings(connection, user)
    facts, remembered = [_wordings(card, earlier) for card in deleted], list(surviving.values())
    echoes = in_tools = Echoes(facts, remembered)
    if access == "person":
        in_tools = Echoes([_as_learned(connection, card) for card in deleted], remembered)
    stated = _by_message(deleted)
    begins = blanking.first_positions(connection, user, stated)

    def blanker_for(transcript_pk: int, position: int | None, role: str) -> Blanker:
        chosen = echoes
        if access == "person" and role not in PERSON_ROLES:
            if role in SYSTEM_ROLES or transcript_pk not in begins:
                return LEFT_ALONE
            chosen = in_tools
        if transcript_pk in begins and (position is None or position >= begins[transcript_pk] - LEAD_MESSAGES):
            return Blanker(chosen.nearby, chosen.codes)
        return Blanker(chosen.elsewhere, chosen.identifiers)

    scrub = Scrub(blanker_for, LEFT_ALONE, hashes=replies.hashes_of(user, facts, access))
    if access == "agent":
        scrub.for_state = Blanker(echoes.elsewhere, echoes.identifiers)
    scrub.traces = traces.of_facts(facts, deleted, echoes)
    if not deleted:
        return scrub
    for message in blanking.all_messages(connection, user):
        if message.transcript_pk == skipped_transcript_pk:
            continue
        spans = blanker_for(message.transcript_pk, message.position, message.role).spans(message.content)
        spans += stated.get(message.pk, [])
        if not spans:
            continue
        kept = [quote for quote in blanking.quotes_of(connection, message) if quote.card_pk in surviving]
        for quote in kept:
            spans = _sparing(message.content, spans, quote, surviving[quote.card_pk])
        if kept:
            spans += echoes.codes(message.content)
        if spans:
            scrub.messages.append(BlankedMessage(message, spans))
    gone = {card.pk for card in deleted}
    for event in earlier:
        spans = echoes.elsewhere(event.text)
        if spans and event.card_pk not in gone:
            scrub.wordings.append((event, blank(event.text, spans)))
    _find_in_details(connection, user, scrub)
    return scrub


def scrub_echoes(connection: sa.Connection, user: StoredUser, transcript_pk: int, secrets: Iterable[str]) -> None:
    """Blank the secrets wherever the transcript repeats them."""
    pattern = secret_pattern(secret for secret in secrets if BLANK not in secret)

    def find(text: str) -> list[Span]:
        return [match.span() for match in pattern.finditer(text)]

    blanker = Blanker(find, find)
    scrub = Scrub(lambda *_: blanker, blanker, transcript_pk)
    for message in blanking.all_messages(connection, user, transcript_pk):
        spans = find(message.content)
        if spans:
            scrub.messages.append(BlankedMessage(message, spans))
    _find_in_details(connection, user, scrub)
    changed = _blank_beside_messages(connection, user, scrub)
    if changed or scrub.messages:
        _blank_messages(connection, user, scrub)


def apply(connection: sa.Connection, user: StoredUser, scrub: Scrub) -> int:
    """For a user whose row is locked, and whose cards and messages are as they were found. Gives the revision."""
    _blank_beside_messages(connection, user, scrub)
    return _blank_messages(connection, user, scrub)


def _wordings(card: StoredCard, earlier: Sequence[Record]) -> Wordings:
    texts = {card.text, *(event.text for event in earlier if event.card_pk == card.pk)}
    return Wordings(list(texts), [source.quote for source in card.sources])


def _as_learned(connection: sa.Connection, card: StoredCard) -> Wordings:
    return Wordings(history.learned_wordings(connection, card), [source.quote for source in card.sources])


def _by_message(some: Iterable[StoredCard]) -> dict[int, list[Span]]:
    cited = defaultdict(list)
    for card in some:
        for source in card.sources:
            cited[source.message_pk].append((source.start, source.stop))
    return cited


def _sparing(content: str, spans: list[Span], quote: Record, card_text: str) -> list[Span]:
    """One sentence can source two cards. The survivor's quote loses only the words that are not its own."""
    own, at = stems(card_text), quote.start
    others = [word for word in words(content[at : quote.stop]) if word.stem and word.stem not in own]
    allowed = [(0, at), *((at + word.start, at + word.stop) for word in others), (quote.stop, len(content))]
    overlaps = [(max(start, first), min(stop, last)) for start, stop in spans for first, last in allowed]
    return [(start, stop) for start, stop in overlaps if start < stop]


def _find_in_details(connection: sa.Connection, user: StoredUser, scrub: Scrub) -> None:
    for row in blanking.all_details(connection, user, scrub.transcript_pk):
        details, role = row.details, row.role
        if role in PERSON_ROLES:  # a person sees its attachments, and the rest is the application's
            details, role = scrub.blanker_for(row.transcript_pk, row.position, role).attachments(details), "tool"
        details = scrub.blanker_for(row.transcript_pk, row.position, role).details(details)
        if details != row.details:
            scrub.details.append((row, details))


def _blank_messages(connection: sa.Connection, user: StoredUser, scrub: Scrub) -> int:
    for message, spans in scrub.messages:
        scrub.traces |= traces.of_spans(message.content, spans)
    scrub.traces |= traces.of_vectors(connection, [message.pk for message, _ in scrub.messages])
    return blanking.blank_messages(connection, user, scrub.messages, scrub.traces)


def _blank_beside_messages(connection: sa.Connection, user: StoredUser, scrub: Scrub) -> bool:
    """Tool calls, earlier wordings, titles, state and summaries. True if any was changed."""
    rewrites = [(tables.thread_messages.c.details, row, details) for row, details in scrub.details]
    rewrites += [(tables.card_events.c.text, row, text) for row, text in scrub.wordings]
    for row in blanking.titles(connection, user, scrub.transcript_pk):
        rewrites.append((tables.transcripts.c.title, row, scrub.blanker_for(row.pk, None, "user").data(row.title)))
    touched = {message.transcript_pk for message, _ in scrub.messages}
    changed = False
    for thread in blanking.all_threads(connection, user, scrub.transcript_pk):
        rewrites.append((tables.threads.c.state, thread, scrub.for_state.data(thread.state)))
        if scrub.hashes and (thread.transcript_pk in touched or thread.finish_at):  # a live one may have recalled it
            replies.remember_hashes(connection, user, thread, scrub.hashes)
        in_summary = scrub.blanker_for(thread.transcript_pk, None, "assistant")
        if thread.transcript_pk in touched or in_summary.spans(thread.summary):
            blanking.drop_summary(connection, thread)
            scrub.traces |= traces.pieces(thread.summary)
            changed = True
    for column, row, after in rewrites:
        before = getattr(row, column.name)
        if after != before:
            blanking.rewrite(connection, column.table, row, **{column.name: after})
            if not isinstance(before, str):
                before = json.dumps(before)
            scrub.traces |= traces.pieces(before)
            changed = True
    return changed
