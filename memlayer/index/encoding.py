"""Everything that turns text into vectors, under the configured embedder."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from memlayer.arrays import Floats, Ints
from memlayer.index.keywords import term_ids
from memlayer.models.downloads import other_languages
from memlayer.models.embedders import Embedder, SentenceTransformerEmbedder, onnx_embedder, pool
from memlayer.models.multilingual import NAME as MULTILINGUAL_READER
from memlayer.models.multilingual import multilingual_reader
from memlayer.models.needs import Need, Reading, card_reader, need_head
from memlayer.models.tuned import recipe
from memlayer.storage.vectors import pack
from memlayer.text.language import ENGLISH, is_foreign, opening_language
from memlayer.text.spans import sentences

# People put the request first or last, and the encoder reads about a thousand characters.
QUESTION_HEAD_CHARS, QUESTION_TAIL_CHARS = 350, 550
RAMBLING_CHARS = 120
# One question about the asker's own life. The need head takes those that need a sum for school problems.
OWN_QUESTION = re.compile(
    r"(?:wh(?:at|ich|en|ere|o)|how (?:many|much|long|old|often))\b(?=[^.?!]*\b(?:my|(?:did|do|have|am|was|had) i)\b)"
    r"(?![^.?!]*\b(?:if|should|can|could|need|wrong|code)\b)[^.?!]{0,200}\??",
    re.IGNORECASE,
)
UNRELATED = (
    "The kettle is in the left cupboard.",
    "How do glaciers form?",
    "Plays bass in a wedding band.",
    "Sort this list by its second column.",
    "Owes the dentist forty euros.",
    "Who painted that ceiling?",
)


@dataclass(frozen=True)
class Question:
    text: str
    vector: Floats
    need: Need
    terms: Ints
    speakers: Sequence[str] = ()  # those of the user's speakers that it names


@dataclass(frozen=True)
class EncodedCard:
    vector: Floats
    reading: Reading
    space: str

    def columns(self) -> dict[str, Any]:
        return {"vector": pack(self.vector), "cue": pack(self.reading.cue), "space": self.space}


class Spaces(NamedTuple):
    """The names of what made a row's vectors. Vectors under any of them can be compared."""

    english: str
    foreign: str
    interim: str  # another language, read by the English models until its own has been downloaded

    @classmethod
    def named(cls, english: str, foreign_version: str) -> "Spaces":
        return cls(english, _short_name(english + foreign_version), _short_name(english + "interim"))


class Encoder:
    """Nothing here waits for a download, except `await_model`."""

    def __init__(self, embedding_model: str | None) -> None:
        self._own = onnx_embedder()  # the trained heads keep it, whatever the embedder
        self.embedder: Embedder = SentenceTransformerEmbedder(embedding_model) if embedding_model else self._own
        # Names the vectors by what the model does, since a folder's model can change under the same name.
        signs = np.packbits(self.embedder.embed(UNRELATED[:1])[0, :16] > 0).tobytes() if embedding_model else b""
        plain = _short_name(f"{self.embedder.name} {self.embedder.width} {signs.hex()}")
        foreign_version = recipe(MULTILINGUAL_READER)["version"]
        self.passage_spaces = Spaces.named(plain, foreign_version)
        self.card_spaces = Spaces.named(_short_name(plain + recipe("reader")["version"]), foreign_version)

    def question(self, text: str) -> Question:
        short = _gist(text)
        if is_foreign(short) and other_languages.ask():
            vector, need = multilingual_reader().request(short)
        else:
            states = self._own.token_states(short)
            vector, need = pool(states), need_head().need(states)
            if OWN_QUESTION.fullmatch(short.strip()):
                need = need.never_impersonal()
        if self.embedder is not self._own:
            vector = self.embedder.embed_query(short)
        return Question(short, vector, need, term_ids(text))

    def cards(self, texts: Sequence[str]) -> list[EncodedCard]:
        spaces = {text: self._card_space(text) for text in texts}
        foreign = [text for text, space in spaces.items() if space == self.card_spaces.foreign]
        others = [text for text, space in spaces.items() if space != self.card_spaces.foreign]
        vectors: dict[str, Floats] = {}
        readings: dict[str, Reading] = {}
        if others:
            readings.update(zip(others, card_reader().read(others), strict=True))
        if foreign:
            for text, (vector, reading) in zip(foreign, multilingual_reader().cards(foreign), strict=True):
                vectors[text], readings[text] = vector, reading
        plain = others if self.embedder is self._own else list(spaces)
        vectors.update(zip(plain, self.embedder.embed(plain), strict=True))
        return [EncodedCard(vectors[text], readings[text], spaces[text]) for text in texts]

    def passages(self, texts: Sequence[str]) -> list[tuple[Floats, str]]:
        """Each one's vector and space."""
        spaces = {text: self._passage_space(text) for text in texts}
        foreign = [text for text, space in spaces.items() if space == self.passage_spaces.foreign]
        others = [text for text, space in spaces.items() if space != self.passage_spaces.foreign]
        vectors = dict(zip(others, self.embedder.embed(others), strict=True))
        if foreign:
            vectors.update(zip(foreign, multilingual_reader().passages(foreign), strict=True))
        return [(vectors[text], spaces[text]) for text in texts]

    def card_is_current(self, text: str, space: str | None) -> bool:
        return space in (self.card_spaces.english, self.card_spaces.foreign) or space == self._card_space(text)

    def passage_is_current(self, text: str, space: str | None) -> bool:
        return space == self.passage_spaces.foreign or space == self._passage_space(text)

    def await_model(self, cards: Sequence[str]) -> None:
        """Wait for the download that the cards need, if any, so that their kinds are read by the right model."""
        if not other_languages.is_here and any(map(is_foreign, cards)):
            other_languages.wait()

    def _card_space(self, text: str) -> str:
        if not is_foreign(text):
            return self.card_spaces.english
        if other_languages.ask():
            return self.card_spaces.foreign
        return self.card_spaces.interim

    def _passage_space(self, text: str) -> str:
        """A passage starts no download: it may be the assistant's translation for someone who writes English."""
        if self.embedder is not self._own or opening_language(text) == ENGLISH:
            return self.passage_spaces.english
        if other_languages.is_here:
            return self.passage_spaces.foreign
        return self.passage_spaces.interim

    def comparable(self, cosines: Floats) -> Floats:
        """Cosines on the default embedder's scale. Some models give even unrelated texts 0.7."""
        if self.embedder is self._own:
            return cosines
        return (cosines - self._unrelated) / (1 - self._unrelated)

    @cached_property
    def _unrelated(self) -> float:
        queries = np.array([self.embedder.embed_query(text) for text in UNRELATED])
        return float((queries @ self.embedder.embed(UNRELATED).T)[np.triu_indices(len(UNRELATED), 1)].mean())


def core_request(text: str) -> str | None:
    """The sentence that asks, if it is a small part of a rambling text: chatter drowns it in one embedding."""
    if len(text) < RAMBLING_CHARS:
        return None
    ending = text[-QUESTION_TAIL_CHARS:]
    parts = [ending[start:end].strip() for start, end in sentences(ending)]
    core = next((part for part in reversed(parts) if part.endswith("?")), parts[-1] if parts else "")
    if len(core.split()) >= 4 and 2 * len(core) < len(text):
        return core
    return None


def _gist(text: str) -> str:
    if len(text) <= QUESTION_HEAD_CHARS + QUESTION_TAIL_CHARS:
        return text
    return f"{text[:QUESTION_HEAD_CHARS]} {text[-QUESTION_TAIL_CHARS:]}"


def _short_name(description: str) -> str:
    return hashlib.sha256(description.encode()).hexdigest()[:12]
