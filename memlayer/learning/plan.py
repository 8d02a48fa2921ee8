"""Write a reconciled plan to the store."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from memlayer.erasure.deletion import erase_cards
from memlayer.extraction.facts import Fact
from memlayer.learning.comparing import NewFact
from memlayer.learning.doubts import record_doubt
from memlayer.learning.forgetting import Forgetting
from memlayer.learning.reconcile import Add, Merge, Step, Supersede, Suspect
from memlayer.schema.results import Change
from memlayer.storage import cards, users
from memlayer.storage.cards import StoredCard
from memlayer.storage.users import StoredUser


@dataclass(frozen=True)
class Plan:
    steps: Sequence[Step]
    facts: Mapping[str, NewFact]
    forgetting: Forgetting
    warnings: Sequence[str]
    expires_at: datetime | None  # this and what follows go on each new card
    namespace: str | None
    metadata: Mapping[str, Any]


def touched_cards(plan: Plan) -> set[str]:
    stepped = {name for step in plan.steps for name in vars(step).values() if isinstance(name, str)}
    return stepped | {*plan.forgetting.erased, *plan.forgetting.retracted, *plan.forgetting.restored}


def is_stale(connection: sa.Connection, plan: Plan, planned_for: StoredUser, user: StoredUser) -> bool:
    """Whether anything that the plan rests on has changed between the two readings of the user."""
    if user.erasures != planned_for.erasures:
        return True
    if user.card_version == planned_for.card_version:
        return False
    changed = {card.id for card in cards.changed_since(connection, user, planned_for.card_version)}
    return bool(changed & touched_cards(plan))


def apply_plan(connection: sa.Connection, user: StoredUser, plan: Plan) -> tuple[list[Change], list[str]]:
    """Gives the changes and the warnings for the job's record."""
    if not touched_cards(plan):
        return [], list(plan.warnings)
    writer = _Writer(connection, user, plan)
    changes = [writer.restore(card_id, at) for card_id, at in plan.forgetting.restored.items()]
    changes += filter(None, map(writer.take, plan.steps))
    changes += [writer.end(card_id, at) for card_id, at in plan.forgetting.retracted.items()]
    # Last, so that the job's new cards are among those whose words are spared.
    deleted = writer.erase_forgotten()
    return deleted + [change for change in changes if change.card_id not in plan.forgetting.erased], list(plan.warnings)


class _Writer:
    def __init__(self, connection: sa.Connection, user: StoredUser, plan: Plan) -> None:
        self._connection, self._owner, self._plan = connection, user, plan
        self._revision = users.bump(connection, user, cards=True)

    def take(self, step: Step) -> Change | None:
        match step:
            case Add():
                return self._add(self._plan.facts[step.fact])
            case Merge():
                return self._merge(self._plan.facts[step.fact], self._card(step.into))
            case Supersede():
                return self._supersede(self._card(step.card), self._card(step.by), step.at, step.confidence)
            case Suspect():
                record_doubt(self._connection, self._card(step.card), self._card(step.by), step.confidence)
                return None

    def end(self, card_id: str, at: datetime) -> Change:
        card = self._card(card_id)
        self._update(card, valid_to=at)
        cards.record(self._connection, card.pk, "ended", at, card.text)
        return Change(action="end", card_id=card_id)

    def restore(self, card_id: str, at: datetime) -> Change:
        card = self._card(card_id)
        self._update(card, valid_to=None, superseded_by=None)
        cards.record(self._connection, card.pk, "restored", at, card.text)
        return Change(action="restore", card_id=card_id)

    def erase_forgotten(self) -> list[Change]:
        erased = self._plan.forgetting.erased
        for card_id, requests in erased.items():
            for message_pk, span in requests:  # a request repeats the fact, so it is blanked with it
                cards.add_source(self._connection, self._owner, self._card(card_id).pk, message_pk, *span)
        erase_cards(self._connection, self._owner, [self._card(card_id) for card_id in erased])
        return [Change(action="delete", card_id=card_id) for card_id in erased]

    def _add(self, new: NewFact) -> Change:
        fact, said = new.fact, new.fact.said_at
        card_pk = cards.insert(
            self._connection,
            self._owner,
            self._revision,
            id=new.id,
            text=fact.text,
            kind=new.kind,
            is_constraint=new.constraint,
            speaker=fact.speaker,
            about=fact.about,
            namespace=self._plan.namespace,
            metadata=self._plan.metadata,
            valid_from=said,
            valid_to=new.valid_to,
            expires_at=self._plan.expires_at,
            **new.encoded.columns(),
        )
        self._cite(card_pk, new)
        cards.record(self._connection, card_pk, "added", said, fact.text)
        return Change(action="add", card_id=new.id)

    def _merge(self, new: NewFact, card: StoredCard) -> Change:
        said, expires_at = new.fact.said_at, card.expires_at
        if expires_at and not card.edited:  # said again, it lasts as long as the longer-lived saying
            expires_at = self._plan.expires_at and max(expires_at, self._plan.expires_at)
        valid_to = card.valid_to
        if valid_to and said >= card.last_said and not card.superseded_by and not card.edited:
            valid_to = new.valid_to and max(valid_to, new.valid_to)  # said again with no end in sight, it lasts
        valid_from = min(card.valid_from, said)
        self._update(card, valid_from=valid_from, valid_to=valid_to, expires_at=expires_at)
        self._cite(card.pk, new)
        cards.record(self._connection, card.pk, "merged", said, new.fact.text)
        return Change(action="merge", card_id=card.id)

    def _supersede(self, card: StoredCard, successor: StoredCard, at: datetime, confidence: float) -> Change:
        self._update(card, valid_to=at, superseded_by=successor.id)
        new = self._plan.facts.get(successor.id)
        # What replaces a lasting card lasts too, or neither would be left. An end that the user gave stands.
        if new and new.end_is_guessed and not successor.superseded_by and not card.valid_to:
            self._update(successor, valid_to=None)
        cards.record(self._connection, card.pk, "superseded", at, card.text, successor.id, confidence=confidence)
        cards.record(self._connection, successor.pk, "replaced", at, successor.text, card.id, confidence=confidence)
        return Change(action="supersede", card_id=card.id)

    def _cite(self, card_pk: int, new: NewFact) -> None:
        if isinstance(new.fact, Fact):
            cards.add_source(self._connection, self._owner, card_pk, new.fact.message.pk, *new.fact.span)

    def _card(self, card_id: str) -> StoredCard:
        card = cards.by_id(self._connection, self._owner, card_id)
        assert card, "the plan was checked against this transaction's cards"
        return card

    def _update(self, card: StoredCard, **values: object) -> None:
        cards.update(self._connection, self._owner, card.pk, revision=self._revision, **values)
