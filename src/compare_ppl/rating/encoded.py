"""A rater's features with an encoder: the words and word pairs, and then the review's vector."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from compare_ppl.language.cleaning import clean
from compare_ppl.language.ngrams import Ngrams
from compare_ppl.language.vectors import unit
from compare_ppl.readers.encoder.model import Model

# The vector's length against that of the words. The prior is narrow for a feature that many
# reviews have, so at this length the two count about equally.
_LENGTH = 3.0


@dataclass(frozen=True, eq=False)
class EncodedNgrams(Ngrams):
    """`Ngrams` with more columns."""

    model: Model
    centre: np.ndarray  # of the training reviews' vectors

    def transform(self, texts: Sequence[str]) -> sparse.csr_array:
        """The matrix of `texts`. A blank text has an empty row."""
        vectors = self.model.embed(list(map(clean, texts)))
        return self.join(super().transform(texts), vectors, texts)

    def phrases(self, texts: Sequence[str]) -> Iterator[dict[int, str]]:
        """As `Ngrams.phrases`. The vector's columns have the phrase "", which is never shown."""
        return map(partial(defaultdict, str), super().phrases(texts))

    def join(
        self, words: sparse.csr_array, vectors: np.ndarray, texts: Sequence[str]
    ) -> sparse.csr_array:
        """The matrix of `texts`, from that of their `words` and from their `vectors`."""
        has_text = np.array([bool(clean(text)) for text in texts], bool)
        length = _LENGTH * np.sqrt(words.power(2).sum(axis=1) + 1) * has_text
        dense = (length[:, None] * unit(vectors - self.centre)).astype(np.float32)
        # A column for each sign, as the prior widens for features whose presence is telling.
        signed = (sparse.csr_array(np.maximum(side, 0)) for side in (dense, -dense))
        return sparse.hstack([words, *signed], format="csr")
