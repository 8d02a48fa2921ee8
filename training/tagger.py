"""Train a tagger: which words of a user's message are facts, whom they are about, and how to phrase them."""

import random
from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn import functional

from memlayer.extraction.mentions import FORMS, LIFETIMES
from memlayer.extraction.tagger import Tagger
from memlayer.extraction.windows import windows
from memlayer.models.hub import BaseModel
from memlayer.models.runner import load_tokenizer
from training import markup
from training.checkpoints import stage
from training.encoder import Encoder
from training.export import export, set_thresholds
from training.families import Family
from training.lives import lives_in
from training.loop import Model, by_length, fit, pad, seed
from training.markup import MarkedFact
from training.tagger_examples import (
    Example,
    life_examples,
    points_into_context,
    single_examples,
    varied,
    without_context,
)
from training.tagger_labels import HEADS, IGNORED, Labelled, Labeller

SINGLES = ("messages", "changes", "needs", "chats")
WITH_LIVES: tuple[str, ...] = (*SINGLES, "lives")
POINTER_WIDTH, POINTERS = 48, 4
LEARNED, REVIEWED = 0.7, 0.35  # a window with a loss this low is drawn this often in the next epoch
TASK_CHARS = 100
MISS_COST = 5  # a fact that is lost against a card that is junk
THRESHOLDS = (0.4, 0.5, 0.6)  # lower ones look better on this data, but make cards of real task prompts


class TaggerModel(Model):
    output_names = tuple(HEADS)
    max_tokens = 512
    scales_by_token = True

    def __init__(self, base: BaseModel) -> None:
        super().__init__()
        self.encoder = Encoder(base, frozen_layers=2)
        self.classes = [5, len(FORMS), 1, 4, 1, len(LIFETIMES)]
        self.sizes = [*self.classes, *[POINTER_WIDTH] * 2 * POINTERS]
        self.heads = nn.Sequential(nn.Linear(384, 384), nn.GELU(), nn.Linear(384, sum(self.sizes)))

    def forward(self, words: Tensor, types: Tensor, mask: Tensor) -> tuple[Tensor, ...]:
        states = self.encoder(words, types * 0, mask)  # neither base was trained with a second type
        outputs = self.heads(states).split(self.sizes, dim=-1)
        classes, sides = outputs[: len(self.classes)], outputs[len(self.classes) :]
        padding = (1 - mask[:, None, :].float()) * -1e4
        pointers = [sides[at] @ sides[at + 1].transpose(1, 2) / 7 + padding for at in range(0, len(sides), 2)]
        return *classes, *pointers


def train(family: Family) -> None:
    """From plain to hard: single conversations, whole lives, rambling talk. Each stage replays some of the last."""
    seed()
    name, model = family.name("tagger"), TaggerModel(family.base)
    singles = [example for example in single_examples() if not markup.held_out(example.key)]
    stage(model, f"{name}-singles", SINGLES, lambda: _fit(model, singles, family.single_epochs, rate=2e-4))
    pool = [_replayed(example, family.replayed_share) for example in singles]
    for life, share in family.training_lives():
        pool += [replace(example, share=share) for example in life_examples([life])]
    stage(model, f"{name}-lives", WITH_LIVES, lambda: _fit(model, pool, family.life_epochs, rate=1.6e-4))
    folders = WITH_LIVES
    if family.is_english:  # the rambles are all in English
        folders = (*WITH_LIVES, "rambles")
        rambles = list(life_examples(lives_in("rambles")))
        last = [replace(example, share=example.share * family.replayed_share) for example in pool]
        last += rambles + [without_context(example) for example in rambles if points_into_context(example)]
        stage(model, f"{name}-rambles", folders, lambda: _fit(model, last, epochs=3, rate=1.1e-4))
    export(model, name, folders)
    validate(family)


def _replayed(example: Example, share: float) -> Example:
    """Lives hold few pasted texts and tasks with no fact in them, so those come back more often."""
    is_task = not example.said.facts and len(example.said.text) > TASK_CHARS
    return replace(example, share=example.share * share * (2 if is_task else 1))


def _fit(model: TaggerModel, pool: list[Example], epochs: int, rate: float) -> None:
    tokenizer = load_tokenizer(model.encoder.base, model.max_tokens)
    learned: set[str] = set()

    def epoch() -> list[list[Labelled]]:
        ready = [
            Labeller(example, window, tokenizer.encode(*window.model_input())).labelled()
            for example in varied(pool)
            for window in windows(example.said.text, example.earlier)
            if window.text not in learned or random.random() < REVIEWED
        ]
        return by_length(ready, lambda one: len(one.encoding.ids), 900)

    fit(model, epoch, lambda batch: _loss(model, batch, learned), epochs, rate)


def _loss(model: TaggerModel, batch: list[Labelled], learned: set[str]) -> Tensor:
    outputs = model.read([one.encoding for one in batch])
    each = torch.zeros(len(batch))
    for name, weight in HEADS.items():
        logits = outputs[name]
        if name in ("verb", "about"):  # one logit, against zero
            logits = functional.pad(logits, (1, 0))
        targets = pad([one.labels[name] for one in batch], IGNORED)
        each = each + weight * functional.cross_entropy(logits.transpose(1, 2), targets, reduction="none").sum(1)
    for one, cost in zip(batch, each.tolist(), strict=True):
        (learned.add if cost < LEARNED else learned.discard)(one.text)
    return each.sum() / 600


def validate(family: Family, show_errors: bool = False) -> None:
    """Choose the threshold on held-out examples, through the shipped model and decoder."""
    held = list(life_examples(family.held_out_lives()))
    if family.is_english:
        held += [example for example in single_examples() if markup.held_out(example.key) and example.share == 1]
    cut = [(one, window) for one in held for window in windows(one.said.text, one.earlier)[:1]]
    readings = Tagger(family.name("tagger")).read([window for _, window in cut])
    costs = {}
    for threshold in THRESHOLDS:
        facts = missed = empty = junk = 0
        for (example, window), reading in zip(cut, readings, strict=True):
            spans = [mention.span for mention in reading.tags(threshold).mentions]
            wanted = [fact for fact in example.said.facts if fact.form != "forget" and fact.end <= len(window.text)]
            lost = [fact for fact in wanted if _covered(fact, spans) < 0.6]
            facts, missed = facts + len(wanted), missed + len(lost)
            empty, junk = empty + (not wanted), junk + bool(spans and not wanted)
            if show_errors and threshold == 0.5 and (lost or (spans and not wanted)):
                print("lost" if lost else "junk", repr(example.said.text), [example.said.text[a:b] for a, b in spans])
        costs[threshold] = MISS_COST * missed / facts + junk / empty
        print(f"{threshold}: finds {1 - missed / facts:.3f} of {facts} facts, junk in {junk / empty:.3f} of {empty}")
    set_thresholds(family.name("tagger"), {"fact": min(costs, key=costs.__getitem__)})


def _covered(fact: MarkedFact, spans: list[tuple[int, int]]) -> float:
    overlap = sum(max(0, min(fact.end, end) - max(fact.start, start)) for start, end in spans)
    return overlap / max(fact.end - fact.start, 1)
