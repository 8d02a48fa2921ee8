"""Keep together two facts of one sentence when the second means nothing alone: "I saw a play, it was at the Globe"."""

import re
from collections.abc import Sequence
from dataclasses import replace

from memlayer.extraction.mentions import Mention

POINTS_BACK = re.compile(r"(?:\S+ ){0,4}(?:it|they|them)\b")  # further on, it may point into its own fact
CONJUNCTION = re.compile(r"[ ,;—–-]*(?:(?:and|but|so|because|since|as|though) )?")
MOST_WORDS = 40


def joined(text: str, mentions: Sequence[Mention]) -> list[Mention]:
    """A guess at what the pronoun stands for could make a false card. The words before it cannot."""
    found: list[Mention] = []
    for mention in mentions:
        if found and _points_back(text, mention) and _can_share_a_card(text, found[-1], mention):
            found.append(_as_one(found.pop(), mention))
        else:
            found.append(mention)
    return found


def _points_back(text: str, mention: Mention) -> bool:
    return not mention.topic and not mention.references and bool(POINTS_BACK.match(text, *mention.span))


def _can_share_a_card(text: str, first: Mention, second: Mention) -> bool:
    """A card is about one person, and ends as a whole."""
    between, both = text[first.span[1] : second.span[0]], text[first.span[0] : second.span[1]]
    if first.form == "ans" or not CONJUNCTION.fullmatch(between) or len(both.split()) > MOST_WORDS:
        return False
    return first.about_another == second.about_another and first.lasts_days == second.lasts_days


def _as_one(first: Mention, second: Mention) -> Mention:
    return replace(first, span=(first.span[0], second.span[1]), people=first.people + second.people)
