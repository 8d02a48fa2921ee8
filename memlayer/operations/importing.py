"""Bring in an exported document or a mem0 listing, whichever it is."""

import json
from typing import Any

from memlayer.errors import InvalidInput
from memlayer.operations.switching import import_listing
from memlayer.operations.unpacking import unpack
from memlayer.portability.document import read_document
from memlayer.portability.mem0 import is_listing, read_listing
from memlayer.runtime import Runtime
from memlayer.storage.users import Scope
from memlayer.transcripts.files import ZIP_STARTS
from memlayer.values import ImportReport


def parse(raw: bytes) -> Any:
    """JSON in UTF-8, UTF-16 or UTF-32."""
    if raw[:4].decode("latin-1") in ZIP_STARTS:
        raise InvalidInput(
            "The document is a zip. Unpack it, and give the JSON file. For conversations, use `memlayer ingest`.",
            "body",
        )
    try:
        return json.loads(raw)
    except json.JSONDecodeError as error:
        cause = f"{error.msg} at line {error.lineno}, column {error.colno}"
    except UnicodeDecodeError as error:
        cause = f"byte {error.start} is not {error.encoding.upper()}"
    except (RecursionError, ValueError):
        cause = "it is nested too deeply, or a number is too long"
    raise InvalidInput(f"The document is not valid JSON: {cause}. Nothing was imported.", "body")


def import_user(runtime: Runtime, scope: Scope, data: Any) -> ImportReport:
    if is_listing(data):
        return import_listing(runtime, scope, read_listing(data, scope.user_id))
    if not isinstance(data, dict) or not data.keys() & {"format", "version"}:
        raise InvalidInput(
            "format: this is neither a memlayer export nor a mem0 listing. For conversations, use `memlayer ingest`.",
            "format",
        )
    document = read_document(data)
    with runtime.writing(scope) as (connection, owner):
        report = unpack(connection, owner, document)
    runtime.job_queued.set()
    if filled := runtime.owner(scope):  # makes the vectors, which the first recall would otherwise wait for
        runtime.shelves.cards(filled)
        runtime.shelves.passages(filled)
    return report
