"""What every engine takes and returns."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from compare_ppl.errors import InputError
from compare_ppl.modelling.term import Sites

_WIDE_BUDGET = 4_000_000  # numbers kept of the wide sites' draws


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
        draws: by site, ``[chain, draw, ...]``. A wide site may hold only every `stride`-th draw.
        objective: the bound after each step, or each chain's log density, ``[chain, step]``.
        converged: whether an optimiser met its stopping rule. Samplers are judged by diagnostics.
        sample_stats: a sampler's statistics, ``[chain, draw]``, under ArviZ's names.
        responsibility: each comparison's probability of each aspect and outcome, if there are any.
    """

    draws: Sites
    objective: np.ndarray
    converged: bool = True
    stride: int = 1
    sample_stats: dict[str, np.ndarray] = field(default_factory=dict)
    responsibility: np.ndarray = field(default_factory=lambda: np.zeros((0, 1, 2), np.float32))


def default_draws(size: int) -> int:
    """Many draws of `size` numbers if that is usual, fewer where each is costly."""
    return int(np.clip(2_000_000 // size, 200, 2000))


def thinning(size: int, draws: int) -> int:
    """The stride that keeps `draws` of wide sites of `size` numbers within budget."""
    return int(np.clip(-(-size * draws // _WIDE_BUDGET), 1, max(draws // 8, 1)))


def complete_draws(draws: Sites, stride: int, most: int | None = None) -> Iterator[Sites]:
    """The draws that have every site, chain by chain; up to `most`, evenly spread."""
    chains, length = draws["score"].shape[:2]
    places = [(chain, draw) for chain in range(chains) for draw in range(0, length, stride)]
    for chain, draw in places[:: -(-len(places) // (most or len(places)))]:
        yield {
            name: value[chain, draw if value.shape[1] == length else draw // stride]
            for name, value in draws.items()
        }


def posterior_mean(draws: Sites) -> Sites:
    """The mean of each site over chains and draws."""
    return {name: value.mean(axis=(0, 1)) for name, value in draws.items()}
