"""Sentences that compare without stating anything: questions, wishes and conditions."""

from itertools import product

from compare_ppl.language.words import AUXILIARIES, PERSONS, SIDE, is_word, word_set
from compare_ppl.readers.extraction.cues import PAUSES, Cue

_WISHES = word_set("""
    wish wished wishing hope hoped hoping hopefully expect expected expecting want wanted wanting
    needed wonder wondering whether if should supposed maybe
""")
_UNREAL = word_set("would 'd could might")
_PLANS = {("looking", "for"), ("not", "sure")} | set(product(_UNREAL, ("be", "like", "love")))
_INVERTED = AUXILIARIES - word_set("have had has am 's")
_REACH = 12


def is_wish(words: list[str], cue: Cue) -> bool:
    """Whether the cue stands in a wish, an expectation or a condition."""
    for at in range(cue.start - 1, max(-1, cue.start - 1 - _REACH), -1):
        word, after = words[at], words[at + 1]
        if word in PAUSES or (word == "and" and after in PERSONS | {SIDE, "the"}):
            break
        # "if not better", "if you ask me" and "better than I expected" wish for nothing.
        is_aside = (word == "if" and after in ("not", "you")) or "than" in words[at - 2 : at]
        if word in _WISHES and not is_aside:
            return True
        is_unreal = "thought" in words[:at] or words[at + 1 : at + 3] == ["have", "been"]
        if (word, after) in _PLANS or (word in _UNREAL and is_unreal):
            return True
    return False


def is_question(words: list[str]) -> bool:
    """Whether a sentence asks, with or without its question mark."""
    for word in reversed(words):
        if word == "?":
            return True
        if is_word(word) or word == SIDE:
            break
    if words[:2] in (["which", "is"], ["which", "one"], ["anyone", "know"]):
        return words[-1] not in (".", "!")
    subject = words[2:3] if words[1:2] == ["the"] else words[1:2]
    return words[0] in _INVERTED and subject in ([SIDE], ["anyone"], ["you"]) and words[-1] != "!"
