"""The words beside some tokens, for rules that ask about few of them."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from compare_ppl.language.text import Text


class Nearby:
    """The word `step` tokens from each of `at`, or "" beyond its sentence.

    ``Nearby(text, at, -1)(str.isdigit)`` tests each distinct word once.
    """

    def __init__(self, text: Text, at: np.ndarray, step: int = 0) -> None:
        sentence, bounds, there = text.sentences.of_token[at], text.sentences.bounds, at + step
        inside = (there >= bounds[sentence]) & (there < bounds[sentence + 1])
        word = np.where(inside, text.word.take(there, mode="clip"), -1)
        self._which, numbers = pd.factorize(word)
        self._words = [text.vocabulary.words[n] if n >= 0 else "" for n in numbers.tolist()]

    def __call__(self, test: Callable[[str], object] | frozenset[str]) -> np.ndarray:
        """Whether each passes `test`, or is one of its words."""
        passes = test if callable(test) else test.__contains__
        return np.array(list(map(passes, self._words)), bool)[self._which]

    def words(self) -> list[str]:
        return np.array(self._words, object)[self._which].tolist()
