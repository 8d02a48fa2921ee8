"""Find a proxied conversation by the request that it has reached."""

from datetime import datetime

import sqlalchemy as sa

from memlayer.storage.tables import transcripts
from memlayer.storage.users import Owner


def latest(connection: sa.Connection, owner: Owner, fingerprint: str, since: datetime | None = None) -> int | None:
    query = sa.select(sa.func.max(transcripts.c.pk)).where(
        transcripts.c.user_pk == owner.pk, transcripts.c.fingerprint == fingerprint
    )
    found: int | None = connection.scalar(query.where(transcripts.c.created_at >= since) if since else query)
    return found


def advance(connection: sa.Connection, owner: Owner, transcript_pk: int, fingerprint: str) -> None:
    its_row = transcripts.update().where(transcripts.c.user_pk == owner.pk, transcripts.c.pk == transcript_pk)
    connection.execute(its_row.values(fingerprint=fingerprint))
