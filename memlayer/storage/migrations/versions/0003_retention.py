"""Find the oldest messages that still have their text"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    has_text = sa.text("tokens > 0")
    op.create_index(
        "ix_messages_occurred_at", "messages", ["occurred_at"], sqlite_where=has_text, postgresql_where=has_text
    )


def downgrade() -> None:
    op.drop_index("ix_messages_occurred_at", "messages")
