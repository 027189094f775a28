"""How pleased a review sounds, by the lexicon alone: enough to check a column of stars against."""

import numpy as np

from compare_ppl.language.detection import Languages
from compare_ppl.language.english.valence import valence
from compare_ppl.language.languages import ENGLISH
from compare_ppl.language.vocabulary import Vocabulary

_CHARACTERS = 1_000  # of each review


def rough_tone(reviews: list[str], language: str | None = None) -> np.ndarray:
    """From -1 to 1 for each review; NaN for one that is not in English, or judges nothing."""
    reviews = [review[:_CHARACTERS] for review in reviews]
    _, [(rows, text)] = Languages.of(reviews, language).split(reviews, {ENGLISH: Vocabulary()})
    if not len(text.word):
        return np.full(len(reviews), np.nan)
    value = valence(text, np.full(len(text.word), np.nan)).value
    review = rows[text.clauses.review[text.clauses.of_token]]
    net, size = (np.bincount(review, each, len(reviews)) for each in (value, np.abs(value)))
    return np.where(size > 0, net / (size + 1), np.nan)
