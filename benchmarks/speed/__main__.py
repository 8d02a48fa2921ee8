"""Time every operation through every interface, and print the ratios that docs/speed.md gives."""

import argparse
from contextlib import ExitStack
from pathlib import Path

from benchmarks.fleet import DATABASES
from benchmarks.speed import beside_mem0, growth, operations, reading
from benchmarks.speed.stage import Peer, Stage

PARTS = ("mem0", "proxy", "recall", "history", "turns", "learning", "operations")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--database", choices=DATABASES, default="sqlite")
    parser.add_argument("--mem0-python", help="the Python of an environment that has mem0; without it, none is timed")
    parser.add_argument("--checkout", type=Path, help="another checkout of memlayer, to compare learning with")
    parser.add_argument("--messages", type=int, default=20_000, help="in the long history")
    parser.add_argument("--repeats", type=float, default=1, help="scales how often each call is timed")
    options = parser.parse_args()
    with ExitStack() as stack:
        mem0 = None
        if options.mem0_python and "mem0" in options.parts:
            mem0 = Peer(stack, "mem0_calls", options.mem0_python)
            beside_mem0.fill(mem0)
        stage = Stage(stack, options.database, options.repeats)
        if "history" in options.parts:
            stage.give_messages(growth.TALKATIVE, options.messages)
        if mem0:
            print(f"mem0 {mem0.answer()}")
        measures = {
            "mem0": lambda: beside_mem0.every_measure(stage, mem0),
            "proxy": lambda: reading.proxy_delay(stage),
            "recall": lambda: reading.recall_variants(stage),
            "history": lambda: growth.long_history(stage),
            "turns": lambda: growth.ingest_every_turn(stage),
            "learning": lambda: growth.learning(stage, options.checkout),
            "operations": lambda: operations.every_operation(stage),
        }
        for part in PARTS:  # in this order, as the last one changes the users
            if part in options.parts:
                stage.settle()
                measures[part]()


if __name__ == "__main__":
    main()
