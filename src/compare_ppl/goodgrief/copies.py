"""Finding copies of a review, which must not fall on both sides of a held-out split."""

import numpy as np
import pandas as pd
from scipy import sparse

_FEWEST_FEATURES = 12  # about five words; many people write "Great app", and none is a copy
_FEWEST_DIFFERENT = 20


def split_units(features: sparse.csr_array) -> np.ndarray:
    """A number for each row, in order of first use. The copies of a long review share theirs."""
    hashes = _hashes(features)
    alone = (np.diff(features.indptr) < _FEWEST_FEATURES) | _are_few(hashes)
    hashes[alone] = np.flatnonzero(alone)
    return pd.factorize(hashes)[0]


def repeats_a_few(features: sparse.csr_array) -> bool:
    """Whether the rows are copies of so few reviews that none of those can be held out."""
    hashes = _hashes(features)
    return _are_few(hashes) and 2 * len(pd.unique(hashes)) <= len(hashes)


def _are_few(hashes: np.ndarray) -> bool:
    return len(pd.unique(hashes)) < _FEWEST_DIFFERENT


def _hashes(features: sparse.csr_array) -> np.ndarray:
    """Sums of integers are exact, so equal rows get equal sums whatever the order of adding."""
    bits = features.data.astype(np.float32).view(np.uint32).astype(np.uint64)
    salt = np.random.default_rng(0).integers(2**64, size=features.shape[1], dtype=np.uint64)
    return sparse.csr_array((bits, features.indices, features.indptr), features.shape) @ salt
