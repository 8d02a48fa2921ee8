"""Train a judge: does a later statement end an earlier card, repeat it, or stand beside it?"""

import random
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from tokenizers import Encoding
from torch import Tensor, nn
from torch.nn import functional

from memlayer.extraction.judge import BESIDE, ENDS, SAME, Judge
from memlayer.models.hub import DEBERTA, BaseModel
from memlayer.models.runner import load_tokenizer
from training import markup
from training.checkpoints import stage
from training.encoder import Encoder
from training.export import export, set_thresholds
from training.families import Family
from training.judge_pairs import Pair, change_pairs, life_pairs, neighbour_pairs
from training.lives import Life, lives_in
from training.loop import Model, by_length, fit, seed

SINGLES = ("changes", "messages")
WITH_LIVES: tuple[str, ...] = (*SINGLES, "lives")
RANDOM_PAIRS, HASTY_SHARE = 2_500, 0.15
BESIDE_SHARE = 0.3  # of a life's pairs that stand beside each other, in each epoch: they outnumber the others 25 to 1
REPLAYED_SHARE = 0.4
LEARNED, REVIEWED = 0.93, 0.35  # a pair that is got right this surely is drawn this much less often
# How many misses one wrong verdict is worth, when each threshold is chosen.
WRONG_COSTS = {"ends": (ENDS, 3), "surely_ends": (ENDS, 5), "same": (SAME, 2)}


class EntailmentJudge(Model):
    """Starts from a base that already tells contradiction from entailment."""

    output_names = ("verdict",)
    max_tokens = 512  # the tagger's, so that they share one tokenizer
    scales_by_token = True

    def __init__(self, base: BaseModel) -> None:
        super().__init__()
        self.encoder = Encoder(base, frozen_layers=1)

    def forward(self, words: Tensor, types: Tensor, mask: Tensor) -> tuple[Tensor]:
        first = self.encoder(words, types, mask, first_only=True)[:, 0]
        return (self.encoder.linear("classifier", functional.gelu(self.encoder.linear("pooler.dense", first))),)


class SimilarityJudge(EntailmentJudge):
    """Starts from a sentence embedder, so it compares the means of the two statements' tokens."""

    def __init__(self, base: BaseModel) -> None:
        super().__init__(base)
        self.head = nn.Sequential(nn.Linear(4 * 384, 256), nn.GELU(), nn.Linear(256, 3))

    def forward(self, words: Tensor, types: Tensor, mask: Tensor) -> tuple[Tensor]:
        states = self.encoder(words, types * 0, mask)  # the base was not trained with a second type
        sides = [(mask * side)[:, :, None].float() for side in (1 - types, types)]
        earlier, later = ((states * side).sum(1) / side.sum(1).clamp(min=1) for side in sides)
        return (self.head(torch.cat([earlier, later, (earlier - later).abs(), earlier * later], dim=-1)),)


class Drawn(NamedTuple):
    encoding: Encoding
    pair: Pair


def train(family: Family) -> None:
    """First on single changes, which are all on one subject, and then on whole lives, where most cards are not."""
    seed()
    name = family.name("judge")
    model = EntailmentJudge(family.base) if family.base == DEBERTA else SimilarityJudge(family.base)
    singles = _singles()
    stage(model, f"{name}-singles", SINGLES, lambda: _fit(model, singles, epochs=2, rate=1.3e-4))
    pool = [replace(pair, share=0.7 * family.replayed_share) for pair in singles]
    pool += [pair for life, share in family.training_lives() for pair in _weighted_pairs(life, share)]
    stage(model, f"{name}-lives", WITH_LIVES, lambda: _fit(model, pool, epochs=4, rate=1e-4))
    folders = WITH_LIVES
    if family.is_english:  # the rambles are all in English
        folders = (*WITH_LIVES, "rambles")
        last = [_replayed(pair) for pair in pool]
        last += [pair for life in lives_in("rambles") for pair in _weighted_pairs(life, 0.7)]
        stage(model, f"{name}-rambles", folders, lambda: _fit(model, last, epochs=2, rate=7e-5))
    export(model, name, folders)
    validate(family)


def _weighted_pairs(life: Life, share: float) -> list[Pair]:
    pairs = life_pairs(life)
    return [replace(pair, share=share * BESIDE_SHARE) if pair.verdict == BESIDE else pair for pair in pairs]


def _replayed(pair: Pair) -> Pair:
    """The endings and repeats of lives are the rarest pairs, so all of those come back."""
    return pair if pair.share == 1 else replace(pair, share=pair.share * REPLAYED_SHARE)


def _singles() -> list[Pair]:
    pairs = [pair for pair in (*change_pairs(), *neighbour_pairs()) if not markup.held_out(pair.key)]
    strangers = zip(random.sample(pairs, RANDOM_PAIRS), random.sample(pairs, RANDOM_PAIRS), strict=True)
    return pairs + [Pair(one.earlier, other.later, BESIDE, one.key) for one, other in strangers if one.key != other.key]


def _fit(model: EntailmentJudge, pool: list[Pair], epochs: int, rate: float) -> None:
    tokenizer = load_tokenizer(model.encoder.base, model.max_tokens)
    shares = {pair: pair.share for pair in pool}

    def epoch() -> list[list[Drawn]]:
        drawn = [Drawn(tokenizer.encode(*_worded(pair)), pair) for pair in pool if random.random() < shares[pair]]
        return by_length(drawn, lambda one: len(one.encoding.ids), 900)

    def loss(batch: list[Drawn]) -> Tensor:
        logits = model.read([one.encoding for one in batch])["verdict"]
        for (_, pair), chances in zip(batch, logits.softmax(-1).tolist(), strict=True):
            shares[pair] = REVIEWED * pair.share if chances[pair.verdict] > LEARNED else 1.0
        verdicts = torch.tensor([one.pair.verdict for one in batch])
        return functional.cross_entropy(logits, verdicts, label_smoothing=0.03)

    fit(model, epoch, loss, epochs, rate)


def _worded(pair: Pair) -> tuple[str, str]:
    earlier = random.choice(pair.earlier) if random.random() < 0.3 else pair.earlier[0]
    later = pair.later.said if pair.later.said and random.random() < 0.35 else pair.later.card
    return _perhaps_hasty(earlier), _perhaps_hasty(later)


def _perhaps_hasty(text: str) -> str:
    """People type names in lower case, and a card keeps them so."""
    return text.capitalize() if random.random() < HASTY_SHARE else text


def validate(family: Family, show_errors: bool = False) -> None:
    """Choose the thresholds on held-out pairs, through the shipped model."""
    groups = {"lives": [pair for life in family.held_out_lives() for pair in life_pairs(life)]}
    if family.is_english:
        groups["single changes"] = [pair for pair in change_pairs() if markup.held_out(pair.key)]
    held = [pair for pairs in groups.values() for pair in pairs]
    chances = np.array(Judge(family.name("judge")).chances([(pair.earlier[0], pair.later) for pair in held]))
    truth = np.array([pair.verdict for pair in held])
    group_of = np.repeat(list(groups), [len(pairs) for pairs in groups.values()])
    thresholds = {}
    for name, (verdict, wrong_cost) in WRONG_COSTS.items():
        bars = np.arange(0.5, 0.99, 0.01)
        given, right = chances[:, verdict] >= bars[:, None], truth == verdict
        choice = int((wrong_cost * (given & ~right).sum(1) + (~given & right).sum(1)).argmin())
        thresholds[name] = round(float(bars[choice]), 2)
        for group in groups:
            caught, wrong = (given[choice][(group_of == group) & side] for side in (right, ~right))
            print(
                f"{group}: {name} at {thresholds[name]} catches {caught.mean():.3f} of {len(caught)},",
                f"and is wrongly given to {wrong.mean():.4f} of {len(wrong)}",
            )
    set_thresholds(family.name("judge"), thresholds)
    for pair, chance in zip(held, chances[:, ENDS], strict=True):
        if show_errors and (pair.verdict == ENDS) != (chance >= thresholds["ends"]):
            print(f"{'missed' if pair.verdict == ENDS else 'wrong'} {chance:.2f} {pair.earlier[0]} | {pair.later.card}")
