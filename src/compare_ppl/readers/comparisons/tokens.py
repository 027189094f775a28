"""Sentences as one flat array of word numbers, so that features need no loop over words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import simplemma

from compare_ppl.language.english.lexicon import COMPARATIVES
from compare_ppl.language.tokeniser import is_word
from compare_ppl.language.vocabulary import MARKS, Vocabulary

EARLIER, LATER, END = 0, 1, 2
"""The word numbers of the earlier mention (#1), the later one (#2) and a sentence's end."""

BEFORE, BETWEEN, AFTER = 0, 1, 2

_CONTROL = re.compile("[\x01\x02\x03]")


def lemma(word: str) -> str:
    """The dictionary form of `word`. Comparatives keep their ending, as in the paper's tables."""
    if word in COMPARATIVES or word.endswith(("er", "est", "orst")) or not word.isalpha():
        return word
    return simplemma.lemmatize(word, lang="en").lower()


@lru_cache(maxsize=1 << 16)
def is_read(word: str) -> bool:
    """Whether the comparison readers look at `word`. Most symbols mean nothing to them."""
    return is_word(word) or word[:1] in "\x01\x02\x03',;:.?!()<>$£€—"


@dataclass(frozen=True)
class Tokens:
    """A batch of sentences, each with one #1, then one #2, and closed by `END`."""

    word: np.ndarray  # [token]
    vocabulary: Vocabulary
    implicit: np.ndarray  # [sentence]: whether no word stands for #1

    @cached_property
    def marks(self) -> np.ndarray:
        """The positions of #1, #2 and the end, ``[sentence, 3]``."""
        return np.flatnonzero(self.word <= END).reshape(-1, 3)

    @cached_property
    def starts(self) -> np.ndarray:
        """The position of each sentence's first token."""
        return np.concatenate([[0], self.marks[:, END] + 1])[:-1]

    @cached_property
    def sentence(self) -> np.ndarray:
        """The sentence of each token."""
        lengths = self.marks[:, END] + 1 - self.starts
        return np.repeat(np.arange(len(self), dtype=np.int32), lengths)

    @cached_property
    def region(self) -> np.ndarray:
        """`BEFORE`, `BETWEEN` or `AFTER` for each token. A mark closes its region."""
        lengths = np.diff(self.marks.ravel(), prepend=-1)
        return np.repeat(np.tile(np.arange(3, dtype=np.int8), len(self)), lengths)

    @cached_property
    def lemma(self) -> np.ndarray:
        """The number of each token's lemma."""
        return self.vocabulary.renumbered(self.word, lemma)

    def __len__(self) -> int:
        return len(self.marks)

    def words_of(self, keep: np.ndarray) -> np.ndarray:
        """The word numbers of the sentences to `keep`."""
        return self.word[keep[self.sentence]]


def tokenize(folded: Sequence[str], spans: np.ndarray, vocabulary: Vocabulary) -> Tokens:
    """Cut lower-cased sentences into words, with each mention as one mark.

    `spans` is ``[sentence, 4]``: the start and end of the earlier mention, then of the later.
    """
    if any(map("".join(folded).__contains__, MARKS)):
        folded = [_CONTROL.sub(" ", sentence) for sentence in folded]
    marked = [
        f"{text[:a]} \x01 {text[b:c]} \x02 {text[d:]} \x03"
        for text, a, b, c, d in zip(folded, *spans.T.tolist(), strict=True)
    ]
    # The underscore keeps "'s" a contraction where a mark or a space has cut it from its word.
    word = vocabulary.cut(" ".join(marked).replace(" - ", " — ").replace(" '", " _'")).word
    return Tokens(word[vocabulary.table(is_read)[word]], vocabulary, spans[:, 0] == spans[:, 1])
