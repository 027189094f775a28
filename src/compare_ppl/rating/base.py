"""What all raters share: scikit-learn's conventions, from texts and stars to arrays and back."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from compare_ppl.errors import InputError, warn
from compare_ppl.files import find_column, require_column
from compare_ppl.files.columns import source_of
from compare_ppl.files.scales import Declared, RatingScale
from compare_ppl.files.stars import read_stars
from compare_ppl.files.storage import FilePath, save_archive
from compare_ppl.goodgrief import UNRATED
from compare_ppl.goodgrief.copies import repeats_a_few
from compare_ppl.goodgrief.loss import aspect_losses, median_ranks
from compare_ppl.language.languages import UNSPACED, language_name
from compare_ppl.language.ngrams import Ngrams
from compare_ppl.limits import check_memory
from compare_ppl.rating.encoded import EncodedNgrams
from compare_ppl.rating.explanations import strongest_phrases
from compare_ppl.rating.inputs import ratings_table, texts_or_matrix
from compare_ppl.rating.options import check_option
from compare_ppl.rating.ranks import aspect_columns, read_ranks
from compare_ppl.rating.released_terms import ReleasedNgrams
from compare_ppl.readers.encoder.model import Model

KIND, VERSION = "rater", 2
"""What a saved rater's file calls itself."""

_BYTES_PER_CHARACTER = 60  # at the peak of a fit: the terms seen, their counts and the matrices
_FEW_REVIEWS = 50


@dataclass(kw_only=True, eq=False, repr=False)
class Rater(BaseEstimator, ABC):
    """Predicts a rating per aspect from a review.

    `X` is a list of texts, or a matrix of phrase counts or weights with one row per review. `y` is
    a table or an array with one column per aspect, in which a blank or NaN is "not rated".

    Attributes:
        aspects_: The aspects' names, in the order of `predict`'s columns.
        levels_: For each aspect, the levels of its scale.
        summary_: For each aspect, its scale and number of ratings; the mean error in stars on the
            reviews that `fit` held out (NaN if none); and that of always guessing the median.
    """

    _format_name: ClassVar[str]  # in saved files
    _model_type: ClassVar[Any]  # a named tuple of arrays
    _rich_terms: ClassVar[bool] = False

    scales: Declared = None
    zero_is_unrated: bool = False

    @abstractmethod
    def _fit(self, features: sparse.csr_array, ranks: np.ndarray) -> tuple[Any, np.ndarray]:
        """The fitted `_model_type`, and each aspect's rank loss on held-out reviews, or NaN."""

    @abstractmethod
    def _predict(self, features: sparse.csr_array, *, with_agreement: bool) -> np.ndarray:
        """Ranks ``[review, aspect]``, with or without what the text says about agreement."""

    @abstractmethod
    def _phrase_weights(self) -> np.ndarray:
        """``[feature, aspect]``: how much a feature raises each aspect, up to a factor per row."""

    def _learn_features(self, texts: list[str]) -> tuple[Ngrams, sparse.csr_array]:
        """What turns texts into features, and the features of these."""
        return Ngrams.learn(texts, rich=self._rich_terms)

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from reviews `X` and their ratings `y`."""
        for name, value in self.get_params().items():
            check_option(name, value)
        self.__dict__.pop("_model", None)  # a fit that fails from here on leaves no mix of two
        reviews = texts_or_matrix(X, self, reset=True)
        count = len(reviews) if isinstance(reviews, list) else reviews.shape[0]
        table, single = ratings_table(y, count)
        ranks, scales = read_ranks(table, self.scales, self.zero_is_unrated, reviews)
        rows, source = np.flatnonzero((ranks != UNRATED).any(axis=1)), source_of(table)
        if len(rows) < len(ranks):
            unrated = f"{len(ranks) - len(rows):,} of {len(ranks):,} reviews rate no aspect"
            warn(f"{source}: {unrated}, and are left out of training.")
        if len(rows) < _FEW_REVIEWS:
            warn(f"{source}: with {len(rows)} rated reviews, predictions will be rough. Add more.")

        ngrams: Ngrams | ReleasedNgrams | None = None
        if isinstance(reviews, list):
            texts = [reviews[row] for row in rows]
            check_memory(_BYTES_PER_CHARACTER * sum(map(len, texts)), f"Learning from {source}")
            ngrams, features = self._learn_features(texts)
            if ngrams.language in UNSPACED:
                warn(
                    f"{source}: the text is in {language_name(ngrams.language)}, which has no "
                    "spaces between words, so little can be learned. Split it into words first."
                )
        elif getattr(self, "encoder", None) is not None:
            raise InputError("An encoder reads texts, but X is a matrix. Leave the encoder out.")
        else:
            features = reviews[rows]
        if not features.nnz:
            raise InputError(
                f"{source}: no two rated reviews share a word, so there is nothing to learn. "
                "Check that the right column holds the text, or add reviews."
            )

        self.aspects_ = aspect_columns(table)
        self._scales, self._ngrams, self._single = scales, ngrams, single
        self._features = features.shape[1]
        self._text_column = name if isinstance(name := getattr(X, "name", None), str) else None
        self._model, held_out = self._fit(features, ranks[rows])
        if not np.isnan(held_out).all() and repeats_a_few(features):
            warn(f"{source}: most reviews are copies of a few, so the held-out error is too low.")
        without_text = aspect_losses(median_ranks(ranks), ranks)
        self._figures = np.stack([(ranks != UNRATED).sum(axis=0), held_out, without_text])
        return self

    @property
    def levels_(self) -> list[np.ndarray]:
        return [scale.levels for scale in self._scales]

    @property
    def summary_(self) -> pd.DataFrame:
        ratings, held_out, without_text = self._figures
        steps = [scale.step for scale in self._scales]
        columns = {
            "scale": [str(scale) for scale in self._scales],
            "ratings": ratings.astype(int),
            "held_out_error": held_out * steps,
            "error_without_text": without_text * steps,
        }
        return pd.DataFrame(columns, index=self.aspects_)

    def predict(self, X: Any) -> np.ndarray:
        """Ratings ``[review, aspect]``, or ``[review]`` if `y` was a vector."""
        stars = self._stars(self._predict(self._features_of(self._read(X)), with_agreement=True))
        return stars[:, 0] if self._single else stars

    def score(self, X: Any, y: Any) -> float:
        """Minus the rank loss, so that higher is better.

        The rank loss is the mean over aspects of the mean distance between the predicted and the
        given rating, in levels of the aspect's scale. Blank ratings are skipped.
        """
        predicted = self.predict(X).reshape(-1, len(self.aspects_))
        table, _ = ratings_table(y, len(predicted))
        columns = aspect_columns(table)
        if len(columns) != len(self.aspects_) or any(find_column(table, a) for a in self.aspects_):
            columns = [require_column(table, aspect) for aspect in self.aspects_]
        given = [
            read_stars(table, column, scale.words, self.zero_is_unrated)[0]
            for column, scale in zip(columns, self._scales, strict=True)
        ]
        errors = np.abs(predicted - np.column_stack(given)) / [each.step for each in self._scales]
        if np.isnan(errors).all():
            raise InputError("y holds no rating to score against.")
        return -float(pd.DataFrame(errors).mean().mean())

    def explain(self, X: Any, *, phrases: int = 3) -> pd.DataFrame:
        """Why each review got each rating: one row per review and aspect.

        The columns are `review` (its position), `aspect`, `predicted`; `raised_by` and
        `lowered_by`, lists of up to `phrases` phrases, strongest first (column numbers, for a
        matrix); `alone`, the rating without the agreement or meta-model; and `overruled`, whether
        those two ratings differ.
        """
        check_option("phrases", phrases)
        reviews = self._read(X)
        features = self._features_of(reviews)
        predicted = self._stars(self._predict(features, with_agreement=True))
        alone = self._stars(self._predict(features, with_agreement=False))
        names = None
        if isinstance(reviews, list) and self._ngrams is not None:
            names = self._ngrams.phrases(reviews)
        raised, lowered = strongest_phrases(features, self._phrase_weights(), names, phrases)
        return pd.DataFrame(
            {
                "review": np.repeat(np.arange(len(predicted)), len(self.aspects_)),
                "aspect": self.aspects_ * len(predicted),
                "predicted": predicted.ravel(),
                "raised_by": raised,
                "lowered_by": lowered,
                "alone": alone.ravel(),
                "overruled": (predicted != alone).ravel(),
            }
        )

    def save(self, path: FilePath) -> None:
        """Write the rater as JSON and arrays, for `load_rater`."""
        check_is_fitted(self)
        options = self.get_params()
        if isinstance(options.get("random_state"), np.random.RandomState | np.random.Generator):
            options["random_state"] = None
        if isinstance(self.scales, Mapping):
            options["scales"] = {str(name): scale for name, scale in self.scales.items()}
        meta = {
            "rater": self._format_name,
            "options": options,
            "aspects": self.aspects_,
            "scales": [str(scale) for scale in self._scales],
            "single": self._single,
            "features": self._features,
            "terms": None if self._ngrams is None else self._ngrams.terms,
            "language": None if self._ngrams is None else self._ngrams.language,
            "text_column": self._text_column,
            "feature_names": list(getattr(self, "feature_names_in_", ())),
        }
        arrays = self._model._asdict() | {"figures": self._figures}
        if isinstance(self._ngrams, EncodedNgrams):
            options["encoder"] = self._ngrams.model.name
            arrays["usual_vector"] = self._ngrams.centre
            meta["encoder_prefix"] = self._ngrams.model.prefix
        save_archive(path, KIND, VERSION, meta, arrays)

    @classmethod
    def _restore(cls, meta: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Self:
        """The inverse of `save`."""
        rater = cls(**meta["options"])
        rater.aspects_ = list(meta["aspects"])
        rater._scales = [RatingScale.parse(text) for text in meta["scales"]]
        rater._single, rater._features = meta["single"], meta["features"]
        terms, language = meta["terms"], meta.get("language")
        if terms is None:
            rater._ngrams, rater.n_features_in_ = None, rater._features
        elif language is None:  # first saved in format 1
            rater._ngrams = ReleasedNgrams(tuple(terms), cls._rich_terms)
        elif name := meta["options"].get("encoder"):
            model = Model(name, None)
            model.prefix = meta.get("encoder_prefix", "")  # the first raters learned with none
            centre = arrays["usual_vector"]
            rater._ngrams = EncodedNgrams(tuple(terms), True, language, model, centre)
        else:
            rater._ngrams = Ngrams(tuple(terms), cls._rich_terms, language)
        rater._text_column = meta["text_column"]
        if names := meta.get("feature_names"):
            rater.feature_names_in_ = np.array(names, object)
        rater._figures = arrays["figures"]
        rater._model = cls._model_type._make(arrays[name] for name in cls._model_type._fields)
        return rater

    @property
    def _sizes(self) -> np.ndarray:
        return np.array([scale.size for scale in self._scales])

    def _read(self, X: Any) -> list[str] | sparse.csr_array:
        check_is_fitted(self)
        return texts_or_matrix(X, self, reset=False)

    def _features_of(self, reviews: list[str] | sparse.csr_array) -> sparse.csr_array:
        if isinstance(reviews, list):
            if self._ngrams is None:
                raise InputError("This rater was fitted on a matrix, so it cannot read texts.")
            return self._ngrams.transform(reviews)
        if self._ngrams is not None:
            raise InputError("This rater was fitted on texts. Give it texts, not a matrix.")
        return reviews

    def _stars(self, ranks: np.ndarray) -> np.ndarray:
        columns = zip(self.levels_, ranks.T, strict=True)
        return np.column_stack([levels[column] for levels, column in columns])

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.sparse = True
        tags.target_tags.required = tags.target_tags.multi_output = True
        return tags
