"""The people and pets in a user's cards, and which cards speak of each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from memlayer.arrays import Floats, Ints
from memlayer.index.keywords import KeywordIndex, term_ids
from memlayer.storage.cards import StoredCard
from memlayer.text.english import MONTHS, WEEKDAYS

INNER_CAPITAL = re.compile(r"(?<=[\w,] )[A-ZÀ-Þ][^\W\dA-Z]+\b")


@dataclass
class Person:
    name: str | None
    relations: list[str] = field(default_factory=list)  # the newest last
    places: list[int] = field(default_factory=list)  # of the cards about them


def people_in(cards: Sequence[StoredCard], places: Sequence[int]) -> list[Person]:
    """By the cards' `about`. One who is known by relation alone is the named person who alone has that relation."""
    abouts = {place: cards[place].about for place in places}
    subjects = [(place, about) for place, about in abouts.items() if about]
    named: dict[str, set[str]] = {}
    for _, about in subjects:
        if about.name and about.relation:
            named.setdefault(about.relation.casefold(), set()).add(about.name.casefold())
    found: dict[tuple[str, str], Person] = {}
    for place, about in subjects:
        name, relation = (about.name or "").casefold(), (about.relation or "").casefold()
        if not name and len(named.get(relation, ())) == 1:
            (name,) = named[relation]
        if name or relation:
            person = found.setdefault((name, "") if name else ("", relation), Person(None))
            person.name = about.name or person.name
            if about.relation:
                person.relations += [about.relation]
            person.places.append(place)
    return list(found.values())


class PeopleIndex:
    """Links the cards that speak of the same person, whether by name or by relation."""

    def __init__(self, cards: Sequence[StoredCard], keywords: KeywordIndex) -> None:
        people = people_in(cards, range(len(cards)))
        known = {person.name.casefold() for person in people if person.name}
        people += [Person(name) for name in _names_in_text(cards) if name.casefold() not in known]
        self._count = len(cards)
        self._labels = [_labels(person) for person in people]
        self._places: list[Ints] = []
        self._of_card: dict[int, list[int]] = {}
        # Someone with no name gets a term that no text holds.
        names = np.array([next(iter(_first_name(person)), 0) for person in people], np.int64)
        for number, (person, naming) in enumerate(zip(people, keywords.holders(names), strict=True)):
            places = sorted({*person.places, *naming.tolist()})
            self._places.append(np.array(places, np.int64))
            for place in places:
                self._of_card.setdefault(place, []).append(number)

    def asked_about(self, terms: Ints) -> Floats:
        """1 for the cards of those whom a request calls by their name or relation."""
        words, found = set(terms.tolist()), np.zeros(self._count, np.float32)
        for labels, places in zip(self._labels, self._places, strict=True):
            if any(label <= words for label in labels):
                found[places] = 1
        return found

    def sharing_a_person(self, place: int) -> Floats:
        """1 for the other cards that speak of someone in this card."""
        found = np.zeros(self._count, np.float32)
        for number in self._of_card.get(place, ()):
            found[self._places[number]] = 1
        found[place] = 0
        return found


def _first_name(person: Person) -> Ints:
    return term_ids(person.name or "")[:1]


def _labels(person: Person) -> list[set[int]]:
    labels = [set(_first_name(person).tolist())]
    labels += [set(term_ids(relation).tolist()) for relation in set(person.relations)]
    return [label for label in labels if label]


def _names_in_text(cards: Sequence[StoredCard]) -> list[str]:
    """A card can name someone whom no card's `about` does: one that was added by hand, or that holds two people."""
    names = (name for card in cards if card.kind == "relationship" for name in INNER_CAPITAL.findall(card.text))
    return [name for name in dict.fromkeys(names) if name.lower() not in MONTHS + WEEKDAYS]
