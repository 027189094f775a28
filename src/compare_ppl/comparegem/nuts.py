"""The No-U-Turn sampler over the same model, in several chains."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from numpyro.infer.hmc import HMCState, hmc
from numpyro.infer.util import potential_energy

from compare_ppl.comparegem.alignment import align_chains
from compare_ppl.comparegem.corpus import Corpus
from compare_ppl.comparegem.model import summed_model
from compare_ppl.comparegem.posterior import Effort, Posterior, responsibilities, word_stride
from compare_ppl.comparegem.start import Start, constrain
from compare_ppl.progress import Advance

WARMUP, DRAWS = 300, 1000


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


@partial(jax.jit, static_argnames="warmup")
def _step(corpus: Corpus, start: Start, state: HMCState, warmup: int) -> HMCState:
    new = _kernel(corpus, start, warmup, state.z, state.rng_key)[1](state)
    return jax.tree.map(lambda value, like: jnp.asarray(value, like.dtype), new, state)


def fit(corpus: Corpus, start: Start, effort: Effort, seed: int, advance: Advance) -> Posterior:
    """Run chains from points scattered around `start`, side by side in threads."""
    warmup, count = effort.steps or WARMUP, effort.draws or DRAWS
    words = start.loc["words"].size if corpus.words else 0
    stride = word_stride(words * effort.chains, count)
    padded = corpus.for_jax(padded=True)
    start = start.padded_like(padded)
    on_device = jax.device_put(start)
    cancelled = threading.Event()

    def chain(rng: np.random.Generator) -> dict[str, np.ndarray]:
        position = {k: rng.uniform(-1.5, 1.5, v.shape).astype("f4") for k, v in start.loc.items()}
        key = rng.integers(2**32, size=2, dtype=np.uint32)
        state = _begin(padded, on_device, position, key, warmup)
        kept: dict[str, list[np.ndarray]] = {}
        for draw in range(-warmup, count):
            if cancelled.is_set():
                break
            state = jax.block_until_ready(_step(padded, on_device, state, warmup))
            advance(1)
            if draw < 0:
                continue
            sites = {
                k: np.asarray(v) for k, v in state.z.items() if k != "words" or not draw % stride
            }
            found = _unwhiten(start, sites) | {
                "diverging": np.asarray(state.diverging),
                "energy": np.asarray(state.energy),
                "n_steps": np.asarray(state.num_steps),
                "lp": -np.asarray(state.potential_energy),
            }
            for name, value in found.items():
                kept.setdefault(name, []).append(value)
        return {name: np.stack(values) for name, values in kept.items()}

    with ThreadPoolExecutor(min(effort.chains, os.cpu_count() or 1)) as pool:
        try:
            chains = list(pool.map(chain, np.random.default_rng(seed).spawn(effort.chains)))
        finally:
            cancelled.set()  # so that Ctrl-C does not wait for the chains
    stats = {name: np.stack([one[name] for one in chains]) for name in chains[0]}
    draws = constrain(corpus, {name: stats.pop(name) for name in start.loc}, batch=2)
    draws = align_chains(corpus, draws, stride, constrain(corpus, start.loc))
    return Posterior(
        draws, responsibilities(corpus, draws, stride), stats["lp"], True, stride, stats
    )
