"""A rater's features with an encoder: the words and word pairs, and then the review's vector."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from compare_ppl.language.cleaning import clean
from compare_ppl.language.ngrams import Ngrams
from compare_ppl.progress import Advance, silent
from compare_ppl.readers.encoder.encoder import Encoder, embedder_of
from compare_ppl.readers.encoder.model import Model
from compare_ppl.readers.encoder.network import unit

# The vector's length against that of the words. The prior is narrow for a feature that many
# reviews have, so at this length the two count about equally.
_LENGTH = 3.0


@dataclass(frozen=True, eq=False)
class EncodedNgrams:
    """Stands in for `Ngrams`, with more columns."""

    ngrams: Ngrams
    model: Model
    centre: np.ndarray  # of the training reviews' vectors

    @classmethod
    def learn(
        cls,
        ngrams: Ngrams,
        words: sparse.csr_array,
        texts: Sequence[str],
        encoder: Encoder,
        advance: Advance = silent,
    ) -> tuple["EncodedNgrams", sparse.csr_array]:
        """Extend `ngrams`, and the matrix of `words` that they make of `texts`."""
        model = embedder_of(encoder, ngrams.language)
        vectors = model.embed(list(map(clean, texts)), advance)
        encoded = cls(ngrams, model, vectors.mean(axis=0))
        return encoded, encoded._join(words, vectors, texts)

    @property
    def terms(self) -> tuple[str, ...]:
        return self.ngrams.terms

    @property
    def language(self) -> str:
        return self.ngrams.language

    def transform(self, texts: Sequence[str]) -> sparse.csr_array:
        """The matrix of `texts`. A blank text has an empty row."""
        vectors = self.model.embed(list(map(clean, texts)))
        return self._join(self.ngrams.transform(texts), vectors, texts)

    def phrases(self, texts: Sequence[str]) -> Iterator[dict[int, str]]:
        """As `Ngrams.phrases`. The vector's columns have the phrase "", which is never shown."""
        return (defaultdict(str, phrases) for phrases in self.ngrams.phrases(texts))

    def _join(
        self, words: sparse.csr_array, vectors: np.ndarray, texts: Sequence[str]
    ) -> sparse.csr_array:
        has_text = np.array([bool(clean(text)) for text in texts], bool)
        length = _LENGTH * np.sqrt(words.power(2).sum(axis=1) + 1) * has_text
        dense = (length[:, None] * unit(vectors - self.centre)).astype(np.float32)
        # A column for each sign, as the prior widens for features whose presence is telling.
        signed = (sparse.csr_array(np.maximum(side, 0)) for side in (dense, -dense))
        return sparse.hstack([words, *signed], format="csr")
