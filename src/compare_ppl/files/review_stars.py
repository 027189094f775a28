"""Whether a column holds reviewers' stars, and how they run, judged by its values and the text."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError, warn
from compare_ppl.files import column_names as names
from compare_ppl.files.columns import Ambiguous, first_cell, source_of
from compare_ppl.files.scales import Ratings, RatingScale, ratings_of
from compare_ppl.files.stars import read_stars
from compare_ppl.outcomes import UNKNOWN

type Mood = Callable[[np.ndarray], np.ndarray]
"""For the rows at some positions, how pleased each writer is by other signs; NaN for no sign."""

_SAMPLE = 600
_ENOUGH = 30  # rows, for a correlation to be taken as it stands
_AGREES = 0.2  # reviewers' stars have a rank correlation of 0.4 to 0.7 with their text's tone
_STRONG = 0.35
_RARE = 0.05
_SURELY_STARS = re.compile("star|rating|overall", re.I)


def _sampled(wanted: np.ndarray) -> np.ndarray:
    rows = np.flatnonzero(wanted)
    return rows[:: -(-len(rows) // _SAMPLE) or 1]


def _agreement(stars: np.ndarray, mood: Mood, products: Sequence[str] = ()) -> tuple[float, float]:
    """The rank correlation with the mood, within any `products`, and its margin of error.

    Both are NaN if it cannot be told.
    """
    rows = _sampled(~np.isnan(stars))
    pairs = pd.DataFrame({"stars": stars[rows], "mood": mood(rows)}, rows).dropna().rank()
    if products:
        own = pairs.groupby(products.__getitem__)
        pairs = (pairs - own.transform("mean"))[own["mood"].transform("size") > 1]
    if len(pairs) < 8 or pairs.nunique().min() < 2:
        return np.nan, np.nan
    correlation = np.corrcoef(pairs.T)[0, 1]
    return correlation, 2.5 * (1 - correlation**2) / np.sqrt(len(pairs) - 3)


def without_marks(frame: pd.DataFrame, column: str, stars: np.ndarray, mood: Mood) -> np.ndarray:
    """`stars`, with NaN for each 0 or -1 that stands for no rating."""
    rated = stars[~np.isnan(stars)]
    if not len(rated) or rated.min() < -1 or not 1 < rated.max() <= 100:
        return stars
    marks, zero = stars == -1, stars == 0
    if zero.any():
        own, rows = pd.Series(mood(_sampled(zero))), _sampled(stars > 0)
        others = pd.Series(mood(rows))
        lowest = others[stars[rows] <= 0.4 * rated.max()]
        worst = lowest.mean() if lowest.count() >= 3 else others.min()
        if own.count() >= 3 and others.nunique() > 1:
            marks |= zero & (abs(own.mean() - others.mean()) < abs(own.mean() - worst))
        elif 4 < rated.max() <= 5:  # where few sites have a 0
            if zero.sum() > _RARE * len(rated):
                raise Ambiguous(
                    f"{first_cell(frame, column, zero)} may be the lowest rating or "
                    f"no rating ({zero.sum():,} of {len(rated):,}), and no text tells. Add "
                    "--zero-is-unrated, or --scale 0-5 (in Python, zero_is_unrated= or scales=)."
                )
            marks |= zero
    if marks.any():
        warn(
            f"{first_cell(frame, column, marks)} is read as not rated ({marks.sum():,} of "
            f"{len(stars):,} rows). If it is a level, declare the --scale (in Python, scales=)."
        )
    return np.where(marks, np.nan, stars)


@dataclass(frozen=True, eq=False)
class StarReader:
    """Reads the columns of stars in a table of reviews. A `declared` scale is taken on trust."""

    frame: pd.DataFrame
    products: Sequence[str]
    mood: Mood
    declared: Mapping[str, RatingScale]
    zero_is_unrated: bool

    def read(self, column: str, *, named: bool = False, highest: float = 100) -> Ratings:
        """The ratings from worst to best. Unless the user `named` it, the column may be refused."""
        frame, scale = self.frame, self.declared.get(column)
        is_trusted = named or scale is not None
        words = scale.words if scale else ()
        stars, tops = read_stars(frame, column, words, self.zero_is_unrated, lenient=not is_trusted)
        if scale:
            return ratings_of(frame, column, stars, tops, scale)
        if not is_trusted:
            self._refuse_by_values(column, stars, highest)
        rated = np.where(stars > 0, stars, np.nan)
        agreement, margin = _agreement(rated, self.mood)
        is_reversed = agreement < -max(_STRONG, margin)
        if is_reversed:  # unless the best product is just faulted on the one thing that is said
            within, doubt = _agreement(rated, self.mood, self.products)
            is_reversed = not within > max(-_AGREES, agreement + doubt)
            is_trusted |= bool(_SURELY_STARS.search(column))
        benefit = margin if _SURELY_STARS.search(column) or margin > 2.5 / _ENOUGH**0.5 else 0
        if not is_trusted and not is_reversed and agreement + benefit < _AGREES:
            raise _refusal(column, "Its numbers do not go with what the reviews say")
        stars = without_marks(frame, column, stars, self.mood)
        found = ratings_of(frame, column, stars, tops, None)
        if not is_reversed:
            return found
        warn(
            f"{source_of(frame)}, column {column!r}: the happiest reviews have the lowest numbers, "
            f"so {found.scale.low:g} is read as the best, and the stars are turned round."
        )
        flipped = np.where(found.levels == UNKNOWN, UNKNOWN, found.scale.size - 1 - found.levels)
        return replace(found, levels=flipped)

    def likely(self, columns: Sequence[str]) -> list[str]:
        """Those of `columns` that look like stars by their values alone."""
        found = []
        for column in columns:
            cells = self.frame[column].head(2000)
            if cells[cells != ""].str.fullmatch(r"(?:\d|10)(?:\.[05])?").mean() > 1 - _RARE:
                stars = pd.to_numeric(self.frame[column], errors="coerce").to_numpy(float)
                if np.nanmax(stars) >= 4:
                    agreement, margin = _agreement(stars, self.mood)
                    found += [column] * bool(abs(agreement) > max(_STRONG, _AGREES + margin))
        return found

    def _refuse_by_values(self, column: str, stars: np.ndarray, highest: float) -> None:
        """Refuse numbers that only share a name with stars: prices, votes, a listing's average."""
        rated = pd.Series(stars).dropna()
        if rated.empty:
            return
        top = rated.quantile(1 - _RARE, interpolation="higher")
        has_long_tail = rated.max() > 10 and (rated > 5).sum() > 2 and rated.median() < top / 4
        if rated.max() > highest or rated.min() < -10 or (has_long_tail and top > 10):
            raise _refusal(column, f"Its numbers run from {rated.min():g} to {rated.max():g}")
        own = rated.groupby(np.asarray(self.products, object)[rated.index])
        is_steady = (rated - own.transform("mean")).std() <= 0.02 * abs(top)
        # Whole numbers under a plain name may be the stars of writers who all agree.
        is_plain = names.PLAINLY_NAMED.search(column) or names.columns_called([column], names.STARS)
        if is_steady and 2 * own.ngroups <= len(rated) and ((rated % 1).any() or not is_plain):
            raise _refusal(column, "It has one value for each product, like an average or a price")


def _refusal(column: str, problem: str) -> InputError:
    return InputError(
        f"{problem}. If they are reviewers' stars, declare their scale with "
        f"--scale '{column}=LOW-HIGH' (in Python, scales=)."
    )
