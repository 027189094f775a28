"""The default rater: a probability for every level of every aspect."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from compare_ppl.errors import InputError
from compare_ppl.goodgrief import ordinal_fit
from compare_ppl.goodgrief.ordinal import COMMON
from compare_ppl.language.cleaning import clean
from compare_ppl.language.ngrams import Ngrams
from compare_ppl.limits import check_memory
from compare_ppl.progress import progress_bar
from compare_ppl.rating.base import Rater
from compare_ppl.rating.encoded import EncodedNgrams
from compare_ppl.rating.options import Seed, seed_from
from compare_ppl.rating.ranks import groups_of
from compare_ppl.readers.encoder.encoder import Encoder, embedder_of

_COPIES_OF_WEIGHTS = 40  # mostly the optimiser's memory
_BYTES_PER_ENTRY = 80  # the matrix by row and by column, and a training fold's copies


@dataclass(kw_only=True, eq=False, repr=False)
class OrdinalRater(Rater):
    """Ordered logistic ratings, with weights that the aspects share. Predicts the median.

    Args:
        prior_scale: The size of the weights' prior. None chooses it on held-out reviews.
        encoder: A pretrained model's name or folder, or an `Encoder`. Its vector of each text
            joins the words as features.
        scales: One scale for all aspects, such as "1-5", "0.5-5:0.5" or "poor<fair<good", or a
            dict with scales for some of them. The others are inferred from `y`.
        zero_is_unrated: Read a rating of 0, or a stray -1, as a blank.
        random_state: The seed of the folds and of any shuffling. None draws a new one.
        verbose: Show progress on standard error.
    """

    prior_scale: float | None = None
    encoder: Encoder | str | os.PathLike[str] | None = None
    random_state: Seed = 0
    verbose: bool = False

    _format_name = "ordinal"
    _model_type = ordinal_fit.Ordinal
    _rich_terms = True

    @property
    def prior_scale_(self) -> float:
        """The prior scale in use."""
        return float(self._model.prior_scale)

    def predict_proba(self, X: Any) -> list[np.ndarray] | np.ndarray:
        """For each aspect, probabilities ``[review, level]`` in the order of `levels_`.

        If `y` was a vector, that one array.
        """
        probabilities = self._probabilities(self._features_of(self._read(X)))
        return probabilities[0] if self._single else probabilities

    def predict_agreement(self, X: Any) -> np.ndarray:
        """For each review, the probability that its aspects all get the same rating.

        Where the scales differ, this is about the aspects on the commonest scale.
        """
        features = self._features_of(self._read(X))
        if len(self._agreeing) < 2:
            raise InputError("Agreement needs two or more aspects on one scale.")
        return self._model.unanimity(features, self._agreeing)

    @property
    def _agreeing(self) -> tuple[int, ...]:
        """The aspects on the commonest scale."""
        return max((group.aspects for group in groups_of(self._scales)), key=len, default=(0,))

    def _learn_features(self, texts: list[str]) -> tuple[Ngrams, sparse.csr_array]:
        ngrams, words = Ngrams.learn(texts, rich=self._rich_terms)
        if self.encoder is None:
            return ngrams, words
        encoder = self.encoder if isinstance(self.encoder, Encoder) else Encoder(self.encoder)
        model = embedder_of(encoder, ngrams.language)
        with progress_bar("encoding", len(texts), show=self.verbose) as advance:
            vectors = model.embed(list(map(clean, texts)), advance)
        encoded = EncodedNgrams(ngrams.terms, True, ngrams.language, model, vectors.mean(axis=0))
        return encoded, encoded.join(words, vectors, texts)

    def _fit(
        self, features: sparse.csr_array, ranks: np.ndarray
    ) -> tuple[ordinal_fit.Ordinal, np.ndarray]:
        if len(ranks) < 2:
            raise InputError("At least two rated reviews are needed, and there is one sample.")
        weights = sum(features.shape) * (COMMON + ranks.shape[1])
        check_memory(4 * _COPIES_OF_WEIGHTS * weights + _BYTES_PER_ENTRY * features.nnz, "Training")
        with progress_bar("fits", None, show=self.verbose) as advance:
            return ordinal_fit.fit(
                features,
                ranks,
                self._sizes,
                self._agreeing,
                prior_scale=self.prior_scale,
                seed=seed_from(self.random_state),
                advance=advance,
            )

    def _predict(self, features: sparse.csr_array, *, with_agreement: bool) -> np.ndarray:
        below = self._model.cumulative(features, with_agreement=with_agreement)
        return ordinal_fit.medians(below)

    def _probabilities(self, features: sparse.csr_array) -> list[np.ndarray]:
        by_level = np.diff(self._model.cumulative(features))
        return [by_level[:, aspect, :size] for aspect, size in enumerate(self._sizes)]

    def _phrase_weights(self) -> np.ndarray:
        return self._model.weights @ self._model.mix
