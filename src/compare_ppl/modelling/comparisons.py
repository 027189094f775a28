"""CompareGem's ranking layer (§3.2): each row is a contest between two entities on one aspect."""

from dataclasses import field, replace
from typing import Any, ClassVar, Self

import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from scipy import sparse
from scipy.special import expit

from compare_ppl.arrays import (
    IMPOSSIBLE,
    Array,
    computed_once,
    log_outcomes,
    log_total,
    namespace,
    normalise,
)
from compare_ppl.modelling.fisher import contrasts, order_slopes, strongest
from compare_ppl.modelling.priors import Priors
from compare_ppl.modelling.term import (
    STATIC,
    Hyperparameter,
    Part,
    Root,
    Sites,
    Term,
    learned,
    part,
)
from compare_ppl.outcomes import FIRST_WINS, SECOND_WINS, UNKNOWN

OWNER_SCALE = 1.0
"""The prior standard deviation of the owner's advantage, in log odds."""


class Wording(Part):
    """A source of log evidence whose parameters, the site `words`, the model infers.

    Attributes:
        conjugate: whether they have closed-form updates, as the paper's word distributions do.
    """

    conjugate: ClassVar[bool] = False

    @property
    def features(self) -> int:
        """The length of the parameters' first axis."""
        raise NotImplementedError

    def shape(self, aspects: int) -> tuple[int, ...]:
        """That of the parameters."""
        return self.features, aspects

    def prior(self, aspects: int) -> dist.Distribution:
        raise NotImplementedError

    def log_evidence(self, parameters: Array) -> Array:
        """``[row, aspect, outcome]``."""
        raise NotImplementedError

    def fixed_readings(self) -> list[np.ndarray]:
        """Arrays ``[row, aspect]`` that lean to one outcome whatever the parameters are."""
        return []

    def relabelled(self, parameters: Array, order: np.ndarray, reverse: np.ndarray) -> Array:
        """`parameters` with the aspects in `order`, and the outcomes swapped where `reverse`."""
        raise NotImplementedError

    def take(self, rows: np.ndarray) -> Self:
        raise NotImplementedError

    def for_jax(self, rows: int, *, padded: bool) -> Self:
        raise NotImplementedError


@part
class ComparisonTerm(Term):
    """A row is a sentence, or a tally of votes on one pair. `first` is the one mentioned first.

    Its sites are `aspect_share` (π), `words` and `owner_advantage`, where it needs them. A site
    called `sensitivity`, its own or another part's, takes the place of that field.
    """

    kind = name = "comparison"
    row_fields = ("first", "second", "evidence", "tally", "owner")
    dims: ClassVar = {"aspect_share": ("topic",)}
    shares = ("aspect_share", "aspect_concentration")  # the sites that `fisher_root` leaves out

    first: Array  # [row], entity numbers
    second: Array  # [row]
    evidence: Array  # [row, aspect, outcome]: fixed log evidence; labels are a mask on it
    tally: Array | None  # [row, outcome]: wins that come without text; a tie is half of each
    owner: Array | None  # [row]: +1 where the writer owns `first`, -1 `second`, else 0
    words: Any  # a `Wording`, or None
    sensitivity: Hyperparameter  # v
    aspect_concentration: Hyperparameter  # β
    owner_prior: dist.Distribution | None = None
    weighted: bool = field(default=False, metadata=STATIC)  # set by `for_jax`
    enumerated: bool = field(default=True, metadata=STATIC)  # in `declare`

    @classmethod
    def of(
        cls,
        first: np.ndarray,
        second: np.ndarray,
        evidence: np.ndarray,
        *,
        priors: Priors,
        words: Wording | None = None,
        tally: np.ndarray | None = None,
        owner: np.ndarray | None = None,
        weight: np.ndarray | None = None,
    ) -> Self:
        """Gather the arrays. A `tally` or `owner` of zeros is dropped from the model."""
        return cls(
            first=np.asarray(first, np.int32),
            second=np.asarray(second, np.int32),
            evidence=np.asarray(evidence, np.float32),
            tally=np.asarray(tally, np.float32) if tally is not None and tally.any() else None,
            owner=np.asarray(owner, np.float32) if owner is not None and owner.any() else None,
            words=words if words is not None and words.features else None,
            weight=np.asarray(np.ones(len(first)) if weight is None else weight, np.float32),
            sensitivity=priors.sensitivity,
            aspect_concentration=priors.aspect_concentration,
            owner_prior=priors.owner_advantage,
        )

    @property
    def aspects(self) -> int:
        return int(self.evidence.shape[1])

    def sample(self, sites: Sites) -> Sites:
        """Steps 1 and 2 of the generative process, and the owner's advantage."""
        own = learned(sensitivity=self.sensitivity)
        if self.aspects > 1:
            own |= learned(aspect_concentration=self.aspect_concentration)
            each: Array = own.get("aspect_concentration", self.aspect_concentration)
            own |= learned(aspect_share=dist.Dirichlet(jnp.full(self.aspects, each)))
        if self.words is not None:
            own |= learned(words=self.words.prior(self.aspects))
        if self.owner is not None:
            own |= learned(owner_advantage=self.owner_prior or dist.Normal(0.0, OWNER_SCALE))
        return own

    def at_rest(self) -> Sites:
        """Its sites at zero, and the aspects' shares as the fixed evidence has them."""
        sites: Sites = {}
        if self.aspects > 1:
            share = normalise(self.evidence).sum(axis=2).mean(axis=0)
            sites["aspect_share"] = 0.999 * share + 0.001 / self.aspects
        if self.owner is not None:
            sites["owner_advantage"] = np.float32(0)
        if self.words is not None:
            sites["words"] = np.zeros(self.words.shape(self.aspects), np.float32)
        return sites

    def speaks(self) -> np.ndarray:
        """Whether anything but the scores bears on each row's outcome, under the paper's words.

        The paper's engines sum any other outcome out, where inferring it would only slow them.
        """
        leans = (self.evidence[..., FIRST_WINS] != self.evidence[..., SECOND_WINS]).any(axis=1)
        return leans if self.words is None else leans | (self.words.counts.sum(axis=1) > 0)

    def win_logit(self, sites: Sites) -> Array:
        """Eq. 2: the log odds that `first` wins, before reading, ``[row, aspect]``."""
        lead = sites["score"][self.first] - sites["score"][self.second]
        logit = sites.get("sensitivity", self.sensitivity) * lead
        if self.owner is not None:
            logit = logit + sites["owner_advantage"] * self.owner[:, None]
        return logit

    def text_evidence(self, sites: Sites) -> Array:
        """What the words and the labels say, as log evidence ``[row, aspect, outcome]``."""
        if self.words is None:
            return self.evidence
        return self.evidence + self.words.log_evidence(sites["words"])

    def tally_evidence(self, log_win: Array) -> Array:
        """The log probability of a row's votes under each aspect, ``[row, aspect, 1]``."""
        if self.tally is None:
            return 0.0
        wins, losses = self.tally[:, None, :1], self.tally[:, None, 1:]
        return wins * log_win[..., :1] + losses * log_win[..., 1:]

    def with_shares(self, table: Array, sites: Sites) -> Array:
        """`table` ``[row, aspect, outcome]`` plus each aspect's log share."""
        if self.aspects == 1:
            return table
        return table + namespace(table).log(sites["aspect_share"])[:, None]

    def log_joint(self, sites: Sites) -> Array:
        """Each row's log probability together with each aspect and outcome."""
        log_win = log_outcomes(computed_once(self.win_logit(sites)))
        table = log_win + self.text_evidence(sites) + self.tally_evidence(log_win)
        return self.with_shares(table, sites)

    def log_likelihood(self, sites: Sites) -> Array:
        return log_total(self.log_joint(sites))

    def declare(self, sites: Sites) -> None:
        """Step 4. An `outcome` is `FIRST_WINS` or `SECOND_WINS`."""
        if not self.enumerated or type(self) is not ComparisonTerm:  # whose density may be another
            self.declare_summed(sites)
            return
        log_win = log_outcomes(self.win_logit(sites))
        evidence = self.text_evidence(sites) + self.tally_evidence(log_win)
        # Enumeration multiplies probabilities, so the rest of a tiny one moves to the evidence.
        floored = jnp.maximum(log_win, -30.0)
        evidence = evidence + (log_win - floored)
        with numpyro.plate("sentence", self.rows) as row:
            if self.aspects > 1:
                shares = dist.Categorical(sites["aspect_share"])
                aspect = numpyro.sample("aspect", shares, infer={"enumerate": "parallel"})  # 4a
            else:  # NumPyro cannot enumerate a single value
                aspect = numpyro.sample("aspect", dist.Categorical(jnp.ones(1)), obs=0 * row)
            contest = dist.Categorical(logits=floored[row, aspect])
            outcome = numpyro.sample("outcome", contest, infer={"enumerate": "parallel"})  # 4b
            numpyro.factor("text", (self.weight > 0) * evidence[row, aspect, outcome])  # 4c, 4d
            if self.weighted:  # a weight is a power of the sum, so it cannot go inside it
                extra = (self.weight > 0) * (self.weight - 1)
                numpyro.factor("row_weight", extra * self.log_likelihood(sites))

    def summed(self) -> Self:
        return replace(self, enumerated=False)

    def simulate(self, sites: Sites, rng: np.random.Generator) -> np.ndarray:
        """Replay each row's contest, on an aspect that fits its text: 1 where `first` wins."""
        about = normalise(self.with_shares(self.evidence, sites)).sum(axis=2)
        chance = (about * expit(self.win_logit(sites))).sum(axis=1)
        return (rng.random(self.rows) < chance).astype(np.int8)

    def fisher_root(self, sites: Sites) -> Root:
        """A row is one yes-or-no observation: whether the wording agrees with the order of mention.

        A tally counts as that many labels.
        """
        table, times = self.with_shares(self.text_evidence(sites), sites), np.ones(1, "f4")
        if self.tally is not None:
            times = self.tally.sum(axis=1)
            labelled = np.logaddexp(table[..., :1], table[..., 1:]) + np.array(
                [0, IMPOSSIBLE], "f4"
            )
            table = np.where(times[:, None, None] > 0, labelled, table)
        slope = order_slopes(table, self.win_logit(sites))
        slope *= np.sqrt(np.where(times > 0, times, 1) * self.weight)[:, None]
        score, by_score = sites["score"], sites.get("sensitivity", self.sensitivity) * slope
        root = {"score": contrasts(self.first, self.second, strongest(by_score), len(score))}
        if self.owner is not None:
            root["owner_advantage"] = sparse.csr_array((self.owner * slope.sum(axis=1))[:, None])
        if "sensitivity" in sites:  # it is positive, so its unconstrained form is its logarithm
            root["sensitivity"] = sparse.csr_array(root["score"] @ score.reshape(-1, 1))
        return root

    def take(self, rows: np.ndarray) -> Self:
        return replace(super().take(rows), words=self.words and self.words.take(rows))

    def for_jax(self, *, padded: bool) -> Self:
        term = super().for_jax(padded=padded)
        words = self.words and self.words.for_jax(term.rows, padded=padded)
        return replace(term, words=words, weighted=bool(np.any(self.weight != 1)))


def label_mask(aspect: np.ndarray, outcome: np.ndarray, aspects: int) -> np.ndarray:
    """Log evidence that rules out whatever contradicts a label (§4.3). `UNKNOWN` is no label."""
    wrong_aspect = (aspect[:, None] != np.arange(aspects)) & (aspect != UNKNOWN)[:, None]
    wrong_outcome = (outcome[:, None] != [FIRST_WINS, SECOND_WINS]) & (outcome != UNKNOWN)[:, None]
    return np.float32(IMPOSSIBLE) * (wrong_aspect[:, :, None] | wrong_outcome[:, None, :])
