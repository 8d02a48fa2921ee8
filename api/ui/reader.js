// Read a stored conversation.

import * as api from "./api.js";
import { openDialog } from "./dialogs.js";
import { el, words } from "./dom.js";
import { batched, loaded } from "./widgets.js";

const ROLES = { user: "You", assistant: "Assistant", system: "System", tool: "Tool" };

function messageItem({ role, name, content }, cited) {
  return el("li", { class: role === "user" ? "message mine" : "message", "aria-current": cited && "true" }, [
    el("p", { class: "meta", dir: "auto" }, name ?? ROLES[role] ?? role),
    el("p", { class: "text", dir: "auto" }, content ? words(content) : el("i", {}, "No text")),
  ]);
}

/** Opens at the message whose `index` is `cited`, if one is given. */
export function showTranscript(id, cited = null) {
  const content = loaded(async () => {
    const { messages } = await api.get(api.item("transcripts", id));
    requestAnimationFrame(() => content.querySelector("[aria-current]")?.scrollIntoView({ block: "center" }));
    return batched(messages, (message) => messageItem(message, message.index === cited), "messages", { count: cited + 5 });
  });
  openDialog("Conversation", content, "wide");
}
