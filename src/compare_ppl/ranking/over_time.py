"""Joining when and who to a ranking: a shift before the fit, and trends and segments after it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from compare_ppl.errors import InputError, warn
from compare_ppl.files.columns import source_of
from compare_ppl.limits import check_memory
from compare_ppl.modelling.corpus import Corpus
from compare_ppl.modelling.effects import ShiftTerm
from compare_ppl.modelling.following import FollowingScores
from compare_ppl.outcomes import UNKNOWN
from compare_ppl.ranking.fitted import FEWEST_MENTIONS, Fit
from compare_ppl.readers.evidence import Evidence, Reviews
from compare_ppl.summaries.changes import account_for, point_trends
from compare_ppl.trends.causes import follows_time
from compare_ppl.trends.design import Design, Grouping, design_of, grouping
from compare_ppl.trends.periods import AUTO, Calendar, calendar_for
from compare_ppl.trends.scores import Levels
from compare_ppl.trends.segments import segments_of
from compare_ppl.trends.solver import Effects, solve
from compare_ppl.trends.star_scale import overall_shift
from compare_ppl.trends.timeline import trends_of
from compare_ppl.wording import listed

_FLAGS = {"period": "--period", "by_column": "--by", "adjust": "--adjust"}
_BYTES_PER_CELL = 60
_NEGLIGIBLE = 1e-3  # a shift


class Study(NamedTuple):
    """What the reviews' dates, writers and adjusted columns do to each column of the scores."""

    calendar: Calendar | None
    adjusted: list[Grouping]
    design: Design
    effects: list[Effects]
    shift: ShiftTerm


def _groupings(
    evidence: Evidence, options: Mapping[str, Any]
) -> tuple[Calendar | None, list[Grouping]]:
    """The periods, if there are dates, and the adjusted columns. Refuses what cannot be had."""
    reviews, period, entities = evidence.reviews, options.get("period"), len(evidence.entities)
    if not reviews and (flags := [flag for name, flag in _FLAGS.items() if options.get(name)]):
        raise InputError(f"{flags[0]} needs reviews' opinions or stars, and none are used.")
    adjusted = [grouping(reviews.traits[name], name, entities) for name in reviews.adjusted]
    if reviews.dates is None or not (dated := reviews.counted & ~np.isnat(reviews.dates)).any():
        if period:
            raise InputError("--period needs dates. Name their column with --date-column.")
        return None, adjusted
    calendar = calendar_for(reviews.dates[dated], reviews.product[dated], period or AUTO)
    check_memory(
        _BYTES_PER_CELL * len(evidence.aspects) * len(calendar.starts) * entities,
        f"Following {entities:,} products through {len(calendar.starts):,} {calendar.period}s",
    )
    return calendar, adjusted


def study_of(evidence: Evidence, options: Mapping[str, Any]) -> Study | None:
    """Solve for the effects, unless the reviews say nothing of when and by whom."""
    calendar, adjusted = _groupings(evidence, options)
    writers = evidence.reviews.writers
    if calendar is None and not adjusted and (writers is None or (writers == UNKNOWN).all()):
        return None
    design = design_of(evidence.reviews, len(evidence.entities), calendar, adjusted)
    effects = solve(design.term, design.teaches)
    aspects = [(each.shift, np.sqrt(each.shift_variance)) for each in effects[1:]]
    shifts = np.array([overall_shift(evidence.reviews, effects[0]), *aspects], "f4")
    shift = ShiftTerm(*shifts.transpose(1, 2, 0), weight=np.zeros(0, "f4"))
    return Study(calendar, adjusted, design, effects, shift)


def with_shift(corpus: Corpus, study: Study | None) -> Corpus:
    """`corpus`, in which each product's reviews show its score plus the shift from `study`."""
    if study is None or np.hypot(study.shift.mean, study.shift.spread).max() < _NEGLIGIBLE:
        return corpus
    scores = corpus.scores
    if isinstance(scores, FollowingScores):
        error = np.hypot(scores.guess_error, study.shift.spread)
        scores = replace(scores, guess=scores.guess - study.shift.mean, guess_error=error)
    return Corpus(scores, (study.shift, *corpus.terms))


def with_effects(corpus: Corpus, evidence: Evidence, options: Mapping[str, Any]) -> Corpus:
    """`corpus` with the effects themselves if `options` name any, and else with their shift."""
    if not any(map(options.get, _FLAGS)):
        return with_shift(corpus, study_of(evidence, options))
    calendar, adjusted = _groupings(evidence, options)
    design = design_of(evidence.reviews, corpus.entities, calendar, adjusted, _segments(evidence))
    return replace(corpus, terms=(design.term, *corpus.terms))


def _segments(evidence: Evidence) -> Grouping | None:
    reviews = evidence.reviews
    if reviews.segments is None or reviews.by_column is None:
        return None
    return grouping(reviews.segments, reviews.by_column, len(evidence.entities))


def with_trends(fit: Fit, study: Study | None) -> Fit:
    """`fit` with the trends and segments that its reviews allow."""
    evidence, reviews, extras = fit.evidence, fit.reviews, dict(fit.extras)
    calendar, adjusted = (None, []) if study is None else study[:2]
    if (by := _segments(evidence)) is None and calendar is None:
        return fit
    if changed := [name for name in fit.replaced if name != "comparison"]:
        _warn(
            reviews,
            f"Your model changes the likelihood of {listed(changed)}, so there are no trends or "
            "segments: they would add the built-in one's effects to your scores. The scores are "
            "of the same time only if your likelihood reads the site shown_score.",
        )
        return fit
    levels = _levels(fit, study)
    counts = {"praise": evidence.sides > 0, "complaints": evidence.sides < 0}
    if study is not None and calendar is not None:
        trends = trends_of(reviews, calendar, study.design, study.effects, levels, counts)
        accounts = account_for(evidence, trends.found)
        points = point_trends(evidence, trends.starts)
        extras["trends"] = replace(trends, accounts=accounts, points=points)
        if undated := int(reviews.counted.sum() - trends.reviews.sum()):
            _warn(
                reviews,
                f"{undated:,} of {reviews.counted.sum():,} reviews have no date. They count in "
                "the ranking, but not in the trends.",
            )
        if trends.span_warning:
            _warn(reviews, trends.span_warning)
    if by is not None:
        # Versions follow each other, so they cannot be compared at one time.
        times = None if follows_time(by.column) else calendar
        design = design_of(reviews, len(fit.entities), times, adjusted, by)
        effects = solve(design.term, design.teaches)
        extras["segments"] = segments_of(by, design, effects, levels, counts, FEWEST_MENTIONS)
    return replace(fit, extras=extras)


def _levels(fit: Fit, study: Study | None) -> Levels:
    """What the products' own reviews show, on the scale of the reported scores."""
    shift, draws, moments = fit.corpus.term(ShiftTerm.name), fit.posterior.draws, []
    for column, aspect in enumerate(fit.evidence.aspects):
        score, error = fit.scales[aspect].draws, 0
        if shift is not None:
            error = shift.spread[:, column] * draws["shift_error"][..., column].reshape(score.shape)
        away = 0 if study is None else study.effects[column].shift
        moments.append((score.mean(axis=0, dtype=float) + away, (score + error).var(axis=0)))
    mean, variance = np.transpose(moments, (1, 2, 0))
    return Levels(tuple(fit.entities), tuple(fit.evidence.aspects), mean, variance)


def _warn(reviews: Reviews, message: str) -> None:
    warn(f"{source_of(reviews.frame)}: {message}")
