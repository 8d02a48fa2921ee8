"""The trained model that marks facts in a user's words: whom each is about, and how long it lasts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np
from tokenizers import Encoding

from memlayer.arrays import Floats, softmax
from memlayer.extraction.boundaries import fact_runs
from memlayer.extraction.mentions import FORMS, LIFETIMES, NAME, NOBODY, RELATION, Mention
from memlayer.extraction.pronouns import can_stand_for, is_personal
from memlayer.extraction.windows import Window
from memlayer.lazy import Lazy
from memlayer.models.tuned import TunedModel
from memlayer.text.spans import Span

OUTSIDE, BEGIN, INSIDE, FORGET, SECRET = range(5)
CONTEXT, TEXT = range(2)  # the two sides of the model's input
UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
LETTERS = rf"(?:[^\W{UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0980-\u0dff])+"
WORD = re.compile(rf"{LETTERS}(?:['’.,:/-]{LETTERS})*|\S")
PRONOUN = re.compile(
    r"(?:it|its|he|hes|him|his|she|shes|her|they|theyre|them|their|there|one|ones|that|this|those|these)\b", re.I
)
PUNCTUATION = frozenset(",.;:!?-—–，。、；：！？¡¿")
LOOSE_ENDS = PUNCTUATION | {"(", "（", "and", "but", "or", "because", "since", "where", "which", "the", "my"}
LOOSE_STARTS = PUNCTUATION | {")", "）", "hi", "hiya", "hey", "hello", "heya"}
NEEDS_OBJECT = frozenset({"in", "at", "to", "from", "for", "with", "called", "named"})
ANTECEDENT_TOKENS = 10
SURE_OF_FORGET, SURE_OF_SECRET, SURE_OF_PASSING, SURE_OF_PERSON = 0.8, 0.7, 0.7, 0.9
SURE_OF_ANTECEDENT, LIKELY_NEARBY = 0.7, 0.2  # the second is enough for words of the same message


@dataclass
class Tags:
    mentions: list[Mention] = field(default_factory=list)
    forgets: list[Mention] = field(default_factory=list)
    secrets: list[Span] = field(default_factory=list)


@dataclass(frozen=True)
class Word:
    side: int
    start: int
    end: int
    token: int  # the one that speaks for the word: it holds its first character


class Tagger:
    def __init__(self, name: str) -> None:
        self._model = TunedModel(name)

    def tag(self, windows: Sequence[Window]) -> list[Tags]:
        return [reading.tags(self._model.recipe["thresholds"]["fact"]) for reading in self.read(windows)]

    def read(self, windows: Sequence[Window]) -> list["Reading"]:
        encodings = self._model.encode([window.model_input() for window in windows])
        return [Reading(*read) for read in zip(windows, encodings, self._model.run(encodings), strict=True)]


class Reading:
    """The model's outputs for one window, read word by word. A run is a range of places in the list of words."""

    def __init__(self, window: Window, encoding: Encoding, outputs: dict[str, Floats]) -> None:
        self._window, self._token_count = window, len(encoding.ids)
        self._words = words_of(window, encoding)
        self._first = sum(word.side == CONTEXT for word in self._words)  # the place of the text's first word
        self._tokens = np.array([word.token for word in self._words], np.int64)
        self._outputs = {name: values[self._tokens] for name, values in outputs.items()}
        self._chances = softmax(self._outputs["tags"])

    def tags(self, threshold: float) -> Tags:
        """`threshold` is the least mean chance, over its words, that a stretch is a fact."""
        first = self._first
        begin, inside = self._chances[first:, BEGIN], self._chances[first:, INSIDE]
        runs = fact_runs([self._word(place) for place in range(first, len(self._words))], begin, inside, threshold)
        sure = [run for run in runs if (begin + inside)[run.start : run.stop].mean() >= threshold]
        facts = [range(first + run.start, first + run.stop) for run in sure]
        return Tags(
            [self._mention(run) for run in map(self._trimmed, facts) if run],
            [self._mention(run) for run in map(self._trimmed, self._sure_runs(FORGET, SURE_OF_FORGET)) if run],
            [self._span(run) for run in self._sure_runs(SECRET, SURE_OF_SECRET)],
        )

    def _sure_runs(self, tag: int, sure: float) -> list[range]:
        chances = self._chances[:, tag]
        stretches = groupby(range(self._first, len(self._words)), lambda place: chances[place] > 0.5)
        runs = [list(places) for _, places in stretches]
        return [range(run[0], run[-1] + 1) for run in runs if chances[run].mean() > sure]

    def _trimmed(self, run: range) -> range:
        following = self._word(run.stop) if run.stop < len(self._words) else ""
        if self._word(run[-1]).lower() in NEEDS_OBJECT and following[:1].isupper() and following != "I":
            run = range(run.start, run.stop + 1)  # a rare name is the word that the model is least sure of
        while run and self._word(run[-1]).lower() in LOOSE_ENDS:
            run = run[:-1]
        while run and self._word(run[0]).lower() in LOOSE_STARTS:
            run = run[1:]
        return run if any(self._word(place)[0].isalnum() for place in run) else run[:0]

    def _mention(self, run: range) -> Mention:
        mention = Mention(self._span(run), FORMS[int(self._outputs["form"][run[0]].argmax())])
        mention.about_another = bool(self._outputs["about"][run].mean() > 0)
        mention.chance = float(self._chances[run][:, [BEGIN, INSIDE]].sum(axis=1).mean())
        mention.lasts_days = self._lifetime(run)
        topic = self._topic(run)
        if topic:
            mention.topic = self._text(topic)
        stretches = [topic]  # all that the card will say, in its order
        position = run.start
        for place in run:
            word = self._span(range(place, place + 1))
            antecedent = self._antecedent(place, run)
            if antecedent:
                mention.references.append((word, self._text(antecedent)))
                stretches += [range(position, place), antecedent]
                position = place + 1
            elif self._outputs["verb"][place, 0] > 0 and self._word(place)[0].isalpha():
                mention.verbs.append(word)
        stretches.append(range(position, run.stop))
        mention.people = [person for stretch in stretches for person in self._people(stretch)]
        return mention

    def _antecedent(self, place: int, run: range) -> range:
        pronoun = self._word(place)
        if not PRONOUN.match(pronoun):
            return range(0)
        found, chance = self._pointed_at("antecedent", place, run)
        candidates = [found] if chance >= SURE_OF_ANTECEDENT else []
        # The model is drawn to names in earlier turns. When it is unsure, "he" is someone in this message.
        if is_personal(pronoun) and not self._people(range(run.start, place)):
            if chance >= LIKELY_NEARBY and found.start >= self._first:
                candidates.append(found)
            for person in reversed(self._persons_before(run)):
                with_its_noun = range(max(person.start - 2, self._first), person.stop)  # "his daughter, Isla"
                if can_stand_for(pronoun, self._text(with_its_noun), []):
                    candidates.append(person)
        agreeing = (one for one in candidates if can_stand_for(pronoun, self._text(one), self._people(one)))
        return next(agreeing, range(0))

    def _persons_before(self, run: range) -> list[range]:
        """The stretches of the text before a fact that name someone: "Ana", "sister Ana"."""
        chances = softmax(self._outputs["person"])
        is_person = chances[:, NAME] + chances[:, RELATION] > SURE_OF_PERSON
        stretches = [list(places) for _, places in groupby(range(self._first, run.start), lambda at: is_person[at])]
        return [range(places[0], places[-1] + 1) for places in stretches if is_person[places[0]]]

    def _topic(self, run: range) -> range:
        found, chance = self._pointed_at("topic", run[0], run)
        is_nearby = found.start >= self._first and not PRONOUN.match(self._word(run[0]))
        if chance >= SURE_OF_ANTECEDENT or (is_nearby and chance >= LIKELY_NEARBY):
            return found
        return range(0)

    def _lifetime(self, run: range) -> int | None:
        """When unsure, a fact lasts. When unsure how soon it passes, it takes the longer time."""
        passed_by = np.cumsum(softmax(self._outputs["lifetime"][run].mean(axis=0))[1:])
        if passed_by[-1] < SURE_OF_PASSING:
            return None
        return LIFETIMES[1 + int((passed_by >= SURE_OF_PASSING).argmax())]

    def _people(self, run: range) -> list[tuple[int, str]]:
        roles: list[int] = self._outputs["person"].argmax(axis=1).tolist()
        stretches = [(role, list(places)) for role, places in groupby(run, roles.__getitem__)]
        return [(role, self._text(range(at[0], at[-1] + 1))) for role, at in stretches if role != NOBODY]

    def _pointed_at(self, pointer: str, place: int, run: range) -> tuple[range, float]:
        """The words before the fact that a word most likely points at, and the chance. The first token means none."""
        starts = softmax(self._outputs[f"{pointer}_start"][place, : self._token_count])
        chances = starts[self._tokens[: run.start]]
        if not len(chances):
            return range(0), 0
        first = int(chances.argmax())
        # "My sister Ana" may be entered at any of its words, and she may be named more than once.
        name = self._word(first).lower()
        agreeing = [at for at in range(run.start) if abs(at - first) <= 2 or self._word(at).lower() == name]
        reach = range(first, min(first + ANTECEDENT_TOKENS, run.start))
        ends = [at for at in reach if self._words[at].side == self._words[first].side]
        last = max(ends, key=lambda at: float(self._outputs[f"{pointer}_end"][place, self._tokens[at]]))
        return range(first, last + 1), float(chances[agreeing].sum())

    def _word(self, place: int) -> str:
        return self._text(range(place, place + 1))

    def _text(self, run: range) -> str:
        first, last = self._words[run[0]], self._words[run[-1]]
        source = (self._window.context, self._window.text)[first.side]
        return " ".join(source[first.start : last.end].split())

    def _span(self, run: range) -> Span:
        return self._window.offset + self._words[run[0]].start, self._window.offset + self._words[run[-1]].end


def words_of(window: Window, encoding: Encoding) -> list[Word]:
    """The words of the context, then of the text. In a script without spaces, each token is a word."""
    token_at: dict[tuple[int | None, int], int] = {}
    for token, ((start, end), side) in enumerate(zip(encoding.offsets, encoding.sequence_ids, strict=True)):
        token_at.update(((side, position), token) for position in range(start, end))
    words: list[Word] = []
    for side, text in ((CONTEXT, window.context), (TEXT, window.text)):
        for match in WORD.finditer(text):
            first_token = token_at.get((side, match.start()))
            if first_token is not None:
                continues = bool(words) and words[-1].token == first_token
                start = words.pop().start if continues else match.start()
                words.append(Word(side, start, match.end(), first_token))
    return words


tagger = Lazy(lambda: Tagger("tagger"))
multilingual_tagger = Lazy(lambda: Tagger("multilingual-tagger"))
