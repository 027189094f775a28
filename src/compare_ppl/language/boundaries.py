"""Where sentences and clauses begin, however they were typed.

Each rule finds the few tokens that it is about and looks at their neighbours, all in arrays.
"""

import numpy as np

from compare_ppl.language import forms
from compare_ppl.language.english import boundaries as english
from compare_ppl.language.languages import ENGLISH, contrasts
from compare_ppl.language.stream import JOINED, LINE, PARAGRAPH, REVIEW, SPACE, Stream
from compare_ppl.language.tokeniser import LOWER, TITLE, is_emoji

_DOT = frozenset(".")
_STOPS = frozenset([*".!?•|।۔؟", "..."])
_CLOSERS = frozenset(")]")
_COMMAS = frozenset(",،")
_PAUSES = frozenset(";—؛")
_HYPHEN = frozenset("-")
_FEWEST_WORDS = 2  # on each side of a comma; fewer make a list: "clean, quiet, cheap"


def find_boundaries(tokens: Stream) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the tokens that open a sentence, and of those that open a clause."""
    words_before = np.r_[0, np.cumsum(tokens.is_word, dtype=np.int32)]
    reviews = np.flatnonzero(tokens.gap == REVIEW)

    def with_words(*openings: np.ndarray) -> np.ndarray:
        return _with_words(np.concatenate(openings), reviews, words_before)

    after_emoji = _after_emoji(tokens)
    capital = tokens.at(after_emoji).shape == TITLE
    sentences = with_words(
        _after_stops(tokens), _after_lines(tokens), after_emoji[capital], forms.openings(tokens)
    )
    contrast = np.flatnonzero(tokens.is_in(contrasts(tokens.language)))
    if tokens.language == ENGLISH:
        contrast = english.true_contrasts(tokens, contrast)
    clauses = _add(
        sentences, with_words(after_emoji, _after_pauses(tokens), contrast), words_before
    )
    commas = np.flatnonzero(tokens.is_in(_COMMAS)) + 1
    clauses = _add(clauses, commas, words_before, _FEWEST_WORDS)
    if tokens.language == ENGLISH:
        clauses = _add(clauses, english.unmarked_clauses(tokens, clauses), words_before)
        review = np.cumsum(tokens.gap == REVIEW)
        is_bare = (np.bincount(review, tokens.is_in(_STOPS | _COMMAS)) == 0)[review]
        capitals = english.opening_capitals(tokens, np.flatnonzero(is_bare))
        clauses = _add(clauses, capitals, words_before, _FEWEST_WORDS + 1)
    return sentences, clauses


def _with_words(openings: np.ndarray, reviews: np.ndarray, words_before: np.ndarray) -> np.ndarray:
    """The starts of `reviews`, and those `openings` that leave no stretch without a word."""
    openings = np.sort(openings[openings < len(words_before) - 1])
    first = np.diff(words_before[openings], prepend=-1) > 0
    return _add(reviews, openings[first], words_before)


def _add(
    settled: np.ndarray, more: np.ndarray, words_before: np.ndarray, fewest: int = 1
) -> np.ndarray:
    """`settled` openings, and those of `more` that have `fewest` words up to the next each way."""
    end = len(words_before) - 1
    is_settled, opens = np.zeros((2, end + 1), bool)
    is_settled[settled] = opens[settled] = opens[more] = opens[end] = True
    places = np.flatnonzero(opens)
    enough = np.diff(words_before[places]) >= fewest
    places = places[:-1]
    return places[is_settled[places] | (enough & np.roll(enough, 1))]


def _after_stops(tokens: Stream) -> np.ndarray:
    """A stop needs no space or capital after it ("Great.buy it"), but an initial's dot is none."""
    stop = np.flatnonzero(tokens.is_in(_STOPS))
    bracketed = tokens.at(stop, 1).is_in(_CLOSERS)
    opening = stop + 1 + bracketed
    before, mark, after = tokens.at(stop, -1), tokens.at(stop), tokens.at(opening)
    goes_on = after.is_in(_COMMAS | _PAUSES) | (bracketed & (after.shape == LOWER))
    goes_on |= tokens.vocabulary.table(is_emoji)[after.word]  # it belongs to what it follows

    is_digit = tokens.vocabulary.table(_starts_with_digit)
    fraction = (mark.gap != JOINED) & (after.gap == JOINED) & is_digit[after.word]  # "a .5 gap"
    initial = tokens.vocabulary.table(_is_initials)[before.word]
    if tokens.language == ENGLISH:
        shortened = english.is_abbreviation(before, initial, after)
    else:
        shortened = initial & ((before.shape != LOWER) | (after.shape == LOWER))
    return opening[~(goes_on | (mark.is_in(_DOT) & (fraction | shortened)))]


def _after_lines(tokens: Stream) -> np.ndarray:
    """A line wrapped in mid-sentence goes on in lower case, after a word that ends nothing."""
    line = np.flatnonzero(tokens.gap == LINE)
    before, after = tokens.at(line - 1), tokens.at(line)
    if tokens.language == ENGLISH:
        unfinished = english.is_unfinished(before, after)
    else:
        unfinished = before.is_stop
    wrapped = (unfinished | before.is_in(_COMMAS)) & after.is_word & (after.shape == LOWER)
    return np.append(line[~wrapped], np.flatnonzero(tokens.gap == PARAGRAPH))


def _after_emoji(tokens: Stream) -> np.ndarray:
    """A run of emoji closes a clause, unless it is a bullet, or the verb of "I ❤ it"."""
    emoji = tokens.vocabulary.table(is_emoji).take(tokens.word)
    places = np.flatnonzero(emoji)
    opens_run = (np.diff(places, prepend=-2) > 1) | (tokens.gap[places] >= LINE)
    first, after = places[opens_run], places[np.roll(opens_run, -1)] + 1
    closes = (tokens.gap[first] < LINE) & tokens.at(after).is_word
    if tokens.language == ENGLISH:
        closes &= ~tokens.at(first, -1).is_in(english.SUBJECTS)
    return after[closes]


def _after_pauses(tokens: Stream) -> np.ndarray:
    hyphen = np.flatnonzero(tokens.is_in(_HYPHEN))
    dash = hyphen[(tokens.at(hyphen, 1).gap == SPACE) & (tokens.gap[hyphen] < LINE)]
    return np.append(dash, np.flatnonzero(tokens.is_in(_PAUSES))) + 1


def _starts_with_digit(word: str) -> bool:
    return word[:1].isdigit()


def _is_initials(word: str) -> bool:
    """Whether `word` is like "j", "e.g" or "u.s"."""
    return word[::2].isalpha() and not word[1::2].strip(".")
