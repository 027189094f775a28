"""The codes that readers and terms share."""

import numpy as np

FIRST_WINS, SECOND_WINS = 0, 1
"""The outcome axis: the paper's ≻ and ≺."""

UNKNOWN = -1
"""An aspect or outcome that has no label."""


def has_winner(outcome: np.ndarray) -> np.ndarray:
    """Which outcomes are neither unknown nor a tie.

    `extract` marks ties itself, so only a winner shows that someone has labelled a table.
    """
    return (outcome == FIRST_WINS) | (outcome == SECOND_WINS)
