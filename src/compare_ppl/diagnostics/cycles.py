"""Cycles, such as A over B over C over A, which no one scale can explain.

Chance makes some cycles too, so these statistics are judged against the model's own replays.
A link's strength is its margin in standard deviations of a fair coin: (wins - losses) / √count.
Cycles are sought within each aspect, since one across aspects is what aspects are for.
"""

import bisect

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, connected_components

from compare_ppl.diagnostics.replicates import Contests
from compare_ppl.modelling.comparisons import ComparisonTerm
from compare_ppl.ranking.fitted import Fit

_MOST_IN_TRIPLES = 500  # nodes, since a hub would make the product of links dense
_MOST_LISTED = 5


def wins_of(term: ComparisonTerm, contests: Contests) -> sparse.csr_array:
    """``[winner, loser]``, where a node is an entity on one aspect. Wins may be fractions."""
    size, won = (
        (max(term.first.max(), term.second.max()) + 1) * term.aspects,
        contests.first_wins.astype(float),
    )
    first, second = (side * term.aspects + contests.aspect for side in (term.first, term.second))
    places = np.concatenate([first, second]), np.concatenate([second, first])
    wins = sparse.csr_array((np.concatenate([won, 1 - won]), places), shape=(size, size))
    wins.eliminate_zeros()
    return wins


def _links(wins: sparse.csr_array) -> sparse.csr_array:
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


def _bottleneck(links: sparse.csr_array) -> float:
    levels = np.unique(links.data)
    found = bisect.bisect(levels, False, key=lambda level: not _on_cycles(links, level).nnz)
    return float(levels[found - 1]) if found else 0.0


def strongest_cycle(term: ComparisonTerm, contests: Contests) -> float:
    """The strength of the strongest cycle of any length, which is that of its weakest link."""
    return _bottleneck(_links(wins_of(term, contests)))


def circular_triples(term: ComparisonTerm, contests: Contests) -> float:
    """Cycles of three, each weighted by the product of its links. Many faint ones add up."""
    links = _links(wins_of(term, contests))
    if links.shape[0] > _MOST_IN_TRIPLES:
        count = np.diff((links + links.T).tocsr().indptr)
        busiest = np.argsort(-count, kind="stable")[:_MOST_IN_TRIPLES]
        links = links[busiest][:, busiest]
    return float((links @ links).multiply(links.T).sum() / 3)


def cycle_table(fit: Fit, term: ComparisonTerm, rows: np.ndarray) -> pd.DataFrame:
    """The strongest cycles among `rows`, whose `term` it is, with each link's wins and losses."""
    contests = Contests(fit.aspect_probability[rows].argmax(axis=1), fit.first_wins[rows])
    wins, names = wins_of(term, contests), fit.entities
    links = _links(wins)
    found: list[tuple[str, str, str, float]] = []
    while len(found) < _MOST_LISTED and (strength := _bottleneck(links)) >= 1:
        strong = _on_cycles(links, strength).tocoo()
        winner, loser = strong.row[strong.data.argmin()], strong.col[strong.data.argmin()]
        _, before = breadth_first_order(strong, loser)
        path = [winner]
        while path[0] != loser:
            path.insert(0, before[path[0]])
        steps = list(zip([winner, *path], path, strict=False))
        found.append(
            (
                fit.evidence.aspects[winner % term.aspects],
                " > ".join(names[node // term.aspects] for node in [winner, *path]),
                ", ".join(
                    f"{round(wins[a, b], 1):g} to {round(wins[b, a], 1):g}" for a, b in steps
                ),
                strength,
            )
        )
        links[winner, loser] = 0
        links.eliminate_zeros()
    return pd.DataFrame(found, columns=["aspect", "cycle", "wins", "strength"])
