"""How often each product's reviews make each point, what that costs, and what to fix first."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from compare_ppl.modelling.shares import Shares
from compare_ppl.readers.aspects.reader import GENERAL
from compare_ppl.readers.evidence import Evidence
from compare_ppl.readers.points.clauses import COMPLAINT
from compare_ppl.readers.points.terms import totals
from compare_ppl.summaries.star_costs import StarLoss, star_loss

_REACH = ndtri(0.975)
_FEWEST_REVIEWS = 2  # of a product, for a point to be listed among its own
_UNASKED_SHARE = 0.25  # of the reviews of its side's largest point, from which a point is large
_ALL_ROWS = 1000  # products up to which the table also has rows with no reviews


class Cost(NamedTuple):
    """In stars, each ``[entity, point]``; NaN in a file with no stars."""

    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True, eq=False)
class PointFigures:
    """The figures of the points of some `evidence`. Arrays are ``[entity, point]``."""

    evidence: Evidence

    def _by_entity(self, values: Any) -> Any:
        """The sums of `values`, which have a row for each review."""
        return totals(self.evidence.reviews.product, values, len(self.evidence.entities))

    @cached_property
    def count(self) -> np.ndarray:
        """How many reviews make the point."""
        return self._by_entity(self.evidence.made).toarray().astype(int)

    @cached_property
    def shares(self) -> Shares:
        """Among the reviews that could be read for points, each by its weight."""
        weight = self.evidence.reviews.weight
        count = self._by_entity(self.evidence.made * weight[:, None]).toarray()
        return Shares.of(count, self._by_entity(weight * self.evidence.can_make_points))

    @cached_property
    def rivals_share(self) -> np.ndarray:
        """The share among all the other products' reviews; NaN if there are none."""
        return self.shares.rivals().share

    @cached_property
    def _excess(self) -> np.ndarray:
        """The share above the rivals', or above 0 where there is no rival."""
        return self.shares.share - np.nan_to_num(self.rivals_share)

    @cached_property
    def _loss(self) -> StarLoss | None:
        return star_loss(self.evidence)

    @cached_property
    def cost(self) -> Cost:
        """How much higher the mean stars would be if the point came up as often as for rivals.

        It is an association, and below 0 where the product does better than they do.
        """
        if (loss := self._loss) is None:
            return Cost(*[np.full(self.count.shape, np.nan)] * 3)
        starred = self.evidence.reviews.weight * ~np.isnan(self.evidence.reviews.stars)
        with_text = self._by_entity(starred * self.evidence.can_make_points)
        part = (with_text / np.maximum(self._by_entity(starred), 1e-9))[:, None]
        rivals = self.shares.rivals()
        doubt = _variance(self.shares) + _variance(rivals) * (rivals.reviews > 0)
        variance = (self._excess**2 + doubt) * loss.variance + doubt * loss.mean**2
        mean = np.where(part > 0, part * self._excess * loss.mean, np.nan)
        reach = _REACH * part * np.sqrt(variance)
        return Cost(mean, mean - reach, mean + reach)

    def fix_first(self, entity: int) -> np.ndarray:
        """The entity's points of complaint, the most costly first.

        With no stars, those whose share is furthest above the rivals' come first. The points on
        which it is no worse than they are follow, the commonest first.
        """
        own, cost = self.largest(entity, COMPLAINT), self.cost.mean[entity]
        worth = np.where(np.isnan(cost), self._excess[entity], cost) * (self._excess[entity] > 0)
        return own[np.argsort(-worth[own].clip(0), kind="stable")]

    def largest(self, entity: int | None, side: int) -> np.ndarray:
        """The points on one `side` that an entity's reviews make, or any's, the commonest first."""
        count = self.count.sum(axis=0) if entity is None else self.count[entity]
        own = np.flatnonzero((self.evidence.points.side == side) & (count >= _FEWEST_REVIEWS))
        return own[np.argsort(-count[own], kind="stable")]

    def unasked(self) -> np.ndarray:
        """The large points of complaint outside the aspects that the user named, largest first."""
        reader, own = self.evidence.opinion_reader, self.largest(None, COMPLAINT)
        if reader is None or reader.discovered or not reader.aspects:
            return own[:0]
        count = self.count.sum(axis=0)[own]
        is_large = count >= _UNASKED_SHARE * count.max(initial=0)
        return own[is_large & (self.evidence.points.aspect[own] < 0)]

    @cached_property
    def table(self) -> pd.DataFrame:
        """``points.csv``: complaints first, then by the point's size, then by share."""
        evidence, points = self.evidence, self.evidence.points
        is_listed = self.count > 0 if len(self.count) > _ALL_ROWS else self.shares.reviews > 0
        entity, point = np.nonzero(is_listed)
        name_order = np.argsort(np.argsort(evidence.entities))[entity]
        size, share = self.count.sum(axis=0)[point], self.shares.share[entity, point]
        order = np.lexsort((name_order, -share, point, -size, points.side[point]))
        entity, point = cells = entity[order], point[order]
        aspects = pd.array([*evidence.named_aspects, GENERAL], "str")
        columns = {
            "point": pd.array(points.names, "str").take(point),
            "side": pd.array(np.where(points.side < 0, "complaint", "praise"), "str").take(point),
            "aspect": aspects.take(points.aspect[point]),
            "entity": pd.array(evidence.entities, "str").take(entity),
            "reviews": self.count[cells],
            **self.shares[cells].columns(),
            "rivals_share": self.rivals_share[cells],
        }
        costs = zip(("star_cost", "star_cost_low", "star_cost_high"), self.cost, strict=True)
        return pd.DataFrame(columns | {name: cost[cells] for name, cost in costs})


def _variance(shares: Shares) -> np.ndarray:
    yes, no = shares.concentrations
    return yes * no / ((yes + no) ** 2 * (yes + no + 1))
