"""Blank words in JSON, so that it stays JSON: a thread's state, and its messages' tool calls and attachments."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from memlayer.schema.messages import MEDIA_PARTS
from memlayer.text.spans import BLANK, Span, blank

Find = Callable[[str], list[Span]]
STRUCTURE = ("id", "type", "name", "tool_call_id", "tool_use_id")  # pairs a call with its result
DATA = ("arguments", "input", "args", "output", "result", "response", "artifact")  # where a `name` is anyone's
CAPTIONS = ("filename", "name", "title", "context")
LINKS = ("url", "image_url", "file_url")
ESCAPE = re.compile(r"\\u[0-9a-fA-F]{4}|\\[nrt]|[\s\S]")


def find_nothing(_text: str) -> list[Span]:
    return []


@dataclass(frozen=True)
class Blanker:
    in_text: Find
    in_names: Find = find_nothing  # narrower: for keys, numbers and links, which programs depend on
    is_secret_field: Callable[[str, str], bool] = lambda _name, _value: False

    def spans(self, text: str) -> list[Span]:
        """A tool's result is often JSON, which may spell any character as an escape."""
        found = self.in_text(text)
        if "\\" not in text or not re.search(r"\\[unrt]", text):
            return found
        units = list(ESCAPE.finditer(text))
        plain = "".join(_unescaped(unit[0]) for unit in units)
        return found + [(units[start].start(), units[stop - 1].end()) for start, stop in self.in_text(plain)]

    def data(self, value: Any, name: str = "") -> Any:
        """`name` is the key that the value stands under."""
        if isinstance(value, dict):
            return {blank(key, self.in_names(key)): self.data(part, key) for key, part in value.items()}
        if isinstance(value, list):
            return [self.data(part, name) for part in value]
        if value is None or isinstance(value, bool):
            return value
        text = str(value)
        if self.is_secret_field(name, text):
            return BLANK * len(text)
        if isinstance(value, str):
            return self._string(value)
        spans = self.in_names(text)
        return blank(text, spans) if spans else value

    def details(self, value: Any, name: str = "") -> Any:
        """For all of a message but its text."""
        if name in STRUCTURE:
            return value
        if name in DATA or not isinstance(value, list | dict):
            return self.data(value, name)
        if isinstance(value, list):
            # A blanked link would be a broken one, for which a provider refuses the whole request.
            kept = [part for part in value if not (_is_media(part) and self._has_telling_link(part))]
            return [self.details(part, name) for part in kept]
        if _is_media(value):
            return self._captions_blanked(value)
        fields = {key: self.details(part, key) for key, part in value.items()}
        return {key: part for key, part in fields.items() if part != [] or value[key] == []}

    def attachments(self, details: dict[str, Any]) -> dict[str, Any]:
        """As `details`, for a message's pictures and files alone."""
        parts = []
        for part in details.get("content", []):
            if _is_media(part):
                parts += self.details([part])
            else:
                parts.append(part)
        if parts == details.get("content", []):
            return details
        return {key: value for key, value in (details | {"content": parts}).items() if key != "content" or parts}

    def _has_telling_link(self, value: Any, name: str = "") -> bool:
        if isinstance(value, dict):
            return any(self._has_telling_link(part, key) for key, part in value.items())
        is_link = name in LINKS and isinstance(value, str) and not value.startswith("data:")
        return is_link and bool(self.in_names(unquote(value)))

    def _captions_blanked(self, value: Any, name: str = "") -> Any:
        """Encoded media is left whole: a chance match would ruin it."""
        if isinstance(value, dict):
            return {key: self._captions_blanked(part, key) for key, part in value.items()}
        if name not in CAPTIONS:
            return value
        return self.data(value)

    def _string(self, text: str) -> str:
        spans = self.spans(text)
        if not text.lstrip().startswith(("{", "[")):
            return blank(text, spans) if spans else text
        try:  # a call's arguments are JSON inside a string
            parsed = json.loads(text)
            inner = self.data(parsed)
        except (ValueError, RecursionError):
            return blank(text, spans)
        if inner == parsed:
            return text
        return json.dumps(inner, ensure_ascii="\\ud" in text.lower())


def _is_media(part: Any) -> bool:
    return isinstance(part, dict) and part.get("type") in MEDIA_PARTS


def _unescaped(unit: str) -> str:
    if len(unit) == 1:
        return unit
    if unit[1] != "u":
        return "\n"
    return chr(int(unit[2:], 16))
