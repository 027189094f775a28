"""The comparison graph as an arc diagram: names in a column, and an arc for each compared pair.

Unlike a force layout it needs no iteration, no label can cover another, and it fits a phone.
"""

from typing import NamedTuple

import numpy as np

from compare_ppl.report.comparisons import times_said
from compare_ppl.summaries.figures import Figures

_MOST_NODES = 30


class Graph(NamedTuple):
    """The most compared entities, by group.

    An edge is two places in `nodes`, the upper first, and how often they were compared. The most
    compared pair comes last.
    """

    nodes: list[int]
    edges: list[list[int]]


def comparison_graph(figures: Figures) -> Graph:
    """Who was compared with whom."""
    table, compared = figures.fit.comparisons, figures.comparisons[:, 0]
    shown = np.argsort(-compared, kind="stable")[: min(_MOST_NODES, np.count_nonzero(compared))]
    shown = shown[np.argsort(figures.group[shown, 0], kind="stable")]
    place = np.full(len(compared), len(shown))  # one last place stands for all the others
    place[shown] = np.arange(len(shown))
    counts = np.zeros((len(shown) + 1,) * 2, int)
    np.add.at(counts, (place[table.first], place[table.second]), times_said(figures.fit))
    counts = np.triu(counts + counts.T)[:-1, :-1]
    edges = np.column_stack([*counts.nonzero(), counts[counts.nonzero()]])
    return Graph(shown.tolist(), edges[np.argsort(edges[:, 2], kind="stable")].tolist())
