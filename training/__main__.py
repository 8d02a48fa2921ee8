"""Rebuild the shipped models: `python -m training`, or name some of them."""

import argparse
from collections.abc import Callable

import torch

from training import answers, forgetting, judge, multilingual_reader, reader, recall, search, tagger
from training.families import ENGLISH, OTHERS

# In order: the recall blends and the multilingual reader are fitted to the models before them.
STEPS: dict[str, Callable[[], None]] = {
    "tagger": lambda: tagger.train(ENGLISH),
    "judge": lambda: judge.train(ENGLISH),
    "multilingual-tagger": lambda: tagger.train(OTHERS),
    "multilingual-judge": lambda: judge.train(OTHERS),
    "reader": reader.train,
    "recall": recall.train,
    "answers": answers.train,
    "multilingual-reader": multilingual_reader.train,
    "search": search.train,
    "forgetting": forgetting.train,
}
ERRORS: dict[str, Callable[[], None]] = {
    "tagger": lambda: tagger.validate(ENGLISH, show_errors=True),
    "judge": lambda: judge.validate(ENGLISH, show_errors=True),
    "multilingual-tagger": lambda: tagger.validate(OTHERS, show_errors=True),
    "multilingual-judge": lambda: judge.validate(OTHERS, show_errors=True),
}

parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
parser.add_argument("steps", nargs="*", metavar="STEP", help=f"any of: {' '.join(STEPS)} (default: all)")
parser.add_argument("--errors", action="store_true", help="train nothing; list the held-out errors")
arguments = parser.parse_args()
unknown = set(arguments.steps) - set(STEPS)
if unknown:
    parser.error(f"no such step: {', '.join(sorted(unknown))}")
torch.set_num_threads(1)  # the models are too small to gain from more: run steps side by side instead
for name, step in (ERRORS if arguments.errors else STEPS).items():
    if name in (arguments.steps or STEPS):
        print(f"== {name}", flush=True)
        step()
