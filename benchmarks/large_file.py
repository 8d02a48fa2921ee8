"""Read and store a 20 MB and a 200 MB ChatGPT export, without running the jobs: peak memory and time, as ratios.

python -m benchmarks.large_file
"""

import argparse
import json
import random
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from memlayer import Memory

MOST_MEMORY_RATIO, MOST_TIME_RATIO = 1.5, 15
MESSAGES = 20
WORDS = ["the", "a", "train", "leaves", "before", "market", "opens", "and", "you", "can", "book", "near", "river"]


@dataclass(frozen=True)
class Run:
    conversations: int
    peak_mb: float
    cpu_seconds: float
    seconds: float


def prose(chance: random.Random, sentences: int) -> str:
    return " ".join(" ".join(chance.choices(WORDS, k=14)).capitalize() + "." for _ in range(sentences))


def conversation(chance: random.Random, number: int) -> dict[str, Any]:
    began, keys = 1_700_000_000 + number * 3600, [f"{chance.getrandbits(128):032x}" for _ in range(MESSAGES)]
    mapping = {}
    for index, key in enumerate(keys):
        role, sentences = ("assistant", 16) if index % 2 else ("user", 2)
        message = {
            "id": key,
            "author": {"role": role, "name": None, "metadata": {}},
            "create_time": began + index,
            "content": {"content_type": "text", "parts": [prose(chance, sentences)]},
            "status": "finished_successfully",
            "metadata": {"request_id": key, "model_slug": "any", "citations": [], "finish_details": {"type": "stop"}},
            "recipient": "all",
        }
        links = {"parent": keys[index - 1] if index else None, "children": keys[index + 1 : index + 2]}
        mapping[key] = {"id": key, "message": message, **links}
    return {"id": f"chat-{number}", "create_time": began, "current_node": keys[-1], "mapping": mapping}


def write_export(path: Path, megabytes: int) -> None:
    chance = random.Random(0)
    with path.open("w") as file:
        for number in count():
            file.write(("," if number else "[") + json.dumps(conversation(chance, number)))
            if file.tell() >= megabytes * 1_000_000:
                break
        file.write("]")


def measure(megabytes: int) -> Run:
    with tempfile.TemporaryDirectory() as folder, Memory(folder, database_url="", chroma_url="") as memory:
        write_export(path := Path(folder, "conversations.json"), megabytes)
        started, cpu_started = time.perf_counter(), time.process_time()
        receipt = memory.ingest_file("ana", path, wait=False)
        if receipt.problems:
            raise RuntimeError(receipt.problems[0].message)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Run(receipt.conversations, peak / 1e6, time.process_time() - cpu_started, time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=20, help="of the small file; the large one has ten times that")
    small_mb = parser.parse_args().megabytes
    sizes = (small_mb, 10 * small_mb)
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:  # a process each, since a peak never falls
        small, large = pool.map(measure, sizes)
    for megabytes, run in zip(sizes, (small, large), strict=True):
        print(
            f"{megabytes} MB: {run.conversations:,} conversations, peak {run.peak_mb:.0f} MB, "
            f"{run.cpu_seconds:.1f} s of processor time, {run.seconds:.1f} s in all"
        )
    memory_ratio, time_ratio = large.peak_mb / small.peak_mb, large.cpu_seconds / small.cpu_seconds
    print(f"Peak memory: {memory_ratio:.2f} times (at most {MOST_MEMORY_RATIO})")
    print(f"Processor time: {time_ratio:.1f} times (at most {MOST_TIME_RATIO})")
    sys.exit(memory_ratio > MOST_MEMORY_RATIO or time_ratio > MOST_TIME_RATIO)


if __name__ == "__main__":
    main()
