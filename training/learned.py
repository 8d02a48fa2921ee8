"""Cards as the shipped models really make them, with the questions that they answer."""

import itertools
import random
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from memlayer import Card, Memory
from training import corpus, markup
from training.lives import Life
from training.markup import MarkedFact, MarkedText
from training.requests import HELD_OUT_PERCENT

MOST_OF_IT = 0.5  # of a marked fact's characters, in a card's quote
TALKATIVE_USERS = 4  # they share the single conversations, which gives each about 230 cards
FIRST_DAY = date(2025, 1, 10)


class Question(NamedTuple):
    user: str
    text: str
    wanted: set[str]  # the ids of cards
    day: date


def learn_life(memory: Memory, user: str, life: Life) -> list[Card]:
    return _learn(memory, user, [(session.day, session.turns) for session in life.sessions])


def cards_of(fact: MarkedFact, cards: Sequence[Card], session: int, index: int, text: str) -> list[Card]:
    """Those that quote most of a fact, which is marked in that message."""
    found = []
    for card in cards:
        quotes = [one.quote for one in card.sources if (one.transcript_id, one.index) == (str(session), index)]
        spans = [(text.find(quote), text.find(quote) + len(quote)) for quote in quotes]
        shared = max((min(fact.end, stop) - max(fact.start, start) for start, stop in spans), default=0)
        if shared >= MOST_OF_IT * (fact.end - fact.start):
            found.append(card)
    return found


def life_questions(memory: Memory, user: str, life: Life) -> Iterator[Question]:
    cards = learn_life(memory, user, life)
    ids = {
        fact.number: {card.id for card in cards_of(fact, cards, number, index, turn.text)}
        for number, session in enumerate(life.sessions)
        for index, turn in enumerate(session.turns)
        for fact in turn.facts
    }
    for request in [one for one in life.requests if not one.history]:
        wanted = {card_id for number in request.wanted for card_id in ids[number]}
        yield Question(user, request.query, wanted, life.sessions[-1].day)


def conversation_questions(memory: Memory) -> Iterator[Question]:
    """Of the conversations that the reader never saw."""
    talks = [one for one in corpus.conversations() if markup.held_out(corpus.conversation_key(one), HELD_OUT_PERCENT)]
    talks = [one for one in talks if any(turn.facts for turn in one.turns)]
    random.Random(0).shuffle(talks)
    for share in range(TALKATIVE_USERS):
        user, own = f"talker-{share}", talks[share::TALKATIVE_USERS]
        cards = _learn(memory, user, [(FIRST_DAY + timedelta(number), talk.turns) for number, talk in enumerate(own)])
        for number, talk in enumerate(own):
            facts = [(fact, index, turn.text) for index, turn in enumerate(talk.turns) for fact in turn.facts]
            for question, about in talk.questions:
                fact, index, text = facts[about]
                wanted = {card.id for card in cards_of(fact, cards, number, index, text)}
                yield Question(user, question, wanted, FIRST_DAY + timedelta(len(own)))


def chat_questions(memory: Memory) -> Iterator[Question]:
    """These name only the messages that answer them, so one is left out if those gave several cards."""
    for number, chat in enumerate(corpus.chats() + corpus.chats("searches")):
        user = f"chat-{number}"
        places: dict[tuple[str, int], int] = {}
        for day, group in itertools.groupby(enumerate(chat.messages), lambda one: one[1].day):
            messages = dict(group)
            places |= {(day, index): place for index, place in enumerate(messages)}
            said = [{"role": "user", "name": one.name, "content": one.said.text} for one in messages.values()]
            memory.ingest(user, said, transcript_id=day, occurred_at=noon(date.fromisoformat(day)))
        cards = memory.list_memories(user, status="all", limit=1000).items
        sources = {card.id: {places[one.transcript_id, one.index] for one in card.sources} for card in cards}
        for question, answers in chat.questions:
            wanted = {card_id for card_id, own in sources.items() if own.intersection(answers)}
            if len(wanted) == 1:
                yield Question(user, question, wanted, date.fromisoformat(chat.messages[-1].day))


def _learn(memory: Memory, user: str, sessions: Sequence[tuple[date, list[MarkedText]]]) -> list[Card]:
    for number, (day, turns) in enumerate(sessions):
        messages = [{"role": turn.role, "content": turn.text} for turn in turns]
        memory.ingest(user, messages, transcript_id=str(number), occurred_at=noon(day))
    return memory.list_memories(user, status="all", limit=1000).items


def noon(day: date) -> datetime:
    return datetime.combine(day, time(12), UTC)
