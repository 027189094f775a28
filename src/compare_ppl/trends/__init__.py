"""Scores over time and by segment, fitted to each review's signal around the whole-span scores."""

from compare_ppl.trends.dated import Dated, dated_reviews
from compare_ppl.trends.periods import AUTO
from compare_ppl.trends.scores import WholeScores
from compare_ppl.trends.search import ALL_PRODUCTS
from compare_ppl.trends.segments import Segments, fit_segments
from compare_ppl.trends.timeline import Trends, fit_trends

__all__ = [
    "ALL_PRODUCTS",
    "AUTO",
    "Dated",
    "Segments",
    "Trends",
    "WholeScores",
    "dated_reviews",
    "fit_segments",
    "fit_trends",
]
