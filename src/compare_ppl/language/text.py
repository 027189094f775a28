"""Reviews, cleaned and cut into sentences, clauses and tokens: what every reader starts from.

    text = split_text(["Boils fast but the lid is stiff."], Vocabulary())
    text.clauses.texts()  # ["Boils fast", "but the lid is stiff."]

All is held in flat arrays, and the text of a clause is made only when it is asked for.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from compare_ppl.language.boundaries import find_boundaries
from compare_ppl.language.cleaning import clean
from compare_ppl.language.forms import Form, read_form
from compare_ppl.language.languages import ENGLISH
from compare_ppl.language.stream import JOINED, LINE, PARAGRAPH, REVIEW, SPACE, Stream
from compare_ppl.language.tokeniser import Cut
from compare_ppl.language.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class Spans:
    """Stretches of reviews, such as sentences, that between them hold each token once."""

    reviews: list[str]
    bounds: np.ndarray  # [span + 1], the position of each one's first token, and then the end
    review: np.ndarray  # [span]
    start: np.ndarray  # [span], in characters of the review
    end: np.ndarray  # [span]

    def __len__(self) -> int:
        return len(self.review)

    @cached_property
    def of_token(self) -> np.ndarray:
        """The span of each token."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.bounds))

    def total(self, per_token: np.ndarray) -> np.ndarray:
        """The sum of `per_token` over each span."""
        return np.add.reduceat(per_token, self.bounds[:-1], dtype=np.result_type(per_token, "i2"))

    def texts(self, rows: np.ndarray | None = None) -> list[str]:
        """The text of the spans at `rows`, or of all, each on one line."""
        chosen = slice(None) if rows is None else rows
        places = (column[chosen].tolist() for column in (self.review, self.start, self.end))
        texts = [self.reviews[review][a:b] for review, a, b in zip(*places, strict=True)]
        return [" ".join(t.split()) if "\n" in t or "  " in t or "\t" in t else t for t in texts]


@dataclass(frozen=True, eq=False)
class Text(Stream):
    """A batch of reviews in one language. A review with no token has no sentence and no clause."""

    reviews: list[str]  # cleaned
    start: np.ndarray  # [token], in characters of the review
    end: np.ndarray  # [token]
    sentences: Spans
    clauses: Spans

    @cached_property
    def sentence_of_clause(self) -> np.ndarray:
        """The sentence that each clause is part of."""
        return np.searchsorted(self.sentences.bounds, self.clauses.bounds[:-1], side="right") - 1

    @cached_property
    def form(self) -> Form:
        """Its headings, placeholders and tick boxes."""
        return read_form(self)

    def take(self, reviews: np.ndarray) -> "Text":
        """What `split_text` would give for these `reviews` alone, whose positions must ascend."""
        if len(reviews) == len(self.reviews):
            return self
        cleaned, number = [self.reviews[n] for n in reviews], np.full(len(self.reviews), -1, "i4")
        number[reviews] = np.arange(len(reviews))

        def spans(old: Spans) -> Spans:
            kept = number[old.review] >= 0
            bounds = np.append(0, np.cumsum(np.diff(old.bounds)[kept]))
            return Spans(cleaned, bounds, number[old.review[kept]], old.start[kept], old.end[kept])

        tokens = np.repeat(number[self.clauses.review] >= 0, np.diff(self.clauses.bounds))
        return replace(
            self,
            **{n: getattr(self, n)[tokens] for n in ("word", "shape", "gap", "start", "end")},
            reviews=cleaned,
            sentences=spans(self.sentences),
            clauses=spans(self.clauses),
        )

    def into(self, vocabulary: Vocabulary) -> "Text":
        """The same text, numbered by another `vocabulary`, as when it comes from a worker."""
        numbers = np.fromiter(map(vocabulary.number, self.vocabulary.words), np.int32)
        return replace(self, vocabulary=vocabulary, word=numbers[self.word])


def split_text(reviews: Iterable[str], vocabulary: Vocabulary, language: str = ENGLISH) -> Text:
    """Clean and cut a batch of `reviews`. A few thousand at a time is quickest."""
    cleaned = list(map(clean, reviews))
    joined = " ".join(cleaned)
    cut = vocabulary.cut(joined, english=language == ENGLISH)
    offsets = np.cumsum([0, *(len(review) + 1 for review in cleaned)], dtype=np.int32)
    review_bounds = np.searchsorted(cut.start, offsets)
    review = np.repeat(np.arange(len(cleaned), dtype=np.int32), np.diff(review_bounds))
    offset = offsets[review]
    gap = _gaps(joined, cut, review_bounds)

    def spans(first: np.ndarray) -> Spans:
        bounds = np.append(first, len(review))
        start, end = cut.outer_start[first], cut.outer_end[bounds[1:] - 1]
        return Spans(cleaned, bounds, review[first], start - offset[first], end - offset[first])

    word = cut.word.astype(np.intp)  # with which NumPy looks up tables twice as fast
    stream = vocabulary, language, word, cut.shape, gap
    sentences, clauses = map(spans, find_boundaries(Stream(*stream)))
    return Text(*stream, cleaned, cut.start - offset, cut.end - offset, sentences, clauses)


def _gaps(joined: str, cut: Cut, review_bounds: np.ndarray) -> np.ndarray:
    gap = np.full(len(cut.word) + 1, SPACE, np.int8)
    gap[1:-1][cut.outer_start[1:] == cut.outer_end[:-1]] = JOINED
    if "\n" in joined:
        line_ends = np.cumsum([len(line) + 1 for line in joined.split("\n")[:-1]], dtype=np.int32)
        following = np.searchsorted(cut.start, line_ends)
        gap[following] = LINE
        gap[following[1:][np.diff(following) == 0]] = PARAGRAPH
    gap[review_bounds] = REVIEW
    return gap[:-1]
