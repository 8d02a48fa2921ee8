"""The extractor that needs no key."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

from memlayer.extraction.endorsed import endorsed_facts
from memlayer.extraction.facts import Episode, Extraction, Fact
from memlayer.extraction.joining import joined
from memlayer.extraction.mentions import NAME, Mention
from memlayer.extraction.passing import HEALING_DAYS, end_of, heals_by_itself, last_day_named
from memlayer.extraction.phrasing import phrase, phrase_verbatim
from memlayer.extraction.subjects import subject_of
from memlayer.extraction.tagger import Tags, multilingual_tagger, tagger
from memlayer.extraction.windows import Window, windows
from memlayer.schema.results import LlmUsage
from memlayer.storage.transcripts import SavedMessage
from memlayer.text.foreign_dates import resolve_foreign_dates
from memlayer.text.language import has_english_words, is_foreign
from memlayer.text.secrets import mentions_a_secret
from memlayer.text.terms import terms
from memlayer.text.wrappers import compact

WINDOWS_AT_ONCE = 64  # their outputs are held in memory together
ENGLISH_SUBJECT = re.compile(r"(?:I|[Mm]y|[Ww]e|[Oo]ur|i'm|im|i am|i have)\b")
FIRST_PERSON = re.compile(r"\b(?:i|im|ive|me|my|mine|we|us|our)\b", re.IGNORECASE)
SURE_OF_IMPERSONAL = 0.6  # below this, most such stretches in the held-out data are no fact
DOUBTING = re.compile(
    r"(?:\b(?:whether|what if|as if|suppose|supposing|imagine|pretend|i wish|i doubt|not sure(?: if)?|wonder(?:ing)? if"
    r"|(?:n['’]?t|not) (?:think|know if)|let['’]?s say)|(?:^|[.!?,] )say)(?: that)? (?:[^.,;!?\n]* and )?$",
    re.IGNORECASE,
)


class Stretch(NamedTuple):
    message: SavedMessage
    asked: str  # the message before it
    window: Window
    foreign: bool


class LocalExtractor:
    reads_cards = False

    def extract(self, episode: Episode, usage: LlmUsage) -> Extraction:
        extraction = Extraction()
        first = episode.new[0].position if episode.new else float("inf")
        for stretch, tags in _tagged([stretch for stretch in _stretches(episode) if stretch.message.position >= first]):
            extraction.facts += _facts(stretch, tags, episode)
            if tags.forgets:
                extraction.may_ask_to_forget.add(stretch.message.position)
        extraction.facts += endorsed_facts(episode)
        extraction.facts.sort(key=lambda fact: (fact.message.position, fact.span))
        return extraction


def _stretches(episode: Episode) -> Iterator[Stretch]:
    opening: list[tuple[str, str]] = []
    latest: list[tuple[str, str]] = []
    foreign = False
    for message in [*episode.earlier, *episode.new]:
        if message.role not in ("user", "assistant") or not message.content.strip():
            continue
        if message.role == "user":
            before = latest if opening and opening[0] in latest else opening + latest
            for window in windows(message.content, before):
                if window.text.strip():
                    # A bare "Lucía" is in the language that the user last wrote.
                    foreign = is_foreign(window.text) or (foreign and not has_english_words(window.text))
                    yield Stretch(message, latest[-1][1] if latest else "", window, foreign)
        latest = [*latest[-1:], (message.role, compact(message.content))]
        opening = opening or (latest[-1:] if message.role == "user" and not episode.has_speakers else [])


def _tagged(stretches: Sequence[Stretch]) -> Iterator[tuple[Stretch, Tags]]:
    for foreign, model in ((False, tagger), (True, multilingual_tagger)):
        own = [stretch for stretch in stretches if stretch.foreign == foreign]
        for start in range(0, len(own), WINDOWS_AT_ONCE):
            some = own[start : start + WINDOWS_AT_ONCE]
            yield from zip(some, model().tag([stretch.window for stretch in some]), strict=True)


def _facts(stretch: Stretch, tags: Tags, episode: Episode) -> list[Fact]:
    message = stretch.message
    facts = []
    mentions = [mention for mention in tags.mentions if not _may_hold_a_secret(stretch, mention, tags)]
    mentions = [mention for mention in mentions if not _is_not_asserted(message, mention)]
    if not stretch.foreign:
        mentions = joined(message.content, [one for one in mentions if _is_sure_enough(message, one)])
    for mention in mentions:
        text = _card(stretch, mention)
        if _says_nothing(text, mention):
            continue
        fact = Fact(text, message, mention.span, episode.speaker(message), about=subject_of(mention, text))
        facts.append(_with_its_end(fact, mention.lasts_days))
    return facts


def _with_its_end(fact: Fact, lasts_days: int | None) -> Fact:
    heals = heals_by_itself(fact.text)
    if not lasts_days and not heals:
        return fact
    said_on, lasts_days = fact.message.local_date, lasts_days or HEALING_DAYS
    named = last_day_named(fact.text, said_on, lasts_days)
    valid_to = end_of(named or said_on + timedelta(lasts_days), fact.message)
    return replace(fact, valid_to=valid_to, end_is_guessed=not named and not heals)


def _card(stretch: Stretch, mention: Mention) -> str:
    message = stretch.message
    words = message.content[slice(*mention.span)]
    if not stretch.foreign or (ENGLISH_SUBJECT.match(words) and has_english_words(words) and not is_foreign(words)):
        return phrase(message.content, mention, message.local_date, stretch.asked)
    return resolve_foreign_dates(phrase_verbatim(message.content, mention, stretch.asked), message.local_date)


def _is_not_asserted(message: SavedMessage, mention: Mention) -> bool:
    """The tagger may mark a clause and leave out the words that take it back: "I'm not sure that | I'm ready"."""
    start = mention.span[0]
    return bool(DOUBTING.search(message.content[max(0, start - 100) : start]))


def _is_sure_enough(message: SavedMessage, mention: Mention) -> bool:
    """Words that speak of nobody are more often a task's details than a fact, so the tagger must be surer of them."""
    if mention.chance >= SURE_OF_IMPERSONAL or mention.people or mention.form == "ans":
        return True
    return bool(FIRST_PERSON.search(message.content, *mention.span))


def _says_nothing(card: str, mention: Mention) -> bool:
    """Small words alone, or someone's name alone."""
    names = {term for role, words in mention.people if role == NAME for term in terms(words)}
    return set(terms(card)) <= names


def _may_hold_a_secret(stretch: Stretch, mention: Mention, tags: Tags) -> bool:
    """The tagger also takes serial numbers for secrets, so it counts only where a password or the like is spoken of."""
    start, stop = mention.span
    is_tagged = any(first <= stop + 1 and start < last for first, last in tags.secrets)
    return is_tagged and mentions_a_secret(f"{stretch.asked[-200:]}\n{stretch.window.text}")
