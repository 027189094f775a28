"""The codes that readers and terms share."""

FIRST_WINS, SECOND_WINS = 0, 1
"""The outcome axis: the paper's ≻ and ≺."""

UNKNOWN = -1
"""An aspect or outcome that has no label."""
