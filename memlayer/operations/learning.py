"""A job's work: extract and reconcile outside any transaction, then commit if nothing that it read has changed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import sqlalchemy as sa

from memlayer import clock
from memlayer.arrays import best
from memlayer.errors import Unavailable
from memlayer.extraction.comparing import NewFact, likenesses, plan_changes
from memlayer.extraction.facts import Excerpt, Extraction
from memlayer.operations.applying import Plan, apply_plan, touched_cards
from memlayer.portability.listed import LISTED_ROLE, ListedExtractor
from memlayer.retrieval.packing import without_context
from memlayer.retrieval.shelves import CardShelf
from memlayer.runtime import Runtime
from memlayer.storage import cards, jobs, passages, transcripts, users
from memlayer.storage.cards import StoredCard
from memlayer.storage.jobs import Claim
from memlayer.storage.transcripts import SavedMessage
from memlayer.storage.users import Owner, new_id
from memlayer.transcripts.spans import sentences
from memlayer.values import LlmUsage

EARLIER_MESSAGES = 6
RELATED_CARDS, RELATED_PER_SENTENCE = 20, 3
REPLANS = 5


@dataclass(frozen=True)
class _Extracted:
    extraction: Extraction
    messages: list[SavedMessage]
    shown: dict[str, str]  # the text of each card that the extractor saw

    def still_holds(self, runtime: Runtime, owner: Owner, messages: list[SavedMessage]) -> bool:
        """An LLM is paid again only if the words that it read were erased or edited meanwhile."""
        now = runtime.shelves.cards(owner).rows if self.shown else []
        return messages == self.messages and all(self.shown.get(card.id, card.text) == card.text for card in now)


def learn(runtime: Runtime, claim: Claim, usage: LlmUsage) -> None:
    """Ends the job as done, unless it was erased or taken over meanwhile."""
    extracted: _Extracted | None = None
    for _ in range(REPLANS):
        with runtime.database.read() as connection:
            if not (owner := users.by_pk(connection, claim.user_pk)):
                return
            unembedded = passages.awaiting_vectors(connection, owner, claim.transcript_pk)
            messages = _messages(connection, owner, claim) if claim.extracts else []
            has_speakers = len(transcripts.speakers(connection, owner, claim.transcript_pk)) > 1
        runtime.shelves.embed_passages(owner, unembedded)
        if not extracted or not extracted.still_holds(runtime, owner, messages):
            extracted = _extract(runtime, owner, claim, messages, has_speakers, usage)
        if _commit(runtime, owner, claim, _plan(runtime, owner, claim, extracted.extraction), usage):
            return
    raise Unavailable("The user's cards kept changing while this job ran.")


def _messages(connection: sa.Connection, owner: Owner, claim: Claim) -> list[SavedMessage]:
    """The job's messages, after the conversation's opening and the few just before them."""
    first = max(0, claim.first_position - EARLIER_MESSAGES)
    opening = transcripts.read_messages(connection, owner, claim.transcript_pk, 0, min(first, 2))
    latest = transcripts.read_messages(connection, owner, claim.transcript_pk, first, claim.stop_position)
    return [replace(message, content=without_context(message.content)) for message in opening + latest]


def _extract(
    runtime: Runtime, owner: Owner, claim: Claim, messages: list[SavedMessage], has_speakers: bool, usage: LlmUsage
) -> _Extracted:
    shown: dict[str, str] = {}

    def related(texts: Sequence[str]) -> list[StoredCard]:
        found = _related(runtime, owner, texts)
        shown.update((card.id, card.text) for card in found)
        return found

    earlier = [message for message in messages if message.position < claim.first_position]
    excerpt = Excerpt(earlier, messages[len(earlier) :], has_speakers, related)
    is_listed = any(message.role == LISTED_ROLE for message in excerpt.new)
    return _Extracted((ListedExtractor() if is_listed else runtime.extractor).extract(excerpt, usage), messages, shown)


def _related(runtime: Runtime, owner: Owner, texts: Sequence[str]) -> list[StoredCard]:
    shelf = runtime.shelves.cards(owner)
    active = shelf.unexpired(clock.now()) & np.isinf(shelf.valid_to)
    if active.sum() <= RELATED_CARDS:
        return [card for card, is_active in zip(shelf.rows, active, strict=True) if is_active]
    closest = np.full(len(shelf.rows), -np.inf, np.float32)
    for said in runtime.encoder().cards([text[slice(*span)] for text in texts for span in sentences(text)]):
        likeness = np.where(active, likenesses(shelf.vectors, shelf.cues, said.vector, said.reading.cue), closest)
        nearest = best(likeness, RELATED_PER_SENTENCE)
        closest[nearest] = np.maximum(closest[nearest], likeness[nearest])
    return [shelf.rows[place] for place in best(closest, RELATED_CARDS)]


def _plan(runtime: Runtime, owner: Owner, claim: Claim, extraction: Extraction) -> Plan:
    facts = sorted(extraction.facts, key=lambda fact: fact.message.occurred_at)
    encoded = runtime.encoder().cards([fact.text for fact in facts])
    new = {(name := new_id("card")): NewFact(name, *pair) for pair in zip(facts, encoded, strict=True)}
    shelf: CardShelf | None = runtime.shelves.cards(owner) if new else None
    steps = plan_changes(list(new.values()), shelf, clock.now()) if shelf else []
    return Plan(steps, new, extraction.secrets, extraction.warnings, claim.expires_at)


def _commit(runtime: Runtime, planned_for: Owner, claim: Claim, plan: Plan, usage: LlmUsage) -> bool:
    """False if the plan is out of date."""
    with runtime.database.write() as connection:
        owner = users.by_pk(connection, claim.user_pk, lock=True)
        if not owner or not jobs.update_held(connection, claim, usage=usage.model_dump()):
            return True
        changed = {card.id for card in cards.changed_since(connection, owner, planned_for.card_version)}
        if owner.erasures != planned_for.erasures or changed & touched_cards(plan):
            return False
        changes, warnings = apply_plan(connection, owner, plan)
        outcome = {"changes": [change.model_dump() for change in changes], "warnings": warnings, "error": None}
        return jobs.update_held(connection, claim, status="done", finished_at=clock.now(), **outcome)
