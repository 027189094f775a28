"""Comparative sentences, parsed once and held as flat arrays, so that no step loops over words."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import islice
from typing import Self

import numpy as np

from compare_ppl.language.mentions import fold
from compare_ppl.language.tokeniser import is_word
from compare_ppl.language.vocabulary import MARKS, Vocabulary
from compare_ppl.readers.comparisons.cues import CUE, SENTENCE, Bearing, weigh
from compare_ppl.readers.comparisons.judgements import find_judgements
from compare_ppl.readers.comparisons.settings import ComparisonSettings
from compare_ppl.readers.comparisons.syntax import EARLIER, END, Syntax

BATCH = 10_000

_CONTROL = re.compile("[\x01\x02\x03]")


@lru_cache(maxsize=1 << 16)
def is_read(word: str) -> bool:
    """Whether the grammar looks at `word`. Most symbols mean nothing to it."""
    return is_word(word) or word[:1] in "\x01\x02\x03',;:.?!()<>$£€—"


def _in_threads[T, R](work: Callable[[T], R], batches: Iterable[T]) -> list[R]:
    """`work` on each batch. NumPy frees the interpreter for half of it, so two threads suffice.

    The first batch goes alone. It numbers the words that the rules ask for, which keeps the
    vocabulary's order independent of the threads.
    """
    rest, pool = iter(batches), ThreadPoolExecutor(2)
    try:
        return [*map(work, islice(rest, 1)), *pool.map(work, rest)]
    finally:
        pool.shutdown(cancel_futures=True)  # so that Ctrl-C does not wait for every batch


def _cut(sentences: Sequence[str], spans: np.ndarray, vocabulary: Vocabulary) -> np.ndarray:
    folded = list(map(fold, sentences))
    if any(map("".join(folded).__contains__, MARKS)):
        folded = [_CONTROL.sub(" ", sentence) for sentence in folded]
    marked = [
        f"{text[:a]} \x01 {text[b:c]} \x02 {text[d:]} \x03"
        for text, a, b, c, d in zip(folded, *spans.T.tolist(), strict=True)
    ]
    # The underscore keeps "'s" a contraction where a mark or a space has cut it from its word.
    word = vocabulary.cut(" ".join(marked).replace(" - ", " — ").replace(" '", " _'")).word
    return word[vocabulary.table(is_read)[word]]


def _ranges(bounds: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The numbers from ``bounds[row]`` up to the next bound, for each of `rows` in turn."""
    sizes = bounds[rows + 1] - bounds[rows]
    return np.repeat(bounds[rows + 1] - np.cumsum(sizes), sizes) + np.arange(sizes.sum())


@dataclass(frozen=True, eq=False)
class Passages:
    """Sentences, each with a mark for #1, then one for #2, and closed by `END`."""

    vocabulary: Vocabulary
    word: np.ndarray  # [token]
    negated: np.ndarray  # [token]
    cues: np.ndarray  # [cue], of `CUE`
    facts: np.ndarray  # [sentence], of `SENTENCE`

    @classmethod
    def read(
        cls,
        sentences: Sequence[str],
        spans: np.ndarray,
        own_words: Mapping[str, float] | None = None,
        settings: ComparisonSettings | None = None,
        known: Sequence[str] = MARKS,
    ) -> Self:
        """Cut and parse. `own_words` add to the lexicon, and `known` words keep their numbers.

        `spans` is ``[sentence, 4]``: the start and end of the earlier mention, then of the later.
        """
        vocabulary, words, chosen = (
            Vocabulary(known),
            own_words or {},
            settings or ComparisonSettings(),
        )
        parts = (slice(start, start + BATCH) for start in range(0, len(sentences), BATCH))
        cut = (_cut(sentences[part], spans[part], vocabulary) for part in parts)
        parsed = _in_threads(lambda word: cls._parsed(vocabulary, word, words, chosen), cut)
        return cls.join(parsed, vocabulary)

    @classmethod
    def _parsed(
        cls,
        vocabulary: Vocabulary,
        word: np.ndarray,
        own_words: Mapping[str, float],
        settings: ComparisonSettings,
    ) -> Self:
        found = find_judgements(syntax := Syntax(word, vocabulary, own_words, settings))
        marks = np.flatnonzero(word <= END).reshape(-1, 3)
        row = np.searchsorted(marks[:, END], found.position)
        side = np.where((word[found.mark] == EARLIER) != found.against, 1, -1)
        offset = found.position - np.append(0, marks[:, END] + 1)[row]
        bearing = Bearing(row, np.arange(len(row)), side, found.reach, offset)
        return cls(vocabulary, word, syntax.negated, *weigh(syntax, found, bearing, marks[:, :END]))

    def numbered_as(self, known: Sequence[str]) -> Self:
        """The same sentences, in a vocabulary in which the `known` words keep their numbers."""
        vocabulary = Vocabulary(known)
        numbers = np.array([*map(vocabulary.number, self.vocabulary.words)], np.int32)
        return replace(self, vocabulary=vocabulary, word=numbers[self.word])

    @classmethod
    def join(cls, parts: Sequence[Self], vocabulary: Vocabulary | None = None) -> Self:
        """The `parts` as one. Unless they share a `vocabulary`, their words are sorted into one."""
        words = [part.word for part in parts]
        if vocabulary is None:
            used = {part.vocabulary.words[n] for part in parts for n in np.unique(part.word)}
            vocabulary = Vocabulary([*MARKS, *sorted(used.difference(MARKS))])
            numbers = (np.array([*map(vocabulary.find, p.vocabulary.words)], "i4") for p in parts)
            words = list(map(np.take, numbers, words))
        return cls(
            vocabulary,
            np.concatenate([np.zeros(0, np.int32), *words]),
            np.concatenate([np.zeros(0, bool), *(part.negated for part in parts)]),
            np.concatenate([np.zeros(0, CUE), *(part.cues for part in parts)]),
            np.concatenate([np.zeros(0, SENTENCE), *(part.facts for part in parts)]),
        )

    def __len__(self) -> int:
        return len(self.facts)

    @cached_property
    def bounds(self) -> np.ndarray:
        """The position of each sentence's first token, and then the end."""
        return np.append(0, np.flatnonzero(self.word == END) + 1)

    @cached_property
    def _cue_bounds(self) -> np.ndarray:
        return np.append(0, np.cumsum(self.facts["cues"]))

    @cached_property
    def sentence(self) -> np.ndarray:
        """The sentence of each token."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.bounds))

    @cached_property
    def region(self) -> np.ndarray:
        """For each token: 0 before the mentions, 1 between, 2 after. A mark closes its region."""
        lengths = np.diff(np.flatnonzero(self.word <= END), prepend=-1)
        return np.repeat(np.tile(np.arange(3, dtype=np.int8), len(self)), lengths)

    @cached_property
    def position(self) -> np.ndarray:
        """The token of each cue."""
        return np.repeat(self.bounds[:-1], self.facts["cues"]) + self.cues["offset"]

    def take(self, rows: np.ndarray) -> Self:
        """The sentences at `rows`."""
        tokens, cues = _ranges(self.bounds, rows), _ranges(self._cue_bounds, rows)
        arrays = self.word[tokens], self.negated[tokens], self.cues[cues], self.facts[rows]
        return type(self)(self.vocabulary, *arrays)

    def sample(self, most: int) -> np.ndarray:
        """Up to `most` rows, spread evenly."""
        return np.linspace(0, len(self) - 1, min(most, len(self))).round().astype(int)

    def each[R](self, work: Callable[[Self], R]) -> list[R]:
        """`work` on each batch, so that no step needs much memory."""
        batches = np.split(np.arange(len(self)), range(BATCH, len(self), BATCH))
        return _in_threads(lambda rows: work(self.take(rows)), batches)

    def lean_with(self, own_words: Mapping[str, float], settings: ComparisonSettings) -> np.ndarray:
        """Each sentence's lean, when it is parsed again with other `own_words`."""
        parts = self.each(
            lambda part: self._parsed(self.vocabulary, part.word, own_words, settings)
        )
        return np.concatenate([part.facts["lean"] for part in parts])
