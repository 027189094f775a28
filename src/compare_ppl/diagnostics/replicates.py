"""The comparisons as they were, beside the same contests replayed by the model.

A sentence with no label has no observed outcome. Each draw of the scores therefore fills in the
aspects and outcomes from their posterior, and a check compares that completed corpus with its
replay (Gelman et al. 2005, "Multiple imputation for model checking"). A tie goes to a coin.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from compare_ppl.inference.posterior import complete_draws
from compare_ppl.modelling.comparisons import ComparisonTerm
from compare_ppl.modelling.term import Sites
from compare_ppl.outcomes import FIRST_WINS, SECOND_WINS, UNKNOWN
from compare_ppl.ranking.fitted import Fit
from compare_ppl.ranking.pointwise import comparisons_at
from compare_ppl.ranking.replays import prior_draws
from compare_ppl.readers.comparisons.table import TIE

_DRAWS = 300
MOST_ROWS = 20_000
_MOST_OF_A_PAIR = 100


class Contests(NamedTuple):
    """Who won what, in each row of the `term`."""

    term: ComparisonTerm
    aspect: np.ndarray
    first_wins: np.ndarray

    def wins(self) -> sparse.csr_array:
        """``[winner, loser]``, where a node is an entity on one aspect. Wins may be fractions."""
        term, won = self.term, self.first_wins.astype(float)
        first, second = (side * term.aspects + self.aspect for side in (term.first, term.second))
        places = np.concatenate([first, second]), np.concatenate([second, first])
        wins = sparse.csr_array((np.concatenate([won, 1 - won]), places))
        wins.eliminate_zeros()
        return wins


def replayed_draws(fit: Fit) -> list[Sites]:
    """Draws spread over the posterior. Few are repeated, so that p-values are still fine."""
    draws = list(complete_draws(fit.posterior.draws, fit.posterior.stride, _DRAWS))
    return draws * (_DRAWS // len(draws))


def checked_rows(fit: Fit, rng: np.random.Generator) -> np.ndarray:
    """Every row that counts. Of very many, those among the busiest entities, where pairs repeat."""
    table = fit.comparisons
    rows, _ = fit.sample_of_votes(max(len(table.rows), 10 * MOST_ROWS), rng)
    if len(rows) <= MOST_ROWS:
        return rows
    rows = rng.permutation(rows)
    sides = np.stack([table.first[rows], table.second[rows]])
    place = np.argsort(np.argsort(-np.bincount(sides.ravel()), kind="stable"))[sides]
    pair = place.max(axis=0) * len(table.entities) + place.min(axis=0)
    turn = pd.Series(pair).groupby(pair).cumcount().to_numpy() // _MOST_OF_A_PAIR
    return np.sort(rows[np.lexsort((pair, turn))[:MOST_ROWS]])


def replicates(
    fit: Fit, rows: np.ndarray, rng: np.random.Generator
) -> Iterator[tuple[str, Contests]]:
    """For each draw, the `rows` as "observed", and as the "posterior" and the "prior" replay them.

    Beside other evidence the prior is learned, and has no replays.
    """
    term, label = comparisons_at(fit, rows), fit.comparisons.outcome[rows]
    draws = replayed_draws(fit)
    prior = {} if fit.model_is_lost or fit.other_terms else prior_draws(fit, len(draws), rng)

    def replay(sites: Sites, aspect: np.ndarray) -> Contests:
        chance = expit(term.win_logit(sites)[np.arange(term.rows), aspect])
        return Contests(term, aspect, rng.random(term.rows) < chance)

    for number, draw in enumerate(draws):
        weight = term.log_joint(draw).reshape(len(rows), -1)
        aspect, outcome = np.divmod((weight + rng.gumbel(size=weight.shape)).argmax(axis=1), 2)
        coin = rng.choice([FIRST_WINS, SECOND_WINS], len(rows))
        outcome = np.select([label == UNKNOWN, label == TIE], [outcome, coin], label)
        yield "observed", Contests(term, aspect, outcome == FIRST_WINS)
        yield "posterior", replay(draw, aspect)
        if prior:
            yield "prior", replay(draw | {k: site[number] for k, site in prior.items()}, aspect)
