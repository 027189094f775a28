"""Checks of the raters' options, which scikit-learn's conventions leave until `fit`."""

from numbers import Integral, Real

import numpy as np

from compare_ppl.errors import InputError
from compare_ppl.goodgrief.meta_models import META_MODELS
from compare_ppl.goodgrief.prank import RULES

type Seed = int | np.random.RandomState | np.random.Generator | None

_CHOICES = {"rule": RULES, "meta_model": tuple(META_MODELS)}
_LOWEST = {"epochs": 1, "phrases": 1, "random_state": 0}  # of whole numbers
_HIGHEST = {"prior_scale": 100, "agreement_scale": 1_000_000}  # of numbers from 0
_OPTIONAL = {"rule", "epochs", "random_state", *_HIGHEST}


def check_option(name: str, value: object) -> None:
    """Refuse a value that the option called `name` cannot take."""
    if isinstance(value, np.random.RandomState | np.random.Generator | None) and name in _OPTIONAL:
        return
    if name in _CHOICES and value not in _CHOICES[name]:
        raise InputError(f"{name} must be one of {', '.join(_CHOICES[name])}, not {value!r}.")
    if name in _LOWEST and not (isinstance(value, Integral) and int(value) >= _LOWEST[name]):
        raise InputError(
            f"{name} must be a whole number of {_LOWEST[name]} or more, not {value!r}."
        )
    if name in _HIGHEST and not (isinstance(value, Real) and 0 <= float(value) <= _HIGHEST[name]):
        raise InputError(f"{name} must be a number from 0 to {_HIGHEST[name]:,}, not {value!r}.")


def seed_from(random_state: Seed) -> int:
    """A number stays as it is. Anything else draws one."""
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(np.random.default_rng(random_state).integers(2**31))
