"""SVI and NUTS on the paper's model, ours or as a NumPyro textbook would write it.

    python benchmarks/speed_engines.py svi|nuts|gradient ours|peer

Prints one line of JSON. Both sides fit the same corpus with the same priors, and the time to
make its features counts for neither. `cold_seconds` includes the imports and compilation.
`gradient` sets `summed_model` against `model`, whose discrete sites NumPyro enumerates.
"""

import time

STARTED = time.perf_counter()

import json  # noqa: E402
import sys  # noqa: E402
from functools import partial  # noqa: E402

import jax  # noqa: E402
import jax.numpy as jnp  # noqa: E402
import numpy as np  # noqa: E402
import numpyro  # noqa: E402
import numpyro.distributions as dist  # noqa: E402
import optax  # noqa: E402
from numpyro.infer import MCMC, NUTS, SVI, TraceEnum_ELBO  # noqa: E402
from numpyro.infer.autoguide import AutoNormal  # noqa: E402
from speed_data import compsent_by_domain  # noqa: E402

from compare_ppl.inference import mean_field, nuts, svi  # noqa: E402
from compare_ppl.inference.posterior import Effort  # noqa: E402
from compare_ppl.inference.target import Target  # noqa: E402
from compare_ppl.modelling.model import model as declared_model  # noqa: E402
from compare_ppl.modelling.model import summed_model  # noqa: E402
from compare_ppl.progress import silent  # noqa: E402
from compare_ppl.ranking.corpus import corpus_of  # noqa: E402
from compare_ppl.ranking.engines import Method, plan_of, run_engine  # noqa: E402
from compare_ppl.ranking.reading import read_evidence  # noqa: E402
from compare_ppl.ranking.request import Request  # noqa: E402

IMPORTS = time.perf_counter() - STARTED
numpyro.enable_validation(False)  # its simplex check fails on thousands of features in float32
PEER_WINDOW, PEER_WARMUP, PEER_DRAWS, PEER_CHAINS = 200, 50, 60, 2
OUR_WARM_RUNS = 5  # of SVI, since one is too short to time
OUR_DRAWS = 3 * nuts.DRAWS  # the worst of 528 R-hats needs more than the default
PAPER = Request(preset="paper")


def textbook(problem):
    """The model with a padded plate of words, and its continuous part for the guide."""
    corpus, priors = problem.corpus, PAPER.priors
    counts = corpus.comparisons.words.counts
    lengths = counts.sum(axis=1).astype(int)
    is_word = np.arange(lengths.max()) < lengths[:, None]
    words = np.zeros(is_word.shape, int)
    words[is_word] = np.repeat(counts.indices, counts.data.astype(int))
    aspects, share = corpus.aspects, priors.background_share
    first, second, labels = map(
        jnp.asarray,
        (corpus.comparisons.first, corpus.comparisons.second, corpus.comparisons.evidence),
    )

    def continuous():
        pi = numpyro.sample("pi", dist.Dirichlet(jnp.full(aspects, priors.aspect_concentration)))
        alpha = jnp.full((aspects, 3, counts.shape[1]), priors.word_concentration)
        theta = numpyro.sample("theta", dist.Dirichlet(alpha).to_event(2))
        prior = dist.Normal(0, priors.score_scale).expand((corpus.entities, aspects))
        return pi, theta, numpyro.sample("score", prior.to_event(2))

    def model():
        pi, theta, score = continuous()
        log_word = jnp.log(share * theta[:, 2:] + (1 - share) * theta[:, :2])
        enumerate_ = {"enumerate": "parallel"}
        with numpyro.plate("sentence", corpus.comparisons.rows, dim=-1) as row:
            aspect = numpyro.sample("aspect", dist.Categorical(pi), infer=enumerate_)
            lead = score[first, aspect] - score[second, aspect]
            outcome = numpyro.sample("outcome", dist.Bernoulli(logits=-lead), infer=enumerate_)
            numpyro.factor("labels", labels[row, aspect, outcome])
            with numpyro.plate("word", words.shape[1], dim=-2):
                numpyro.factor("words", is_word.T * log_word[aspect, outcome, words.T])

    return model, continuous


def our_svi(problem):
    corpus, times = problem.corpus, []
    for _ in range(1 + OUR_WARM_RUNS):
        began = time.perf_counter()
        plan = plan_of(corpus, problem.start)
        guide, bounds, converged = mean_field.fit(
            plan, plan.start(), None, svi.MOST_STEPS, np.random.default_rng(0), silent
        )
        times.append(time.perf_counter() - began)
    # The bound again without the padding, which only adds the divergence of unused variables.
    target, rng = Target.of(summed_model, corpus.for_jax()), np.random.default_rng(0)
    loc, scale = (
        np.concatenate([sites[one.name][: one.shape[0]].ravel() for one in target.latents])
        for sites in map(plan.target.split, guide)
    )
    energy, entropy = jax.jit(target.energy), dist.Normal(loc, scale).entropy().sum()
    bound = np.array([entropy - energy(rng.normal(loc, scale)) for _ in range(200)])
    figures = {"bound": float(bound.mean()), "steps": len(bounds), "converged": converged}
    return [times[0], float(np.median(times[1:]))], figures


def peer_svi(problem):
    """AutoNormal and Adam, stopped as ours is: when a window's bound is no better than the last."""
    began = time.perf_counter()
    model, continuous = textbook(problem)
    schedule = optax.exponential_decay(0.05, 2000, 0.3, end_value=0.002)
    guide = AutoNormal(continuous, init_loc_fn=numpyro.infer.init_to_mean)
    fitter = SVI(model, guide, optax.adam(schedule), TraceEnum_ELBO(max_plate_nesting=2))
    state = fitter.init(jax.random.key(0))
    window = jax.jit(lambda s: jax.lax.scan(lambda s, _: fitter.update(s), s, length=PEER_WINDOW))
    window = window.lower(state).compile()
    compiled, bounds = time.perf_counter(), []
    while len(bounds) < 2 or mean_field.still_rising(bounds):
        state, losses = window(state)
        bounds.append(-np.asarray(losses, float))
    ended = time.perf_counter()
    figures = {"bound": bounds[-1].mean(), "steps": PEER_WINDOW * len(bounds)}
    return [ended - began, ended - compiled], figures


def sampled(score, diverging, seconds):
    import arviz as az
    import xarray as xr

    draws = xr.DataArray(np.asarray(score, float), dims=("chain", "draw", "entity", "aspect"))
    ess = az.ess(draws.to_dataset(name="score"))["score"]
    figures = {"divergences": int(np.sum(diverging)), "draws": score.shape[0] * score.shape[1]}
    figures |= {"ess_median": float(ess.median()), "ess_least": float(ess.min())}
    figures["ess_per_second"] = figures["ess_median"] / seconds
    figures["r_hat"] = float(az.rhat(draws.to_dataset(name="score"))["score"].max())
    return figures


def our_nuts(problem):
    began = time.perf_counter()
    found = run_engine(problem.corpus, problem.start, Method("nuts", Effort(draws=OUR_DRAWS)), 0)
    seconds = time.perf_counter() - began
    score, diverging = found.draws["score"], found.sample_stats["diverging"]
    early = sampled(score[:, : nuts.DRAWS], diverging, seconds)["r_hat"]
    return [seconds, None], sampled(score, diverging, seconds) | {"r_hat_at_default_draws": early}


def peer_nuts(problem):
    """A short run, since a long one takes hours. Its warm-up is not charged to its rate."""
    began = time.perf_counter()
    chain_method = "parallel" if jax.local_device_count() >= PEER_CHAINS else "vectorized"
    sampler = NUTS(textbook(problem)[0], init_strategy=numpyro.infer.init_to_mean)
    mcmc = MCMC(
        sampler,
        num_warmup=PEER_WARMUP,
        num_samples=PEER_DRAWS,
        num_chains=PEER_CHAINS,
        chain_method=chain_method,
        progress_bar=False,
    )
    mcmc.warmup(jax.random.key(0))
    jax.block_until_ready(mcmc.last_state)
    warm = time.perf_counter()
    mcmc.run(jax.random.key(1))
    score = np.asarray(mcmc.get_samples(group_by_chain=True)["score"])
    ended = time.perf_counter()
    figures = sampled(score, mcmc.get_extra_fields()["diverging"], ended - warm)
    return [ended - began, ended - warm], figures


def gradient(model, problem):
    """Processor time for a first gradient of `model`'s density, and for each later one."""
    began, target = time.process_time(), Target.of(model, problem.corpus.for_jax())
    slope, point = jax.jit(jax.grad(Target.energy, 1)), jnp.zeros(target.size)
    slope(target, point).block_until_ready()
    compiled = time.process_time()
    for _ in range(200):
        slope(target, point).block_until_ready()
    return [compiled - began, (time.process_time() - compiled) / 200], {}


JOBS = {
    "svi": {"ours": our_svi, "peer": peer_svi},
    "nuts": {"ours": our_nuts, "peer": peer_nuts},
    "gradient": {
        "ours": partial(gradient, summed_model),
        "peer": partial(gradient, declared_model),
    },
}

if __name__ == "__main__":
    job = JOBS[sys.argv[1]][sys.argv[2]]
    if job is peer_nuts:
        numpyro.set_host_device_count(PEER_CHAINS)  # a core for each chain, as ours have
    (cold, warm), figures = job(corpus_of(read_evidence(compsent_by_domain(), PAPER), PAPER))
    print(json.dumps({"cold_seconds": IMPORTS + cold, "warm_seconds": warm, **figures}))
