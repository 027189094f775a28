import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from compare_ppl.language.sentences import split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["It boils fast.", "I like it!", "Do you?"],
        ["The spout is 2.5 in. wide and never drips."],
        ["The gap is 2.5 in.", "That is plenty."],
        ["It has a 3 in. LCD and costs $19.99 here."],
        ["The Swift vs. Zephyr debate is over."],
        ["Dr. Lund likes some teas, e.g. Assam, etc. and so do I."],
        ["See www.example.com for the U.S. version."],
        ["GREAT KETTLE.", "BUY IT."],
        ["no capitals here.", "still two sentences."],
        ["It is (really!) quieter than mine."],
        ["I don?t like the lid."],
        ["It is as big as the Zephyr's.", "Everything fits."],
        ['She said "buy it."', "So I did."],
    ],
)
def test_spaced_sentences_come_back(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Great kettle.Boils fast!Buy it", ["Great kettle.", "Boils fast!", "Buy it"]),
        ("love it.i use it daily", ["love it.", "i use it daily"]),
        ("I paid 20.It broke.", ["I paid 20.", "It broke."]),
        ("Hmm...not sure", ["Hmm...", "not sure"]),
        ("Pros: fast\nCons: loud", ["Pros: fast", "Cons: loud"]),
        ("It is much\r\nquieter than mine", ["It is much quieter than mine"]),
        ("Fast<br />Tea &amp; coffee", ["Fast", "Tea & coffee"]),
        (" ... !", []),
    ],
)
def test_untidy_text(text, sentences):
    assert split_sentences(text) == sentences


@settings(derandomize=True, deadline=None)
@given(st.text("aB1 .!?\n\"')", max_size=60))
def test_no_letter_or_digit_is_lost(text):
    kept = "".join(split_sentences(text))
    assert [c for c in kept if c.isalnum()] == [c for c in text if c.isalnum()]
