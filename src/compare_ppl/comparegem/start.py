"""Where SVI and NUTS begin on a plain corpus: near the answer, with a scale for every site."""

from typing import Any

import numpy as np
from scipy.special import expit, logit

from compare_ppl.arrays import normalise
from compare_ppl.comparegem.mode import approach_mode, at_rest, improve_scores, spreads
from compare_ppl.comparegem.words import BACKGROUND, WordModel
from compare_ppl.modelling.corpus import Corpus
from compare_ppl.modelling.term import Guess, Sites
from compare_ppl.sparse import pad

_SWEEPS = 40


def _alone(covariance: np.ndarray) -> float:
    """The standard deviation of one of some exchangeable Gaussians, given the others."""
    return float(np.linalg.inv(np.asarray(covariance))[0, 0] ** -0.5)


def shares_from_logits(logits: np.ndarray) -> np.ndarray:
    """NumPyro's stick-breaking transform, over the last axis."""
    taken = expit(logits - np.log(np.arange(logits.shape[-1], 0, -1))).astype(np.float32)
    ones = np.ones((*logits.shape[:-1], 1), np.float32)
    left = np.concatenate([ones, np.cumprod(1 - taken, axis=-1)], axis=-1)
    return np.concatenate([taken, ones], axis=-1) * left


def constrain(corpus: Corpus, position: Sites) -> Sites:
    """The padded, unconstrained scores and shares in `position` as `corpus`'s own, in NumPy."""
    sites = position | {"score": position["score"][: corpus.entities]}
    if corpus.aspects > 1:
        sites["aspect_share"] = shares_from_logits(position["aspect_share"])
    return sites


def _log_gamma_gaussian(count: Any, precision: Any) -> tuple[Any, Any]:
    """The location and scale of the Gaussian of this `precision` with E exp(x) = `count`.

    With the count as its precision, it is the Gaussian closest to log Gamma(count).
    """
    return np.log(count) - 0.5 / precision, 1 / np.sqrt(precision)


def _word_model_start(
    corpus: Corpus, words: WordModel, guess: np.ndarray
) -> tuple[Sites, np.ndarray, np.ndarray]:
    """The mean of each variable, and the location and scale of the word parameters.

    These are the closed-form updates of §4.1, but for a Gaussian guide, and with the background
    switches summed out as the model has them. A switch then has the probability E σ(x) for a
    Gaussian x, which is close to σ(E x / √(1 + π Var x / 8)).
    """
    term = corpus.comparisons
    sites, responsibility = at_rest(corpus), guess
    background = np.full((words.features, corpus.aspects, 2), words.background_share, "f4")
    damping, total = 1.0, words.concentration * words.features

    def by_source(outcomes: np.ndarray, shared: np.ndarray) -> np.ndarray:
        return np.concatenate([outcomes, shared[..., :1] + shared[..., 1:]], axis=2)

    for sweep in range(1, _SWEEPS + 1):
        responsibility = responsibility * term.weight[:, None, None]
        seen = (words.counts.T @ responsibility.reshape(term.rows, -1)).reshape(background.shape)
        counts = words.concentration + by_source(seen * (1 - background), seen * background)
        unsure = seen * background * (1 - background) * damping
        precision = np.maximum(counts - by_source(unsure, unsure), 0.3 * counts)
        # θ ignores the total of its gamma variables, which is left at its prior mean.
        mean = counts * total / counts.sum(axis=0, dtype=float).astype("f4")
        loc, scale = _log_gamma_gaussian(mean, precision)
        variance = scale[..., BACKGROUND:] ** 2 + scale[..., :BACKGROUND] ** 2
        damping = 1 / np.sqrt(1 + np.pi / 8 * variance)
        odds = float(logit(words.background_share)) + loc[..., BACKGROUND:] - loc[..., :BACKGROUND]
        background = expit(odds * damping)

        sites["words"] = np.log(mean).astype(np.float32)
        if corpus.aspects > 1:
            sizes = responsibility.sum(axis=(0, 2), dtype=float) + term.aspect_concentration
            sites["aspect_share"] = (sizes / sizes.sum()).astype(np.float32)
        if sweep % 5 == 0:
            sites = improve_scores(corpus, sites, 2)
        responsibility = normalise(term.log_joint(sites))
    return improve_scores(corpus, sites), loc, scale


def close_start(
    corpus: Corpus, padded: Corpus, guess: np.ndarray, trusted: np.ndarray
) -> dict[str, Guess]:
    """The closed-form solution for the paper's word model, else near the mode.

    `guess` is a first responsibility for each row; `trusted` is as for `approach_mode`. What
    `padded` adds to `corpus` has nothing but its prior.
    """
    term, found = corpus.comparisons, {}
    words: Any = term.words
    room = getattr(padded.comparisons.words, "features", 0)

    def lengthened(loc: Any, scale: Any, size: int, centre: float, spread: float) -> Guess:
        return Guess(pad(loc, size, centre), pad(scale, size, spread))

    if words is not None and words.conjugate:
        sites, loc, scale = _word_model_start(corpus, words, guess)
        centre, spread = _log_gamma_gaussian(words.concentration, words.concentration)
        whole = lengthened(loc, scale, room, centre, spread)
        found["words"] = whole._replace(settled=True)
    else:
        sites = approach_mode(corpus, trusted)
        if words is not None:
            alone = _alone(words.correlation(corpus.aspects))
            scale = np.diagonal(words.precision(term, sites), axis1=1, axis2=2) ** -0.5
            found["words"] = lengthened(sites["words"], scale, room, 0, alone)
    scales, alone = spreads(corpus, sites), _alone(corpus.score_covariance)
    found["score"] = lengthened(sites["score"], scales["score"], padded.entities, 0, alone)
    if term.owner is not None:
        found["owner_advantage"] = Guess(sites["owner_advantage"], scales["owner_advantage"])
    if corpus.aspects > 1:
        counts = term.weight.astype(float) @ normalise(term.log_joint(sites)).sum(axis=2)
        counts += term.aspect_concentration
        rest = np.cumsum(counts[::-1])[::-1][1:]
        loc = np.log(counts[:-1] / rest * np.arange(len(rest), 0, -1))
        found["aspect_share"] = Guess(loc, np.sqrt(1 / counts[:-1] + 1 / rest))
    return found
