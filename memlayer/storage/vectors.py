"""Vectors in SQL: little-endian float16, which halves the store and changes no ranking."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import sqlalchemy as sa

from memlayer.arrays import Floats
from memlayer.storage.users import StoredUser

OUTDATED = "outdated"  # no model's name, so the vector is made again when it is next needed


def pack(vector: Floats) -> bytes:
    return vector.astype("<f2").tobytes()


def unpack(blobs: Sequence[bytes | None], width: int) -> Floats:
    """One row for each blob. A vector that is not made yet is all zeros, and so similar to nothing."""
    missing = bytes(2 * width)
    return np.frombuffer(b"".join(blob or missing for blob in blobs), "<f2").reshape(-1, width).astype(np.float32)


def save(connection: sa.Connection, user: StoredUser, table: sa.Table, rows: Sequence[Any], revision: int) -> None:
    """Store the rows' vectors, but for those whose text has changed since they were made from it."""
    # A passage's text is not in its own row, but only blanking and new vectors move its revision.
    witness = "text" if "text" in table.c else "revision"
    names = [name for name in ("space", "vector", "cue") if name in table.c]
    unchanged = table.update().where(
        table.c.user_pk == user.pk, table.c.pk == sa.bindparam("row"), table.c[witness] == sa.bindparam("was")
    )
    values = [
        {"row": row.pk, "was": getattr(row, witness), "revision": revision}
        | {name: getattr(row, name) for name in names}
        for row in rows
    ]
    connection.execute(unchanged, values)
