"""Delete a card, a transcript or a user, so that the words are gone from every route at once."""

from collections import defaultdict

import sqlalchemy as sa

from memlayer.errors import InvalidInput
from memlayer.operations.cards import locked_card
from memlayer.operations.transcripts import find_transcript
from memlayer.runtime import Runtime
from memlayer.storage import cards, tables, transcripts, users
from memlayer.storage.blanking import blank_messages
from memlayer.storage.cards import StoredCard
from memlayer.storage.users import Owner, Reach, Scope


def delete_card(runtime: Runtime, reach: Reach, card_id: str) -> None:
    with locked_card(runtime, reach, card_id) as (connection, owner, card):
        erase_card(connection, owner, card)


def erase_card(connection: sa.Connection, owner: Owner, card: StoredCard) -> None:
    spans = defaultdict(list)
    for source in card.sources:
        spans[source.message_pk].append((source.start, source.stop))
    cards.delete(connection, owner, card.pk, blank_messages(connection, owner, spans))


def delete_transcript(runtime: Runtime, scope: Scope, transcript_id: str) -> None:
    with runtime.database.write() as connection:
        owner, transcript = find_transcript(connection, scope, transcript_id, lock=True)
        freed = transcripts.tokens(connection, owner, transcript.pk)
        revision = users.bump(connection, owner, cards=True, messages=True, erasure=True, tokens=-freed)
        its_messages = sa.select(tables.messages.c.pk).where(transcripts.in_transcript(owner, transcript.pk))
        for card in cards.where(connection, owner, cards.citing(its_messages)):
            if any(source.transcript_id != transcript_id for source in card.sources):
                cards.update(connection, owner, card.pk, revision=revision)
            else:
                cards.delete(connection, owner, card.pk, revision)
        transcripts.delete(connection, owner, transcript.pk)


def erase_user(runtime: Runtime, scope: Scope, confirm: bool) -> None:
    if not confirm:
        raise InvalidInput("confirm: must be true. Erasing a user cannot be undone.", "confirm")
    with runtime.database.write() as connection:
        if owner := users.find(connection, scope, lock=True):
            users.delete(connection, owner)
            runtime.shelves.forget(owner.uid)
