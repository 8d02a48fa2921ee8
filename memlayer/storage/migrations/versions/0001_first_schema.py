"""Users, transcripts, cards, jobs and keys"""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None
SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "chores",
        sa.Column("pk", SERIAL, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("owner_pk", SERIAL, nullable=False),
        sa.Column("owner_uid", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_chores")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "keys",
        sa.Column("pk", SERIAL, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("tenant", sa.Text(), nullable=False),
        sa.Column("is_token", sa.Boolean(), nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=True),
        sa.Column("revoked_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_keys")),
        sa.UniqueConstraint("digest", name=op.f("uq_keys_digest")),
        sa.UniqueConstraint("id", name=op.f("uq_keys_id")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_keys_expires_at"), "keys", ["expires_at"], unique=False)
    op.create_table(
        "users",
        sa.Column("pk", SERIAL, nullable=False),
        sa.Column("tenant", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("uid", sa.Text(), nullable=False),
        sa.Column("hash_key", sa.LargeBinary(), nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("card_version", sa.BigInteger(), nullable=False),
        sa.Column("message_version", sa.BigInteger(), nullable=False),
        sa.Column("erasures", sa.BigInteger(), nullable=False),
        sa.Column("replay_tokens", sa.BigInteger(), nullable=False),
        sa.Column("served_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_users")),
        sa.UniqueConstraint("tenant", "user_id", name=op.f("uq_users_tenant_user_id")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "cards",
        sa.Column("pk", SERIAL, nullable=False),
        sa.Column("user_pk", SERIAL, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("is_constraint", sa.Boolean(), nullable=False),
        sa.Column("pinned", sa.Boolean(), nullable=False),
        sa.Column("edited", sa.Boolean(), nullable=False),
        sa.Column("speaker", sa.Text(), nullable=True),
        sa.Column("valid_from", sa.DateTime(), nullable=False),
        sa.Column("valid_to", sa.DateTime(), nullable=True),
        sa.Column("superseded_by", sa.Text(), nullable=True),
        sa.Column("expires_at", sa.DateTime(), nullable=True),
        sa.Column("used_at", sa.DateTime(), nullable=True),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("space", sa.Text(), nullable=True),
        sa.Column("vector", sa.LargeBinary(), nullable=True),
        sa.Column("cue", sa.LargeBinary(), nullable=True),
        sa.CheckConstraint("superseded_by IS NULL OR valid_to IS NOT NULL", name=op.f("ck_cards_successor_closes")),
        sa.ForeignKeyConstraint(["user_pk"], ["users.pk"], name=op.f("fk_cards_user_pk"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_cards")),
        sa.UniqueConstraint("id", "user_pk", name=op.f("uq_cards_id_user_pk")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_cards_user_pk_revision"), "cards", ["user_pk", "revision"], unique=False)
    op.create_table(
        "transcripts",
        sa.Column("pk", SERIAL, nullable=False),
        sa.Column("user_pk", SERIAL, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=True),
        sa.Column("occurred_at", sa.DateTime(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["user_pk"], ["users.pk"], name=op.f("fk_transcripts_user_pk"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_transcripts")),
        sa.UniqueConstraint("user_pk", "id", name=op.f("uq_transcripts_user_pk_id")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_transcripts_user_pk_fingerprint"), "transcripts", ["user_pk", "fingerprint"], unique=False)
    op.create_table(
        "card_events",
        sa.Column("pk", SERIAL, nullable=False),
        sa.Column("card_pk", SERIAL, nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("other_card_id", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["card_pk"], ["cards.pk"], name=op.f("fk_card_events_card_pk"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_card_events")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_card_events_card_pk"), "card_events", ["card_pk"], unique=False)
    op.create_table(
        "jobs",
        sa.Column("pk", SERIAL, nullable=False),
        sa.Column("user_pk", SERIAL, nullable=False),
        sa.Column("transcript_pk", SERIAL, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("first_position", sa.Integer(), nullable=False),
        sa.Column("stop_position", sa.Integer(), nullable=False),
        sa.Column("extracts", sa.Boolean(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=True),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.Column("lease", sa.Text(), nullable=True),
        sa.Column("changes", sa.JSON(), nullable=False),
        sa.Column("usage", sa.JSON(), nullable=False),
        sa.Column("warnings", sa.JSON(), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("finished_at", sa.DateTime(), nullable=True),
        sa.CheckConstraint("status IN ('queued', 'running', 'done', 'failed')", name=op.f("ck_jobs_known_status")),
        sa.ForeignKeyConstraint(
            ["transcript_pk"], ["transcripts.pk"], name=op.f("fk_jobs_transcript_pk"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["user_pk"], ["users.pk"], name=op.f("fk_jobs_user_pk"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_jobs")),
        sa.UniqueConstraint("id", name=op.f("uq_jobs_id")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_jobs_status_user_pk_pk"), "jobs", ["status", "user_pk", "pk"], unique=False)
    op.create_index(op.f("ix_jobs_transcript_pk"), "jobs", ["transcript_pk"], unique=False)
    op.create_index(op.f("ix_jobs_user_pk"), "jobs", ["user_pk"], unique=False)
    op.create_table(
        "messages",
        sa.Column("pk", SERIAL, nullable=False),
        sa.Column("user_pk", SERIAL, nullable=False),
        sa.Column("transcript_pk", SERIAL, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("content", sa.Text(), nullable=False),
        sa.Column("occurred_at", sa.DateTime(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("tokens", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["transcript_pk"], ["transcripts.pk"], name=op.f("fk_messages_transcript_pk"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["user_pk"], ["users.pk"], name=op.f("fk_messages_user_pk"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_messages")),
        sa.UniqueConstraint("transcript_pk", "position", name=op.f("uq_messages_transcript_pk_position")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_messages_user_pk"), "messages", ["user_pk"], unique=False)
    op.create_table(
        "passages",
        sa.Column("pk", SERIAL, nullable=False),
        sa.Column("user_pk", SERIAL, nullable=False),
        sa.Column("message_pk", SERIAL, nullable=False),
        sa.Column("start", sa.Integer(), nullable=False),
        sa.Column("stop", sa.Integer(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("space", sa.Text(), nullable=True),
        sa.Column("vector", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(
            ["message_pk"], ["messages.pk"], name=op.f("fk_passages_message_pk"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["user_pk"], ["users.pk"], name=op.f("fk_passages_user_pk"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_passages")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_passages_message_pk"), "passages", ["message_pk"], unique=False)
    op.create_index(op.f("ix_passages_user_pk_revision"), "passages", ["user_pk", "revision"], unique=False)
    op.create_table(
        "sources",
        sa.Column("pk", SERIAL, nullable=False),
        sa.Column("user_pk", SERIAL, nullable=False),
        sa.Column("card_pk", SERIAL, nullable=False),
        sa.Column("message_pk", SERIAL, nullable=False),
        sa.Column("start", sa.Integer(), nullable=False),
        sa.Column("stop", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["card_pk"], ["cards.pk"], name=op.f("fk_sources_card_pk"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["message_pk"], ["messages.pk"], name=op.f("fk_sources_message_pk"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["user_pk"], ["users.pk"], name=op.f("fk_sources_user_pk"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_sources")),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_sources_by_user", "sources", ["user_pk", "card_pk", "message_pk", "start", "stop"])
    op.create_index(op.f("ix_sources_card_pk"), "sources", ["card_pk"], unique=False)
    op.create_index(op.f("ix_sources_message_pk"), "sources", ["message_pk"], unique=False)
