"""Overwrite words in stored messages, and in all that was derived from them."""

from collections.abc import Mapping, Sequence

import sqlalchemy as sa

from memlayer.storage import users
from memlayer.storage.cards import citing
from memlayer.storage.tables import cards, messages, passages
from memlayer.storage.users import Owner
from memlayer.transcripts.spans import Span, blank

OUTDATED = "outdated"  # no model's name, so the vector is made again when it is next needed


def blank_messages(connection: sa.Connection, owner: Owner, spans: Mapping[int, Sequence[Span]]) -> int:
    """Blank spans, by message key. Quotes are spans of the message, so they follow. Gives the new revision."""
    revision = users.bump(connection, owner, cards=True, messages=True, erasure=True)
    for message_pk, stretches in spans.items():
        this = (messages.c.pk == message_pk) & (messages.c.user_pk == owner.pk)
        content = connection.execute(sa.select(messages.c.content).where(this)).scalar_one()
        connection.execute(messages.update().where(this).values(content=blank(content, stretches)))
        touched = passages.update().where(passages.c.message_pk == message_pk)
        connection.execute(touched.values(vector=None, space=OUTDATED, revision=revision))
        connection.execute(cards.update().where(citing([message_pk])).values(revision=revision))
    return revision
