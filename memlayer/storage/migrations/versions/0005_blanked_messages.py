"""Find a conversation's blanked messages without reading the others"""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    has_blanks = sa.text("content LIKE '%█%'")
    op.create_index(
        "ix_messages_blanked", "messages", ["transcript_pk"], sqlite_where=has_blanks, postgresql_where=has_blanks
    )


def downgrade() -> None:
    op.drop_index("ix_messages_blanked", "messages")
