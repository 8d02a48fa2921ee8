// Stored conversations, each of which can be read and deleted.

import * as api from "./api.js";
import { openForm } from "./dialogs.js";
import { el, fill, words } from "./dom.js";
import { count, newestFirst, number, time } from "./format.js";
import { showTranscript } from "./reader.js";
import { batched, button, heading, iconButton, loaded, notice, toast } from "./widgets.js";

async function transcripts() {
  return (await api.getAll("transcripts")).map(({ id, preview, occurred_at, message_count }) => (
    { path: api.item("transcripts", id), title: preview || id, at: occurred_at, messages: message_count, read: () => showTranscript(id) }
  ));
}

function confirmDelete({ path, title }, refresh) {
  const fields = [
    el("p", { class: "subject", dir: "auto" }, words(title)),
    el("p", {}, "Cards that came from this conversation alone are deleted with it. This cannot be undone."),
  ];
  const submit = () => api.remove(path).then(refresh).then(() => toast("Conversation deleted."));
  openForm({ title: "Delete this conversation?", fields, verb: "Delete", danger: true, submit });
}

function conversationItem(conversation, refresh) {
  const { title, at, messages, read } = conversation;
  const label = [
    el("span", { class: "preview", dir: "auto" }, words(title)),
    el("span", { class: "meta" }, time(at), ` · ${count(messages, "message")}`),
  ];
  return el("li", { class: "conversation" }, [
    button(label, read, { class: "open" }),
    iconButton("trash", "Delete", title, () => confirmDelete(conversation, refresh)),
  ]);
}

export function conversationsView() {
  const box = el("div", { class: "stack" });
  const groups = [{ title: "Past conversations", load: transcripts, shown: { count: 0 } }];

  async function section({ title, load, shown }) {
    const found = (await load()).sort(newestFirst("at"));
    return found.length > 0 && el("section", { class: "panel" }, [
      el("h2", {}, title, " ", el("span", { class: "amount" }, number(found.length))),
      batched(found, (one) => conversationItem(one, refresh), "rows", shown),
    ]);
  }

  async function refresh() {
    const sections = await Promise.all(groups.map(section));
    const bring = el("a", { class: "button", href: "#data" }, "Import a file");
    fill(box, sections.some(Boolean) ? sections : notice("chat", "No conversations are stored", "Those that your assistant saves will be listed here.", bring));
    return box;
  }

  return [heading("Conversations", "What was said, as it is stored. Cards are learned from these."), loaded(refresh)];
}
