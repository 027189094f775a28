"""What reviews say differently over time: across each clear change, and for each point."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import xlogy

from compare_ppl.readers.evidence import Evidence
from compare_ppl.readers.opinions.by_review import LIKELY
from compare_ppl.summaries.quotes import best_quotes
from compare_ppl.trends import ALL_PRODUCTS, Trends
from compare_ppl.trends.wording import accounts_table

_MOST_ACCOUNTS, _MOST_ASPECTS, _MOST_POINTS, _MOST_QUOTES = 1000, 3, 5, 3
_SHIFTED = 3.0  # standard errors, at a date that is given
_TRENDING = 4.0  # and at the best of all dates
_FEWEST_REVIEWS = 10
_SOONEST = 40  # clauses after a change, among which its quotes are chosen
_LATELY = np.timedelta64(730, "D")
_SIDES = {1: "praise", -1: "complaint"}


def surprise(before: Any, after: Any, read_before: Any, read_after: Any) -> np.ndarray:
    """How far a share of reviews rose, in standard errors: the signed root of Dunning's G²."""

    def fit(count: Any, total: Any) -> Any:
        share = np.clip(count / np.maximum(total, 1e-9), 1e-12, 1 - 1e-12)
        return xlogy(count, share) + xlogy(total - count, 1 - share)

    gain = fit(before, read_before) + fit(after, read_after)
    gain -= fit(before + after, read_before + read_after)
    return np.sign(after * read_before - before * read_after) * np.sqrt(2 * np.maximum(gain, 0))


def sides_of(evidence: Evidence, change: Any) -> tuple[np.ndarray, np.ndarray]:
    """The reviews at the old level of a row of `Trends.found`, and those at the new."""
    reviews = evidence.reviews
    assert reviews.dates is not None
    own = reviews.counted
    if change.entity != ALL_PRODUCTS:
        own = own & (reviews.product == evidence.entities.index(change.entity))
    rows = np.flatnonzero(own)
    since, date, until = map(np.datetime64, (change.since, change.date, change.until))
    day = reviews.dates[rows]
    return rows[(since <= day) & (day < date)], rows[(date <= day) & (day <= until)]


def account_for(evidence: Evidence, found: pd.DataFrame) -> pd.DataFrame:
    """Several rows for each of the changes `found`: the aspects and points that moved, and quotes.

    `change` is a row of `found`, and `side` is "praise" or "complaint". By `kind`, `number` is a
    column of the scores ("aspect"), a point ("point") or a clause ("quote"). `before` and `after`
    count the reviews that say so, out of `read_before` and `read_after`. A quote has its `review`
    and `review_row`; the others have -1.
    """
    records: list[tuple[Any, ...]] = []
    for change in found.head(_MOST_ACCOUNTS * evidence.has_opinions).itertuples():
        sides, column = sides_of(evidence, change), evidence.aspects.index(change.aspect)
        read, side = tuple(map(len, sides)), 1 if change.change > 0 else -1
        moved = [*_aspects(evidence, sides, column, side), *_points(evidence, sides, column, side)]
        rising = [each[3] for each in moved if each[:2] == ("point", _SIDES[side])]
        quotes = _quotes(evidence, sides[1], column, side, rising[:_MOST_QUOTES])
        records += [(change.Index, *each, *read) for each in (*moved, *quotes)]
    return accounts_table(records)


type _Record = tuple[str, str, str, int, int, int, int, int]


def _moved(said: Any, sides: tuple[np.ndarray, ...], way: int) -> Iterator[tuple[int, int, int]]:
    """The columns of `said` whose share clearly went that `way`, furthest first, with counts."""
    before, after = (np.asarray(said[rows].sum(axis=0), int) for rows in sides)
    read = len(sides[0]), len(sides[1])
    clear = way * surprise(before, after, *read) >= _SHIFTED
    for number in np.argsort(way * (before / read[0] - after / read[1]), kind="stable"):
        if clear[number]:
            yield number, before[number], after[number]


def _aspects(
    evidence: Evidence, sides: tuple[np.ndarray, ...], column: int, side: int
) -> list[_Record]:
    rows, count = np.concatenate(sides), len(sides[0])
    places = np.arange(count), np.arange(count, len(rows))
    found = [
        ("aspect", _SIDES[way * side], evidence.aspects[number], number, -1, -1, before, after)
        for way in (1, -1)
        for number, before, after in _moved(evidence.sides[rows] == way * side, places, way)
        if number and column in (0, number)
    ]
    found.sort(key=lambda each: -abs(each[7] / len(sides[1]) - each[6] / count))
    return found[:_MOST_ASPECTS]


def _points(
    evidence: Evidence, sides: tuple[np.ndarray, ...], column: int, side: int
) -> Iterator[_Record]:
    """Those on the `side` that the change went to that grew, then the other side's that faded."""
    points = evidence.points
    for way in (1, -1):
        yield from [
            ("point", _SIDES[way * side], points.names[number], number, -1, -1, before, after)
            for number, before, after in _moved(evidence.made, sides, way)
            if points.side[number] == way * side and column in (0, points.aspect[number] + 1)
        ][:_MOST_POINTS]


def _quotes(
    evidence: Evidence, reviews: np.ndarray, column: int, side: int, points: list[int]
) -> list[_Record]:
    """From after the change: clauses that make the `points`, or else any on its side."""
    opinions = evidence.opinions
    ends = (np.searchsorted(opinions.review, reviews, each) for each in ("left", "right"))
    clauses = np.concatenate(list(map(np.arange, *ends)))
    is_sure = (opinions.p_opinion[clauses] >= LIKELY) & ~opinions.about_rival[clauses]
    clauses = clauses[is_sure & (np.sign(opinions.p_praise[clauses] - 0.5) == side)]
    if column:
        clauses = clauses[opinions.p_aspect[clauses, column - 1] >= LIKELY]
    if (making := np.isin(opinions.point[clauses], points)).any():
        clauses = clauses[making]
    days = np.asarray(evidence.reviews.dates)[opinions.review[clauses]]
    clauses = clauses[np.argsort(days, kind="stable")[:_SOONEST]]
    chosen = best_quotes(evidence, clauses, 0 * clauses, _MOST_QUOTES).get(0, [])
    texts = opinions.texts(evidence.reviews.texts, np.array(chosen, int))
    return [
        ("quote", _SIDES[side], text, clause, row, evidence.reviews.frame.index[row], 0, 0)
        for text, clause, row in zip(texts, chosen, opinions.review[chosen], strict=True)
    ]


def point_trends(evidence: Evidence, starts: np.ndarray) -> pd.DataFrame:
    """The points that clearly grew or shrank in a product's last two years of reviews.

    `entity` and `point` are numbers. `trend` is "growing" or "shrinking" from the day `since`, one
    of the periods' `starts`. `share_before` and `share_since` are of the reviews on each side.
    """
    reviews, points = evidence.reviews, max(len(evidence.points), 1)
    assert reviews.dates is not None
    rows = np.flatnonzero(evidence.can_make_points & reviews.counted & ~np.isnat(reviews.dates))
    last = pd.Series(reviews.dates[rows]).groupby(reviews.product[rows]).transform("max")
    rows = rows[reviews.dates[rows] > last.to_numpy() - _LATELY]
    period = np.searchsorted(starts.astype("M8[D]"), reviews.dates[rows], "right") - 1
    whose, weight = reviews.product[rows].astype(int), reviews.weight[rows].astype(float)
    row, made = evidence.made[rows].nonzero()
    pairs, pair, size = np.unique(whose[row] * points + made, False, True, True)
    entity, point = np.divmod(pairs[size >= _FEWEST_REVIEWS], points)

    def onwards(group: np.ndarray, which: np.ndarray, kept: np.ndarray) -> np.ndarray:
        """For the `kept` groups, the reviews in each period and all later ones."""
        shape = group.max(initial=0) + 1, len(starts)
        count = sparse.csr_array((weight[which], (group, period[which])), shape)[kept].toarray()
        return count[:, ::-1].cumsum(axis=1)[:, ::-1]

    said = onwards(pair, row, np.flatnonzero(size >= _FEWEST_REVIEWS))
    read = onwards(whose, np.arange(len(rows)), entity)
    said_before, read_before = said[:, :1] - said, read[:, :1] - read
    rise = surprise(said_before, said, read_before, read)
    rise *= np.minimum(read_before, read) >= _FEWEST_REVIEWS
    # The latest date at which it moved clearly says which way it is going.
    latest = len(starts) - 1 - (np.abs(rise[:, ::-1]) >= _TRENDING).argmax(axis=1)
    way = np.sign(rise[np.arange(len(rise)), latest])
    at = np.arange(len(rise)), (way[:, None] * rise).argmax(axis=1)
    table = {
        "entity": entity,
        "point": point,
        "trend": pd.array(np.where(way > 0, "growing", "shrinking"), "str"),
        "since": pd.array(starts[at[1]], "str"),
        "share_before": said_before[at] / read_before[at].clip(1e-9),
        "share_since": said[at] / read[at].clip(1e-9),
    }
    return pd.DataFrame(table)[np.abs(rise[at]) >= _TRENDING].reset_index(drop=True)


def with_point_trends(
    table: pd.DataFrame, evidence: Evidence, trends: Trends | None
) -> pd.DataFrame:
    """The `table` of points with the columns of their trends, if there are dates."""
    if trends is None or trends.points is None:
        return table
    names = {"entity": evidence.entities, "point": evidence.points.names}
    named = {k: pd.array(v, "str").take(trends.points[k].to_numpy()) for k, v in names.items()}
    merged = table.merge(trends.points.assign(**named), "left", list(names))
    return merged.fillna({"trend": "", "since": ""})
