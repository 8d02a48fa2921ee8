"""Short runs of the bytes that an erasure removes. If SQLite's file holds none of them, it need not be rewritten."""

import json
import re
from collections.abc import Iterable, Sequence

import sqlalchemy as sa

from memlayer.erasure import blanking
from memlayer.erasure.echoes import Echoes, Wordings
from memlayer.schema.messages import SYSTEM_ROLES
from memlayer.storage.cards import StoredCard
from memlayer.storage.tables import Selection, passages
from memlayer.storage.users import StoredUser
from memlayer.text.spans import Span

PIECE_BYTES = 32  # a stale copy of a row is often cut short, so a long text is looked for in pieces
LEAST_BYTES = 8  # less would be found in other people's text
CONTEXT_CHARS = 8
CODE = re.compile(r"\b(?=\w*\d)\w{6,}")


def pieces(text: str) -> set[bytes]:
    data = text.encode()
    starts = [*range(0, len(data) - PIECE_BYTES, PIECE_BYTES), max(0, len(data) - PIECE_BYTES)]
    found = {data[start : start + PIECE_BYTES] for start in starts}
    return {piece for piece in found if len(piece) >= LEAST_BYTES}


def of_spans(text: str, spans: Iterable[Span]) -> set[bytes]:
    """With a little of what surrounds each, which tells this "London" from anyone else's."""
    found: set[bytes] = set()
    for start, stop in spans:
        found |= pieces(text[max(0, start - CONTEXT_CHARS) : stop + CONTEXT_CHARS]) or {text.encode()}
        found |= {code.encode() for code in CODE.findall(text[start:stop])}
    return found


def of_facts(facts: Sequence[Wordings], deleted: Sequence[StoredCard], echoes: Echoes) -> set[bytes]:
    found = {vector[:PIECE_BYTES] for card in deleted for vector in (card.vector, card.cue) if vector}
    for fact in facts:
        for text in (*fact.texts, *fact.quotes):
            found |= pieces(text) | {text[slice(*span)].encode() for span in echoes.identifiers(text)}
    return found


def of_vectors(connection: sa.Connection, message_pks: Sequence[int] | Selection) -> set[bytes]:
    query = sa.select(passages.c.vector).where(passages.c.message_pk.in_(message_pks))
    return {vector[:PIECE_BYTES] for vector in connection.scalars(query) if vector}


def of_transcript(connection: sa.Connection, user: StoredUser, transcript_pk: int) -> set[bytes]:
    """An application's system prompt is left out, as every other conversation has it too."""
    messages = list(blanking.all_messages(connection, user, transcript_pk))
    texts = [message.content for message in messages if message.role not in SYSTEM_ROLES]
    texts += [json.dumps(row.details) for row in blanking.all_details(connection, user, transcript_pk)]
    texts += [row.title for row in blanking.titles(connection, user, transcript_pk)]
    for thread in blanking.all_threads(connection, user, transcript_pk):
        texts += [thread.summary, json.dumps(thread.state)]
    found = of_vectors(connection, [message.pk for message in messages])
    for text in texts:
        found |= pieces(text) | {code.encode() for code in CODE.findall(text)}
    return found
