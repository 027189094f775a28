"""Climbing towards the mode of a plain corpus in NumPy, with aspect and outcome summed out."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import expit

from compare_ppl.arrays import log_total, normalise
from compare_ppl.modelling.comparisons import OWNER_SCALE, ComparisonTerm
from compare_ppl.modelling.corpus import Corpus
from compare_ppl.modelling.term import Sites
from compare_ppl.optimiser import minimise
from compare_ppl.outcomes import FIRST_WINS

_BUDGET = 5_000_000  # rows times aspects times evaluations, beyond the least number of them


def logit_gradient(term: ComparisonTerm, sites: Sites, responsibility: np.ndarray) -> np.ndarray:
    """Each row's log likelihood differentiated by its win logits (eq. 19), ``[row, aspect]``."""
    win = expit(term.win_logit(sites))
    aspect = responsibility[..., 0] + responsibility[..., 1]
    gradient = responsibility[..., FIRST_WINS] - aspect * win
    if term.tally is not None:
        gradient += aspect * (term.tally[:, :1] - term.tally.sum(axis=1)[:, None] * win)
    return gradient * term.weight[:, None]


def spreads(corpus: Corpus, sites: Sites) -> Sites:
    """The standard deviation of each score and of the owner's advantage, given all else."""
    priors = {
        "score": np.tile(np.diag(np.linalg.inv(corpus.score_covariance)), corpus.entities),
        "owner_advantage": OWNER_SCALE**-2,
    }
    found = {}
    for name, root in corpus.comparisons.fisher_root(sites).items():
        precision = priors[name] + np.bincount(root.indices, root.data**2, root.shape[1])
        found[name] = (precision**-0.5).astype(np.float32).reshape(np.shape(sites[name]))
    return found


def improve_scores(corpus: Corpus, sites: Sites, most: int = 300) -> Sites:
    """Move the scores and the owner's advantage, in at `most` so many passes over the rows."""
    corpus = corpus.with_comparisons(evidence=corpus.comparisons.text_evidence(sites), words=None)
    term, units = corpus.comparisons, spreads(corpus, sites)
    precision, size = np.linalg.inv(corpus.score_covariance), sites["score"].size

    def moved(shift: np.ndarray) -> Sites:
        parts = zip(units.items(), np.split(shift.astype(np.float32), [size]), strict=False)
        return sites | {k: sites[k] + unit * by.reshape(unit.shape) for (k, unit), by in parts}

    def loss(shift: np.ndarray) -> tuple[float, np.ndarray]:
        at = moved(shift)
        totals = log_total(table := term.log_joint(at))
        pull = logit_gradient(term, at, np.exp(table - totals[:, None, None]))
        gradient = at["score"] @ precision
        value = np.sum(gradient * at["score"]) / 2 - np.sum(term.weight * totals, dtype=float)
        for aspect, column in enumerate(term.sensitivity * pull.T):
            gradient[:, aspect] -= np.bincount(term.first, column, corpus.entities)
            gradient[:, aspect] += np.bincount(term.second, column, corpus.entities)
        flat = (gradient * units["score"]).ravel()
        if term.owner is None:
            return value, flat
        prior = at["owner_advantage"] / OWNER_SCALE**2
        owned = (prior - term.owner @ pull.sum(axis=1)) * units["owner_advantage"]
        return value + prior * at["owner_advantage"] / 2, np.append(flat, owned)

    passes = min(most, 8 + _BUDGET // (term.rows * term.aspects))
    unknowns = sum(unit.size for unit in units.values())
    return moved(minimise(loss, unknowns, evaluations=passes, flat=0.003)[0])


def _improve_meanings(term: ComparisonTerm, sites: Sites, rounds: int) -> Sites:
    """Move each cue word's meaning, the same on every aspect, with the scores held."""
    words: Any = term.words
    size = abs(words.cues)
    bound = size.T @ (size.sum(axis=1) * term.weight) / 4 + 1
    for _ in range(rounds):
        responsibility = normalise(term.log_joint(sites))
        reading = expit(words.adapted_logit(sites["words"]))
        surprise = responsibility[..., FIRST_WINS] - responsibility.sum(axis=2) * reading
        pull = words.cues.T @ (surprise.sum(axis=1) * term.weight)
        step = (pull - sites["words"][:, 0]) / bound
        sites = sites | {"words": sites["words"] + step[:, None].astype(np.float32)}
    return sites


def at_rest(corpus: Corpus) -> Sites:
    """Every variable at zero, and the aspects' shares as the fixed evidence has them."""
    score = np.zeros((corpus.entities, corpus.aspects), np.float32)
    return corpus.comparisons.at_rest() | {"score": score}


def approach_mode(corpus: Corpus, trusted: np.ndarray) -> Sites:
    """Come near the mode. `trusted` marks rows whose reading rests on cues of known meaning."""
    words, sites = corpus.comparisons.words, at_rest(corpus)
    if words is not None and words.owner is None and corpus.comparisons.rows <= 50_000:
        # The likelihood has a mirror mode, with an unknown word and the scores both reversed.
        # So the scores come first from rows that rest on no such word, and they teach the words.
        sure = replace(words, logit=words.logit * trusted[:, None])
        sites = improve_scores(corpus.with_comparisons(words=sure), sites, 20)
        sites = _improve_meanings(corpus.comparisons, sites, 30)
    return improve_scores(corpus, sites)
