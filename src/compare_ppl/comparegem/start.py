"""Where SVI and NUTS begin on a plain corpus: near the answer, with a scale for every site."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import expit, logit

from compare_ppl.arrays import normalise
from compare_ppl.comparegem.words import BACKGROUND, WordModel
from compare_ppl.inference.comparisons import SCORES, climb, guesses
from compare_ppl.modelling.corpus import Corpus
from compare_ppl.modelling.cues import CueModel
from compare_ppl.modelling.term import Guess, Sites

_SWEEPS = 40
_PASSES = 60  # over the rows, at most
_MOST_ROWS_TO_MIRROR = 50_000


def _log_gamma_gaussian(count: Any, precision: Any) -> tuple[Any, Any]:
    """The location and scale of the Gaussian of this `precision` with E exp(x) = `count`.

    With the count as its precision, it is the Gaussian closest to log Gamma(count).
    """
    return np.log(count) - 0.5 / precision, 1 / np.sqrt(precision)


def _word_model_start(
    corpus: Corpus, words: WordModel, sites: Sites, responsibility: np.ndarray
) -> dict[str, Guess]:
    """The closed-form updates of §4.1, but for a Gaussian guide.

    The background switches are summed out, as the model has them. A switch then has the
    probability E σ(x) for a Gaussian x, which is close to σ(E x / √(1 + π Var x / 8)).
    """
    term = corpus.comparisons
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
            sites = climb(corpus, sites, SCORES, 2)
        responsibility = normalise(term.log_joint(sites))
    unused = _log_gamma_gaussian(words.concentration, words.concentration)
    found = guesses(corpus, climb(corpus, sites, SCORES, _PASSES), SCORES)
    return found | {"words": Guess(loc, scale, settled=True, padding=unused)}


def close_start(corpus: Corpus, guess: np.ndarray, trusted: np.ndarray) -> dict[str, Guess]:
    """The closed-form solution for the paper's word model, else the mode.

    `guess` is a first responsibility for each row. `trusted` marks the rows whose reading rests on
    cues of known meaning.
    """
    term, names = corpus.comparisons, list(SCORES)
    sites = term.at_rest() | {"score": np.zeros((corpus.entities, corpus.aspects), np.float32)}
    if isinstance(term.words, WordModel):
        return _word_model_start(corpus, term.words, sites, guess)
    if isinstance(term.words, CueModel):
        names.append("words")
        if term.rows <= _MOST_ROWS_TO_MIRROR:
            # The likelihood has a mirror mode, with an unknown word and the scores both reversed.
            # So the scores come first from rows that rest on no such word, and teach the words.
            sure = replace(term.words, logit=term.words.logit * trusted[:, None])
            sites = climb(corpus.with_comparisons(words=sure), sites, SCORES, 20)
            sites = climb(corpus, sites, ["words"], 10)
    return guesses(corpus, climb(corpus, sites, names, _PASSES), names)
