"""What to fix first: how much of the overall score goes with each gap to the best rival.

Among reviews of one product, the overall reading is regressed on whether each aspect is praised and
whether it is faulted. A gap is worth what those slopes give for the rival's shares of praise and
complaint. The aspects' scores would not do here, since they borrow from the overall score.

Without opinions, a gap in score is weighted: by the slope of overall stars on the aspect's stars,
or by the aspect's share of the product's comparisons, which is how the overall score weighs it.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from compare_ppl.modelling.opinions import STARS
from compare_ppl.ranking.fitted import INTERVAL
from compare_ppl.readers.evidence import Reviews
from compare_ppl.report.figures import Figures

_MOST_REVIEWS = 200_000
_PRIOR_REVIEWS = 10.0  # average reviews added to each product's, so that luck makes no gap
_SMALLEST = 0.005


class Fix(NamedTuple):
    """The lift in the overall score, and its interval, from matching `rival` on a scale.

    With no rival at all, it is the lift from having no complaints there.
    """

    scale: int
    rival: int | None
    lift: float
    low: float
    high: float


def _slopes(reviews: Reviews, causes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The slopes of the overall reading on `causes` within products, and their covariance."""
    overall = reviews.signal[:, 0]
    rows = np.flatnonzero(~np.isnan(overall))
    rows = rows[:: len(rows) // _MOST_REVIEWS + 1]
    table = pd.DataFrame(np.column_stack([overall[rows], causes[rows]]).astype(float))
    within = np.nan_to_num(table - table.groupby(reviews.product[rows]).transform("mean"))
    effect, design = within[:, 0], within[:, 1:]
    inverse = np.linalg.inv(design.T @ design + np.eye(design.shape[1]))
    slopes = inverse @ design.T @ effect
    freedom = max(len(rows) - len(np.unique(reviews.product[rows])) - len(slopes), 0)
    return slopes, inverse * (np.sum((effect - design @ slopes) ** 2) + 1) / (freedom + 1)


class Fixes:
    """Gives each entity's `Fix`es."""

    def __init__(self, figures: Figures) -> None:
        self.figures, self.reviews = figures, figures.fit.reviews

    @cached_property
    def stars_per_score(self) -> float | None:
        """A lift of 1 in the units of the file's stars."""
        if not self.reviews or not self.reviews.has_stars:
            return None
        return float(np.nanstd(self.reviews.stars) / np.nanstd(self.reviews.channels[:, STARS]))

    @cached_property
    def _regression(self) -> tuple[np.ndarray, np.ndarray]:
        assert self.reviews
        if not self.figures.has_opinions:
            return _slopes(self.reviews, self.reviews.signal[:, 1:])
        sides = self.figures.fit.evidence.sides[:, 1:]
        return _slopes(self.reviews, np.column_stack([sides > 0, sides < 0]))

    @cached_property
    def _shares(self) -> np.ndarray:
        """``[scale, entity, 2]``: the shares of praise and of complaint."""
        figures = self.figures
        counts = np.stack([figures.praise, figures.complaints], axis=-1)
        usual = counts.sum(axis=1, keepdims=True) / figures.reviews.sum()
        return (counts + _PRIOR_REVIEWS * usual) / (figures.reviews[:, None] + _PRIOR_REVIEWS)

    def _by_shares(self, scale: int, entity: int, rival: int | None) -> tuple[float, float]:
        slopes, covariance = self._regression
        own, both = self._shares[scale, entity], [scale - 1, scale - 1 + len(slopes) // 2]
        slopes, covariance = slopes[both], covariance[np.ix_(both, both)]
        gap = (own * [1, 0] if rival is None else self._shares[scale, rival]) - own
        variance = gap @ covariance @ gap
        for one in [entity] if rival is None else [entity, rival]:
            shares = self._shares[scale, one] * [rival is not None, 1]
            spread = shares @ slopes**2 - (shares @ slopes) ** 2
            variance += spread / (self.figures.reviews[one] + _PRIOR_REVIEWS)
        return gap @ slopes, variance

    def _by_scores(self, scale: int, entity: int, rival: int) -> tuple[float, float]:
        draws = list(self.figures.fit.scales.values())[scale].draws
        gap, compared = draws[:, rival] - draws[:, entity], self.figures.comparisons[:, entity]
        if not self.reviews:
            weight, doubt = compared[scale] / compared[0], 0.0
        else:
            weight, doubt = (
                self._regression[0][scale - 1],
                self._regression[1].diagonal()[scale - 1],
            )
        return weight * gap.mean(), weight**2 * gap.var() + doubt * np.mean(gap**2)

    def best_rival(self, scale: int, entity: int) -> int | None:
        """The best-ranked entity with enough evidence, if it ranks above `entity`."""
        figures = self.figures
        rivals = figures.in_order(scale, figures.group[scale, entity])
        usable = ~figures.thin[scale, rivals] & (
            figures.rank[scale, rivals] < figures.rank[scale, entity]
        )
        if figures.has_opinions:
            usable &= figures.reviews[rivals] >= figures.fewest
        return int(rivals[usable.argmax()]) if usable.any() else None

    def of(self, entity: int) -> list[Fix]:
        """The gaps that go with a lift, the largest first."""
        figures, found = self.figures, []
        by_shares, is_alone = figures.has_opinions, len(figures.names) == 1
        if figures.thin[0, entity] or (by_shares and figures.reviews[entity] < figures.fewest):
            return []
        for scale in np.flatnonzero(figures.is_aspect).tolist():
            rival = self.best_rival(scale, entity)
            if by_shares and (is_alone or rival is not None):
                lift, variance = self._by_shares(scale, entity, rival)
            elif rival is not None and not figures.thin[scale, entity]:
                lift, variance = self._by_scores(scale, entity, rival)
            else:
                continue
            reach = ndtri((1 + INTERVAL) / 2) * np.sqrt(variance)
            if lift > _SMALLEST:
                found.append(Fix(scale, rival, *map(float, (lift, lift - reach, lift + reach))))
        return sorted(found, key=lambda fix: -fix.lift)
