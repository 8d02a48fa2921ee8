"""Tokenizers and ONNX Runtime sessions, set up the same way for every model."""

import functools
import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from memlayer.models.hub import BaseModel

THREADS = min(4, os.cpu_count() or 1)
T = TypeVar("T")
R = TypeVar("R")


@functools.cache
def load_tokenizer(base: BaseModel, max_tokens: int) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(base.file("tokenizer.json")))
    tokenizer.no_padding()
    tokenizer.enable_truncation(max_tokens)
    return tokenizer


def in_parallel(run: Callable[[T], R], inputs: Sequence[T]) -> list[R]:
    """A model's steps are too small to share out among cores, so each core takes whole inputs."""
    waiting = iter(range(len(inputs)))
    results: dict[int, R] = {}

    def work() -> None:
        for place in waiting:
            results[place] = run(inputs[place])

    # A pool for each call: in a shared one, a search would wait behind all the inputs of a long job.
    with ThreadPoolExecutor(THREADS, "memlayer-model") as pool:
        others = []
        with suppress(RuntimeError):  # once the program is ending no thread starts, and the caller does it all
            for _ in range(min(THREADS, len(inputs)) - 1):
                others.append(pool.submit(work))
        try:
            work()
        finally:
            deque(waiting, maxlen=0)  # after an error or Ctrl-C, the others take no more
    for other in others:
        other.result()
    return [results[place] for place in range(len(inputs))]


def open_session(graph: Path, weights: dict[str, NDArray[Any]] | None = None) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_cpu_mem_arena = False  # an arena keeps the largest batch's memory for ever
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in (weights or {}).values()]
    if weights:
        options.add_external_initializers(list(weights), values)
    return onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])
