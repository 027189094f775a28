"""What each review says of its product: on the aspects that it mentions, and as a whole.

    reading ~ Normal(baseline + noise × (score + mood × (luck + tilt)), NOISE × noise / √precision)

A review that is silent on an aspect is no evidence of it. *Luck* is how much happier a product's
reviewers were than its overall score leads one to expect. The same people wrote its mentions, so
that mood is in those too, and must not be taken twice as evidence of a better product. *Tilt*
does the same for those who mention an aspect, where they are happier than the product's others.
"""

from dataclasses import replace
from typing import Any, ClassVar, Self

import jax.numpy as jnp
import numpy as np
import numpyro.distributions as dist

from compare_ppl.arrays import Array, namespace
from compare_ppl.modelling.following import level_of
from compare_ppl.modelling.stars import star_surprises
from compare_ppl.modelling.term import Guess, Sites, Term, learned, part
from compare_ppl.readers.evidence import FIRST_ASPECT, STARS, TONE, Reviews

NOISE = 2 / np.sqrt(np.pi)
"""A reading's standard deviation within a product, in the units of the scores. A small lead is then
also the log odds that a review of the leader speaks better of it than a review of the other."""

_LEAST_NOISE = 0.5  # where every review of a product says the same, its score is still finite
_PRIOR_REVIEWS = 8.0
_USUAL_MOOD = 0.4
# The share of the mentioners' happiness that is chance. The rest is taken as the aspect's doing.
_BY_CHANCE = 0.3


def _totals(entity: np.ndarray, values: np.ndarray, entities: int) -> np.ndarray:
    """The sums ``[entity, column]`` of `values` ``[row, column]``."""
    sums = [np.bincount(entity, column, entities) for column in values.T]
    return np.array(sums, np.float32).reshape(-1, entities).T


def within_products(entity: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, int]:
    """`values` less their product's mean, and how many of those residuals are free to vary."""
    count = np.bincount(entity)
    means = np.bincount(entity, values) / np.maximum(count, 1)
    return values - means[entity], len(entity) - int(np.count_nonzero(count))


def in_score_units(entity: np.ndarray, raw: np.ndarray, usual: float) -> np.ndarray:
    """One channel of each review, centred and scaled to about `NOISE`; NaN stays NaN.

    A small file leans on the `usual` standard deviation.
    """
    if not (has := ~np.isnan(raw)).any():
        return raw
    centred = raw - raw[has].mean(dtype=float)
    whole = (np.sum(centred[has] ** 2) + _PRIOR_REVIEWS * usual**2) / (has.sum() + _PRIOR_REVIEWS)
    residual, freedom = within_products(entity[has], centred[has])
    within = (residual @ residual + _PRIOR_REVIEWS * whole) / (freedom + _PRIOR_REVIEWS)
    return centred * NOISE / np.sqrt(max(within, _LEAST_NOISE**2 * whole))


def _readings(reviews: Reviews) -> np.ndarray:
    """``[review, column]``. Beside stars the whole tone would only count the mentions again."""
    tone = np.where(np.isnan(reviews.channels[:, STARS]), reviews.channels[:, TONE], np.nan)
    return np.column_stack([tone, reviews.channels[:, FIRST_ASPECT:]])


def speaking(reviews: Reviews) -> np.ndarray:
    """The reviews that have more than stars."""
    return np.flatnonzero(~np.isnan(_readings(reviews)).all(axis=1))


def _agreement(reviews: Reviews) -> np.ndarray:
    """``[2, aspect]``: the slope of a mention on its review as a whole, and that slope's error."""
    found, signal = [], reviews.signal
    for mention in signal.T[1:]:
        both = ~np.isnan(mention + signal[:, 0])
        (x, _), (y, _) = (
            within_products(reviews.product[both], each[both]) for each in (signal[:, 0], mention)
        )
        prior = _PRIOR_REVIEWS * NOISE**2
        found.append(
            [(x @ y + prior * _USUAL_MOOD) / (x @ x + prior), NOISE / (x @ x + prior) ** 0.5]
        )
    return np.array(found, np.float32).reshape(-1, 2).T


def _tilt(reviews: Reviews, rows: np.ndarray, precision: np.ndarray, entities: int) -> np.ndarray:
    """``[entity, aspect]``, from the `precision` ``[row, aspect]`` of the mentions in `rows`."""
    whole = reviews.signal[:, 0]
    has, surprise = ~np.isnan(whole), np.zeros(len(whole), np.float32)
    surprise[has] = within_products(reviews.product[has], whole[has])[0]
    entity, weight = reviews.product[rows], reviews.weight[rows, None] * precision
    total = _totals(entity, weight * surprise[rows, None], entities)
    return _BY_CHANCE * total / np.maximum(_totals(entity, weight, entities), 1)


@part
class OpinionTerm(Term):
    """A row is a review. Column 0 is its whole tone, if it has no stars, and the rest are aspects.

    The sites are `baseline`, an average product's mean reading, `noise`, and each aspect's `mood`.

    Attributes:
        value: ``[row, column]``, 0 where the review is silent.
        precision: ``[row, column]``: how much is said there, and how surely; 0 for silence.
        readings: ``[row, column]``: how many readings `value` is the mean of.
        scatter: ``[row, column]``: their squares around that mean, times their precisions.
        agreement: as from `_agreement`: what the reviews of one product show of `mood`.
        star_counts: ``[entity, level]``, if there are stars.
        tones: ``[entity, 2]``: the number and the sum of the whole tones in column 0.
        tilt: ``[entity, aspect]``.
    """

    kind = name = "opinions"
    version = 2
    row_fields = ("entity", "value", "precision", "readings", "scatter")
    dims: ClassVar = {
        "baseline": ("topic",),
        "noise": ("topic",),
        "mood": ("named_aspect",),
        "opinions": ("opinions_row", "topic"),
    }
    by_entity = True

    entity: Array
    value: Array
    precision: Array
    readings: Array | None = None
    scatter: Array | None = None
    agreement: Array | None = None
    star_counts: Array | None = None
    tones: Array | None = None
    tilt: Array | None = None

    @classmethod
    def of(cls, reviews: Reviews, entities: int, star_counts: np.ndarray | None) -> Self:
        """Reviews with nothing but stars get no row."""
        rows = speaking(reviews)
        entity, value, weight = (
            reviews.product[rows],
            _readings(reviews)[rows],
            reviews.weight[rows],
        )
        precision = np.column_stack([np.ones(len(rows), "f4"), reviews.precision[rows]])
        precision, value = precision * ~np.isnan(value), np.nan_to_num(value)
        tones = weight[:, None] * np.column_stack([precision[:, 0], value[:, 0]])
        return cls(
            entity.astype("i4"),
            value.astype("f4"),
            precision.astype("f4"),
            agreement=_agreement(reviews) if value.shape[1] > 1 else None,
            star_counts=star_counts,
            tones=_totals(entity, tones, entities),
            tilt=_tilt(reviews, rows, precision[:, 1:], entities),
            weight=weight.astype("f4"),
        )

    @classmethod
    def from_state(cls, state: dict[str, Any], version: int) -> Self:
        """Version 1 had a column for the stars, and a fixed covariance for each set of columns."""
        if version == 1:
            has = np.diagonal(state["whitening"], axis1=1, axis2=2)[state["pattern"], TONE:] > 0
            value = state["value"][:, TONE:]
            return cls(state["entity"], value, has.astype("f4"), weight=state["weight"])
        return cls(**state)

    def sample(self, sites: Sites) -> Sites:
        columns = jnp.zeros(self.value.shape[1])
        return learned(
            baseline=dist.Normal(columns, 1.0).to_event(1),
            noise=dist.TruncatedNormal(columns + 1, 0.3, low=_LEAST_NOISE).to_event(1),
            mood=None if self.agreement is None else dist.Normal(*self.agreement).to_event(1),
        )

    def luck(self, sites: Sites) -> Array:
        """The mean surprise of each product's stars and whole tones, in the units of the scores."""
        assert self.tones is not None
        count, total = self.tones.T
        total = (total - count * sites["baseline"][0]) / sites["noise"][0]
        total = total - count * level_of(sites)[:, 0]
        if self.star_counts is not None and "star_shares" in sites:
            total = total + NOISE * (self.star_counts * star_surprises(sites)).sum(axis=1)
            count = count + self.star_counts.sum(axis=1)
        return total / namespace(total).maximum(count, 1)

    def moments(self, sites: Sites) -> tuple[Array, Array]:
        """The mean ``[row, column]`` of each reading, and each column's standard deviation."""
        level = level_of(sites)
        xp = namespace(level)
        if self.agreement is not None:
            aspects = level[:, 1:] + sites["mood"] * (self.luck(sites)[:, None] + self.tilt)
            level = xp.concatenate([level[:, :1], aspects], axis=1)
        noise = sites.get("noise", np.float32(1))
        return (sites["baseline"] + noise * level)[self.entity], np.float32(NOISE) * noise

    def log_likelihood(self, sites: Sites) -> Array:
        mean, spread = self.moments(sites)
        xp, squares = namespace(mean), self.precision * (self.value - mean) ** 2
        if self.readings is not None:
            return -(self.readings * xp.log(spread) + (squares + self.scatter) / spread**2 / 2).sum(
                1
            )
        said = self.precision > 0
        height = xp.log(xp.where(said, self.precision / (2 * np.pi * spread**2), 1))
        return (height - squares / spread**2).sum(axis=1) / 2

    def start(self) -> dict[str, Guess]:
        readings = self.weight @ (self.precision > 0) + _PRIOR_REVIEWS
        guesses = {"noise": Guess(np.full(len(readings), np.log(0.5)), np.sqrt(2 / readings))}
        return guesses if self.agreement is None else guesses | {"mood": Guess(*self.agreement)}

    def observed(self) -> np.ndarray:
        """``[row, column]``, NaN where the review is silent."""
        return np.where(self.precision > 0, self.value, np.nan)

    def simulate(self, sites: Sites, rng: np.random.Generator) -> np.ndarray:
        mean, spread = self.moments(sites)
        error = spread / np.sqrt(np.where(self.precision > 0, self.precision, np.nan))
        return mean + error * rng.standard_normal(mean.shape, np.float32)

    def merged(self) -> Self:
        """A row for each product. That changes the density by a constant only."""
        entities, weight = int(self.entity.max()) + 1, self.weight[:, None]
        weighted = weight * self.precision
        precision = _totals(self.entity, weighted, entities)
        mean = _totals(self.entity, weighted * self.value, entities) / np.maximum(precision, 1e-9)
        return replace(
            self,
            entity=np.arange(entities, dtype="i4"),
            value=mean,
            precision=precision,
            readings=_totals(self.entity, weight * (self.precision > 0), entities),
            scatter=_totals(
                self.entity, weighted * (self.value - mean[self.entity]) ** 2, entities
            ),
            weight=np.ones(entities, np.float32),
        )
