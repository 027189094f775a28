"""A fit as an ArviZ DataTree."""

import numpy as np
import xarray as xr

from compare_ppl import __version__, limits
from compare_ppl.comparegem.arrays import log_total
from compare_ppl.comparegem.model import log_joint
from compare_ppl.comparegem.posterior import complete_draws
from compare_ppl.ranking.fitted import Fit
from compare_ppl.ranking.guidance import OVERALL


def pointwise_log_likelihood(fit: Fit) -> np.ndarray:
    """``[chain, draw, corpus row]``, with aspect and outcome summed out, for the complete draws."""
    corpus, posterior = fit.problem.corpus, fit.posterior
    draws = list(complete_draws(posterior.draws, posterior.stride))
    limits.check_memory(len(draws) * corpus.rows * 16, "The pointwise log likelihood")
    table = np.stack([log_total(log_joint(corpus, draw)) for draw in draws])
    return table.reshape(len(posterior.draws.score), -1, corpus.rows).astype(float)


def to_datatree(fit: Fit, log_likelihood: bool) -> xr.DataTree:
    """See `Ranking.to_datatree`."""
    problem, posterior = fit.problem, fit.posterior
    chains, draws, entities, _ = posterior.draws.score.shape
    lead = ("chain", "draw")
    score = np.stack([scale.draws for scale in fit.scales.values()], axis=-1)
    variables = {"score": ((*lead, "entity", "aspect"), score.reshape(chains, draws, entities, -1))}
    coords = {
        "chain": np.arange(chains),
        "draw": np.arange(draws),
        "entity": problem.table.entities,
        "aspect": list(fit.scales),
    }
    if posterior.draws.aspect_share is not None:
        variables["aspect_share"] = ((*lead, "topic"), posterior.draws.aspect_share)
        coords["topic"] = [name for name in fit.scales if name != OVERALL]
    if posterior.draws.owner_advantage is not None:
        variables["owner_advantage"] = (lead, posterior.draws.owner_advantage)
    attrs = {"inference_library": "compare-ppl", "inference_library_version": __version__}
    groups = {"posterior": xr.Dataset(variables, coords, attrs | {"engine": fit.engine})}
    if posterior.sample_stats:
        stats = {name: (lead, values) for name, values in posterior.sample_stats.items()}
        groups["sample_stats"] = xr.Dataset(stats, {name: coords[name] for name in lead})
    if log_likelihood:
        groups = {
            name: group.isel(draw=slice(None, None, posterior.stride))
            for name, group in groups.items()
        }
        first_row = np.unique(problem.row_of, return_index=True)[1]
        groups["log_likelihood"] = xr.Dataset(
            {"comparison": ((*lead, "row"), pointwise_log_likelihood(fit))},
            {name: groups["posterior"][name] for name in lead}
            | {"row": problem.table.rows[first_row]},
        )
    return xr.DataTree.from_dict(groups).copy(deep=True)
