"""Numbers for words, and tables of facts about them."""

import threading
from collections.abc import Callable, Hashable, Sequence

import numpy as np

from compare_ppl.language.tokeniser import Cut, Tokeniser

MARKS = ("\x01", "\x02", "\x03")
"""The first words of every vocabulary. No cleaned text holds them, so a reader can insert them."""
LONGEST_WORD = 100
"""Letters that are kept of a word, since tables of words are as wide as their longest."""


class Vocabulary:
    """Numbers for words. It only grows, so a number keeps its meaning across batches."""

    def __init__(self, words: Sequence[str] = MARKS) -> None:
        self.words = list(words)
        self._numbers = {word: number for number, word in enumerate(self.words)}
        self._tokenisers: dict[bool, Tokeniser] = {}
        self._tables: dict[Hashable, np.ndarray] = {}
        self._describing = threading.RLock()  # batches are read in threads

    def __reduce__(self) -> tuple[type["Vocabulary"], tuple[list[str]]]:
        return Vocabulary, (self.words,)  # all else is a cache

    def __len__(self) -> int:
        return len(self.words)

    def number(self, word: str) -> int:
        """The number of `word`, which is added if it is new."""
        number = self._numbers.get(word := word[:LONGEST_WORD])
        if number is None:
            number = self._numbers[word] = len(self.words)
            self.words.append(word)
        return number

    def find(self, word: str) -> int:
        """The number of `word`, or -1 if it has not been seen."""
        return self._numbers.get(word[:LONGEST_WORD], -1)

    def cut(self, text: str, *, english: bool = True) -> Cut:
        """The tokens of `text`, whose new words are added."""
        if english not in self._tokenisers:
            self._tokenisers[english] = Tokeniser(self.number, english=english)
        return self._tokenisers[english].cut(text)

    def table(self, describe: Callable[[str], object], key: Hashable = None) -> np.ndarray:
        """`describe` of every word, by number. Each word is described only once for a `key`."""
        key = key or describe
        with self._describing:
            known = self._tables.get(key)
            if words := self.words[0 if known is None else len(known) :]:
                fresh = np.array(list(map(describe, words)))
                self._tables[key] = fresh if known is None else np.concatenate([known, fresh])
            return self._tables[key]

    def among(self, words: frozenset[str]) -> np.ndarray:
        """Whether each word is one of `words`, by number."""
        table = np.zeros(len(self), bool)
        table[[self._numbers[word] for word in words if word in self._numbers]] = True
        return table

    def renumbered(self, word: np.ndarray, form: Callable[[str], str]) -> np.ndarray:
        """The number of the `form` of each `word`, such as its lemma; -1 where that is empty."""
        table = self.table(lambda old: self.number(new) if (new := form(old)) else -1, (form,))
        return table.astype(np.int32)[word]
