"""Each comparison's posterior over aspect and outcome."""

import numpy as np

from compare_ppl.arrays import normalise
from compare_ppl.inference.posterior import complete_draws, posterior_mean
from compare_ppl.modelling.comparisons import ComparisonTerm
from compare_ppl.modelling.term import Sites

_AVERAGING_BUDGET = 30_000  # rows times aspects, up to which draws are averaged over


def responsibilities(term: ComparisonTerm, draws: Sites, stride: int) -> np.ndarray:
    """``[row, aspect, outcome]``, averaged over draws. Many rows take the posterior mean."""
    if term.rows * term.aspects > _AVERAGING_BUDGET:
        chosen = [posterior_mean(draws)]
    else:
        chosen = list(complete_draws(draws, stride, 200))
    total = sum(normalise(term.log_joint(draw)) for draw in chosen)
    return np.asarray(total / np.sum(total, axis=(1, 2), keepdims=True), np.float32)
