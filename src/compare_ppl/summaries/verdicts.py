"""Every verdict is decided here. The terminal, the page, the plots and Python only show them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from compare_ppl.modelling.shares import Shares
from compare_ppl.ranking.fitted import FEWEST_MENTIONS
from compare_ppl.summaries.figures import COMPLAINT, PRAISE, SIDES, Figures

CLEAR = 98
"""The probability, in whole percent, from which anything is "clearly" so. It is 97.5% rounded:
the point at which a 95% interval leaves out "no difference"."""

LIKELY = 80
"""The same for "probably". Below it there is not enough evidence."""

NO_CLAIM = 50
"""What stands for the probability that one of a pair is better, where nothing is claimed."""

FEWEST_COMPARISONS = 3
"""What a verdict on an entity needs where there are no reviews, in place of `FEWEST_MENTIONS`."""

FEWEST_OF_A_POINT = 3
"""How many of an entity's reviews must make a point for it to be listed as that entity's."""

NOTABLE_RATIO = 1.2
"""Among many reviews a trifling gap is sure, so a share must also be this many times another."""

_CLOSE = 10  # the chance of being the best, in percent, from which a rival is close behind
_MOST_SEARCHED = 60  # entities among which upsets are sought


def sureness(percent: int) -> str:
    """The word for a probability in whole percent: "clearly", "probably", or none."""
    return "clearly" if percent >= CLEAR else "probably" if percent >= LIKELY else ""


def percent_above(scores: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    """`Ranking.beats` in whole percent, for draws along the last axis. A tie counts half."""
    ahead, behind = (
        np.bitwise_count(np.packbits(wins, axis=-1)).sum(axis=-1, dtype=int)
        for wins in (scores > rivals, scores < rivals)
    )
    return np.rint(50 + 50 * (ahead - behind) / scores.shape[-1]).astype(int)


def chance_of_best(scores: np.ndarray) -> np.ndarray:
    """The share of draws ``[entity, draw]`` in which each entity leads. Ties share a draw."""
    entity, draw = (scores == scores.max(axis=0)).nonzero()
    return np.bincount(entity, 1 / np.bincount(draw)[draw], len(scores)) / scores.shape[1]


def differs(shares: Shares, others: Shares) -> np.ndarray:
    """1 where a share is clearly and notably above the other, -1 where it is below, else 0."""
    own, theirs = shares.share, others.share
    sign = (own > NOTABLE_RATIO * theirs).astype(int) - (theirs > NOTABLE_RATIO * own)
    enough = np.maximum(shares.count, others.count) >= FEWEST_MENTIONS
    sign *= enough & (np.minimum(shares.reviews, others.reviews) >= FEWEST_MENTIONS)
    cells = sign.nonzero()
    above = shares[cells].exceeds(others[cells])
    sign[cells] *= np.rint(100 * np.where(sign[cells] > 0, above, 1 - above)) >= CLEAR
    return sign


def _starkest(shares: Shares, columns: np.ndarray) -> tuple[int, int] | None:
    """The cell of the `columns` whose excess over its rivals is surely the largest, if clear."""
    rivals = shares.rivals()
    excess = np.nan_to_num(shares.interval()[0] - rivals.share) * columns
    if excess.max(initial=0) <= 0:
        return None
    entity, column = map(int, np.unravel_index(excess.argmax(), excess.shape))
    cell = [entity], [column]
    return (entity, column) if differs(shares[cell], rivals[cell])[0] > 0 else None


class Lead(NamedTuple):
    """Who leads the `among` entities of a group that can be judged on a scale.

    Attributes:
        chance: that the leader is the best of them, in whole percent.
        close: up to two others that may well be the best, if the lead is not settled.
        last: the one that ranks last, if it is clearly below average.
    """

    leader: int
    among: int
    chance: int
    close: list[int]
    last: int | None

    @property
    def sureness(self) -> str:
        return sureness(self.chance)


class Upset(NamedTuple):
    """On `scale`, `entity` is clearly better than a `rival` that is ahead of it overall."""

    entity: int
    rival: int
    scale: int


@dataclass(frozen=True, eq=False)
class Verdicts:
    """What may be claimed of a fit. Arrays are ``[entity, scale]``."""

    figures: Figures

    @property
    def fewest(self) -> int:
        """The fewest mentions that back a verdict."""
        return FEWEST_MENTIONS if self.figures.fit.reviews else FEWEST_COMPARISONS

    @cached_property
    def judged(self) -> np.ndarray:
        """Where enough is said of an entity. Elsewhere its score takes part in no verdict."""
        return (self.figures.rank > 0) & (self.figures.mentions >= self.fewest)

    @cached_property
    def standing(self) -> np.ndarray:
        """1 if an entity is clearly above its group's average, -1 if clearly below, else 0."""
        low, high = self.figures.interval[..., 1], self.figures.interval[..., 2]
        return ((low > 0).astype(int) - (high < 0)) * self.judged

    @cached_property
    def more(self) -> dict[int, np.ndarray]:
        """By side, 1 if clearly more of its reviews take it than of its rivals', -1 if fewer."""
        figures = self.figures
        return {
            side: differs(figures.shares[side], figures.rivals[side]) for side in figures.shares
        }

    @cached_property
    def _faulted(self) -> Shares:
        """Of the reviews that judge an aspect, those that fault it."""
        praise, complaints = (self.figures.counts[side] * self.figures.is_aspect for side in SIDES)
        return Shares.of(complaints, praise + complaints)

    @cached_property
    def own(self) -> np.ndarray:
        """1 on each entity's own best aspect and -1 on its own worst, whatever its rivals do.

        Of the aspects that its reviews judge clearly more kindly than its others, the best is the
        one that most of them praise. The worst is the most faulted of the opposite kind.
        """
        complaints, judging = self._faulted.count, self._faulted.reviews
        praise, faulted = judging - complaints, Shares.of(complaints.T, judging.T)
        harsher = differs(faulted, faulted.rivals()).T
        best, worst = praise * (harsher < 0) * (praise > complaints), complaints * (harsher > 0)
        own, everyone = np.zeros(praise.shape, int), np.arange(len(praise))
        for side, counts in ((PRAISE, best), (COMPLAINT, worst)):
            own[everyone, counts.argmax(axis=1)] += side * (counts.max(axis=1) >= FEWEST_MENTIONS)
        return own

    def lead(self, scale: int, group: int = 0) -> Lead | None:
        """None if fewer than two entities of the group can be judged."""
        members = self.figures.in_order(scale, group)
        if len(members := members[self.judged[members, scale]]) < 2:
            return None
        chance = np.rint(100 * chance_of_best(self.figures.draws(scale)[members])).astype(int)
        close = [] if sureness(chance[0]) else members[1:][chance[1:] >= _CLOSE][:2].tolist()
        last = int(members[-1]) if self.standing[members[-1], scale] < 0 else None
        return Lead(int(members[0]), len(members), int(chance[0]), close, last)

    @cached_property
    def leads(self) -> list[Lead | None]:
        """The `lead` of the largest group, on each scale."""
        return [self.lead(scale) for scale in range(len(self.figures.aspects))]

    def most_faulted(self, scale: int) -> int | None:
        """Of those that draw more complaints than their rivals, the one whose share is surest."""
        entities = np.flatnonzero(self.more[COMPLAINT][:, scale] > 0)
        low, _ = self.figures.shares[COMPLAINT][entities, scale].interval()
        return int(entities[low.argmax()]) if len(entities) else None

    def comparable(self, entity: int, rivals: np.ndarray, scale: int) -> np.ndarray:
        """Which `rivals` can be set against `entity`: both are judged, and in one group."""
        judged, group = self.judged[:, scale], self.figures.group[:, scale]
        linked = (group[rivals] == group[entity]) & (rivals != entity)
        return linked & judged[rivals] & judged[entity]

    def against(self, entity: int, rivals: np.ndarray, scale: int) -> np.ndarray:
        """The percent chance that `entity` is better than each of `rivals`, or `NO_CLAIM`."""
        draws, percent = self.figures.draws(scale), np.full(len(rivals), NO_CLAIM)
        comparable = self.comparable(entity, rivals, scale)
        percent[comparable] = percent_above(draws[entity], draws[rivals[comparable]])
        return np.where(np.maximum(percent, 100 - percent) >= LIKELY, percent, NO_CLAIM)

    def pairs(self, entities: np.ndarray) -> np.ndarray:
        """``[scale, entity, rival]``: `against`, among the `entities`."""
        table = np.full((len(self.figures.aspects), len(entities), len(entities)), NO_CLAIM, "u1")
        for scale, percents in enumerate(table):
            for place, entity in enumerate(entities.tolist()):
                percents[place, :place] = self.against(entity, entities[:place], scale)
                percents[:place, place] = 100 - percents[place, :place]
        return table

    @cached_property
    def upsets(self) -> list[Upset]:
        """Those among the most discussed: no entity wins or loses twice on an aspect.

        Those that the counts alone would show come first, and then the widest gaps in rank.
        """
        entities = np.argsort(-self.figures.mentions[:, 0], kind="stable")[:_MOST_SEARCHED]
        rank, pairs, found = self.figures.rank[entities], self.pairs(entities), []
        wins = (pairs >= CLEAR) & (pairs[0] <= 100 - LIKELY) & self.figures.is_aspect[:, None, None]
        for scale, loser in np.argwhere(wins.any(axis=1)).tolist():
            winner = np.where(wins[scale, :, loser], rank[:, scale], np.inf).argmin()
            upset = Upset(int(entities[winner]), int(entities[loser]), scale)
            found.append((rank[loser, 0] - rank[winner, 0], upset))
        first: dict[tuple[int, int], Upset] = {}
        for _, upset in sorted(found):
            first.setdefault((upset.entity, upset.scale), upset)
        widest = list(first.values())
        entity, rival, scale = np.array(widest, int).reshape(-1, 3).T
        plain = differs(self._faulted[rival, scale], self._faulted[entity, scale])
        return [widest[place] for place in np.argsort(-plain, kind="stable")]

    def traits(self, entity: int, side: int) -> list[int]:
        """An entity's strengths (`PRAISE`) or weaknesses (`COMPLAINT`) among its rivals.

        Those that most reviews speak for come first, and then those with the widest gap in score.
        """
        figures = self.figures
        scales = np.flatnonzero((self.standing[entity] == side) & figures.is_aspect)
        weight = -side * figures.interval[entity, scales, 0], -figures.counts[side][entity, scales]
        return scales[np.lexsort(weight)].tolist()

    def to_fix(self, entity: int) -> list[int]:
        """The points of complaint that enough of an entity's reviews make, the costliest first."""
        return self._made_enough(entity, self.figures.points.fix_first(entity))

    def to_keep(self, entity: int) -> list[int]:
        """The same for points of praise, the commonest first."""
        return self._made_enough(entity, self.figures.points.largest(entity, PRAISE))

    def _made_enough(self, entity: int, points: Sequence[int]) -> list[int]:
        count = self.figures.points.count[entity]
        return [int(point) for point in points if count[point] >= FEWEST_OF_A_POINT]

    def fix_first(self, entity: int) -> int | None:
        """The first of `to_fix`."""
        return next(iter(self.to_fix(entity)), None)

    def is_costly(self, entity: int, point: int) -> bool:
        """Whether a point clearly goes with a loss of stars that two decimals show."""
        mean, low, _ = self.figures.points.cost
        return bool(low[entity, point] > 0 and mean[entity, point] >= 0.005)

    def growth(self, entity: int, point: int) -> str:
        """Whether a point is "growing" or "shrinking" for an entity; blank if that is not clear."""
        return self._growth.get((entity, point), "")

    @cached_property
    def _growth(self) -> dict[tuple[int, int], str]:
        table = None if (trends := self.figures.fit.trends) is None else trends.points
        return {} if table is None else table.set_index(["entity", "point"])["trend"].to_dict()

    def starkest_point(self) -> tuple[int, int] | None:
        """The entity and the point of complaint on which it is furthest behind its rivals."""
        figures = self.figures
        return _starkest(figures.points.shares, figures.evidence.points.side == COMPLAINT)

    def starkest_aspect(self) -> tuple[int, int] | None:
        """The same for the share of complaints about an aspect."""
        return _starkest(self.figures.shares[COMPLAINT], self.figures.is_aspect)

    def table(self) -> pd.DataFrame:
        """See `Ranking.verdicts`."""
        figures = self.figures
        best = np.full(figures.rank.shape, "", object)
        for scale, groups in enumerate(figures.group.T):
            for group in np.unique(groups[self.judged[:, scale]]).tolist():
                if lead := self.lead(scale, group):
                    best[lead.leader, scale] = lead.sureness
        fix = np.full(best.shape, "", object)
        for entity in range(len(fix)):
            if (point := self.fix_first(entity)) is not None:
                fix[entity, 0] = figures.point_names[point]

        def worded(signs: np.ndarray, words: Sequence[str]) -> np.ndarray:
            return np.array(["", *words], object)[signs]

        columns = {
            "best": best,
            "among_rivals": worded(self.standing, ["above average", "below average"]),
            "own": worded(self.own, ["best", "worst"]),
            "praise": worded(self.more[PRAISE], ["more", "fewer"]),
            "complaints": worded(self.more[COMPLAINT], ["more", "fewer"]),
            "fix_first": fix,
        }
        cells = {name: values[figures.cells] for name, values in columns.items()}
        return figures.fit.rankings[["aspect", "entity"]].assign(**cells).astype("str")
