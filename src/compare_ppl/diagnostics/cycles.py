"""Cycles, such as A over B over C over A, which no one scale can explain.

Chance makes some cycles too, so these statistics are judged against the model's own replays.
A link's strength is its margin in standard deviations of a fair coin: (wins - losses) / √count.
Cycles are sought within each aspect, since one across aspects is what aspects are for.
"""

import bisect
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, connected_components

from compare_ppl.diagnostics.replicates import Contests
from compare_ppl.ranking.fitted import Fit
from compare_ppl.ranking.pointwise import comparisons_at

_MOST_IN_TRIPLES = 500  # nodes, since a hub would make the product of links dense
_MOST_LISTED = 5


def links_of(wins: sparse.csr_array) -> sparse.csr_array:
    """The strength with which each pair's winner leads."""
    weight = (wins + wins.T).tocsr()
    weight.data **= -0.5
    return (wins - wins.T).maximum(0).multiply(weight).tocsr()


def _on_cycles(links: sparse.csr_array, least: float) -> sparse.csr_array:
    """The links that lie on a cycle whose every link has `least` strength or more."""
    strong = links.copy()
    strong.data[strong.data < least] = 0
    strong.eliminate_zeros()
    _, part = connected_components(strong, connection="strong")
    strong.data[np.repeat(part, np.diff(strong.indptr)) != part[strong.indices]] = 0
    strong.eliminate_zeros()
    return strong


def strongest_cycle(links: sparse.csr_array) -> float:
    """The strength of the strongest cycle of any length, which is that of its weakest link."""
    levels = np.unique(links.data)
    found = bisect.bisect(levels, False, key=lambda level: not _on_cycles(links, level).nnz)
    return float(levels[found - 1]) if found else 0.0


def circular_triples(links: sparse.csr_array) -> float:
    """Cycles of three, each weighted by the product of its links. Many faint ones add up."""
    if links.shape[0] > _MOST_IN_TRIPLES:
        count = np.diff((links + links.T).tocsr().indptr)
        busiest = np.argsort(-count, kind="stable")[:_MOST_IN_TRIPLES]
        links = links[busiest][:, busiest]
    return float((links @ links).multiply(links.T).sum() / 3)


def cycle_table(fit: Fit, rows: np.ndarray) -> pd.DataFrame:
    """The strongest cycles among the `rows`, with each link's wins and losses."""
    term, aspect = comparisons_at(fit, rows), fit.aspect_probability[rows].argmax(axis=1)
    wins = Contests(term, aspect, fit.first_wins[rows]).wins()
    links, found = links_of(wins), list[tuple[str, str, str, float]]()
    while len(found) < _MOST_LISTED and (strength := strongest_cycle(links)) >= 1:
        strong = _on_cycles(links, strength).tocoo()
        winner, loser = strong.row[strong.data.argmin()], strong.col[strong.data.argmin()]
        _, before = breadth_first_order(strong, loser)
        path = [winner]
        while path[0] != loser:
            path.insert(0, before[path[0]])
        path.insert(0, winner)
        cycle = " > ".join(fit.entities[node // term.aspects] for node in path)
        tallies = (
            f"{round(wins[a, b], 1):g} to {round(wins[b, a], 1):g}" for a, b in pairwise(path)
        )
        found.append(
            (fit.evidence.aspects[winner % term.aspects], cycle, ", ".join(tallies), strength)
        )
        links[winner, loser] = 0
        links.eliminate_zeros()
    return pd.DataFrame(found, columns=["aspect", "cycle", "wins", "strength"])
