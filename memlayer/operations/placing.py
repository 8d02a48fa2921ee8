"""Choose the transcript id of a file's conversation, so that it neither doubles nor rewrites a stored one."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import sqlalchemy as sa

from memlayer.operations.ingest import Post, keyed_hash, message_digest, with_recognised
from memlayer.storage import transcripts
from memlayer.storage.users import Owner
from memlayer.transcripts import reposts
from memlayer.transcripts.message import Message

ROOT_CHARS = 200  # leaves room in an id for a branch's tag


@dataclass(frozen=True)
class Overlap:
    stored: int  # how many messages there are under the id
    fork: int | None  # the first that differs


def placed(connection: sa.Connection, owner: Owner, post: Post) -> tuple[Post, int]:
    """The post under its id, and how many messages are stored there.

    A conversation with an id that parts from the stored one is a new branch, and only what follows the fork is stored.
    One with no id is known by its opening; if it then parts from the stored one, it is another conversation.
    """
    has_id = post.transcript_id is not None
    root = name = post.transcript_id or _derived_id(connection, owner, post)
    while (overlap := _overlap(connection, owner, name, post)).fork is not None:
        name = f"{root[:ROOT_CHARS]}~{_tag(owner, name, post.messages[: overlap.fork + 1])}"
        if has_id and overlap.fork:
            rest = post.messages[overlap.fork :]
            post = replace(post, messages=rest, occurred_at=rest[0].occurred_at or post.occurred_at)
    return replace(post, transcript_id=name), overlap.stored


def _derived_id(connection: sa.Connection, owner: Owner, post: Post) -> str:
    """A plain hash of the words would confirm a guess at erased ones.

    So the first choice comes from the opening's shape, which is the same in any store that the user moves to. Where
    another conversation has that shape, the id comes from a hash under this store's key.
    """
    first_asked = next((count for count, message in enumerate(post.messages, 1) if message.role == "user"), 1)
    opening, began = post.messages[:first_asked], str(post.occurred_at)
    by_shape = "file_" + hashlib.sha256(f"{began} {reposts.outline(opening)}".encode()).hexdigest()[:20]
    by_words = f"file_{_tag(owner, began, opening)}"
    overlap = _overlap(connection, owner, by_shape, post)
    fits = overlap.fork is None if overlap.stored else not transcripts.find(connection, owner, by_words)
    return by_shape if fits else by_words


def _overlap(connection: sa.Connection, owner: Owner, transcript_id: str, post: Post) -> Overlap:
    if not (found := transcripts.find(connection, owner, transcript_id)):
        return Overlap(0, None)
    stored = transcripts.digests(connection, owner, found.pk)
    pairs = enumerate(zip(with_recognised(connection, owner, found.pk, stored, post), post.messages, strict=False))
    return Overlap(len(stored), next((at for at, (old, new) in pairs if old != message_digest(owner, new)), None))


def _tag(owner: Owner, seed: str, messages: Sequence[Message]) -> str:
    return keyed_hash(owner, [seed, *(message_digest(owner, message).hex() for message in messages)]).hex()[:20]
