"""Old messages lose their text. Cards and their quotes stay."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memlayer import Memory, clock
from memlayer.text.spans import BLANK, only
from tests.support.fake_llm import Reply, fact, facts
from tests.support.helpers import JANUARY, assistant, card_about, eventually, tell, texts, user

SAID = "My gate code hint is zq7731. I keep bees and I play the oboe. Lovely weather."
FOUND = facts(fact("I keep bees and I play", "Keeps bees."), fact("I play the oboe", "Plays the oboe."))


def apply_retention():
    """Closing runs a last round of upkeep."""
    Memory(retention_days=30).close()


def contents(memory, transcript_id="chat"):
    return [message.content for message in memory.get_transcript("ana", transcript_id).messages]


def quotes(memory):
    return sorted(source.quote for card in memory.list_memories("ana").items for source in card.sources)


@pytest.fixture
def old_chat(llm, memory):
    llm.replies = [FOUND]
    tell(memory, [user(SAID), assistant("Noted: zq7731.")], JANUARY, transcript_id="chat")


def test_text_goes_and_cards_keep_their_quotes(old_chat, memory):
    assert memory.search("ana", "zq7731").messages and memory.recall("ana", "Do I keep bees?").cards  # now cached

    apply_retention()

    assert contents(memory) == [f"{BLANK}I keep bees and I play the oboe{BLANK}", BLANK]
    assert quotes(memory) == ["I keep bees and I play", "I play the oboe"]
    assert memory.search("ana", "zq7731").messages == []
    recalled = memory.recall("ana", "Do I keep bees?", k=1)
    assert (recalled.cards[0].sources[0].quote, recalled.tokens.full_replay) == ("I keep bees and I play", 0)
    assert "zq7731" not in json.dumps(memory.export_user("ana"))


def test_nothing_goes_without_the_setting_or_before_its_time(old_chat, memory):
    Memory().close()
    assert contents(memory)[0] == SAID

    tell(memory, "Hello again", clock.after(-29 * 86_400), transcript_id="recent")
    apply_retention()
    assert contents(memory, "recent") == ["Hello again"]


def test_text_waits_for_its_job_even_a_failed_one(llm, memory):
    job_id = memory.ingest("ana", [user(SAID)], transcript_id="chat", occurred_at=JANUARY, wait=False).job_id
    apply_retention()
    llm.replies = [Reply(status=400), FOUND]
    memory.run_jobs()
    apply_retention()
    assert (memory.get_job(job_id).status, contents(memory)) == ("failed", [SAID])

    memory.retry_job(job_id)
    assert texts(memory) == ["Keeps bees.", "Plays the oboe."]


def test_a_repost_does_not_bring_the_text_back(old_chat, memory):
    apply_retention()
    tell(memory, [user(SAID), assistant("Noted: zq7731.")], JANUARY, transcript_id="chat")
    assert "zq7731" not in "".join(contents(memory))


def test_deleting_a_card_afterwards_still_blanks_its_words(old_chat, memory):
    apply_retention()
    memory.delete_memory(card_about(memory, "bees").id)
    assert "bees" not in contents(memory)[0] and quotes(memory)[0].endswith("the oboe")


def test_a_finished_threads_text_tool_calls_and_summary_go(llm, server):
    llm.otherwise = lambda asked: facts() if "response_format" in asked else Reply(asked["messages"][-1]["content"])
    api, ana = server.client(), {"user_id": "ana"}
    call = {"id": "1", "type": "function", "function": {"name": "find", "arguments": '{"code": "zq7731"}'}}
    turn = [
        user("What does the error zq7731 mean in this old printer manual?", occurred_at=JANUARY),
        assistant(None, tool_calls=[call], occurred_at=JANUARY),
        {"role": "tool", "tool_call_id": "1", "content": "zq7731: no paper", "occurred_at": JANUARY},
        assistant("The error zq7731 means that the printer has run out of paper.", occurred_at=JANUARY),
    ]

    def context():
        return api.post("/threads/t/context", json=ana | {"message": "Hi"}).raise_for_status().text

    api.post("/threads/t/messages", json=ana | {"messages": turn * 12}).raise_for_status()
    eventually(lambda: "zq7731" in api.get("/threads/t", params=ana).json()["summary"], 300)
    apply_retention()
    assert "zq7731" in context()

    api.post("/threads/t/finish", json=ana).raise_for_status()
    eventually(lambda: api.get("/jobs", params={"status": "done"}).json()["items"], 300)
    apply_retention()
    assert (
        "zq7731"
        not in context() + api.get("/threads/t", params=ana).text + api.get("/memories/export", params=ana).text
    )


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.text("abc 🐝", max_size=30), st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), max_size=4))
def test_cutting_keeps_every_span_and_no_more(text, ends):
    spans = [(min(*pair, len(text)), min(max(pair), len(text))) for pair in ends]
    kept, moved = only(text, spans)

    assert [kept[slice(*moved[span])] for span in spans] == [text[slice(*span)] for span in spans]
    assert len(kept.replace(BLANK, "")) == len({place for span in spans for place in range(*span)})


def test_an_export_from_before_retention_doubles_nothing_and_revives_nothing(old_chat, memory):
    earlier = memory.export_user("ana")
    apply_retention()
    memory.delete_memory(card_about(memory, "oboe").id)
    report = memory.import_user("ana", earlier)
    assert (report.transcripts, report.messages, texts(memory)) == (0, 0, ["Keeps bees."])


def test_an_export_from_after_retention_fits_the_whole_conversation(old_chat, memory):
    chat = [user(SAID), assistant("Noted: zq7731.")]
    apply_retention()
    later = memory.export_user("ana")
    memory.erase("ana", confirm=True)
    tell(memory, chat, JANUARY, transcript_id="chat", extract=False)
    assert memory.import_user("ana", later).transcripts == 0
    assert quotes(memory) == ["I keep bees and I play", "I play the oboe"]

    memory.import_user("ben", later)
    tell(memory, [*chat, user("Thanks")], JANUARY, who="ben", transcript_id="chat")
    assert "zq7731" not in json.dumps(memory.export_user("ben"))


def test_a_title_goes_with_the_last_of_its_conversations_text(memory):
    old = user("Hello.", occurred_at=JANUARY)
    tell(memory, [old], transcript_id="old", title="Biopsy results", extract=False)
    tell(memory, [old, user("I am back.")], transcript_id="continued", title="Trip", extract=False)
    apply_retention()
    assert [transcript.title for transcript in memory.list_transcripts("ana").items] == ["Trip", None]


def test_a_repost_does_not_bring_back_a_title_that_went_with_the_text(llm, memory):
    llm.replies, chat = [FOUND], {"transcript_id": "chat", "title": "Biopsy results"}
    tell(memory, SAID, JANUARY, **chat)
    apply_retention()
    assert quotes(memory)
    for messages in ([user(SAID)], [user(SAID), user("I am back.")]):
        tell(memory, messages, **chat)
        assert memory.get_transcript("ana", "chat").title is None
