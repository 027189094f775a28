"""Where one run of reviews changes level, by binary segmentation."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp, softmax

from compare_ppl.trends.search import SMALLEST, log_factor, standardised

_SPELLS = (1, 3, 6)  # lengths in periods of the passing spells that are looked for
_STEP_SHARE = 0.8  # of the prior; spells have the rest
_BRIEF = 1 / 12  # of the span: two moves the same way within this time are one change
_LEAST_LOG_FACTOR = 2.0  # of a cut against its neighbours, once all are placed


class Cut(NamedTuple):
    """A change of level. The old one starts at period `start`, and the new one ends at `stop`."""

    start: int
    at: int
    stop: int  # exclusive
    earliest: int  # the 90% interval of `at`
    latest: int
    change: float
    log_odds: float
    gradual: bool  # whether a straight line fits better than a step

    def sides(self, period: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Whether each `period` is at the old level, and whether at the new."""
        inside = (self.start <= period) & (period < self.stop)
        return inside & (period < self.at), inside & (period >= self.at)


def scan(count: np.ndarray, total: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Weigh stretches of periods against the others, from ``[period, ...]`` standardised sums.

    Returns each stretch's start and stop, and its log prior times Bayes factor.
    """
    periods = len(count)
    steps = [(at, periods) for at in range(1, periods)]
    spells = [(at, at + n) for n in _SPELLS for at in range(1, periods - n) if 2 * n < periods]
    ends = np.array(steps + spells).reshape(-1, 2)
    prior = [_STEP_SHARE / len(steps) for _ in steps]
    prior += [(1 - _STEP_SHARE) / len(spells) for _ in spells]

    def inside_and_out(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        running = np.cumulative_sum(values, axis=0, include_initial=True)
        inside = running[ends[:, 1]] - running[ends[:, 0]]
        return inside, running[-1] - inside

    (count_in, count_out), (total_in, total_out) = inside_and_out(count), inside_and_out(total)
    factors = log_factor(count_in, total_in, count_out, total_out)
    return ends, (factors.T + np.log(prior).astype(factors.dtype)).T


def find_cuts(values: np.ndarray, period: np.ndarray, log_prior: float, clear: float) -> list[Cut]:
    """The changes whose log odds exceed `clear` and whose size is at least `SMALLEST`."""
    order = np.argsort(period, kind="stable")
    run = _Run(values[order], period[order])
    first, last = int(run.period[0]), int(run.period[-1]) + 1
    odds: dict[int, float] = {}
    stretches = [(first, last)]
    while stretches:
        start, stop = stretches.pop()
        if stop - start < 2:
            continue
        ends, factors = scan(*run.sums(start, stop))
        if (log_odds := float(logsumexp(factors)) + log_prior) > clear:
            edges = sorted({start, stop, *(start + ends[factors.argmax()]).tolist()})
            odds |= dict.fromkeys(edges[1:-1], log_odds)
            stretches += pairwise(edges)

    # A cut was placed before its neighbours were known. Place it again, and drop the feeblest.
    while True:
        cuts, strengths = [], []
        edges = [first, *sorted(odds), last]
        for number, log_odds in enumerate(odds[at] for at in edges[1:-1]):
            cut, factor = run.best_cut(edges[number], edges[number + 2], log_odds)
            edges[number + 1] = cut.at
            cuts.append(cut)
            strengths.append(min(abs(cut.change) / SMALLEST, factor / _LEAST_LOG_FACTOR))
        for number, (one, other) in enumerate(pairwise(cuts)):
            in_two_strides = other.at - one.at <= max(1, (last - first) * _BRIEF)
            if in_two_strides and one.change * other.change > 0:
                shorter = number + (abs(other.change) < abs(one.change))
                strengths[shorter] = min(strengths[shorter], 0.99)
        if min(strengths, default=1) >= 1:
            return [run.measured(cut, stop) for cut, stop in zip(cuts, edges[2:], strict=True)]
        del cuts[int(np.argmin(strengths))]
        odds = {cut.at: cut.log_odds for cut in cuts}


class _Run(NamedTuple):
    """Reviews in order of period."""

    values: np.ndarray
    period: np.ndarray

    def rows(self, start: int, stop: int) -> slice:
        return slice(*np.searchsorted(self.period, [start, stop]))

    def sums(self, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        rows = self.rows(start, stop)
        place = self.period[rows] - start
        values = standardised(self.values[rows], np.zeros_like(place))
        return np.bincount(place, None, stop - start), np.bincount(place, values, stop - start)

    def measured(self, cut: Cut, stop: int) -> Cut:
        before, after = (self.values[self.rows(*s)] for s in pairwise([cut.start, cut.at, stop]))
        change = after.mean() - before.mean() if len(after) and len(before) else 0
        return cut._replace(stop=stop, change=float(change))

    def best_cut(self, start: int, stop: int, log_odds: float) -> tuple[Cut, float]:
        """The one cut of a stretch, and its log Bayes factor."""
        count, total = self.sums(start, stop)
        factors = scan(count, total)[1][: stop - start - 1]
        if np.isneginf(factors).all():
            return Cut(start, start + 1, stop, start, stop, 0, log_odds, False), -np.inf
        chance = softmax(factors)
        # Being one period out costs little, so a date's neighbours vote for it too.
        near = np.convolve(chance, [1, 1.5, 1])[1:-1]
        at = 1 + int(np.argmax(near * (chance > 0) * np.where(count[1:] > 0, 1, 1e-3)))
        low, high = start + 1 + np.searchsorted(chance.cumsum(), [0.05, 0.95])

        def explained(shape: np.ndarray) -> float:
            shape = shape - count @ shape / count.sum()
            return (total @ shape) ** 2 / (count @ shape**2)

        steps = np.arange(len(count))
        gradual = bool(explained(steps) > explained(steps >= at) + 1e-9)
        at += start
        cut = Cut(start, at, stop, min(int(low), at), max(int(high), at), 0, log_odds, gradual)
        return self.measured(cut, stop), float(factors.max() + np.log(len(factors)))
