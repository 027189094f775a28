"""The default engine: variational inference.

CompareGem itself is fitted by `mean_field`, and its draws get the correlations that this guide
lacks from the Fisher information. Any other model is fitted as a mixture of correlated Gaussians,
by `conditional` and `hyperparameters`.
"""

from typing import Any

import numpy as np

from compare_ppl.inference import mean_field
from compare_ppl.inference.comparisons import correlated_draws, word_guesses
from compare_ppl.inference.conditional import Conditionals
from compare_ppl.inference.hyperparameters import Mode, mixture_draws, most_likely
from compare_ppl.inference.plan import Gaussian, Plan
from compare_ppl.inference.posterior import Effort, Posterior, default_draws, thinning
from compare_ppl.modelling.term import Guess
from compare_ppl.optimiser import one_blas_thread
from compare_ppl.progress import Advance, silent

MOST_STEPS = 4000
SAMPLED_ENTITIES = 800
"""Of far more, so many teach the hyperparameters. All would take minutes, and add little."""

_MOST_ROUNDS = 30
_DRIFT = 0.1  # of the means in one round, in posterior standard deviations


def _taught_by_sample(plan: Plan, guide: Gaussian, steps: int, advance: Advance) -> Gaussian:
    """`guide`, with the hyperparameters that a sample of the entities gives."""
    rng = np.random.default_rng(0)
    sample = Plan.of(plan.corpus.sample_of_entities(SAMPLED_ENTITIES, rng))
    found = search(Conditionals(sample, rng), sample.start(), steps, advance)[0]
    loc, scale = map(sample.target.split, found)
    return plan.updated(guide, {k: Guess(loc[k], scale[k]) for k in sample.hyperparameters})


def search(
    conditionals: Conditionals, guide: Gaussian, steps: int = MOST_STEPS, advance: Advance = silent
) -> tuple[Gaussian, Mode]:
    """`guide`, moved to the most likely hyperparameters and the Gaussian that goes with them.

    Any comparisons are a quadratic around the last round's means, so rounds go on until those rest.
    """
    plan, places, hyper = conditionals.plan, conditionals.places, conditionals.hyper
    is_large = plan.is_known and plan.corpus.entities > 1.5 * SAMPLED_ENTITIES
    if is_large and not plan.corpus.is_comparisons:
        guide, steps = _taught_by_sample(plan, guide, steps, advance), 0
    start, bounds, last_move = conditionals.start(guide), list[float](), np.zeros(len(places))
    for _ in range(_MOST_ROUNDS):
        conditionals.centre_on(guide)
        mode = most_likely(conditionals, start, guide.scale[hyper], steps, advance)
        start, bounds, (loc, scale) = mode.fitted, bounds or mode.bounds, map(np.copy, guide)
        loc[places], scale[places] = start.mean, start.root.conditional_scales()
        loc[hyper], scale[hyper] = start.hyper, mode.unit
        move = ((loc - guide.loc) / scale)[places]
        if np.mean(move**2) < _DRIFT**2:
            return Gaussian(loc, scale), mode._replace(bounds=bounds)
        if move @ last_move < 0:  # the last round overshot, as where one side wins every comparison
            loc, scale = (loc + guide.loc) / 2, (scale + guide.scale) / 2
        guide, last_move = Gaussian(loc, scale), move
        if plan.comparisons is not None:
            guide = plan.updated(guide, word_guesses(plan.corpus, plan.sites_at(loc)))
    return guide, mode._replace(bounds=bounds, converged=False)


@one_blas_thread()
def fit(
    plan: Plan, effort: Effort, seed: int, advance: Advance, optimiser: Any = None
) -> Posterior:
    """Fit the guide, with an optax `optimiser` in place of Adam if given, and draw from it."""
    rng, target, steps = np.random.default_rng(seed), plan.target, effort.steps or MOST_STEPS
    count = effort.draws or default_draws(int(np.sum(~target.places(plan.wide))))
    guide = plan.start()
    if plan.is_plain:
        guide, bounds, converged = mean_field.fit(plan, guide, optimiser, steps, rng, advance)
        draws = correlated_draws(plan.corpus, plan.sites_at(guide.loc), count, rng)
    else:
        guide, mode = search(conditionals := Conditionals(plan, rng), guide, steps, advance)
        bounds, converged = np.array(mode.bounds), True
        if optimiser or (plan.apart and plan.comparisons is None):
            guide, bounds, converged = mean_field.fit(plan, guide, optimiser, steps, rng, advance)
            guide, mode = search(conditionals, guide, steps, advance)
        draws = mixture_draws(conditionals, mode, count, rng, advance)
        converged &= mode.converged

    stride, (loc, scale) = thinning(int(target.places(plan.wide).sum()), count), guide
    for one in (one for one in target.latents if one.name in plan.apart):
        times = -(-count // stride) if one.name in plan.wide else count
        noise = rng.standard_normal((times, one.size), np.float32)
        values = loc[one.place] + scale[one.place] * (noise - noise.mean(axis=0))
        draws[one.name] = values.reshape(1, times, *one.shape)
    draws = plan.unpadded(target.constrain(draws, plan.wide))
    return Posterior(draws, bounds[None], converged, stride)
