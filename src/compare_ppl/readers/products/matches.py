"""Where a text spells a form of some product's name, whether or not it means the product."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from compare_ppl.language.names import joined_key
from compare_ppl.language.stream import JOINED
from compare_ppl.language.text import Text
from compare_ppl.language.tokeniser import LOWER
from compare_ppl.language.words import word_set
from compare_ppl.readers.products.forms import Form, NameIndex
from compare_ppl.readers.products.nearby import Nearby

_INSIDE_NAME = word_set("- . / & : ! , ( ) —")
_MOST_HYPHENATED = 4  # tokens


@dataclass(frozen=True)
class Matches:
    """Runs of tokens from `start` up to `stop`, in order, the longer of two first."""

    start: np.ndarray
    stop: np.ndarray
    plural: np.ndarray
    forms: list[Form]

    @classmethod
    def find(cls, text: Text, index: NameIndex) -> Self:
        words, sentences = text.vocabulary.words, text.sentences
        hyphen = np.append(text.is_in(word_set("-")) & (text.gap == JOINED), False)
        starts = np.flatnonzero(text.vocabulary.table(index.opens)[text.word] | hyphen[1:])
        is_article = Nearby(text, starts)(word_set("a x")) & (text.shape[starts] == LOWER)
        starts = starts[~(is_article & ~hyphen[starts + 1])]  # "a 620" is no A620
        limits = sentences.bounds[sentences.of_token[starts] + 1]
        word, joins, key_of = text.word.data, hyphen.data, cache(lambda n: index.key(words[n]))
        found, forms = [], []
        for start, limit in zip(starts.tolist(), limits.tolist(), strict=True):
            key, stop = key_of(word[start]), start + 1
            while True:
                form = index.forms.get(key)
                if form and (key == form.key or words[word[stop - 1]] != "'s"):
                    found.append((start, stop, key != form.key))
                    forms.append(form)
                goes_on = key in index.prefixes or (joins[stop] and stop - start < _MOST_HYPHENATED)
                stop += stop < limit and words[word[stop]] in _INSIDE_NAME
                if not goes_on or stop >= limit:
                    break
                key, stop = joined_key(key, key_of(word[stop])), stop + 1
        start, stop, plural = np.array(found, int).reshape(-1, 3).T
        return cls(start, stop, plural > 0, forms).take(np.lexsort((-stop, start)))

    def take(self, rows: np.ndarray) -> Self:
        forms = [self.forms[row] for row in rows.tolist()]
        return type(self)(self.start[rows], self.stop[rows], self.plural[rows], forms)

    def longest(self, keep: np.ndarray) -> Self:
        """Of those to `keep`, the ones that do not start inside an earlier one."""
        rows = np.flatnonzero(keep)
        reached = np.maximum.accumulate(np.append(0, self.stop[rows]))[:-1]
        return self.take(rows[self.start[rows] >= reached])

    def flag(self, name: str) -> np.ndarray:
        """One of the flags of `Form`, for each."""
        return np.array([getattr(form, name) for form in self.forms], bool)
