"""Joining trends and segments to a ranking of reviews."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError, warn
from compare_ppl.files.columns import source_of
from compare_ppl.modelling.corpus import Corpus
from compare_ppl.ranking.fitted import Fit
from compare_ppl.ranking.opinion_tables import clause_table
from compare_ppl.readers.evidence import Evidence, Reviews
from compare_ppl.readers.guidance import OVERALL
from compare_ppl.readers.opinions.result import Opinions
from compare_ppl.readers.voices import LIKELY
from compare_ppl.trends import AUTO, Dated, WholeScores, dated_reviews, fit_segments, fit_trends


def dated_of(evidence: Evidence, options: Mapping[str, Any] | None) -> Dated | None:
    """The reviews that trends follow, if any. Refuses a period or segments that cannot be had."""
    reviews, period = evidence.reviews, (options or {}).get("period")
    if not reviews:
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
                len(evidence.entities),
                period or AUTO,
            )
        except InputError as error:
            if period:
                raise
            _warn(reviews, f"There are no trends. {error}")
    if period and dated is None:
        raise InputError("--period needs dates. Name their column with --date-column.")
    return dated


def with_paths(corpus: Corpus, evidence: Evidence, options: Mapping[str, Any] | None) -> Corpus:
    """`corpus` with the paths among its terms, if `options` name a period."""
    if not (options or {}).get("period") or (dated := dated_of(evidence, options)) is None:
        return corpus
    return replace(corpus, terms=(*corpus.terms, dated.term()))


def with_trends(fit: Fit, dated: Dated | None) -> Fit:
    """`fit` with the trends and segments that its reviews allow."""
    if not (reviews := fit.reviews) or (dated is None and reviews.segments is None):
        return fit
    draws = {name: fit.scales[name].draws for name in fit.evidence.aspects}
    scores, extras = WholeScores.of(fit.entities, draws), dict(fit.extras)
    if dated is not None:
        clauses_of = partial(_clauses, fit.evidence, fit.evidence.opinions)
        trends = extras["trends"] = fit_trends(
            dated, scores, clauses_of if fit.evidence.has_opinions else None
        )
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
            counts={"praise": fit.evidence.sides > 0, "complaints": fit.evidence.sides < 0},
        )
    return replace(fit, extras=extras)


def _warn(reviews: Reviews, message: str) -> None:
    warn(f"{source_of(reviews.frame)}: {message}")


def _clauses(evidence: Evidence, opinions: Opinions, rows: np.ndarray, aspect: str) -> pd.DataFrame:
    """The clauses of the reviews at `rows`, as `account_for` takes them."""
    rows = rows.astype(opinions.review.dtype)
    starts, stops = (np.searchsorted(opinions.review, rows, side) for side in ("left", "right"))
    lengths = stops - starts
    clause = np.arange(lengths.sum()) + np.repeat(stops - lengths.cumsum(), lengths)
    if aspect != OVERALL:
        clause = clause[opinions.p_aspect[clause, evidence.named_aspects.index(aspect)] >= LIKELY]
    own = opinions.take(clause[~opinions.about_rival[clause]])
    about = pd.DataFrame({"review_row": evidence.reviews.frame.index})
    table = clause_table(own, evidence.reviews.texts, evidence.named_aspects, about)
    table = table if aspect == OVERALL else table[table["aspect"] == aspect]
    review = own.review[table.index]
    return table.assign(
        review=review, quotable=own.quotable[table.index], language=own.language[review]
    )
