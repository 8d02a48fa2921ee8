"""The way in for a file: tell what it is from its content, and give its conversations one at a time."""

import json
import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import IO

from memlayer import limits
from memlayer.transcripts import archives, decoding
from memlayer.transcripts.conversation import Conversation, Found, PastLimit, Unreadable, places
from memlayer.transcripts.json_conversations import json_conversations
from memlayer.transcripts.json_events import Text
from memlayer.transcripts.json_records import json_records, line_records
from memlayer.transcripts.plain_text import LABEL, read_plain_text

HEAD_CHUNKS = 4
TITLE_LINES = 10
JSON_START = re.compile(
    r"""^[^\S\n]{0,80}(\{\s*["'}]|\[\s*[\[{\]])|\A\s*[\[{](?![^\n]*\w[\]}][^\S\n]*\n)""", re.MULTILINE
)
TOO_LARGE = f"The file is larger than {limits.FILE_BYTES // 2**20} MiB. Of a zip, give only its conversations.json."
UNKNOWN_FORMAT = (
    "This is not a format that memlayer reads. Give a ChatGPT or Claude export, JSON or JSON Lines of chat messages, "
    'or text whose turns start with "User:" and "Assistant:".'
)


def read_file(file: IO[bytes], on_progress: Callable[[float], None] = lambda _: None) -> Iterator[Found]:
    """`file` must be seekable. A fault is given in its turn, not raised, so that what came before it is kept."""
    try:
        size = file.seek(0, os.SEEK_END)
        if size > limits.FILE_BYTES:
            raise PastLimit(TOO_LARGE)
        file.seek(0)
        if file.read(4) in (b"PK\x03\x04", b"PK\x05\x06"):
            yield from _read_zip(file, on_progress)
        else:
            for found in _read_text(partial(file_text, file)):
                on_progress(file.tell() / size)
                yield found
    except Unreadable as error:
        yield error


def file_text(file: IO[bytes]) -> Iterator[str]:
    file.seek(0)
    return decoding.decoded(file)


def _read_zip(file: IO[bytes], on_progress: Callable[[float], None]) -> Iterator[Found]:
    with archives.open_zip(file) as archive:
        members = archives.chosen_members(archive)
        for done, member in enumerate(members):
            name = member.filename[-100:]
            try:
                for found in _read_text(partial(archives.member_text, archive, member)):
                    share = (file.tell() - member.header_offset) / max(1, member.compress_size)
                    on_progress((done + min(1, max(0, share))) / len(members))
                    yield _within(found, name)
            except Unreadable as error:
                yield error.within(name)


def _within(found: Found, name: str) -> Found:
    if isinstance(found, Conversation):
        return found.model_copy(update={"place": places(name, found.place)})
    return found.within(name)


def _read_text(text: Text) -> Iterator[Found]:
    head = "".join(islice(text(), HEAD_CHUNKS))
    if not head.strip():
        raise Unreadable("The file is empty.")
    label, start = LABEL.search(head), _json_start(head)
    if label and (start is None or label.start() <= start):
        yield from filter(None, [read_plain_text(text())])
    elif start is None:
        raise Unreadable(UNKNOWN_FORMAT, "line 1")
    else:
        body, line = lambda: decoding.after(text(), start), head.count("\n", 0, start) + 1
        yield from json_conversations(
            line_records(body(), line) if _is_lines(head[start:]) else json_records(body, line)
        )


def _json_start(head: str) -> int | None:
    """Where the JSON begins, after any title."""
    found = JSON_START.search(head)
    if not found or len(_filled_lines(head[: found.start()], TITLE_LINES + 1)) > TITLE_LINES:
        return None
    return found.start()


def _is_lines(head: str) -> bool:
    first, *others = _filled_lines(head, 3)
    if not others:
        return False
    # The first line may be the broken one.
    return _is_whole(first) or (first.startswith('{"') and all(line[0] == "{" and _is_whole(line) for line in others))


def _filled_lines(text: str, most: int) -> list[str]:
    return list(islice(filter(str.strip, text.split("\n")), most))


def _is_whole(line: str) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return False
    return True
