"""Find where a text repeats a deleted fact. Sharing a word with it is not enough, outside its own conversation."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memlayer.erasure.identifiers import identifier_pattern
from memlayer.text.spans import Span
from memlayer.text.words import Word, folded, stems, words

CLAUSE_MARK = re.compile(r"[.!?;:,\n()\"“”|。！？，、；：]")
SENTENCE = re.compile(r"[^.!?;\n。！？]+")
# What makes the words after it a statement about the user: "you still live in London", "我住在北京".
PERSONAL = re.compile(
    r"(?:\b(?:i|my|you|your|user|yo|mi|t[uú]|usted|como|je|j|m[ao]n?|t[ao]n?|vous|votre|ich|du|[md]eine?[mnr]?|eu|meu"
    r"|minha|você|io|mi[ao]|tu[ao]|ik|mijn|jij|я|ты|вы|меня|тебя|вас)"
    r"(?:['’ ](?:m|s|re|ve|am|are|is|ha(?:ve|s|d)|got|an?|still|now|also|currently|already|soy|eres|suis|es|êtes|bin"
    r"|bist))*['’ ]|[我你您私僕]\S?|คุณ|ฉัน|ผม)$",
    re.IGNORECASE,
)
# Over a sentence's words: F is one of the fact's, "-" a small word, and "o" any other.
RUN = re.compile(r"F(?:-{0,3}F)*")
LONG_WORDS, LONG_CHARS = 4, 20  # so much of a fact is not repeated by chance
TELLING_LETTERS = 7
CONTEXT_CHARS = 60
# Alone, these give no fact away.
EVERYDAY = stems(
    "like love live work use go make take want need know think try call name start keep time day week month year new "
    "old good last next first two three lot bit still actually currently recently usually always never something"
)


@dataclass(frozen=True)
class Wordings:
    """All the ways in which one fact was put: by its card, and by the user."""

    texts: Sequence[str]
    quotes: Sequence[str]


class _Wording:
    def __init__(self, text: str) -> None:
        found = words(text)
        ordered = [word.stem for word in found if word.stem]
        self.stems, self.last, self.first = frozenset(ordered), ordered[-1], folded(found[0].text)
        self.is_statement = len(found) > 1  # and not a bare answer, such as "London"
        self.least = min(2, len(self.stems))  # of its words, in any restatement
        self._beginnings = [stem[: max(3, len(stem) - 1)] for stem in self.stems]

    def may_be_in(self, folded_text: str) -> bool:
        """Finding words is the slow part, and this rules out most texts."""
        return sum(map(folded_text.__contains__, self._beginnings)) >= self.least


class Echoes:
    """`surviving` are the texts of the cards that stay. What they say is still remembered, so it is no echo."""

    def __init__(self, deleted: Sequence[Wordings], surviving: Sequence[str]) -> None:
        texts = {text for fact in deleted for text in (*fact.texts, *fact.quotes) if stems(text)}
        self._wordings = [_Wording(text) for text in texts]
        self._surviving = [stems(text) for text in surviving]
        self._key_words = {stem for fact in deleted for stem in _key_words(fact)}.difference(EVERYDAY, *self._surviving)
        self._unique = identifier_pattern(texts, surviving, unique_only=True)
        self._codes = identifier_pattern(texts, surviving, unique_only=False)

    def identifiers(self, text: str) -> list[Span]:
        """Whole codes and addresses, which mean the fact wherever they stand."""
        return [match.span() for match in self._unique.finditer(text)]

    def codes(self, text: str) -> list[Span]:
        """Those and the shorter ones, which mean it in its own conversation."""
        return [match.span() for match in self._codes.finditer(text)]

    def elsewhere(self, text: str) -> list[Span]:
        """For any conversation: the fact's identifiers, and restatements of it."""
        spans = self.identifiers(text)
        plain = folded(text)
        possible = [wording for wording in self._wordings if wording.may_be_in(plain)]
        if not possible:
            return spans
        for sentence in SENTENCE.finditer(text):
            plain, at = folded(sentence[0]), sentence.start()
            for wording in possible:
                if wording.may_be_in(plain) and len(stems(sentence[0]) & wording.stems) >= wording.least:
                    spans += [(at + word.start, at + word.stop) for word in self._restating(sentence[0], wording)]
        return spans

    def nearby(self, text: str) -> list[Span]:
        """For a conversation in which the fact was stated: its key words too, as in "London is lovely"."""
        alone = [(word.start, word.stop) for word in words(text) if word.stem in self._key_words]
        return self.elsewhere(text) + self.codes(text) + alone

    def _restating(self, sentence: str, wording: _Wording) -> Iterator[Word]:
        found = words(sentence)
        shape = "".join(_symbol(word, wording) for word in found)
        for match in RUN.finditer(shape):
            run = [word for word in found[match.start() : match.end()] if word.stem]
            held = {word.stem for word in run}
            if len(held) < wording.least or not _restates(sentence, run, wording):
                continue
            if held == wording.stems or not any(held < kept for kept in self._surviving):
                remembered = set().union(*(kept for kept in self._surviving if kept <= held))
                yield from (word for word in run if word.stem not in remembered)


def _symbol(word: Word, wording: _Wording) -> str:
    if word.stem in wording.stems:
        return "F"
    return "o" if word.stem else "-"


def _restates(sentence: str, run: list[Word], wording: _Wording) -> bool:
    held, start, stop = {word.stem for word in run}, run[0].start, run[-1].stop
    before = CLAUSE_MARK.split(sentence[max(0, start - CONTEXT_CHARS) : start])[-1]
    after = words(CLAUSE_MARK.split(sentence[stop : stop + CONTEXT_CHARS])[0])
    if PERSONAL.search(before):
        if len(wording.stems) == 1:  # "your dog is well", but not "my vegetarian friend"
            return not after or not after[0].stem
        is_most = wording.last in held and 2 * len(held) > len(wording.stems)
        return len(held) > 1 and (is_most or not after)
    if held != wording.stems:
        return False
    # A clause that says nothing else, such as a recalled card after its date.
    opening = [word for word in words(before) if not word.text.isdigit()]
    opens_alike = not opening or (folded(opening[0].text) == wording.first and not any(word.stem for word in opening))
    is_whole_clause = opens_alike and not after and len(opening) + len(run) > 1 and wording.is_statement
    return is_whole_clause or (len(held) >= LONG_WORDS and stop - start >= LONG_CHARS)


def _key_words(fact: Wordings) -> Iterator[str]:
    quoted = [word for quote in fact.quotes for word in words(quote) if word.stem]
    for text in fact.texts:
        own = [word for word in words(text) if word.stem]
        # "Lives" in "Lives in London." only frames the fact. A subject, such as "Zofia", is spelt as in the quote.
        if len(own) > 1 and own[0].start == 0 and folded(own[0].text) not in {folded(word.text) for word in quoted}:
            own = own[1:]
        yield from (word.stem for word in own if len(word.text) > 1)
    # The card may have left out a name or a term that the user gave.
    for word in quoted:
        if len(word.text) >= TELLING_LETTERS or (word.start and word.text[0].isupper()):
            yield word.stem
