"""Scores over time and by segment, fitted to each review's signal around the whole-span scores."""

from compare_ppl.trends.periods import PERIODS, check_period
from compare_ppl.trends.scores import WholeScores
from compare_ppl.trends.search import ALL_PRODUCTS
from compare_ppl.trends.segments import Segments, fit_segments
from compare_ppl.trends.timeline import Trends, fit_trends

__all__ = [
    "ALL_PRODUCTS",
    "PERIODS",
    "Segments",
    "Trends",
    "WholeScores",
    "check_period",
    "fit_segments",
    "fit_trends",
]
