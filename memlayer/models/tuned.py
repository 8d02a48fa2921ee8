"""A model that this project trained, put together from a public base and the shipped differences.

Its folder holds `graph.onnx` (no weights), `weights.npz` and `recipe.json`. A large matrix is stored as its
difference from the base's, in small whole steps with one scale for each row. Every other tensor is stored whole.
The recipe's `int8` names the matrices that the graph wants quantized.
"""

import json
import math
import threading
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding

from memlayer.arrays import Floats
from memlayer.models.allocator import release_freed_memory
from memlayer.models.hub import BASE_MODELS
from memlayer.models.runner import THREADS, in_parallel, load_tokenizer, open_session

SHIPPED = Path(__file__).parent / "shipped"
BATCH_TOKENS = 160  # a larger batch is no faster for each token, and leaves the other cores idle
BATCH_PADDING = 16  # starting another batch costs about as much as reading this many tokens
LARGEST_WEIGHT = 63  # one bit is left spare, or sums would overflow on x86 processors without VNNI


def recipe(name: str) -> dict[str, Any]:
    return dict(json.loads((SHIPPED / name / "recipe.json").read_text("utf-8")))


class BaseWeights:
    """Reads rows of a safetensors file. The library maps the file, which would keep a 200 MB table resident."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as file:
            header_bytes = int.from_bytes(file.read(8), "little")
            self._header = json.loads(file.read(header_bytes))
        self._start = 8 + header_bytes

    def tensor(self, name: str) -> Floats:
        shape, offset = self._locate(name)
        return np.fromfile(self._path, "<f4", int(np.prod(shape)), offset=offset).reshape(shape)

    def rows(self, name: str, numbers: Sequence[int]) -> Floats:
        (_, width), offset = self._locate(name)
        distinct, places = np.unique(numbers, return_inverse=True)
        found = np.empty((len(distinct), width), "<f4")
        with self._path.open("rb", buffering=0) as file:
            for row, number in zip(found, distinct.tolist(), strict=True):
                file.seek(offset + 4 * width * number)
                file.readinto(row.data)
        return found[places]

    def _locate(self, name: str) -> tuple[list[int], int]:
        return self._header[name]["shape"], self._start + self._header[name]["data_offsets"][0]


def assembled_weights(model: str, base: BaseWeights) -> dict[str, NDArray[Any]]:
    described = recipe(model)
    weights: dict[str, NDArray[Any]] = {}
    with np.load(SHIPPED / model / "weights.npz") as shipped:
        for name, base_name in described["tensors"].items():
            values = shipped[name].astype(np.float32)
            if base_name:
                values = values * shipped[f"{name}:scale"] + base.tensor(base_name)
            if name in described["int8"]:
                scale = np.maximum(np.abs(values).max(axis=1), 1e-12) / LARGEST_WEIGHT
                weights[f"{name}:scale"] = scale
                values = np.ascontiguousarray(np.round(values.T / scale), np.int8)
            weights[name] = values
    return weights


class TunedModel:
    def __init__(self, name: str) -> None:
        self.recipe = recipe(name)
        base = BASE_MODELS[self.recipe["base"]]
        self.tokenizer = load_tokenizer(base, self.recipe["max_tokens"])
        self._base = BaseWeights(base.file(base.weights))
        self._session = open_session(SHIPPED / name / "graph.onnx", assembled_weights(name, self._base))
        release_freed_memory()  # putting a model together frees twice its size
        self._inputs = {port.name for port in self._session.get_inputs()}
        self._outputs = [port.name for port in self._session.get_outputs()]
        self._turns = threading.Semaphore(THREADS)  # bounds memory, however many callers there are

    def encode(self, texts: Sequence[str | tuple[str, str]]) -> list[Encoding]:
        return [self.tokenizer.encode(*([text] if isinstance(text, str) else text)) for text in texts]

    def run(self, encodings: Sequence[Encoding]) -> list[dict[str, Floats]]:
        """The outputs for each encoding, by name. Outputs that run along the tokens may be padded."""
        groups = list(batches([len(encoding.ids) for encoding in encodings], BATCH_TOKENS, BATCH_PADDING))
        groups.reverse()  # the longest first, so that the cores finish together
        outputs = in_parallel(self._run_batch, [[encodings[place] for place in group] for group in groups])
        by_place = dict(zip(chain.from_iterable(groups), chain.from_iterable(outputs), strict=True))
        return [by_place[place] for place in range(len(encodings))]

    def _run_batch(self, encodings: list[Encoding]) -> list[dict[str, Floats]]:
        with self._turns:
            outputs = self._session.run(None, self._feeds(encodings))
        return [dict(zip(self._outputs, row, strict=True)) for row in zip(*outputs, strict=True)]

    def _feeds(self, encodings: list[Encoding]) -> dict[str, Any]:
        ids, types, mask = np.zeros((3, len(encodings), max(len(encoding.ids) for encoding in encodings)), np.int64)
        for row, encoding in enumerate(encodings):
            length = len(encoding.ids)
            ids[row, :length], types[row, :length], mask[row, :length] = encoding.ids, segments(encoding), 1
        words = self._base.rows(self.recipe["word_table"], ids.ravel().tolist()).reshape(*ids.shape, -1)
        feeds = {"words": words, "types": types, "mask": mask}
        return {name: feeds[name] for name in self._inputs}


def segments(encoding: Encoding) -> list[int]:
    """0 for the first text's tokens and 1 for the second's. Some tokenizers' own type ids are all 0."""
    sides = encoding.sequence_ids
    second = sides.index(1) if 1 in sides else len(sides)
    return [0] * second + [1] * (len(sides) - second)


def batches(lengths: Sequence[int], most_tokens: int, most_padding: float = math.inf) -> Iterator[list[int]]:
    """Group positions by length. No position joins a batch if it would add more than `most_padding` to the others."""
    batch: list[int] = []
    for place in sorted(range(len(lengths)), key=lengths.__getitem__):
        tokens = (len(batch) + 1) * lengths[place]
        if batch and (tokens > most_tokens or len(batch) * (lengths[place] - lengths[batch[-1]]) > most_padding):
            yield batch
            batch = []
        batch.append(place)
    if batch:
        yield batch
