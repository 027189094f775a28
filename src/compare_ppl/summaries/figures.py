"""The numbers that verdicts rest on and stand beside, as arrays."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from compare_ppl.files.columns import source_of
from compare_ppl.modelling.shares import Shares, aspect_shares
from compare_ppl.outcomes import UNKNOWN
from compare_ppl.ranking.fitted import Fit
from compare_ppl.readers.aspects.reader import GENERAL
from compare_ppl.readers.evidence import Evidence
from compare_ppl.readers.guidance import OVERALL
from compare_ppl.readers.points.terms import totals
from compare_ppl.summaries.masking import masked
from compare_ppl.summaries.points import PointFigures
from compare_ppl.trends.periods import in_words
from compare_ppl.wording import shorten

PRAISE, COMPLAINT = 1, -1
SIDES = {PRAISE: "praise", COMPLAINT: "complaint"}

_LONGEST_NAME = 400
_MANY = 0.2  # the share of reviews outside the ranking's span from which it has a `window`


@dataclass(frozen=True, eq=False)
class Figures:
    """Arrays are ``[entity, scale]`` unless they say otherwise. Scale 0 is the overall one."""

    fit: Fit

    @cached_property
    def names(self) -> list[str]:
        """The entities' names, cut only if they are absurdly long."""
        return [shorten(name, _LONGEST_NAME) for name in self.fit.entities]

    @cached_property
    def aspects(self) -> list[str]:
        return [shorten(name, _LONGEST_NAME) for name in self.fit.scales]

    @cached_property
    def point_names(self) -> list[str]:
        """The points' names, which are reviewers' words."""
        return [shorten(masked(name)) for name in self.fit.evidence.points.names]

    @cached_property
    def is_aspect(self) -> np.ndarray:
        """``[scale]``: all but the overall scale, and that of comparisons on no aspect."""
        return np.array([name not in (OVERALL, GENERAL) for name in self.aspects])

    @property
    def has_opinions(self) -> bool:
        return self.fit.evidence.has_opinions

    @property
    def source(self) -> str:
        """What messages call the input."""
        return source_of((self.fit.reviews or self.fit.comparisons).frame)

    @property
    def row_unit(self) -> str:
        """What the rows of the table of comparisons are."""
        return "vote" if self.fit.evidence.comparison_reader is None else "comparison"

    @property
    def unit(self) -> str:
        """What the rows of the input are."""
        return "review" if self.fit.reviews else self.row_unit

    @cached_property
    def cells(self) -> tuple[np.ndarray, np.ndarray]:
        """The entity and the scale of each row of the table."""
        table = self.fit.rankings
        entity = pd.Index(self.fit.entities).get_indexer(table["entity"])
        return entity, pd.Index(list(self.fit.scales)).get_indexer(table["aspect"])

    def _column(self, name: str, kind: type = int) -> np.ndarray:
        values: np.ndarray = np.zeros((len(self.names), len(self.aspects)), kind)
        if name in self.fit.rankings:
            values[self.cells] = self.fit.rankings[name].fillna(0)
        return values

    def in_order(self, scale: int, group: int = 0) -> np.ndarray:
        """The entities of a group as ``rankings.csv`` lists them."""
        entities = self.cells[0][self.cells[1] == scale]
        return entities[self.group[entities, scale] == group]

    def draws(self, scale: int) -> np.ndarray:
        """``[entity, draw]``."""
        return list(self.fit.scales.values())[scale].draws.T

    @cached_property
    def rank(self) -> np.ndarray:
        """0 for none."""
        return self._column("rank")

    @cached_property
    def interval(self) -> np.ndarray:
        """``[entity, scale, 3]``: the score, and its low and high ends."""
        columns = [self._column(name, float) for name in ("score", "score_low", "score_high")]
        return np.stack(columns, axis=-1).round(4)

    @cached_property
    def group(self) -> np.ndarray:
        return np.column_stack([scale.group for scale in self.fit.scales.values()])

    @cached_property
    def size(self) -> np.ndarray:
        """How many entities each rank is out of."""
        columns = zip(self.group.T, self.rank.T, strict=True)
        return np.array([np.bincount(group, rank > 0)[group] for group, rank in columns], int).T

    @cached_property
    def comparisons(self) -> np.ndarray:
        return self._column("comparisons")

    @cached_property
    def mentions(self) -> np.ndarray:
        """The reviews that speak of an entity on a scale, and its comparisons."""
        mentions = self.comparisons + (self.evidence.mentions if self.fit.reviews else 0)
        if self.fit.from_release and self.has_opinions:  # whose readings filled in silence
            of_text = self.is_aspect & ~np.isin(self.aspects, self.fit.reviews.rated_aspects)
            mentions[:, of_text] = (sum(self.counts.values()) + self.comparisons)[:, of_text]
        return mentions

    @cached_property
    def usual_mentions(self) -> np.ndarray:
        """``[scale]``: the median of the entities' `mentions`."""
        return np.median(self.mentions, axis=0).astype(int)

    @cached_property
    def window(self) -> dict[str, str]:
        """The days `from` and `to` which the ranking speaks for, if many reviews lie outside them.

        All that follows is then of the reviews within, so that no verdict stands beside the
        counts of another time.
        """
        trends, dates = self.fit.trends, self.fit.reviews.dates
        if trends is None or dates is None or trends.mix is None or not trends.span_warning:
            return {}
        first, last = np.array(trends.span, dates.dtype)
        if np.mean((dates < first) | (dates > last)) < _MANY:
            return {}
        return dict(zip(("from", "to"), trends.span, strict=True))

    @cached_property
    def span(self) -> str:
        """The `window` in words, or blank."""
        period = self.fit.trends.period if self.fit.trends else ""
        return " to ".join(dict.fromkeys(in_words(day, period) for day in self.window.values()))

    @cached_property
    def evidence(self) -> Evidence:
        """The fit's evidence, in which the reviews outside the `window` are of no product."""
        evidence, reviews = self.fit.evidence, self.fit.reviews
        if not self.window or reviews.dates is None:
            return evidence
        first, last = np.array(list(self.window.values()), reviews.dates.dtype)
        inside = (first <= reviews.dates) & (reviews.dates <= last)
        product = np.where(inside, reviews.product, UNKNOWN)
        channels = np.where(inside[:, None], reviews.channels, np.nan)
        return replace(evidence, reviews=replace(reviews, product=product, channels=channels))

    @cached_property
    def points_window(self) -> dict[str, str]:
        """The `window`, unless it ends before the reviews do: what to fix must be current."""
        trends = self.fit.trends
        return self.window if trends and self.window.get("to", "") >= trends.starts[-1] else {}

    @cached_property
    def points(self) -> PointFigures:
        """The points' figures within the `points_window`."""
        return PointFigures(self.evidence) if self.points_window else self.fit.points

    def _count(self, marks: np.ndarray) -> np.ndarray:
        """How many of each entity's reviews have the `marks`, ``[review, ...]``."""
        return totals(self.evidence.reviews.product, 1.0 * marks, len(self.names)).astype(int)

    @cached_property
    def reviews(self) -> np.ndarray:
        """``[entity]``."""
        return self._count(np.ones(len(self.fit.reviews)))

    @cached_property
    def stars(self) -> np.ndarray:
        """``[entity]``: the mean, or NaN."""
        means = pd.Series(self.fit.reviews.stars).groupby(self.evidence.reviews.product).mean()
        return means.reindex(range(len(self.names))).to_numpy(float)

    @cached_property
    def counts(self) -> dict[int, np.ndarray]:
        """By side, the reviews that take it."""
        if not self.has_opinions:
            return dict.fromkeys(SIDES, np.zeros_like(self.rank))
        return {side: self._count(self.fit.evidence.sides == side) for side in SIDES}

    @cached_property
    def shares(self) -> dict[int, Shares]:
        """By side, the shares of reviews that take it."""
        if not self.has_opinions:
            return {side: Shares.of(none, none) for side, none in self.counts.items()}
        return aspect_shares(self.evidence) if self.window else self.fit.shares

    @cached_property
    def rivals(self) -> dict[int, Shares]:
        """`shares` among the reviews of all other entities."""
        return {side: shares.rivals() for side, shares in self.shares.items()}
