"""The share of a product's reviews that say a thing, such as "delivery was late".

Shares are a term of their own, with no site in common with the scores. `Shares.model` declares
it. The prior is conjugate, so everything else here is that model's posterior, with no fit.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import numpyro
import numpyro.distributions as dist
import pandas as pd
from scipy import special

from compare_ppl.readers.evidence import Evidence

JEFFREYS = 0.5
"""Both concentrations of the prior. Its intervals cover well even for counts of 0 or 1."""

_GRID = np.linspace(-8, 8, 41)  # in standard deviations of a share's log odds


@dataclass(frozen=True, eq=False)
class Shares:
    """Counts of reviews, out of those that could be read. Index it as you would an array.

    Attributes:
        count: usually ``[entity, column]``, a column being a point, or one side of an aspect.
        reviews: of the same shape.
    """

    count: np.ndarray
    reviews: np.ndarray

    @classmethod
    def of(cls, count: np.ndarray, reviews: np.ndarray) -> Self:
        """`reviews` is ``[entity]``, or of the shape of `count`. Either may hold fractions."""
        count, reviews = np.asarray(count, float), np.asarray(reviews, float)
        reviews = reviews.reshape(reviews.shape + (1,) * (count.ndim - reviews.ndim))
        return cls(count, np.broadcast_to(reviews, count.shape))

    def __getitem__(self, index: Any) -> Self:
        return type(self)(self.count[index], self.reviews[index])

    def model(self) -> None:
        """The term in NumPyro, with the sites `share` and `count`."""
        prior = dist.Beta(JEFFREYS, JEFFREYS).expand(self.count.shape).to_event()
        share = numpyro.sample("share", prior)
        counted = dist.Binomial(self.reviews, share, validate_args=False)  # allows fractions
        numpyro.sample("count", counted.to_event(), obs=self.count)

    @property
    def share(self) -> np.ndarray:
        """The count over the reviews; NaN where there are none."""
        return self.count / np.where(self.reviews > 0, self.reviews, np.nan)

    @property
    def concentrations(self) -> tuple[np.ndarray, np.ndarray]:
        """The two parameters of each share's posterior, which is a Beta distribution."""
        return self.count + JEFFREYS, self.reviews - self.count + JEFFREYS

    def interval(self, mass: float = 0.95) -> tuple[np.ndarray, np.ndarray]:
        """The central interval, stretched to hold `share` where that is 0 or 1."""
        yes, no = self.concentrations
        which, distinct = pd.factorize(np.ravel(yes + 1j * no))  # small counts repeat a lot
        tails = np.array([[1 - mass], [1 + mass]]) / 2
        ends = special.betaincinv(distinct.real, distinct.imag, tails)
        low, high = ends[:, which].reshape(2, *np.shape(yes))
        return np.minimum(low, self.share), np.maximum(high, self.share)

    def rivals(self) -> Self:
        """For each entity, all the other entities' reviews together."""
        count, reviews = (values.sum(axis=0) - values for values in (self.count, self.reviews))
        return type(self)(count.clip(0, reviews), reviews)

    def exceeds(self, other: "Shares") -> np.ndarray:
        """The probability that each share is above `other`'s, to 0.001. Their shapes broadcast.

        It is a quadrature of about 15 µs a pair: index a very large table first.
        """
        both = np.array(np.broadcast_arrays(*self.concentrations, *other.concentrations))
        variance = special.polygamma(1, both)
        own, others = variance[:2].sum(axis=0), variance[2:].sum(axis=0)
        yes, no, *wider = np.where(own <= others, both, both[[2, 3, 0, 1]])
        centre, spread = special.digamma(yes) - special.digamma(no), np.minimum(own, others) ** 0.5
        scale, total, above = special.betaln(yes, no), 0.0, 0.0
        for step in _GRID:
            odds = centre + step * spread
            density = np.exp(yes * odds + (yes + no) * special.log_expit(-odds) - scale)
            total += density
            above += density * special.betainc(*wider, special.expit(odds))
        return np.where(own <= others, above / total, 1 - above / total)

    def columns(self, name: str = "share") -> dict[str, np.ndarray]:
        """`name`, `name_low` and `name_high`, flattened for a table."""
        low, high = self.interval()
        return {name: self.share.ravel(), f"{name}_low": low.ravel(), f"{name}_high": high.ravel()}


def aspect_shares(evidence: Evidence) -> dict[int, Shares]:
    """The shares of praise (1) and of complaint (-1), each ``[entity, 1 + aspect]``."""
    reviews, entities = evidence.reviews, len(evidence.entities)

    def total(marks: np.ndarray) -> np.ndarray:
        sums = [np.bincount(reviews.product[m], reviews.weight[m], entities) for m in marks.T]
        return np.transpose(sums)

    read = total(evidence.readable)
    return {side: Shares.of(total(evidence.sides == side), read) for side in (1, -1)}
