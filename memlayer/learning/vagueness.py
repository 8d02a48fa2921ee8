"""English statements that the judge misreads: they say too little to end a card, or too much to repeat it."""

import re

from memlayer.index.people import INNER_CAPITAL
from memlayer.text.language import is_foreign
from memlayer.text.stems import keywords

INTENTION = re.compile(
    r"(?:is|was|has|had) (?:\w+ ){0,3}?"
    r"(?:thinking (?:of|about)|considering|(?:meaning|hoping|wanting|planning|looking) to|looking into|curious)\b",
    re.IGNORECASE,
)
DENIAL = re.compile(r"(?:has no|does(?:n't| not) have any|there are no|no) (?:[\w-]+ ){0,2}\w+s\b", re.IGNORECASE)
SIGN_OF_CHANGE = re.compile(r"\b(?:now|any ?more|longer|more|since|for|days|again|left)\b", re.IGNORECASE)
UNNAMED = re.compile(r"\b(?:he|him|his|she|her)\b|\b(?:that|those) \w+\.$")
NEW_WORDS = 5


def adds_details(earlier: str, later: str) -> bool:
    """A merge keeps only the earlier wording, so they would be lost."""
    return len(set(keywords(later)) - set(keywords(earlier))) >= NEW_WORDS and not is_foreign(later)


def only_intends(earlier: str, later: str) -> bool:
    """To think of buying a van is not to have sold the car. One intention may still replace another."""
    return bool(INTENTION.match(later)) and not INTENTION.match(earlier)


def denies_in_general(earlier: str, later: str) -> bool:
    """People say that they have "no restrictions" and keep their allergy. A change names it, or says "now"."""
    is_denial = bool(DENIAL.match(later)) and not SIGN_OF_CHANGE.search(later)
    return is_denial and set(keywords(earlier)).isdisjoint(keywords(later))


def leaves_unnamed(earlier: str, later: str) -> bool:
    """The judge reads "that film" or "his books" as whichever name the earlier card has."""
    names = set(keywords(" ".join(INNER_CAPITAL.findall(earlier))))
    return bool(names and UNNAMED.search(later)) and names.isdisjoint(keywords(later))
