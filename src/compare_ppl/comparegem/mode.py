"""Climbing to the posterior's mode, with aspect and outcome summed out."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from compare_ppl.arrays import log_total, normalise
from compare_ppl.comparegem.corpus import OWNER_SCALE, Corpus
from compare_ppl.comparegem.curvature import Curvature
from compare_ppl.comparegem.evidence import CueModel
from compare_ppl.comparegem.model import Latents, log_joint, win_logit
from compare_ppl.outcomes import FIRST_WINS


def _log_density(corpus: Corpus, latents: Latents) -> tuple[float, np.ndarray]:
    """The log density as a function of scores and owner's advantage, and the responsibilities."""
    table = log_joint(corpus, latents)
    totals = log_total(table)
    prior = np.sum(latents.score @ np.linalg.inv(corpus.score_covariance) * latents.score)
    if latents.owner_advantage is not None:
        prior += (latents.owner_advantage / OWNER_SCALE) ** 2
    return float(totals.sum(dtype=float) - prior / 2), np.exp(table - totals[:, None, None])


def logit_gradient(corpus: Corpus, latents: Latents, responsibility: np.ndarray) -> np.ndarray:
    """Each row's log likelihood differentiated by its win logits (eq. 19), ``[row, aspect]``."""
    win = expit(win_logit(corpus, latents))
    aspect = responsibility[..., 0] + responsibility[..., 1]
    gradient = responsibility[..., FIRST_WINS] - aspect * win
    if corpus.tally is not None:
        gradient += aspect * (corpus.tally[:, :1] - corpus.tally.sum(axis=1)[:, None] * win)
    return gradient


def improve_scores(corpus: Corpus, latents: Latents, rounds: int) -> Latents:
    """Fisher scoring, with each step halved until it helps."""
    density, responsibility = _log_density(corpus, latents)
    for _ in range(rounds):
        pull = logit_gradient(corpus, latents, responsibility)
        gradient = -latents.score @ np.linalg.inv(corpus.score_covariance)
        for aspect, column in enumerate(corpus.sensitivity * pull.T):
            gradient[:, aspect] += np.bincount(corpus.first, column, corpus.entities)
            gradient[:, aspect] -= np.bincount(corpus.second, column, corpus.entities)
        flat = gradient.ravel().astype(float)
        if latents.owner_advantage is not None:
            owned = corpus.owner @ pull.sum(axis=1) - latents.owner_advantage / OWNER_SCALE**2
            flat = np.append(flat, owned)
        step = Curvature.at(corpus, latents).newton_step(flat).astype(np.float32)
        for _ in range(8):
            moved = latents._replace(
                score=latents.score + step[: gradient.size].reshape(gradient.shape),
                owner_advantage=None
                if corpus.owner is None
                else latents.owner_advantage + step[-1],
            )
            new_density, new_responsibility = _log_density(corpus, moved)
            if new_density >= density:
                break
            step /= 2
        else:
            break
        gain = new_density - density
        latents, density, responsibility = moved, new_density, new_responsibility
        if gain < 1e-3 * gradient.size:
            break
    return latents


def _improve_meanings(corpus: Corpus, words: CueModel, latents: Latents, rounds: int) -> Latents:
    """Move each cue word's meaning, the same on every aspect, with the scores held."""
    size = abs(words.cues)
    bound = size.T @ size.sum(axis=1) / 4 + 1
    for _ in range(rounds):
        assert latents.words is not None
        responsibility = normalise(log_joint(corpus, latents))
        reading = expit(words.adapted_logit(latents.words))
        surprise = responsibility[..., FIRST_WINS] - responsibility.sum(axis=2) * reading
        step = (words.cues.T @ surprise.sum(axis=1) - latents.words[:, 0]) / bound
        latents = latents._replace(words=latents.words + step[:, None].astype(np.float32))
    return latents


def at_rest(corpus: Corpus) -> Latents:
    """Every variable at zero, and the aspects' shares as the fixed evidence has them."""
    aspects, share = corpus.aspects, None
    if aspects > 1:
        share = 0.999 * normalise(corpus.evidence).sum(axis=2).mean(axis=0) + 0.001 / aspects
    return Latents(
        score=np.zeros((corpus.entities, aspects), np.float32),
        aspect_share=share,
        owner_advantage=None if corpus.owner is None else np.float32(0),
        words=np.zeros((corpus.words.features, aspects), np.float32) if corpus.words else None,
    )


def approach_mode(corpus: Corpus, trusted: np.ndarray) -> Latents:
    """Come near the mode. `trusted` marks rows whose reading rests on words of known meaning."""
    words, latents = corpus.words, at_rest(corpus)
    if isinstance(words, CueModel) and words.owner is None and corpus.rows <= 50_000:
        # The likelihood has a mirror mode, with an unknown word and the scores both reversed.
        # So the scores come first from rows that rest on no such word, and they teach the words.
        sure = replace(words, logit=words.logit * trusted[:, None])
        latents = improve_scores(replace(corpus, words=sure), latents, 10)
        latents = _improve_meanings(corpus, words, latents, 30)
    return improve_scores(corpus, latents, 30)
