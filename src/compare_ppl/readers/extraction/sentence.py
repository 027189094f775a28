"""A batch of text as plain lists, for the rules that go through a sentence word by word."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from compare_ppl.language.names import name_key
from compare_ppl.language.stream import JOINED
from compare_ppl.language.text import Text
from compare_ppl.language.tokeniser import LOWER
from compare_ppl.language.words import FUNCTION_WORDS, is_ordinary
from compare_ppl.readers.comparisons.tokens import is_read
from compare_ppl.readers.extraction.forms import NameIndex


class Notable(NamedTuple):
    """A flag for each token of a page, so that a rule need not visit the others."""

    opens_name: bytes  # a name in the catalogue may start with it
    is_odd: bytes  # it has a capital or is not in the dictionary, and so may be some other name
    is_unread: bytes  # a symbol that the grammar passes over


class Page:
    """The tokens of `text`. Each word is folded as names are, and a misspelt name is mended."""

    def __init__(self, text: Text, index: NameIndex) -> None:
        def spelling(word: str) -> list[object]:  # with None, so that the table holds objects
            plain = word if not word[0].isalnum() or "'" in word else name_key(word)
            return [index.respelt(plain), None]

        self.text, self._index = text, index
        self.spellings = text.vocabulary.table(spelling, key=index)[:, 0]

    def _notable(self, numbers: np.ndarray) -> Notable:
        """The flags, which hold within the sentences `numbers`."""
        text, wanted = self.text, np.zeros(len(self.text.sentences), bool)
        wanted[numbers] = True
        used = np.flatnonzero(np.bincount(text.word[wanted[text.sentences.of_token]]))

        def flags(holds: Callable[[str], bool]) -> np.ndarray:
            table = np.zeros(len(self.spellings), bool)
            table[used] = list(map(holds, self.spellings[used]))
            return table.take(text.word)

        opens = flags(self._index.opens.__contains__) | np.roll(flags("-".__eq__), -1)
        is_odd = ((text.shape != LOWER) | ~flags(is_ordinary)) & flags(_may_be_name)
        return Notable(opens.tobytes(), is_odd.tobytes(), (~flags(is_read)).tobytes())

    def sentences(self, numbers: np.ndarray) -> Iterator["Sentence"]:
        """The sentences at `numbers`."""
        text, spans = self.text, self.text.sentences
        words, notable = self.spellings[text.word].tolist(), self._notable(numbers)
        shapes, gaps, starts, ends = (a.data for a in (text.shape, text.gap, text.start, text.end))
        columns = spans.review, spans.start, spans.end, spans.bounds, spans.bounds[1:]
        for n, start, end, first, stop in np.transpose([c[numbers] for c in columns]).tolist():
            place = n, text.reviews[n], (start, end), first, stop
            yield Sentence(*place, words, shapes, gaps, starts, ends, notable)


def _may_be_name(word: str) -> bool:
    return word[:1].isalnum() and word not in FUNCTION_WORDS


@dataclass
class Sentence:
    """The tokens from `first` up to `stop`. Positions are those of the whole page."""

    review: int
    text: str  # of the review
    span: tuple[int, int]
    first: int
    stop: int
    words: list[str]
    shapes: Sequence[int]
    gaps: Sequence[int]
    starts: Sequence[int]
    ends: Sequence[int]
    notable: Notable

    def where(self, flags: bytes) -> Iterator[int]:
        """The positions in the sentence that have one of the `notable` flags."""
        return compress(range(self.first, self.stop), flags[self.first : self.stop])

    def word(self, at: int) -> str:
        """The word at `at`, or "" outside the sentence."""
        return self.words[at] if self.first <= at < self.stop else ""

    def between(self, start: int, stop: int) -> list[str]:
        """The words from `start` up to `stop` that are in the sentence."""
        return self.words[max(start, self.first) : max(0, min(stop, self.stop))]

    def joins(self, at: int) -> bool:
        """Whether the token at `at` is a hyphen or & with no space on either side."""
        inside = self.first < at < self.stop - 1 and self.words[at] in ("-", "&")
        return inside and self.gaps[at] == self.gaps[at + 1] == JOINED

    def has_capital(self, at: int) -> bool:
        """Whether the token at `at` has a capital that may mean a name."""
        return self.first <= at < self.stop and self.shapes[at] != LOWER and self.cased

    def opens(self, at: int) -> bool:
        """Whether the token at `at` would have a capital in any case."""
        before = self.between(self.first, at)
        return self.word(at - 1) in (".", "!", "?", ":", "*") or not any(map(str.isalnum, before))

    def quote(self, start: int, stop: int) -> str:
        """The text of the tokens from `start` up to `stop`, on one line."""
        return " ".join(self.text[self.starts[start] : self.ends[stop - 1]].split())

    @cached_property
    def cased(self) -> bool:
        """False for a sentence in capitals or in Title Case, where even "The" and "Is" have one."""
        small = [
            self.shapes[at] != LOWER
            for at in range(self.first + 1, self.stop)
            if self.words[at] in FUNCTION_WORDS and self.words[at] != "i"
        ]
        return 2 * sum(small) <= len(small)
