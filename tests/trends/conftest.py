import numpy as np
import pandas as pd
import pytest

from compare_ppl.trends import WholeScores, dated_reviews, fit_trends


def whole_scores(signal, product):
    groups = pd.DataFrame(signal).groupby(product)
    aspects = ("overall", "price", "noise")[: signal.shape[1]]
    names = tuple(f"P{number}" for number in range(product.max() + 1))
    mean, variance = groups.mean().fillna(0), 1 / groups.count().clip(lower=1)
    return WholeScores(names, aspects, mean.to_numpy().T, variance.to_numpy().T)


@pytest.fixture(scope="session")
def scores_of():
    """Plain means in place of a fitted model's scores."""
    return whole_scores


@pytest.fixture(scope="session")
def follow():
    """Monthly trends of a signal whose reviews' months count from January 2020."""

    def follow(signal, product, month, period="month"):
        signal = np.asarray(signal, float).reshape(len(product), -1)
        dates = (np.asarray(month) + 600).astype("datetime64[M]").astype("datetime64[D]")
        dated = dated_reviews(signal, product, dates, product.max() + 1, period)
        return fit_trends(dated, whole_scores(signal, product))

    return follow
