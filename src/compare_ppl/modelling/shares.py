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

_BIAS = 0.15  # the prior's spread of the log of a taught reader's count over the true one
_UNEVENNESS = 0.7  # the spread of that between products, for each unit of 1 - F1
_GRID = np.linspace(-8, 8, 41)  # in standard deviations of a share's log odds


@dataclass(frozen=True, eq=False)
class Shares:
    """Counts of reviews, out of those that could be read. Index it as you would an array.

    Attributes:
        count: usually ``[entity, column]``, a column being a point, or one side of an aspect.
        reviews: of the same shape, as are the next two.
        own_error: the variance that misreading adds to one entity's log odds, if it is known.
        shared_error: the same, for misreading that moves all entities in a column alike.
    """

    count: np.ndarray
    reviews: np.ndarray
    own_error: np.ndarray
    shared_error: np.ndarray

    @classmethod
    def of(cls, count: np.ndarray, reviews: np.ndarray) -> Self:
        """`reviews` is ``[entity]``, or of the shape of `count`. Either may hold fractions."""
        count, reviews = np.asarray(count, float), np.asarray(reviews, float)
        reviews = reviews.reshape(reviews.shape + (1,) * (count.ndim - reviews.ndim))
        return cls(*np.broadcast_arrays(count, reviews, 0.0, 0.0))

    def __getitem__(self, index: Any) -> Self:
        return type(self)(*(values[index] for values in vars(self).values()))

    def corrected(self, labelled: np.ndarray, found: np.ndarray, both: np.ndarray) -> Self:
        """Allow for the reader's errors, given an audit's three counts for each column.

        The counts are scaled by precision over recall, as far as that clearly differs from 1.
        """
        wrong = labelled + found - 2 * both + 2 * JEFFREYS
        labelled, found = labelled + JEFFREYS, found + JEFFREYS
        shared = wrong / (labelled * found)  # the variance of the log of their ratio
        ratio = (labelled / found) ** (_BIAS**2 / (_BIAS**2 + shared))
        own = (_UNEVENNESS * wrong / (labelled + found)) ** 2
        count = np.minimum(ratio * self.count, self.reviews)
        return type(self)(*np.broadcast_arrays(count, self.reviews, own, shared))

    def _worth(self, shared: bool) -> np.ndarray:
        """How much of a rightly read review each is worth, to give a share its whole variance."""
        share = (self.count + JEFFREYS) / (self.reviews + 2 * JEFFREYS)
        error = self.own_error + shared * self.shared_error
        return 1 / (1 + error * self.reviews * share * (1 - share))

    def model(self) -> None:
        """The term in NumPyro, with the sites `share` and `count`."""
        share = numpyro.sample("share", dist.Beta(JEFFREYS, JEFFREYS).expand(self.count.shape))
        counted = dist.Binomial(self.reviews, share, validate_args=False)  # allows fractions
        with numpyro.handlers.scale(scale=self._worth(shared=True)):
            numpyro.sample("count", counted, obs=self.count)

    @property
    def share(self) -> np.ndarray:
        """The count over the reviews; NaN where there are none."""
        return self.count / np.where(self.reviews > 0, self.reviews, np.nan)

    @property
    def concentrations(self) -> tuple[np.ndarray, np.ndarray]:
        """The two parameters of each share's posterior, which is a Beta distribution."""
        return self._beta(self._worth(shared=True))

    def _beta(self, worth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return worth * self.count + JEFFREYS, worth * (self.reviews - self.count) + JEFFREYS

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
        summed = self.count, self.reviews, self.count**2 * self.own_error
        count, reviews, error = (np.maximum(values.sum(axis=0) - values, 0) for values in summed)
        own_error = error / np.maximum(count**2, 1)
        return type(self)(np.minimum(count, reviews), reviews, own_error, self.shared_error)

    def exceeds(self, other: "Shares") -> np.ndarray:
        """The probability that each share is above `other`'s, to 0.001. Their shapes broadcast.

        The two are taken to be of one column, so that their `shared_error` cancels. It is a
        quadrature of about 15 µs a pair: index a very large table first.
        """
        betas = [shares._beta(shares._worth(shared=False)) for shares in (self, other)]
        both = np.array(np.broadcast_arrays(*betas[0], *betas[1]))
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
    shares = {side: Shares.of(total(evidence.sides == side), read) for side in (1, -1)}
    if audit := evidence.opinion_reader and evidence.opinion_reader.audit:
        for place, (side, plain) in enumerate(shares.items()):
            both = vars(plain.corrected(*audit.counts[..., place])).values(), vars(plain).values()
            shares[side] = Shares(*np.where(audit.checked[:, place], *map(list, both)))
    return shares
