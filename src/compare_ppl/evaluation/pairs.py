"""Ranking benchmarks (§6.1.1): pairs of entities whose order is taken as known."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from compare_ppl.evaluation.metrics import agreement
from compare_ppl.language.names import name_key
from compare_ppl.outcomes import FIRST_WINS, SECOND_WINS
from compare_ppl.readers.comparisons.table import Comparisons
from compare_ppl.readers.guidance import OVERALL

COLUMNS = ["aspect", "better", "worse"]
"""Of every table of pairs. Here an aspect is a `name_key`, and an entity is a number."""

_LEAST_SUPPORT = 2


def crowd_pairs(table: Comparisons) -> pd.DataFrame:
    """The pairs in which the labels put one entity two or more votes ahead, on each scale."""
    vote = (table.outcome == FIRST_WINS).astype(int) - (table.outcome == SECOND_WINS)
    votes = pd.DataFrame(
        {
            "better": np.concatenate([table.first, table.second]),
            "worse": np.concatenate([table.second, table.first]),
            "lead": np.concatenate([vote, -vote]),
        }
    )
    names = np.array([*map(name_key, table.aspect_names), OVERALL])[np.tile(table.aspect, 2)]
    scales = [votes.assign(aspect=OVERALL), votes.assign(aspect=names)[names != OVERALL]]
    support = pd.concat(scales).groupby(COLUMNS, as_index=False).sum()
    return support.loc[support["lead"] >= _LEAST_SUPPORT, COLUMNS].reset_index(drop=True)


def concordance(pairs: pd.DataFrame, scores: Mapping[str, np.ndarray]) -> pd.Series:
    """For each pair on a scale that `scores` has, whether the scores order it rightly."""
    found = pd.Series(np.nan, pairs.index)
    for aspect in scores.keys() & set(pairs["aspect"].unique()):
        own, score = pairs[pairs["aspect"] == aspect], scores[aspect]
        found[own.index] = agreement(score[own["better"]] - score[own["worse"]])
    return found.dropna()
