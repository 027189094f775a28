"""Sources of log evidence ``[sentence, aspect, outcome]`` whose parameters the model infers.

A source has a `prior` over one real-valued array, and `log_evidence` given that array.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import jax
import numpy as np
import numpyro.distributions as dist
from jax.scipy.special import gammaln
from scipy import sparse

from compare_ppl.arrays import Array, exchangeable, log_outcomes, namespace, stored
from compare_ppl.sparse import SparseMatrix, pad, padded_size

BACKGROUND = 2
"""The place of θ_b on the last axis of the word distributions, after the two outcomes."""

_MEANING_CORRELATION = 0.8
_NEUTRAL_OWNERS = 10.0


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


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class WordModel:
    """The paper's word model (§3.2, steps 2, 4c and 4d): three distributions per aspect.

    Its parameters are ``[feature, aspect, 3]``: θ_≻, θ_≺ and θ_b, each the softmax over features
    of log-gamma variables. That is a Dirichlet(α) prior with no simplex to stay on.
    """

    counts: Any  # [sentence, feature]
    in_use: Array  # [feature]: 1, or 0 for padding
    concentration: float  # α
    background_share: float  # γ

    @property
    def features(self) -> int:
        return len(self.in_use)

    def prior(self, aspects: int) -> dist.Distribution:
        return LogGamma(self.concentration).expand((self.features, aspects, 3)).to_event(3)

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

    def for_jax(self, rows: int, *, padded: bool) -> Self:
        features = padded_size(self.features) if padded else self.features
        counts = SparseMatrix.from_scipy(self.counts, (rows, features))
        return replace(self, counts=counts, in_use=pad(self.in_use, features))

    @classmethod
    def of(cls, counts: sparse.csr_array, concentration: float, background_share: float) -> Self:
        in_use = np.ones(counts.shape[1], np.float32)
        return cls(counts.astype(np.float32), in_use, concentration, background_share)


def owner_rate(logit: Array, owner: Array) -> Array:
    """The log odds that a wording favours the writer's own product, over all owners' sentences.

    `owner` is ``[sentence, aspect]``: the aspect's probability, negated if the writer owns the
    later mention, and 0 if neither. A few neutral sentences keep a small corpus's rate moderate.
    """
    xp = namespace(logit, owner)
    for_owner = xp.exp(log_outcomes(xp.sign(owner) * logit)[..., 0])
    wins = xp.sum(xp.abs(owner) * for_owner) + _NEUTRAL_OWNERS / 2
    return xp.log(wins / (xp.sum(xp.abs(owner)) + _NEUTRAL_OWNERS - wins))


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class CueModel:
    """The default, discriminative evidence: how likely each place is to hold the winner.

    A writer picks a wording, and puts the winner first with probability σ(logit). The logit is
    a reading made beforehand, plus what the corpus shows of each comparing word's meaning. The
    parameters are those meanings, ``[cue word, aspect]``, in units of their prior scale.

    An owner does not choose the order of mention in that way: "much quieter than my old X" has
    the own product first, win or lose. There the evidence is the probability of the wording
    among all owners' wordings, given the outcome. By Bayes' rule that divides by `owner_rate`.
    """

    cues: Any  # [sentence, cue word]: signed towards the mention it is said of, times the scale
    logit: Array  # [sentence, aspect]
    owner: Array | None = None  # as for `owner_rate`

    @property
    def features(self) -> int:
        return int(self.cues.shape[1])

    @staticmethod
    def correlation(aspects: int) -> np.ndarray:
        """A word mostly means the same on every aspect."""
        return exchangeable(aspects, _MEANING_CORRELATION)

    def prior(self, aspects: int) -> dist.Distribution:
        root = np.linalg.cholesky(self.correlation(aspects))
        return dist.MultivariateNormal(scale_tril=root).expand((self.features,)).to_event(1)

    def adapted_logit(self, parameters: Array) -> Array:
        """The reading under the meanings `parameters`, ``[sentence, aspect]``."""
        return stored(self.logit + self.cues @ parameters)

    def log_evidence(self, parameters: Array) -> Array:
        logit = self.adapted_logit(parameters)
        if self.owner is None:
            return log_outcomes(logit)
        side = namespace(self.owner).sign(self.owner)
        return log_outcomes(logit) - log_outcomes(side * owner_rate(logit, self.owner))

    def for_jax(self, rows: int, *, padded: bool) -> Self:
        features = padded_size(self.features, 64) if padded else self.features
        cues = SparseMatrix.from_scipy(self.cues, (rows, features))
        owner = None if self.owner is None else pad(self.owner, rows)
        return replace(self, cues=cues, logit=pad(self.logit, rows), owner=owner)
