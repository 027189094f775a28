"""Who is ahead: scores with intervals, rank probabilities and head-to-head probabilities."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from compare_ppl.errors import InputError
from compare_ppl.plots.style import BLUE, GREY, ORANGE, PALE, label, new_figure, new_panels, tidy
from compare_ppl.ranking.fitted import INTERVAL
from compare_ppl.ranking.result import Ranking, fit_of, verdicts_of
from compare_ppl.readers.guidance import OVERALL

_MOST_PANELS = 15
_MOST_ROWS = 200
_MOST_NUMBERED = 20  # rows or columns, up to which a grid's cells show their values
_MOST_RANKS = 60


def _chosen(
    ranking: Ranking, aspect: str, entities: Sequence[str] | None, top: int
) -> tuple[pd.DataFrame, str]:
    """The rows of `rankings` to draw, with verdicts, and a title that says if they are not all."""
    if not 1 <= top <= _MOST_ROWS:
        raise InputError(f"top is {top}; it must be from 1 to {_MOST_ROWS}.")
    fit, verdicts = fit_of(ranking), verdicts_of(ranking)
    aspect, cells = fit.aspect(aspect), verdicts.figures.cells
    table = fit.rankings.assign(number=cells[0], size=verdicts.figures.size[cells])
    table = table.assign(judged=verdicts.judged[cells], standing=verdicts.standing[cells])
    rows = table = table[table["aspect"] == aspect]
    if entities is not None:
        if isinstance(entities, str) or not 1 <= len(entities) <= _MOST_ROWS:
            raise InputError(f"entities must be a list of 1 to {_MOST_ROWS} names.")
        names = [fit.entities[fit.entity(name)] for name in entities]
        rows, top = table[table["entity"].isin(names)], len(names)
    rows = rows.head(top)
    part = f" ({len(rows):,} of {len(table):,})" if len(rows) < len(table) else ""
    return rows, label(aspect) + part


def _require(rows: pd.DataFrame, aspect: str) -> pd.DataFrame:
    if rows.empty:
        raise InputError(f"None of the entities to plot was compared on {aspect!r} often enough.")
    return rows


def _name_rows(axes: Axes, rows: pd.DataFrame) -> None:
    """Name the rows from the top down, and rule off groups that no comparison links."""
    axes.set_yticks(range(len(rows)), list(map(label, rows["entity"])), parse_math=False)
    axes.set_ylim(max(len(rows), 1) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    if rows["group"].nunique() > 1:
        for place in np.flatnonzero(np.diff(rows["group"], prepend=0)).tolist():
            if place:
                axes.axhline(place - 0.5, color=GREY, linewidth=1)
            text, where = f"group {rows['group'].iloc[place]}", axes.get_yaxis_transform()
            axes.text(1.01, place, text, transform=where, color=GREY, size="small", va="center")
        axes.set_ylabel("no comparison links the groups", color=GREY)


def _draw_grid(axes: Axes, values: np.ndarray, colours: str, meaning: str) -> None:
    """Draw probabilities as cells. A NaN is left empty."""
    image = axes.imshow(values, cmap=colours, vmin=0, vmax=1, aspect="auto")
    axes.figure.colorbar(image, ax=axes, label=meaning, format=PercentFormatter(1), aspect=30)
    if max(values.shape) > _MOST_NUMBERED:
        return
    for row, column in np.argwhere(np.isfinite(values)):
        value = values[row, column]
        text = "<1" if value < 0.01 else ">99" if value > 0.99 else f"{100 * value:.0f}"
        ink = "white" if np.mean(colormaps[colours](value)[:3]) < 0.55 else "black"
        axes.text(column, row, text, color=ink, size="small", ha="center", va="center")


def plot_rankings(
    ranking: Ranking,
    aspect: str | None = None,
    *,
    entities: Sequence[str] | None = None,
    top: int = 20,
) -> Figure:
    """Scores with their 95% intervals: for one `aspect`, or a panel for each of the first 15.

    It shows the given `entities`, or else the first `top` rows of `Ranking.rankings`: the best
    of the largest group, then those of the next. Blue is clearly above average, and orange
    clearly below. A hollow dot has too little evidence.
    """
    aspects = ranking.aspects if aspect is None else (aspect,)
    panels = [_chosen(ranking, name, entities, top) for name in aspects[:_MOST_PANELS]]
    if aspect is not None:
        _require(panels[0][0], aspect)
    height = 0.9 + 0.25 * max(3, *(len(rows) for rows, _ in panels))
    figure, grid = new_panels(len(panels), 4.4, height, "sharex")
    for axes, (rows, title) in zip(grid, panels, strict=True):
        axes.axvline(0, color=PALE, zorder=0)
        places, colours = range(len(rows)), np.array([GREY, BLUE, ORANGE])[rows["standing"]]
        axes.hlines(places, rows["score_low"], rows["score_high"], list(colours), alpha=0.4, lw=3)
        faces = np.where(rows["judged"], colours, "white")
        axes.scatter(rows["score"], places, 25, faces, edgecolors=colours, zorder=3)
        axes.set_xlabel(f"score, with {INTERVAL:.0%} interval")
        _name_rows(axes, rows)
        tidy(axes, title)
    if len(panels) < len(aspects):
        figure.suptitle(f"The first {len(panels)} of {len(aspects)} aspects")
    return figure


def plot_rank_probabilities(
    ranking: Ranking,
    aspect: str = OVERALL,
    *,
    entities: Sequence[str] | None = None,
    top: int = 15,
) -> Figure:
    """Each entity's probability of each rank in its group. Rows are as for `plot_rankings`.

    In a large group the last column holds all the remaining ranks.
    """
    rows, title = _chosen(ranking, aspect, entities, top)
    rows = _require(rows[rows["rank"].notna()], aspect)
    ranks = int(np.clip(rows["rank"].max(), len(rows), _MOST_RANKS))
    values = ranking.rank_probabilities(aspect, top=ranks).loc[rows["entity"]].to_numpy()
    sizes, shown = rows["size"].to_numpy(), values.shape[1]
    if (sizes > shown).any():
        values = np.column_stack([values, np.maximum(1 - values.sum(axis=1), 0)])
    values = np.where(np.arange(values.shape[1]) < sizes[:, None], values, np.nan)

    figure = new_figure(4.5 + 0.38 * min(values.shape[1], 24), 1.6 + 0.3 * max(len(rows), 3))
    axes = figure.add_subplot()
    _draw_grid(axes, values, "Blues", "probability of that rank")
    steps = MaxNLocator(_MOST_NUMBERED, integer=True).tick_values(0, shown)
    ticks = {int(rank) - 1: f"{rank:.0f}" for rank in steps if 1 <= rank <= shown}
    if values.shape[1] > shown:
        if shown > _MOST_NUMBERED:
            ticks.pop(shown - 1, None)
        ticks[shown] = f"{shown + 1}+"
    axes.set_xticks(list(ticks), list(ticks.values()))
    axes.set_xlabel("rank")
    _name_rows(axes, rows)
    tidy(axes, title)
    return figure


def plot_head_to_head(
    ranking: Ranking,
    aspect: str = OVERALL,
    *,
    entities: Sequence[str] | None = None,
    top: int = 12,
) -> Figure:
    """`Ranking.beats` for each row against each column. Rows are as for `plot_rankings`.

    A pair is left empty if no chain of comparisons links it, or too little is said of either.
    """
    rows, title = _chosen(ranking, aspect, entities, top)
    names, numbers = _require(rows, aspect)["entity"].tolist(), rows["number"].to_numpy()
    verdicts, scale = verdicts_of(ranking), ranking.aspects.index(fit_of(ranking).aspect(aspect))
    values = np.full((len(names), len(names)), np.nan)
    for one, entity in enumerate(numbers):
        for other in np.flatnonzero(verdicts.comparable(entity, numbers, scale)):
            values[one, other] = ranking.beats(names[one], names[other], aspect)

    side = max(2, min(0.42 * len(names), 6 + 0.16 * len(names)))
    figure = new_figure(4 + side, 2 + side * 0.85)
    axes = figure.add_subplot()
    _draw_grid(axes, values, "RdBu", "probability that the row is better")
    slanted: dict[str, Any] = {"rotation": 45, "rotation_mode": "anchor", "ha": "right"}
    axes.set_xticks(range(len(names)), list(map(label, names)), parse_math=False, **slanted)
    _name_rows(axes, rows)
    tidy(axes, title)
    return figure
