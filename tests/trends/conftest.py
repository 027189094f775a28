import numpy as np
import pandas as pd
import pytest

from compare_ppl.readers.evidence import Reviews
from compare_ppl.trends.design import design_of, grouping
from compare_ppl.trends.periods import calendar_for
from compare_ppl.trends.scores import Levels
from compare_ppl.trends.segments import segments_of
from compare_ppl.trends.solver import solve
from compare_ppl.trends.timeline import trends_of


class Simulated:
    """Readings whose months count from January 2020 (-1 is undated), with plain means for a fit."""

    def __init__(self, signal, product, month=None, by=None, **more):
        signal, self.entities = (
            np.asarray(signal, float).reshape(len(product), -1),
            max(product) + 1,
        )
        dates = self.calendar = None
        if month is not None:
            dates = (np.asarray(month) + 600).astype("datetime64[M]").astype("datetime64[D]")
            dated = np.asarray(month) >= 0
            dates[~dated] = np.datetime64("NaT", "D")
            self.calendar = calendar_for(dates[dated], product[dated], "month")
        more = {
            "weight": np.ones(len(product)),
            "dates": dates,
            "precision": 1.0 * np.isfinite(signal[:, 1:]),
        } | more
        channels = np.insert(signal, 1, np.nan, axis=1)
        self.reviews = Reviews(pd.DataFrame(), product, 0 * product, signal[:, 0], channels, **more)
        adjusted = [grouping(self.reviews.traits[c], c, 1) for c in self.reviews.adjusted]
        self.by = by if by is None else grouping(list(by), "country", self.entities)
        self.design = design_of(self.reviews, self.entities, self.calendar, adjusted, self.by)
        self.effects = solve(self.design.term, self.design.teaches)
        groups = pd.DataFrame(signal).groupby(product)
        self.levels = Levels(
            tuple(f"P{number}" for number in range(self.entities)),
            ("overall", "price", "noise")[: signal.shape[1]],
            groups.mean().fillna(0).to_numpy(),
            1 / groups.count().clip(lower=1).to_numpy(),
        )
        self.score = self.levels.mean[:, 0] - self.effects[0].shift
        self.spread = np.sqrt(self.levels.variance[:, 0] + self.effects[0].shift_variance)

    def trends(self):
        return trends_of(self.reviews, self.calendar, self.design, self.effects, self.levels, {})

    def segments(self):
        return segments_of(self.by, self.design, self.effects, self.levels, {}, 5)


@pytest.fixture(scope="session")
def simulated():
    return Simulated


@pytest.fixture(scope="session")
def follow():
    return lambda *arrays, **more: Simulated(*arrays, **more).trends()
