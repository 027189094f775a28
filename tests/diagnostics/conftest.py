import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import compare_ppl as cp


@pytest.fixture(scope="session")
def votes_of():
    """Makes votes on random pairs, where ``chance[i, j]`` is the chance that i beats j."""

    def make(chance, count, seed=0):
        rng, size = np.random.default_rng(seed), len(chance)
        first = rng.integers(size, size=count)
        second = (first + rng.integers(1, size, size=count)) % size
        won = rng.random(count) < np.asarray(chance)[first, second]
        names = np.array([f"p{number}" for number in range(size)])
        winner = np.where(won, "first", "second")
        return pd.DataFrame({"first": names[first], "second": names[second], "winner": winner})

    return make


@pytest.fixture(scope="session")
def votes(votes_of):
    """Votes that follow one scale, with p0 the weakest of six."""
    score = np.linspace(-1.3, 1.3, 6)
    return votes_of(expit(score[:, None] - score), 150)


@pytest.fixture(scope="session")
def by_svi(votes):
    return cp.rank(votes)


@pytest.fixture(scope="session")
def by_nuts(votes):
    return cp.rank(votes, engine="nuts", effort=cp.Effort(draws=300))


@pytest.fixture(scope="session")
def sentences_of():
    """Words votes as plain sentences, and hides the winner of every second one."""

    def word(votes):
        verdict = np.where(votes["winner"] == "first", " is better than ", " is worse than ")
        return votes.assign(
            sentence=votes["first"] + verdict + votes["second"] + ".",
            winner=votes["winner"].where(np.arange(len(votes)) % 2 == 0, ""),
        )

    return word
