"""Find what is new in a chat request, which resends its whole history."""

from collections.abc import Sequence
from dataclasses import dataclass

from memlayer.transcripts.message import Message

SHORT_REPLY_WORDS = 3


@dataclass(frozen=True)
class Exchange:
    history: list[Message]  # the earlier words of the user and the assistant
    asked: list[Message]  # the user's newest messages
    position: int  # where those start in the request
    midway: bool  # whether tool calls and results already follow them

    @property
    def query(self) -> str:
        return "\n".join(message.content for message in self.asked)

    @property
    def previous_request(self) -> list[Message]:
        """The conversation as it stood when the user last spoke before."""
        return self.history[: _after_last_user_message(self.history)]

    @property
    def previous_reply(self) -> Message | None:
        return self.history[-1] if self.history and self.history[-1].role == "assistant" else None

    @property
    def answers_a_question(self) -> bool:
        """Whether the user's words may mean nothing without the assistant's before them."""
        if not self.previous_reply:
            return False
        is_short = len(self.query.split()) <= SHORT_REPLY_WORDS
        return is_short or any(mark in self.previous_reply.content for mark in "?？؟")


def newest_exchange(messages: Sequence[Message]) -> Exchange | None:
    """None if the user's newest messages hold no text."""
    start = stop = _after_last_user_message(messages)
    while start and messages[start - 1].role == "user":
        start -= 1
    if not (asked := _spoken(messages[start:stop])):
        return None
    midway = any(message.role in ("tool", "function") for message in messages[stop:])
    return Exchange(_spoken(messages[:start]), asked, start, midway)


def _after_last_user_message(messages: Sequence[Message]) -> int:
    return max((position for position, message in enumerate(messages, 1) if message.role == "user"), default=0)


def _spoken(messages: Sequence[Message]) -> list[Message]:
    return [message for message in messages if message.role in ("user", "assistant") and message.content.strip()]
