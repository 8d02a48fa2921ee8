"""Store the newest exchange of a conversation that has no id, and whose history is resent on every turn.

A transcript's fingerprint is a keyed hash of the conversation up to the user's latest words. A request with that
fingerprint is a retry or a step of a tool loop; one whose previous request had it is the next turn.
"""

from collections.abc import Sequence

import sqlalchemy as sa

from memlayer import clock, limits
from memlayer.operations.ingest import RETRY_WINDOW_SECONDS, Post, add_messages, keyed_hash, message_digest
from memlayer.runtime import Runtime
from memlayer.storage import fingerprints, jobs, transcripts
from memlayer.storage.users import Owner, Scope, new_id
from memlayer.transcripts.exchange import Exchange
from memlayer.transcripts.message import Message


def store_exchange(runtime: Runtime, scope: Scope, exchange: Exchange, reply: str) -> None:
    """`reply` is empty if the assistant has not finished its answer."""
    answer = [Message(role="assistant", content=reply[: limits.MESSAGE_CHARS])] if reply.strip() else []
    with runtime.writing(scope) as (connection, owner):
        fingerprint = _fingerprint(owner, exchange.history + exchange.asked)
        # Many conversations open with the same words, so those are a retry only for a while.
        since = None if exchange.previous_request or exchange.midway else clock.after(-RETRY_WINDOW_SECONDS)
        if (transcript_pk := fingerprints.latest(connection, owner, fingerprint, since)) is None:
            _store_turn(connection, owner, exchange, answer, fingerprint)
        else:
            stored = transcripts.digests(connection, owner, transcript_pk)
            if answer and stored[-1] == message_digest(owner, exchange.asked[-1]):
                _append(connection, owner, transcript_pk, len(stored), answer)
    runtime.job_queued.set()


def _store_turn(
    connection: sa.Connection, owner: Owner, exchange: Exchange, answer: list[Message], fingerprint: str
) -> None:
    transcript_pk = fingerprints.latest(connection, owner, _fingerprint(owner, exchange.previous_request))
    stored = [] if transcript_pk is None else transcripts.digests(connection, owner, transcript_pk)
    new = exchange.asked + answer
    # Room is left for a question before the new messages, and for a late answer after them.
    if transcript_pk is None or len(stored) + len(new) + 2 > limits.MESSAGES_PER_TRANSCRIPT:
        transcript_pk, stored = transcripts.insert(connection, owner, new_id("chat"), None, clock.now()), []
    question = exchange.previous_reply
    if question and exchange.answers_a_question and [message_digest(owner, question)] != stored[-1:]:
        new = [question, *new]
    fingerprints.advance(connection, owner, transcript_pk, fingerprint)
    _append(connection, owner, transcript_pk, len(stored), new)


def _append(connection: sa.Connection, owner: Owner, transcript_pk: int, offset: int, new: list[Message]) -> None:
    digests = [message_digest(owner, message) for message in new]
    add_messages(connection, owner, transcript_pk, Post(new), digests, 0, offset)
    extracts = any(message.role == "user" for message in new)
    jobs.enqueue(connection, owner, transcript_pk, range(offset, offset + len(new)), extracts, None)


def _fingerprint(owner: Owner, messages: Sequence[Message]) -> str:
    parts = [part for message in messages for part in (message.role, message.name, message.content)]
    return keyed_hash(owner, ["exchange", *parts]).hex()
