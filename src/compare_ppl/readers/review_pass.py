"""One pass over reviews, which cuts each into words once, for its opinions and its comparisons."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from compare_ppl.language.languages import ENGLISH
from compare_ppl.language.vocabulary import Vocabulary
from compare_ppl.progress import Advance, silent
from compare_ppl.readers.extraction.finder import LONGEST_SENTENCE, Finder, Found, Row
from compare_ppl.readers.extraction.pairs import Reason
from compare_ppl.readers.opinions.reader import BATCH, Cut, OpinionReader
from compare_ppl.readers.opinions.result import Opinions
from compare_ppl.readers.opinions.sample import Sample
from compare_ppl.readers.workers import Workers

MOST_WORDS = 300_000
"""How many new words a vocabulary, which is only a cache of them, may gather."""

_MOST_AT_ONCE = 16_000_000  # characters that are read as one batch, around the sample


@dataclass
class BatchReader:
    """All that a worker does with a batch. Without a `finder`, no comparison is sought."""

    reader: OpinionReader
    finder: Finder | None
    reads_opinions: bool = True

    def __call__(
        self, texts: Sequence[str], owners: Sequence[str], cut: Sequence[Cut] = ()
    ) -> tuple[Opinions | None, Found]:
        """Read `texts`, of which some may be `cut` already."""
        self._forget_words()
        taken = {row for rows, _ in cut for row in rows.tolist()}
        codes, rest = self.reader.cut([t * (n not in taken) for n, t in enumerate(texts)], owners)
        for rows, names in cut:
            codes[rows] = names.text.language
        cut = [*cut, *rest]
        opinions = self.reader.read_cut(codes, cut) if self.reads_opinions else None
        if self.finder is None:
            return opinions, Found.of()
        english = [(rows, names) for rows, names in cut if names.text.language == ENGLISH]
        others = [
            Row(n, Reason.LANGUAGE if codes[n] else Reason.EMPTY, owners[n], "", text)
            for n in np.flatnonzero(codes != ENGLISH).tolist()
            for text in [texts[n][:LONGEST_SENTENCE].strip()]
        ]
        found = [Found.of(others), *(self.finder(names) for _, names in english)]
        return opinions, Found.join(found, [np.arange(len(texts)), *(rows for rows, _ in english)])

    def _forget_words(self) -> None:
        fresh = {
            code: replace(own, vocabulary=Vocabulary(own.vocabulary.words[: own.known_words]))
            for code, own in self.reader.readers.items()
            if len(own.vocabulary) > own.known_words + MOST_WORDS
        }
        self.reader = replace(self.reader, readers=self.reader.readers | fresh)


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


def _cut_already(sample: Sample, texts: Sequence[str], reader: OpinionReader) -> Iterator[Cut]:
    """The sample's text, without the reviews that have since been blanked."""
    for code, part in sample.parts.items():
        kept = np.flatnonzero([bool(texts[row].strip()) for row in part.rows])
        if len(kept) == len(part.rows) > 0:
            yield part.rows, part.mentions
        elif len(kept):
            owners = [part.products[n] for n in kept]
            yield part.rows[kept], reader.readers[code].names.find(part.text.take(kept), owners)


def read_all(
    task: BatchReader,
    texts: Sequence[str],
    owners: Sequence[str],
    workers: Workers,
    sample: Sample | None = None,
    advance: Advance = silent,
) -> tuple[Opinions | None, Found]:
    """Read every review.

    A `sample` of these same reviews is read as it stands, unless other processes do the reading.
    """
    characters, detector = sum(map(len, texts)), task.finder and task.finder.detector
    workers = workers.for_text(characters)
    if detector and detector.uses_encoder:
        workers = replace(workers, count=1)  # it uses every core by itself
    starts = range(0, max(len(texts), 1), BATCH)
    batches: list[tuple[Any, ...]] = [(texts[n : n + BATCH], owners[n : n + BATCH]) for n in starts]
    if sample and workers.is_this_process and characters < _MOST_AT_ONCE:
        batches = [(texts, owners, list(_cut_already(sample, texts, task.reader)))]
    pile, found, reviews = _Pile(), [], []
    with closing(workers.map(task, batches)) as results:
        for number, (opinions, batch) in enumerate(results):
            if opinions is not None:
                pile.add(opinions)
            found.append(batch)
            reviews.append(starts[number] + np.arange(len(batches[number][0])))
            advance(len(reviews[-1]))
    return pile.whole() if task.reads_opinions else None, Found.join(found, reviews)
