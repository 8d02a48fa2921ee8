"""Where facts begin and end, from the tagger's chances for each word."""

import re
from collections.abc import Sequence

import numpy as np

from memlayer.arrays import Floats

# The model tags each word alone, and where it wavers it would cut a phrase in two: "Was thinking of driving to."
ODD_EDGE_COST = 3.0
ODD_CUT_COST = 2.0  # less between two facts, for people run them together: "sold the van got a bike"
JOINT = re.compile(
    r"[^\w'’\"“”$£€%&#+/-]|and|but|so|or|because|since|as|though|although|if|while|plus|anyway|btw|lol|haha|tbh"
    r"|what|how|any|please",
    re.IGNORECASE,
)
OPENER = re.compile(r"(?:i|we)(?:['’]?(?:m|ve|re|ll|d))?|my|our", re.IGNORECASE)
SUBJECT = re.compile(r"(?:i|we|he|she)(?:['’]?(?:m|ve|re|ll|d|s))?|(?:it|they)['’]?(?:s|re)", re.IGNORECASE)


def fact_runs(words: Sequence[str], begin: Floats, inside: Floats, threshold: float) -> list[range]:
    """The likeliest tags in which every fact has a beginning, with a cost for each edge in mid-phrase (Viterbi)."""
    outside = (1 - begin - inside) * threshold / (1 - threshold)
    costs = -np.log(np.maximum(np.stack([outside, begin, inside], axis=1), 1e-9))
    totals, came_from = np.array([0.0, np.inf, np.inf]), []
    joints = [_is_joint(word, following) for word, following in zip(words, [*words[1:], "."], strict=False)]
    for cost, word, is_joint, follows_joint in zip(costs, words, joints, [True, *joints], strict=False):
        ways = totals[:, None] + _steps(word, is_joint, follows_joint)
        came_from.append(ways.argmin(axis=0))
        totals = ways.min(axis=0) + cost
    tag, path = int(totals.argmin()), ""
    for sources in reversed(came_from):
        path, tag = "OBI"[tag] + path, sources[tag]
    return [range(*match.span()) for match in re.finditer("BI*", path)]


def _is_joint(word: str, following: str) -> bool:
    """Before an article, "as" joins no clauses: "trained as a nurse"."""
    if word.lower() == "as" and following.lower() in ("a", "an"):
        return False
    return bool(JOINT.fullmatch(word))


def _steps(word: str, is_joint: bool, follows_joint: bool) -> Floats:
    """The cost of going from each tag (rows) to each (columns) between two words."""
    stop = 0.0 if is_joint or follows_joint else ODD_EDGE_COST
    start = 0.0 if follows_joint or OPENER.fullmatch(word) else ODD_EDGE_COST
    cut = 0.0 if SUBJECT.fullmatch(word) else min(stop + start, ODD_CUT_COST)
    from_fact = [stop, cut, 0.0]
    return np.array([[0.0, start, np.inf], from_fact, from_fact], np.float32)
