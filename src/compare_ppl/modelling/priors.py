"""The hyperparameters that a user can set."""

import math
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any

from numpyro.distributions import Distribution

from compare_ppl.errors import InputError
from compare_ppl.modelling.term import Hyperparameter

_SITES = ("score", "owner_advantage")
_LEARNABLE = ("score_scale", "sensitivity", "aspect_correlation", "aspect_concentration")


@dataclass(frozen=True, kw_only=True)
class Priors:
    """CompareGem's hyperparameters. The first four may be NumPyro distributions, to learn them.

    Attributes:
        score_scale: σ, the prior standard deviation of a score.
        sensitivity: v of eq. 2. Only v·σ matters; 0 switches the ranking off (§6.2).
        aspect_correlation: prior correlation of one entity's scores on two aspects. Above 0,
            thin aspects borrow from the others. The paper has 0.
        aspect_concentration: β, of the Dirichlet prior on the aspects' shares.
        word_concentration: α, of the Dirichlet prior on the word distributions.
        background_share: γ, the share of words that say nothing of the outcome.
        levels: n, the number of discrete scores of the ``gibbs`` engine.
        score: a distribution for each score, in place of the Gaussian.
        owner_advantage: a distribution in place of the standard normal.
    """

    score_scale: Hyperparameter = 1.0
    sensitivity: Hyperparameter = 1.0
    aspect_correlation: Hyperparameter = 0.6
    aspect_concentration: Hyperparameter = 1.0
    word_concentration: float = 1.0
    background_share: float = 0.3
    levels: int = 21
    score: Distribution | None = None
    owner_advantage: Distribution | None = None

    def __post_init__(self) -> None:
        for name, value in ((f.name, getattr(self, f.name)) for f in fields(self)):
            if isinstance(value, Distribution):
                _check_distribution(name, value)
            elif name not in _SITES:
                _check_number(name, value)
            elif value is not None:
                raise InputError(f"The prior {name} is {value}; it must be a NumPyro distribution.")

    @property
    def distributions(self) -> list[str]:
        """The names of those that are distributions."""
        return [f.name for f in fields(self) if isinstance(getattr(self, f.name), Distribution)]


def _check_number(name: str, value: Any) -> None:
    number = float(value) if isinstance(value, Real) else math.nan
    if name in ("aspect_correlation", "background_share"):
        valid, wanted = 0 <= number < 1, "at least 0 and below 1"
    elif name == "levels":
        valid, wanted = isinstance(value, Integral) and number >= 2, "a whole number from 2"
    elif name == "sensitivity":
        valid, wanted = 0 <= number < math.inf, "0 or more"
    else:
        valid, wanted = 0 < number < math.inf, "above 0"
    if not valid:
        raise InputError(f"The prior {name} is {value}; it must be {wanted}.")


def _check_distribution(name: str, prior: Distribution) -> None:
    if name not in _SITES + _LEARNABLE:
        raise InputError(
            f"The prior {name} must be a number. These may be distributions: "
            f"{', '.join(_LEARNABLE + _SITES)}."
        )
    if prior.shape() or prior.support.is_discrete:
        raise InputError(f"The prior {name} must be a continuous distribution of one number.")
    most = 1 if name == "aspect_correlation" else math.inf
    low = getattr(prior.support, "lower_bound", -math.inf)
    if name in _LEARNABLE and (low < 0 or getattr(prior.support, "upper_bound", math.inf) > most):
        wanted = "between 0 and 1, such as Beta" if most == 1 else "above 0, such as LogNormal"
        raise InputError(f"The prior {name} must be a distribution of numbers {wanted}.")
