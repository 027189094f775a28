"""A fit, one observation at a time: the model merges votes, and checks need them apart."""

from dataclasses import replace
from typing import Any

import numpy as np

from compare_ppl.arrays import log_outcomes
from compare_ppl.modelling.comparisons import ComparisonTerm
from compare_ppl.modelling.corpus import Corpus
from compare_ppl.modelling.cues import CueModel
from compare_ppl.modelling.opinions import OpinionTerm, speaking
from compare_ppl.modelling.stars import StarTerm
from compare_ppl.modelling.term import Sites, Term
from compare_ppl.outcomes import UNKNOWN
from compare_ppl.ranking import replays
from compare_ppl.ranking.corpus import vote_wins
from compare_ppl.ranking.fitted import Fit
from compare_ppl.readers.evidence import Reviews


def comparisons_at(fit: Fit, rows: np.ndarray) -> ComparisonTerm:
    """The comparisons, with one row that counts once for each of the usable `rows`.

    The owners' rate is then taken over those rows, so they should be many and not hand-picked.
    """
    term = (fit.stated.term(ComparisonTerm.name) or fit.corpus.comparisons).take(fit.row_of[rows])
    tally = (
        vote_wins(fit.comparisons)[rows] if fit.evidence.comparison_reader is None else term.tally
    )
    return replace(term, tally=tally, weight=np.ones(len(rows), np.float32))


def review_rows(reviews: Reviews, corpus: Corpus) -> dict[str, np.ndarray]:
    """For the stars and the opinions, the position among the reviews of each row of the term."""
    rated = np.flatnonzero(reviews.counted & ~np.isnan(reviews.stars))
    rows = {StarTerm.name: rated, OpinionTerm.name: speaking(reviews)}
    return {name: own for name, own in rows.items() if corpus.term(name) is not None}


def _without_owner_rate(fit: Fit, term: ComparisonTerm) -> ComparisonTerm:
    """`term` with each sentence's evidence as a probability, comparable between fits.

    The fit divides an owner's evidence by the owners' rate, which makes it a ratio.
    """
    if fit.evidence.comparison_reader is None or term.owner is None:
        return term
    if isinstance(term.words, CueModel) and term.words.owner is not None:
        return replace(term, words=replace(term.words, owner=None))
    side = term.owner if term.tally is None else term.owner * ~term.tally.any(axis=1)
    rate = log_outcomes(side * np.float32(fit.evidence.comparison_reader.owner_rate))
    return replace(term, evidence=term.evidence + rate[:, None])


def untied(table: np.ndarray) -> np.ndarray:
    """`table` with noise of about its rounding error, since ArviZ refuses values that tie.

    They do for discrete scores, and for a sentence that says nothing.
    """
    return table + np.random.default_rng(0).uniform(-1e-6, 1e-6, table.shape)


def log_likelihood(fit: Fit, rows: np.ndarray, draws: list[Sites]) -> np.ndarray:
    """The comparisons', ``[draw, row]``, with the unknown aspects and outcomes summed out.

    A known aspect is given, not predicted. Otherwise a fit that pools the aspects would have less
    to predict than one that keeps them, and would win for that alone.
    """
    term = _without_owner_rate(fit, comparisons_at(fit, rows))
    table, aspect = np.zeros((len(draws), len(rows))), fit.comparisons.aspect[rows]
    for number, draw in enumerate(draws):
        table[number] = term.log_likelihood(draw)
        if term.aspects > 1:
            table[number] -= np.where(aspect == UNKNOWN, 0, np.log(draw["aspect_share"])[aspect])
    return untied(table)


def other_terms(fit: Fit) -> list[Term]:
    """The terms of the model that ran, but for the comparisons."""
    return [term for term in fit.stated.terms if term.rows and term.name != ComparisonTerm.name]


def has_comparisons(fit: Fit) -> bool:
    """Whether the model that ran has a term of comparisons, and any of them count."""
    return fit.stated.term(ComparisonTerm.name) is not None and bool(fit.counted.any())


def log_likelihoods(fit: Fit, draws: list[Sites]) -> Sites:
    """``[draw, observation]`` for each likelihood. A row with a count stands for all its votes."""
    found, counts = {}, fit.comparisons.counts
    if has_comparisons(fit):
        rows = np.flatnonzero(fit.counted)
        times = 1 if counts is None else counts[rows]
        found["comparison"] = times * log_likelihood(fit, rows, draws)
    for term in other_terms(fit):
        found[term.name] = untied(np.array([term.log_likelihood(draw) for draw in draws]))
    return found | replays.own_log_likelihood(fit, draws)


def can_simulate(term: Term) -> bool:
    """A subclass that inherits `simulate` would replay its parent's likelihood."""
    return "simulate" in vars(type(term))


def observed(fit: Fit, draw: Sites) -> Sites:
    """The observations. A comparison has 1 where its earlier mention most likely wins."""
    found = {term.name: term.observed() for term in other_terms(fit)}
    if has_comparisons(fit):
        chance = fit.first_wins[fit.counted]
        coin = np.random.default_rng(0).random(len(chance)) < 0.5
        found["comparison"] = np.where(chance == 0.5, coin, chance > 0.5).astype(np.int8)
    found |= {name: value[0] for name, value in replays.own_observed(fit, [draw]).items()}
    return {name: value for name, value in found.items() if value is not None}


def simulate(fit: Fit, draws: list[Sites], rng: np.random.Generator) -> Sites:
    """`observed`, drawn anew under each of `draws`."""
    terms = other_terms(fit)
    if has_comparisons(fit):
        terms.append(comparisons_at(fit, np.flatnonzero(fit.counted)))
    found = {
        term.name: np.array([term.simulate(draw, rng) for draw in draws])
        for term in filter(can_simulate, terms)
    }
    return found | replays.own_predictions(fit, draws)


def replayed_reviews(
    fit: Fit, name: str, draws: list[Sites], most: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, Any] | None:
    """The entity, observation and replays of at `most` so many rows of the stars or opinions.

    None if a user's likelihood has replaced them, and does not replay the same rows.
    """
    built, term = fit.corpus.term(name), fit.stated.term(name)
    rows = rng.permutation(built.rows)[:most]
    if term is not None and can_simulate(term) and term.rows == built.rows:
        term = term.take(rows)
        return term.entity, term.observed(), [term.simulate(draw, rng) for draw in draws]
    given, theirs = built.observed(), replays.own_observed(fit, draws[:1]).get(name)
    if theirs is None or theirs.shape[1:] != given.shape:
        return None
    silent, drawn = 0 * given[rows], replays.own_predictions(fit, draws)[name]  # NaN or 0
    return built.entity[rows], theirs[0, rows] + silent, drawn[:, rows] + silent
