"""Cards with the requests that call for them: the data of the card reader and of the recall blend."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from memlayer.extraction.phrasing import as_card
from training import corpus, markup

HELD_OUT_PERCENT = 12


@dataclass
class Wanted:
    card: str
    kind: str
    constraint: bool
    key: str
    source: str
    calls: list[str] = field(default_factory=list)

    @property
    def held_out(self) -> bool:
        return corpus.held_out(self.key, HELD_OUT_PERCENT)


def wanted_cards() -> Iterator[Wanted]:
    for need in markup.read_folder("needs", markup.need):
        if need.fact:
            card = as_card(need.fact, corpus.some_day(need.fact))
            yield Wanted(card, need.kind, need.constraint, need.fact, "needs", need.calls)
    for conversation in corpus.conversations():
        key = corpus.conversation_key(conversation)
        for number, (fact, card) in enumerate(corpus.conversation_cards(conversation.turns)):
            if fact.form != "forget":
                asked = [question for question, about in conversation.questions if about == number]
                yield Wanted(card, fact.kind, fact.constraint, key, "messages", asked)


def unrelated_requests() -> list[str]:
    """Requests that no card bears on. A task or a pasted text with no fact in it is one."""
    stated = [text for need in markup.read_folder("needs", markup.need) for text in need.misses]
    lone = [
        talk.turns[0]
        for talk in markup.read_folder("messages", markup.conversation, "not-facts-*")
        if len(talk.turns) == 1
    ]
    return stated + [said.text for said in lone if not said.facts and len(said.text) > 90]
