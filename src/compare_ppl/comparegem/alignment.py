"""Undoing the swaps that the model cannot see, so that chains can be compared and averaged.

Two aspects can trade places where no label or fixed evidence tells them apart. So can "better"
and "worse", with the scores reversed. Chains that differ in only those ways have the same answer,
yet R-hat would say that they disagree, and their average would be nothing.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from compare_ppl.arrays import IMPOSSIBLE, normalise
from compare_ppl.inference.posterior import complete_draws
from compare_ppl.modelling.corpus import Corpus
from compare_ppl.modelling.term import Sites
from compare_ppl.outcomes import FIRST_WINS, SECOND_WINS

_DRAWS_COMPARED = 16


class Symmetries(NamedTuple):
    """The changes that leave a corpus's posterior density exactly as it is."""

    swappable: np.ndarray  # [aspect, aspect]
    reversible: np.ndarray  # [aspect]
    together: bool  # whether the aspects can be reversed only all at once

    @property
    def exist(self) -> bool:
        return bool(self.swappable.sum() > len(self.swappable) or self.reversible.any())


def symmetries(corpus: Corpus) -> Symmetries:
    """Which aspects nothing tells apart, and on which nothing tells better from worse."""
    term = corpus.comparisons
    fixed, readings = term.evidence, term.words.fixed_readings() if term.words else []
    pins = fixed[..., FIRST_WINS] != fixed[..., SECOND_WINS]
    if term.tally is not None:
        uneven = term.tally[:, FIRST_WINS] != term.tally[:, SECOND_WINS]
        pins |= uneven[:, None] & (fixed.max(axis=2) > IMPOSSIBLE / 2)
    if readings:
        pins |= readings[0] != 0
        fixed = np.dstack([fixed, *readings])
    kinds: dict[bytes, int] = {}
    kind = np.array([kinds.setdefault(one.tobytes(), len(kinds)) for one in fixed.swapaxes(0, 1)])
    # Correlated priors, and the one advantage that owners have on every aspect, tie the signs.
    correlated = np.triu(corpus.score_covariance, 1).any()
    together = bool(readings or correlated or term.owner is not None)
    free = ~pins.any(axis=0)
    return Symmetries(kind[:, None] == kind, free & (free.all() or not together), together)


def relabelled(corpus: Corpus, draws: Sites, order: np.ndarray, reverse: np.ndarray) -> Sites:
    """`draws` with aspect ``order[a]`` as aspect ``a``, then turned over where `reverse` says."""
    sign = np.where(reverse, -1, 1).astype(np.float32)
    changes = {
        "score": lambda score: score[..., order] * sign,
        "aspect_share": lambda share: share[..., order],
        "owner_advantage": lambda advantage: advantage * sign[0],
        "words": lambda words: corpus.comparisons.words.relabelled(words, order, reverse),
    }
    return {name: changes[name](value) for name, value in draws.items()}


def best_match(
    allowed: Symmetries, found: np.ndarray, target: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The `order` and `reverse` that bring the responsibilities `found` nearest to `target`."""
    kept, turned = (
        np.tensordot(target, one, ([0, 2], [0, 2])) for one in (found, found[..., ::-1])
    )
    reversible = np.broadcast_to(allowed.reversible, kept.shape)
    options = [reversible & (turned > kept)]
    if allowed.together:
        options = [np.zeros_like(reversible), reversible]
    matches = []
    for reverse in options:
        gain = np.where(allowed.swappable, np.where(reverse, turned, kept), -np.inf)
        place, order = linear_sum_assignment(gain, maximize=True)
        matches.append((gain[place, order].sum(), order, reverse[place, order]))
    return max(matches, key=lambda match: match[0])[1:]


class DrawAligner:
    """Relabels each draw of one chain to read the sentences as the draws before it did.

    On a small corpus a chain makes the swaps by itself, and its mean would then be nothing. Only
    the paper's words are asked: going by the scores would make a winner out of an even contest.
    """

    def __init__(self, corpus: Corpus) -> None:
        self._corpus, self._allowed = corpus, symmetries(corpus)
        self._readings = np.zeros(corpus.comparisons.evidence.shape)

    def __call__(self, draw: Sites) -> Sites:
        term = self._corpus.comparisons
        words = term.words
        if not (words and words.conjugate and self._allowed.exist):
            return draw
        reading = normalise(term.evidence + words.log_evidence(draw["words"]))
        order, reverse = best_match(self._allowed, reading, self._readings)
        reading = reading[:, order]
        self._readings += np.where(reverse[:, None], reading[..., ::-1], reading)
        return relabelled(self._corpus, draw, order, reverse)


def align_chains(corpus: Corpus, draws: Sites, stride: int, reference: Sites) -> Sites:
    """Relabel each chain of `draws` as a whole, so that all read the sentences most alike.

    The first chain follows `reference`, one point whose aspects and direction have their meaning
    from seed words and the lexicon. Only `symmetries` are used, so a real disagreement stays.
    """
    allowed = symmetries(corpus)
    if not allowed.exist:
        return draws

    def reading(chain: Sites) -> np.ndarray:
        some = list(complete_draws(chain, stride, _DRAWS_COMPARED))
        return np.mean([normalise(corpus.comparisons.log_joint(draw)) for draw in some], axis=0)

    target = normalise(corpus.comparisons.log_joint(reference))
    chains: list[Sites] = []
    for number in range(len(draws["score"])):
        chain = {name: value[[number]] for name, value in draws.items()}
        chain = relabelled(corpus, chain, *best_match(allowed, reading(chain), target))
        target = reading(chain) + (target if chains else 0)
        chains.append(chain)
    return {name: np.concatenate([one[name] for one in chains]) for name in draws}
