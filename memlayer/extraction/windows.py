"""Cut a user's message into what the tagger reads: a window of it, after a little context."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from memlayer.text.spans import passages

WINDOW_CHARS = 650
OPENING_CHARS, REPLY_CHARS = 130, 170
# A character of these scripts says as much as three Latin ones, and takes as many tokens.
DENSE_SCRIPT = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
DENSE_WEIGHT = 3
# One short statement about the user, and then a question that points at something.
POINTING_QUESTION = re.compile(
    r"\s*(?:i|i['’]?m|i['’]ve|my|we|our)\b[^.?!:\"“\n]{3,80}[.,!] +"
    r"(?P<question>(?:is|does|can|could|should|would|will|what)\b[^.?!:\"“\n]*?"
    r"\b(?P<pointer>this|that) [^.?!:\"“\n]+)\??\s*",
    re.IGNORECASE,
)
ABOUT_WORDING = re.compile(
    r"\b(?:sentence|phras\w+|word\w*|text|line|gramma\w+|spel\w+|correct\w*|right|true|mean\w*|sound\w*|read\w*|say|tone"
    r"|english|translat\w+|natural|polite|rude|formal|funny|clear\w*|re\w*writ\w+|shorte\w+|fix|improve|better"
    r"|bio|intro\w*|open\w+|caption|headline|slogan|tweet|post|message|e-?mail|reply|answer|example|joke|story|lyrics?)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Window:
    context: str
    text: str
    offset: int  # where `text` starts in the message

    def model_input(self) -> tuple[str, str]:
        # The tokenizer drops line breaks, which show where pasted text begins.
        return self.context.replace("\n", "¶"), _without_pointing(self.text).replace("\n", "¶")


def windows(text: str, earlier: Sequence[tuple[str, str]]) -> list[Window]:
    """`earlier` holds the role and text of the conversation's first user message, and of the latest messages."""
    found: list[Window] = []
    opening = _head(text)
    for start, end in passages(text, _scaled(WINDOW_CHARS, text)):
        if found:  # further on in a long message, its opening says whether this is pasted text
            context = f"{opening} … {_tail(text[max(0, start - 400) : start])}"
        else:
            context = _conversation(earlier)
        found.append(Window(context, text[start:end], start))
    return found


def _without_pointing(text: str) -> str:
    """The tagger reads "I'm vegan. Is this dish ok?" as a sample to be checked, but not "Is the dish ok?"."""
    found = POINTING_QUESTION.fullmatch(text)
    if not found or ABOUT_WORDING.search(found["question"]):
        return text
    start, end = found.span("pointer")
    return f"{text[:start]}the {text[end:]}"  # as long as before, so that every word keeps its place


def _conversation(earlier: Sequence[tuple[str, str]]) -> str:
    """A role-play is set up at the start, a pronoun points into the user's last message, and a reply at the last."""
    said = [text for role, text in earlier if role == "user"]
    parts = [f"User: {_head(text)}" for text in said[:-1][:1]]
    parts += [f"User: {_ends(text)}" for text in said[-1:]]
    parts += [f"Assistant: {_tail(text)}" for role, text in earlier[-1:] if role != "user"]
    return " ".join(parts)


def _ends(text: str) -> str:
    if len(text) <= _scaled(OPENING_CHARS + REPLY_CHARS, text):
        return text
    return f"{_head(text)} … {_tail(text)}"


def _head(text: str) -> str:
    size = _scaled(OPENING_CHARS, text)
    if len(text) <= size:
        return text
    return re.sub(r" \S{0,20}$", "", text[:size])


def _tail(text: str) -> str:
    size = _scaled(REPLY_CHARS, text)
    if len(text) <= size:
        return text
    return re.sub(r"^\S{0,20} ", "", text[-size:])


def _scaled(latin_chars: int, text: str) -> int:
    """How many characters of this text say as much as `latin_chars` do."""
    dense_share = len(DENSE_SCRIPT.findall(text)) / max(len(text), 1)
    return int(latin_chars / (1 + (DENSE_WEIGHT - 1) * dense_share))
