"""Votes: comparisons with no text, merged into one tally for each pair and aspect."""

import numpy as np

from compare_ppl.modelling.comparisons import ComparisonTerm, label_mask
from compare_ppl.modelling.priors import Priors
from compare_ppl.outcomes import UNKNOWN


def vote_term(
    first: np.ndarray,
    second: np.ndarray,
    aspect: np.ndarray,
    wins: np.ndarray,
    counts: np.ndarray,
    aspects: int,
    priors: Priors,
) -> tuple[ComparisonTerm, np.ndarray]:
    """The term, and the row of it that holds each vote.

    `wins` is ``[vote, outcome]``, and each vote was cast `counts` times.
    """
    pair = first.astype(np.int64) * (second.max() + 1) + second
    key = (pair * (aspects + 1) + aspect + 1) * 2 + wins.any(axis=1)
    alone = (aspect == UNKNOWN) & (aspects > 1)  # each of these has a hidden aspect of its own
    key = np.where(alone, -1 - np.arange(len(key)), key)
    _, one, row_of = np.unique(key, return_index=True, return_inverse=True)
    mask = label_mask(aspect[one], np.full(len(one), UNKNOWN), aspects)
    merged, weight = np.where(alone, 1, counts), np.where(alone, counts, 1)[one]
    tally = np.stack([np.bincount(row_of, merged * side) for side in wins.T], axis=1)
    term = ComparisonTerm.of(
        first[one], second[one], mask, priors=priors, tally=tally, weight=weight
    )
    return term, row_of
