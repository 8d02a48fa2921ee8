"""Rebuild the shipped models: `python -m training`, or name some of them."""

import argparse

from training import judge, reader, recall, search, tagger

# In order: hardening finds its pairs with the reader, and the recall blend is fitted to it.
STEPS = {
    "tagger": tagger.train,
    "reader": reader.train,
    "judge": judge.train,
    "harden": judge.harden,
    "recall": recall.train,
    "search": search.train,
}
VALIDATED = {"tagger": tagger.validate, "judge": judge.validate}

parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
parser.add_argument("steps", nargs="*", metavar="STEP", help=f"any of: {' '.join(STEPS)} (default: all)")
parser.add_argument(
    "--errors", action="store_true", help="train nothing; list the tagger's and judge's held-out errors"
)
arguments = parser.parse_args()
if unknown := set(arguments.steps) - set(STEPS):
    parser.error(f"no such step: {', '.join(sorted(unknown))}")
for name in filter(lambda name: name in (arguments.steps or STEPS), VALIDATED if arguments.errors else STEPS):
    print(f"== {name}", flush=True)
    VALIDATED[name](show_errors=True) if arguments.errors else STEPS[name]()
