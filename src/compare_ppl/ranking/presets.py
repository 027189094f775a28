"""The named sets of hyperparameters, and a user's changes to them."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from compare_ppl.errors import InputError
from compare_ppl.modelling.priors import Priors

PRESETS = {
    "default": Priors(),
    # The paper prints no values. These win its grid search (`benchmarks/comparegem.py search`).
    "paper": Priors(
        score_scale=2.0,
        aspect_correlation=0.0,
        aspect_concentration=1.0,
        word_concentration=0.3,
        background_share=0.7,
    ),
}


def check_choice(name: str, value: str, choices: Sequence[str]) -> None:
    """Refuse a `value` of the option `name` that is not among its `choices`."""
    if value not in choices:
        raise InputError(f"Unknown {name} {value!r}. Use one of {', '.join(choices)}.")


def choose_seed(seed: int | np.integer | None) -> int:
    """`seed` as a plain integer; for None, a new one each time."""
    if seed is None:
        return int(np.random.default_rng().integers(2**31))
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"The seed is {seed!r}; it must be a whole number, 0 or more.")
    return int(seed)


def choose_priors(preset: str, engine: str, changes: Mapping[str, Any]) -> Priors:
    """The preset's hyperparameters with `changes` made, as `engine` can take them."""
    check_choice("preset", preset, list(PRESETS))
    for name in changes:
        check_choice("prior", name, [field.name for field in dataclasses.fields(Priors)])
    priors = dataclasses.replace(PRESETS[preset], **changes)
    if priors.distributions and engine in ("cavi", "gibbs"):
        raise InputError(f"The {engine} engine's priors must be numbers. Use svi or nuts.")
    if engine != "gibbs":
        return priors
    if changes.get("aspect_correlation"):
        raise InputError("The gibbs engine's discrete scores cannot be correlated across aspects.")
    return dataclasses.replace(priors, aspect_correlation=0.0)
