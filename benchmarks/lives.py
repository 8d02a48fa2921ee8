"""Learn the held-out lives of the training data end to end, and compare the cards with their marks.

python -m benchmarks.lives [--language en] [--errors]
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Iterator

from memlayer import Card, Memory
from training.learned import cards_of, learn_life, noon
from training.lives import Life, all_lives

SURELY_PASSED_DAYS = 60


def outcomes(life: Life, cards: list[Card]) -> Iterator[tuple[str, bool, str]]:
    """Each figure's name, whether it applies, and the case."""
    end = noon(life.sessions[-1].day)
    ended = {number for fact in life.facts.values() for number in fact.ends}
    ended |= {fact.number for fact in life.facts.values() if ended & set(fact.repeats)}
    by_id = {card.id: card for card in cards}
    unmarked = set(by_id)
    for number, session in enumerate(life.sessions):
        for index, turn in enumerate(session.turns):
            for fact in turn.facts:
                own = cards_of(fact, cards, number, index, turn.text)
                unmarked -= {card.id for card in own}
                current = [card for card in own if not card.valid_to or card.valid_to > end]
                words = turn.text[fact.start : fact.end]
                if fact.number in ended:
                    later = next((other for other in life.facts.values() if fact.number in other.ends), fact)
                    yield "stale", bool(current), f"{[card.text for card in current]} < {_words(life, later.number)}"
                elif fact.days and (end.date() - session.day).days > fact.days + SURELY_PASSED_DAYS:
                    yield "passed but current", bool(current), words
                elif not fact.days:
                    yield "not found", not own, words
                    for card in own[:1]:
                        successor = by_id.get(card.superseded_by or "")
                        yield "wrongly retired", not current, f"{card.text} < {successor and successor.text}"
                        yield "wrong subject", bool(card.about) != bool(fact.about), f"{card.text} {card.about}"
    yield from (("unmarked cards", card.id in unmarked, card.text) for card in cards)


def _words(life: Life, number: int) -> str:
    turns = (turn for session in life.sessions for turn in session.turns)
    return next(turn.text[fact.start : fact.end] for turn in turns for fact in turn.facts if fact.number == number)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--language", nargs="+", default=["en"])
    parser.add_argument("--errors", action="store_true", help="print each case that goes wrong")
    arguments = parser.parse_args()
    lives = [life for life in all_lives() if life.held_out and life.language in arguments.language]
    figures = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, Memory(folder) as memory:
        for number, life in enumerate(lives):
            for name, is_wrong, case in outcomes(life, learn_life(memory, str(number), life)):
                figures[name].append(is_wrong)
                if is_wrong and arguments.errors:
                    print(f"{name}: {case}")
    print(f"{len(lives)} lives")
    for name, values in sorted(figures.items()):
        print(f"{name:20} {sum(values) / len(values):.3f} of {len(values)}")


if __name__ == "__main__":
    main()
