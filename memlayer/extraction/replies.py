"""Join a short reply to the question that it answers: "Where are you based?" "Lisbon"."""

import re

from memlayer.transcripts.spans import sentences

AUXILIARY = r"do|does|did|are|is|was|were|have|has|had|will|would|can|could|should"
OPENING = re.compile(rf"(?:^|[,:;—–] ?|\b(?:and|so|but) )(?=(?:wh(?:at|ere|en|ich|o|y)|how|any|{AUXILIARY})\b)", re.I)
ABOUT_YOURS = re.compile(r"(?:what|who|where|when|which)(?:'s|'re| (?P<be>is|are|was|were)) your (?P<thing>.+)", re.I)
INVERTED = re.compile(rf"(?P<asks>.*?)\b(?P<auxiliary>{AUXILIARY}) you\b ?(?P<rest>.*)", re.IGNORECASE)
YES = re.compile(r"(?:yes|yeah|yep|yup|sure|i do|i am|i have)\b[ ,.!-]*", re.IGNORECASE)
NO = re.compile(r"(?:no|nope|nah|none|never|not really)(?:$|[,.!-] ?)", re.IGNORECASE)
YOU = {
    "you": "I",
    "your": "my",
    "yours": "mine",
    "yourself": "myself",
    "you're": "I'm",
    "you've": "I've",
    "you'd": "I'd",
}


def last_question(text: str) -> str | None:
    asked = [sentence for start, end in sentences(text) if "?" in (sentence := text[start:end])]
    if not asked:
        return None
    question = " ".join(asked[-1].replace("’", "'").split()).partition("?")[0]
    opening = OPENING.search(question)
    return question[opening.end() :] if opening else question


def as_statement(question: str, reply: str) -> str:
    """A first-person statement of what the reply says."""
    if yours := ABOUT_YOURS.fullmatch(question):
        reply = re.sub(r"^(?:it'?s|it is) ", "", reply, flags=re.IGNORECASE)
        return f"my {_mine(yours['thing'])} {yours['be'] or 'is'} {reply}"
    if not (inverted := INVERTED.fullmatch(question)):
        return f"{_mine(re.sub(r'(?i)^any ', '', question))}: {reply}"
    auxiliary = {"are": "am", "were": "was"}.get(inverted["auxiliary"].lower(), inverted["auxiliary"].lower())
    rest = _mine(inverted["rest"])
    affirmed = f"I {rest}" if auxiliary == "do" else f"I {auxiliary} {rest}"
    if asks := inverted["asks"].strip():
        return f"{asks} {affirmed}: {reply}"
    if " or " in rest and not YES.match(reply) and not NO.match(reply):
        return (
            f"{_mine(question)}? {reply}" if " any " not in f" {rest}" else f"{affirmed.replace(' any ', ' ')}: {reply}"
        )
    denial = NO.match(reply)
    statement = f"I {auxiliary} not {rest}" if denial else affirmed.replace(" any ", " ")
    detail = reply[lead.end() :] if (lead := denial or YES.match(reply)) else reply
    return f"{statement}: {detail}" if detail else statement


def _mine(text: str) -> str:
    text = re.sub(r"\b(?:that )?I should (?:know|be aware) (?:about|of)\b", "", text).strip()
    text = re.sub(r"\b(?:should|shall|can|may) I (\w+) you\b", r"to \1 me", text)
    text = re.sub(r"\b(for|to|with|of|about|near|suits?) you\b(?!')", r"\1 me", text)
    return re.sub(r"\byou(?:rself|rs|r|'re|'ve|'d)?\b", lambda word: YOU[word[0].lower()], text, flags=re.IGNORECASE)
