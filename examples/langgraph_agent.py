"""A LangGraph agent with a search tool. Its checkpointer keeps each thread, and memlayer keeps the user.

pip install ".[langchain]" langchain-openai langgraph-checkpoint-sqlite
OPENAI_API_KEY=... python examples/langgraph_agent.py MODEL    # OPENAI_BASE_URL picks another endpoint
"""

import sys
import tempfile
from contextlib import contextmanager

from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite import SqliteSaver

from memlayer import Memory
from memlayer.integrations.langchain import MemlayerMiddleware

GUIDE = [
    "Satay House serves skewers in peanut sauce. It closes at 22:00.",
    "Casa Verde serves pasta from a nut-free kitchen. It closes at 23:00.",
]


def search_guide(dish: str) -> str:
    """Search the restaurant guide for a dish."""
    return "\n".join(entry for entry in GUIDE if dish.lower() in entry.lower()) or "Nothing found."


@contextmanager
def started(model, folder):
    """All that the agent knows is in `folder`. To use a server, pass a `Client` in place of the `Memory`."""
    with Memory(folder) as memory, SqliteSaver.from_conn_string(f"{folder}/checkpoints.db") as checkpointer:
        yield create_agent(
            ChatOpenAI(model=model),
            tools=[search_guide],
            system_prompt="You recommend restaurants. Be brief.",
            middleware=[MemlayerMiddleware(memory)],
            checkpointer=checkpointer,
        )


def ask(agent, user, thread, text):
    # A checkpointer knows nothing of users, so two users must never share a thread's id.
    config = {"configurable": {"user_id": user, "thread_id": f"{user}/{thread}"}}
    reply = agent.invoke({"messages": [{"role": "user", "content": text}]}, config)["messages"][-1]
    print(f"  {user} in {thread}: {text}\n  agent: {reply.text}")


def main(model):
    with tempfile.TemporaryDirectory() as folder:
        with started(model, folder) as agent:
            print("A follow-up works within a thread:")
            ask(agent, "ana", "dinner", "I have a serious peanut allergy. Where can I get pasta?")
            ask(agent, "ana", "dinner", "When does it close?")
        with started(model, folder) as agent:
            print("And after a restart:")
            ask(agent, "ana", "dinner", "What was its name again?")
            print("A new thread starts clean, yet knows her cards:")
            ask(agent, "ana", "lunch", "Is peanut sauce safe for me to eat?")
            print("Another user knows nothing:")
            ask(agent, "ben", "lunch", "Is peanut sauce safe for me to eat?")


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
