"""Tell a memlayer export or a mem0 listing from a file of conversations, by its first fields."""

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from typing import IO

from memlayer import limits
from memlayer.errors import InvalidInput, TooLarge
from memlayer.transcripts.conversation import Unreadable
from memlayer.transcripts.decoding import BAD_BYTE, NOT_UNICODE
from memlayer.transcripts.files import json_text
from memlayer.transcripts.json_events import DEPTH_CHANGES, Event, json_events

FIRST_EVENTS = 2_000
MEMORY_FIELDS = {"cards", "results", "[].memory"}
CHAT_FIELDS = {
    prefix + name
    for prefix in ("", "[].")
    for name in ("messages", "conversations", "mapping", "chat_messages", "content")
}


def memory_document(file: IO[bytes]) -> bytes | None:
    """The file's JSON in UTF-8, if it is one of the two."""
    if not (text := json_text(file)):
        return None
    fields = _first_fields(json_events(text))
    if not fields & MEMORY_FIELDS or fields & CHAT_FIELDS:
        return None
    if file.seek(0, os.SEEK_END) > limits.IMPORT_BYTES:
        raise TooLarge(f"A memlayer export or a mem0 listing may take {limits.IMPORT_BYTES // 2**20} MiB.", "file")
    document = b"".join(chunk.encode() for chunk in text())
    if (bad := document.find(BAD_BYTE.encode())) >= 0:
        line = document.count(b"\n", 0, bad) + 1
        raise InvalidInput(f"line {line}: {NOT_UNICODE}", "file")
    return document


def _first_fields(events: Iterable[Event]) -> set[str]:
    fields, depth, in_list = set(), 0, False
    with suppress(Unreadable):  # whichever reader gets the file names the fault
        for kind, value in islice(events, FIRST_EVENTS):
            in_list = in_list or (depth == 0 and kind == "start_array")
            depth += DEPTH_CHANGES.get(kind, 0)
            if kind == "map_key" and depth == 1 + in_list:
                fields.add(f"[].{value}" if in_list else value)
    return fields
