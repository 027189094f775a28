"""The No-U-Turn sampler over the same model, in several chains.

The paper's word distributions are conjugate, and far too many and too rugged for gradients. They
take turns with the other variables: `word_draws` moves them, and NUTS moves the rest given them.
"""

import os
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
from numpyro.infer.hmc import HMCState, hmc
from numpyro.infer.util import potential_energy

from compare_ppl.arrays import random_key
from compare_ppl.comparegem.alignment import DrawAligner, align_chains
from compare_ppl.comparegem.corpus import Corpus
from compare_ppl.comparegem.evidence import WordModel
from compare_ppl.comparegem.model import Latents, log_joint, summed_model
from compare_ppl.comparegem.posterior import Effort, Posterior, responsibilities, word_stride
from compare_ppl.comparegem.start import Start, constrain
from compare_ppl.comparegem.word_draws import WordSampler
from compare_ppl.progress import Advance
from compare_ppl.sparse import pad

WARMUP, DRAWS = 300, 1000
_TURNS, _WORD_STEPS = 4, 2  # turns per draw, and steps of the words per turn
_SCATTER = 1.5  # of the chains' first points, in units of the start's scales

type _Draws = Iterator[dict[str, np.ndarray]]


def _unwhiten(start: Start, position: dict[str, Any]) -> dict[str, Any]:
    return {name: start.loc[name] + start.scale[name] * value for name, value in position.items()}


def _kernel(
    corpus: Corpus, start: Start, warmup: int, position: Any, key: Any
) -> tuple[HMCState, Any]:
    """NumPyro's sampler, moving in units of the start's scales: its first state and its step."""

    def potential(position: dict[str, Any]) -> Any:
        return potential_energy(summed_model, (corpus,), {}, _unwhiten(start, position))

    begin, step = hmc(potential, algo="NUTS")
    state = begin(position, warmup, step_size=0.1, target_accept_prob=0.85, rng_key=key)
    return state, step


@partial(jax.jit, static_argnames="warmup")
def _begin(corpus: Corpus, start: Start, position: Any, key: Any, warmup: int) -> HMCState:
    return _kernel(corpus, start, warmup, position, key)[0]


@partial(jax.jit, static_argnames=("warmup", "changed"))
def _step(
    corpus: Corpus, start: Start, state: HMCState, warmup: int, changed: bool = False
) -> HMCState:
    """One trajectory. `changed` says that `corpus` is not the one that the last step had."""
    fresh, step = _kernel(corpus, start, warmup, state.z, state.rng_key)
    if changed:
        state = state._replace(potential_energy=fresh.potential_energy, z_grad=fresh.z_grad)
    return jax.tree.map(lambda value, like: jnp.asarray(value, like.dtype), step(state), state)


def _scattered(start: Start, rng: np.random.Generator) -> dict[str, np.ndarray]:
    return {k: rng.uniform(-_SCATTER, _SCATTER, v.shape).astype("f4") for k, v in start.loc.items()}


def _read(start: Start, state: HMCState) -> dict[str, np.ndarray]:
    """The padded, unconstrained sites and the sampler's statistics."""
    return _unwhiten(start, {name: np.asarray(value) for name, value in state.z.items()}) | {
        "diverging": np.asarray(state.diverging),
        "energy": np.asarray(state.energy),
        "n_steps": np.asarray(state.num_steps),
        "lp": -np.asarray(state.potential_energy),
    }


def _all_at_once(corpus: Corpus, start: Start, warmup: int, rng: np.random.Generator) -> _Draws:
    """An endless chain in which NUTS moves every variable."""
    padded = corpus.for_jax(padded=True)
    start = start.padded_like(padded)
    on_device = jax.device_put(start)
    state = _begin(padded, on_device, _scattered(start, rng), random_key(rng), warmup)
    while True:
        state = _step(padded, on_device, state, warmup)
        yield _read(start, state)


def _in_turns(corpus: Corpus, start: Start, warmup: int, rng: np.random.Generator) -> _Draws:
    """An endless chain in which NUTS has the words' evidence as if it were fixed."""
    assert isinstance(corpus.words, WordModel)
    words = _unwhiten(start, _scattered(start, rng))["words"]
    sampler = WordSampler(corpus.words, corpus.evidence, words)
    # Where the labels fix every row's cell, the words have no bearing on the rest.
    turns, word_steps = (_TURNS, _WORD_STEPS) if sampler.hidden else (1, 1)
    wordless = replace(corpus, words=None)
    padded = wordless.for_jax(padded=True)
    start = Start(*({k: v for k, v in part.items() if k != "words"} for part in start))
    start = start.padded_like(padded)
    on_device = jax.device_put(start)
    state = _begin(padded, on_device, _scattered(start, rng), random_key(rng), warmup * turns)
    found = _read(start, state)
    while True:
        diverged = np.zeros((), bool)
        for _ in range(turns):
            latents = constrain(wordless, {name: found[name] for name in start.loc})
            rest = log_joint(wordless, latents)
            for _ in range(word_steps):
                sampler.step(rest, rng)
            evidence = corpus.evidence + sampler.evidence
            # Each row's best is taken out, since float32 would lose the scores' part beside it.
            best = evidence.max(axis=(1, 2), keepdims=True)
            given = replace(padded, evidence=pad(evidence - best, padded.rows))
            state = _step(given, on_device, state, warmup * turns, changed=True)
            found = _read(start, state)
            diverged |= found["diverging"]
        held = best.sum(dtype=float) + corpus.words.log_prior(sampler.parameters)
        whole = {"lp": found["lp"] + held, "energy": found["energy"] - held}
        yield found | whole | {"words": sampler.parameters, "diverging": diverged}


def fit(corpus: Corpus, start: Start, effort: Effort, seed: int, advance: Advance) -> Posterior:
    """Run chains from points scattered around `start`, side by side in threads."""
    warmup, count = effort.steps or WARMUP, effort.draws or DRAWS
    words = start.loc["words"].size if corpus.words else 0
    stride = word_stride(words * effort.chains, count)
    run = _in_turns if isinstance(corpus.words, WordModel) else _all_at_once
    cancelled = threading.Event()

    def chain(rng: np.random.Generator) -> dict[str, np.ndarray]:
        kept: dict[str, list[np.ndarray]] = {}
        align = DrawAligner(corpus)
        drawn = islice(run(corpus, start, warmup, rng), warmup + count)
        for draw, found in enumerate(drawn, -warmup):
            if cancelled.is_set():
                break
            advance(1)
            if draw < 0:
                continue
            found |= align(constrain(corpus, {name: found[name] for name in start.loc})).sites()
            for name, value in found.items():
                if name != "words" or not draw % stride:
                    kept.setdefault(name, []).append(value)
        return {name: np.stack(values) for name, values in kept.items()}

    threads = min(effort.chains, os.cpu_count() or 1)
    # NumPyro's checks would be compiled into every gradient. Its switch is shared by all threads.
    with numpyro.validation_enabled(False), ThreadPoolExecutor(threads) as pool:
        try:
            chains = list(pool.map(chain, np.random.default_rng(seed).spawn(effort.chains)))
        finally:
            cancelled.set()  # so that Ctrl-C does not wait for the chains
    stats = {name: np.stack([one[name] for one in chains]) for name in chains[0]}
    draws = Latents(**{name: stats.pop(name) for name in start.loc})
    draws = align_chains(corpus, draws, stride, constrain(corpus, start.loc))
    return Posterior(
        draws, responsibilities(corpus, draws, stride), stats["lp"], True, stride, stats
    )
