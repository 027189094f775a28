"""The paper's word model: log evidence ``[sentence, aspect, outcome]`` from every word."""

from dataclasses import replace
from typing import Any, Self

import jax
import numpy as np
import numpyro.distributions as dist
from jax.scipy.special import gammaln
from scipy import sparse

from compare_ppl.arrays import Array, namespace
from compare_ppl.modelling.comparisons import Wording
from compare_ppl.modelling.term import part
from compare_ppl.outcomes import FIRST_WINS, SECOND_WINS
from compare_ppl.sparse import SparseMatrix, pad, padded_size

BACKGROUND = 2
"""The place of θ_b on the last axis of the word distributions, after the two outcomes."""


class LogGamma(dist.Distribution):
    """The logarithm of a Gamma(concentration, 1) variable. A softmax of these is Dirichlet."""

    arg_constraints = {"concentration": dist.constraints.positive}  # noqa: RUF012
    support = dist.constraints.real

    def __init__(self, concentration: Array, *, validate_args: bool | None = None) -> None:
        self.concentration = concentration
        super().__init__(np.shape(concentration), validate_args=validate_args)

    def sample(self, key: Any, sample_shape: tuple[int, ...] = ()) -> Array:
        return jax.random.loggamma(key, self.concentration, sample_shape + self.batch_shape)

    def log_prob(self, value: Array, intermediates: Any = None) -> Array:
        return self.concentration * value - jax.numpy.exp(value) - gammaln(self.concentration)


@part
class WordModel(Wording):
    """The paper's word model (§3.2, steps 2, 4c and 4d): three distributions per aspect.

    Its parameters are ``[feature, aspect, 3]``: θ_≻, θ_≺ and θ_b, each the softmax over features
    of log-gamma variables. That is a Dirichlet(α) prior with no simplex to stay on.
    """

    kind = "word_model"
    conjugate = True

    counts: Any  # [sentence, feature]
    in_use: Array  # [feature]: 1, or 0 for padding
    concentration: float  # α
    background_share: float  # γ

    @property
    def features(self) -> int:
        return len(self.in_use)

    def shape(self, aspects: int) -> tuple[int, ...]:
        return self.features, aspects, 3

    def prior(self, aspects: int) -> dist.Distribution:
        return LogGamma(self.concentration).expand(self.shape(aspects)).to_event(3)

    def log_prior(self, parameters: np.ndarray) -> float:
        """The log density of `prior`, up to a constant."""
        return float(np.sum(self.concentration * parameters - np.exp(parameters), dtype=float))

    def distributions(self, parameters: Array) -> Array:
        """θ, ``[feature, aspect, 3]``."""
        xp = namespace(parameters, self.in_use)
        weights = xp.exp(xp.clip(parameters, -60, 60))
        return weights / xp.tensordot(self.in_use, weights, 1)

    def log_evidence(self, parameters: Array) -> Array:
        """Eq. 1 with each switch ν summed out: Σ_w n_sw log(γ θ_ba + (1 - γ) θ_ca)_w."""
        theta, share = self.distributions(parameters), self.background_share
        mixed = share * theta[..., BACKGROUND:] + (1 - share) * theta[..., :BACKGROUND]
        table = namespace(mixed).log(mixed + 1e-30).reshape(self.features, -1)
        return (self.counts @ table).reshape(-1, *mixed.shape[1:])

    def relabelled(self, parameters: Array, order: np.ndarray, reverse: np.ndarray) -> Array:
        kept = parameters[..., order, :]
        return np.where(reverse[:, None], kept[..., [SECOND_WINS, FIRST_WINS, BACKGROUND]], kept)

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, counts=self.counts[rows])

    def for_jax(self, rows: int, *, padded: bool) -> Self:
        features = padded_size(self.features) if padded else self.features
        counts = SparseMatrix.from_scipy(self.counts, (rows, features))
        return replace(self, counts=counts, in_use=pad(self.in_use, features))

    @classmethod
    def of(cls, counts: sparse.csr_array, concentration: float, background_share: float) -> Self:
        in_use = np.ones(counts.shape[1], np.float32)
        return cls(counts.astype(np.float32), in_use, float(concentration), float(background_share))
