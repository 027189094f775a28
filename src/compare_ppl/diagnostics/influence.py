"""The rows that a ranking depends on most, found without refitting.

Weighting each draw by one over a row's likelihood takes that row out of the posterior. The way
sentences are read is held fixed, so what a label teaches about other sentences is not counted.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from compare_ppl.arrays import log_total, normalise
from compare_ppl.inference.comparisons import logit_gradient
from compare_ppl.inference.posterior import complete_draws, posterior_mean
from compare_ppl.modelling.term import Sites
from compare_ppl.outcomes import SECOND_WINS
from compare_ppl.ranking.fitted import Fit
from compare_ppl.ranking.pointwise import comparisons_at, review_rows
from compare_ppl.readers.comparisons.table import TIE
from compare_ppl.readers.guidance import OVERALL

_SHORTLIST = 500
_MOST_DRAWS = 2000


def _draws(fit: Fit) -> list[Sites]:
    narrow = {name: fit.posterior.draws[name] for name in fit.small_sites}
    return list(complete_draws(narrow, 1, _MOST_DRAWS))


def _without(name: str, mean: np.ndarray, drawn: Any, log_likelihood: Any) -> dict[str, np.ndarray]:
    """The columns on a quantity for each row: with the row, and without. Draws come first."""
    drawn = np.array(drawn, float)
    shift = (softmax(-np.array(log_likelihood), axis=0) * drawn).sum(axis=0) - drawn.mean(axis=0)
    influence = np.abs(shift) / np.maximum(drawn.std(axis=0), 1e-3)
    return {name: mean, f"{name}_without": mean + shift, "influence": influence}


def _shortlist(fit: Fit, size: int) -> np.ndarray:
    """The rows that pull hardest on the least certain scores. Of equal votes, only the first."""
    rows, table = np.flatnonzero(fit.counted), fit.comparisons
    if fit.evidence.comparison_reader is None:
        sides = np.array([table.first, table.second])
        winner, loser = np.where(table.outcome == SECOND_WINS, sides[::-1], sides)
        kind = np.column_stack([winner, loser, table.aspect, table.outcome == TIE])
        rows = rows[~pd.DataFrame(kind[rows]).duplicated().to_numpy()]
    term, mean = comparisons_at(fit, rows), posterior_mean(fit.posterior.draws)
    pull = logit_gradient(term, mean, normalise(term.log_joint(mean)))
    variance = np.column_stack([fit.scales[n].draws.var(axis=0) for n in fit.evidence.aspects])
    reach = (pull**2 * (variance[term.first] + variance[term.second])).sum(axis=1)
    return rows[np.argsort(-reach, kind="stable")[:size]]


def influence_table(fit: Fit, top: int) -> pd.DataFrame:
    """The `top` rows whose removal would most move the lead of their own two entities.

    `lead` is the score of `first` minus that of `second`, on the row's likeliest aspect, and
    `influence` is how far that would move, in its posterior standard deviations. `row` is the
    row's index in `Ranking.sentences`.
    """
    table = fit.comparisons
    rows, draws = _shortlist(fit, max(_SHORTLIST, top)), fit.posterior.draws
    evidence = fit.corpus.comparisons.text_evidence(posterior_mean(draws))[fit.row_of[rows]]
    term = replace(comparisons_at(fit, rows), evidence=evidence, words=None)
    aspect, turned = fit.aspect_probability[rows].argmax(axis=1), table.swapped[rows]
    first, second = np.where(turned, [term.second, term.first], [term.first, term.second])

    def lead(score: np.ndarray) -> np.ndarray:
        return score[first, aspect] - score[second, aspect]

    some, names = _draws(fit), np.array(table.entities, object)
    found = {
        "row": table.rows[rows],
        "first": names[first],
        "second": names[second],
        "aspect": np.array(fit.evidence.aspects, object)[aspect],
        "p_first": np.where(turned, 1 - fit.first_wins[rows], fit.first_wins[rows]),
    } | _without(
        "lead",
        lead(fit.reported_score(draws).mean(axis=(0, 1), dtype=float)),
        [lead(fit.reported_score(draw)) for draw in some],
        [log_total(term.log_joint(draw)) for draw in some],
    )
    if "sentence" in table.roles:
        found["sentence"] = table.frame[table.roles["sentence"]].iloc[found["row"]].to_numpy()
    return pd.DataFrame(found).nlargest(top, "influence").reset_index(drop=True)


def influential_reviews(fit: Fit, top: int) -> pd.DataFrame:
    """The `top` reviews without whose stars and opinions their product's score would move most."""
    if not (reviews := fit.reviews) or fit.corpus.entities < 2 or fit.replaced:
        return pd.DataFrame(
            columns=["review_row", "product", "score", "score_without", "influence"]
        )
    score, rows = fit.scales[OVERALL].draws, np.flatnonzero(reviews.counted)
    mean, product = score.mean(axis=0, dtype=float), reviews.product[rows]
    reach = np.abs(np.nan_to_num(reviews.signal[rows, 0]) - mean[product]) * score.std(0)[product]
    rows = np.sort(rows[np.argsort(-reach, kind="stable")[: max(_SHORTLIST, top)]])
    product, draws = reviews.product[rows], _draws(fit)
    log_likelihood = np.zeros((len(draws), len(rows)))
    for name, own in review_rows(reviews, fit.corpus).items():
        has = np.isin(rows, own)
        term = fit.corpus.term(name).take(np.searchsorted(own, rows[has]))
        log_likelihood[:, has] += [term.log_likelihood(draw) for draw in draws]
    drawn = [draw["score"][product, 0] - draw["score"][:, 0].mean() for draw in draws]
    found = pd.DataFrame(
        {
            "review_row": reviews.frame.index[rows],
            "product": np.array(fit.entities, object)[product],
        }
        | _without("score", mean[product], drawn, log_likelihood)
    )
    if reviews.files is not None:
        found["file"] = [reviews.files[row] for row in rows]
    if reviews.has_stars:
        found["stars"] = reviews.stars[rows]
    found["text"] = [reviews.texts[row] for row in rows]
    return found.nlargest(top, "influence").reset_index(drop=True)
