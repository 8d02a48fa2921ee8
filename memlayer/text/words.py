"""Words with their places in a text, in any script, for telling whether two texts share them."""

import functools
import re
import unicodedata
from typing import NamedTuple

from memlayer.text.terms import LATIN_ACCENT, UNSPACED, terms

# Scripts without spaces have no words to find, so short overlapping stretches stand in for them.
WORD = re.compile(
    r"(?P<pairs>[\u3400-\u9fff\uac00-\ud7af]+)|(?P<fours>[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]+)"
    rf"|(?P<grammar>[\u3040-\u309f]+)|[\u30a0-\u30ff]+|(?:[^\W_{UNSPACED}]|[\u0300-\u036f\u0900-\u0dff])+"
)
ASCII_WORD = re.compile(r"[A-Za-z0-9]+")
STRETCH = {"pairs": 2, "fours": 4}
IS_UNSPACED = re.compile(f"[{UNSPACED}]")
# Beside English's stop words, and any word of one or two small letters.
SMALL_WORDS = re.compile(
    r"user|una?|uno|[dl]es|l[ao]s|del|con|por|para|que|une|avec|dans|pour|sur|est|uma?|com|per|der|das|de[mn]"
    r"|eine?[mnrs]?|mit|und|ist|bei|von|auf|een|het|van"
)
# Endings that the English stemmer leaves: "wohnt" and "wohne", "Мурманск" and "Мурманске".
ENDING = re.compile(r"(?<=[a-z]{4})(?:s?t|[aeio])$|(?<=[а-я]{3})[аеиоуыяю]+(?:шь|те?|м|х)?$")
SHORT_ENDING = re.compile(r"(?<=^[a-z]{3})[ao]$")  # "vivo" and "vive", but not "car" and "care"


class Word(NamedTuple):
    start: int
    stop: int
    text: str
    stem: str  # empty for a word like "the"


def words(text: str) -> list[Word]:
    found = []
    for match in WORD.finditer(text):
        size = min(STRETCH.get(match.lastgroup or "", len(match[0])), len(match[0]))
        for start in range(match.start(), match.end() - size + 1):
            word = text[start : start + size]
            found.append(Word(start, start + size, word, "" if match.lastgroup == "grammar" else stem(word)))
    return found


def stems(text: str) -> frozenset[str]:
    if text.isascii():  # the same, several times faster
        return frozenset(filter(None, map(stem, ASCII_WORD.findall(text))))
    return frozenset(word.stem for word in words(text) if word.stem)


@functools.lru_cache(maxsize=30_000)
def stem(word: str) -> str:
    if IS_UNSPACED.match(word):
        return word
    if SMALL_WORDS.fullmatch(word.lower()) or (len(word) < 3 and word.isalpha() and word.islower()):
        return ""
    return SHORT_ENDING.sub("e", ENDING.sub("", "".join(terms(word))))


def folded(text: str) -> str:
    """Without case and accents, for a quick look before the words are worth finding."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", LATIN_ACCENT.sub("", unicodedata.normalize("NFKD", text))).casefold()
