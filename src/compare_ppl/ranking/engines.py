"""Running the engine that a user names."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpyro.distributions import Distribution

from compare_ppl.arrays import normalise
from compare_ppl.comparegem import cavi, gibbs, turns
from compare_ppl.comparegem.alignment import align_chains
from compare_ppl.comparegem.equals import levelled
from compare_ppl.comparegem.start import close_start
from compare_ppl.errors import FitWarning, InputError, warn
from compare_ppl.inference import guided, nuts, svi
from compare_ppl.inference.comparisons import word_guesses
from compare_ppl.inference.plan import Plan
from compare_ppl.inference.posterior import Effort, Posterior, complete_draws, posterior_mean
from compare_ppl.inference.target import Model
from compare_ppl.modelling.comparisons import ComparisonTerm
from compare_ppl.modelling.corpus import Corpus
from compare_ppl.modelling.model import summed_model
from compare_ppl.modelling.priors import Priors
from compare_ppl.modelling.scores import ExchangeableScores
from compare_ppl.modelling.term import Sites
from compare_ppl.progress import Advance, progress_bar
from compare_ppl.ranking.presets import check_choice

ENGINES = ("svi", "nuts", "cavi", "gibbs")
CONJUGATE_ENGINES = ("cavi", "gibbs")
_MOST_LEVELS = 10_000
_AVERAGING_BUDGET = 30_000  # rows times aspects, up to which draws are averaged over


class FirstReading(NamedTuple):
    """Where the comparisons' fit begins.

    Attributes:
        guess: a first responsibility for each row of their term.
        trusted: the rows whose reading rests on words of known meaning.
    """

    guess: np.ndarray
    trusted: np.ndarray


@dataclass(frozen=True)
class Method:
    """How to fit, as `rank` is told it."""

    engine: str = "svi"
    effort: Effort = field(default_factory=Effort)
    model: Model | None = None
    guide: Any = None
    optimiser: Any = None
    nuts: Mapping[str, Any] | None = None

    def __post_init__(self) -> None:
        check_choice("engine", self.engine, ENGINES)
        takers = {"model": "svi or nuts", "guide": "svi", "optimiser": "svi", "nuts": "nuts"}
        for name, engines in takers.items():
            if getattr(self, name) is not None and self.engine not in engines.split():
                raise InputError(f"The option {name} needs the engine {engines}.")
        if self.model is not None and not callable(self.model):
            raise InputError("model must be a NumPyro function that takes the corpus.")
        if self.optimiser is not None and not isinstance(self.optimiser, tuple):
            raise InputError("optimiser must be one of optax's, such as optax.adam(0.05).")
        if self.nuts:
            nuts.check_options(self.nuts)


def _plain_twin(corpus: Corpus) -> Corpus:
    """The comparisons of `corpus` alone, with defaults in place of distributions."""

    def fixed(part: Any, name: str, default: str) -> Any:
        value = getattr(part, name, None)
        unknown = value is None or isinstance(value, Distribution)
        return getattr(Priors, default) if unknown else value

    scale = fixed(corpus.scores, "scale", "score_scale")
    correlation = fixed(corpus.scores, "correlation", "aspect_correlation")
    scores = ExchangeableScores(
        scale, correlation, entities=corpus.entities, columns=corpus.aspects
    )
    numbers = {k: fixed(corpus.comparisons, k, k) for k in ("sensitivity", "aspect_concentration")}
    return Corpus(scores, (replace(corpus.comparisons, owner_prior=None, **numbers),))


def plan_of(corpus: Corpus, reading: FirstReading | None, model: Model | None = None) -> Plan:
    """The plan for `svi` and `nuts`. Comparisons alone start from CompareGem's own solution."""
    plan, term = Plan.of(corpus, model), corpus.term(ComparisonTerm.name)
    if term is None:
        return plan
    twin = _plain_twin(corpus)
    if corpus.is_comparisons:
        start = close_start(twin, *reading or (normalise(term.evidence), np.ones(term.rows, bool)))
    else:
        zeros = np.zeros((corpus.entities, corpus.aspects), np.float32)
        score = getattr(plan.guesses.get("score"), "loc", zeros)
        start = word_guesses(twin, term.at_rest() | {"score": score})
    return replace(plan, guesses={**start, **plan.guesses})


def _run_gibbs(
    corpus: Corpus, guess: np.ndarray, levels: int, effort: Effort, seed: int, advance: Advance
) -> Posterior:
    """Sample, and warn if the data pin the scores down more finely than the levels can."""
    if levels > _MOST_LEVELS:
        raise InputError(f"The prior levels is {levels:,}; it must be {_MOST_LEVELS:,} or fewer.")
    posterior = gibbs.fit(corpus, guess, effort, seed, advance, levels=levels)
    step = np.diff(gibbs.level_scores(levels, np.sqrt(corpus.score_covariance[0, 0])))[0]
    if np.median(posterior.draws["score"].std(axis=1)) < step / 2:
        warn(
            f"The gibbs engine's {levels} levels lie {step:.2f} apart, too coarse for this much "
            f"data, so the intervals are unreliable. Use another engine, or "
            f"--prior levels={min(10 * levels, _MOST_LEVELS)}.",
            FitWarning,
        )
    return posterior


def _run_generic(
    corpus: Corpus, reading: FirstReading | None, method: Method, seed: int, advance: Advance
) -> Posterior:
    effort, options = method.effort, method.nuts or {}
    if method.guide is not None:
        plan, data = Plan.of(corpus, method.model or summed_model), corpus.for_jax()
        return guided.fit(plan, data, method.guide, effort, seed, advance, method.optimiser)
    plan = plan_of(corpus, reading, method.model)
    if method.engine == "svi":
        return svi.fit(plan, effort, seed, advance, method.optimiser)
    if not plan.is_plain:
        return nuts.fit(plan, effort, seed, advance, options)
    words = corpus.comparisons.words
    if words is not None and words.conjugate:
        posterior = turns.fit(corpus, plan, effort, seed, advance, options)
    else:
        posterior = nuts.fit(plan, effort, seed, advance, options)
    start = plan.sites_at(plan.start().loc)
    return replace(posterior, draws=align_chains(corpus, posterior.draws, posterior.stride, start))


def _completed(term: ComparisonTerm, posterior: Posterior) -> Posterior:
    """`posterior`, with resting values for the comparisons' sites that a user's model left out."""
    lead = posterior.draws["score"].shape[:2]
    missing = {k: v for k, v in term.at_rest().items() if k not in posterior.draws}
    held = {name: np.broadcast_to(v, lead + np.shape(v)) for name, v in missing.items()}
    return replace(posterior, draws=posterior.draws | held)


def responsibilities(term: ComparisonTerm, draws: Sites, stride: int) -> np.ndarray:
    """``[row, aspect, outcome]``, averaged over draws. Many rows take the posterior mean."""
    if term.rows * term.aspects > _AVERAGING_BUDGET:
        chosen = [posterior_mean(draws)]
    else:
        chosen = list(complete_draws(draws, stride, 200))
    total = sum(normalise(term.log_joint(draw)) for draw in chosen)
    return np.asarray(total / np.sum(total, axis=(1, 2), keepdims=True), np.float32)


def run_engine(
    corpus: Corpus,
    reading: FirstReading | None,
    method: Method,
    seed: int,
    progress: bool = False,
    levels: int = Priors.levels,
) -> Posterior:
    """Fit `corpus`, and warn if an optimiser did not converge.

    The paper's engines need a plain corpus and a `reading`; the others need neither.
    """
    engine, effort, total = method.engine, method.effort, None
    if engine == "nuts":
        total = effort.chains * ((effort.steps or nuts.WARMUP) + (effort.draws or nuts.DRAWS))
    elif engine == "gibbs":
        total = gibbs.total_sweeps(effort)
    with progress_bar(engine, total, show=progress) as advance:
        if engine not in CONJUGATE_ENGINES:
            posterior = _run_generic(corpus, reading, method, seed, advance)
            if (term := corpus.term("comparison")) is not None:
                posterior = _completed(term, posterior)
                found = responsibilities(term, posterior.draws, posterior.stride)
                posterior = replace(posterior, responsibility=found)
        elif reading is None or not corpus.is_plain:
            raise InputError(f"The {engine} engine fits the paper's model only. Use svi or nuts.")
        elif engine == "cavi":
            posterior = cavi.fit(corpus, reading.guess, effort, seed, advance)
        else:
            posterior = _run_gibbs(corpus, reading.guess, levels, effort, seed, advance)
    if not np.isfinite(posterior.draws["score"]).all():
        raise InputError(f"The {engine} engine found no finite scores. Check the model's priors.")
    if corpus.is_plain and method.model is None and engine != "gibbs":  # whose scores are discrete
        score = levelled(corpus, posterior.draws["score"])
        posterior = replace(posterior, draws=posterior.draws | {"score": score})
    if not posterior.converged:
        warn(
            f"The {engine} engine had not converged after {posterior.objective.size:,} steps, so "
            "the scores may still be off. Allow more with --steps, or use --engine nuts.",
            FitWarning,
        )
    return posterior
