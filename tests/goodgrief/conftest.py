import itertools
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

from compare_ppl.rating import OrdinalRater


@pytest.fixture(scope="session")
def example_path(tmp_path_factory):
    """The first 240 reviews of the example."""
    lines = (files("compare_ppl") / "examples" / "ratings.csv").read_text().splitlines(True)
    path = tmp_path_factory.mktemp("example") / "ratings.csv"
    path.write_text("".join(lines[:241]))
    return path


@pytest.fixture(scope="session")
def example(example_path):
    """The example's texts and stars. The first 180 rows are for training."""
    table = pd.read_csv(example_path)
    return table["text"], table[["sound", "comfort", "battery", "overall"]]


@pytest.fixture(scope="session")
def fitted(example):
    texts, stars = example
    return OrdinalRater().fit(texts[:180], stars[:180])


def _relations(meta_model, ranks):
    """Whether each relation holds between `ranks` (None: not rated); None where it has no say."""
    if meta_model == "unanimity":
        rated = [rank for rank in ranks if rank is not None]
        return [len(set(rated)) == 1 if len(rated) > 1 else None]
    found = []
    for first, second in itertools.combinations(ranks, 2):
        known = first is not None and second is not None
        if meta_model == "pairwise":
            found += [first == second if known else None]
        else:
            found += [first < second, first > second] if known else [None, None]
    return found


@pytest.fixture(scope="session")
def brute_force():
    """The total grief of every rank vector, straight from the definitions, and the own ranks."""

    def griefs(meta_model, groups, scores, boundaries, meta_scores, rated):
        edges = [[-np.inf, *row[np.isfinite(row)], np.inf] for row in boundaries]
        own = tuple(
            next(r for r in range(len(b) - 1) if b[r] <= s < b[r + 1])
            for s, b in zip(scores, edges, strict=True)
        )
        choices = [range(len(b) - 1) if rated[i] else [own[i]] for i, b in enumerate(edges)]
        totals = {}
        for ranks in itertools.product(*choices):
            total = sum(
                max(b[r] - s, s - b[r + 1], 0) for s, b, r in zip(scores, edges, ranks, strict=True)
            )
            holds = [
                each
                for group in groups
                for each in _relations(
                    meta_model, [ranks[i] if rated[i] else None for i in group.aspects]
                )
            ]
            for held, score in zip(holds, meta_scores, strict=True):
                if held is not None and held != (score > 0):
                    total += abs(score)
            totals[ranks] = total
        return totals, own

    return griefs
