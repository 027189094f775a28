"""Effects that all products share, given a Gaussian likelihood with all else integrated out."""

from typing import NamedTuple

import numpy as np

_SIZES = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6)  # standard deviations tried, in units of the noise
PART_COST = 3.0
"""The log likelihood that a part must gain to be kept."""


class Likelihood(NamedTuple):
    """The log likelihood of effects x is ``pull @ x - x @ information @ x / 2``."""

    information: np.ndarray
    pull: np.ndarray

    def at(self, effects: np.ndarray) -> float:
        """The log likelihood of `effects`, against there being none."""
        return float(self.pull @ effects - effects @ self.information @ effects / 2)


class Shared(NamedTuple):
    """The posterior of the effects."""

    mean: np.ndarray
    covariance: np.ndarray
    root: np.ndarray  # the prior: a matrix that turns standard normals into effects
    cost: float  # of having chosen that prior
    log_evidence: float  # against there being no effects, less the cost

    @property
    def exists(self) -> bool:
        """Whether the products share anything."""
        return bool(self.root.size)


def posterior(likelihood: Likelihood, root: np.ndarray, cost: float = 0) -> Shared:
    """The effects under the prior covariance ``root @ root.T``."""
    precision = np.eye(root.shape[1]) + root.T @ likelihood.information @ root
    covariance = root @ np.linalg.solve(precision, root.T)
    mean = covariance @ likelihood.pull
    evidence = (mean @ likelihood.pull - np.linalg.slogdet(precision)[1]) / 2
    return Shared(mean, covariance, root, cost, float(evidence - cost))


def nothing_shared(size: int) -> Shared:
    """Effects that are known to be 0."""
    return Shared(np.zeros(size), np.zeros((size, size)), np.zeros((size, 0)), 0, 0)


def with_part(likelihood: Likelihood, shared: Shared, part: np.ndarray, unit: float) -> Shared:
    """`shared` with the columns of `part` added to its prior at their likeliest scale, or not."""
    left = remaining(likelihood, shared)
    strength, axes = np.linalg.eigh(part.T @ left.information @ part)
    variance = np.square(unit * np.array(_SIZES))[:, None]
    growth = 1 + variance * strength.clip(min=0)
    gain = (variance * (axes.T @ (part.T @ left.pull)) ** 2 / growth - np.log(growth)).sum(axis=1)
    if gain.max() / 2 <= PART_COST:
        return shared
    root = np.hstack([shared.root, part * unit * _SIZES[gain.argmax()]])
    return posterior(likelihood, root, shared.cost + PART_COST)


def remaining(likelihood: Likelihood, shared: Shared) -> Likelihood:
    """The likelihood of further effects, with those of `shared` integrated out."""
    information, pull = likelihood
    return Likelihood(
        information - information @ shared.covariance @ information,
        pull - information @ shared.mean,
    )
