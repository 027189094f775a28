"""What each review says of its product, overall and on every aspect, given its stars.

An opinion is a contest between the product and what the writer expected. The reader sums over each
clause's aspect and outcome, and leaves one number per review and aspect, its *voice*. A review's
voices and stars are jointly Gaussian, and correlated because they share the writer's mood. The
stars have a term of their own, so this one is the voices' density given the stars.
"""

from dataclasses import field, replace
from typing import ClassVar, Self

import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
import pandas as pd

from compare_ppl.arrays import Array, namespace
from compare_ppl.modelling.stars import log_chances
from compare_ppl.modelling.term import STATIC, Guess, Sites, Term, learned, part
from compare_ppl.readers.evidence import FIRST_ASPECT, STARS, TONE

NOISE = 2 / np.sqrt(np.pi)
"""A voice's standard deviation within a product. A small lead in score is then also the log odds
that a review of the leader speaks better of it than a review of the other does."""

_USUAL_BIAS = 0.12
_PRIOR_REVIEWS = 8.0
_LEAST_EIGENVALUE = 0.12  # of the correlations, so that no contrast of channels is taken as exact


@part
class OpinionTerm(Term):
    """A row is a review.

    The site `baseline` is each voice's mean for an average product. Stars define the overall
    score. Where only some reviews have them, the others' tone follows it by `tone_gain`, and a
    product's text may read kinder or harsher than its stars, by `tone_bias` × `tone_bias_spread`.

    Attributes:
        value: ``[row, channel]``, with 0 for a channel that the review lacks.
        pattern: which of the `whitening` matrices suits the channels that it has.
        whitening: ``[pattern, channel, channel]``: turns errors into independent standard normals.
        star_values: each level of the stars term in the units of `value`, if there is that term.
        has_bias: whether there are both stars and tones.
    """

    kind = name = "opinions"
    row_fields = ("entity", "value", "pattern")
    dims: ClassVar = {"baseline": ("topic",), "tone_bias": ("entity",)}
    by_entity = True

    entity: Array
    value: Array
    pattern: Array
    whitening: Array
    star_values: Array | None
    has_bias: bool = field(metadata=STATIC)

    @classmethod
    def of(
        cls,
        entity: np.ndarray,
        channels: np.ndarray,
        covariance: np.ndarray,
        star_values: np.ndarray | None,
    ) -> Self:
        """`channels` is from `in_score_units`. Reviews with nothing but stars get no row."""
        rows = speaking(channels)
        has = ~np.isnan(channels[rows])
        pattern = pd.DataFrame(has).groupby(list(range(has.shape[1]))).ngroup().to_numpy()
        patterns = has[np.unique(pattern, return_index=True)[1]]
        whitening = np.zeros((len(patterns), *covariance.shape), np.float32)
        for matrix, present in zip(whitening, patterns, strict=True):
            block = np.ix_(present, present)
            matrix[block] = np.linalg.inv(np.linalg.cholesky(covariance[block]))
        whitening[:, STARS] = 0  # that row is the stars' own density
        return cls(
            entity[rows].astype("i4"),
            np.nan_to_num(channels[rows]).astype("f4"),
            pattern.astype("i4"),
            whitening,
            None if star_values is None else star_values.astype("f4"),
            has_bias=star_values is not None and bool(has[:, TONE].any()),
            weight=np.ones(len(rows), np.float32),
        )

    def sample(self, sites: Sites) -> Sites:
        entities, columns = sites["score"].shape
        own = learned(baseline=dist.Normal(jnp.zeros(columns), 1.0).to_event(1))
        if self.has_bias:
            own |= learned(
                tone_gain=dist.Normal(1.0, 0.3),
                tone_bias_spread=dist.LogNormal(np.log(_USUAL_BIAS), 0.6),
            )
            with numpyro.plate("entity", entities):
                own |= learned(tone_bias=dist.Normal(0.0, 1.0))
        return own

    def expected(self, sites: Sites) -> Array:
        """Each channel's mean, ``[entity, channel]``."""
        score = sites["score"]
        xp, stars = namespace(score), 0 * score[:, :1]
        if self.star_values is not None:
            stars = xp.exp(log_chances(sites)) @ self.star_values[:, None]
        if self.has_bias:
            bias = sites["tone_bias_spread"] * sites["tone_bias"][:, None]
            score = xp.concatenate([sites["tone_gain"] * score[:, :1] + bias, score[:, 1:]], axis=1)
        return xp.concatenate([stars, score + sites["baseline"]], axis=1)

    def log_likelihood(self, sites: Sites) -> Array:
        error = self.value - self.expected(sites)[self.entity]
        xp = namespace(error)
        standard = xp.einsum("rij,rj->ri", self.whitening[self.pattern], error)
        diagonal = xp.diagonal(self.whitening, axis1=1, axis2=2)
        constant = xp.log(xp.where(diagonal > 0, diagonal / np.sqrt(2 * np.pi), 1)).sum(axis=1)
        return constant[self.pattern] - (standard**2).sum(axis=1) / 2

    def start(self) -> dict[str, Guess]:
        return {
            "tone_gain": Guess(np.ones(()), np.full((), 0.05)),
            "tone_bias_spread": Guess(np.log(_USUAL_BIAS), np.full((), 0.1)),
        }

    def _mean_voice(self, value: np.ndarray) -> np.ndarray:
        present = np.diagonal(self.whitening, axis1=1, axis2=2)[self.pattern] > 0
        return ((value * present).sum(axis=1) / present.sum(axis=1)).astype(np.float32)

    def observed(self) -> np.ndarray:
        """The mean of each review's voices."""
        return self._mean_voice(self.value)

    def simulate(self, sites: Sites, rng: np.random.Generator) -> np.ndarray:
        value = np.array(self.expected(sites)[self.entity])
        of_stars = self.whitening[self.pattern, :, STARS] * (self.value - value)[:, [STARS]]
        colouring = np.linalg.pinv(self.whitening[:, :, TONE:])[self.pattern]
        noise = rng.standard_normal(value.shape) - of_stars
        value[:, TONE:] += np.einsum("rij,rj->ri", colouring, noise)
        return self._mean_voice(value)

    def for_jax(self, *, padded: bool) -> Self:
        """For the engines, a product's reviews with the same channels are one row, their mean.

        That changes the density by a constant only.
        """
        term = self
        if padded:
            key = self.entity.astype(np.int64) * len(self.whitening) + self.pattern
            _, one, merged = np.unique(key, return_index=True, return_inverse=True)
            weight = np.bincount(merged, self.weight)
            means = [np.bincount(merged, self.weight * each) / weight for each in self.value.T]
            term = replace(
                self.take(one), value=np.array(means, "f4").T, weight=weight.astype("f4")
            )
        return Term.for_jax(term, padded=padded)


def overall_and_aspects(channels: np.ndarray) -> np.ndarray:
    """``[review, column]``: each review's own noisy reading of its product's scores."""
    overall = np.where(np.isnan(channels[:, STARS]), channels[:, TONE], channels[:, STARS])
    return np.column_stack([overall, channels[:, FIRST_ASPECT:]])


def speaking(channels: np.ndarray) -> np.ndarray:
    """The reviews that have more than stars."""
    return np.flatnonzero(~np.isnan(channels[:, TONE:]).all(axis=1))


def noise_covariance(entity: np.ndarray, channels: np.ndarray) -> np.ndarray:
    """The channels' covariance among reviews of one product, which is a point estimate.

    Where products have few reviews it leans on the covariance among all reviews, and where the
    file has few, on `NOISE` and a correlation of a half.
    """
    has = ~np.isnan(channels)
    together = has.T.astype(np.float32) @ has
    usual = NOISE**2 * (np.eye(len(together)) + 1) / 2
    for group in (0 * entity, entity):
        groups = pd.DataFrame(channels).groupby(group)
        residual = np.nan_to_num(channels - groups.transform("mean").to_numpy())
        spent = has / np.maximum(groups.transform("count").to_numpy(), 1)
        freedom = together - np.minimum(spent.T @ has, has.T @ spent)
        usual = (residual.T @ residual + _PRIOR_REVIEWS * usual) / (freedom + _PRIOR_REVIEWS)
    size = np.sqrt(np.diag(usual))
    values, vectors = np.linalg.eigh(usual / np.outer(size, size))
    return (vectors * np.maximum(values, _LEAST_EIGENVALUE)) @ vectors.T * np.outer(size, size)


def in_score_units(entity: np.ndarray, raw: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Channels `raw` ``[review, channel]``, centred and scaled to `NOISE`; NaN stays NaN.

    `usual` is each one's usual standard deviation, on which a small file leans.
    """
    count = np.count_nonzero(~np.isnan(raw), axis=0)
    centred = raw - np.nansum(raw, axis=0, dtype=float) / np.maximum(count, 1)
    squares = np.nansum(centred**2, axis=0) + _PRIOR_REVIEWS * usual**2
    centred *= NOISE / np.sqrt(squares / (count + _PRIOR_REVIEWS))
    within = np.sqrt(np.diag(noise_covariance(entity, centred))) / NOISE
    return (centred / np.maximum(within, 0.5)).astype(np.float32)
