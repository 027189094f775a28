"""The comparisons as they were, beside the same contests replayed by the model.

A sentence with no label has no observed outcome. Each draw of the scores therefore fills in the
aspects and outcomes from their posterior, and a check compares that completed corpus with its
replay (Gelman et al. 2005, "Multiple imputation for model checking"). A tie goes to a coin.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from compare_ppl.inference.posterior import complete_draws
from compare_ppl.modelling.comparisons import ComparisonTerm
from compare_ppl.modelling.term import Sites
from compare_ppl.outcomes import FIRST_WINS, SECOND_WINS, UNKNOWN
from compare_ppl.ranking.fitted import Fit
from compare_ppl.ranking.pointwise import corpus_of
from compare_ppl.ranking.replays import prior_draws
from compare_ppl.readers.comparisons.table import TIE

_DRAWS = 300
_MOST_ROWS = 20_000
_MOST_OF_A_PAIR = 100


class Contests(NamedTuple):
    """Who won what, by row."""

    aspect: np.ndarray
    first_wins: np.ndarray


@dataclass(frozen=True)
class Replicates:
    """For each draw, the completed corpus and its replays under the posterior and the prior."""

    rows: np.ndarray  # the usable rows that are checked
    term: ComparisonTerm
    observed: list[Contests]
    posterior: list[Contests]
    prior: list[Contests]


def checked_rows(fit: Fit, rng: np.random.Generator) -> np.ndarray:
    """Every row that counts. Of very many, those among the busiest entities, where pairs repeat."""
    table = fit.comparisons
    rows, _ = fit.sample_of_votes(max(len(table.rows), 10 * _MOST_ROWS), rng)
    if len(rows) <= _MOST_ROWS:
        return rows
    rows = rng.permutation(rows)
    sides = np.stack([table.first[rows], table.second[rows]])
    place = np.argsort(np.argsort(-np.bincount(sides.ravel()), kind="stable"))[sides]
    pair = place.max(axis=0) * len(table.entities) + place.min(axis=0)
    turn = pd.Series(pair).groupby(pair).cumcount().to_numpy() // _MOST_OF_A_PAIR
    return np.sort(rows[np.lexsort((pair, turn))[:_MOST_ROWS]])


def _replay(
    term: ComparisonTerm, sites: Sites, aspect: np.ndarray, rng: np.random.Generator
) -> Contests:
    chance = expit(term.win_logit(sites)[np.arange(term.rows), aspect])
    return Contests(aspect, rng.random(term.rows) < chance)


def replicate(fit: Fit, rng: np.random.Generator) -> Replicates:
    """Complete and replay the comparisons under draws spread over the posterior."""
    rows = checked_rows(fit, rng)
    term, label = corpus_of(fit, rows).comparisons, fit.comparisons.outcome[rows]
    found = Replicates(rows, term, [], [], [])
    draws = list(complete_draws(fit.posterior.draws, fit.posterior.stride, _DRAWS))
    for draw in draws * (_DRAWS // len(draws)):  # so that few draws still give fine p-values
        weight = term.log_joint(draw).reshape(len(rows), -1)
        aspect, outcome = np.divmod((weight + rng.gumbel(size=weight.shape)).argmax(axis=1), 2)
        coin = rng.choice([FIRST_WINS, SECOND_WINS], len(rows))
        outcome = np.select([label == UNKNOWN, label == TIE], [outcome, coin], label)
        found.observed.append(Contests(aspect, outcome == FIRST_WINS))
        found.posterior.append(_replay(term, draw, aspect, rng))
    if not (fit.model_is_lost or fit.other_terms):  # beside those, the prior is learned
        prior = prior_draws(fit, len(found.observed), rng)
        for number, (aspect, _) in enumerate(found.observed):
            draw = draws[0] | {name: value[number] for name, value in prior.items()}
            found.prior.append(_replay(term, draw, aspect, rng))
    return found
