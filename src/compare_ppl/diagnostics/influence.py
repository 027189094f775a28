"""The rows that a ranking depends on most, found without refitting.

Weighting each draw by one over a row's likelihood takes that row out of the posterior. The way
sentences are read is held fixed, so what a label teaches about other sentences is not counted.
"""

import numpy as np
import pandas as pd
from scipy.special import softmax

from compare_ppl.arrays import log_total, normalise
from compare_ppl.inference.comparisons import logit_gradient
from compare_ppl.inference.posterior import complete_draws, posterior_mean
from compare_ppl.outcomes import SECOND_WINS
from compare_ppl.ranking.fitted import Fit
from compare_ppl.ranking.pointwise import corpus_of
from compare_ppl.readers.comparisons.table import TIE

_SHORTLIST = 500
_MOST_DRAWS = 2000


def _shortlist(fit: Fit, size: int) -> np.ndarray:
    """The rows that pull hardest on the least certain scores. Of equal votes, only the first."""
    draws = fit.posterior.draws
    rows = np.flatnonzero(fit.counted)
    if fit.evidence.comparison_reader is None:
        table = fit.comparisons
        sides = np.array([table.first, table.second])
        winner, loser = np.where(table.outcome == SECOND_WINS, sides[::-1], sides)
        kind = pd.DataFrame(
            np.stack([winner, loser, fit.comparisons.aspect, table.outcome == TIE], axis=1)
        )
        rows = rows[~kind.iloc[rows].duplicated().to_numpy()]
    corpus, mean = corpus_of(fit, rows), posterior_mean(draws)
    pull = logit_gradient(corpus.comparisons, mean, normalise(corpus.comparisons.log_joint(mean)))
    variance = np.stack(
        [fit.scales[name].draws.var(axis=0) for name in fit.evidence.aspects], axis=1
    )
    reach = (
        pull**2 * (variance[corpus.comparisons.first] + variance[corpus.comparisons.second])
    ).sum(axis=1)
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
    corpus = corpus_of(fit, rows).with_comparisons(evidence=evidence, words=None)
    aspect = fit.aspect_probability[rows].argmax(axis=1)
    turned = table.swapped[rows]
    first, second = np.where(
        turned,
        [corpus.comparisons.second, corpus.comparisons.first],
        [corpus.comparisons.first, corpus.comparisons.second],
    )

    narrow = {name: draws[name] for name in fit.small_sites}
    some = list(complete_draws(narrow, 1, _MOST_DRAWS))
    weight = softmax([-log_total(corpus.comparisons.log_joint(draw)) for draw in some], axis=0)
    scores = map(fit.reported_score, some)
    lead = np.array([score[first, aspect] - score[second, aspect] for score in scores])
    shift = (weight * lead).sum(axis=0) - lead.mean(axis=0)
    reported = fit.reported_score(draws).mean(axis=(0, 1), dtype=float)
    with_row = reported[first, aspect] - reported[second, aspect]

    names = np.array(table.entities, object)
    found = pd.DataFrame(
        {
            "row": table.rows[rows],
            "first": names[first],
            "second": names[second],
            "aspect": np.array(fit.evidence.aspects, object)[aspect],
            "p_first": np.where(turned, 1 - fit.first_wins[rows], fit.first_wins[rows]),
            "lead": with_row,
            "lead_without": with_row + shift,
            "influence": np.abs(shift) / np.maximum(lead.std(axis=0, dtype=float), 1e-3),
        }
    ).nlargest(top, "influence")
    if "sentence" in table.roles:
        found["sentence"] = table.frame[table.roles["sentence"]].iloc[found["row"]].to_numpy()
    return found.reset_index(drop=True)
