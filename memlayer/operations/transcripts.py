"""See a user's stored conversations."""

import sqlalchemy as sa

from memlayer.errors import NotFound
from memlayer.runtime import Runtime
from memlayer.storage import paging, transcripts, users
from memlayer.storage.tables import Record
from memlayer.storage.users import Owner, Scope
from memlayer.values import Page, StoredMessage, Transcript, TranscriptSummary


def list_transcripts(runtime: Runtime, scope: Scope, limit: int, cursor: str | None) -> Page[TranscriptSummary]:
    paging.check(cursor)
    with runtime.database.read() as connection:
        owner = users.find(connection, scope)
        rows = transcripts.listing(connection, owner, limit + 1, cursor) if owner else []
    return paging.page(rows, limit, lambda row: _summary(scope, row))


def get_transcript(runtime: Runtime, scope: Scope, transcript_id: str) -> Transcript:
    with runtime.database.read() as connection:
        owner, row = find_transcript(connection, scope, transcript_id)
        messages = [
            StoredMessage(index=m.position, role=m.role, name=m.name, content=m.content, occurred_at=m.occurred_at)
            for m in transcripts.read_messages(connection, owner, row.pk)
        ]
    return Transcript(**dict(_summary(scope, row)), messages=messages)


def find_transcript(
    connection: sa.Connection, scope: Scope, transcript_id: str, *, lock: bool = False
) -> tuple[Owner, Record]:
    owner = users.find(connection, scope, lock=lock)
    if not owner or not (row := transcripts.find(connection, owner, transcript_id)):
        raise NotFound("No such transcript. GET /transcripts lists this user's.")
    return owner, row


def _summary(scope: Scope, row: Record) -> TranscriptSummary:
    return TranscriptSummary(
        id=row.id,
        user_id=scope.user_id,
        occurred_at=row.occurred_at,
        message_count=row.message_count,
        preview=row.preview or "",
    )
