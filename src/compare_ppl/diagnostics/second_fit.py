"""A second fit of the same model by another engine, and the two side by side."""

from dataclasses import replace

import numpy as np
import pandas as pd

from compare_ppl import limits
from compare_ppl.inference import nuts
from compare_ppl.inference.posterior import Effort
from compare_ppl.ranking.corpus import first_reading
from compare_ppl.ranking.engines import Method, run_engine
from compare_ppl.ranking.fitted import Fit
from compare_ppl.ranking.pooling import centred
from compare_ppl.readers.guidance import OVERALL

QUICK = Effort(draws=500)
_MOST_QUICK_WORK = 20_000
_MOST_GAP, _MOST_TYPICAL_GAP, _MOST_WIDTH_RATIO = 1.0, 0.4, 1.25


def is_quick(fit: Fit) -> bool:
    """Whether the second fit should take about a minute at most."""
    corpus = fit.corpus
    work = 4 * corpus.entities + len(fit.posterior.responsibility)
    for term in fit.other_terms:  # whose learned prior takes longer trajectories
        work += 3 * term.for_jax(padded=fit.model is None).rows
    if (words := getattr(corpus.term("comparison"), "words", None)) and words.conjugate:
        work += 3 * words.counts.nnz + 20 * words.features  # each draw visits every word often
    return fit.engine == "nuts" or work * corpus.aspects <= _MOST_QUICK_WORK


def second_fit(fit: Fit, effort: Effort | None, seed: int, progress: bool) -> Fit:
    """Fit the same corpus with NUTS or, if `fit` is by NUTS, with SVI."""
    corpus = fit.corpus
    engine = "svi" if fit.engine == "nuts" else "nuts"
    effort = effort or (QUICK if engine == "nuts" else Effort())
    if engine == "nuts":
        kept = effort.chains * (effort.draws or nuts.DRAWS) * corpus.entities * corpus.aspects
        limits.check_memory(24 * kept, "A second fit by NUTS")
    guess = fit.posterior.responsibility
    reader = fit.evidence.comparison_reader
    reading = first_reading(corpus.comparisons, reader, guess) if len(guess) else None
    posterior = run_engine(corpus, reading, Method(engine, effort, fit.model), seed, progress)
    return replace(fit, engine=engine, posterior=posterior)


def engine_table(fit: Fit, exact: Fit) -> pd.DataFrame:
    """Each score and its standard deviation by both engines, where `exact` is by NUTS.

    `gap` is the difference of the scores in NUTS's standard deviations, and `width_ratio` is the
    other engine's standard deviation over NUTS's.
    """
    tables, raw = [], exact.reported_score(exact.posterior.draws)
    for aspect, scale in fit.scales.items():
        ours, theirs = scale.draws, exact.scales[aspect].draws
        if aspect != OVERALL:  # the fits may link other groups, and the centres must be the same
            own = raw[..., fit.evidence.aspects.index(aspect)].reshape(theirs.shape)
            theirs = centred(own, scale.group, scale.ranked)
        table = pd.DataFrame({"aspect": aspect, "entity": fit.entities})
        for name, figure in (("score", np.mean), ("sd", np.std)):
            for engine, draws in ((fit.engine, ours), ("nuts", theirs)):
                table[f"{name}_{engine}"] = figure(draws, axis=0, dtype=float)
        tables.append(table[scale.listed & (table["sd_nuts"] > 0)])
    table = pd.concat(tables, ignore_index=True)
    return table.assign(
        gap=(table[f"score_{fit.engine}"] - table["score_nuts"]) / table["sd_nuts"],
        width_ratio=table[f"sd_{fit.engine}"] / table["sd_nuts"],
    )


def disagreements(table: pd.DataFrame, engine: str) -> list[str]:
    """Where `engine` departs from NUTS by enough to matter."""
    found, gap, ratio = [], table["gap"].abs(), table["width_ratio"].median()
    if gap.max() > _MOST_GAP or gap.median() > _MOST_TYPICAL_GAP:
        found.append(
            f"The scores of {engine} are up to {gap.max():.1f} standard deviations from those of "
            "nuts. Use --engine nuts."
        )
    if not 1 / _MOST_WIDTH_RATIO < ratio < _MOST_WIDTH_RATIO:
        found.append(
            f"The intervals of {engine} are {ratio:.0%} as wide as those of nuts. Use --engine "
            "nuts where the uncertainty matters."
        )
    return found
