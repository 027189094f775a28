"""Checks of the stars and the opinions: their replays, and the reviews that matter most."""

import numpy as np
import pandas as pd
from scipy.special import softmax

from compare_ppl.inference.posterior import complete_draws
from compare_ppl.ranking.fitted import Fit
from compare_ppl.ranking.pointwise import review_rows
from compare_ppl.readers.guidance import OVERALL

STAR_SPREAD, TONE_SPREAD = "spread of mean stars", "spread of mean tone"
DIVIDED = "unequal disagreement in stars"
INFLUENCE_COLUMNS = ["review_row", "product", "score", "score_without", "influence"]

_DRAWS, _MOST_ROWS, _SHORTLIST, _MOST_DRAWS = 300, 20_000, 500, 1000


def _unevenness(by_entity: pd.Series, sizes: pd.Series) -> float:
    """The standard deviation of a figure of each entity, over their reviews."""
    mean = np.average(by_entity, weights=sizes)
    return float(np.sqrt(np.average((by_entity - mean) ** 2, weights=sizes)))


def _statistics(fit: Fit, name: str, entity: np.ndarray, values: np.ndarray) -> dict[str, float]:
    """Of the stars, or of each column of the opinions on which two products have a reading."""
    if name == "stars":
        groups = pd.Series(values).groupby(entity)
        figures = {STAR_SPREAD: groups.mean(), DIVIDED: groups.std(ddof=0)}
        return {check: _unevenness(figure, groups.size()) for check, figure in figures.items()}
    groups = pd.DataFrame(values).groupby(entity)
    means, sizes = groups.mean().fillna(0), groups.count()
    return {
        TONE_SPREAD + f" on {aspect}" * (number > 0): _unevenness(means[number], sizes[number])
        for number, aspect in enumerate(fit.evidence.aspects)
        if np.count_nonzero(sizes[number]) > 1
    }


def replayed_reviews(fit: Fit, rng: np.random.Generator) -> dict[str, tuple[float, np.ndarray]]:
    """Each statistic of the stars and the tone: as observed, and in each posterior replay."""
    draws, found = list(complete_draws(fit.posterior.draws, fit.posterior.stride, _DRAWS)), {}
    for name in review_rows(fit.reviews, fit.corpus) if fit.corpus.entities > 1 else ():
        term = fit.corpus.term(name)
        term = term.take(rng.permutation(term.rows)[:_MOST_ROWS])
        replays = pd.DataFrame(
            _statistics(fit, name, term.entity, term.simulate(draw, rng))
            for draw in draws * (_DRAWS // len(draws))
        )
        for check, value in _statistics(fit, name, term.entity, term.observed()).items():
            found[check] = value, replays[check].to_numpy()
    return found


def review_advice(table: pd.DataFrame) -> list[str]:
    """What the failed checks among those of `replayed_reviews` mean."""
    failed, advice = table[~table["passed"]].set_index("check"), []
    if DIVIDED in failed.index and failed.at[DIVIDED, "observed"] > failed.at[DIVIDED, "high"]:
        advice.append(
            "Some products divide their reviewers more than others do, which one score cannot "
            "show. Read their complaints as well as their rank."
        )
    for check, row in failed.iterrows():
        if check.startswith((STAR_SPREAD, TONE_SPREAD)):
            more = "more" if row["observed"] > row["high"] else "less"
            advice.append(
                f"The products differ {more} in {check.removeprefix('spread of ')} than their "
                "scores explain. See whether the order holds with one kind of --evidence at a time."
            )
    return advice


def influential_reviews(fit: Fit, top: int) -> pd.DataFrame:
    """The `top` reviews without whose stars and opinions their product's score would move most.

    As for comparisons, the draws are weighted by one over the review's likelihood.
    """
    if not (reviews := fit.reviews) or fit.corpus.entities < 2:
        return pd.DataFrame(columns=INFLUENCE_COLUMNS)
    score, rows = fit.scales[OVERALL].draws, np.flatnonzero(reviews.counted)
    signal, product = np.nan_to_num(reviews.signal[rows, 0]), reviews.product[rows]
    reach = np.abs(signal - score.mean(axis=0)[product]) * score.std(axis=0)[product]
    rows = np.sort(rows[np.argsort(-reach, kind="stable")[: max(_SHORTLIST, top)]])
    product = reviews.product[rows]

    narrow = {name: fit.posterior.draws[name] for name in fit.small_sites}
    draws = list(complete_draws(narrow, 1, _MOST_DRAWS))
    table = np.zeros((len(draws), len(rows)))
    for name, own in review_rows(fit.reviews, fit.corpus).items():
        has = np.isin(rows, own)
        term = fit.corpus.term(name).take(np.searchsorted(own, rows[has]))
        table[:, has] += [term.log_likelihood(draw) for draw in draws]
    drawn = np.array([draw["score"][product, 0] - draw["score"][:, 0].mean() for draw in draws])
    shift = (softmax(-table, axis=0) * drawn).sum(axis=0) - drawn.mean(axis=0)
    mean = score.mean(axis=0, dtype=float)[product]
    names, influence = np.array(fit.entities, object), np.abs(shift) / drawn.std(axis=0)
    values = reviews.frame.index[rows], names[product], mean, mean + shift, influence
    found = pd.DataFrame(dict(zip(INFLUENCE_COLUMNS, values, strict=True)))
    if reviews.files is not None:
        found["file"] = [reviews.files[row] for row in rows]
    if reviews.has_stars:
        found["stars"] = reviews.stars[rows]
    found["text"] = [reviews.texts[row] for row in rows]
    return found.nlargest(top, "influence").reset_index(drop=True)
