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

    def at(self, positions: np.ndarray) -> "Stream":
        """The tokens at `positions`, for a rule that looks at few. Past an end is the end token."""
        columns = (self.word, self.shape, self.gap)
        return Stream(
            self.vocabulary, self.language, *(c.take(positions, mode="clip") for c in columns)
        )
