"""Scores through time, with the clear changes marked."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure

from compare_ppl.errors import InputError
from compare_ppl.plots.style import BLUE, GREY, ORANGE, PALE, label, new_panels, tidy
from compare_ppl.ranking.fitted import INTERVAL
from compare_ppl.ranking.result import Ranking, fit_of
from compare_ppl.readers.guidance import OVERALL
from compare_ppl.trends import ALL_PRODUCTS, Trends
from compare_ppl.trends.scores import with_interval

_MOST_PANELS = 30


def plot_trends(
    ranking: Ranking,
    aspect: str = OVERALL,
    *,
    entities: Sequence[str] | None = None,
    top: int = 9,
) -> Figure:
    """Each product's score through time, with its 95% interval and its clear changes.

    It shows the given `entities`, or else `top` products: those with the largest changes, then
    those with the most reviews.
    """
    fit = fit_of(ranking)
    if (trends := fit.trends) is None:
        raise InputError("This ranking has no trends, since it has no dated reviews.")
    if isinstance(entities, str):
        raise InputError("entities must be a list of names.")
    if not 1 <= (top if entities is None else len(entities)) <= _MOST_PANELS:
        raise InputError(f"A plot of trends shows from 1 to {_MOST_PANELS} products.")
    aspect = fit.aspect(aspect)
    changes = trends.found[trends.found["aspect"] == aspect]
    reviews = trends.reviews.sum(axis=0)
    if entities is None:
        changed = [fit.entity(name) for name in changes["entity"] if name != ALL_PRODUCTS]
        busiest = np.argsort(-reviews, kind="stable")[: np.count_nonzero(reviews)].tolist()
        shown = list(dict.fromkeys(changed + busiest))[:top]
    else:
        shown = list(map(fit.entity, entities))

    figure, panels = new_panels(len(shown), 3.5, 2.5, "sharex", "sharey")
    figure.supylabel("score", fontsize="medium")
    for axes, entity in zip(panels, shown, strict=True):
        name = trends.entities[entity]
        own = changes[changes["entity"].isin([name, ALL_PRODUCTS])]
        _draw_path(axes, trends, trends.aspects.index(aspect), entity)
        _mark_changes(axes, own)
        tidy(axes, f"{label(name)} ({reviews[entity]:,} dated reviews)")
    part = f" ({len(shown):,} of {len(reviews):,} products)" if len(shown) < len(reviews) else ""
    title = f"{label(aspect)}, by {trends.period}, with {INTERVAL:.0%} interval{part}"
    figure.suptitle(title, parse_math=False)
    marks = {
        str(line.get_label()): line
        for axes in figure.axes
        for line in axes.lines
        if not str(line.get_label()).startswith("_")
    }
    if marks:
        figure.legend(marks.values(), marks, loc="outside lower center", ncols=2, frameon=False)
    return figure


def _draw_path(axes: Axes, trends: Trends, column: int, entity: int) -> None:
    covered = trends.covered[:, entity]
    days = trends.starts[covered].astype("datetime64[D]")
    cells = column, covered, entity
    score, low, high = with_interval(trends.score[cells], trends.spread[cells]).values()
    axes.axhline(0, color=PALE, zorder=0)
    axes.fill_between(days, low, high, color=BLUE, alpha=0.2, linewidth=4 * (len(days) == 1))
    reviewed = trends.reviews[covered, entity] > 0
    axes.plot(days, score, "o-", color=BLUE, markersize=2.5, markevery=reviewed.tolist())
    locator = AutoDateLocator(minticks=3, maxticks=7)
    axes.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))


def _mark_changes(axes: Axes, changes: pd.DataFrame) -> None:
    for row in changes.itertuples():
        day, is_own = np.datetime64(row.date), row.scope == "own"
        colour, meaning = (ORANGE, "its own") if is_own else (GREY, "shared by all products")
        style = {"color": colour, "linewidth": 1, "linestyle": "--" if is_own else ":"}
        axes.axvline(day, label=f"a clear change, {meaning}", **style)  # type: ignore[arg-type]
