"""A job's work: extract and reconcile outside any transaction, then commit if nothing that it read has changed."""

from dataclasses import dataclass, replace

import sqlalchemy as sa

from memlayer import clock
from memlayer.extraction.facts import Episode, Extraction, Extractor, Fact
from memlayer.extraction.forgetting import Intent, Request, read_messages
from memlayer.index.search_index import SearchIndex
from memlayer.index.snapshots import CardSnapshot
from memlayer.ingest.secrets import blanking_warnings
from memlayer.learning.comparing import NewFact, plan_changes
from memlayer.learning.failures import Failures
from memlayer.learning.forgetting import Forgetting, plan_forgetting
from memlayer.learning.model_downloads import require_models
from memlayer.learning.people import linked
from memlayer.learning.plan import Plan, apply_plan, is_stale
from memlayer.learning.reconcile import Add, Step
from memlayer.learning.related import related_cards
from memlayer.learning.speakers import tell_speakers_apart
from memlayer.retrieval.packing import without_context
from memlayer.schema.errors import Unavailable
from memlayer.schema.results import LlmUsage
from memlayer.schema.settings import Settings
from memlayer.storage import jobs, passages, transcripts, users
from memlayer.storage.cards import StoredCard
from memlayer.storage.jobs import Claim
from memlayer.storage.store import Store
from memlayer.storage.transcripts import SavedMessage
from memlayer.storage.users import StoredUser, new_id
from memlayer.text.secrets import mentions_a_secret
from memlayer.text.spans import BLANK

EARLIER_MESSAGES = 6
REPLANS = 5


@dataclass(frozen=True)
class Learner:
    """What running a job needs."""

    store: Store
    index: SearchIndex
    extractor: Extractor
    settings: Settings
    failures: Failures


@dataclass(frozen=True)
class _Extracted:
    extraction: Extraction
    messages: list[SavedMessage]
    readable: list[SavedMessage]  # the same, as the extractor read them
    requests: list[Request]
    shown: dict[str, str]  # the text of each card that the extractor saw

    def still_holds(self, index: SearchIndex, user: StoredUser, messages: list[SavedMessage]) -> bool:
        """An LLM is paid again only if the words that it read were erased or edited meanwhile."""
        now = index.snapshots.cards(user).rows if self.shown else []
        return messages == self.messages and all(self.shown.get(card.id, card.text) == card.text for card in now)


def learn(learner: Learner, claim: Claim, usage: LlmUsage) -> None:
    """Ends the job as done, unless it was erased or another attempt ended it meanwhile."""
    extracted: _Extracted | None = None
    has_speakers = claim.extracts and tell_speakers_apart(learner.store, claim)
    for _ in range(REPLANS):
        with learner.store.read() as connection:
            user = users.by_pk(connection, claim.user_pk)
            if not user:
                return
            unembedded = passages.awaiting_vectors(connection, user, claim.transcript_pk)
            messages = _messages(connection, user, claim) if claim.extracts else []
        require_models(learner.index, user, [one for one in messages if one.position >= claim.first_position])
        learner.index.indexer.embed(user, unembedded)
        if not extracted or not extracted.still_holds(learner.index, user, messages):
            extracted = _extract(learner, user, claim, messages, has_speakers, usage)
        if _commit(learner.store, user, claim, _plan(learner.index, user, claim, extracted), usage):
            return
    raise Unavailable("The user's cards kept changing while this job ran.")


def _messages(connection: sa.Connection, user: StoredUser, claim: Claim) -> list[SavedMessage]:
    """The job's messages, after the conversation's opening and the few just before them."""
    first = max(0, claim.first_position - EARLIER_MESSAGES)
    opening = transcripts.read_messages(connection, user, claim.transcript_pk, 0, min(first, 2))
    latest = transcripts.read_messages(connection, user, claim.transcript_pk, first, claim.stop_position)
    return [replace(message, content=without_context(message.content)) for message in opening + latest]


def _extract(
    learner: Learner, user: StoredUser, claim: Claim, messages: list[SavedMessage], has_speakers: bool, usage: LlmUsage
) -> _Extracted:
    readable, requests = read_messages(messages)
    requests = [request for request in requests if request.message.position >= claim.first_position]
    earlier = [message for message in readable if message.position < claim.first_position]
    new = readable[len(earlier) :]
    episode = Episode(earlier, new, has_speakers)
    if new and learner.extractor.reads_cards:
        episode = replace(episode, related_cards=related_cards(learner.index, user, claim.namespace, new))
    shown = {related.card.id: related.card.text for related in episode.related_cards}
    extraction = learner.extractor.extract(episode, usage)
    extraction.facts = [fact for fact in extraction.facts if not _is_from_a_secret(fact)]
    unread = extraction.may_ask_to_forget - {request.message.position for request in requests}
    requests += [Request(Intent.DOUBTFUL, message, (0, 0)) for message in episode.new if message.position in unread]
    return _Extracted(extraction, messages, readable, requests, shown)


def _is_from_a_secret(fact: Fact) -> bool:
    """Also what is left beside a blank, such as "Wifi password is."."""
    following = fact.message.content[fact.span[1] :][:16]
    return BLANK in fact.text or (BLANK in following and mentions_a_secret(fact.text))


def own_cards(snapshot: CardSnapshot, namespace: str | None) -> CardSnapshot:
    """The cards that a fact may merge with or end: those of its own namespace alone."""
    rows = [card for card in snapshot.rows if card.namespace == namespace]
    if len(rows) == len(snapshot.rows):
        return snapshot
    return CardSnapshot(snapshot.uid, snapshot.version, rows, snapshot.vectors.shape[1], snapshot)


def _visible(snapshot: CardSnapshot, namespace: str | None) -> list[StoredCard]:
    return [card for card in snapshot.rows if card.namespace in (None, namespace)]


def _plan(index: SearchIndex, user: StoredUser, claim: Claim, extracted: _Extracted) -> Plan:
    facts = sorted(extracted.extraction.facts, key=lambda fact: fact.message.occurred_at)
    if any(fact.about for fact in facts):
        facts = linked(facts, _visible(index.snapshots.cards(user), claim.namespace))
    encoded = index.encoder().cards([fact.text for fact in facts])
    found = [NewFact(new_id("card"), *pair) for pair in zip(facts, encoded, strict=True)]
    new = [one for one in found if not claim.kinds or one.kind in claim.kinds]
    forgetting = Forgetting()
    steps: list[Step] = []
    if new or extracted.requests:
        snapshot = index.snapshots.cards(user)
        in_reach = _visible(snapshot, claim.namespace)
        forgetting = plan_forgetting(extracted.requests, extracted.readable, new, in_reach, index.encoder())
        # A fact that is forgotten in the job that learns it becomes a card and goes again, and bears on no other.
        steps = [Add(one.id) for one in new if forgetting.removes(one.id)]
        kept = [one for one in new if not forgetting.removes(one.id)]
        steps += plan_changes(kept, forgetting.remaining(own_cards(snapshot, claim.namespace)), clock.now())
    warnings = extracted.extraction.warnings + forgetting.warnings
    by_id = {one.id: one for one in new}
    return Plan(steps, by_id, forgetting, warnings, claim.expires_at, claim.namespace, claim.metadata)


def _commit(store: Store, planned_for: StoredUser, claim: Claim, plan: Plan, usage: LlmUsage) -> bool:
    """False if the plan is out of date."""
    with store.write() as connection:
        user = users.by_pk(connection, claim.user_pk, lock=True)
        if not user or not jobs.update_unsettled(connection, claim, usage=usage.model_dump()):
            return True
        if is_stale(connection, plan, planned_for, user):
            return False
        changes, warnings = apply_plan(connection, user, plan)
        passages.allow_quoting(connection, user, claim.transcript_pk, claim)
        warnings += blanking_warnings(
            connection, user, claim.transcript_pk, range(claim.first_position, claim.stop_position)
        )
        warnings = claim.warnings + warnings
        outcome = {"changes": [change.model_dump() for change in changes], "warnings": warnings, "error": None}
        return jobs.update_unsettled(connection, claim, status="done", finished_at=clock.now(), **outcome)
