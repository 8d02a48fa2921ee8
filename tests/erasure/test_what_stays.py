"""What a deletion must leave alone, and what must not come back after a deletion or an edit."""

import pytest

from memlayer import About
from tests.erasure.test_deletion import DOSE
from tests.erasure.test_erasure import LOCKER, everything, said
from tests.support.fake_llm import fact, facts
from tests.support.helpers import JANUARY, JUNE, assistant, card_about, tell, user

FULL = "Takes sertraline 100mg for depression."


def test_a_reconciled_card_outlives_a_conversation_that_repeated_it(llm, memory):
    card = memory.add_memory("ana", "Takes sertraline.", reconcile=True)
    llm.replies = [facts(fact(DOSE, FULL, repeats=["1"]))]
    tell(memory, DOSE, transcript_id="chat")
    assert memory.get_memory(card.id).sources
    memory.delete_transcript("ana", "chat")
    assert memory.get_memory(card.id) == card
    assert "depression" not in everything(memory)


@pytest.mark.parametrize("deleted", ["first", "second"])
def test_words_that_an_edit_removed_stay_out_when_one_conversation_goes(llm, memory, deleted):
    llm.replies = [facts(fact(DOSE, FULL)), facts(fact(DOSE, FULL, repeats=["1"]))]
    tell(memory, DOSE, JANUARY, transcript_id="first")
    tell(memory, DOSE, JUNE, transcript_id="second")
    memory.update_memory(card_about(memory, "sertraline").id, text="Takes sertraline.")
    memory.delete_transcript("ana", deleted)
    (card,) = memory.recall("ana", "Which medicine do I take?").cards
    assert [source.quote for source in card.sources] == ["I take sertraline █████ for ██████████"]


def test_an_edited_cards_history_loses_what_only_the_deleted_conversation_said(llm, memory):
    llm.replies = [facts(fact(DOSE, FULL)), facts(fact("I take sertraline 100mg", FULL, repeats=["1"]))]
    tell(memory, DOSE, JANUARY, transcript_id="first")
    tell(memory, "I take sertraline 100mg", JUNE)
    card = memory.update_memory(card_about(memory, "sertraline").id, text="Takes sertraline.")
    memory.delete_transcript("ana", "first")
    assert memory.get_memory(card.id).sources[0].quote == "I take sertraline █████"
    assert "depression" not in everything(memory)


def tool_use(text):
    call = {"id": "1", "type": "function", "function": {"name": "look_up", "arguments": f'{{"q": "{text}"}}'}}
    return [assistant(None, tool_calls=[call]), {"role": "tool", "tool_call_id": "1", "content": text}]


def test_a_person_cannot_blank_the_applications_side_with_a_card_of_their_own(server, memory):
    order = "Order AB123456."
    memory.append_messages("ana", "t", [{"role": "system", "content": order}, user("Hello."), *tool_use(order)])
    memory.update_state("ana", "t", {"order": "AB123456"})
    before, person = memory.get_thread("ana", "t"), server.client_for("ana")
    card = person.post("/memories", json={"text": order}).raise_for_status().json()
    person.delete(f"/memories/{card['id']}").raise_for_status()
    after = memory.get_thread("ana", "t")
    assert (after.messages, after.state) == (before.messages, before.state)


def test_a_persons_own_fact_leaves_the_tools_of_the_conversation_that_stated_it(llm, server, memory):
    llm.replies = [LOCKER]
    system = {"role": "system", "content": "Locker ZQ7731 is broken."}
    tell(memory, [system, user("My locker is ZQ7731"), *tool_use("ZQ7731")], transcript_id="chat")
    picture = {"type": "file", "file": {"filename": "ZQ7731.pdf", "file_id": "f1"}}
    memory.append_messages("ana", "t", [user([{"type": "text", "text": "Look."}, picture])])
    server.client_for("ana").delete(f"/memories/{card_about(memory, 'ZQ7731').id}").raise_for_status()
    assert said(memory)[0] == system["content"]
    assert everything(memory).count("zq7731") == 1


def test_a_repost_leaves_a_blanked_title_as_it_is(llm, memory):
    llm.replies = [LOCKER]
    chat = {"text": "Hello! My locker is ZQ7731", "transcript_id": "chat", "title": "Locker ZQ7731"}
    tell(memory, **chat)
    memory.delete_memory(card_about(memory, "ZQ7731").id)
    tell(memory, **chat)
    assert "zq7731" not in everything(memory)


def test_a_deleted_conversation_does_not_get_its_title_back(memory):
    chat = {"text": "Hello.", "transcript_id": "chat", "title": "Divorce papers", "extract": False}
    tell(memory, **chat)
    memory.delete_transcript("ana", "chat")
    for _ in range(2):
        tell(memory, **chat)
        assert "divorce" not in everything(memory)


@pytest.mark.parametrize(
    ("text", "about"),
    [
        ("Sister is coeliac.", About(relation="sister")),
        ("Rita's diet is gluten-free.", About(name="Rita")),
        ("Cooks without gluten.", None),
        ("Sister Rita Silva is vegan.", About(name="Rita Silva", relation="sister")),
    ],
)
def test_a_name_or_relation_that_an_edit_removed_leaves_about(memory, text, about):
    card = memory.add_memory("ana", "Sister Rita Silva is coeliac.", about=About(name="Rita Silva", relation="sister"))
    assert memory.update_memory(card.id, text=text).about == about


def test_a_persons_deletion_reaches_later_replies_but_not_later_system_or_tool_messages(server, memory):
    order, person = "Order AB123456.", server.client_for("ana")
    memory.append_messages("ana", "t", [user("Hello.")])
    card = person.post("/memories", json={"text": order}).raise_for_status().json()
    person.delete(f"/memories/{card['id']}").raise_for_status()
    memory.append_messages("ana", "t", [{"role": "system", "content": order}, *tool_use(order), assistant(order)])
    *applications, reply = memory.get_thread("ana", "t").messages[1:]
    assert ["AB123456" in str(message) for message in applications] == [True] * 3
    assert "AB123456" not in reply["content"]


@pytest.mark.parametrize("merged", [FULL, "Takes sertraline.", "Is on medication for depression."])
def test_a_card_outlives_a_conversation_that_repeated_it_at_the_very_same_time(llm, memory, merged):
    card = memory.add_memory("ana", "Takes sertraline.", reconcile=True)
    history = memory.memory_history(card.id).items
    llm.replies = [facts(fact(DOSE, merged, repeats=["1"]))]
    tell(memory, DOSE, card.valid_from, transcript_id="chat")
    assert memory.get_memory(card.id).sources
    memory.delete_transcript("ana", "chat")
    assert (memory.get_memory(card.id), memory.memory_history(card.id).items) == (card, history)
    assert "depression" not in everything(memory)


def test_of_conversations_with_one_time_the_deleted_one_loses_its_own_history_entry(llm, memory):
    said = {"first": "I take sertraline", "second": "I take sertraline daily", "third": DOSE}
    llm.replies = [
        facts(fact(said["first"], "Takes sertraline.")),
        facts(fact(said["second"], "Takes sertraline daily.", repeats=["1"])),
        facts(fact(DOSE, FULL, repeats=["1"])),
    ]
    for name, text in said.items():
        tell(memory, text, JANUARY, transcript_id=name)
    memory.delete_transcript("ana", "third")
    history = memory.memory_history(card_about(memory, "sertraline").id).items
    assert sorted(entry.text for entry in history) == ["Takes sertraline daily.", "Takes sertraline."]


@pytest.mark.parametrize("deletes_other_first", [False, True])
def test_a_person_cannot_blank_tools_by_editing_a_card_first(llm, server, memory, deletes_other_first):
    llm.replies = [LOCKER, facts(fact("My locker is ZQ7731", "Locker is ZQ7731.", repeats=["1"]))]
    tell(memory, "My locker is ZQ7731", JANUARY, transcript_id="other")
    memory.append_messages("ana", "t", [user("My locker is ZQ7731"), *tool_use("Refund AB123456 refused. ZQ7731")])
    memory.finish_thread("ana", "t")
    person, card = server.client_for("ana"), card_about(memory, "ZQ7731")
    person.patch(f"/memories/{card.id}", json={"text": "Refund AB123456 refused."}).raise_for_status()
    if deletes_other_first:
        person.delete("/transcripts/other").raise_for_status()
    person.delete(f"/memories/{card.id}").raise_for_status()
    _, call, result = memory.get_thread("ana", "t").messages
    assert result["content"] == "Refund AB123456 refused. ██████"
    assert "Refund AB123456 refused. ██████" in call["tool_calls"][0]["function"]["arguments"]


def test_a_new_system_message_in_a_repost_loses_the_erased_fact_but_not_its_lone_words(llm, memory):
    llm.replies, history = [facts(fact("I live in London", "Lives in London."))], [user("I live in London")]
    tell(memory, history, transcript_id="chat")
    memory.delete_memory(card_about(memory, "London").id)
    system = {"role": "system", "content": "The London office is closed. Known facts: lives in London."}
    tell(memory, [*history, system], transcript_id="chat")
    assert said(memory)[1] == "The London office is closed. Known facts: █████ in ██████."
