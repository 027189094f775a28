"""The comparison graph as an arc diagram: names in a column, and an arc for each compared pair.

Unlike a force layout it needs no iteration, no label can cover another, and it fits a phone.
"""

from typing import NamedTuple

import numpy as np

from compare_ppl.ranking.fitted import Fit
from compare_ppl.readers.guidance import OVERALL
from compare_ppl.report.comparisons import times_said

_MOST_NODES = 30
_BUSIEST = 8
_SPARSE = 100  # edges


class Node(NamedTuple):
    """An entity. `group` counts from 1, as in rankings.csv."""

    entity: int
    group: int
    comparisons: int


class Edge(NamedTuple):
    """Two places in `Graph.nodes`, the `upper` first, and how often they were compared."""

    upper: int
    lower: int
    comparisons: int

    @property
    def path(self) -> str:
        """A half circle in SVG, where places are 2 apart."""
        radius = self.lower - self.upper
        return f"M0 {2 * self.upper}A{radius} {radius} 0 0 1 0 {2 * self.lower}"


class Graph(NamedTuple):
    """The most compared entities, by group. `edges` has the most compared pair last."""

    nodes: list[Node]
    edges: list[Edge]

    @property
    def busiest(self) -> list[Edge]:
        return self.edges[::-1][:_BUSIEST]

    @property
    def longest(self) -> int:
        """The most places that an edge spans."""
        return max((edge.lower - edge.upper for edge in self.edges), default=1)

    def weight(self, edge: Edge) -> float:
        """How heavily to draw `edge`, from 0 to 1. Many arcs are drawn more lightly."""
        share = edge.comparisons / self.edges[-1].comparisons
        return round(share * min(1, (_SPARSE / len(self.edges)) ** 0.5), 2)


def comparison_graph(fit: Fit) -> Graph:
    """Who was compared with whom, among the most compared entities."""
    table, overall = fit.comparisons, fit.scales[OVERALL]
    shown = np.argsort(-overall.comparisons, kind="stable")[:_MOST_NODES]
    shown = shown[overall.comparisons[shown] > 0]
    shown = shown[np.argsort(overall.group[shown], kind="stable")]
    hidden = len(shown)  # the place of every other entity
    place = np.full(len(table.entities), hidden)
    place[shown] = np.arange(hidden)
    pair = place[table.first] * (hidden + 1) + place[table.second]
    counts = (
        np.bincount(pair, times_said(fit), (hidden + 1) ** 2).astype(int).reshape(hidden + 1, -1)
    )
    counts = np.triu(counts + counts.T)[:hidden, :hidden]
    nodes = np.column_stack([shown, overall.group[shown] + 1, overall.comparisons[shown]])
    edges = np.column_stack([*counts.nonzero(), counts[counts.nonzero()]])
    edges = edges[np.argsort(edges[:, 2], kind="stable")]
    return Graph(list(map(Node._make, nodes.tolist())), list(map(Edge._make, edges.tolist())))
