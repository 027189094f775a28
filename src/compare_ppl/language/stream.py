"""A batch of reviews as flat arrays with an entry for each token."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from compare_ppl.language.languages import lemmatiser, stop_words
from compare_ppl.language.tokeniser import is_word
from compare_ppl.language.vocabulary import Vocabulary

JOINED, SPACE, LINE, PARAGRAPH, REVIEW = range(5)
"""What stands before a token: nothing, a space, a line end, an empty line, or another review."""


@dataclass(frozen=True, eq=False)
class Stream:
    """The tokens of reviews in one language."""

    vocabulary: Vocabulary
    language: str
    word: np.ndarray  # [token], numbers in the vocabulary
    shape: np.ndarray  # [token], as in `tokeniser`
    gap: np.ndarray  # [token]

    def is_in(self, words: frozenset[str]) -> np.ndarray:
        """Whether each token is one of `words`."""
        return self.vocabulary.among(words).take(self.word)

    @cached_property
    def is_word(self) -> np.ndarray:
        """Whether each token is a word, number or emoji."""
        return self.vocabulary.table(is_word).take(self.word)

    @cached_property
    def is_stop(self) -> np.ndarray:
        """Whether each token is a stop word of the language."""
        return self.is_in(stop_words(self.language))

    @cached_property
    def lemma(self) -> np.ndarray:
        """The number of each token's lemma."""
        return self.vocabulary.renumbered(self.word, lemmatiser(self.language))

    def follows(self, marked: np.ndarray) -> np.ndarray:
        """Whether each token comes just after a `marked` one of its own review."""
        return np.roll(marked, 1) & (self.gap != REVIEW)

    @cached_property
    def _review_bounds(self) -> np.ndarray:
        return np.append(np.flatnonzero(self.gap == REVIEW), len(self.gap))

    def at(self, positions: np.ndarray, step: int = 0) -> "Stream":
        """The tokens `step` on from `positions`, for a rule that looks at few.

        Beyond its own review a rule sees a blank, so no review's reading depends on another.
        """
        bounds, there = self._review_bounds, positions + step
        inside = (there >= 0) & (there < len(self.word))
        if step:
            inside &= bounds.searchsorted(there, "right") == bounds.searchsorted(positions, "right")
        columns = (self.word, 0), (self.shape, 0), (self.gap, REVIEW)
        found = (np.where(inside, own.take(there, mode="clip"), blank) for own, blank in columns)
        return Stream(self.vocabulary, self.language, *found)
