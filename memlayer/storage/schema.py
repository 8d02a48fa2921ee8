"""Bring a store up to this release's schema."""

from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock

from memlayer.errors import Misconfigured
from memlayer.storage.database import Database

MIGRATIONS = Path(__file__).parent / "migrations"


def revisions() -> list[str]:
    """Oldest first. A migration's file name starts with its revision, so this needs no slow import of Alembic."""
    return sorted(path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def migrate(database: Database) -> None:
    # Two processes that switch a new SQLite file to WAL together fail at once, whatever the busy timeout.
    with FileLock(database.folder / "migration.lock"):
        current = _revision(database)
        if current == revisions()[-1]:
            return
        if current and current not in revisions():
            raise Misconfigured(f"The store has schema {current}, from a newer memlayer. Upgrade memlayer to open it.")
        _upgrade(database)


def _revision(database: Database) -> str | None:
    try:
        with database.read() as connection:
            if not sa.inspect(connection).has_table("alembic_version"):
                return None
            return connection.scalar(sa.text("SELECT version_num FROM alembic_version"))  # type: ignore[no-any-return]
    except sa.exc.DatabaseError as error:
        raise Misconfigured(f"The store cannot be read: {error.orig}. Restore it from a backup.") from None


def _upgrade(database: Database) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"database": database})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")
