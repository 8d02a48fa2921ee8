"""Store a transcript's new messages and their job, in one commit."""

import hmac
import json
import secrets
from collections.abc import Sequence
from datetime import UTC, datetime

import sqlalchemy as sa

from memlayer import clock
from memlayer.erasure import blanking, tombstones
from memlayer.erasure.resent import without_erased
from memlayer.ingest import reposts
from memlayer.ingest.secrets import Echoes, blank_secrets
from memlayer.schema.errors import Conflict
from memlayer.schema.fields import offset_minutes
from memlayer.schema.messages import SYSTEM_ROLES, Message
from memlayer.schema.requests.transcripts import IngestRequest
from memlayer.schema.results import Job
from memlayer.schema.scope import Scope
from memlayer.storage import archive, jobs, passages, threads, transcripts, users
from memlayer.storage.store import Store
from memlayer.storage.users import StoredUser
from memlayer.text import spans
from memlayer.text.secrets import without_secrets
from memlayer.text.tokens import TOKENS_AROUND_A_MESSAGE, estimate_tokens

RETRY_WINDOW_SECONDS = 600
STAYS_DELETED = (
    "The first {} messages are a conversation that was deleted, so their text was not stored again. To store them, "
    "use another transcript_id."
)


def ingest(store: Store, scope: Scope, request: IngestRequest) -> Job:
    with store.writing(scope) as (connection, user):
        job = store_transcript(connection, user, request, resent=True)
    store.job_queued.set()
    return job


def store_transcript(connection: sa.Connection, user: StoredUser, request: IngestRequest, resent: bool = False) -> Job:
    """Gives the job for the messages that no job has covered, or the transcript's latest job if there are none.

    With `resent`, the messages may be an agent's whole history, and a deleted conversation among them stays deleted.
    """
    messages, warnings = request.messages, []
    transcript_pk, stored, stored_digest = _transcript(connection, user, request)
    opening_digest, whole_digest = _posted_digests(user, messages, stored)
    # An agent posts its whole history after every turn. One hash shows that it is as before; if not, find out why.
    if stored and opening_digest != stored_digest:
        _refuse_rewriting(connection, user, transcript_pk, request)
    if resent and request.transcript_id and not stored:
        stored = _keep_deleted(connection, user, transcript_pk, request.transcript_id, request)
        if stored:
            warnings.append(STAYS_DELETED.format(stored))
    if len(messages) > stored:
        new = messages[stored:]
        digests = _digests(user, new)
        if stored:
            new = without_erased(connection, user, transcript_pk, lambda position, _: messages[position].content, new)
        add_messages(connection, user, transcript_pk, new, digests, offset=stored, occurred_at=request.occurred_at)
        transcripts.update(connection, user, transcript_pk, posted_digest=whole_digest)
    if request.title is not None:
        _set_title(connection, user, transcript_pk, without_secrets(request.title), is_new=not stored)
    # Messages that were stored for search alone are still to be read.
    covering = jobs.latest(connection, user, transcript_pk, request.extract)
    positions = range(covering.stop_position if covering else 0, len(messages))
    if positions:
        expires_at = clock.expiry(request.ttl_seconds)
        jobs.enqueue(connection, user, transcript_pk, positions, request.extract, expires_at, request.kinds, warnings)
    job = jobs.latest(connection, user, transcript_pk)
    assert job  # a request has messages, so it made a job or one covers them
    return jobs.shown(job)


def add_messages(
    connection: sa.Connection,
    user: StoredUser,
    transcript_pk: int,
    messages: Sequence[Message],
    digests: list[bytes],
    *,
    offset: int = 0,
    occurred_at: datetime | None = None,
) -> Echoes:
    """`offset` counts the stored messages that come before these.

    Gives what finds the conversation's secrets in anything else that is stored with them.
    """
    posted_at = occurred_at or clock.now()
    contents, blanked, echoes = blank_secrets(connection, user, transcript_pk, messages, offset)
    costs = [estimate_tokens(content) + TOKENS_AROUND_A_MESSAGE for content in contents]
    rows = []
    for position, (message, content, cost) in enumerate(zip(messages, contents, costs, strict=True)):
        said_at = message.occurred_at or posted_at
        row = {"position": offset + position, "role": message.role, "name": message.name, "content": content}
        when = {"occurred_at": said_at, "utc_offset_minutes": offset_minutes(said_at)}
        hashes = {"digest": digests[position], "secrets": blanked[position] or None}
        rows.append({**row, **when, **hashes, "tokens": cost})
    message_pks = transcripts.add_messages(connection, user, transcript_pk, rows)
    searchable = [
        (message_pk, span)
        for message_pk, message, content in zip(message_pks, messages, contents, strict=True)
        if message.role not in SYSTEM_ROLES
        for span in spans.passages(content)
    ]
    passages.insert(connection, user, users.bump(connection, user, messages=True, tokens=sum(costs)), searchable)
    return echoes


def _keep_deleted(
    connection: sa.Connection, user: StoredUser, transcript_pk: int, transcript_id: str, request: IngestRequest
) -> int:
    """If the messages open with a deleted conversation, store blanks to keep the later ones in their places."""
    digests = _digests(user, request.messages)
    count = tombstones.deleted_opening(connection, user, transcript_id, digests)
    if count:
        blanks = [one.model_copy(update={"content": spans.BLANK}) for one in request.messages[:count]]
        add_messages(connection, user, transcript_pk, blanks, digests, occurred_at=request.occurred_at)
    return count


def _transcript(connection: sa.Connection, user: StoredUser, request: IngestRequest) -> tuple[int, int, bytes | None]:
    """The transcript's key, how many messages it has, and its `posted_digest`. It is made if need be."""
    transcript_id, fingerprint = request.transcript_id, None
    if transcript_id is None:
        transcript_id, fingerprint = _derived_id(connection, user, request)
    found = transcripts.as_posted(connection, user, transcript_id)
    if not found:
        began = request.occurred_at or request.messages[0].occurred_at or clock.now()
        transcript_pk = transcripts.insert(
            connection,
            user,
            transcript_id,
            fingerprint,
            began,
            namespace=request.namespace,
            metadata=request.metadata or {},
        )
        return transcript_pk, 0, None
    _refuse_thread(connection, user, found.pk)
    transcripts.check_namespace(found, request.namespace, "transcript_id")
    transcripts.replace_metadata(connection, user, found.pk, request.metadata)
    return found.pk, found.message_count, found.posted_digest


def _set_title(connection: sa.Connection, user: StoredUser, transcript_pk: int, title: str, is_new: bool) -> None:
    """Once the title or the opening message is erased or expired, a title that is sent may hold those words."""
    if not is_new:
        stored = [row.title for row in blanking.titles(connection, user, transcript_pk)]
        if title in stored or spans.BLANK in "".join(stored):
            return
        opening = next(blanking.all_messages(connection, user, transcript_pk))
        has_expired = not opening.tokens  # retention leaves a message only what cards quote
        if has_expired or set("".join(opening.content.split())) == {spans.BLANK}:
            return
    transcripts.update(connection, user, transcript_pk, title=title)


def _derived_id(connection: sa.Connection, user: StoredUser, request: IngestRequest) -> tuple[str, str]:
    """The id and the fingerprint of a conversation that came with no id."""
    times = [request.occurred_at, *(message.occurred_at for message in request.messages)]
    parts: list[str | None] = [b"".join(_digests(user, request.messages)).hex(), *map(time_key, times)]
    if request.namespace:
        parts.append(request.namespace)
    fingerprint = keyed_hash(user, parts).hex()[:20]
    since = None if any(times) else clock.after(-RETRY_WINDOW_SECONDS)
    known = transcripts.id_by_fingerprint(connection, user, fingerprint, since)
    known = known or _imported_id(connection, user, request, since)
    if any(times):
        return known or f"chat_{fingerprint}", fingerprint
    return known or f"chat_{secrets.token_hex(10)}", fingerprint


def time_key(moment: datetime | None) -> str:
    """A time as it goes into a hash: the same at any offset."""
    return str(moment and moment.astimezone(UTC))


def _imported_id(
    connection: sa.Connection, user: StoredUser, request: IngestRequest, since: datetime | None
) -> str | None:
    """The id of an imported transcript that was first posted with these messages and times, and with no id."""
    for found in archive.with_fingerprint(connection, user, reposts.outline(request.messages)):
        pairs = zip(transcripts.read_messages(connection, user, found.pk), request.messages, strict=False)
        is_recent = since is None or found.created_at >= since
        if (
            is_recent
            and found.namespace == request.namespace
            and all(
                reposts.alike(old, new) and (new.occurred_at or request.occurred_at) in (None, old.occurred_at)
                for old, new in pairs
            )
        ):
            return str(found.id)
    return None


def with_recognised(
    connection: sa.Connection, user: StoredUser, transcript_pk: int, stored: list[bytes], request: IngestRequest
) -> list[bytes]:
    """The stored digests, with the posted message's own for each that was imported with blanks and is like it."""
    if reposts.NO_DIGEST not in stored:
        return stored
    rows = zip(stored, transcripts.read_messages(connection, user, transcript_pk), request.messages, strict=False)
    return [
        message_digest(user, new) if digest == reposts.NO_DIGEST and reposts.alike(old, new) else digest
        for digest, old, new in rows
    ]


def _refuse_thread(connection: sa.Connection, user: StoredUser, transcript_pk: int) -> None:
    if threads.holds_transcript(connection, user, transcript_pk):
        raise Conflict(
            "This transcript_id is a thread's. Append the messages to the thread, or use another transcript_id.",
            "transcript_id",
        )


def _refuse_rewriting(connection: sa.Connection, user: StoredUser, transcript_pk: int, request: IngestRequest) -> None:
    stored = with_recognised(
        connection, user, transcript_pk, transcripts.digests(connection, user, transcript_pk), request
    )
    for position, (old, new) in enumerate(zip(stored, _digests(user, request.messages), strict=False)):
        if old != new:
            raise Conflict(
                f"Message {position} differs from the one stored under this transcript_id. Send the stored messages "
                "followed by the new ones, use another transcript_id, or delete the transcript first.",
                "transcript_id",
            )


def _posted_digests(user: StoredUser, messages: Sequence[Message], first: int) -> tuple[bytes, bytes]:
    """A keyed hash of the `first` messages, and one of them all. They are parted by NUL, which none can hold."""
    running, digests = hmac.new(user.hash_key, b"posted", "sha256"), []
    for some in (messages[:first], messages[first:]):
        # Encoded one by one: in a joined string, one emoji would widen every character.
        running.update(b"".join([f"{one.role}\0{one.name or ''}\0{one.content}\0".encode() for one in some]))
        digests.append(running.digest()[:16])
    return digests[0], digests[1]


def _digests(user: StoredUser, messages: Sequence[Message]) -> list[bytes]:
    return [message_digest(user, message) for message in messages]


def message_digest(user: StoredUser, message: Message) -> bytes:
    return keyed_hash(user, [message.role, message.name, message.content])


def keyed_hash(user: StoredUser, parts: list[str | None]) -> bytes:
    return hmac.digest(user.hash_key, json.dumps(parts).encode(), "sha256")[:16]
