"""Import a mem0 listing. Its rows become the messages of one transcript, and jobs reconcile them like any facts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby

import sqlalchemy as sa

from memlayer import clock
from memlayer.operations import running
from memlayer.operations.unpacking import append_messages, place_transcript
from memlayer.portability.document import ExportedMessage
from memlayer.portability.listed import LISTED_ROLE
from memlayer.portability.mem0 import Listing, Row
from memlayer.runtime import Runtime
from memlayer.storage import jobs, transcripts
from memlayer.storage.transcripts import SavedMessage
from memlayer.storage.users import Owner, Scope
from memlayer.transcripts import reposts
from memlayer.transcripts.spans import BLANK
from memlayer.values import ImportReport

TRANSCRIPT_ID = "mem0"
ROWS_PER_JOB = 50


def import_listing(runtime: Runtime, scope: Scope, listing: Listing) -> ImportReport:
    report = ImportReport(format="mem0", user_id=scope.user_id, skipped=listing.skipped, warnings=listing.warnings)
    if not listing.rows:
        return report
    with runtime.writing(scope) as (connection, owner):
        job_ids = _store(connection, owner, listing.rows, report)
    for job_id in job_ids:
        job = running.finish(runtime, scope, job_id)
        actions = [change.action for change in job.changes]
        report.cards += actions.count("add")
        report.merged += actions.count("merge")
        report.superseded += actions.count("supersede")
        if job.status == "failed":
            report.warnings.append(f"Some rows are stored but not yet cards: retry {job.id}. {job.error}")
    return report


def _store(connection: sa.Connection, owner: Owner, rows: list[Row], report: ImportReport) -> list[str]:
    oldest = min((row.said_at for row in rows if row.said_at), default=clock.now())
    transcript_id, transcript_pk, stored = place_transcript(
        connection, owner, TRANSCRIPT_ID, lambda stored: bool(stored) and stored[0].role == LISTED_ROLE
    )
    transcript_pk = transcript_pk or transcripts.insert(connection, owner, transcript_id, None, oldest)
    new = sorted(_unseen(rows, stored), key=lambda row: (row.said_at is not None, row.said_at or oldest))
    report.transcripts, report.messages = int(not stored), len(new)
    report.skipped += len(rows) - len(new)
    append_messages(connection, owner, transcript_pk, len(stored), [_message(row, oldest) for row in new])
    return [
        jobs.enqueue(connection, owner, transcript_pk, positions, True, expires_at)
        for positions, expires_at in _batches(new, len(stored))
    ]


def _unseen(rows: list[Row], stored: Sequence[SavedMessage]) -> Iterator[Row]:
    """The rows that no earlier import brought. One whose card was deleted since is known by its time and length."""
    times: dict[str, set[datetime]] = defaultdict(set)
    blanked = defaultdict(list)
    for message in stored:
        times[message.content].add(message.occurred_at)
        if BLANK in message.content:
            blanked[len(message.content)].append(message)
    now = clock.now()
    for row in rows:
        new = _message(row, now)
        said = times[row.memory] | {old.occurred_at for old in blanked[len(row.memory)] if reposts.alike(old, new)}
        if not (row.said_at in said if row.said_at else said):
            yield row


def _message(row: Row, undated: datetime) -> ExportedMessage:
    return ExportedMessage(role="memory", content=row.memory, occurred_at=row.said_at or undated)


def _batches(rows: list[Row], first: int) -> Iterator[tuple[range, datetime | None]]:
    """A job gives all its cards one expiry."""
    for expires_at, run in groupby(rows, lambda row: row.expiration_date):
        stop = first + len(list(run))
        for start in range(first, stop, ROWS_PER_JOB):
            yield range(start, min(start + ROWS_PER_JOB, stop)), expires_at
        first = stop
