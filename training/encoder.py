"""BERT and DeBERTa-v3 over a base model's own tensors.

Written out here because the library's DeBERTa attends over all 512 relative positions whatever the length, which
makes short inputs several times slower to train, and because the graph must take word vectors and no weights.
"""

import json
import math
import random

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from memlayer.models.hub import BaseModel

DROPOUT = 0.1
MAX_DISTANCE = 1024


class Encoder(nn.Module):
    def __init__(self, base: BaseModel, frozen_layers: int = 0) -> None:
        super().__init__()
        self.base = base
        self.config = json.loads(base.file("config.json").read_text())
        self.relative = bool(self.config.get("relative_attention"))
        tensors = {
            name: value for name, value in load_file(base.file(base.weights)).items() if value.is_floating_point()
        }
        self.word_table = next(name for name in tensors if name.endswith("word_embeddings.weight"))
        self._prefix = self.word_table.removesuffix("embeddings.word_embeddings.weight")
        self._words = tensors.pop(self.word_table)
        self.base_names = {_key(name.removeprefix(self._prefix)): name for name in tensors}
        self.tensors = nn.ParameterDict({key: nn.Parameter(tensors[name]) for key, name in self.base_names.items()})
        for key, tensor in self.tensors.items():
            tensor.requires_grad = "embeddings" not in key and self.depth(key) >= frozen_layers
        self._buckets = _distance_buckets()
        # Drawing a fresh dropout mask costs more on a CPU than the layer does.
        self._keep = (torch.rand(2**23) > DROPOUT).to(torch.bfloat16) / (1 - DROPOUT)

    def depth(self, key: str) -> int:
        if key.startswith("encoder_layer_"):
            return int(key.split("_")[2])
        return -1 if key.startswith(("encoder", "embeddings")) else int(self.config["num_hidden_layers"])

    def words(self, ids: Tensor) -> Tensor:
        return self._words[ids]

    def forward(self, words: Tensor, types: Tensor, mask: Tensor, first_only: bool = False) -> Tensor:
        """With `first_only`, the last layer finishes the first token alone, which is all that a classifier reads."""
        length = words.shape[1]
        distances = None
        if self.relative:
            rows = self._buckets[MAX_DISTANCE - length : MAX_DISTANCE + length - 1]
            ahead = self._norm("encoder.LayerNorm", self._tensor("encoder.rel_embeddings.weight")[rows])[None]
            distances = ahead, ahead.flip(1)
        else:
            words = words + self._tensor("embeddings.position_embeddings.weight")[:length]
            words = words + self._tensor("embeddings.token_type_embeddings.weight")[types]
        states = self._drop(self._norm("embeddings.LayerNorm", words))
        padding = (1 - mask[:, None, None, :].float()) * -1e4
        for number in range(self.config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            attended = self._attend(f"{layer}.attention.self", states, distances, padding)
            if first_only and number == self.config["num_hidden_layers"] - 1:
                attended, states = attended[:, :1], states[:, :1]
            states = self._add(f"{layer}.attention.output", attended, states)
            states = self._add(
                f"{layer}.output", functional.gelu(self.linear(f"{layer}.intermediate.dense", states)), states
            )
        return states

    def linear(self, name: str, values: Tensor) -> Tensor:
        return functional.linear(values, self._tensor(f"{name}.weight"), self._tensor(f"{name}.bias"))

    def _attend(self, name: str, states: Tensor, distances: tuple[Tensor, Tensor] | None, padding: Tensor) -> Tensor:
        heads = self.config["num_attention_heads"]
        width = self.config["hidden_size"] // heads

        def project(role: str, values: Tensor) -> Tensor:
            projected = self.linear(f"{name}.{role}_proj" if self.relative else f"{name}.{role}", values)
            return projected.reshape(values.shape[0], values.shape[1], heads, width).transpose(1, 2)

        query, key, value = (project(role, states) for role in ("query", "key", "value"))
        scores = query @ key.transpose(2, 3)
        if distances is not None:
            ahead, behind = distances
            scores = scores + _by_place(query @ project("key", behind).transpose(2, 3))
            scores = scores + _by_place(key @ project("query", ahead).transpose(2, 3)).transpose(2, 3)
        weights = (scores / math.sqrt(width * (3 if self.relative else 1)) + padding).softmax(-1)
        return (weights @ value).transpose(1, 2).flatten(2)

    def _add(self, name: str, values: Tensor, residual: Tensor) -> Tensor:
        return self._norm(f"{name}.LayerNorm", residual + self._drop(self.linear(f"{name}.dense", values)))

    def _norm(self, name: str, values: Tensor) -> Tensor:
        weight, bias = self._tensor(f"{name}.weight"), self._tensor(f"{name}.bias")
        return functional.layer_norm(values, [self.config["hidden_size"]], weight, bias, self.config["layer_norm_eps"])

    def _drop(self, values: Tensor) -> Tensor:
        if not self.training:
            return values
        start = random.randrange(len(self._keep) - values.numel())
        return values * self._keep[start : start + values.numel()].view(values.shape)

    def _tensor(self, name: str) -> Tensor:
        tensor: Tensor = self.tensors[_key(name)]
        return tensor


def _by_place(scores: Tensor) -> Tensor:
    """From a column for each of the 2n - 1 distances to one for each of the n tokens.

    Row i wants the n columns from n - 1 - i on. Read as rows that are one shorter, those line up, with no gather.
    """
    batch, heads, length, _ = scores.shape
    shifted = scores.reshape(batch, heads, -1)[:, :, length - 1 : -1]
    return shifted.reshape(batch, heads, length, -1)[..., :length]


def _key(name: str) -> str:
    return name.replace(".", "_")


def _distance_buckets() -> Tensor:
    """DeBERTa's row for each distance: its own up to 128 tokens, and logarithmically shared beyond."""
    distance = torch.arange(1 - MAX_DISTANCE, MAX_DISTANCE)
    far = (torch.log(distance.abs().clamp(min=128) / 128) / math.log(511 / 128) * 127).ceil() + 128
    return (torch.where(distance.abs() <= 128, distance, far * distance.sign()).long() + 256).clamp(0, 511)
