"""Sentences as one flat array of word numbers, so that features need no loop over words."""

import re
import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import simplemma

from compare_ppl.language.english.lexicon import COMPARATIVES
from compare_ppl.language.pieces import Pieces

EARLIER, LATER, END = 0, 1, 2
"""The word numbers of the earlier mention (#1), the later one (#2) and a sentence's end."""

BEFORE, BETWEEN, AFTER = 0, 1, 2

_MARKS = ("\x01", "\x02", "\x03")
_CONTROL = re.compile("[\x01\x02\x03]")
_CONTRACTION = re.compile(r"\b(is|are|was|were|do|does|did|has|have|had|ca|wo|[cw]ould|ai)n'?t\b")
_TOKEN = re.compile(r"n't|'[a-z]{1,2}\b|\d+(?:[.,]\d+)+|[^\W_]+|[\x01-\x03,;:.?!()$£€]|^-+$|[–—]")


def lemma(word: str) -> str:
    """The dictionary form of `word`. Comparatives keep their ending, as in the paper's tables."""
    if word in COMPARATIVES or word.endswith(("er", "est", "orst")) or not word.isalpha():
        return word
    return simplemma.lemmatize(word, lang="en").lower()


def _words_of(piece: str) -> list[str]:
    if piece.isalnum() and not piece.endswith("nt"):
        return [piece]
    parts = (_CONTRACTION.sub(r"\1 n't", part) for part in piece.split())  # at Unicode's spaces
    return [word for part in parts for word in _TOKEN.findall(part)]


class Vocabulary:
    """Numbers for words. It only grows, so a number keeps its meaning across batches."""

    def __init__(self, words: Sequence[str] = _MARKS) -> None:
        self.words = list(words)
        self._numbers = {word: number for number, word in enumerate(self.words)}
        self._pieces = Pieces()
        self._piece_words = np.zeros(0, np.int32)  # of all pieces, one after another
        self._piece_sizes = np.zeros(0, np.int32)
        self._tables: dict[Hashable, np.ndarray] = {}
        self._describing = threading.Lock()  # batches are read in threads

    def number(self, word: str) -> int:
        """The number of `word`, which is added if it is new."""
        if word not in self._numbers:
            self._numbers[word] = len(self.words)
            self.words.append(word)
        return self._numbers[word]

    def encode(self, text: str) -> np.ndarray:
        """The word numbers of `text`. Each distinct piece is cut into words only once."""
        piece, fresh = self._pieces.number(text)
        splits = list(map(_words_of, fresh))
        words = np.array([self.number(word) for split in splits for word in split], np.int32)
        self._piece_words = np.append(self._piece_words, words)
        sizes = self._piece_sizes = np.append(
            self._piece_sizes, np.fromiter(map(len, splits), "i4")
        )
        size = sizes[piece]
        shift = np.cumsum(sizes)[piece] - np.cumsum(size)
        return self._piece_words[np.repeat(shift, size) + np.arange(size.sum())]

    def table(self, describe: Callable[[str], object], key: Hashable = None) -> np.ndarray:
        """`describe` of every word, by number. Each word is described only once for a `key`."""
        key = key or describe
        with self._describing:
            known = self._tables.get(key)
            if words := self.words[0 if known is None else len(known) :]:
                fresh = np.array(list(map(describe, words)))
                self._tables[key] = fresh if known is None else np.append(known, fresh)
            return self._tables[key]

    def renumbered(self, word: np.ndarray, form: Callable[[str], str]) -> np.ndarray:
        """The number of the `form` of each `word`, such as its lemma; -1 where that is empty."""
        table = self.table(lambda old: self.number(new) if (new := form(old)) else -1, (form,))
        return table.astype(np.int32)[word]


@dataclass(frozen=True)
class Tokens:
    """A batch of sentences, each with one #1, then one #2, and closed by `END`."""

    word: np.ndarray  # [token]
    vocabulary: Vocabulary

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
    if any(map("".join(folded).__contains__, _MARKS)):
        folded = [_CONTROL.sub(" ", sentence) for sentence in folded]
    marked = [
        f"{text[:a]} \x01 {text[b:c]} \x02 {text[d:]} \x03"
        for text, a, b, c, d in zip(folded, *spans.T.tolist(), strict=True)
    ]
    return Tokens(vocabulary.encode(" ".join(marked)), vocabulary)
