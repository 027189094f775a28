"""Plots of a ranking. Each returns its matplotlib `Figure`, and none goes through pyplot."""

from compare_ppl.plots.calibration import plot_calibration
from compare_ppl.plots.convergence import plot_convergence
from compare_ppl.plots.rankings import plot_head_to_head, plot_rank_probabilities, plot_rankings
from compare_ppl.plots.trends import plot_trends

__all__ = [
    "plot_calibration",
    "plot_convergence",
    "plot_head_to_head",
    "plot_rank_probabilities",
    "plot_rankings",
    "plot_trends",
]
