"""A small learned function from ranking signals to one score. `training/` fits them."""

import functools
import json
from dataclasses import dataclass

import numpy as np

from memlayer.arrays import Floats
from memlayer.models.tuned import SHIPPED


@dataclass(frozen=True)
class Blend:
    weights: dict[str, float]
    bias: float

    def parts(self, signals: dict[str, Floats]) -> dict[str, Floats]:
        return {name: np.float32(weight) * signals[name] for name, weight in self.weights.items()}

    def score(self, signals: dict[str, Floats]) -> Floats:
        return np.asarray(sum(self.parts(signals).values(), np.float32(self.bias)))


@functools.cache
def shipped_blend(name: str) -> Blend:
    return Blend(**json.loads((SHIPPED / f"{name}.json").read_text("utf-8")))
