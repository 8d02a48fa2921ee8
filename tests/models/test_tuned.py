import subprocess
import sys

import numpy as np
import pytest

from memlayer.models.runner import in_parallel
from memlayer.models.tuned import TunedModel, batches


def test_a_batch_is_bounded_in_tokens_and_in_padding():
    lengths = [40, 10, 11, 41, 10, 42, 300]
    assert list(batches(lengths, most_tokens=100, most_padding=16)) == [[1, 4, 2], [0, 3], [5], [6]]
    assert list(batches(lengths, most_tokens=170)) == [[1, 4, 2, 0], [3, 5], [6]]


def test_parallel_results_keep_the_order_of_their_inputs():
    assert in_parallel(len, ["a" * size for size in range(50)]) == list(range(50))
    assert in_parallel(len, []) == []


def test_an_error_on_any_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        in_parallel(lambda number: 1 / number, [*range(1, 5_000), 0])


def test_models_still_run_while_the_program_ends():
    program = (
        "import atexit; from memlayer.models.runner import in_parallel; "
        "atexit.register(lambda: print(in_parallel(len, ['a', 'bb', 'ccc'])))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[1, 2, 3]\n"


def test_each_text_gets_its_own_output_whatever_batch_it_falls_in():
    model = TunedModel("reader")
    subjects = ["Keeps bees", "Is allergic to walnuts", "Teaches the cello", "Drives a van", "Grew up in Oslo"]
    encodings = model.encode([subject + " these days" * repeats for repeats in (9, 0, 30) for subject in subjects])
    together = np.array([output["cue"] for output in model.run(encodings)])
    alone = np.array([model.run([encoding])[0]["cue"] for encoding in encodings])
    assert np.linalg.norm(together[:, None] - alone, axis=2).argmin(axis=1).tolist() == list(range(len(encodings)))
