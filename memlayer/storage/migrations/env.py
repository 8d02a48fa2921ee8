from alembic import context

from memlayer.settings import Settings
from memlayer.storage.database import Database
from memlayer.storage.tables import metadata

database = context.config.attributes.get("database") or Database(Settings.load())
with database.write() as connection:
    context.configure(connection=connection, target_metadata=metadata, transactional_ddl=True)
    context.run_migrations()
