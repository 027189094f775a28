"""What every engine takes and returns."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from compare_ppl.arrays import normalise
from compare_ppl.comparegem.corpus import Corpus
from compare_ppl.comparegem.model import Latents, log_joint
from compare_ppl.errors import InputError

_WORD_BUDGET = 4_000_000  # numbers kept of the word parameters' draws
_AVERAGING_BUDGET = 30_000  # rows times aspects, up to which draws are averaged over


@dataclass(frozen=True, kw_only=True)
class Effort:
    """How long an engine runs. None leaves the choice to the engine.

    Attributes:
        steps: most steps of ``svi`` or sweeps of ``cavi``; warm-up of ``nuts`` and ``gibbs``.
        draws: posterior draws per chain.
        chains: chains of ``nuts`` and ``gibbs``.
        cooling: the annealing schedule of ``gibbs`` (eq. 32); "none" samples at temperature 1.
        temperature: where that schedule starts.
    """

    steps: int | None = None
    draws: int | None = None
    chains: int = 4
    cooling: Literal["linear", "exponential", "none"] = "linear"
    temperature: float = 2.0

    def __post_init__(self) -> None:
        for name, least in (("steps", 1), ("draws", 10), ("chains", 1)):
            if (value := getattr(self, name)) is not None and value < least:
                raise InputError(f"{name} is {value}; it must be {least} or more.")
        if self.cooling not in ("linear", "exponential", "none"):
            raise InputError(f"cooling is {self.cooling!r}; use linear, exponential or none.")
        if not 0 < self.temperature < np.inf:
            raise InputError(f"temperature is {self.temperature}; it must be above 0.")


@dataclass(frozen=True)
class Posterior:
    """An engine's answer.

    Attributes:
        draws: every array is ``[chain, draw, ...]``. `words` can be large, so it may hold only
            every `stride`-th draw.
        responsibility: each row's probability of each aspect and outcome.
        objective: the bound after each step, or each chain's log density, ``[chain, step]``.
        converged: whether an optimiser met its stopping rule. Samplers are judged by diagnostics.
        sample_stats: a sampler's statistics, ``[chain, draw]``, under ArviZ's names.
    """

    draws: Latents
    responsibility: np.ndarray
    objective: np.ndarray
    converged: bool = True
    stride: int = 1
    sample_stats: dict[str, np.ndarray] = field(default_factory=dict)


def word_stride(size: int, draws: int) -> int:
    """The thinning that keeps `draws` of `size` word parameters within budget."""
    return int(np.clip(-(-size * draws // _WORD_BUDGET), 1, max(draws // 8, 1)))


def complete_draws(draws: Latents, stride: int, most: int | None = None) -> Iterator[Latents]:
    """The draws that have word parameters, chain by chain; up to `most`, evenly spread."""
    chains, length = draws.score.shape[:2]
    places = [(chain, draw) for chain in range(chains) for draw in range(0, length, stride)]
    for chain, draw in places[:: -(-len(places) // (most or len(places)))]:
        yield Latents(
            **{
                name: value[chain, draw // stride if name == "words" else draw]
                for name, value in draws.sites().items()
            }
        )


def posterior_mean(draws: Latents) -> Latents:
    """The mean of each site over chains and draws."""
    return Latents(**{name: value.mean(axis=(0, 1)) for name, value in draws.sites().items()})


def responsibilities(corpus: Corpus, draws: Latents, stride: int) -> np.ndarray:
    """Each row's posterior over aspect and outcome. A large corpus takes the posterior mean."""
    if corpus.rows * corpus.aspects > _AVERAGING_BUDGET:
        chosen = [posterior_mean(draws)]
    else:
        chosen = list(complete_draws(draws, stride, 200))
    total = sum(normalise(log_joint(corpus, draw)) for draw in chosen)
    return np.asarray(total / np.sum(total, axis=(1, 2), keepdims=True), np.float32)
