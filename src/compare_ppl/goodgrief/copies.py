"""Finding copies of a review, which must not fall on both sides of a held-out split."""

import numpy as np
import pandas as pd
from scipy import sparse

_FEWEST_FEATURES = 12  # about five words; many people write "Great app", and none is a copy
_FEWEST_DIFFERENT = 20


def number_copies(features: sparse.csr_array) -> np.ndarray:
    """A number for each row, in order of first use, that the copies of a long review share."""
    # Sums of integers are exact, so equal rows get equal sums whatever the order of adding.
    bits = features.data.astype(np.float32).view(np.uint32).astype(np.uint64)
    salt = np.random.default_rng(0).integers(2**64, size=features.shape[1], dtype=np.uint64)
    hashes = sparse.csr_array((bits, features.indices, features.indptr), features.shape) @ salt
    is_short = np.diff(features.indptr) < _FEWEST_FEATURES
    hashes[is_short] = np.flatnonzero(is_short)
    return pd.factorize(hashes)[0]


def are_too_few(numbers: np.ndarray) -> bool:
    """Whether copies leave too few different reviews for some to be held out."""
    return 2 * (numbers.max() + 1) <= len(numbers) and numbers.max() + 1 < _FEWEST_DIFFERENT


def split_units(features: sparse.csr_array) -> np.ndarray:
    """For each row, the number of the unit that a split must keep whole."""
    numbers = number_copies(features)
    return np.arange(len(numbers)) if are_too_few(numbers) or not numbers.any() else numbers
