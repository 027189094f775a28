"""Whether a sampler's chains can be trusted: ArviZ's R-hat, effective sample size and divergences.

The limits below mark a fit as poor. They are looser than the usual targets for one parameter
(1.01 and 400), since the worst of hundreds of scores misses those by chance.
"""

from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from compare_ppl.errors import FitWarning, warn
from compare_ppl.outcomes import UNKNOWN
from compare_ppl.ranking.fitted import Fit
from compare_ppl.readers.guidance import OVERALL

SAMPLERS = ("nuts", "gibbs")
MOST_R_HAT, LEAST_ESS, MOST_DIVERGENT = 1.05, 100, 0.005

_MOST_SCORES, _MOST_OF_A_SITE = 400, 40
_COLUMNS = ["parameter", "aspect", "entity", "r_hat", "ess_bulk", "ess_tail"]
_TABLES: WeakKeyDictionary[Fit, pd.DataFrame] = WeakKeyDictionary()


def _monitored(fit: Fit) -> list[tuple[str, str, str, np.ndarray]]:
    """The reported quantities with their draws. Of many scores, a fixed sample stands for all."""
    draws, names = fit.posterior.draws, fit.entities
    places = [
        (aspect, entity)
        for aspect, scale in fit.scales.items()
        for entity in np.flatnonzero(scale.listed)
    ]
    chosen = np.sort(np.random.default_rng(0).permutation(len(places))[:_MOST_SCORES])
    found = [
        ("score", aspect, names[entity], fit.scales[aspect].draws[:, entity])
        for aspect, entity in (places[number] for number in chosen)
    ]
    for name in (name for name in fit.small_sites if name != "score"):
        values = draws[name].reshape(*draws[name].shape[:2], -1)
        size, by_aspect = values.shape[2], name == "aspect_share"
        for number in np.sort(np.random.default_rng(0).permutation(size)[:_MOST_OF_A_SITE]):
            label = name if by_aspect or size == 1 else f"{name}[{number}]"
            aspect = fit.evidence.aspects[number] if by_aspect else OVERALL
            found.append((label, aspect, "", values[..., number]))
    return found


def _measure(chains: np.ndarray) -> tuple[float, float, float]:
    """R-hat, and the bulk and tail effective sample sizes, of draws ``[chain, draw]``."""
    import arviz as az

    if len(chains) == 1:  # ArviZ wants two chains, and the halves of one still show a drift
        chains = chains[:, chains.size % 2 :].reshape(2, -1)
    with np.errstate(divide="ignore", invalid="ignore"):
        r_hat = float(az.rhat(chains))
        bulk = float(az.ess(chains, method="bulk"))
        tail = float(az.ess(chains, method="tail", prob=(0.05, 0.95)))
        if np.isnan(r_hat):  # a score with two values has no spread around its median to compare
            r_hat = float(az.rhat(chains, method="z_scale"))
    return r_hat, bulk, tail


def chain_table(fit: Fit) -> pd.DataFrame:
    """R-hat and effective sample sizes, the worst R-hat first. Empty unless `fit` is a sampler's.

    A quantity that is the same in every draw, such as the score of an entity alone in its group,
    has no row.
    """
    if fit not in _TABLES:
        shape = fit.posterior.draws["score"].shape[:2]
        rows = [
            (*label, *_measure(draws.reshape(shape).astype(float)))
            for *label, draws in (_monitored(fit) if fit.engine in SAMPLERS else [])
            if np.ptp(draws) > 0
        ]
        table = pd.DataFrame(rows, columns=_COLUMNS)
        _TABLES[fit] = table.sort_values("r_hat", ascending=False, ignore_index=True)
    return _TABLES[fit].copy()


def divergences(fit: Fit) -> int:
    """How many of the kept draws followed a divergent trajectory."""
    return int(np.sum(fit.posterior.sample_stats.get("diverging", 0)))


def least_ess(table: pd.DataFrame) -> float:
    """The smallest effective sample size in a `chain_table`."""
    return float(table[["ess_bulk", "ess_tail"]].min(axis=None))


def sampler_faults(fit: Fit) -> list[str]:
    """What is wrong with the chains and what to do about it, in plain words."""
    if fit.engine not in SAMPLERS:
        return []
    table, faults = chain_table(fit), []
    chains, length = fit.posterior.draws["score"].shape[:2]
    annealed = " and --cooling none" if fit.engine == "gibbs" else ""
    if table.empty:
        return [f"The chains never moved. Run again with more --steps{annealed}."]
    if (r_hat := table["r_hat"].max()) > MOST_R_HAT:
        shown = f"{r_hat:.2f}" if r_hat < 10 else "over 10"
        advice = ""
        hidden_aspect = len(fit.evidence.aspects) > 1 and (fit.comparisons.aspect == UNKNOWN).any()
        if hidden_aspect or (fit.comparisons.outcome == UNKNOWN).any():
            advice = (
                " If they still disagree, the data fit more than one answer: label the aspect or "
                "the winner of more rows."
            )
        faults.append(
            f"The chains disagree (R-hat is {shown}; it should be near 1). Run again with more "
            f"--steps and --draws{annealed}.{advice}"
        )
    if (ess := least_ess(table)) < LEAST_ESS:
        faults.append(
            f"The {chains * length:,} draws are worth only {ess:,.0f} independent ones, too few "
            f"for steady intervals. Run again with --draws {max(4 * length, 1000)}."
        )
    if (count := divergences(fit)) > MOST_DIVERGENT * chains * length:
        faults.append(
            f"{count:,} of {chains * length:,} draws diverged, so the sampler may have missed "
            "some answers. Give it a longer warm-up with --steps, or use fewer aspects."
        )
    return faults


def warn_if_poor(fit: Fit) -> None:
    """Raise a `FitWarning`, as from the caller of `rank`, if a sampler's chains are poor."""
    if faults := sampler_faults(fit):
        opening = f"Do not rely on this {fit.engine} fit yet."
        warn(" ".join([opening, *faults]), FitWarning)
