"""How pleased a review sounds, by the lexicon alone: enough to check a column of stars against."""

import numpy as np

from compare_ppl.language.detection import Languages
from compare_ppl.language.english.valence import valence
from compare_ppl.language.languages import ENGLISH
from compare_ppl.language.text import split_text
from compare_ppl.language.vocabulary import Vocabulary

_CHARACTERS = 1_000  # of each review


def rough_tone(reviews: list[str], language: str | None = None) -> np.ndarray:
    """From -1 to 1 for each review; NaN for one that is not in English, or judges nothing."""
    reviews = [review[:_CHARACTERS] for review in reviews]
    text = split_text(reviews, Vocabulary())
    if not len(text.word):
        return np.full(len(reviews), np.nan)
    value = valence(text, np.full(len(text.word), np.nan)).value
    review = text.clauses.review[text.clauses.of_token]
    net, size = (np.bincount(review, each, len(reviews)) for each in (value, np.abs(value)))
    is_english = Languages.of(reviews, language).detect_cut(text) == ENGLISH
    return np.where(is_english & (size > 0), net / (size + 1), np.nan)
