"""Words and their stems."""

from hypothesis import given, settings
from hypothesis import strategies as st

from memlayer.text.words import stems, words


@settings(derandomize=True, max_examples=200)
@given(st.text(st.characters(max_codepoint=127)))
def test_the_quick_way_to_stems_agrees_with_the_words(text):
    assert stems(text) == {word.stem for word in words(text) if word.stem}
