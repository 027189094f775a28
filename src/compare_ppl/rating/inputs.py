"""What `fit` and `predict` accept, turned into texts, a sparse matrix or a table of ratings."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from compare_ppl.errors import InputError
from compare_ppl.files import read_table
from compare_ppl.files.cells import as_text
from compare_ppl.files.columns import check_text_length
from compare_ppl.files.reading import PolarsFrame

_EXPECTED = "a list of texts, or a matrix of numbers with one row per review"


class _BadMatrix(InputError, TypeError):
    """scikit-learn expects a TypeError for a feature that is no number."""


def texts_or_matrix(
    reviews: Any, rater: BaseEstimator, *, reset: bool
) -> list[str] | sparse.csr_array:
    """Texts, with "" for a missing one, or else a matrix ``[review, feature]``.

    With `reset`, `rater` notes a matrix's width and column names. Otherwise they must be as noted.
    """
    if isinstance(reviews, str | bytes):
        raise InputError(f"X must be {_EXPECTED}. Put a single text in a list.")
    if sparse.issparse(reviews):
        return _matrix(reviews, rater, reset)
    is_typed = isinstance(reviews, pd.DataFrame | PolarsFrame | np.ndarray)
    cells = np.asarray(reviews, None if is_typed else object)  # or texts would be padded
    if cells.ndim == 2 and cells.shape[1] == 1 and any(isinstance(c, str) for c in cells[:, 0]):
        cells = cells[:, 0]
    if cells.ndim != 1:
        return _matrix(reviews, rater, reset)
    texts = [as_text(cell) for cell in cells]
    given = (cell for cell, text in zip(cells, texts, strict=True) if text)
    if any(texts) and not any(isinstance(cell, str | bytes) for cell in given):
        raise InputError(
            f"X must be {_EXPECTED}, but it holds {next(filter(None, texts))[:40]} and no text. "
            "Pass the text column. Reshape your data with X.reshape(-1, 1) if it is one feature."
        )
    check_text_length(pd.DataFrame({"X": pd.Series(texts, dtype=object)}), "X")
    if reset:
        for name in ("n_features_in_", "feature_names_in_"):
            vars(rater).pop(name, None)
    return texts


def _matrix(numbers: Any, rater: BaseEstimator, reset: bool) -> sparse.csr_array:
    options = {"accept_sparse": "csr", "dtype": np.float32, "ensure_min_samples": int(reset)}
    try:
        checked = validate_data(rater, numbers, reset=reset, **options)
    except (TypeError, ValueError) as error:
        raise _BadMatrix(
            f"X must be {_EXPECTED}. From a table, pass its text column. {str(error)[:600]}"
        ) from error
    matrix = sparse.csr_array(checked, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix


def ratings_table(ratings: Any, reviews: int) -> tuple[pd.DataFrame, bool]:
    """A table of text with one column per aspect, and whether `ratings` was a single vector."""
    if ratings is None:
        raise InputError("A rater requires y to be passed, but the target y is None.")
    single = False
    if not isinstance(ratings, pd.DataFrame | PolarsFrame):
        cells = np.asarray(ratings, dtype=object)
        if cells.ndim not in (1, 2):
            raise InputError("y must be a table or an array with one column per aspect.")
        single = cells.ndim == 1
        if single:
            name = getattr(ratings, "name", None) or "rating"
            index = ratings.index if isinstance(ratings, pd.Series) else None
            ratings = pd.DataFrame({name: cells}, index=index)
        else:
            ratings = pd.DataFrame(cells).add_prefix("aspect_")
    table = read_table(ratings)
    if len(table) != reviews:
        raise InputError(f"X has {reviews:,} reviews, but y has {len(table):,} rows of ratings.")
    return table, single
