"""What labels teach about the terms of each aspect."""

import numpy as np

from compare_ppl.language.text import Text
from compare_ppl.readers.aspects.reader import AspectTerms
from compare_ppl.readers.aspects.terms import Terms, presence
from compare_ppl.readers.aspects.widening import SEED

_PRIOR_TEXTS = 2.0  # what the earlier belief about a term is worth
_OPENING = 0.02  # the chance that a new term starts from, and that of an aspect with no term
_ROUNDS = 10


def taught_terms(
    before: AspectTerms, text: Text, is_name: np.ndarray, labels: np.ndarray
) -> AspectTerms:
    """`before`, corrected by `labels`: ``[review of text, aspect]``, NaN where not known.

    Expectation maximisation for the noisy-or: a text's terms share the credit for its aspect.
    """
    known = ~np.isnan(labels).any(axis=1)
    if not (known.any() and labels.size):
        return before
    found = Terms.of(text, before.terms, is_name)
    words = list(dict.fromkeys([*before.terms, *found.words]))
    place = {word: number for number, word in enumerate(words)}
    column = np.array([*(place[word] for word in found.words), -1])[found.of_token]
    review = text.clauses.review[text.clauses.of_token]
    has_term = presence(review, column, (len(labels), len(words)))[known]
    prior = np.zeros((len(words), labels.shape[1]))
    prior[: len(before.terms)] = before.chance
    uses, chance = has_term.sum(axis=0)[:, None], np.maximum(prior, _OPENING)
    for _ in range(_ROUNDS):
        explained = 1 - (1 - _OPENING) * np.exp(has_term @ np.log1p(-chance))
        credit = chance * (has_term.T @ (labels[known] / explained))
        chance = np.minimum((credit + _PRIOR_TEXTS * prior) / (uses + _PRIOR_TEXTS), SEED)
    chance[chance < _OPENING] = 0
    kept = np.flatnonzero(chance.any(axis=1))
    is_seen = (kept < before.seen) | (uses[kept, 0] > 0)
    kept = np.concatenate([kept[is_seen], kept[~is_seen]])
    return AspectTerms([words[n] for n in kept], chance[kept].astype("f4"), int(is_seen.sum()))
