"""What the operations on threads return. The HTTP routes answer with the same shapes."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from memlayer.values import LlmUsage, Page, TokenCounts


class ThreadInfo(BaseModel):
    id: str = Field(examples=["support-17"])
    user_id: str = Field(examples=["ana"])
    transcript_id: str = Field(description="Names its messages in /search, /transcripts and cards' sources.")
    message_count: int
    turn_count: int
    history_tokens: int = Field(description="The size of all its messages, estimated.")
    finished: bool = Field(description="Whether every message has been handed to a job.")
    created_at: datetime
    updated_at: datetime


class Thread(ThreadInfo):
    state: dict[str, Any]
    summary: str
    summarized_turns: int = Field(description="The summary covers this many turns, from the first.")
    messages: list[dict[str, Any]] = Field(description="As appended, each with its `index` and `occurred_at`.")


class ThreadState(BaseModel):
    state: dict[str, Any] = Field(examples=[{"order_id": "A-1042"}])


class Context(BaseModel):
    messages: list[dict[str, Any]] | str = Field(description="Ready to send. One string if `format` is `string`.")
    tokens: TokenCounts
    warnings: list[str]


class Cost(BaseModel):
    input_tokens: int
    output_tokens: int
    full_replay: int = Field(description="The input tokens that resending the whole thread would take. An estimate.")
    estimated: bool = Field(description="False when all the input and output tokens are the provider's own counts.")


class TurnCost(Cost):
    thread_id: str
    turn: int = Field(description="From 1, within its thread.")
    at: datetime


class TotalCost(Cost):
    turns: int


class Usage(Page[TurnCost]):
    total: TotalCost = Field(description="Over every turn, not only this page's.")
    summaries: LlmUsage = Field(description="What the LLM took to write the summaries, which `total` leaves out.")
