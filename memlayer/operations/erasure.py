"""Delete a card, a transcript or a user, so that the words are gone from every route at once."""

from collections.abc import Sequence

import sqlalchemy as sa

from memlayer.errors import InvalidInput
from memlayer.operations.cards import locked_card
from memlayer.operations.scrubbing import scrub_cards
from memlayer.operations.transcripts import find_transcript
from memlayer.runtime import Runtime
from memlayer.storage import blanking, cards, tables, transcripts, unsaying, users
from memlayer.storage.cards import StoredCard
from memlayer.storage.users import Owner, Reach, Scope


def delete_card(runtime: Runtime, reach: Reach, card_id: str) -> None:
    with locked_card(runtime, reach, card_id) as (connection, owner, card):
        erase_cards(connection, owner, [card])


def erase_cards(
    connection: sa.Connection, owner: Owner, deleted: Sequence[StoredCard], *, lone_words: bool = True
) -> None:
    if deleted:
        revision = scrub_cards(connection, owner, deleted, lone_words=lone_words)
        for card in deleted:
            cards.delete(connection, owner, card.pk, revision)
        blanking.drop_mentions(connection, owner, {card.id for card in deleted})


def delete_transcript(runtime: Runtime, scope: Scope, transcript_id: str) -> None:
    with runtime.database.write() as connection:
        owner, transcript = find_transcript(connection, scope, transcript_id, lock=True)
        freed = transcripts.tokens(connection, owner, transcript.pk)
        revision = users.bump(connection, owner, cards=True, messages=True, erasure=True, tokens=-freed)
        its_messages = sa.select(tables.messages.c.pk).where(transcripts.in_transcript(owner, transcript.pk))
        citing = cards.where(connection, owner, cards.citing(its_messages))
        orphans = [card for card in citing if not unsaying.outlive(connection, owner, card, transcript_id, revision)]
        transcripts.delete(connection, owner, transcript.pk)
        # One conversation can leave dozens of cards. Their every name and rare word would riddle the others.
        erase_cards(connection, owner, orphans, lone_words=False)
        blanking.withhold_errors(connection, owner)


def erase_user(runtime: Runtime, scope: Scope, confirm: bool) -> None:
    if not confirm:
        raise InvalidInput("confirm: must be true. Erasing a user cannot be undone.", "confirm")
    with runtime.database.write() as connection:
        if owner := users.find(connection, scope, lock=True):
            users.delete(connection, owner)
            runtime.shelves.forget(owner.uid)
