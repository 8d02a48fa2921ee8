"""Store a file's conversations, each in its own commit, so that the same file can be given again at any point."""

import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import IO, Any

import sqlalchemy as sa

from memlayer import limits
from memlayer.errors import Conflict, InvalidInput, NotFound, TooLarge, Unavailable
from memlayer.fields import storable
from memlayer.operations import importing, running
from memlayer.operations.ingest import Post, store_post
from memlayer.operations.placing import placed
from memlayer.portability.detection import memory_document
from memlayer.runtime import Runtime
from memlayer.storage import jobs
from memlayer.storage.users import Owner, Reach, Scope
from memlayer.transcripts.conversation import Conversation, PastLimit, Unreadable, places, quoted
from memlayer.transcripts.decoding import CHUNK_BYTES
from memlayer.transcripts.files import TOO_LARGE, read_file
from memlayer.transcripts.opening import FileIn, check_binary, open_path
from memlayer.values import FileProblem, FileReceipt, ImportReport, Job

Progress = Callable[[float], None]
ANOTHER_USERS = "Its user_id names another user. Import it for that user, or remove the field."
TOO_MANY_PROBLEMS = f"Reading stopped after {limits.FILE_PROBLEMS:,} problems. Mend them, and give the file again."


@dataclass
class Intake:
    """What became of a file."""

    name: str
    format: str = ""
    conversations: int = 0
    already_stored: int = 0
    job_places: dict[str, str] = field(default_factory=dict)
    faults: list[Unreadable] = field(default_factory=list)
    imported: ImportReport | None = None
    owner_uid: str = ""  # changes if the user is erased

    def receipt(self) -> FileReceipt:
        problems = [FileProblem(place=self.place(fault), message=fault.message) for fault in self.faults]
        return FileReceipt(
            format=self.format,
            conversations=self.conversations,
            job_ids=list(self.job_places),
            problems=problems,
            imported=self.imported,
        )

    def place(self, fault: Unreadable) -> str:
        return str(storable(places(self.name, fault.place))) or "the file"


def ingest_file(runtime: Runtime, scope: Scope, source: FileIn, extract: bool, wait: bool) -> FileReceipt:
    with opened(runtime, source) as file:
        intake = store_file(runtime, scope, file, "", extract)
    if wait:
        deque(finish_jobs(runtime, scope, intake), maxlen=0)
    return intake.receipt()


def store_file(
    runtime: Runtime, scope: Scope, file: IO[bytes], name: str, extract: bool, on_progress: Progress = lambda _: None
) -> Intake:
    """Raises if nothing in the file could be read."""
    if (document := memory_document(file)) is not None:
        return _import(runtime, scope, importing.parse(document), name)
    intake = Intake(name)
    for found in read_file(file, on_progress):
        if isinstance(found, Unreadable):
            intake.faults.append(found)
        elif found.user_id not in (None, scope.user_id):
            intake.faults.append(Unreadable(ANOTHER_USERS, found.place))
        else:
            try:
                _store(runtime, scope, found, extract, intake)
            except Conflict as error:  # its id is a thread's
                intake.faults.append(Unreadable(error.message, found.place))
        if len(intake.faults) >= limits.FILE_PROBLEMS:
            intake.faults.append(Unreadable(TOO_MANY_PROBLEMS))
            break
    if not intake.conversations:
        raise _refusal(intake)
    return intake


def finish_jobs(runtime: Runtime, scope: Scope, intake: Intake) -> Iterator[Job]:
    """Gives each job as it ends. One that failed becomes a problem of its conversation."""
    for job_id, place in intake.job_places.items():
        job = running.finish(runtime, scope, job_id)
        if job.status == "failed":
            intake.faults.append(Unreadable(f"It is stored, but its job failed: {job.error}", place))
        yield job


@contextmanager
def scratch_file(runtime: Runtime) -> Iterator[IO[bytes]]:
    """It has no name, so not even a crash leaves it behind. The system's own folder for these may be memory."""
    try:
        with tempfile.TemporaryFile(dir=runtime.database.folder) as file:
            yield file
    except OSError as error:
        raise Unavailable(f"The file could not be held in the data folder: {error.strerror}. Check its disk.") from None


@contextmanager
def opened(runtime: Runtime, source: FileIn) -> Iterator[IO[bytes]]:
    """A path or a stream as a file that can be read twice, which a pipe cannot."""
    if isinstance(source, str | PathLike):
        with open_path(source) as stream, opened(runtime, stream) as file:
            yield file
        return
    check_binary(source)
    if source.seekable():
        yield source
    else:
        with scratch_file(runtime) as file:
            while chunk := source.read(CHUNK_BYTES):
                file.write(chunk)
                if file.tell() > limits.FILE_BYTES:
                    raise TooLarge(TOO_LARGE, "file")
            yield file


def _import(runtime: Runtime, scope: Scope, data: Any, name: str) -> Intake:
    report = importing.import_user(runtime, scope, data)
    intake = Intake(name, report.format, report.transcripts, imported=report)
    if report.queued_jobs:
        with runtime.database.read() as connection:
            queued = jobs.listing(connection, Reach(scope.tenant, scope.user_id), "queued", report.queued_jobs, None)
        intake.job_places = {job.id: f"conversation {quoted(job.transcript_id)}" for job in reversed(queued)}
    return intake


def _refusal(intake: Intake) -> InvalidInput:
    first, *others = intake.faults or [Unreadable("It holds no messages.")]
    more = f" Nothing else could be read either; problems in all: {len(intake.faults):,}." if others else ""
    kind = TooLarge if isinstance(first, PastLimit) else InvalidInput
    return kind(f"{intake.place(first)}: {first.message}{more}", "file")


def _store(runtime: Runtime, scope: Scope, chat: Conversation, extract: bool, intake: Intake) -> None:
    post = Post(chat.messages, chat.transcript_id, chat.occurred_at, chat.ttl_seconds, extract and chat.extract)
    with runtime.writing(scope) as (connection, owner):
        if intake.owner_uid not in ("", owner.uid):
            raise NotFound("The user was erased while this file was being read, so the rest of it was not stored.")
        post, known = placed(connection, owner, post)
        if 0 < known < len(post.messages):  # the earlier part may have a failed job, which this retries
            earlier = _queue(connection, owner, replace(post, messages=post.messages[:known]))
            intake.job_places |= {} if earlier.status == "done" else {earlier.id: chat.place}
        intake.job_places[_queue(connection, owner, post).id] = chat.place
    runtime.job_queued.set()
    intake.owner_uid = owner.uid
    intake.format = chat.format if intake.format in ("", chat.format) else "mixed"
    intake.conversations += 1
    intake.already_stored += known >= len(post.messages)


def _queue(connection: sa.Connection, owner: Owner, post: Post) -> Job:
    job = store_post(connection, owner, post)
    if job.status == "failed":
        jobs.requeue_failed(connection, owner, job.id)
    return job
