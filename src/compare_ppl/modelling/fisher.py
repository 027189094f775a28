"""The Fisher information in comparisons, as a sparse root with one row for each."""

import numpy as np
from scipy import sparse
from scipy.special import expit

from compare_ppl.arrays import normalise
from compare_ppl.outcomes import FIRST_WINS, SECOND_WINS

_COUPLING_BUDGET = 10_000_000  # rows times pairs of aspects that a row ties together


def contrasts(
    first: np.ndarray, second: np.ndarray, slope: np.ndarray, entities: int
) -> sparse.csr_array:
    """``[row, entity × aspect]``: `slope` ``[row, aspect]`` at `first`, minus it at `second`."""
    (row, aspect), (rows, aspects) = np.nonzero(slope), slope.shape
    sides = np.stack([first[row], second[row]], axis=1)
    values = slope[row, aspect, None].astype(float) * [1, -1]
    starts = 2 * np.searchsorted(row, np.arange(rows + 1))
    return sparse.csr_array(
        (values.ravel(), (sides * aspects + aspect[:, None]).ravel(), starts),
        shape=(rows, entities * aspects),
    )


def order_slopes(table: np.ndarray, logit: np.ndarray) -> np.ndarray:
    """The root of the Fisher information about `logit` in whether its outcome agrees with `table`.

    The probability of that is Σ_a (e_a≻ p_a + e_a≺ (1 - p_a)), for the normalised table e and
    p = σ(logit). A label gives Bradley-Terry's p (1 - p); a table that leans neither way gives 0.
    """
    belief = normalise(table)
    first, second = belief[..., FIRST_WINS], belief[..., SECOND_WINS]
    win, loss = expit(logit), expit(-logit)
    agree = (first * win + second * loss).sum(axis=1)
    disagree = (first * loss + second * win).sum(axis=1)
    return (first - second) * win * loss / np.sqrt(np.maximum(agree * disagree, 1e-30))[:, None]


def strongest(slope: np.ndarray) -> np.ndarray:
    """Keep each row's main aspects only, where the precision would not fit in memory."""
    keep = max(int(np.sqrt(_COUPLING_BUDGET / len(slope))), 1)
    if keep >= slope.shape[1]:
        return slope
    weakest = np.argpartition(np.abs(slope), -keep, axis=1)[:, :-keep]
    kept = slope.copy()
    np.put_along_axis(kept, weakest, 0, axis=1)
    return kept
