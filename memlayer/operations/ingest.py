"""Store a transcript's new messages and their job, in one commit."""

import hmac
import json
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from memlayer import clock
from memlayer.erasing.codes import without_secrets_or_echoes
from memlayer.errors import Conflict
from memlayer.operations.scrubbing import scrub_echoes
from memlayer.runtime import Runtime
from memlayer.storage import archive, jobs, passages, threads, transcripts, users
from memlayer.storage.users import Owner, Scope
from memlayer.tokens import TOKENS_AROUND_A_MESSAGE, estimate_tokens
from memlayer.transcripts import reposts, spans
from memlayer.transcripts.message import SYSTEM_ROLES, Message
from memlayer.values import Job

RETRY_WINDOW_SECONDS = 600


@dataclass(frozen=True)
class Post:
    messages: Sequence[Message]
    transcript_id: str | None = None
    occurred_at: datetime | None = None
    ttl_seconds: float | None = None
    extract: bool = True


def ingest(runtime: Runtime, scope: Scope, post: Post) -> Job:
    with runtime.writing(scope) as (connection, owner):
        job = store_post(connection, owner, post)
    runtime.job_queued.set()
    return job


def store_post(connection: sa.Connection, owner: Owner, post: Post) -> Job:
    """Gives the job for the messages that no job has covered, or the transcript's latest job if there are none."""
    digests = [message_digest(owner, message) for message in post.messages]
    transcript_pk = _transcript(connection, owner, post, digests)
    stored = transcripts.digests(connection, owner, transcript_pk)
    _refuse_rewriting(with_recognised(connection, owner, transcript_pk, stored, post), digests)
    earlier_jobs = jobs.of_transcript(connection, owner, transcript_pk)
    if len(digests) > len(stored):
        add_messages(connection, owner, transcript_pk, post, digests, len(stored))
    # Messages that were stored for search alone are still to be read.
    done = max((job.stop_position for job in earlier_jobs if job.extracts or not post.extract), default=0)
    positions = range(done, len(digests))
    if earlier_jobs and not positions:
        return jobs.shown(earlier_jobs[-1])
    jobs.enqueue(connection, owner, transcript_pk, positions, post.extract, clock.expiry(post.ttl_seconds))
    return jobs.shown(jobs.of_transcript(connection, owner, transcript_pk)[-1])


def add_messages(
    connection: sa.Connection,
    owner: Owner,
    transcript_pk: int,
    post: Post,
    digests: list[bytes],
    first: int,
    offset: int = 0,
) -> None:
    """Adds the post's messages from `first` on. `offset` counts the stored messages that the post leaves out."""
    posted_at = post.occurred_at or clock.now()
    new = post.messages[first:]
    contents, new_secrets = without_secrets_or_echoes([message.content for message in post.messages], first)
    if first or offset:  # the assistant may have suggested the password before the user called it one
        scrub_echoes(connection, owner, transcript_pk, new_secrets)
    costs = [estimate_tokens(content) + TOKENS_AROUND_A_MESSAGE for content in contents]
    rows = [
        {"position": offset + position, "role": message.role, "name": message.name, "content": content, "tokens": cost}
        | {"occurred_at": message.occurred_at or posted_at, "digest": digests[position]}
        for position, (message, content, cost) in enumerate(zip(new, contents, costs, strict=True), first)
    ]
    message_pks = transcripts.add_messages(connection, owner, transcript_pk, rows)
    searchable = [
        (message_pk, span)
        for message_pk, message, content in zip(message_pks, new, contents, strict=True)
        if message.role not in SYSTEM_ROLES
        for span in spans.passages(content)
    ]
    passages.insert(connection, owner, users.bump(connection, owner, messages=True, tokens=sum(costs)), searchable)


def _transcript(connection: sa.Connection, owner: Owner, post: Post, digests: list[bytes]) -> int:
    transcript_id, fingerprint = post.transcript_id, None
    if transcript_id is None:
        times = [post.occurred_at, *(message.occurred_at for message in post.messages)]
        fingerprint = keyed_hash(owner, [b"".join(digests).hex(), *map(str, times)]).hex()[:20]
        since = None if any(times) else clock.after(-RETRY_WINDOW_SECONDS)
        transcript_id = transcripts.id_by_fingerprint(connection, owner, fingerprint, since)
        transcript_id = transcript_id or _imported_id(connection, owner, post, since)
        transcript_id = transcript_id or f"chat_{fingerprint if any(times) else secrets.token_hex(10)}"
    if found := transcripts.find(connection, owner, transcript_id):
        _refuse_thread(connection, owner, found.pk)
        return int(found.pk)
    began = post.occurred_at or post.messages[0].occurred_at or clock.now()
    return transcripts.insert(connection, owner, transcript_id, fingerprint, began)


def _imported_id(connection: sa.Connection, owner: Owner, post: Post, since: datetime | None) -> str | None:
    """The id of an imported transcript that was first posted with these messages and times, and with no id."""
    for found in archive.with_fingerprint(connection, owner, reposts.outline(post.messages)):
        pairs = zip(transcripts.read_messages(connection, owner, found.pk), post.messages, strict=False)
        if (since is None or found.created_at >= since) and all(
            reposts.alike(old, new) and (new.occurred_at or post.occurred_at) in (None, old.occurred_at)
            for old, new in pairs
        ):
            return str(found.id)
    return None


def with_recognised(
    connection: sa.Connection, owner: Owner, transcript_pk: int, stored: list[bytes], post: Post
) -> list[bytes]:
    """The stored digests, with the posted message's own for each that was imported with blanks and is like it."""
    if reposts.NO_DIGEST not in stored:
        return stored
    rows = zip(stored, transcripts.read_messages(connection, owner, transcript_pk), post.messages, strict=False)
    return [
        message_digest(owner, new) if digest == reposts.NO_DIGEST and reposts.alike(old, new) else digest
        for digest, old, new in rows
    ]


def _refuse_thread(connection: sa.Connection, owner: Owner, transcript_pk: int) -> None:
    if threads.holds_transcript(connection, owner, transcript_pk):
        raise Conflict(
            "This transcript_id is a thread's. Add to it by POST /threads/{id}/messages, or use another transcript_id.",
            "transcript_id",
        )


def _refuse_rewriting(stored: list[bytes], posted: list[bytes]) -> None:
    for position, (old, new) in enumerate(zip(stored, posted, strict=False)):
        if old != new:
            raise Conflict(
                f"Message {position} differs from the one stored under this transcript_id. Send the stored messages "
                "followed by the new ones, use another transcript_id, or delete the transcript first.",
                "transcript_id",
            )


def message_digest(owner: Owner, message: Message) -> bytes:
    return keyed_hash(owner, [message.role, message.name, message.content])


def keyed_hash(owner: Owner, parts: list[str | None]) -> bytes:
    return hmac.digest(owner.hash_key, json.dumps(parts).encode(), "sha256")[:16]
