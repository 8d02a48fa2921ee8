"""MEMLAYER_RETENTION_DAYS: drop old messages' text, and keep the cards and their quotes."""

import time
from datetime import timedelta

from memlayer import clock
from memlayer.runtime import Runtime
from memlayer.storage import archive, retention, users

MESSAGES_AT_ONCE = 200
SECONDS_AT_ONCE = 1.0  # a backlog is worked off over many rounds, so that other upkeep and writers get their turn


def drop_old_text(runtime: Runtime) -> None:
    if not (days := runtime.settings.retention_days):
        return
    # By whole days, or a long thread's summary would be written again for each message that ages.
    before = clock.now().replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=days)
    deadline = time.monotonic() + SECONDS_AT_ONCE
    while time.monotonic() < deadline:
        with runtime.database.read() as connection:
            if not (old := retention.oldest(connection, before, MESSAGES_AT_ONCE)):
                return
        for user_pk, theirs in archive.grouped(old, "user_pk").items():
            with runtime.database.write() as connection:
                if owner := users.by_pk(connection, user_pk, lock=True):
                    retention.drop_text(connection, owner, [message.pk for message in theirs], before)
