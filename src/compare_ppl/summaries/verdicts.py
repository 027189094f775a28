"""Every verdict is decided here. The terminal, the page, the plots and Python only show them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr

from compare_ppl.modelling.shares import Shares
from compare_ppl.ranking.fitted import FEWEST_MENTIONS, INTERVAL
from compare_ppl.readers.evidence import STARS, TONE
from compare_ppl.summaries.figures import COMPLAINT, PRAISE, SIDES, Figures
from compare_ppl.trends.periods import in_words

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

_RARER = 3  # how many times rarer than its commonest complaint a product's first fix may be
_CLOSE = 10  # the chance of being the best, in percent, from which a rival is close behind
_DISCUSSED = 60  # entities whose every pair is looked at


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


def _starkest(shares: Shares, cells: np.ndarray) -> tuple[int, int] | None:
    """The one of the `cells` whose excess over its rivals is surely the largest, if clear.

    Among many shares some are high by luck, so the intervals widen with their number (Bonferroni).
    """
    rivals, searched = shares.rivals(), int(np.sum(shares.reviews >= FEWEST_MENTIONS))
    found = np.nonzero(cells & (differs(shares, rivals) > 0))
    low, _ = shares[found].interval(1 - (1 - INTERVAL) / max(searched, 1))
    if (excess := low - rivals[found].share).max(initial=0) <= 0:
        return None
    return int(found[0][excess.argmax()]), int(found[1][excess.argmax()])


class Lead(NamedTuple):
    """Who leads the `among` entities of a group that can be judged on a scale.

    Attributes:
        chance: that the leader is the best of them, in whole percent.
        close: up to two others that may well be the best, if the lead is not settled.
        last: the one that ranks last, if it is clearly below average.
    """

    leader: int
    second: int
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
        return ((low > 0).astype(int) - (high < 0)) * self.judged * (self.judged.sum(axis=0) > 1)

    @cached_property
    def more(self) -> dict[int, np.ndarray]:
        """By side, 1 if clearly more of its reviews take it than of its rivals', -1 if fewer."""
        figures = self.figures
        return {
            side: differs(figures.shares[side], figures.rivals[side]) for side in figures.shares
        }

    @cached_property
    def faulted(self) -> np.ndarray:
        """Where it draws more complaints, unless it is just discussed more, and no less kindly."""
        is_harsher = self._harshness.share > self._harshness.rivals().share
        return (self.more[COMPLAINT] > 0) & (is_harsher | (self.more[PRAISE] <= 0))

    @cached_property
    def _harshness(self) -> Shares:
        """Of the reviews that judge an aspect, those that fault it."""
        praise, complaints = (self.figures.counts[side] for side in SIDES)
        return Shares.of(complaints, praise + complaints)

    @cached_property
    def own(self) -> np.ndarray:
        """1 on each entity's own best aspect and -1 on its own worst, whatever its rivals do.

        Of the aspects that its reviews judge clearly more kindly than its others, the best is the
        one that most of them praise. The worst is the most faulted of the opposite kind.
        """
        is_aspect = self.figures.is_aspect
        complaints, judging = is_aspect * self._harshness.count, is_aspect * self._harshness.reviews
        praise, faulted = judging - complaints, Shares.of(complaints.T, judging.T)
        harsher = differs(faulted, faulted.rivals()).T
        is_liked = praise > NOTABLE_RATIO * complaints
        best, worst = praise * (harsher < 0) * is_liked, complaints * (harsher > 0)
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
        return Lead(int(members[0]), int(members[1]), len(members), int(chance[0]), close, last)

    def is_plainly_strong(self, entity: int, scale: int) -> bool:
        """Whether it is clearly above average, and any counts beside it show as much."""
        own, rivals = (
            each[[entity], scale] for each in (self._harshness, self._harshness.rivals())
        )
        is_kinder = not self.figures.has_opinions or differs(own, rivals)[0] < 0
        return bool(self.standing[entity, scale] > 0 and is_kinder)

    def most_faulted(self, scale: int) -> int | None:
        """The entity that is furthest behind its rivals in complaints, if any clearly is."""
        cell = _starkest(self.figures.shares[COMPLAINT][:, [scale]], self.faulted[:, [scale]])
        return None if cell is None else cell[0]

    def comparable(self, entity: int, rivals: np.ndarray, scale: int) -> np.ndarray:
        """Which `rivals` can be set against `entity`: both are judged, and in one group."""
        judged, group = self.judged[:, scale], self.figures.group[:, scale]
        linked = (group[rivals] == group[entity]) & (rivals != entity)
        return linked & judged[rivals] & judged[entity]

    def pairs(self, entities: np.ndarray) -> np.ndarray:
        """``[scale, entity, rival]``: the percent chance that it is the better, or `NO_CLAIM`."""
        table = np.full((len(self.figures.aspects), len(entities), len(entities)), NO_CLAIM, "u1")
        for scale, percents in enumerate(table):
            draws = self.figures.draws(scale)[entities]
            for place, entity in enumerate(entities.tolist()):
                rivals = np.flatnonzero(self.comparable(entity, entities[:place], scale))
                percents[place, rivals] = percent_above(draws[place], draws[rivals])
                percents[rivals, place] = 100 - percents[place, rivals]
        return np.where(np.maximum(table, 100 - table) >= LIKELY, table, np.uint8(NO_CLAIM))

    @cached_property
    def discussed(self) -> np.ndarray:
        """The most discussed entities."""
        return np.argsort(-self.figures.mentions[:, 0], kind="stable")[:_DISCUSSED]

    @cached_property
    def _discussed_pairs(self) -> np.ndarray:
        return self.pairs(self.discussed)

    @cached_property
    def clear_pairs(self) -> list[int | None]:
        """By scale, the percentage of linked pairs of the `discussed` whose order is clear."""
        group = self.figures.group[self.discussed].T
        linked = np.tril(group[:, :, None] == group[:, None], -1).sum(axis=(1, 2))
        clear = (self._discussed_pairs >= CLEAR).sum(axis=(1, 2))
        return [round(100 * n / of) if of else None for n, of in zip(clear, linked, strict=True)]

    def stars_against_text(self) -> list[list[int]]:
        """Pairs of the `discussed` that mean stars clearly put in order, and mean tone reverses."""
        reviews, sure = self.figures.evidence.reviews, []
        for channel, way in ((STARS, 1), (TONE, -1)):
            values = pd.Series(way * reviews.channels[:, channel])
            own = values.groupby(reviews.product).agg(["mean", "count"]).reindex(self.discussed)
            mean, count = own.where(own["count"] >= FEWEST_MENTIONS).to_numpy().T
            error = np.sqrt((1e-9 + values.var()) * np.add.outer(1 / count, 1 / count))
            sure.append(np.rint(100 * ndtr(np.subtract.outer(mean, mean) / error)) >= CLEAR)
        return self.discussed[np.argwhere(sure[0] & sure[1])].tolist()

    @cached_property
    def upsets(self) -> list[Upset]:
        """Those among the `discussed`: no entity wins or loses twice on an aspect.

        Those that the counts alone would show come first, and then the widest gaps in rank.
        """
        entities, pairs = self.discussed, self._discussed_pairs
        rank, found = self.figures.rank[entities], []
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
        plain = differs(self._harshness[rival, scale], self._harshness[entity, scale])
        return [widest[place] for place in np.argsort(-plain, kind="stable")]

    def traits(self, entity: int, side: int) -> list[int]:
        """An entity's strengths (`PRAISE`) or weaknesses (`COMPLAINT`) among its rivals.

        Those that most reviews speak for come first, and then those with the widest gap in score.
        """
        figures = self.figures
        scales = np.flatnonzero((self.standing[entity] == side) & figures.is_aspect)
        weight = -side * figures.interval[entity, scales, 0], -figures.counts[side][entity, scales]
        return scales[np.lexsort(weight)].tolist()

    @cached_property
    def _sets_back(self) -> np.ndarray:
        """``[entity, point]``: a common complaint that clearly costs stars or, with none, is made
        clearly more often than of its rivals.
        """
        points = self.figures.points
        low, shares = points.cost.low, points.shares
        complaints = points.count * (self.figures.evidence.points.side == COMPLAINT)
        is_common = _RARER * complaints >= complaints.max(axis=1, initial=1)[:, None]
        found, unrated = is_common & (low.round(2) > 0), is_common & np.isnan(low)
        found[unrated] = differs(shares[unrated], shares.rivals()[unrated]) > 0
        return found

    def points(self, entity: int, side: int) -> list[int]:
        """Those that enough of an entity's reviews make, the commonest first.

        The complaints that clearly set it back from its rivals go before all others, by cost.
        """
        points = self.figures.points
        order = points.largest(entity, side)
        if side == COMPLAINT:
            costly = points.fix_first(entity)
            order = pd.unique(np.append(costly[self._sets_back[entity, costly]], order))
        return order[points.count[entity, order] >= FEWEST_OF_A_POINT].tolist()

    def cost(self, entity: int, point: int) -> list[float] | None:
        """The stars that clearly go with a point, and their interval, if two decimals show them."""
        cost = [round(float(each[entity, point]), 2) for each in self.figures.points.cost]
        return cost if cost[1] > 0 else None

    @cached_property
    def growth(self) -> dict[tuple[int, int], tuple[str, str]]:
        """By entity and point, "growing" or "shrinking" and since when, where that is clear."""
        if (trends := self.figures.fit.trends) is None or trends.points is None:
            return {}
        return {
            (row.entity, row.point): (row.trend, in_words(row.since, trends.period))
            for row in trends.points.itertuples()
        }

    @cached_property
    def starkest(self) -> tuple[tuple[int, int] | None, tuple[int, int] | None]:
        """Where an entity is furthest behind its rivals in complaints: by point, and by aspect."""
        figures = self.figures
        return (
            _starkest(figures.points.shares, figures.evidence.points.side == COMPLAINT),
            _starkest(figures.shares[COMPLAINT], self.faulted & figures.is_aspect),
        )

    def table(self) -> pd.DataFrame:
        """See `Ranking.verdicts`."""
        figures = self.figures
        best, fix = np.full((2, *figures.rank.shape), "", object)
        for scale, groups in enumerate(figures.group.T):
            for group in np.unique(groups[self.judged[:, scale]]).tolist():
                if lead := self.lead(scale, group):
                    best[lead.leader, scale] = lead.sureness
        for entity in range(len(fix)):
            for point in self.points(entity, COMPLAINT)[:1]:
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
