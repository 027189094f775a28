"""One pass over reviews in memory, for their comparisons and their opinions."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from compare_ppl.language.languages import ENGLISH
from compare_ppl.language.text import split_text
from compare_ppl.language.vocabulary import Vocabulary
from compare_ppl.progress import progress_bar
from compare_ppl.readers.extraction.extraction import Extraction, extraction_of
from compare_ppl.readers.extraction.job import ExtractionJob
from compare_ppl.readers.extraction.reader import MOST_WORDS, Batch, Reader
from compare_ppl.readers.extraction.survey import Reviews
from compare_ppl.readers.extraction.wanted import wanted_things
from compare_ppl.readers.opinions.reader import OpinionReader
from compare_ppl.readers.opinions.result import Opinions, Unread
from compare_ppl.readers.workers import Workers


@dataclass(frozen=True, eq=False)
class Findings:
    """What the readers made of some reviews.

    Attributes:
        extraction: the comparisons, of which there may be none.
        opinions: None if none were sought.
        words: what the reviews teach about wanted things, as own words for `Passages`.
    """

    extraction: Extraction
    opinions: Opinions | None
    words: dict[str, float]


@dataclass
class BatchReader:
    """All that a worker does with a batch. Either reader may be left out."""

    comparisons: Reader | None
    opinions: OpinionReader | None

    def __call__(self, texts: list[str], owners: list[str]) -> tuple[Batch, Opinions | None]:
        if self.opinions is None:
            return self.comparisons(texts, owners) if self.comparisons else Batch(), None
        reader = self.opinions = _with_bounded_vocabularies(self.opinions)
        if self.comparisons is None:
            return Batch(), reader.read(texts, owners)
        if reader.languages.main[0] == ENGLISH:
            batch, opinions = _read_together(self.comparisons, reader, texts, owners)
        else:
            batch, opinions = self.comparisons(texts, owners), reader.read(texts, owners)
        return replace(batch, about_rivals=[]), _without_rivals(opinions, batch.about_rivals)


def _read_together(
    comparisons: Reader, reader: OpinionReader, texts: list[str], owners: list[str]
) -> tuple[Batch, Opinions]:
    """What each reader gives by itself, with English cleaned, cut and recognised only once."""
    english = reader.readers[ENGLISH]
    text = split_text(texts, english.vocabulary)
    codes = reader.languages.detect_cut(text)
    own, rest = np.flatnonzero(codes == ENGLISH), np.flatnonzero(codes != ENGLISH)
    parts = [reader.read([texts[n] for n in rest], [owners[n] for n in rest])]
    if len(own):
        parts.append(english.read(text.take(own), [owners[n] for n in own]))
    return comparisons.read(text, owners, codes), Opinions.join(parts, np.append(rest, own))


def _with_bounded_vocabularies(reader: OpinionReader) -> OpinionReader:
    """`reader`, without the words that it has met since it learned, once they are many."""
    fresh = {
        code: replace(own, vocabulary=Vocabulary(own.vocabulary.words[: own.known_words]))
        for code, own in reader.readers.items()
        if len(own.vocabulary) > own.known_words + MOST_WORDS
    }
    return replace(reader, readers=reader.readers | fresh)


def _without_rivals(opinions: Opinions, about_rivals: list[tuple[int, int, int]]) -> Opinions:
    """`opinions`, with every clause that overlaps one of `Batch.about_rivals` marked so."""
    spans = np.array(about_rivals, np.int64).reshape(-1, 3)

    def place(review: np.ndarray, offset: np.ndarray) -> np.ndarray:
        return review.astype(np.int64) << 32 | offset

    starts, ends = (np.sort(place(spans[:, 0], spans[:, side])) for side in (1, 2))
    begun = np.searchsorted(starts, place(opinions.review, opinions.end))
    own = begun == np.searchsorted(ends, place(opinions.review, opinions.start), "right")
    own = (own | opinions.is_labelled) & ~opinions.about_rival
    silent = np.bincount(opinions.review, own, len(opinions.unread)) == 0
    no_opinion = np.int8(Unread.NO_OPINION)
    return replace(
        opinions,
        about_rival=~own,
        **{name: getattr(opinions, name) * own for name in ("p_opinion", "tone", "quotable")},
        review_tone=np.where(silent, np.nan, opinions.review_tone),
        unread=np.where(silent & (opinions.unread == Unread.READ), no_opinion, opinions.unread),
    )


class _Pile:
    """`Opinions.join`, a batch at a time, so that the clauses are never held twice."""

    def __init__(self) -> None:
        self._first: dict[str, np.ndarray] = {}
        self._bytes: dict[str, bytearray] = {}
        self._lengths: dict[str, int] = {}

    def add(self, batch: Opinions) -> None:
        shifted = replace(batch, review=batch.review + self._lengths.get("unread", 0))
        for name, array in vars(shifted).items():
            kind = self._first.setdefault(name, array).dtype
            self._bytes.setdefault(name, bytearray()).extend(array.astype(kind).tobytes())
            self._lengths[name] = self._lengths.get(name, 0) + len(array)

    def whole(self) -> Opinions:
        arrays = {
            name: np.ndarray((self._lengths[name], *like.shape[1:]), like.dtype, self._bytes[name])
            for name, like in self._first.items()
        }
        return Opinions(**arrays)


def read_batches(
    batches: Sequence[Reviews],
    job: ExtractionJob,
    reader: OpinionReader | None,
    workers: Workers,
    *,
    compare: bool = True,
    has_encoder: bool = False,
    progress: bool = False,
) -> Findings:
    """Read the comparisons of `job`, if asked to `compare`, and the opinions of any `reader`."""
    is_read, pile = compare or reader is not None, _Pile()
    tasks = (
        ((others, owners := [job.names[value] for value in products]), (texts, owners))
        for others, texts, products in batches
    )
    results = workers.map(
        BatchReader(job.reader if compare else None, reader),
        tasks,
        characters=is_read * sum(sum(map(len, batch.texts)) for batch in batches),
        is_threaded=has_encoder or job.has_encoder,
    )

    def pieces() -> Iterator[pd.DataFrame]:
        total = job.survey.reviews
        with progress_bar("reading reviews", total, show=progress and is_read) as advance:
            for (others, owners), (batch, opinions) in results:
                if opinions is not None:
                    pile.add(opinions)
                yield job.table(others, owners, batch)
                advance(len(owners))

    with closing(results):
        extraction = extraction_of(job, pieces())
    words = wanted_things(job.sample) if len(extraction.comparisons) else {}
    return Findings(extraction, pile.whole() if reader else None, words)
