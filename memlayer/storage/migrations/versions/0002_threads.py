"""Threads, the details of their messages, and the cost of their turns"""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"
SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    _create(
        "threads",
        {"user_pk": "users", "transcript_pk": "transcripts"},
        [("user_pk", "id"), ("transcript_pk",)],
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("state", sa.JSON(), nullable=False),
        sa.Column("message_count", sa.Integer(), nullable=False),
        sa.Column("turn_count", sa.Integer(), nullable=False),
        sa.Column("turn_length", sa.Integer(), nullable=False),
        sa.Column("unanswered", sa.Integer(), nullable=False),
        sa.Column("history_tokens", sa.BigInteger(), nullable=False),
        sa.Column("extracted_count", sa.Integer(), nullable=False),
        sa.Column("job_id", sa.Text(), nullable=True),
        sa.Column("finish_at", sa.DateTime(), nullable=True),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("summarized_turns", sa.Integer(), nullable=False),
        sa.Column("summary_due_at", sa.DateTime(), nullable=True),
        sa.Column("summary_failures", sa.Integer(), nullable=False),
        sa.Column("summary_error", sa.Text(), nullable=True),
        sa.Column("summary_usage", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
    )
    op.create_index(op.f("ix_threads_finish_at"), "threads", ["finish_at"])
    op.create_index(op.f("ix_threads_summary_due_at"), "threads", ["summary_due_at"])
    _create(
        "thread_messages",
        {"thread_pk": "threads"},
        [("thread_pk", "position")],
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("turn", sa.Integer(), nullable=False),
        sa.Column("details", sa.JSON(), nullable=False),
    )
    op.create_index(op.f("ix_thread_messages_thread_pk_turn"), "thread_messages", ["thread_pk", "turn"])
    _create(
        "thread_appends",
        {"thread_pk": "threads"},
        [("thread_pk", "key")],
        sa.Column("key", sa.LargeBinary(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
    )
    _create(
        "turn_costs",
        {"thread_pk": "threads"},
        [("thread_pk", "turn")],
        sa.Column("turn", sa.Integer(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("input_tokens", sa.BigInteger(), nullable=False),
        sa.Column("output_tokens", sa.BigInteger(), nullable=False),
        sa.Column("full_replay", sa.BigInteger(), nullable=False),
        sa.Column("estimated", sa.Boolean(), nullable=False),
    )


def _create(table: str, parents: dict[str, str], uniques: list[tuple[str, ...]], *columns: sa.Column[Any]) -> None:
    links = [
        sa.ForeignKeyConstraint([name], [f"{parent}.pk"], name=op.f(f"fk_{table}_{name}"), ondelete="CASCADE")
        for name, parent in parents.items()
    ]
    op.create_table(
        table,
        *(sa.Column(name, SERIAL, nullable=False) for name in ("pk", *parents)),
        *columns,
        *links,
        *(sa.UniqueConstraint(*names, name=op.f(f"uq_{table}_{'_'.join(names)}")) for names in uniques),
        sa.PrimaryKeyConstraint("pk", name=op.f(f"pk_{table}")),
        sqlite_autoincrement=True,
    )
