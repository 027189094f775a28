"""Running the engine that a user names."""

import warnings

import numpy as np

from compare_ppl.comparegem import cavi, gibbs, nuts, svi
from compare_ppl.comparegem.posterior import Effort, Posterior
from compare_ppl.comparegem.start import find_start
from compare_ppl.errors import FitWarning, InputError
from compare_ppl.progress import Advance, progress_bar
from compare_ppl.ranking.problem import Problem, Workings

ENGINES = ("svi", "nuts", "cavi", "gibbs")
CONJUGATE_ENGINES = ("cavi", "gibbs")
_MOST_LEVELS = 10_000


def _run_gibbs(
    problem: Problem, work: Workings, effort: Effort, seed: int, advance: Advance
) -> Posterior:
    """Sample, and warn if the data pin the scores down more finely than the levels can."""
    levels = problem.priors.levels
    if levels > _MOST_LEVELS:
        raise InputError(f"The prior levels is {levels:,}; it must be {_MOST_LEVELS:,} or fewer.")
    posterior = gibbs.fit(problem.corpus, work.guess, effort, seed, advance, levels=levels)
    step = np.diff(gibbs.level_scores(levels, problem.priors.score_scale))[0]
    if np.median(posterior.draws.score.std(axis=1)) < step / 2:
        warnings.warn(
            f"The gibbs engine's {levels} levels lie {step:.2f} apart, too coarse for this much "
            f"data, so the intervals are unreliable. Use another engine, or "
            f"--prior levels={min(10 * levels, _MOST_LEVELS)}.",
            FitWarning,
            stacklevel=4,
        )
    return posterior


def run_engine(
    engine: str, problem: Problem, work: Workings, effort: Effort, seed: int, progress: bool
) -> Posterior:
    """Fit `problem`, and warn if an optimiser did not converge."""
    corpus = problem.corpus
    total = None
    if engine == "nuts":
        total = effort.chains * ((effort.steps or nuts.WARMUP) + (effort.draws or nuts.DRAWS))
    elif engine == "gibbs":
        total = gibbs.total_sweeps(effort)
    with progress_bar(engine, total, show=progress) as advance:
        if engine == "cavi":
            posterior = cavi.fit(corpus, work.guess, effort, seed, advance)
        elif engine == "gibbs":
            posterior = _run_gibbs(problem, work, effort, seed, advance)
        else:
            start = find_start(corpus, work.guess, work.trusted)
            posterior = (svi if engine == "svi" else nuts).fit(corpus, start, effort, seed, advance)
    if not posterior.converged:
        warnings.warn(
            f"The {engine} engine had not converged after {posterior.objective.size:,} steps, so "
            "the scores may still be off. Allow more with --steps, or use --engine nuts.",
            FitWarning,
            stacklevel=3,
        )
    return posterior
