"""How well a fit predicts each comparison from the others, by ArviZ's PSIS-LOO."""

import warnings

import numpy as np
import pandas as pd

from compare_ppl.comparegem.posterior import complete_draws
from compare_ppl.ranking.fitted import Fit
from compare_ppl.ranking.pointwise import log_likelihood

_MOST_ROWS, _MOST_DRAWS, _FEWEST_DRAWS = 3000, 1000, 100


def loo_summary(fit: Fit) -> pd.Series | None:
    """`elpd` and its `se`, and the `rows` used, of which some may be `unreliable` by Pareto k.

    Of many rows, a fixed sample is scaled up to stand for all. None if the draws are too few.
    """
    import arviz as az

    draws = list(complete_draws(fit.posterior.draws, fit.posterior.stride, _MOST_DRAWS))
    if len(draws) < _FEWEST_DRAWS:
        return None
    counted = np.flatnonzero(fit.counted)
    rows = np.sort(np.random.default_rng(0).permutation(counted)[:_MOST_ROWS])
    table = log_likelihood(fit.problem, rows, draws)
    tree = az.from_dict({"log_likelihood": {"comparison": table[None]}})
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # its warning of high k is the count below
        found = az.loo(tree, pointwise=True, reff=1.0)
    scale = len(counted) / len(rows)
    return pd.Series(
        {
            "elpd": scale * found.elpd,
            "se": scale * found.se,
            "rows": len(rows),
            "unreliable": int((found.pareto_k > found.good_k).sum()),
        },
        dtype=float,
    )
