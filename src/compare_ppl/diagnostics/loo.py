"""How well a fit predicts each observation from the others, by ArviZ's PSIS-LOO."""

import warnings

import numpy as np
import pandas as pd

from compare_ppl.inference.posterior import complete_draws
from compare_ppl.ranking.fitted import Fit
from compare_ppl.ranking.pointwise import has_comparisons, log_likelihood, other_terms, untied
from compare_ppl.ranking.replays import own_log_likelihood

_MOST_ROWS, _MOST_DRAWS, _FEWEST_DRAWS = 3000, 1000, 100


def loo_summary(fit: Fit) -> pd.Series | None:
    """`elpd` and its `se`, and the `rows` used, of which some may be `unreliable` by Pareto k.

    With several kinds of evidence, `elpd_stars` and the like give each one's part.
    Of many rows, a fixed sample is scaled up to stand for all. None if the draws are too few,
    or saving has lost the likelihood that a user's model stated.
    """
    import arviz as az

    draws = list(complete_draws(fit.posterior.draws, fit.posterior.stride, _MOST_DRAWS))
    if len(draws) < _FEWEST_DRAWS or (fit.replaced and fit.model is None):
        return None
    rows, total = fit.sample_of_votes(_MOST_ROWS, np.random.default_rng(0))
    parts = (
        {"comparisons": (log_likelihood(fit, rows, draws), total)} if has_comparisons(fit) else {}
    )
    for term in other_terms(fit):
        some = term.take(np.random.default_rng(0).permutation(term.rows)[:_MOST_ROWS])
        parts[term.name] = untied(np.array([some.log_likelihood(d) for d in draws])), term.rows
    for name, table in own_log_likelihood(fit, draws).items():
        table = table.reshape(len(draws), -1)
        kept = np.random.default_rng(0).permutation(table.shape[1])[:_MOST_ROWS]
        parts[name] = untied(table[:, kept]), table.shape[1]
    if not parts:  # a user's model may observe nothing
        return None
    tables, totals = zip(*parts.values(), strict=True)
    sizes = [table.shape[1] for table in tables]
    stands_for = np.repeat(np.divide(totals, sizes), sizes)
    tree = az.from_dict({"log_likelihood": {"comparison": np.hstack(tables)[None]}})
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # its warning of high k is the count below
        found = az.loo(tree, pointwise=True, reff=1.0)
    each = stands_for * found.elpd_i.to_numpy()
    by_term = zip(parts, np.split(each, np.cumsum(sizes)[:-1]), strict=True)
    return pd.Series(
        {
            "elpd": each.sum(),
            "se": np.sqrt(len(each) * each.var()),
            "rows": len(each),
            "unreliable": int((found.pareto_k > found.good_k).sum()),
            **{f"elpd_{name}": part.sum() for name, part in by_term if len(parts) > 1},
        },
        dtype=float,
    )
