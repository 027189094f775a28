"""The CompareGem paper's evaluation (§6), for any table of labelled comparisons."""

from compare_ppl.evaluation.api import evaluate
from compare_ppl.evaluation.metrics import randomization_test
from compare_ppl.evaluation.pairs import fact_pairs, ranking_accuracy
from compare_ppl.evaluation.result import Evaluation
from compare_ppl.evaluation.search import GridSearch, grid_search

__all__ = [
    "Evaluation",
    "GridSearch",
    "evaluate",
    "fact_pairs",
    "grid_search",
    "randomization_test",
    "ranking_accuracy",
]
