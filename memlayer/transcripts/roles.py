"""What files call the speakers."""

from typing import Any

from memlayer.transcripts.conversation import Unreadable, quoted

NAMES = {
    "user": ("user", "human", "customer", "me", "you", "prompter"),
    "assistant": ("assistant", "ai", "gpt", "chatgpt", "claude", "gemini", "bard", "bing", "copilot", "bot", "chatbot",
                  "model", "agent"),
    "system": ("system",),
    "developer": ("developer",),
    "tool": ("tool", "observation", "function_call", "function_response", "tool_call", "tool_response"),
    "function": ("function",),
}  # fmt: skip
ROLES = {name: role for role, names in NAMES.items() for name in names}


def read_role(name: Any) -> str:
    if role := ROLES.get(str(name).strip().lower()):
        return role
    cause = "It has no role" if name is None else f"The role {quoted(name)} is unknown"
    raise Unreadable(f"{cause}. Use user, assistant, system or tool.")
