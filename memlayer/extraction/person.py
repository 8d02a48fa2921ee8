"""Turn the user's first-person words into a card's voice: "I live in Lisbon" into "lives in Lisbon"."""

import re

ADVERB = (
    r"(?:(?!(?:f|re|app|sup+|ral|bul|comp|imp|multip|rep|tal)ly\b)\w+ly|just|also|still|never|always|often|sometimes"
    r"|now|even|already|seldom|kinda|kind of|sort of|no longer|very much|much|almost|once|first|then|ever|somehow"
    r"|pretty much|both|all|too|myself|sorta|def|lowkey)"
)
UNCHANGING = frozenset(
    """can could may might must shall should will would ought cannot cant wont couldnt wouldnt didnt wasnt gotta gonna
    wanna was had did ate became began bent bit blew bore bought broke brought built burnt came caught chose cost cut
    dealt drank drew drove dug fed fell felt fled flew forgave forgot fought found froze gave got grew heard held hid
    hung hurt kept knew laid learnt led left lent let lit lost made meant met outgrew overcame paid put quit ran rang
    rebuilt redid rode rose said sang sank sat saw sent set shot shut slept sold spent split spoke stole stood struck
    stuck swam swore taught thought threw told took tore understood underwent upset went withdrew woke won wore wrote
    arose awoke bred burst clung crept flung foresaw ground knelt leapt misread misspelt mistook
    misunderstood overate overheard overpaid overslept overspent oversaw overtook repaid resold retook rewrote sewn
    shone shook shrank slid smelt sought sped spelt spilt sprang spun stung swept swung undertook wept wound wove
    hit been done seen gone is has does hasnt doesnt""".split()  # noqa: SIM905
)
PRESENT_IN_ED = frozenset({"need", "feed", "breed", "speed", "bleed", "succeed", "proceed", "exceed", "weed", "seed"})
SINGULAR = {
    "am": "is", "are": "is", "were": "was", "have": "has", "do": "does", "go": "goes", "don't": "doesn't",
    "dont": "doesn't", "haven't": "hasn't", "havent": "hasn't", "aren't": "isn't", "weren't": "wasn't",
}  # fmt: skip
PRONOUNS = {"my": "their", "our": "their", "me": "them", "us": "them", "myself": "themself", "ourselves": "themselves",
            "ours": "theirs", "we": "they", "i": "they"}  # fmt: skip
CONTRACTIONS = (
    (r"\b(I)'?m\b", r"\1 am"), (r"\b(I|we)'?ve\b", r"\1 have"),
    (r"\b(we)'re\b", r"\1 are"), (r"\b(I|we)'ll\b", r"\1 will"),
    (r"\b(I|we)'d(?= (?:\w+ly |just |never |already )?(?!need)(?:\w+ed|been|got|had|done|seen)\b)", r"\1 had"),
    (r"\b(I|we)'d\b", r"\1 would"),
)  # fmt: skip
SHARED_SUBJECT = re.compile(
    r"(?:me and (?P<after>(?:my )?\w+)|(?P<before>my(?: [\w'-]+){1,3}|(?-i:[A-Z])\w+) and I) (?=\w)", re.I
)
SUBJECT = re.compile(rf"(?P<lead>(?:{ADVERB},? )*)(?:I|we) (?P<adverbs>(?:{ADVERB} )*)(?P<verb>[a-z'-]+)\b", re.I)
NUMERAL = r"(?<!type )(?<!war )(?<!phase )(?<!stage )"
INNER = re.compile(
    rf"\"[^\"]*\"|“[^”]*”|(?<![\w./-])(?:{NUMERAL}I(?: (?P<adverb>{ADVERB} )?(?P<be>am|was|wasn't))?"
    r"|my|our|me|us|myself|ourselves|ours|we|(?<=of )mine|(?<=is )mine)(?![\w/-]|\.\w)",
    re.IGNORECASE,
)
LATER_VERB = re.compile(
    rf"(\b(?:and|but|so) (?:{ADVERB} )*)((?<=never )\w+|(?<=always )\w+|(?<=usually )\w+|am|have|do|don't"
    r"|haven't|prefer|avoid|enjoy|dislike|hate|love|eat|want|need|rely|intend|keep|go|get|take|make|tend|find|live"
    r"|own|use|spend|try|hope|feel|know|speak|wear|pay|teach|refuse|give|see|buy)\b(?![-'])"
)
OTHER_SUBJECT = re.compile(r"\b(?:I|we|they|you|who|that|which|to (?!an? |the |my |our |[A-Z\d])(?!\w+(?:s|ing)\b))\b")
NEEDS_INFINITIVE = frozenset({"can", "can't", "cannot", "will", "would", "must", "should", "could", "might"})
PAST_TIME = re.compile(r"\b(?:last|ago|yesterday|just|recently|in (?:19|20)\d\d)\b", re.IGNORECASE)


def third_person(clause: str) -> str:
    clause = clause.replace("’", "'")
    for pattern, expansion in CONTRACTIONS:
        clause = re.sub(pattern, expansion, clause, flags=re.IGNORECASE)
    if shared := SHARED_SUBJECT.match(clause):
        rest = third_person("I " + re.sub(r"^(\w+ )?both ", r"\1", clause[shared.end() :]))
        return f"with {_inner(shared['after'] or shared['before']).replace('Their ', 'their ')}, {rest}"
    if (subject := SUBJECT.match(clause)) and not re.match(r"we (?:\w+ )?(?:both|all)\b", clause, re.IGNORECASE):
        keeps_form = subject["verb"].lower() == "read" and PAST_TIME.search(clause)
        verb = subject["verb"] if keeps_form else singular(subject["verb"])
        rest = clause[subject.end() :]
        return subject["lead"] + subject["adverbs"] + verb + _inner(_agreeing(rest, subject["verb"]))
    return _inner(re.sub(r"^(?:my|our) ", "", clause, flags=re.IGNORECASE))


def singular(verb: str) -> str:
    """The form that follows "she", for the one that follows "I"."""
    prefix, hyphen, stem = verb.rpartition("-")
    if prefix and stem:  # "co-host", "re-did"
        return prefix + hyphen + singular(stem)
    word = verb.lower()
    if word in SINGULAR:
        return SINGULAR[word]
    is_past = word.endswith("ed") and word not in PRESENT_IN_ED
    if is_past or word in UNCHANGING or "'" in word or re.search(r"[aeiouy].*ing$|[^su]s$", word):
        return verb
    if re.search(r"[^aeiou]y$", word):
        return verb[:-1] + "ies"
    return verb + ("es" if re.search(r"(?:[sxz]|[cs]h|[^o]o)$", word) else "s")


def _agreeing(rest: str, first_verb: str) -> str:
    """Later verbs with the same subject: "I hate calls and never answer them". The tagger finds the less plain ones."""
    other_subject = OTHER_SUBJECT.search(rest)
    if other_subject or first_verb.lower() in NEEDS_INFINITIVE:
        stop = other_subject.start() if other_subject else 0
        return _agreeing(rest[:stop], first_verb) + rest[stop:] if stop else rest
    return LATER_VERB.sub(lambda match: match[1] + singular(match[2]), rest)


def _inner(text: str) -> str:
    return INNER.sub(_pronoun, text)


def _pronoun(match: re.Match[str]) -> str:
    word = match[0]
    if match["be"]:
        return f"they {match['adverb'] or ''}" + {"am": "are", "was": "were", "wasn't": "weren't"}[match["be"].lower()]
    is_name = word != "I" and word[0].isupper() and (match.start() > 0 or word.isupper())  # "the US", "My Little Pony"
    return word if is_name else (PRONOUNS | {"mine": "theirs"}).get(word.lower(), word)
