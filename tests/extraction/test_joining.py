import pytest

from memlayer.extraction.joining import joined
from memlayer.extraction.mentions import Mention


def stretches(marked, **second):
    """The two facts are between bars."""
    before, one, between, _, after = marked.split("|")
    text, start = marked.replace("|", ""), len(before + one + between)
    mentions = [Mention((len(before), len(before + one))), Mention((start, len(text) - len(after)), **second)]
    return [text[slice(*mention.span)] for mention in joined(text, mentions)]


def test_a_bare_pronoun_stays_with_the_fact_before_it():
    assert stretches("Oh, |I bought skis|, but |they were too long|.") == ["I bought skis, but they were too long"]


@pytest.mark.parametrize(
    ("marked", "second"),
    [
        ("|I bought skis| and |I row|", {}),
        ("|I bought skis|. |I sold them|", {}),
        ("|I bought skis| and |I have a canoe and love it|", {}),
        ("|I bought skis| and |they were long|", {"references": [((18, 22), "skis")]}),
        ("|I bought skis| and |I return them on Friday|", {"lasts_days": 10}),
        ("|I bought skis| and |Ana hates them|", {"about_another": True}),
    ],
)
def test_other_facts_stay_apart(marked, second):
    assert stretches(marked, **second) == marked.split("|")[1::2]
