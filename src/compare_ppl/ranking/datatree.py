"""A fit as an ArviZ DataTree."""

import numpy as np
import xarray as xr

from compare_ppl import __version__, limits
from compare_ppl.comparegem.posterior import complete_draws
from compare_ppl.ranking import pointwise
from compare_ppl.ranking.fitted import Fit

_LEAD = ("chain", "draw")


def _posterior(fit: Fit) -> xr.Dataset:
    draws = fit.posterior.draws
    chains, length, entities, _ = draws.score.shape
    score = np.stack([scale.draws for scale in fit.scales.values()], axis=-1)
    score = score.reshape(chains, length, entities, -1)
    variables: dict[str, tuple[tuple[str, ...], np.ndarray]]
    variables = {"score": ((*_LEAD, "entity", "aspect"), score)}
    coords = {
        "chain": np.arange(chains),
        "draw": np.arange(length),
        "entity": fit.problem.table.entities,
        "aspect": list(fit.scales),
    }
    if draws.aspect_share is not None:
        variables["aspect_share"] = ((*_LEAD, "topic"), draws.aspect_share)
        coords["topic"] = fit.problem.aspects
    if draws.owner_advantage is not None:
        variables["owner_advantage"] = (_LEAD, draws.owner_advantage)
    attrs = {"inference_library": "compare-ppl", "inference_library_version": __version__}
    return xr.Dataset(variables, coords, attrs | {"engine": fit.engine})


def _log_likelihood(fit: Fit, lead: dict[str, xr.DataArray]) -> xr.Dataset:
    """One value per sentence or vote, indexed as `Ranking.sentences` is."""
    rows = np.flatnonzero(fit.counted)
    draws = list(complete_draws(fit.posterior.draws, fit.posterior.stride))
    # ArviZ makes several copies of it.
    limits.check_memory(len(draws) * len(rows) * 32, "The log likelihood of every row and draw")
    table = pointwise.log_likelihood(fit.problem, rows, draws)
    return xr.Dataset(
        {"comparison": ((*_LEAD, "row"), table.reshape(len(lead["chain"]), -1, len(rows)))},
        lead | {"row": fit.problem.table.rows[rows]},
    )


def to_datatree(fit: Fit, log_likelihood: bool) -> xr.DataTree:
    """See `Ranking.to_datatree`."""
    kept = slice(None, None, fit.posterior.stride if log_likelihood else 1)
    groups = {"posterior": _posterior(fit).isel(draw=kept).copy(deep=True)}
    lead = {name: groups["posterior"][name] for name in _LEAD}
    if stats := fit.posterior.sample_stats:
        by_draw = {name: (_LEAD, values[:, kept].copy()) for name, values in stats.items()}
        groups["sample_stats"] = xr.Dataset(by_draw, lead)
    if log_likelihood:
        groups["log_likelihood"] = _log_likelihood(fit, lead)
    return xr.DataTree.from_dict(groups)
