"""What `fit` and `predict` accept, turned into texts, a sparse matrix or a table of ratings."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from compare_ppl.errors import InputError
from compare_ppl.files import read_table
from compare_ppl.files.cells import as_text
from compare_ppl.files.columns import check_text_length
from compare_ppl.files.reading import PolarsFrame

_EXPECTED = "a list of texts, or a matrix of numbers with one row per review"


def texts_or_matrix(reviews: Any) -> list[str] | sparse.csr_array:
    """Texts, with "" for a missing one, or else a matrix ``[review, feature]``."""
    if isinstance(reviews, str | bytes):
        raise InputError(f"X must be {_EXPECTED}. Put a single text in a list.")
    if sparse.issparse(reviews):
        return _matrix(reviews)
    if isinstance(reviews, pd.DataFrame | PolarsFrame | np.ndarray):
        cells = np.asarray(reviews)
    else:
        cells = np.asarray(reviews, dtype=object)  # or each text would be padded to the longest
    if cells.ndim == 2 and cells.shape[1] == 1 and any(isinstance(c, str) for c in cells[:, 0]):
        cells = cells[:, 0]
    if cells.ndim != 1:
        return _matrix(cells)
    texts = [as_text(cell) for cell in cells]
    check_text_length(pd.DataFrame({"X": pd.Series(texts, dtype=object)}), "X")
    return texts


def _matrix(numbers: Any) -> sparse.csr_array:
    try:
        if numbers.ndim != 2:
            raise ValueError("not a matrix")
        matrix = sparse.csr_array(numbers.astype(np.float32))
    except (TypeError, ValueError) as error:
        raise InputError(f"X must be {_EXPECTED}. From a table, pass its text column.") from error
    if not np.isfinite(matrix.data).all():
        row = np.searchsorted(matrix.indptr, np.argmin(np.isfinite(matrix.data)), side="right") - 1
        raise InputError(f"X, row {row}: a feature is NaN or infinite. Replace it with a number.")
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix


def ratings_table(ratings: Any, reviews: int) -> tuple[pd.DataFrame, bool]:
    """A table of text with one column per aspect, and whether `ratings` was a single vector."""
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
