"""Take a file whole if it is a memlayer export or a mem0 listing."""

import os
from typing import IO

from memlayer import limits
from memlayer.errors import InvalidInput, TooLarge
from memlayer.transcripts.decoding import BAD_BYTE, NOT_UNICODE
from memlayer.transcripts.files import json_text
from memlayer.transcripts.first_fields import holds_memories


def memory_document(file: IO[bytes]) -> bytes | None:
    """The file's JSON in UTF-8, if it is one of the two."""
    if not (text := json_text(file)) or not holds_memories(text):
        return None
    if file.seek(0, os.SEEK_END) > limits.IMPORT_BYTES:
        raise TooLarge(f"A memlayer export or a mem0 listing may take {limits.IMPORT_BYTES // 2**20} MiB.", "file")
    document = b"".join(chunk.encode() for chunk in text())
    if (bad := document.find(BAD_BYTE.encode())) >= 0:
        line = document.count(b"\n", 0, bad) + 1
        raise InvalidInput(f"line {line}: {NOT_UNICODE}", "file")
    return document
