"""How often words have a capital."""

import numpy as np

from compare_ppl.language.text import Text
from compare_ppl.language.tokeniser import LOWER


def capital_counts(text: Text, word: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """How often each `word` number has a capital inside a sentence, and how often it is there."""
    inside = (word >= 0) & np.roll(text.is_word, 1)
    inside[text.clauses.bounds[:-1]] = False
    return (
        np.bincount(word[inside], text.shape[inside] != LOWER, size),
        np.bincount(word[inside], minlength=size),
    )
