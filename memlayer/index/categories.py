"""Agents ask by category, as in "children" or "marital status", while cards say "son" or "husband"."""

from dataclasses import dataclass
from functools import cached_property

from memlayer.arrays import Ints
from memlayer.index.keywords import term_ids


@dataclass(frozen=True, eq=False)
class Category:
    """Its terms are made on first use, since that loads word lists which most commands never need."""

    phrases: str  # parted by commas
    words: str

    @cached_property
    def asked_as(self) -> list[set[int]]:
        return [set(term_ids(phrase).tolist()) for phrase in self.phrases.split(",")]

    @cached_property
    def members(self) -> Ints:
        return term_ids(self.words)

    def includes(self, relation: str) -> bool:
        """An eldest son is a child, and a sister's son is not."""
        return "'" not in relation and not set(self.members.tolist()).isdisjoint(term_ids(relation)[-1:].tolist())


CHILDREN = Category("children, child, kids, dependants, dependents", "son daughter kid children stepson stepdaughter")
PARTNER = Category(
    "spouse, partner, marital, married, relationship status",
    "husband wife spouse partner girlfriend boyfriend gf bf fiancé fiancée engaged married divorced widow widower",
)
PETS = Category(
    "pets, animals",
    "pet dog puppy cat kitten rabbit hamster guinea parrot budgie tortoise gecko ferret horse pony goldfish tabby "
    "terrier spaniel collie labrador poodle beagle greyhound dachshund bulldog",
)
DIET = Category(
    "diet, dietary, food restrictions",
    "vegetarian vegan pescatarian halal kosher keto coeliac celiac gluten lactose intolerant allergic allergy",
)
CATEGORIES = (
    CHILDREN,
    PARTNER,
    PETS,
    DIET,
    Category("grandchildren, grandkids", "grandson granddaughter grandchild grandchildren grandkid"),
    Category("siblings", "brother sister"),
    Category("parents", "mother father mum mom dad"),
    Category("vehicle, car, transport", "car van truck motorbike motorcycle scooter drive"),
    Category("employer, occupation, profession, workplace", "job employer employed hired work"),
    Category(
        "religion, faith",
        "church mosque synagogue temple parish christian catholic muslim jewish hindu sikh buddhist atheist",
    ),
)


def asked_categories(terms: Ints) -> list[Category]:
    words = set(terms.tolist())
    return [one for one in CATEGORIES if any(map(words.issuperset, one.asked_as))]
