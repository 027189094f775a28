"""A batch of text as plain lists, for the rules that go through a sentence word by word."""

from dataclasses import dataclass
from functools import cached_property

from compare_ppl.language.names import name_key
from compare_ppl.language.stream import JOINED
from compare_ppl.language.text import Text
from compare_ppl.language.tokeniser import LOWER
from compare_ppl.language.words import FUNCTION_WORDS
from compare_ppl.readers.extraction.forms import NameIndex


class Page:
    """The tokens of `text`. Each word is folded as names are, and a misspelt name is mended."""

    def __init__(self, text: Text, index: NameIndex) -> None:
        def spelling(word: str) -> list[object]:  # with None, so that the table holds objects
            plain = word if not word[0].isalnum() or "'" in word else name_key(word)
            return [index.respelt(plain), None]

        self.text = text
        self.spellings = text.vocabulary.table(spelling, key=index)[:, 0]

    @cached_property
    def columns(self) -> tuple[list[str], list[int], list[int], list[int], list[int]]:
        """Each token's word, shape, gap, start and end."""
        text = self.text
        numbers = (column.tolist() for column in (text.shape, text.gap, text.start, text.end))
        return self.spellings[text.word].tolist(), *numbers

    def sentence(self, number: int) -> "Sentence":
        spans = self.text.sentences
        review, (first, stop) = (
            int(spans.review[number]),
            spans.bounds[number : number + 2].tolist(),
        )
        span = int(spans.start[number]), int(spans.end[number])
        return Sentence(review, self.text.reviews[review], span, first, stop, *self.columns)


@dataclass
class Sentence:
    """The tokens from `first` up to `stop`. Positions are those of the whole page."""

    review: int
    text: str  # of the review
    span: tuple[int, int]
    first: int
    stop: int
    words: list[str]
    shapes: list[int]
    gaps: list[int]
    starts: list[int]
    ends: list[int]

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
