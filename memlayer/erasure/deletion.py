"""Delete a card, a transcript or a user, so that the words are gone from every route at once.

A deletion is planned first, by reading alone. A dry run shows the plan, and a real one carries it out.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import sqlalchemy as sa

from memlayer.erasure import blanking, history, scrubbing, tombstones, traces
from memlayer.erasure.history import Survivor
from memlayer.erasure.namespaces import erase_namespace
from memlayer.erasure.scrubbing import BlankedMessage, Scrub
from memlayer.index.search_index import SearchIndex
from memlayer.schema.access import may_read
from memlayer.schema.errors import InvalidInput
from memlayer.schema.fields import Access
from memlayer.schema.requests.users import EraseUserRequest
from memlayer.schema.results import Card, DeletedPassage, Deletion
from memlayer.schema.scope import Scope, TenantScope
from memlayer.storage import cards, transcripts, users
from memlayer.storage.cards import StoredCard
from memlayer.storage.store import Store
from memlayer.storage.tables import Record, messages
from memlayer.storage.users import StoredUser
from memlayer.text.spans import BLANK, blank, sentences

PLANS_WITHOUT_LOCK = 3


@dataclass(frozen=True)
class _Plan:
    user: StoredUser  # with the versions that the plan was made from
    cards: Sequence[StoredCard]
    scrub: Scrub
    transcript: Record | None = None
    survivors: Sequence[Survivor] = field(default_factory=list)


def delete_card(store: Store, scope: TenantScope, card_id: str, dry_run: bool = False) -> Deletion | None:
    def plan(connection: sa.Connection, lock: bool) -> _Plan:
        user, card = cards.require(connection, scope, card_id, lock=lock)
        return _plan_for_cards(connection, user, [card], scope.access)

    return _run(store, plan, dry_run, scope.access)


def delete_transcript(store: Store, scope: Scope, transcript_id: str, dry_run: bool = False) -> Deletion | None:
    def plan(connection: sa.Connection, lock: bool) -> _Plan:
        user, transcript = transcripts.require(connection, scope, transcript_id, lock=lock)
        return _plan_for_transcript(connection, user, transcript, scope.access)

    return _run(store, plan, dry_run, scope.access)


def erase_cards(connection: sa.Connection, user: StoredUser, deleted: Sequence[StoredCard]) -> None:
    """Carry out a request to forget, in the caller's transaction. The person made it, so it has a person's reach."""
    if deleted:
        _carry_out(connection, _plan_for_cards(connection, user, deleted, "person"))


def erase_user(store: Store, index: SearchIndex, scope: Scope, request: EraseUserRequest) -> None:
    if not request.confirm:
        raise InvalidInput("confirm: must be true. Erasing a user cannot be undone.", "confirm")
    with store.write() as connection:
        user = users.find(connection, scope, lock=True)
        if not user:
            return
        if request.namespace:
            erase_namespace(connection, user, request.namespace)
        else:
            users.delete(connection, user)
        index.snapshots.forget(user.uid)


def _run(
    store: Store, make_plan: Callable[[sa.Connection, bool], _Plan], dry_run: bool, access: Access
) -> Deletion | None:
    """Planning reads the user's whole history, so writers are held up for it only if that history keeps changing."""
    for _ in range(PLANS_WITHOUT_LOCK):
        with store.snapshot() as connection:
            plan = make_plan(connection, False)
            if dry_run:
                return _shown(connection, plan, access)
        with store.write() as connection:
            if users.by_pk(connection, plan.user.pk, lock=True) == plan.user:
                _carry_out(connection, plan)
                return None
    with store.write() as connection:
        _carry_out(connection, make_plan(connection, True))
    return None


def _plan_for_cards(
    connection: sa.Connection, user: StoredUser, deleted: Sequence[StoredCard], access: Access
) -> _Plan:
    gone = {card.pk for card in deleted}
    surviving = {pk: text for pk, text in blanking.card_texts(connection, user).items() if pk not in gone}
    return _Plan(user, deleted, scrubbing.find_facts(connection, user, deleted, surviving, access))


def _plan_for_transcript(connection: sa.Connection, user: StoredUser, transcript: Record, access: Access) -> _Plan:
    orphans, survivors, surviving = [], [], blanking.card_texts(connection, user)
    added = history.changed_by(connection, user, transcript.pk, "add")
    its_messages = sa.select(messages.c.pk).where(transcripts.in_transcript(user, transcript.pk))
    for card in cards.where(connection, user, cards.citing(its_messages)):
        survivor = history.survivor(connection, card, transcript.id, card.id in added)
        if survivor:
            survivors.append(survivor)
            surviving[card.pk] = survivor.after.text
        else:
            orphans.append(card)
            del surviving[card.pk]
    # The wording that a card loses is erased like a card of its own.
    lost = [replace(one.before, sources=one.lost_sources) for one in survivors if one.is_reworded]
    scrub = scrubbing.find_facts(connection, user, orphans + lost, surviving, access, transcript.pk)
    scrub.traces |= traces.of_transcript(connection, user, transcript.pk)
    return _Plan(user, orphans, scrub, transcript, survivors)


def _carry_out(connection: sa.Connection, plan: _Plan) -> None:
    user, transcript = plan.user, plan.transcript
    revision = scrubbing.apply(connection, user, plan.scrub)
    if transcript:
        for survivor in plan.survivors:
            history.outlive(connection, user, survivor, revision)
        history.undo_endings(connection, user, transcript.pk, plan.cards, revision)
        tombstones.add_transcript(connection, user, transcript.pk)
        users.bump(connection, user, tokens=-transcripts.tokens(connection, user, transcript.pk))
        transcripts.delete(connection, user, transcript.pk)
    for card in plan.cards:
        cards.delete(connection, user, card.pk, revision)
    card_ids = {card.id for card in plan.cards}
    tombstones.add_cards(connection, user, card_ids)
    blanking.drop_mentions(connection, user, card_ids)
    blanking.withhold_errors(connection, user)


def _shown(connection: sa.Connection, plan: _Plan, access: Access) -> Deletion:
    passages = []
    if plan.transcript:
        for message in blanking.all_messages(connection, plan.user, plan.transcript.pk):
            if message.content.strip(f"{BLANK} \n"):
                passages.append(_passage(message, message.content, ""))
    for blanked in plan.scrub.messages:
        passages += _changed_sentences(blanked)
    passages = [passage for passage in passages if may_read(access, passage.role, passage.text)]
    return Deletion(cards=[Card(**card.shown(plan.user)) for card in plan.cards], passages=passages)


def _changed_sentences(blanked: BlankedMessage) -> Iterator[DeletedPassage]:
    before = blanked.row.content
    after = blank(before, blanked.spans)
    for start, stop in sentences(before):
        if before[start:stop] != after[start:stop]:
            yield _passage(blanked.row, before[start:stop].strip(), after[start:stop].strip())


def _passage(message: Record, text: str, remains: str) -> DeletedPassage:
    return DeletedPassage(
        transcript_id=message.transcript_id, index=message.position, role=message.role, text=text, remains=remains
    )
