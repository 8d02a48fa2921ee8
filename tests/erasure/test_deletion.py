"""What deleting a conversation does to the cards, what an edit withholds, and what a dry run shows."""

import asyncio

import pytest

from memlayer import AsyncClient, Client, NotFound
from memlayer.erasure import scrubbing
from memlayer.ingest.exchanges import newest_exchange, store_exchange
from memlayer.schema.messages import Message
from memlayer.schema.scope import Scope
from memlayer.storage import cards
from tests.erasure.test_erasure import LOCKER, everything, said
from tests.support.fake_llm import fact, facts
from tests.support.helpers import JANUARY, JUNE, SEPTEMBER, assistant, card_about, eventually, post, tell, texts, user
from tests.support.servers import KEY

DOSE = "I take sertraline 100mg for depression"
ACME = facts(fact("I work at Acme", "Works at Acme."))
GLOBEX = facts(fact("I work at Globex", "Works at Globex.", ends=["1"]))


def test_a_conversation_takes_the_details_that_only_it_gave(llm, memory):
    llm.replies = [
        facts(fact(DOSE, "Takes sertraline 100mg for depression.")),
        facts(fact("I take sertraline", "Takes sertraline.", repeats=["1"])),
    ]
    tell(memory, DOSE, JANUARY, transcript_id="first")
    tell(memory, "I take sertraline", JUNE, transcript_id="chat")
    tell(memory, [{"role": "system", "content": memory.recall("ana", "My medicines?").context}], extract=False)
    memory.delete_transcript("ana", "first")
    assert "sertraline" in memory.recall("ana", "Which medicine do I take?").context
    assert "100mg" not in everything(memory) and "depression" not in everything(memory)
    assert said(memory) == ["I take sertraline"]


@pytest.mark.parametrize("change", [{"pinned": True}, {"text": "Takes sertraline."}])
def test_a_card_that_the_user_edited_or_pinned_outlives_its_conversation(llm, memory, change):
    llm.replies = [facts(fact(DOSE, "Takes sertraline 100mg for depression."))]
    tell(memory, DOSE, transcript_id="chat")
    card = memory.update_memory(card_about(memory, "sertraline").id, **change)
    memory.delete_transcript("ana", "chat")
    assert memory.get_memory(card.id) == card.model_copy(update={"sources": []})
    assert ("depression" in everything(memory)) == card.pinned


def test_what_a_deleted_conversation_had_ended_is_current_again(llm, memory):
    llm.replies = [ACME, GLOBEX]
    tell(memory, "I work at Acme", JANUARY)
    tell(memory, "I work at Globex", JUNE, transcript_id="chat")
    memory.delete_transcript("ana", "chat")
    assert texts(memory) == ["Works at Acme."]
    assert [event.action for event in memory.memory_history(card_about(memory, "Acme").id).items] == ["added"]


def test_it_then_lasts_until_the_next_conversation_that_ended_it(llm, memory):
    llm.replies = [ACME, GLOBEX, facts(fact("I work at Initech", "Works at Initech.", ends=["1"]))]
    tell(memory, "I work at Acme", JANUARY)
    tell(memory, "I work at Globex", JUNE, transcript_id="chat")
    tell(memory, "I work at Initech", SEPTEMBER)
    memory.delete_transcript("ana", "chat")
    acme, initech = card_about(memory, "Acme"), card_about(memory, "Initech")
    assert (acme.superseded_by, acme.valid_to) == (initech.id, initech.valid_from)


def test_words_that_an_edit_removed_leave_the_cards_sources(llm, memory):
    llm.replies = [facts(fact(DOSE, "Takes sertraline 100mg for depression."))]
    tell(memory, DOSE)
    memory.update_memory(card_about(memory, "sertraline").id, text="Takes sertraline.")
    memory.import_user("ben", memory.export_user("ana"))
    for who in ("ana", "ben"):
        (card,) = memory.recall(who, "Which medicine do I take?").cards
        assert card.sources[0].quote == "I take sertraline █████ for ██████████"


def test_an_older_conversation_does_not_overturn_an_edit(memory):
    tell(memory, "I live in London.", JANUARY)
    memory.update_memory(card_about(memory, "London").id, text="Lives in Leeds.")
    tell(memory, "I moved to Paris.", JUNE)
    assert texts(memory) == ["Lives in Leeds."]
    tell(memory, "I moved to Berlin.")
    assert "Lives in Leeds." not in texts(memory)


def test_an_older_conversation_does_not_overturn_a_restore(memory):
    tell(memory, "I live in London.", JANUARY)
    tell(memory, "I moved to Paris.", JUNE)
    memory.restore_memory(card_about(memory, "London").id)
    tell(memory, "I moved to Berlin.", SEPTEMBER)
    assert "Lives in London." in texts(memory)


def test_a_dry_run_changes_nothing_and_shows_what_the_deletion_then_does(llm, memory):
    llm.replies = [LOCKER]
    tell(memory, [user("Hello! My locker is ZQ7731."), assistant("Noted: zq-7731.")], transcript_id="chat")
    card, before = card_about(memory, "ZQ7731"), memory.export_user("ana") | {"exported_at": None}
    planned, whole = memory.delete_memory(card.id, dry_run=True), memory.delete_transcript("ana", "chat", dry_run=True)
    assert memory.export_user("ana") | {"exported_at": None} == before
    assert planned.cards == whole.cards == [card]
    assert [(one.index, one.text) for one in planned.passages] == [(0, "My locker is ZQ7731."), (1, "Noted: zq-7731.")]
    assert [(one.text, one.remains) for one in whole.passages] == [(text, "") for text in said(memory)]
    assert memory.delete_memory(card.id) is None
    assert said(memory) == [f"Hello! {planned.passages[0].remains}", planned.passages[1].remains]


def test_a_dry_run_through_the_routes_and_both_clients(llm, server, api):
    llm.replies = [LOCKER]
    chat = [{"role": "system", "content": "Staff only"}, user("My locker is ZQ7731")]
    card_id = post(api, chat, transcript_id="chat")["changes"][0]["card_id"]

    async def awaited():
        async with AsyncClient(server.url, api_key=KEY) as client:
            return await client.delete_transcript("ana", "chat", dry_run=True)

    assert [passage.role for passage in asyncio.run(awaited()).passages] == ["system", "user"]
    seen_by_ana = server.client_for("ana").delete("/transcripts/chat", params={"dry_run": "true"}).json()
    assert [passage["text"] for passage in seen_by_ana["passages"]] == ["My locker is ZQ7731"]
    with Client(server.url, api_key=KEY) as client:
        client.append_messages("ana", "t", [user("Hello")])
        assert client.delete_thread("ana", "t", dry_run=True).passages[0].text == "Hello"
        assert client.delete_thread("ana", "t") is None
        assert client.delete_memory(card_id, dry_run=True).cards == [client.get_memory(card_id)]
        with pytest.raises(NotFound):
            client.delete_memory(card_id, user_id="ben", dry_run=True)
    assert api.delete(f"/memories/{card_id}", params={"dry_run": "perhaps"}).json()["error"]["field"] == "dry_run"


def test_a_message_that_arrives_while_a_deletion_is_planned_is_blanked_too(memory, monkeypatch):
    card, find_facts = memory.add_memory("ana", "Locker is ZQ7731."), scrubbing.find_facts

    def interrupted(*arguments):
        monkeypatch.setattr(scrubbing, "find_facts", find_facts)
        memory.ingest("ana", [user("Open ZQ7731")], transcript_id="chat", wait=False)
        return find_facts(*arguments)

    monkeypatch.setattr(scrubbing, "find_facts", interrupted)
    memory.delete_memory(card.id)
    assert said(memory) == ["Open ██████"]


def test_a_deleted_code_stays_out_of_a_reply_that_arrives_with_the_old_messages(llm, memory):
    llm.replies = [LOCKER]
    chat = [user("My locker is ZQ7731"), assistant("Noted.")]
    tell(memory, chat, transcript_id="chat")
    memory.delete_memory(card_about(memory, "ZQ7731").id)
    tell(memory, [*chat, user("Which locker was it?"), assistant("It is zq-7731.")], transcript_id="chat")
    assert said(memory)[2:] == ["Which locker was it?", "It is ███████."]


def test_a_deleted_conversation_does_not_come_back_with_the_agents_next_post(memory):
    chat = [user("I live in London. My locker is ZQ7731."), assistant("Noted.")]
    for _ in range(2):
        tell(memory, chat, transcript_id="chat")
        memory.delete_transcript("ana", "chat")
    chat += [user("I am vegetarian."), assistant("I left lunch in ZQ7731.")]
    assert "was deleted" in tell(memory, chat, transcript_id="chat").warnings[0]
    tell(memory, [*chat, user("Thanks.")], transcript_id="chat")
    assert said(memory) == ["█", "█", "I am vegetarian.", "I left lunch in ██████.", "Thanks."]
    assert texts(memory) == ["Is vegetarian."]


def test_the_id_of_a_deleted_conversation_can_hold_another(memory):
    tell(memory, "I live in London.", transcript_id="chat")
    memory.delete_transcript("ana", "chat")
    assert tell(memory, "I live in Leeds.", transcript_id="chat").warnings == []
    assert texts(memory) == ["Lives in Leeds."]


def test_what_was_deleted_stays_out_of_a_chat_through_the_proxy(llm, server, api):
    def turn(*history, reply):
        exchange = newest_exchange([Message(**message) for message in history])
        store_exchange(server.runtime.store, Scope("default", "ana"), exchange, reply, None)

    llm.replies, ana = [LOCKER], {"user_id": "ana"}
    chat = [user("My locker is ZQ7731"), assistant("Noted."), user("Which is it?"), assistant("ZQ7731. More?")]
    turn(chat[0], reply="Noted.")
    (card,) = eventually(lambda: api.get("/memories", params=ana).json()["items"])
    api.delete(f"/memories/{card['id']}").raise_for_status()
    turn(*chat[:3], reply="ZQ7731. More?")
    assert "ZQ7731" not in api.get("/memories/export", params=ana).text
    api.delete(f"/transcripts/{card['sources'][0]['transcript_id']}", params=ana).raise_for_status()
    turn(*chat, user("No"), reply="Goodbye.")
    assert "ZQ7731" not in api.get("/memories/export", params=ana).text


def test_deleting_a_card_reads_no_other_card_whole(memory, monkeypatch):
    gone, *_ = [memory.add_memory("ana", text) for text in ("Keeps bees.", "Plays the oboe.", "Lives in Oslo.")]
    read, where = [], cards.where
    monkeypatch.setattr(cards, "where", lambda *given: read.extend(where(*given)) or where(*given))
    memory.delete_memory(gone.id)
    assert [card.text for card in read if card.id != gone.id] == []
