"""Many sentences, tokenised once and kept in batches so that no step needs much memory."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import numpy as np
from scipy import sparse

from compare_ppl.text.cues import Cues, find_cues
from compare_ppl.text.features import Entries, FeatureSet, join
from compare_ppl.text.mentions import fold
from compare_ppl.text.tokens import END, Tokens, Vocabulary, tokenize

type Extractor = Callable[[Tokens, Cues], Entries]

BATCH = 10_000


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
        self._batches = [(batch, find_cues(batch, own_words)) for batch in tokens]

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
        tokens = (Tokens(part, self.vocabulary) for part in np.split(word, cuts))
        sentences = [self.sentences[row] for row in rows.tolist()]
        return Passages(sentences, self.spans[rows], self.vocabulary, self.own_words, tokens)

    def sample(self, most: int) -> np.ndarray:
        """Up to `most` rows, spread evenly."""
        return np.linspace(0, len(self) - 1, min(most, len(self))).round().astype(int)

    def _each(self, extract: Extractor) -> Iterator[tuple[Entries, int]]:
        return ((extract(tokens, cues), len(tokens)) for tokens, cues in self._batches)

    def entries(self, extract: Extractor) -> Entries:
        """Every occurrence of a kind of feature."""
        return join(
            [
                entries._replace(sentence=entries.sentence + number * BATCH)
                for number, (entries, _) in enumerate(self._each(extract))
            ]
        )

    def matrix(self, extract: Extractor, features: FeatureSet) -> sparse.csr_array:
        """``[sentence, feature]``."""
        parts = [features.matrix(entries, rows) for entries, rows in self._each(extract)]
        return sparse.vstack(parts, format="csr")

    def score(self, extract: Extractor, features: FeatureSet, weights: np.ndarray) -> np.ndarray:
        """``matrix(extract, features) @ weights``."""
        return np.concatenate([features.score(e, weights, rows) for e, rows in self._each(extract)])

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
