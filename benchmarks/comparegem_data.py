"""What the experiments of comparegem.py share: the data, the paper's models and the plots' look."""

from functools import cache

import pandas as pd
from common import read, result_path

from compare_ppl.plots.style import BLUE, GREY, ORANGE, PALE, new_figure, tidy

DATA_SETS = ("compsent", "camera")
PAPER = {"preset": "paper", "engine": "cavi"}

_LINES = {
    "default": {"color": BLUE, "marker": "o"},
    "encoder": {"color": "#2a7d4f", "marker": "D"},
    "paper": {"color": ORANGE, "marker": "s"},
    "svm": {"color": GREY, "marker": "v", "linestyle": "--"},
    "svm-bigrams": {"color": "black", "marker": "^", "linestyle": ":"},
}


@cache
def comparisons(name):
    """The rows of a data set that have a winner."""
    return read(f"comparisons/{name}.csv.gz").query("winner != 'none'").reset_index(drop=True)


def stacked(tables, *names):
    """A mapping of tables as one table, with its keys as the outer levels `names`."""
    return pd.concat(tables, names=list(names))


def plot_curves(table, x, panels, name, xlabel):
    """A panel per data set and measure in `panels`, with a line per method along the level `x`."""
    columns = 3 if len(panels) == 3 else 2
    rows = len(panels) // columns
    figure = new_figure(4.2 * columns, 3.4 * rows + 0.4)
    for axes, (data, measure) in zip(figure.subplots(rows, columns).flat, panels, strict=True):
        curves = 100 * table[measure].xs(data).unstack("method").sort_index(level=x)
        for method in (method for method in _LINES if method in curves):
            axes.plot(curves[method], label=method, markersize=4, **_LINES[method])
        axes.set(xscale="log", xlabel=xlabel, ylabel="accuracy, %")
        axes.set_xticks(curves.index, [f"{value:.3g}" for value in curves.index])
        axes.minorticks_off()
        axes.grid(color=PALE)
        tidy(axes, f"{data}: {measure}")
    lines = figure.axes[0].get_lines()
    figure.legend(handles=lines, loc="outside lower center", ncols=len(lines), frameon=False)
    figure.savefig(result_path(f"{name}.png"), dpi=130)
