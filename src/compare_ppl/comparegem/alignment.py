"""Undoing the swaps that the model cannot see, so that chains can be compared and averaged.

Two aspects can trade places where no label or fixed evidence tells them apart. So can "better"
and "worse", with the scores reversed. Chains that differ in only those ways have the same answer,
yet R-hat would say that they disagree, and their average would be nothing.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from compare_ppl.arrays import IMPOSSIBLE, normalise
from compare_ppl.comparegem.corpus import Corpus
from compare_ppl.comparegem.evidence import BACKGROUND, CueModel, WordModel
from compare_ppl.comparegem.model import Latents, log_joint
from compare_ppl.comparegem.posterior import complete_draws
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
    fixed, cues = corpus.evidence, isinstance(corpus.words, CueModel)
    pins = fixed[..., FIRST_WINS] != fixed[..., SECOND_WINS]
    if corpus.tally is not None:
        uneven = corpus.tally[:, FIRST_WINS] != corpus.tally[:, SECOND_WINS]
        pins |= uneven[:, None] & (fixed.max(axis=2) > IMPOSSIBLE / 2)
    if isinstance(corpus.words, CueModel):
        pins |= corpus.words.logit != 0
        columns = [one for one in (corpus.words.logit, corpus.words.owner) if one is not None]
        fixed = np.dstack([fixed, *columns])
    kinds: dict[bytes, int] = {}
    kind = np.array([kinds.setdefault(one.tobytes(), len(kinds)) for one in fixed.swapaxes(0, 1)])
    # Correlated priors, and the one advantage that owners have on every aspect, tie the signs.
    correlated = np.triu(corpus.score_covariance, 1).any()
    together = bool(cues or correlated or corpus.owner is not None)
    free = ~pins.any(axis=0)
    return Symmetries(kind[:, None] == kind, free & (free.all() or not together), together)


def relabelled(corpus: Corpus, draws: Latents, order: np.ndarray, reverse: np.ndarray) -> Latents:
    """`draws` with aspect ``order[a]`` as aspect ``a``, then turned over where `reverse` says."""
    sign = np.where(reverse, -1, 1).astype(np.float32)
    share, advantage, words = draws.aspect_share, draws.owner_advantage, draws.words
    if words is not None and isinstance(corpus.words, CueModel):
        words = words[..., order] * sign
    elif words is not None:
        words = words[..., order, :]
        words = np.where(reverse[:, None], words[..., [SECOND_WINS, FIRST_WINS, BACKGROUND]], words)
    return Latents(
        draws.score[..., order] * sign,
        None if share is None else share[..., order],
        None if advantage is None else advantage * sign[0],
        words,
    )


def _best_match(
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
        self._readings = np.zeros(corpus.evidence.shape)

    def __call__(self, draw: Latents) -> Latents:
        words = self._corpus.words
        if not (isinstance(words, WordModel) and self._allowed.exist):
            return draw
        reading = normalise(self._corpus.evidence + words.log_evidence(draw.words))
        order, reverse = _best_match(self._allowed, reading, self._readings)
        reading = reading[:, order]
        self._readings += np.where(reverse[:, None], reading[..., ::-1], reading)
        return relabelled(self._corpus, draw, order, reverse)


def align_chains(corpus: Corpus, draws: Latents, stride: int, reference: Latents) -> Latents:
    """Relabel each chain of `draws` as a whole, so that all read the sentences most alike.

    The first chain follows `reference`, one point whose aspects and direction have their meaning
    from seed words and the lexicon. Only `symmetries` are used, so a real disagreement stays.
    """
    allowed = symmetries(corpus)
    if not allowed.exist:
        return draws

    def reading(chain: Latents) -> np.ndarray:
        some = list(complete_draws(chain, stride, _DRAWS_COMPARED))
        return np.mean([normalise(log_joint(corpus, draw)) for draw in some], axis=0)

    target = normalise(log_joint(corpus, reference))
    chains: list[Latents] = []
    for number in range(len(draws.score)):
        chain = Latents(**{name: value[[number]] for name, value in draws.sites().items()})
        chain = relabelled(corpus, chain, *_best_match(allowed, reading(chain), target))
        target = reading(chain) + (target if chains else 0)
        chains.append(chain)
    return Latents(
        **{name: np.concatenate([one.sites()[name] for one in chains]) for name in draws.sites()}
    )
