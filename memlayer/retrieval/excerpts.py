"""The user's own sentences, for a question that no card answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from memlayer.arrays import Floats, Mask, best, dots
from memlayer.index.encoding import Encoder, Question
from memlayer.index.keywords import term_ids
from memlayer.index.snapshots import ABOUT_SELF, CardSnapshot, PassageSnapshot
from memlayer.retrieval.blend import Blend
from memlayer.retrieval.own_words import ROLE_PLAY, overlaps, own_sentences
from memlayer.schema.results import Excerpt
from memlayer.storage.passages import StoredPassage
from memlayer.text.language import is_foreign
from memlayer.text.spans import Span

MOST = 2
MESSAGES, ENCODED = 5, 4  # encoding a sentence takes as long as a whole recall without excerpts
MESSAGE_PASSAGES = 8  # a longer message is mostly pasted
ROLE_PLAY_PASSAGES = 60  # how far back in a conversation to look for its start, beside the opening
KEYWORDS = 0.5  # what holding every word of the question is worth, as a cosine
SAME_SUBJECT = 0.6  # a cosine
SHARED_WORDS = 0.2  # of a retired card's, weighted by their rarity
SECOND_TRAILS = 1.0


@dataclass(frozen=True)
class Candidate:
    passage: int  # the place of its message's first
    text: str
    passage_score: float
    coverage: float  # of the question's words


@dataclass(frozen=True)
class ExcerptFinder:
    encoder: Encoder
    passages: PassageSnapshot
    eligible: Mask
    cards: CardSnapshot
    known: Mask  # the cards of the caller's namespace, and the shared ones
    current: Mask  # the cards that are true. The words behind any other are never given
    given: Sequence[int]  # the cards that the caller gets anyway
    seen: Sequence[str]  # the messages that the caller has in hand

    def find(self, question: Question, cosines: Floats, blend: Blend, best_card: float, bar: float) -> list[Excerpt]:
        candidates = self.candidates(question, cosines)
        if not candidates:
            return []
        vectors = np.array([self.encoder.question(one.text).vector for one in candidates])
        scores = blend.score(self.signals(question, candidates, vectors, best_card))
        passing = [at for at in best(scores, ENCODED) if scores[at] >= bar]
        passing = [at for at in passing if not self._overtaken(candidates[at], vectors[at])]
        chosen = [candidates[at] for at in passing[:MOST] if scores[at] > scores[passing[0]] - SECOND_TRAILS]
        return [_excerpt(self.passages.rows[one.passage], one.text) for one in chosen]

    def candidates(self, question: Question, cosines: Floats) -> list[Candidate]:
        """The few sentences that are worth encoding."""
        passages, asked = self.passages, set(question.terms.tolist())
        matches = passages.keywords.match(question.terms)
        scores = cosines + KEYWORDS * matches.coverage
        usable = self.eligible & passages.by_user & passages.quotable
        found: dict[str, Candidate] = {}
        for place in best(np.where(usable, scores, np.float32(-np.inf)), MESSAGES).tolist():
            message = self._message(place)
            for text in self._sentences(message):
                coverage = len(asked.intersection(term_ids(text).tolist())) / max(len(asked), 1)
                found.setdefault(text, Candidate(message.start, text, float(scores[place]), coverage))
        return sorted(found.values(), key=lambda one: -one.passage_score - KEYWORDS * one.coverage)[:ENCODED]

    def signals(
        self, question: Question, candidates: Sequence[Candidate], vectors: Floats, best_card: float
    ) -> dict[str, Floats]:
        signals = {
            "meaning": self.encoder.comparable(dots(question.vector, vectors)),
            "keywords": [one.coverage for one in candidates],
            "passage": [one.passage_score for one in candidates],
            "about_self": [bool(ABOUT_SELF.search(one.text)) for one in candidates],
            "best_card": np.full(len(candidates), np.clip(best_card, -2, 10)),
        }
        return {name: np.asarray(values, np.float32) for name, values in signals.items()}

    def _message(self, place: int) -> range:
        """The places of the passages of one message."""
        rows, start, stop = self.passages.rows, place, place + 1
        while start and _key(rows[start - 1]) == _key(rows[place]):
            start -= 1
        while stop < len(rows) and _key(rows[stop]) == _key(rows[place]):
            stop += 1
        return range(start, stop)

    def _sentences(self, message: range) -> Iterator[str]:
        rows = self.passages.rows
        if len(message) > MESSAGE_PASSAGES:
            return
        text = "".join(rows[place].text for place in message)
        following = self._users_words(message.start, range(message.stop, message.stop + MESSAGE_PASSAGES))
        cited = self._cited(rows[message.start], text)
        if cited is None:
            return
        withdrawn, true = cited
        spans = own_sentences(text, next(following, ""), withdrawn + true)
        if not spans or self._in_role_play(message.start):
            return
        # The signs of pasted text are known in English alone. Elsewhere, only a card shows that words are the user's.
        needs_card = is_foreign(text)
        for span in spans:
            sentence = text[slice(*span)]
            if overlaps(span, withdrawn) or (needs_card and not overlaps(span, true)):
                continue
            if not self._echoes_withdrawn(sentence) and not any(sentence in seen for seen in self.seen):
                yield sentence

    def _cited(self, passage: StoredPassage, text: str) -> tuple[list[Span], list[Span]] | None:
        """Where the message's cards were said: those not to be quoted, and the others. None if it is all off limits."""
        withdrawn: list[Span] = []
        true: list[Span] = []
        for place, quote in self.cards.quotes.get(_key(passage), ()):
            card, start = self.cards.rows[place], text.find(quote)
            if start < 0 or (card.expires_at and not self.current[place]):  # what came with it was to expire too
                return None
            span = start, text.rfind(quote) + len(quote)
            if self.current[place] and not card.edited and place not in self.given:
                true.append(span)
            else:
                withdrawn.append(span)
        return withdrawn, true

    def _in_role_play(self, place: int) -> bool:
        opening = int(np.argmax(self.passages.transcripts == self.passages.transcripts[place]))
        earlier = [*range(opening, min(opening + 3, place)), *range(max(opening, place - ROLE_PLAY_PASSAGES), place)]
        return any(ROLE_PLAY.search(text) for text in self._users_words(place, earlier))

    def _users_words(self, beside: int, places: Sequence[int]) -> Iterator[str]:
        """The user's passages at these places that are in the same conversation."""
        rows = self.passages.rows
        for place in places:
            if place < len(rows) and rows[place].role == "user" and _key(rows[place])[0] == _key(rows[beside])[0]:
                yield rows[place].text

    def _echoes_withdrawn(self, sentence: str) -> bool:
        """Whether it repeats, with no card of its own, what has been retired or edited away."""
        words = term_ids(sentence)
        shared = self.cards.keywords.match(words).scores / self.cards.lengths
        is_retired = bool((shared[self.known & ~self.current] > SHARED_WORDS).any())
        return is_retired or not self.cards.edited_away.isdisjoint(words.tolist())

    def _overtaken(self, candidate: Candidate, vector: Floats) -> bool:
        """Whether the user has since spoken of the same subject, or it is that of a retired card."""
        passages, cards, said = self.passages, self.cards, self.passages.said_at[candidate.passage]
        alike_cards = self.encoder.comparable(dots(vector, cards.vectors)) > SAME_SUBJECT
        if (alike_cards & self.known & (~self.current | (cards.valid_from > said))).any():
            return True
        later = np.flatnonzero(self.eligible & passages.by_user & (passages.said_at > said))
        alike = later[self.encoder.comparable(passages.segments.similarities(vector)[later]) > SAME_SUBJECT]
        texts = [passages.rows[place].text for place in alike]
        return any(candidate.text not in text and ("?" not in text or "forget" in text.lower()) for text in texts)


def _key(passage: StoredPassage) -> tuple[str, int]:
    return passage.transcript_id, passage.position


def _excerpt(passage: StoredPassage, text: str) -> Excerpt:
    return Excerpt(
        transcript_id=passage.transcript_id, index=passage.position, text=text, occurred_at=passage.occurred_at
    )
