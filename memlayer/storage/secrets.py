"""Queries on what is kept of the secrets that were blanked in messages."""

from typing import Any

import sqlalchemy as sa

from memlayer.storage.tables import messages
from memlayer.storage.transcripts import IN_STRETCH, in_transcript
from memlayer.storage.users import StoredUser

BLANKED = (
    sa.select(messages.c.position, messages.c.secrets)
    .where(IN_STRETCH, messages.c.secrets.is_not(None))
    .order_by(messages.c.position)
)


def replace(connection: sa.Connection, user: StoredUser, transcript_pk: int, position: int, secrets: list[Any]) -> None:
    chosen = messages.update().where(in_transcript(user, transcript_pk), messages.c.position == position)
    connection.execute(chosen.values(secrets=secrets))


def by_position(
    connection: sa.Connection, user: StoredUser, transcript_pk: int, first: int, stop: int
) -> dict[int, list[list[Any]]]:
    chosen = {"user": user.pk, "transcript": transcript_pk, "first": first, "end": stop}
    return {row.position: row.secrets for row in connection.execute(BLANKED, chosen)}
