"""Where SVI and NUTS begin: near the mode, with a scale for every variable."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit, polygamma

from compare_ppl.comparegem import cavi
from compare_ppl.comparegem.arrays import log_total, normalise
from compare_ppl.comparegem.corpus import FIRST_WINS, OWNER_SCALE, Corpus
from compare_ppl.comparegem.curvature import Curvature
from compare_ppl.comparegem.evidence import CueModel, WordModel, pad
from compare_ppl.comparegem.model import Latents, log_joint, win_logit


class Start(NamedTuple):
    """A Gaussian's location and scale per site, with `aspect_share` in stick-breaking logits."""

    loc: dict[str, np.ndarray]
    scale: dict[str, np.ndarray]

    def padded_like(self, corpus: Corpus) -> "Start":
        """This start for the padded `corpus`."""
        sizes = {"score": corpus.entities, "words": corpus.words.features if corpus.words else 0}

        def grow(sites: dict[str, np.ndarray], fill: float) -> dict[str, np.ndarray]:
            return {k: pad(v, sizes[k], fill) if k in sizes else v for k, v in sites.items()}

        return Start(grow(self.loc, 0), grow(self.scale, 1))


def shares_from_logits(logits: np.ndarray) -> np.ndarray:
    """NumPyro's stick-breaking transform, over the last axis."""
    taken = expit(logits - np.log(np.arange(logits.shape[-1], 0, -1))).astype(np.float32)
    ones = np.ones((*logits.shape[:-1], 1), np.float32)
    left = np.concatenate([ones, np.cumprod(1 - taken, axis=-1)], axis=-1)
    return np.concatenate([taken, ones], axis=-1) * left


def constrain(corpus: Corpus, sites: dict[str, np.ndarray], batch: int = 0) -> Latents:
    """Padded, unconstrained sites as `corpus`'s own; the first `batch` axes are draws."""
    lead = (slice(None),) * batch
    latents = Latents(**sites)
    return latents._replace(
        score=latents.score[*lead, : corpus.entities],
        words=sites["words"][*lead, : corpus.words.features] if corpus.words else None,
        aspect_share=shares_from_logits(sites["aspect_share"]) if corpus.aspects > 1 else None,
    )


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


def _improve_scores(corpus: Corpus, latents: Latents, rounds: int) -> Latents:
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
        reading = expit(words.logit + words.cues @ latents.words)
        surprise = responsibility[..., FIRST_WINS] - responsibility.sum(axis=2) * reading
        step = (words.cues.T @ surprise.sum(axis=1) - latents.words[:, 0]) / bound
        latents = latents._replace(words=latents.words + step[:, None].astype(np.float32))
    return latents


def _mode(corpus: Corpus, trusted: np.ndarray) -> Latents:
    aspects, words = corpus.aspects, corpus.words
    latents = Latents(
        score=np.zeros((corpus.entities, aspects), np.float32),
        aspect_share=normalise(corpus.evidence).sum(axis=2).mean(axis=0) if aspects > 1 else None,
        owner_advantage=None if corpus.owner is None else np.float32(0),
        words=np.zeros((words.features, aspects), np.float32) if words else None,
    )
    if latents.aspect_share is not None:
        latents = latents._replace(aspect_share=0.999 * latents.aspect_share + 0.001 / aspects)
    if isinstance(words, CueModel) and words.owner is None and corpus.rows <= 50_000:
        # The likelihood has a mirror mode, with an unknown word and the scores both reversed.
        # So the scores come first from rows that rest on no such word, and they teach the words.
        sure = replace(words, logit=words.logit * trusted[:, None])
        latents = _improve_scores(replace(corpus, words=sure), latents, 10)
        latents = _improve_meanings(corpus, words, latents, 30)
    return _improve_scores(corpus, latents, 30)


def find_start(corpus: Corpus, guess: np.ndarray, trusted: np.ndarray) -> Start:
    """The closed-form solution for the paper's word model, else the mode.

    `guess` is a first responsibility for each row; `trusted` marks the rows whose reading rests
    on words of known meaning.
    """
    scale: dict[str, np.ndarray] = {}
    if isinstance(corpus.words, WordModel):
        solution = cavi.solve(corpus, guess, most_sweeps=100)
        latents = solution.mean(corpus)
        scale["words"] = np.sqrt(polygamma(1, solution.word_counts))
    else:
        latents = _mode(corpus, trusted)
    responsibility = normalise(log_joint(corpus, latents)).sum(axis=2)
    if isinstance(corpus.words, CueModel):
        prior = np.diag(np.linalg.inv(corpus.words.correlation(corpus.aspects)))
        scale["words"] = (prior + corpus.words.cues.power(2).T @ responsibility / 16) ** -0.5
    spread = Curvature.at(corpus, latents).diagonal() ** -0.5
    scale["score"] = spread[: latents.score.size].reshape(latents.score.shape)
    loc = latents.sites()
    if corpus.owner is not None:
        scale["owner_advantage"] = spread[-1]
    if corpus.aspects > 1:
        counts = responsibility.sum(axis=0) + corpus.aspect_concentration
        rest = np.cumsum(counts[::-1])[::-1][1:]
        loc["aspect_share"] = np.log(counts[:-1] / rest * np.arange(len(rest), 0, -1))
        scale["aspect_share"] = np.sqrt(1 / counts[:-1] + 1 / rest)
    return Start(*({k: np.asarray(v, np.float32) for k, v in s.items()} for s in (loc, scale)))
