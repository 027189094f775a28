"""The default evidence of a comparison's outcome: a reading, and its comparing words' meanings."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import numpyro.distributions as dist
from scipy.special import expit

from compare_ppl.arrays import Array, computed_once, exchangeable, log_outcomes, namespace
from compare_ppl.modelling.comparisons import ComparisonTerm, Wording
from compare_ppl.modelling.fisher import order_slopes
from compare_ppl.modelling.term import Sites, part
from compare_ppl.outcomes import FIRST_WINS, SECOND_WINS, owner_rate, owner_rate_gradient
from compare_ppl.sparse import SparseMatrix, pad, padded_size

_MEANING_CORRELATION = 0.8


@part
class CueModel(Wording):
    """The default, discriminative evidence: how likely each place is to hold the winner.

    A writer picks a wording, and puts the winner first with probability σ(logit). The logit is
    a reading made beforehand, plus what the corpus shows of each comparing word's meaning. The
    parameters are those meanings, ``[cue word, aspect]``, in units of their prior scale.

    An owner does not choose the order of mention in that way: "much quieter than my old X" has
    the own product first, win or lose. There the evidence is the probability of the wording
    among all owners' wordings, given the outcome. By Bayes' rule that divides by `owner_rate`.
    """

    kind = "cue_model"

    cues: Any  # [sentence, cue word]: signed towards the mention it is said of, times the scale
    logit: Array  # [sentence, aspect]
    owner: Array | None = None  # as for `owner_rate`

    @property
    def features(self) -> int:
        return int(self.cues.shape[1])

    @staticmethod
    def correlation(aspects: int) -> np.ndarray:
        """A word mostly means the same on every aspect."""
        return exchangeable(aspects, _MEANING_CORRELATION)

    def prior(self, aspects: int) -> dist.Distribution:
        root = np.linalg.cholesky(self.correlation(aspects))
        return dist.MultivariateNormal(scale_tril=root).expand((self.features,)).to_event(1)

    def adapted_logit(self, parameters: Array) -> Array:
        """The reading under the meanings `parameters`, ``[sentence, aspect]``."""
        return computed_once(self.logit + self.cues @ parameters)

    def log_evidence(self, parameters: Array) -> Array:
        logit = self.adapted_logit(parameters)
        if self.owner is None:
            return log_outcomes(logit)
        side = namespace(self.owner).sign(self.owner)
        return log_outcomes(logit) - log_outcomes(side * owner_rate(logit, self.owner))

    def gradient(self, parameters: Array, responsibility: Array, weight: Array) -> np.ndarray:
        """Of the log likelihood by the meanings, given each row's `responsibility` and `weight`."""
        logit, first = self.adapted_logit(parameters), responsibility[..., FIRST_WINS]
        aspect = first + responsibility[..., SECOND_WINS]
        pull = weight[:, None] * (first - aspect * expit(logit))
        if self.owner is not None:
            side, rate = np.sign(self.owner), owner_rate(logit, self.owner)
            by_rate = np.sum(weight @ (side * (first - aspect * expit(side * rate))))
            pull -= by_rate * owner_rate_gradient(logit, self.owner, rate)
        return self.cues.T @ pull

    def information(self, term: ComparisonTerm, sites: Sites) -> np.ndarray:
        """Fisher's, about each meaning given all else, ``[cue word, aspect]``."""
        table = term.with_shares(term.evidence + log_outcomes(term.win_logit(sites)), sites)
        slope = order_slopes(table, self.adapted_logit(sites["words"]))
        return self.cues.power(2).T @ (term.weight[:, None] * slope**2)

    def fixed_readings(self) -> list[np.ndarray]:
        return [self.logit] if self.owner is None else [self.logit, self.owner]

    def relabelled(self, parameters: Array, order: np.ndarray, reverse: np.ndarray) -> Array:
        return np.where(reverse, -parameters[..., order], parameters[..., order])

    def take(self, rows: np.ndarray) -> Self:
        """The owners' rate is then that of `rows`, so they should be many and not hand-picked."""
        owner = None if self.owner is None else self.owner[rows]
        return replace(self, cues=self.cues[rows], logit=self.logit[rows], owner=owner)

    def for_jax(self, rows: int, *, padded: bool) -> Self:
        features = padded_size(self.features, 64) if padded else self.features
        cues = SparseMatrix.from_scipy(self.cues, (rows, features))
        owner = None if self.owner is None else pad(self.owner, rows)
        return replace(self, cues=cues, logit=pad(self.logit, rows), owner=owner)
