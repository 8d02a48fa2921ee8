"""The tokens and time of a thread's context at turn 1,000, against those at turn 100.

python -m benchmarks.thread_cost
"""

import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict

from memlayer import Memory

STARTS, MEASURED_TURNS = (100, 1_000), 40
MOST_RATIO = 1.3
SYSTEM = "You are a travel assistant."
CARDS = ["Is vegetarian.", "Lives in Lisbon.", "Prefers trains to planes.", "Has a serious peanut allergy."]
CITIES = ["Porto", "Ghent", "Turin", "Lyon", "Graz", "Split", "Bergen", "Leeds", "Malmo", "Bilbao", "Riga", "Bern"]
THINGS = ["hotel", "museum", "train", "market", "concert", "restaurant", "ferry", "gallery", "bike tour", "spa"]


def exchange(chance: random.Random) -> list[dict[str, str]]:
    city, thing, price = chance.choice(CITIES), chance.choice(THINGS), chance.randrange(10, 300)
    question = f"I am thinking of {city} in week {chance.randrange(1, 53)}. Can you find a {thing} under {price} euros?"
    answer = (
        f"There is a good {thing} near the centre of {city} for about {price - 5} euros. It fills up early at "
        f"weekends, so book ahead. I can also look for a {chance.choice(THINGS)} nearby, if that would help."
    )
    return [{"role": "user", "content": question}, {"role": "assistant", "content": answer}]


def settle(memory: Memory, user: str) -> None:
    """Wait for the summary and the search vectors, as a person's typing would."""
    while (thread := memory.get_thread(user, "trip")).turn_count - thread.summarized_turns > 4:
        time.sleep(0.05)
    memory.context(user, "trip", "Warm up", policy="retriever")


def measure_turn(memory: Memory, user: str, messages: list[dict[str, str]]) -> dict[str, float]:
    began = time.perf_counter()
    context = memory.context(user, "trip", messages[0]["content"], system=SYSTEM)
    built = time.perf_counter()
    memory.append_messages(user, "trip", messages)
    appended = time.perf_counter()
    assert not context.warnings, context.warnings
    return {
        "context tokens": context.tokens.total,
        "context ms": 1000 * (built - began),
        "append ms": 1000 * (appended - built),
        "full replay tokens": context.tokens.full_replay,
    }


def main() -> None:
    chance = random.Random(0)
    samples: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as folder, Memory(folder, llm_model="", database_url="") as memory:
        for start in STARTS:
            for card in CARDS:
                memory.add_memory(str(start), card)
            memory.update_state(str(start), "trip", {"booking": "A-1042"})
            for _ in range(start - 1):
                memory.append_messages(str(start), "trip", exchange(chance))
            settle(memory, str(start))
        for _ in range(MEASURED_TURNS):  # the two take turns, so that the machine's load falls on both alike
            messages = exchange(chance)
            for start in STARTS:
                for name, value in measure_turn(memory, str(start), messages).items():
                    samples[name][start].append(value)
                settle(memory, str(start))
    print(f"{f'Median of {MEASURED_TURNS} turns':<20}{'from 100':>10}{'from 1,000':>12}{'ratio':>8}")
    flat = True
    for name, by_start in samples.items():
        early, late = (statistics.median(by_start[start]) for start in STARTS)
        print(f"{name:<20}{early:>10,.1f}{late:>12,.1f}{late / early:>8.2f}")
        flat &= name == "full replay tokens" or late / early <= MOST_RATIO
    sys.exit(0 if flat else f"The cost at turn 1,000 is more than {MOST_RATIO} times that at turn 100.")


if __name__ == "__main__":
    main()
