"""Products' names in reviews, and clauses that are about some other product."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from compare_ppl.language.languages import ENGLISH, is_known
from compare_ppl.language.text import Text
from compare_ppl.language.tokeniser import LOWER
from compare_ppl.language.words import FUNCTION_WORDS, word_set
from compare_ppl.readers.aspects.nouns import capital_counts
from compare_ppl.readers.aspects.terms import presence

# After these the rival is only the yardstick, or the past: "quieter than my old one".
_YARDSTICKS = word_set("""than then unlike like compared comparison versus vs over as to from beats
    beat instead after this these it replaced replace with""")
_OWNERS = word_set("my our")
_FORMER = word_set("old previous former prior")
_OTHERS = word_set("brands competitors companies models makes")


def _owners(text: Text, products: Sequence[str]) -> tuple[np.ndarray, sparse.csr_array]:
    """Each review's product number, and ``[product, word]``: whether its name has the word."""
    product, names = pd.factorize(np.asarray(products, object))
    cut = text.vocabulary.cut(" ".join(names), english=text.language == ENGLISH)
    owner = np.searchsorted(np.cumsum([len(name) + 1 for name in names]), cut.start, side="right")
    return product, presence(owner, cut.word, (len(names), len(text.vocabulary)))


def _is_own(text: Text, products: Sequence[str], at: np.ndarray) -> np.ndarray:
    """Whether the tokens `at` are words of the reviewed product's name."""
    if not len(at):
        return np.zeros(0, bool)
    product, has_word = _owners(text, products)
    return has_word[product[text.clauses.review[text.clauses.of_token[at]]], text.word[at]] > 0


@dataclass(frozen=True)
class Names:
    """The words of products' names that reviewers use as names, unlike "wireless" or "hotel".

    Attributes:
        ordinary: Those that are plain words too, and so are names only with a capital: "Fit".
    """

    words: frozenset[str]
    ordinary: frozenset[str]

    @classmethod
    def learn(cls, text: Text, products: Sequence[str]) -> "Names":
        """A name is often capitalised, or is used far more under its own product than others."""
        product, has_word = _owners(text, products)
        size = has_word.shape[1]
        at = np.flatnonzero((has_word.sum(axis=0) > 0)[text.word])
        own = np.bincount(text.word[at], _is_own(text, products, at), size)
        uses = np.bincount(text.word[at], minlength=size)
        tokens = np.bincount(
            product[text.clauses.review], np.diff(text.clauses.bounds), has_word.shape[0]
        )
        share = has_word.T @ tokens / max(tokens.sum(), 1)
        lift = (own + 1) / (uses * share + 1) * (uses * (1 - share) + 1) / (uses - own + 1)
        capitals, inside = capital_counts(text, text.word, size)
        capital = (capitals + 0.5) / (inside + 1)
        named = (capital >= 0.5) & ((uses < 30) | (lift > 1.5) | (share > 0.99))
        named |= (capital >= 0.15) & (lift > 4)
        found = (text.vocabulary.words[n] for n in np.flatnonzero(named & (uses > 0)))
        words = frozenset(filter(_can_name, found))
        return cls(words, frozenset(word for word in words if is_known(word, text.language)))

    def in_text(self, text: Text) -> np.ndarray:
        """Whether each token is a name."""
        return text.is_in(self.words) & ~(text.is_in(self.ordinary) & (text.shape == LOWER))

    def about_rival(self, text: Text, products: Sequence[str]) -> np.ndarray:
        """Whether each clause names another product before it names or points to this one."""
        at = np.flatnonzero(self.in_text(text))
        own = _is_own(text, products, at)
        side = np.zeros(len(text.word), np.int8)
        side[at] = np.where(own, 1, -1)
        side[at[own & (np.roll(side, -1)[at] < 0)]] = -1  # a shared brand, then another model
        if text.language == ENGLISH:
            side[text.is_in(_YARDSTICKS)] = 1
            side[
                text.is_in(word_set("than")) & np.roll(text.is_in(word_set("this these")), -1)
            ] = -1
            side[text.is_in(_OWNERS) & np.roll(text.is_in(_FORMER), -1)] = -1
            side[text.is_in(word_set("other")) & np.roll(text.is_in(_OTHERS), -1)] = -1
        marked = np.flatnonzero(side)
        clauses, first = np.unique(text.clauses.of_token[marked], return_index=True)
        rival = np.zeros(len(text.clauses), bool)
        rival[clauses] = side[marked[first]] < 0
        return rival


def _can_name(word: str) -> bool:
    return len(word) > 1 and word[0].isalnum() and not word.isdigit() and word not in FUNCTION_WORDS
