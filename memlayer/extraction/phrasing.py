"""Write a card from the words that the tagger marked. It only rearranges the user's words, so it invents nothing."""

import re
import string
from datetime import date

from memlayer.extraction.dates import resolve_dates
from memlayer.extraction.mentions import NAME, OWN_NAME, RELATION, Mention
from memlayer.extraction.person import singular, third_person
from memlayer.extraction.pronouns import standing_for, without_repeated_subject
from memlayer.extraction.replies import ENDING_CHARS, as_statement, last_question, whole_last_question
from memlayer.text.spans import Span

LEAD_IN = re.compile(
    r"^(?:(?:and|but|so|also|plus|oh|well|btw|fyi|by the way|anyway|actually|that|since|because),? )+", re.I
)
ASIDE = re.compile(r",? \b(?:by the way|btw|lol|haha|tbh)\b,?", re.IGNORECASE)
INTRODUCTION = re.compile(
    r"(?:\W|\b(?:i|im|m|am|it|its|s|is|this|here|again|the|my|name|names|from|sign|signed|as|off|regards)\b)*", re.I
)
SAYS_WHO = re.compile(r"(?:i['’]?m|i am) \w+(?: \w+)?$", re.IGNORECASE)
ASKS_FOR_A_NAME = re.compile(r"\b(?:name|call|sign|address|who|from)", re.IGNORECASE)
CHINESE_OR_JAPANESE = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]")
BEFORE_PLAIN_VERB = re.compile(r"(?:\b(?:I|we|to|can|cannot|will|would|not|dont|cant|wont)|n['’]t) $", re.IGNORECASE)


def phrase(text: str, mention: Mention, said_on: date, asked: str = "") -> str:
    """The card for an English fact. `asked` is the message before this one."""
    own_name = _given_name(text, mention)
    if own_name and (
        mention.form != "ans" or ASKS_FOR_A_NAME.search(asked[-ENDING_CHARS:])
    ):  # "Where do you work?" gets a name too
        return f"Name is {own_name}."
    words = LEAD_IN.sub("", ASIDE.sub("", " ".join(_with_edits(text, mention).split())))
    question, relative = last_question(asked), _named_relative(words, mention)
    if relative:
        words = relative
    elif mention.form == "ans" and question:
        words = as_statement(question, words)
    elif mention.form in ("is", "has", "hasa"):
        words = _with_verb(words, mention.form)
    statement = third_person(resolve_dates(without_repeated_subject(words, mention.people), said_on))
    if mention.topic:
        statement = _with_topic(statement, third_person(mention.topic))
    return _as_sentence(_with_capital_names(statement, mention))


def phrase_verbatim(text: str, mention: Mention, asked: str = "") -> str:
    """The card for a fact in any other language: the user's words, after the subject or question that they need."""
    words = " ".join(text[slice(*mention.span)].split())
    question = whole_last_question(asked)
    if mention.form == "ans" and question:
        words = f"{question} {words}"
    topic = mention.topic or next((antecedent for _, antecedent in mention.references), None)
    if topic:
        words = _with_topic(words, topic)
    return _as_sentence(_with_capital_names(words, mention))


def as_card(first_person: str, said_on: date) -> str:
    return _as_sentence(third_person(resolve_dates(first_person, said_on)))


def _as_sentence(words: str) -> str:
    sentence = words.strip(" ,;:.!?-—–，。")
    if not sentence[1:2].isupper():  # "iPhone" keeps its spelling
        sentence = sentence[:1].upper() + sentence[1:]
    return sentence + ("。" if CHINESE_OR_JAPANESE.match(sentence[-1:]) else ".")


def _given_name(text: str, mention: Mention) -> str | None:
    """The user's name, if the fact says no more than that: "it's Jo" would otherwise become "Is Jo"."""
    names = [words for role, words in mention.people if role == OWN_NAME]
    if not names and SAYS_WHO.match(text, *mention.span):  # the tagger may not see whose name it is
        names = [words for role, words in mention.people if role == NAME]
    if len(names) != 1 or not names[0][0].isalpha():
        return None
    name = re.sub(r"['’]s$", "", names[0])
    rest = " ".join(text[slice(*mention.span)].replace(name, " ").split())
    return _capitalised(name) if INTRODUCTION.fullmatch(rest) else None


def _named_relative(words: str, mention: Mention) -> str | None:
    """A sentence for a fact that only says who someone is: "my son Callum"."""
    found = {role: re.escape(said) for role, said in mention.people}
    if len(mention.people) != 2 or found.keys() != {NAME, RELATION}:
        return None
    match = re.fullmatch(rf"(?:my|our) ({found[RELATION]}),? ({found[NAME]})", words, re.IGNORECASE)
    return f"{_with_verb(match[1], 'hasa')}, {match[2]}" if match else None


def _with_topic(statement: str, topic: str) -> str:
    if topic.lower() in statement.lower():
        return statement
    relative_clause = re.fullmatch(r"(?:who|which) (.+)", statement)
    if relative_clause:
        return f"{topic} {relative_clause[1]}"
    if not statement[1:2].isupper() and statement.partition(" ")[0].lower() in ("is", "has", "the", "their"):
        statement = statement[0].lower() + statement[1:]
    return f"{topic}: {statement}"


def _with_capital_names(statement: str, mention: Mention) -> str:
    for role, name in mention.people:
        if role in (NAME, OWN_NAME):
            statement = re.sub(rf"\b{re.escape(name)}\b", lambda match: _capitalised(match[0]), statement)
    return statement


def _capitalised(name: str) -> str:
    return string.capwords(name) if name.islower() else name


def _with_edits(text: str, mention: Mention) -> str:
    edits = {}
    for span in mention.verbs:
        inflected = singular(text[slice(*span)])
        if inflected and not _keeps_its_form(text, span, mention):
            edits[span] = inflected
    named: set[str] = set()
    for span, antecedent in mention.references:
        if antecedent not in named:  # once named, a later pronoun is clear
            before, following = text[mention.span[0] : span[0]], text[span[1] : mention.span[1]]
            edits[span] = standing_for(text[slice(*span)], antecedent, before, following)
        named.add(antecedent)
    pieces, position = [], mention.span[0]
    for (start, end), replacement in sorted(edits.items()):
        if start >= position:
            pieces += [text[position:start], replacement]
            position = end
    return "".join(pieces) + text[position : mention.span[1]]


def _keeps_its_form(text: str, verb: Span, mention: Mention) -> bool:
    return bool(
        re.search(
            r"(?:\b(?:I|we|to|can|cannot|will|would|not|dont|cant|wont)|n['’]t) $",
            text[mention.span[0] : verb[0]],
            re.IGNORECASE,
        )
    )


def _with_verb(words: str, form: str) -> str:
    if form == "is":
        return "I am " + re.sub(r"^(?:as|being) ", "", words, flags=re.IGNORECASE)
    thing = re.sub(r"^(?:my|our) ", "", words, flags=re.IGNORECASE)
    is_determined = re.match(r"(?:an?|the|this|that|some|two|three|four) ", thing, re.IGNORECASE)
    if form == "hasa" and not is_determined and not _is_plural(thing):
        thing = ("an " if re.match(r"[aeio]|u(?!ni|s[eu]|k)|8|1[18]\b", thing, re.IGNORECASE) else "a ") + thing
    return f"I have {thing}"


def _is_plural(thing: str) -> bool:
    """By the last word before any phrase that describes it: "hearing aids from Oslo"."""
    head = re.split(r"[,(]| (?:from|in|at|on|with|for|of|which|that|who|where)\b", thing)[0]
    return bool(re.search(r"\b[a-z]+[^\Wsuia]s$", head))
