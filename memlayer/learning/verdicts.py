"""What a later statement does to an earlier one: the judge's verdict, within rules that bind every extractor."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from memlayer.extraction.facts import Opinion
from memlayer.extraction.judge import USUAL_LIKENESS, Statement, Verdict, judge, multilingual_judge
from memlayer.learning.people import are_two_people, may_be_one_subject
from memlayer.learning.vagueness import adds_details, denies_in_general, leaves_unnamed, only_intends
from memlayer.models.downloads import other_languages
from memlayer.schema.fields import About, Kind
from memlayer.text.language import is_foreign

SAME_EVENT = 0.35  # what has happened stays true, unless a statement this alike corrects or undoes it


@dataclass(frozen=True)
class Side:
    """A card or a new fact, as one side of a pair."""

    id: str
    statement: Statement
    about: About | None
    kind: Kind
    passes: bool  # it ends by itself
    opinion: Opinion | None = None

    @property
    def text(self) -> str:
        return self.statement.card


def verdicts(pairs: Mapping[tuple[Side, Side], float]) -> dict[tuple[str, str], Verdict]:
    """`pairs` gives the likeness of each earlier and later side. The verdicts go by the sides' ids."""
    foreign = {side.id for side in {side for pair in pairs for side in pair} if is_foreign(side.text)}
    plain = {pair: _plain_verdict(*pair) for pair in pairs}
    english, others = [], []
    for earlier, later in [pair for pair in pairs if not plain[pair]]:
        if not foreign & {earlier.id, later.id}:
            english.append((earlier, later))
        elif not _opinion_on(earlier, later) and other_languages.is_here:  # an LLM reads these better than the judge
            others.append((earlier, later))
    judged: dict[tuple[Side, Side], Verdict] = {}
    for model, own in ((judge, english), (multilingual_judge, others)):
        if own:
            statements = [(earlier.text, later.statement) for earlier, later in own]
            found = model().verdicts(statements, [_telling_likeness(pair[0], pairs[pair]) for pair in own])
            judged.update(zip(own, found, strict=True))
    return {
        (pair[0].id, pair[1].id): plain[pair] or _verdict(*pair, likeness, judged.get(pair))
        for pair, likeness in pairs.items()
    }


def _telling_likeness(earlier: Side, likeness: float) -> float:
    """Instructions all sound alike, so that must not make one easier to end."""
    if earlier.kind == "instruction":
        return min(likeness, USUAL_LIKENESS)
    return likeness


def _plain_verdict(earlier: Side, later: Side) -> Verdict | None:
    """One that needs no model."""
    if earlier.text.casefold() == later.text.casefold():
        return Verdict(same=True, confidence=2)
    if are_two_people(earlier.about, earlier.text, later.about, later.text):
        return Verdict()
    return None


def _verdict(earlier: Side, later: Side, likeness: float, judged: Verdict | None) -> Verdict:
    verdict = _from_llm(earlier, later, judged) or judged or Verdict()
    if not _opinion_on(earlier, later):
        verdict = _within_reason(earlier, later, likeness, verdict)
    if not may_be_one_subject(earlier.about, earlier.text, later.about, later.text):
        # Not barred outright: "I'm single now" names nobody, and a card from an earlier release has no subject.
        return replace(verdict, ends=verdict.surely_ends, same=verdict.same and not (earlier.about and later.about))
    if later.passes and not earlier.passes:  # a week in Rome is no move
        return replace(verdict, ends=verdict.surely_ends)
    return verdict


def _within_reason(earlier: Side, later: Side, likeness: float, judged: Verdict) -> Verdict:
    if judged.same and adds_details(earlier.text, later.text):
        return Verdict()
    if not judged.suspects_end:
        return judged
    is_another_event = earlier.kind == "event" and likeness < SAME_EVENT
    if is_another_event or (earlier.kind != "plan" and only_intends(earlier.text, later.text)):
        return Verdict(same=judged.same, confidence=judged.confidence)
    is_unnamed = not earlier.about and not later.about and leaves_unnamed(earlier.text, later.text)
    if is_unnamed or denies_in_general(earlier.text, later.text):
        return replace(judged, ends=False, surely_ends=False)  # it is left as a doubt, for the user to settle
    return judged


def _from_llm(earlier: Side, later: Side, judged: Verdict | None) -> Verdict | None:
    """The LLM decides for the cards that it saw. To end a protected one, a judge that can read it must suspect it."""
    seen = _opinion_on(earlier, later)
    if not seen:
        return None
    opinion, card_id = seen
    ends = card_id in opinion.ends
    same = not ends and (card_id in opinion.repeats or bool(judged and judged.same))
    return Verdict(same, ends, ends and (not judged or judged.suspects_end), 1)


def _opinion_on(earlier: Side, later: Side) -> tuple[Opinion, str] | None:
    """An LLM's opinion of one side, with the other's id, if it was shown that card."""
    for opinion, card in ((later.opinion, earlier), (earlier.opinion, later)):
        if opinion and card.id in opinion.shown:
            return opinion, card.id
    return None
