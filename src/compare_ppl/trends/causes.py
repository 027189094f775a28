"""Checking a change against the file's other columns: a shift in who writes, or a new version."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from compare_ppl.trends.search import FEWEST_REVIEWS, SMALLEST, centred, pooled_variance

_VERSION = re.compile(r"version|build|firmware|release|revision|model|batch|edition", re.I)
_CALENDAR = re.compile(r"year|quarter|month|week|date|period|season", re.I)
# What follows from a review's verdict would account for any change, and no statistic can tell it
# from who wrote the review.
_CONSEQUENCE = re.compile(
    r"recommend|sentiment|polarity|satisf|nps|promoter|label|topic|theme|issue|complain|reason"
    r"|repl(y|ied)|respon|answer|helpful|useful|vote|thumb|likes|return|refund|churn|cancel",
    re.I,
)
_RARE, _DYING, _AS_GOOD = 0.02, 1 / 3, 0.8
_CLEAR, _PLAUSIBLE = 3.0, 2.5  # standard errors


def follows_time(column: str) -> bool:
    """Whether a column's name says that its values come one after another."""
    return bool(_VERSION.search(column) or _CALENDAR.search(column))


def explanations(
    traits: Mapping[str, pd.Categorical],
    dates: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray,
    is_after: np.ndarray,
) -> tuple[str, str]:
    """The column whose mix accounts for a change, and a value that may have caused it, or "".

    `rows` are the reviews on both sides of the change, and `values` their readings.
    """
    mixes, causes = [(np.inf, "")], [(_AS_GOOD, "")]
    rose = values[is_after].mean() > values[~is_after].mean()
    for column, trait in traits.items():
        is_version = bool(_VERSION.search(column))
        if not is_version and (_CALENDAR.search(column) or _CONSEQUENCE.search(column)):
            continue
        codes = trait.codes.astype(int) + 1
        if is_version or _replace_each_other(codes, dates, rows, is_after):
            merit, code = _first_new(codes[rows], dates[rows], values, rose)
            causes.append((merit, f"{column} {trait.categories[code - 1]}" if merit else ""))
        elif (left := _left_at_one_mix(codes[rows], values, is_after)) is not None:
            mixes.append((left, column))
    return min(mixes)[1], "" if len(mixes) > 1 else max(causes)[1]


def _replace_each_other(
    codes: np.ndarray, dates: np.ndarray, rows: np.ndarray, is_after: np.ndarray
) -> bool:
    """Whether values that no product had well before the change took over, and the old died out."""
    day = dates[rows].astype(int)
    earlier = codes[dates <= np.quantile(day[~is_after], 0.7).astype(int).astype(dates.dtype)]
    is_old = (np.bincount(earlier, minlength=codes.max() + 1) > _RARE * len(earlier))[codes[rows]]
    before, after = (is_old[side].sum() / (np.ptp(day[side]) + 1) for side in (~is_after, is_after))
    return bool(is_old[is_after].mean() < 0.5 and after < _DYING * before)


def _first_new(
    codes: np.ndarray, dates: np.ndarray, values: np.ndarray, rose: bool
) -> tuple[float, int]:
    """How well the best value divides old readings from new, if the best day is 1; and that value.

    Values are put in order by their early reviews, so those with few take no part.
    """
    kept = (codes > 0) & (np.bincount(codes)[codes] >= FEWEST_REVIEWS)
    if len(np.unique(codes[kept])) < 2:
        return 0, 0
    codes, day, values = codes[kept], dates[kept].astype(int), values[kept] - values[kept].mean()

    def strength(group: np.ndarray) -> pd.Series:
        """Of the contrast between the reviews from each group on, and the others."""
        sums = pd.Series(values * (1 if rose else -1)).groupby(group).agg(["size", "sum"])
        count, total = (each for _, each in sums[::-1].cumsum().items())
        return total / np.sqrt(np.maximum(count * (1 - count / len(values)), FEWEST_REVIEWS))

    start = pd.Series(day).groupby(codes).quantile(0.1).rank(method="first")
    by_value = strength(start[codes].to_numpy())
    return max(by_value.max(), 0) / max(strength(day).max(), 1e-9), (
        start == by_value.idxmax()
    ).idxmax()


def _left_at_one_mix(codes: np.ndarray, values: np.ndarray, is_after: np.ndarray) -> float | None:
    """The share of the change that is left within the groups, if they account for it."""
    within = centred(is_after.astype(float), codes)
    if (information := within @ within) < 1:
        return None
    change, left = values[is_after].mean() - values[~is_after].mean(), within @ values / information
    noise = pooled_variance(values, 2 * codes + is_after)
    extra = noise * max(1 / information - 1 / (is_after.var() * len(values)), 0)
    is_clear = abs(change - left) > _CLEAR * np.sqrt(extra) and left * change < change**2 / 2
    is_gone = left * np.sign(change) < max(_PLAUSIBLE * np.sqrt(noise / information), SMALLEST)
    return float(left / change) if is_clear and is_gone else None
