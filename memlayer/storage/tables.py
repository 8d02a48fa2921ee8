"""The schema. All that belongs to a user hangs off their row, so deleting that row erases it."""

from datetime import UTC, datetime
from typing import Any, TypeAlias

import sqlalchemy as sa

from memlayer import clock
from memlayer.schema.fields import About
from memlayer.text.spans import BLANK

Record: TypeAlias = sa.Row[*tuple[Any, ...]]
Selection: TypeAlias = sa.Select[*tuple[Any, ...]]
metadata = sa.MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ck": "ck_%(table_name)s_%(constraint_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)
Serial = sa.BigInteger().with_variant(sa.Integer(), "sqlite")  # SQLite numbers only INTEGER keys


class UtcTime(sa.TypeDecorator[datetime]):
    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


# Building a statement costs more than running it, so those on the busiest paths are built once, with parameters.
NOW = sa.bindparam("now", callable_=lambda: clock.now(), type_=UtcTime())
USER: sa.BindParameter[int] = sa.bindparam("user")
TRANSCRIPT: sa.BindParameter[int] = sa.bindparam("transcript")


class AboutJson(sa.TypeDecorator[About]):
    impl = sa.JSON(none_as_null=True)
    cache_ok = True

    def process_bind_param(self, value: About | None, dialect: sa.Dialect) -> Any:
        return value and value.model_dump()

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> About | None:
        return value and About(**value)


def _table(name: str, *parts: Any) -> sa.Table:
    # A key is never used twice, so a cache or a job in flight cannot mistake a new row for a deleted one.
    return sa.Table(name, metadata, sa.Column("pk", Serial, primary_key=True), *parts, sqlite_autoincrement=True)


def _required(name: str, kind: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, **options)


def _parent(name: str, table: str, index: bool = True) -> sa.Column[int]:
    return sa.Column(name, Serial, sa.ForeignKey(f"{table}.pk", ondelete="CASCADE"), nullable=False, index=index)


users = _table(
    "users",
    _required("tenant", sa.Text),
    _required("user_id", sa.Text),
    _required("uid", sa.Text),  # random: names the user's vectors outside SQL
    _required("hash_key", sa.LargeBinary),
    _required("version", sa.BigInteger, default=0),  # counts changes to cards and messages; validates caches
    _required("card_version", sa.BigInteger, default=0),  # `version` when a card last changed
    _required("message_version", sa.BigInteger, default=0),
    _required("erasures", sa.BigInteger, default=0),  # a job in flight starts again when this moves
    _required("replay_tokens", sa.BigInteger, default=0),
    _required("served_at", UtcTime),  # when a job of theirs last started: users take turns
    sa.UniqueConstraint("tenant", "user_id"),
)

transcripts = _table(
    "transcripts",
    _parent("user_pk", "users", index=False),
    _required("id", sa.Text),
    sa.Column("fingerprint", sa.Text),  # set when the id was derived from the messages
    _required("occurred_at", UtcTime),
    _required("created_at", UtcTime),
    sa.Column("title", sa.Text),
    sa.Column("namespace", sa.Text),
    _required("metadata", sa.JSON, server_default="{}"),
    sa.Column("continuation", sa.Text),  # a keyed hash of the provider's id from which the next request goes on
    sa.Column("posted_digest", sa.LargeBinary),  # a keyed hash of all its messages, as they were last posted
    sa.UniqueConstraint("user_pk", "id"),
    sa.Index(None, "user_pk", "fingerprint"),
    sa.Index(None, "user_pk", "continuation"),
)

# Deleted transcripts and cards, so that resending one does not bring it back. `key` and `digest` are keyed hashes.
tombstones = _table(
    "tombstones",
    _parent("user_pk", "users", index=False),
    _required("key", sa.LargeBinary),  # of one of its names
    _required("message_count", sa.Integer),
    _required("digest", sa.LargeBinary),  # of all its messages together
    sa.Index(None, "user_pk", "key"),
)

imported_rows = _table(
    "imported_rows",
    _parent("user_pk", "users"),
    _required("key", sa.Text),  # stands for the row's id in the system that it came from
    _required("said_at", UtcTime),
    _required("card_id", sa.Text),  # may have been deleted since
)

HAS_TEXT = sa.text("tokens > 0")  # retention leaves a message no tokens
HAS_BLANKS = sa.text(f"content LIKE '%{BLANK}%'")
messages = _table(
    "messages",
    _parent("user_pk", "users"),
    _parent("transcript_pk", "transcripts", index=False),
    _required("position", sa.Integer),
    _required("role", sa.Text),
    sa.Column("name", sa.Text),
    _required("content", sa.Text),
    _required("occurred_at", UtcTime),
    _required("utc_offset_minutes", sa.Integer, server_default="0"),  # the sender's, as `occurred_at` was posted
    _required("digest", sa.LargeBinary),  # keyed hash of the message as posted; outlives blanking
    sa.Column("secrets", sa.JSON(none_as_null=True)),  # where they were blanked, and keyed hashes to know echoes by
    _required("tokens", sa.Integer),
    sa.UniqueConstraint("transcript_pk", "position"),
    sa.Index(None, "occurred_at", sqlite_where=HAS_TEXT, postgresql_where=HAS_TEXT),
    sa.Index("ix_messages_blanked", "transcript_pk", sqlite_where=HAS_BLANKS, postgresql_where=HAS_BLANKS),
)
AT_POSITIONS = (messages.c.position >= sa.bindparam("first")) & (messages.c.position < sa.bindparam("end"))

passages = _table(
    "passages",
    _parent("user_pk", "users", index=False),
    _parent("message_pk", "messages"),
    _required("start", sa.Integer),
    _required("stop", sa.Integer),
    _required("revision", sa.BigInteger),
    sa.Column("space", sa.Text),  # the model behind `vector`; null until the transcript's job has run
    sa.Column("vector", sa.LargeBinary),
    _required("quotable", sa.Boolean, server_default=sa.false()),  # whether recall may give excerpts from it
    sa.Index(None, "user_pk", "revision"),
)

cards = _table(
    "cards",
    _parent("user_pk", "users", index=False),
    _required("id", sa.Text),
    _required("text", sa.Text),
    _required("kind", sa.Text),
    _required("is_constraint", sa.Boolean),
    _required("kind_given", sa.Boolean, server_default=sa.false()),  # by the user, so a new text leaves it alone
    _required("constraint_given", sa.Boolean, server_default=sa.false()),
    _required("pinned", sa.Boolean, default=False),
    _required("edited", sa.Boolean, default=False),  # the user wrote, changed or restored it
    sa.Column("edited_at", UtcTime),  # when the user last changed its text
    sa.Column("speaker", sa.Text),
    sa.Column("about", AboutJson),  # null for the user
    sa.Column("namespace", sa.Text),  # null if shared
    _required("metadata", sa.JSON, server_default="{}"),
    _required("valid_from", UtcTime),
    sa.Column("valid_to", UtcTime),  # with no successor it may lie ahead, and the card is active until then
    sa.Column("superseded_by", sa.Text),
    sa.Column("expires_at", UtcTime),
    sa.Column("used_at", UtcTime),
    _required("revision", sa.BigInteger),  # the user's `version` when the card last changed
    sa.Column("space", sa.Text),  # the models behind `vector` and `cue`; any other value has them made again
    sa.Column("vector", sa.LargeBinary),
    sa.Column("cue", sa.LargeBinary),
    sa.UniqueConstraint("id", "user_pk"),
    sa.Index(None, "user_pk", "revision"),
    sa.CheckConstraint("superseded_by IS NULL OR valid_to IS NOT NULL", name="successor_closes"),
)

sources = _table(
    "sources",
    _parent("user_pk", "users", index=False),
    _parent("card_pk", "cards"),
    _parent("message_pk", "messages"),
    _required("start", sa.Integer),
    _required("stop", sa.Integer),
    # Holds whole rows, so a user's first recall reads one page of it and not two for each card.
    sa.Index("ix_sources_by_user", "user_pk", "card_pk", "message_pk", "start", "stop"),
)

card_events = _table(
    "card_events",
    _parent("card_pk", "cards"),
    _required("action", sa.Text),
    _required("at", UtcTime),
    _required("text", sa.Text),
    sa.Column("other_card_id", sa.Text),
    sa.Column("confidence", sa.Float),
)

jobs = _table(
    "jobs",
    _parent("user_pk", "users"),
    _parent("transcript_pk", "transcripts"),
    _required("id", sa.Text, unique=True),
    _required("first_position", sa.Integer),
    _required("stop_position", sa.Integer),
    _required("extracts", sa.Boolean),
    sa.Column("expires_at", UtcTime),  # for the cards that it makes
    sa.Column("kinds", sa.JSON(none_as_null=True)),  # if set, it keeps only cards of these kinds
    _required("status", sa.Text, default="queued"),
    _required("attempts", sa.Integer, default=0),
    _required("due_at", UtcTime),  # queued: the end of the backoff. Running: the end of the lease
    sa.Column("lease", sa.Text),
    _required("changes", sa.JSON, default=list),
    _required("usage", sa.JSON, default=dict),
    _required("warnings", sa.JSON, default=list),
    sa.Column("error", sa.Text),
    _required("created_at", UtcTime),
    sa.Column("finished_at", UtcTime),
    sa.Index(None, "status", "user_pk", "pk"),
    sa.CheckConstraint("status IN ('queued', 'running', 'done', 'failed')", name="known_status"),
)

keys = _table(
    "keys",
    _required("id", sa.Text, unique=True),
    _required("digest", sa.Text, unique=True),
    _required("tenant", sa.Text),
    _required("is_token", sa.Boolean),  # a token carries its user's id itself, so an erased user leaves none here
    sa.Column("access", sa.Text),  # a token's: "person" or "agent"
    sa.Column("name", sa.Text),
    _required("created_at", UtcTime),
    sa.Column("expires_at", UtcTime, index=True),
    sa.Column("revoked_at", UtcTime),
)

# Tasks to do outside SQL, added in the transaction that caused them. A row outlives its user.
outbox = _table(
    "chores",
    _required("kind", sa.Text),
    _required("owner_pk", Serial),
    _required("owner_uid", sa.Text),
)

# A thread's text is in `messages`, under a transcript of its own. Deleting that transcript deletes the thread.
threads = _table(
    "threads",
    _parent("user_pk", "users", index=False),
    _parent("transcript_pk", "transcripts", index=False),
    _required("id", sa.Text),
    _required("state", sa.JSON, default=dict),
    _required("message_count", sa.Integer, default=0),
    _required("turn_count", sa.Integer, default=0),
    _required("turn_length", sa.Integer, default=0),
    _required("unanswered", sa.Integer, default=0),
    _required("history_tokens", sa.BigInteger, default=0),
    _required("extracted_count", sa.Integer, default=0),  # the messages that have been handed to a job
    sa.Column("job_id", sa.Text),  # the latest such job
    sa.Column("finish_at", UtcTime, index=True),  # when it counts as idle; null once it is finished
    _required("summary", sa.Text, default=""),
    _required("summarized_turns", sa.Integer, default=0),
    sa.Column("summary_due_at", UtcTime, index=True),  # null: up to date. Else the end of any lease or backoff
    _required("summary_failures", sa.Integer, default=0),
    sa.Column("summary_error", sa.Text),
    sa.Column("erased", sa.JSON),  # keyed hashes of deleted facts, to know them in later replies
    _required("summary_usage", sa.JSON, default=dict),
    _required("created_at", UtcTime),
    _required("updated_at", UtcTime),
    sa.UniqueConstraint("user_pk", "id"),
    sa.UniqueConstraint("transcript_pk"),
)

thread_messages = _table(
    "thread_messages",
    _parent("thread_pk", "threads", index=False),
    _required("position", sa.Integer),  # of the message, in the thread's transcript
    _required("turn", sa.Integer),
    _required("details", sa.JSON),  # all but its text: tool calls, their ids, pictures
    sa.UniqueConstraint("thread_pk", "position"),
    sa.Index(None, "thread_pk", "turn"),
)

# The appends that came with an idempotency key. Both columns are keyed hashes.
thread_appends = _table(
    "thread_appends",
    _parent("thread_pk", "threads", index=False),
    _required("key", sa.LargeBinary),
    _required("digest", sa.LargeBinary),
    sa.UniqueConstraint("thread_pk", "key"),
)

turn_costs = _table(
    "turn_costs",
    _parent("thread_pk", "threads", index=False),
    _required("turn", sa.Integer),
    _required("at", UtcTime),
    _required("input_tokens", sa.BigInteger),
    _required("output_tokens", sa.BigInteger),
    _required("full_replay", sa.BigInteger),
    _required("estimated", sa.Boolean),
    sa.UniqueConstraint("thread_pk", "turn"),
)
