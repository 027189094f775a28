"""Joining trends and segments to a ranking of reviews."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError, warn
from compare_ppl.files.columns import source_of
from compare_ppl.ranking.fitted import Fit
from compare_ppl.ranking.opinion_tables import clause_table
from compare_ppl.ranking.problem import Problem
from compare_ppl.ranking.review_evidence import ReviewEvidence
from compare_ppl.readers.guidance import OVERALL
from compare_ppl.readers.opinions.result import Opinions
from compare_ppl.readers.voices import LIKELY
from compare_ppl.trends import AUTO, Dated, WholeScores, dated_reviews, fit_segments, fit_trends


def dated_of(problem: Problem, options: Mapping[str, Any] | None) -> Dated | None:
    """The reviews that trends follow, if any. Refuses a period or segments that cannot be had."""
    reviews, period = problem.reviews, (options or {}).get("period")
    if reviews is None:
        for name, flag in (("period", "--period"), ("by_column", "--by")):
            if (options or {}).get(name):
                raise InputError(f"{flag} needs reviews' opinions or stars, and none are used.")
        return None
    dated = None
    if reviews.dates is not None:
        try:
            dated = dated_reviews(
                reviews.signal,
                reviews.product,
                reviews.dates,
                len(reviews.products),
                period or AUTO,
            )
        except InputError as error:
            if period:
                raise
            _warn(reviews, f"There are no trends. {error}")
    if period and dated is None:
        raise InputError("--period needs dates. Name their column with --date-column.")
    return dated


def with_paths(problem: Problem, options: Mapping[str, Any] | None) -> Problem:
    """`problem` with the paths among its terms, if `options` name a period."""
    if not (options or {}).get("period") or (dated := dated_of(problem, options)) is None:
        return problem
    terms = (*problem.corpus.terms, dated.term())
    return replace(problem, corpus=replace(problem.corpus, terms=terms))


def with_trends(fit: Fit, dated: Dated | None) -> Fit:
    """`fit` with the trends and segments that its reviews allow."""
    if (reviews := fit.reviews) is None or (dated is None and reviews.segments is None):
        return fit
    draws = {name: fit.scales[name].draws for name in fit.problem.aspects}
    scores, extras = WholeScores.of(reviews.products, draws), dict(fit.extras)
    if dated is not None:
        clauses_of = reviews.opinions and partial(_clauses, reviews, reviews.opinions)
        trends = extras["trends"] = fit_trends(dated, scores, clauses_of or None)
        if undated := int(reviews.counted.sum()) - len(dated.rows):
            _warn(
                reviews,
                f"{undated:,} of {reviews.counted.sum():,} reviews have no date. They count in "
                "the ranking, but not in the trends.",
            )
        if trends.span_warning:
            _warn(reviews, trends.span_warning)
    if reviews.segments is not None and reviews.by_column is not None:
        extras["segments"] = fit_segments(
            reviews.signal,
            reviews.product,
            reviews.segments,
            scores,
            column=reviews.by_column,
            counts={"praise": reviews.sides > 0, "complaints": reviews.sides < 0},
        )
    return replace(fit, extras=extras)


def _warn(reviews: ReviewEvidence, message: str) -> None:
    warn(f"{source_of(reviews.frame)}: {message}")


def _clauses(
    reviews: ReviewEvidence, opinions: Opinions, rows: np.ndarray, aspect: str
) -> pd.DataFrame:
    """The clauses of the reviews at `rows`, as `account_for` takes them."""
    rows = rows.astype(opinions.review.dtype)
    starts, stops = (np.searchsorted(opinions.review, rows, side) for side in ("left", "right"))
    lengths = stops - starts
    clause = np.arange(lengths.sum()) + np.repeat(stops - lengths.cumsum(), lengths)
    if aspect != OVERALL:
        clause = clause[opinions.p_aspect[clause, reviews.aspects.index(aspect)] >= LIKELY]
    own = opinions.take(clause[~opinions.about_rival[clause]])
    about = pd.DataFrame({"review_row": reviews.frame.index})
    table = clause_table(own, reviews.texts, reviews.aspects, about)
    table = table if aspect == OVERALL else table[table["aspect"] == aspect]
    review = own.review[table.index]
    return table.assign(
        review=review, quotable=own.quotable[table.index], language=own.language[review]
    )
