"""Many sentences, tokenised once and kept in batches so that no step needs much memory."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np
from scipy import sparse

from compare_ppl.language.mentions import fold
from compare_ppl.readers.comparisons.cues import Cues, find_cues
from compare_ppl.readers.comparisons.features import Entries, FeatureSet, join
from compare_ppl.readers.comparisons.tokens import END, Tokens, Vocabulary, tokenize

type Extractor = Callable[[Tokens, Cues], Entries]

BATCH = 10_000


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


class Passages:
    """Sentences with their mentions marked and their opinion words found.

    `spans` is as for `tokenize`. `own_words` add to the lexicon. `tokens` saves tokenising again.
    """

    def __init__(
        self,
        sentences: Sequence[str],
        spans: np.ndarray,
        vocabulary: Vocabulary,
        own_words: Mapping[str, float],
        tokens: Iterable[Tokens] | None = None,
    ) -> None:
        self.sentences, self.spans = sentences, spans
        self.vocabulary, self.own_words = vocabulary, own_words
        if tokens is None:
            parts = (slice(start, start + BATCH) for start in range(0, len(sentences), BATCH))
            tokens = (tokenize(list(map(fold, sentences[p])), spans[p], vocabulary) for p in parts)
        self._batches = _in_threads(lambda batch: (batch, find_cues(batch, own_words)), tokens)

    def __len__(self) -> int:
        return len(self.sentences)

    def take(self, rows: np.ndarray) -> "Passages":
        """The sentences at `rows`, which ascend."""
        if len(rows) == len(self):
            return self
        keep = np.zeros(len(self), bool)
        keep[rows] = True
        word = np.concatenate(
            [
                tokens.words_of(keep[number * BATCH : (number + 1) * BATCH])
                for number, (tokens, _) in enumerate(self._batches)
            ]
        )
        cuts = np.flatnonzero(word == END)[BATCH - 1 : -1 : BATCH] + 1
        spans = self.spans[rows]
        implicit = np.split(spans[:, 0] == spans[:, 1], range(BATCH, len(rows), BATCH))
        parts = zip(np.split(word, cuts), implicit, strict=True)
        tokens = (Tokens(part, self.vocabulary, unnamed) for part, unnamed in parts)
        sentences = [self.sentences[row] for row in rows.tolist()]
        return Passages(sentences, spans, self.vocabulary, self.own_words, tokens)

    def sample(self, most: int) -> np.ndarray:
        """Up to `most` rows, spread evenly."""
        return np.linspace(0, len(self) - 1, min(most, len(self))).round().astype(int)

    def _each[R](self, extract: Extractor, use: Callable[[Entries, int], R]) -> list[R]:
        return _in_threads(lambda batch: use(extract(*batch), len(batch[0])), self._batches)

    def entries(self, extract: Extractor) -> Entries:
        """Every occurrence of a kind of feature."""
        parts = enumerate(self._each(extract, lambda entries, _: entries))
        return join([part._replace(sentence=part.sentence + n * BATCH) for n, part in parts])

    def matrix(self, extract: Extractor, features: FeatureSet) -> sparse.csr_array:
        """``[sentence, feature]``."""
        return sparse.vstack(self._each(extract, features.matrix), format="csr")

    def score(self, extract: Extractor, features: FeatureSet, weights: np.ndarray) -> np.ndarray:
        """``matrix(extract, features) @ weights``."""
        return np.concatenate(self._each(extract, lambda e, rows: features.score(e, weights, rows)))

    def lean(self, more_words: Mapping[str, float] | None = None) -> np.ndarray:
        """The lexicon's lean towards #1, read again with `more_words` if there are any."""
        if not more_words:
            return np.concatenate([cues.lean for _, cues in self._batches])
        words = {**self.own_words, **more_words}
        return np.concatenate([find_cues(tokens, words).lean for tokens, _ in self._batches])

    def mentions(self) -> tuple[list[str], list[str]]:
        """The text of each sentence's earlier and later mention."""
        rows = list(zip(self.sentences, self.spans.tolist(), strict=True))
        return [s[a:b] for s, (a, b, _, _) in rows], [s[c:d] for s, (_, _, c, d) in rows]
