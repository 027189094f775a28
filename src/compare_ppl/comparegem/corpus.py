"""What the model is given: comparisons as arrays, and its hyperparameters."""

import math
from dataclasses import dataclass, field, fields, replace
from typing import Self

import jax
import numpy as np

from compare_ppl.arrays import IMPOSSIBLE, Array, exchangeable
from compare_ppl.comparegem.evidence import CueModel, WordModel
from compare_ppl.errors import InputError
from compare_ppl.outcomes import UNKNOWN
from compare_ppl.sparse import pad, padded_size

OWNER_SCALE = 1.0
"""The prior standard deviation of the owner's advantage, in log odds."""


@dataclass(frozen=True, kw_only=True)
class Priors:
    """CompareGem's hyperparameters.

    Attributes:
        score_scale: σ, the prior standard deviation of a score.
        sensitivity: v of eq. 2. Only v·σ matters; 0 switches the ranking off (§6.2).
        aspect_correlation: prior correlation of one entity's scores on two aspects. Above 0,
            thin aspects borrow from the others. The paper has 0.
        aspect_concentration: β, of the Dirichlet prior on the aspects' shares.
        word_concentration: α, of the Dirichlet prior on the word distributions.
        background_share: γ, the share of words that say nothing of the outcome.
        levels: n, the number of discrete scores of the ``gibbs`` engine.
    """

    score_scale: float = 1.0
    sensitivity: float = 1.0
    aspect_correlation: float = 0.6
    aspect_concentration: float = 1.0
    word_concentration: float = 1.0
    background_share: float = 0.3
    levels: int = 21

    def __post_init__(self) -> None:
        for name, value in ((f.name, getattr(self, f.name)) for f in fields(self)):
            if name in ("aspect_correlation", "background_share"):
                valid, wanted = 0 <= value < 1, "at least 0 and below 1"
            elif name == "levels":
                valid, wanted = isinstance(value, int) and value >= 2, "a whole number from 2"
            elif name == "sensitivity":
                valid, wanted = 0 <= value < math.inf, "0 or more"
            else:
                valid, wanted = 0 < value < math.inf, "above 0"
            if not valid:
                raise InputError(f"The prior {name} is {value}; it must be {wanted}.")


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Corpus:
    """Comparisons as arrays, with the priors on them. `first` is the one mentioned first.

    A row is a sentence, or a tally of votes and ties on one pair. Built by `Corpus.of`, it holds
    NumPy arrays; `for_jax` readies it for the NumPyro model.
    """

    first: Array  # [row], entity numbers
    second: Array  # [row]
    evidence: Array  # [row, aspect, outcome]: fixed log evidence; labels are a mask on it
    tally: Array | None  # [row, outcome]: wins that come without text; a tie is half of each
    owner: Array | None  # [row]: +1 where the writer owns `first`, -1 `second`, else 0
    words: WordModel | CueModel | None
    present: Array  # [row]: 1, or 0 for padding
    score_covariance: Array  # [aspect, aspect], of one entity's scores
    sensitivity: float
    aspect_concentration: float
    entities: int = field(metadata={"static": True})

    @classmethod
    def of(
        cls,
        first: np.ndarray,
        second: np.ndarray,
        evidence: np.ndarray,
        *,
        entities: int,
        priors: Priors,
        words: WordModel | CueModel | None = None,
        tally: np.ndarray | None = None,
        owner: np.ndarray | None = None,
    ) -> Self:
        """Gather the arrays. A `tally` or `owner` of zeros is dropped from the model."""
        correlation = exchangeable(evidence.shape[1], priors.aspect_correlation)
        return cls(
            first=np.asarray(first, np.int32),
            second=np.asarray(second, np.int32),
            evidence=np.asarray(evidence, np.float32),
            tally=np.asarray(tally, np.float32) if tally is not None and tally.any() else None,
            owner=np.asarray(owner, np.float32) if owner is not None and owner.any() else None,
            words=words if words is not None and words.features else None,
            present=np.ones(len(first), np.float32),
            score_covariance=priors.score_scale**2 * correlation,
            sensitivity=float(priors.sensitivity),
            aspect_concentration=float(priors.aspect_concentration),
            entities=entities,
        )

    @property
    def rows(self) -> int:
        return len(self.first)

    @property
    def aspects(self) -> int:
        return int(self.evidence.shape[1])

    def for_jax(self, *, padded: bool = False) -> Self:
        """The corpus as JAX arrays, if `padded` at sizes that similar corpora share.

        Padding adds rows that count for nothing, and entities and features that no row names.
        """
        rows = padded_size(self.rows, 128) if padded else self.rows
        by_row = {
            name: pad(value, rows)
            for name in ("first", "second", "evidence", "tally", "owner", "present")
            if (value := getattr(self, name)) is not None
        }
        corpus = replace(
            self,
            words=self.words and self.words.for_jax(rows, padded=padded),
            entities=padded_size(self.entities, 16) if padded else self.entities,
            **by_row,  # type: ignore[arg-type]
        )
        return jax.device_put(corpus)


def label_mask(aspect: np.ndarray, outcome: np.ndarray, aspects: int) -> np.ndarray:
    """Log evidence that rules out whatever contradicts a label (§4.3). `UNKNOWN` is no label."""
    wrong_aspect = (aspect[:, None] != np.arange(aspects)) & (aspect != UNKNOWN)[:, None]
    wrong_outcome = (outcome[:, None] != np.arange(2)) & (outcome != UNKNOWN)[:, None]
    return np.float32(IMPOSSIBLE) * (wrong_aspect[:, :, None] | wrong_outcome[:, None, :])
