"""A support assistant under each history policy: what each sends, and what it still knows at the sixth turn.

MODEL=... OPENAI_API_KEY=... python examples/support_policies.py
"""

import os
import tempfile
import time

from openai import OpenAI

from memlayer import Memory

POLICIES = ["buffer", "window", "summary", "summary_buffer", "retriever", "default"]
TURNS = [
    "Hi, my order number is 48213.",
    "The kettle in it leaks from the base.",
    "It started on the second day.",
    "Could you send a replacement?",
    "Please deliver it on a Friday.",
    "Which order number did I give you?",
]
client = OpenAI()


def converse(memory: Memory, policy: str) -> str:
    sent = tokens = 0
    for text in TURNS:
        context = memory.context("ana", policy, text, policy=policy, k=2)
        completion = client.chat.completions.create(model=os.environ["MODEL"], messages=context.messages)
        exchange = [{"role": "user", "content": text}, completion.choices[0].message]
        thread = memory.append_messages("ana", policy, exchange, usage=completion.usage)
        sent, tokens = sent + len(context.messages), tokens + context.tokens.total
        if thread.turn_count == 5:
            await_summary(memory, policy)
    remembers = "yes" if "48213" in str(context.messages) else "no"
    return f"{policy:<16}{sent:>8}{tokens:>8}  {remembers}"


def await_summary(memory: Memory, thread_id: str) -> None:
    """It is written in the background. A person would be typing meanwhile; a script has to wait."""
    deadline = time.monotonic() + 60
    while not memory.get_thread("ana", thread_id).summarized_turns and time.monotonic() < deadline:
        time.sleep(0.05)


with tempfile.TemporaryDirectory() as folder, Memory(folder) as memory:
    print(f"{'Policy':<16}Messages  Tokens  Order number in the last prompt")
    for policy in POLICIES:
        print(converse(memory, policy))
