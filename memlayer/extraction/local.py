"""The extractor that needs no key."""

from collections.abc import Iterator

from memlayer.extraction.facts import Excerpt, Extraction, Fact
from memlayer.extraction.language import is_foreign
from memlayer.extraction.phrasing import Mention, phrase
from memlayer.extraction.tagger import Tags, tagger
from memlayer.extraction.windows import Window, windows
from memlayer.storage.transcripts import SavedMessage
from memlayer.transcripts.spans import BLANK
from memlayer.values import LlmUsage

WINDOWS_AT_ONCE = 64  # their outputs are held in memory together
POSITIONS_NAMED = 20


class LocalExtractor:
    def extract(self, excerpt: Excerpt, usage: LlmUsage) -> Extraction:
        extraction = Extraction()
        readable, foreign = [], []
        for message, asked, window in _windows(excerpt):
            if is_foreign(window.text):
                foreign.append(message.position)
            else:
                readable.append((message, asked, window))
        found = []
        for start in range(0, len(readable), WINDOWS_AT_ONCE):
            found += tagger().tag([window for _, _, window in readable[start : start + WINDOWS_AT_ONCE]])
        for (message, _, _), tags in zip(readable, found, strict=True):
            if tags.secrets:
                extraction.secrets.setdefault(message.pk, []).extend(tags.secrets)
        hidden = {m.content[slice(*span)] for m in excerpt.new for span in extraction.secrets.get(m.pk, [])}
        for (message, asked, _), tags in zip(readable, found, strict=True):
            facts = _facts(message, tags, asked, excerpt.speaker(message))
            extraction.facts += [fact for fact in facts if not _leaks(fact, hidden)]
        extraction.warnings += [_language_warning(sorted(set(foreign)))] if foreign else []
        return extraction


def _windows(excerpt: Excerpt) -> Iterator[tuple[SavedMessage, str, Window]]:
    """Each window of the new user messages, with its message and the text of the one before."""
    opening: list[tuple[str, str]] = []
    latest: list[tuple[str, str]] = []
    for number, message in enumerate([*excerpt.earlier, *excerpt.new]):
        if message.role not in ("user", "assistant") or not message.content.strip():
            continue
        if message.role == "user" and number >= len(excerpt.earlier):
            before = latest if opening and opening[0] in latest else opening + latest
            for window in windows(message.content, before):
                yield message, latest[-1][1] if latest else "", window
        latest = [*latest[-1:], (message.role, message.content)]
        opening = opening or (latest[-1:] if message.role == "user" and not excerpt.has_speakers else [])


def _facts(message: SavedMessage, tags: Tags, asked: str, speaker: str | None) -> list[Fact]:
    def fact(mention: Mention, forget: bool) -> Fact:
        text = phrase(message.content, mention, message.occurred_at.date(), asked)
        return Fact(text, message, mention.span, speaker, forget)

    found = [fact(mention, False) for mention in tags.mentions] + [fact(mention, True) for mention in tags.forgets]
    return sorted(found, key=lambda one: one.span)


def _leaks(fact: Fact, secrets: set[str]) -> bool:
    return BLANK in fact.text or any(secret in fact.text for secret in secrets if len(secret) > 3)


def _language_warning(positions: list[int]) -> str:
    named = ", ".join(map(str, positions[:POSITIONS_NAMED])) + (" and more" if len(positions) > POSITIONS_NAMED else "")
    return (
        f"Text in a language other than English was not read for facts (message {named}): the local models know only "
        "English. It is stored, and /search finds it. Set MEMLAYER_LLM_MODEL to extract from other languages."
    )
