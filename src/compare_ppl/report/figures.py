"""The numbers of ``rankings.csv`` as arrays, and what they allow the page to claim."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from compare_ppl.diagnostics.trust import FEW, mentions
from compare_ppl.ranking.fitted import Fit
from compare_ppl.readers.aspects.reader import GENERAL
from compare_ppl.readers.guidance import OVERALL
from compare_ppl.report.certainty import FEWEST_COMPARISONS
from compare_ppl.wording import shorten

_BORNE_OUT = 1.5  # standard errors


@dataclass(frozen=True, eq=False)
class Figures:
    """Arrays are ``[scale, entity]`` unless they say otherwise. Scale 0 is the overall one."""

    fit: Fit

    @cached_property
    def names(self) -> list[str]:
        return [shorten(name) for name in self.fit.entities]

    @cached_property
    def aspects(self) -> list[str]:
        return [shorten(name) for name in self.fit.scales]

    @cached_property
    def is_aspect(self) -> np.ndarray:
        """``[scale]``: all but the overall scale, and that of comparisons on no aspect."""
        return np.array([name not in (OVERALL, GENERAL) for name in self.fit.scales])

    @cached_property
    def _cells(self) -> tuple[np.ndarray, np.ndarray]:
        table, entities = self.fit.rankings, self.fit.entities
        scale = pd.Index(list(self.fit.scales)).get_indexer(table["aspect"])
        return scale, pd.Index(entities).get_indexer(table["entity"])

    def _column(self, name: str, kind: type = int) -> np.ndarray:
        values: np.ndarray = np.zeros((len(self.aspects), len(self.names)), kind)
        if name in self.fit.rankings:
            values[self._cells] = self.fit.rankings[name]
        return values

    @cached_property
    def rank(self) -> np.ndarray:
        """0 where the table has no row."""
        return self._column("rank")

    @cached_property
    def interval(self) -> np.ndarray:
        """``[scale, entity, 3]``: the score, and its low and high ends."""
        columns = [self._column(name, float) for name in ("score", "score_low", "score_high")]
        return np.stack(columns, axis=-1).round(4)

    @cached_property
    def group(self) -> np.ndarray:
        return np.array([scale.group for scale in self.fit.scales.values()])

    @cached_property
    def size(self) -> np.ndarray:
        """How many entities each rank is out of."""
        return np.array([np.bincount(group)[group] for group in self.group])

    @cached_property
    def comparisons(self) -> np.ndarray:
        return self._column("comparisons")

    @cached_property
    def reviews(self) -> np.ndarray:
        """``[entity]``."""
        return self._column("reviews")[0]

    @cached_property
    def praise(self) -> np.ndarray:
        return self._column("praise")

    @cached_property
    def complaints(self) -> np.ndarray:
        return self._column("complaints")

    @cached_property
    def stars(self) -> np.ndarray:
        """``[entity]``: the mean, or NaN."""
        if not (reviews := self.fit.reviews):
            return np.full(len(self.names), np.nan)
        means = pd.Series(reviews.stars).groupby(reviews.product).mean()
        return means.reindex(range(len(self.names))).to_numpy()

    @property
    def has_opinions(self) -> bool:
        return self.fit.evidence.has_opinions

    @property
    def fewest(self) -> int:
        """The fewest `mentions` that back a claim."""
        return FEW if self.fit.reviews else FEWEST_COMPARISONS

    @cached_property
    def mentions(self) -> np.ndarray:
        return mentions(self.fit)

    @cached_property
    def thin(self) -> np.ndarray:
        return (self.mentions < self.fewest) | (self.rank == 0)

    @cached_property
    def side(self) -> np.ndarray:
        """1 if the whole interval is above the group's average, -1 if below, and 0 if thin."""
        low, high = self.interval[..., 1], self.interval[..., 2]
        return ((low > 0).astype(int) - (high < 0)) * ~self.thin

    def of_rivals(self, counts: np.ndarray) -> np.ndarray:
        """Each entity's rivals' total of `counts`."""
        return counts.sum(axis=-1, keepdims=True) - counts

    @cached_property
    def trait(self) -> np.ndarray:
        """`side` on an aspect, if the counts bear it out: 1 for a strength, -1 for a weakness.

        A review's overall tone counts weakly on every aspect, so a well-liked product can score
        above average on an aspect for which it gets no more praise than its rivals do.
        """
        side = self.side * self.is_aspect[:, None]
        if not self.has_opinions:
            return side
        net, own = self.praise - self.complaints, np.maximum(self.reviews, 1)
        gap = net / own - self.of_rivals(net) / np.maximum(self.of_rivals(self.reviews), 1)
        spoken = (self.praise + self.complaints).sum(axis=1, keepdims=True) / own.sum()
        rated = np.isin(self.fit.evidence.aspects, self.fit.reviews.rated_aspects)
        return side * (rated[:, None] | (side * gap > _BORNE_OUT * np.sqrt(spoken / own)))

    def in_order(self, scale: int, group: int = 0) -> np.ndarray:
        """The entities of a group as ``rankings.csv`` lists them."""
        entities = self._listed[scale]
        return entities[self.group[scale, entities] == group]

    @cached_property
    def _listed(self) -> list[np.ndarray]:
        scales, entities = self._cells
        return [entities[scales == scale] for scale in range(len(self.aspects))]
