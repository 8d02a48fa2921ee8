"""What the tagger says of each fact that it finds."""

from dataclasses import dataclass, field

from memlayer.text.spans import Span

# A clause; a phrase that needs "is", "has" or "has a" before it; a reply that needs its question.
FORMS = ("clause", "is", "has", "hasa", "ans")
NOBODY, NAME, RELATION, OWN_NAME = range(4)  # what a word says of a person: "Ana", "sister", the user's own name
# How long a fact may stay true by itself: for good, or for at most this many days.
LIFETIMES = (None, 10, 45, 180)


@dataclass
class Mention:
    """A fact as the tagger found it. Positions count from the start of the message."""

    span: Span
    form: str = "clause"
    verbs: list[Span] = field(default_factory=list)  # the user's verbs that have no "I" of their own
    references: list[tuple[Span, str]] = field(default_factory=list)  # pronouns, with what they stand for
    topic: str | None = None  # earlier words that give the subject or topic that the fact lacks
    people: list[tuple[int, str]] = field(default_factory=list)  # the names and relations in all of these, in order
    about_another: bool = False
    lasts_days: int | None = None
    chance: float = 1.0  # that it is a fact at all
