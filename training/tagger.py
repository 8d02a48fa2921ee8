"""Train the tagger: which words of a user's message are facts, and how to phrase them."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace

import torch
from tokenizers import Encoding
from torch import Tensor, nn
from torch.nn import functional

from memlayer.extraction.phrasing import FORMS
from memlayer.extraction.tagger import BEGIN, FORGET, INSIDE, OUTSIDE, PRONOUN, SECRET, Tagger, word_tokens
from memlayer.extraction.windows import Window, windows
from memlayer.models.hub import DEBERTA
from memlayer.models.runner import load_tokenizer
from training import corpus, markup
from training.encoder import Encoder
from training.export import export, set_thresholds
from training.loop import Model, by_length, fit, pad, seed
from training.markup import MarkedFact, MarkedText

IGNORED = -100
POINTER_WIDTH = 64
LABELS = ("tags", "form", "verb", "starts", "ends")
SHARE_OF_CHANGES = 0.25  # of the changes' messages in each epoch: there are many, and nearly all hold a fact
LEARNED, REVIEWED = 0.5, 0.35  # a window with a loss this low is drawn this often in the next epoch
MISS_COST = 5  # a fact that is lost against a card that is junk


class TaggerModel(Model):
    output_names = LABELS
    max_tokens = 1024

    def __init__(self) -> None:
        super().__init__()
        self.encoder = Encoder(DEBERTA, frozen_layers=2)
        self.sizes = [5, len(FORMS), 1, *[POINTER_WIDTH] * 4]
        self.heads = nn.Sequential(nn.Linear(384, 384), nn.GELU(), nn.Linear(384, sum(self.sizes)))

    def forward(self, words: Tensor, types: Tensor, mask: Tensor) -> tuple[Tensor, ...]:
        tags, form, verb, *sides = self.heads(self.encoder(words, types, mask)).split(self.sizes, dim=-1)
        padding = (1 - mask[:, None, :].float()) * -1e4
        starts, ends = (sides[at] @ sides[at + 1].transpose(1, 2) / 8 + padding for at in (0, 2))
        return tags, form, verb, starts, ends


@dataclass
class Example:
    said: MarkedText
    earlier: list[tuple[str, str]]
    key: str
    share: float = 1.0


@dataclass
class Labelled:
    encoding: Encoding
    labels: dict[str, list[int]]
    text: str


def examples() -> Iterator[Example]:
    for conversation in corpus.conversations():
        for place, turn in enumerate(conversation.turns):
            if turn.role == "user":
                earlier = [(before.role, before.text) for before in conversation.turns[:place]]
                yield Example(turn, earlier, corpus.conversation_key(conversation))
    for change in markup.read_folder("changes", markup.change, "*[0-9].txt"):
        yield from (Example(said, [], change.old, SHARE_OF_CHANGES) for _, said in change.later)
        yield from _plain_statement(change.old)
    for need in markup.read_folder("needs", markup.need):
        yield from _plain_statement(need.fact) if need.fact else []
        yield from (Example(MarkedText("user", text), [], text, 0.5) for text in need.misses)
    for chat in corpus.chats():
        for before, message in zip(chat.messages, chat.messages[1:], strict=False):
            yield Example(message.said, [("user", before.said.text)], message.day)


def _plain_statement(text: str) -> Iterator[Example]:
    if not any(joint in text for joint in (" and ", ", ", ". ", "; ", " but ", " so ")):  # it might be two facts
        fact = MarkedFact(0, len(text.rstrip(".!")), "other", False, "clause")
        yield Example(MarkedText("user", text, [fact]), [], text, 0.4)


def augmented(pool: list[Example]) -> Iterator[Example]:
    """Real messages follow other turns, run several thoughts together, and are often typed in lower case."""
    factual = [one for one in pool if one.said.facts and not one.earlier and len(one.said.text) < 200]
    replies = [
        text for one in pool if one.said.facts for role, text in one.earlier if role == "assistant" and "?" not in text
    ]
    for example in pool:
        if random.random() > example.share:
            continue
        said, earlier = example.said, example.earlier
        if not earlier and said.facts and len(said.text) < 200 and random.random() < 0.12:
            said = _joined(said, random.choice(factual).said)
        if len(earlier) < 2 and random.random() < 0.2:
            reply = [("assistant", random.choice(replies))] if random.random() < 0.6 else []
            earlier = [("user", random.choice(factual).said.text), *(earlier or reply)]
        if random.random() < 0.08 and said.text.isascii():
            said = replace(said, text=said.text.lower().rstrip("."))
        yield Example(said, earlier, example.key)


def _joined(first: MarkedText, second: MarkedText) -> MarkedText:
    text = first.text + (" " if first.text[-1] in ".!?" else ". ")
    shift = len(text)
    return MarkedText(
        "user",
        text + second.text,
        first.facts + [replace(fact, start=fact.start + shift, end=fact.end + shift) for fact in second.facts],
        first.secrets + [(start + shift, end + shift) for start, end in second.secrets],
        first.verb_ends + [end + shift for end in second.verb_ends],
        first.references + [((start + shift, end + shift), what) for (start, end), what in second.references],
    )


def labelled(said: MarkedText, window: Window) -> Labelled:
    encoding = load_tokenizer(DEBERTA, TaggerModel.max_tokens).encode(*window.model_input())
    labels = {name: [IGNORED] * len(encoding.ids) for name in LABELS}
    begun: list[MarkedFact] = []
    for (start, end), token in zip(*word_tokens(window.text, encoding), strict=True):
        word = window.text[start:end]
        start, end = start + window.offset, end + window.offset
        fact = next((fact for fact in said.facts if fact.start < end and start < fact.end), None)
        if not fact:
            is_secret = any(first < end and start < last for first, last in said.secrets)
            labels["tags"][token] = SECRET if is_secret else OUTSIDE
            continue
        labels["tags"][token] = FORGET if fact.form == "forget" else INSIDE if fact in begun else BEGIN
        if fact not in begun:
            labels["form"][token] = FORMS.index(fact.form) if fact.form in FORMS else 0
            begun.append(fact)
        labels["verb"][token] = int(end in said.verb_ends)
        if PRONOUN.match(word):
            antecedent = next((what for span, what in said.references if span[0] == start), None)
            pointer = _pointer(window, encoding, antecedent, start - window.offset) if antecedent else (0, 0)
            labels["starts"][token], labels["ends"][token] = pointer[0], pointer[1] or IGNORED
    return Labelled(encoding, labels, window.text)


def _pointer(window: Window, encoding: Encoding, antecedent: str, before: int) -> tuple[int, int]:
    for side, text in ((1, window.text[:before]), (0, window.context)):
        if (start := text.lower().rfind(antecedent.lower())) >= 0:
            first, last = (encoding.char_to_token(at, side) for at in (start, start + len(antecedent) - 1))
            if first is not None and last is not None:
                return first, last
    return IGNORED, IGNORED


def loss(model: TaggerModel, batch: list[Labelled], learned: set[str]) -> Tensor:
    outputs = model.read([one.encoding for one in batch])
    targets = {name: pad([one.labels[name] for one in batch], IGNORED) for name in LABELS}
    outputs["verb"] = functional.pad(outputs["verb"], (1, 0))
    weights = {"tags": 1.0, "form": 2.0, "verb": 1.0, "starts": 2.0, "ends": 2.0}
    costs = [
        weight * functional.cross_entropy(outputs[name].transpose(1, 2), targets[name], reduction="none").sum(1)
        for name, weight in weights.items()
    ]
    each = torch.stack(costs).sum(0)
    for one, cost in zip(batch, each.tolist(), strict=True):
        (learned.add if cost < LEARNED else learned.discard)(one.text)
    return each.sum() / 600


def train(epochs: int = 6) -> None:
    seed()
    pool = [example for example in examples() if not corpus.held_out(example.key)]
    model = TaggerModel()
    learned: set[str] = set()

    def epoch() -> list[list[Labelled]]:
        ready = [
            labelled(one.said, window) for one in augmented(pool) for window in windows(one.said.text, one.earlier)
        ]
        ready = [one for one in ready if one.text not in learned or random.random() < REVIEWED]
        return by_length(ready, lambda one: len(one.encoding.ids), 900)

    fit(model, epoch, lambda batch: loss(model, batch, learned), epochs, rate=2e-4)
    export(model, "tagger", {"fact": 0.5})
    validate()


def validate(show_errors: bool = False) -> None:
    """Choose the threshold on held-out examples, through the shipped model and decoder."""
    held = [example for example in examples() if corpus.held_out(example.key) and example.share == 1]
    cut = [(one, window) for one in held for window in windows(one.said.text, one.earlier)[:1]]
    readings = Tagger().read([window for _, window in cut])
    costs = {}
    for threshold in (0.4, 0.5, 0.6, 0.7):
        facts = missed = empty = junk = 0
        for (example, _), reading in zip(cut, readings, strict=True):
            spans = [mention.span for mention in reading.tags(threshold).mentions]
            wanted = [fact for fact in example.said.facts if fact.form != "forget"]
            lost = [fact for fact in wanted if _covered(fact, spans) < 0.6]
            facts, missed = facts + len(wanted), missed + len(lost)
            empty, junk = empty + (not wanted), junk + bool(spans and not wanted)
            if show_errors and threshold == 0.5 and (lost or (spans and not wanted)):
                print("lost" if lost else "junk", repr(example.said.text), [example.said.text[a:b] for a, b in spans])
        costs[threshold] = MISS_COST * missed / facts + junk / empty
        print(f"{threshold}: finds {1 - missed / facts:.3f} of {facts} facts, junk in {junk / empty:.3f} of {empty}")
    set_thresholds("tagger", {"fact": min(costs, key=costs.__getitem__)})


def _covered(fact: MarkedFact, spans: list[tuple[int, int]]) -> float:
    return sum(max(0, min(fact.end, end) - max(fact.start, start)) for start, end in spans) / max(
        fact.end - fact.start, 1
    )
