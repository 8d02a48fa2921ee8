"""The ways in which a request is read: whole, by the sentence that asks, and with the turns before it."""

import functools
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from memlayer.arrays import Mask, dots
from memlayer.index.encoding import Encoder, Question, core_request
from memlayer.index.keywords import term_ids
from memlayer.index.snapshots import CardSnapshot
from memlayer.models.needs import FOLLOW_UP, LOOKUP
from memlayer.retrieval.card_signals import Cosines, Reading
from memlayer.retrieval.follow_ups import in_context
from memlayer.retrieval.probes import NAME, probe
from memlayer.schema.messages import Message
from memlayer.schema.requests.recall import HISTORY_MESSAGES
from memlayer.text.speakers import as_if_asked_by, named_speakers

STANDS_ALONE = 0.05  # below this chance of being a follow-up, only the last exchange is read, for its topic
LEANS_BACK = 0.25  # above this, an earlier turn was itself a follow-up
EARLIER_TURNS = 3
NAME_CARD_NEED = 0.4
THE_USER = re.compile(r"\bthe user\b", re.IGNORECASE)
CLOSING_QUESTION = re.compile(r".{20}, ((?:wh\w+|how)\b[^,]{0,80}\b(?:i|my|we|our)\b[^,]{0,80})$", re.IGNORECASE)
# The need head takes only short turns for follow-ups. A longer one shows it by answering, or by pointing back.
REFERS_BACK = re.compile(
    r"^\W*(?:(?:yes|yeah|no)[,.!]|yes please)|(?:^|[.!?]\s+)(?:what|how) about\b"
    r"|\b(?:of (?:these|those|them)|which ones?|(?:what|something|anything) else|you (?:mentioned|said|suggested)"
    r"|the (?:first|second|third|last) one|tell me more)\b",
    re.IGNORECASE,
)
QUOTED = re.compile(r"[\"“](\w[^\"“”]*)[\"”]")
LIKELY_FOLLOW_UP = 0.5
WORD = re.compile(r"(?P<word>[^\W\d_]+)(?P<possessive>['’]s\b)?")


def read_request(
    encoder: Encoder, cosines: Cosines, snapshot: CardSnapshot, current: Mask, query: str, history: Sequence[Message]
) -> list[Reading]:
    """The first reading is of the whole query. With a history, the last is of the conversation."""
    speakers = named_speakers(snapshot.names, query)
    query = _without_own_name(encoder, snapshot, current, as_if_asked_by(_unquoted(query), speakers))

    def reading(question: Question, chance: float = 1.0, from_history: bool = False) -> Reading:
        matches, person = snapshot.keywords.match(question.terms), snapshot.people.asked_about(question.terms)
        question = replace(question, speakers=speakers)
        return Reading(question, cosines(question.vector), matches, person, chance, from_history)

    whole = encoder.question(query)
    readings = [reading(whole)]
    core = core_request(query) or _closing_question(whole.text)
    if core:
        readings.append(reading(encoder.question(core)))
    if whole.need.purposes[LOOKUP] > 0.5 and THE_USER.search(whole.text):  # the reader knows "I" best
        in_first_person = as_if_asked_by(THE_USER.sub("user", whole.text), ["user"])
        readings.append(reading(encoder.question(in_first_person)))
    follows_up = float(whole.need.purposes[FOLLOW_UP])
    if REFERS_BACK.search(whole.text):
        follows_up = max(follows_up, LIKELY_FOLLOW_UP)
    spoken = [one for one in history if one.role in ("user", "assistant") and one.content.strip()]
    spoken = spoken[-HISTORY_MESSAGES:]
    if spoken:
        earlier = _from_history(encoder, spoken, query, follows_up > STANDS_ALONE)
        readings += [reading(question, follows_up, True) for question in earlier]
    return readings


def _unquoted(query: str) -> str:
    """In quotation marks, a request reads as text to work on."""
    found = QUOTED.fullmatch(query.strip())
    return found[1] if found else query


def _closing_question(text: str) -> str | None:
    """People also ramble within one sentence: "sorry, it has been a long day, what dose am I on"."""
    found = CLOSING_QUESTION.search(text)
    return found[1] if found else None


def _from_history(encoder: Encoder, history: Sequence[Message], query: str, follows_up: bool) -> list[Question]:
    """For a follow-up, the turn that opened the subject. Then all that was said from there on."""
    turns: list[str] = []
    opener: list[Question] = []
    for message in [one for one in reversed(history) if one.role == "user"][:EARLIER_TURNS]:
        turns.insert(0, message.content)
        if not follows_up:
            break
        opener = [encoder.question(in_context([message.content], "", ""))]
        if opener[0].need.purposes[FOLLOW_UP] < LEANS_BACK:
            break
    reply = history[-1].content if history[-1].role == "assistant" else ""
    return [*opener, encoder.question(in_context(turns, reply, query))]


def _without_own_name(encoder: Encoder, snapshot: CardSnapshot, current: Mask, query: str) -> str:
    """An agent writes "Maya's allergies". Left in, the name would find only the card that gives it."""
    own = current & snapshot.of_identity & ~snapshot.about_another
    if not own.any():
        return query
    places = np.flatnonzero(own)
    needs = dots(probe(encoder, NAME).need.vector, snapshot.cues[places])
    if needs.max() < NAME_CARD_NEED:
        return query
    names = snapshot.words(snapshot.rows[places[needs.argmax()]]) - _naming_words()
    if names.isdisjoint(term_ids(query).tolist()):
        return query

    def replaced(match: re.Match[str]) -> str:
        # In the middle of a sentence, "mark" and "rose" are ordinary words.
        looks_like_name = match["word"][0].isupper() or match["possessive"] or match.start() == 0
        # All of its terms: in a script without spaces, a whole question is one word.
        own_terms = term_ids(match["word"]).tolist()
        if looks_like_name and own_terms and names.issuperset(own_terms):
            return "the user" + (match["possessive"] or "")
        return match[0]

    return re.sub(r"(?:the user )+(?=the user)", "", WORD.sub(replaced, query))


@functools.cache
def _naming_words() -> frozenset[int]:
    return frozenset(term_ids("name named called goes known first full prefers").tolist())
