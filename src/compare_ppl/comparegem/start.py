"""Where SVI and NUTS begin: near the mode, with a scale for every variable."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, logit

from compare_ppl.arrays import normalise
from compare_ppl.comparegem.corpus import Corpus
from compare_ppl.comparegem.curvature import Curvature, meaning_information
from compare_ppl.comparegem.evidence import BACKGROUND, CueModel, WordModel
from compare_ppl.comparegem.mode import approach_mode, at_rest, improve_scores
from compare_ppl.comparegem.model import Latents, log_joint
from compare_ppl.sparse import pad

_SWEEPS = 40


class Start(NamedTuple):
    """A Gaussian's location and scale per site, with `aspect_share` in stick-breaking logits."""

    loc: dict[str, np.ndarray]
    scale: dict[str, np.ndarray]

    def padded_like(self, corpus: Corpus) -> "Start":
        """This start for the padded `corpus`. The added variables have nothing but their prior."""
        loc, scale = dict(self.loc), dict(self.scale)
        added = {"score": (corpus.entities, 0.0, _alone(corpus.score_covariance))}
        if isinstance(words := corpus.words, CueModel):
            added["words"] = (words.features, 0.0, _alone(words.correlation(corpus.aspects)))
        elif words is not None:
            count = float(words.concentration)
            added["words"] = (words.features, *_log_gamma_gaussian(count, count))
        for name, (size, centre, spread) in added.items():
            loc[name], scale[name] = pad(loc[name], size, centre), pad(scale[name], size, spread)
        return Start(loc, scale)


def _alone(covariance: np.ndarray) -> float:
    """The standard deviation of one of some exchangeable Gaussians, given the others."""
    return float(np.linalg.inv(np.asarray(covariance))[0, 0] ** -0.5)


def shares_from_logits(logits: np.ndarray) -> np.ndarray:
    """NumPyro's stick-breaking transform, over the last axis."""
    taken = expit(logits - np.log(np.arange(logits.shape[-1], 0, -1))).astype(np.float32)
    ones = np.ones((*logits.shape[:-1], 1), np.float32)
    left = np.concatenate([ones, np.cumprod(1 - taken, axis=-1)], axis=-1)
    return np.concatenate([taken, ones], axis=-1) * left


def constrain(corpus: Corpus, sites: dict[str, np.ndarray]) -> Latents:
    """Padded, unconstrained sites as `corpus`'s own."""
    latents = Latents(**sites)
    return latents._replace(
        score=latents.score[: corpus.entities],
        words=sites["words"][: corpus.words.features] if corpus.words else None,
        aspect_share=shares_from_logits(sites["aspect_share"]) if corpus.aspects > 1 else None,
    )


def _log_gamma_gaussian(count: Any, precision: Any) -> tuple[Any, Any]:
    """The location and scale of the Gaussian of this `precision` with E exp(x) = `count`.

    With the count as its precision, it is the Gaussian closest to log Gamma(count).
    """
    return np.log(count) - 0.5 / precision, 1 / np.sqrt(precision)


def _word_model_start(
    corpus: Corpus, words: WordModel, guess: np.ndarray
) -> tuple[Latents, np.ndarray, np.ndarray]:
    """The mean of each variable, and the location and scale of the word parameters.

    These are the closed-form updates of §4.1, but for a Gaussian guide, and with the background
    switches summed out as the model has them. A switch then has the probability E σ(x) for a
    Gaussian x, which is close to σ(E x / √(1 + π Var x / 8)).
    """
    latents, responsibility = at_rest(corpus), guess
    background = np.full((words.features, corpus.aspects, 2), words.background_share, "f4")
    damping, total = 1.0, words.concentration * words.features

    def by_source(outcomes: np.ndarray, shared: np.ndarray) -> np.ndarray:
        return np.concatenate([outcomes, shared[..., :1] + shared[..., 1:]], axis=2)

    for sweep in range(1, _SWEEPS + 1):
        seen = (words.counts.T @ responsibility.reshape(corpus.rows, -1)).reshape(background.shape)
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

        latents = latents._replace(words=np.log(mean).astype(np.float32))
        if corpus.aspects > 1:
            sizes = responsibility.sum(axis=(0, 2), dtype=float) + corpus.aspect_concentration
            latents = latents._replace(aspect_share=(sizes / sizes.sum()).astype(np.float32))
        if sweep % 5 == 0:
            latents = improve_scores(corpus, latents, 1)
        responsibility = normalise(log_joint(corpus, latents))
    return improve_scores(corpus, latents, 10), loc, scale


def find_start(corpus: Corpus, guess: np.ndarray, trusted: np.ndarray) -> Start:
    """The closed-form solution for the paper's word model, else near the mode.

    `guess` is a first responsibility for each row; `trusted` is as for `approach_mode`.
    """
    words, loc, scale = corpus.words, {}, {}
    if isinstance(words, WordModel):
        latents, loc["words"], scale["words"] = _word_model_start(corpus, words, guess)
    else:
        latents = approach_mode(corpus, trusted)
    if isinstance(words, CueModel):
        prior = _alone(words.correlation(corpus.aspects)) ** -2
        scale["words"] = (prior + meaning_information(corpus, words, latents)) ** -0.5
    spread = Curvature.at(corpus, latents).diagonal() ** -0.5
    scale["score"] = spread[: latents.score.size].reshape(latents.score.shape)
    loc = latents.sites() | loc
    if corpus.owner is not None:
        scale["owner_advantage"] = spread[-1]
    if corpus.aspects > 1:
        responsibility = normalise(log_joint(corpus, latents))
        counts = responsibility.sum(axis=(0, 2), dtype=float) + corpus.aspect_concentration
        rest = np.cumsum(counts[::-1])[::-1][1:]
        loc["aspect_share"] = np.log(counts[:-1] / rest * np.arange(len(rest), 0, -1))
        scale["aspect_share"] = np.sqrt(1 / counts[:-1] + 1 / rest)
    return Start(*({k: np.asarray(v, np.float32) for k, v in s.items()} for s in (loc, scale)))
