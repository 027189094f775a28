"""The codes that readers and terms share."""

import numpy as np

from compare_ppl.arrays import Array, log_outcomes, namespace

FIRST_WINS, SECOND_WINS = 0, 1
"""The outcome axis: the paper's ≻ and ≺."""

UNKNOWN = -1
"""An aspect or outcome that has no label."""

_NEUTRAL_OWNERS = 10.0


def has_winner(outcome: np.ndarray) -> np.ndarray:
    """Which outcomes are neither unknown nor a tie.

    `extract` marks ties itself, so only a winner shows that someone has labelled a table.
    """
    return (outcome == FIRST_WINS) | (outcome == SECOND_WINS)


def owner_rate(logit: Array, owner: Array) -> Array:
    """The log odds that a wording favours the writer's own product, over all owners' sentences.

    `owner` is ``[sentence, aspect]``: the aspect's probability, negated if the writer owns the
    later mention, and 0 if neither. A few neutral sentences keep a small corpus's rate moderate.
    """
    xp = namespace(logit, owner)
    for_owner = xp.exp(log_outcomes(xp.sign(owner) * logit)[..., 0])
    wins = xp.sum(xp.abs(owner) * for_owner) + _NEUTRAL_OWNERS / 2
    return xp.log(wins / (xp.sum(xp.abs(owner)) + _NEUTRAL_OWNERS - wins))


def owner_rate_gradient(logit: np.ndarray, owner: np.ndarray, rate: float) -> np.ndarray:
    """That of `owner_rate` by `logit`, where it is `rate`."""
    total = np.abs(owner).sum() + _NEUTRAL_OWNERS
    return owner * (np.cosh(rate / 2) / np.cosh(np.clip(logit / 2, -30, 30))) ** 2 / total
