"""The comparisons' part of a fit in NumPy, which has nothing to compile.

Aspect and outcome are summed out. The tests hold each gradient to that of the declared model.
"""

from collections.abc import Collection
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit

from compare_ppl.arrays import log_total, normalise
from compare_ppl.inference.linear import inverse_root, root_noise
from compare_ppl.modelling.comparisons import OWNER_SCALE, ComparisonTerm
from compare_ppl.modelling.corpus import Corpus
from compare_ppl.modelling.cues import CueModel
from compare_ppl.modelling.term import Guess, Sites, share_guess
from compare_ppl.optimiser import minimise
from compare_ppl.outcomes import FIRST_WINS

SCORES = ("score", "owner_advantage")
"""The sites that the ranking layer is linear in."""

_WORD_PASSES = 6


def logit_gradient(term: ComparisonTerm, sites: Sites, responsibility: np.ndarray) -> np.ndarray:
    """Each row's log likelihood differentiated by its win logits (eq. 19), ``[row, aspect]``."""
    win = expit(term.win_logit(sites))
    aspect = responsibility[..., 0] + responsibility[..., 1]
    gradient = responsibility[..., FIRST_WINS] - aspect * win
    if term.tally is not None:
        gradient += aspect * (term.tally[:, :1] - term.tally.sum(axis=1)[:, None] * win)
    return gradient * term.weight[:, None]


def gradient(term: ComparisonTerm, sites: Sites, names: Collection[str]) -> tuple[float, Sites]:
    """The log likelihood, and its gradient by the cue words, or the ranking layer's sites, or both.

    That of `sensitivity` is by its logarithm.
    """
    totals = log_total(table := term.log_joint(sites))
    responsibility, found = np.exp(table - totals[:, None, None]), {}
    if "words" in names:
        assert isinstance(term.words, CueModel)
        found["words"] = term.words.gradient(sites["words"], responsibility, term.weight)
    if "score" in names:
        pull, entities = logit_gradient(term, sites, responsibility), len(sites["score"])
        leads = [
            np.bincount(term.first, column, entities) - np.bincount(term.second, column, entities)
            for column in pull.T
        ]
        sensitivity: Any = sites.get("sensitivity", term.sensitivity)
        found["score"] = sensitivity * np.column_stack(leads)
        if term.owner is not None:
            found["owner_advantage"] = (term.owner @ pull).sum()
        if "sensitivity" in sites:
            found["sensitivity"] = np.vdot(found["score"], sites["score"])
    return float(np.sum(term.weight * totals, dtype=float)), found


def _prior_precision(corpus: Corpus, name: str) -> np.ndarray:
    """Of one row of a Gaussian site: a cue word's or, in a plain corpus, an entity's."""
    if name == "owner_advantage":
        return np.full((1, 1), OWNER_SCALE**-2)
    is_score = name == "score"
    covariance = corpus.score_covariance if is_score else CueModel.correlation(corpus.aspects)
    return np.linalg.inv(covariance.astype(float))


def precisions(corpus: Corpus, sites: Sites, names: Collection[str]) -> Sites:
    """Of each row of these sites given all else, ``[row, k, k]``. A last row has no data."""
    term, information = corpus.comparisons, {}
    if "score" in names:
        for name, root in term.fisher_root(sites).items():
            information[name] = np.bincount(root.indices, root.data**2, root.shape[1])
    if "words" in names:
        assert isinstance(term.words, CueModel)
        information["words"] = term.words.information(term, sites)
    found = {}
    for name, diagonal in information.items():
        prior = _prior_precision(corpus, name)
        rows = np.append(diagonal, np.zeros(len(prior))).reshape(-1, len(prior), 1)
        found[name] = prior + rows * np.eye(len(prior))
    return found


def climb(corpus: Corpus, sites: Sites, names: Collection[str], passes: int) -> Sites:
    """Move the cue words, the `SCORES` or both towards their mode, in about so many `passes`."""
    if "words" not in names:
        evidence = corpus.comparisons.text_evidence(sites)
        corpus = corpus.with_comparisons(evidence=evidence, words=None)
    roots = {k: inverse_root(v[:-1], 0) for k, v in precisions(corpus, sites, names).items()}
    priors = {name: _prior_precision(corpus, name) for name in roots}
    ends = np.cumsum([np.size(sites[name]) for name in roots])

    def times_root(name: str, vector: np.ndarray) -> np.ndarray:
        product = roots[name] @ np.reshape(vector, (len(roots[name]), -1, 1))
        return product.astype(np.float32).reshape(np.shape(sites[name]))

    def moved(shift: np.ndarray) -> Sites:
        parts = zip(roots, np.split(shift, ends[:-1]), strict=True)
        return sites | {name: sites[name] + times_root(name, part) for name, part in parts}

    def loss(shift: np.ndarray) -> tuple[float, np.ndarray]:
        value, slopes = gradient(corpus.comparisons, at := moved(shift), names)
        downhill = []
        for name, prior in priors.items():
            pull = np.atleast_2d(at[name]) @ prior
            value -= np.sum(pull * at[name]) / 2
            downhill.append(times_root(name, pull - slopes[name]).ravel())
        return -value, np.concatenate(downhill)

    return moved(minimise(loss, ends[-1], evaluations=passes, flat=0.05, gain=1e-6)[0])


def guesses(corpus: Corpus, sites: Sites, names: Collection[str]) -> dict[str, Guess]:
    """These of the `sites` with their spreads, and the shares that go with them."""
    term, found = corpus.comparisons, {}
    for name, precision in precisions(corpus, sites, names).items():
        scale = np.diagonal(precision, axis1=1, axis2=2) ** -0.5
        own = scale[:-1].reshape(np.shape(sites[name]))
        found[name] = Guess(sites[name], own, padding=(0, scale[-1, 0]))
    if corpus.aspects > 1:
        counts = np.tensordot(term.weight, normalise(term.log_joint(sites)), 1).sum(1, float)
        found["aspect_share"] = share_guess(counts + term.aspect_concentration)
    return found


def word_guesses(corpus: Corpus, sites: Sites) -> dict[str, Guess]:
    """The aspects' shares and any cue words' meanings that suit the other `sites`."""
    if not isinstance(corpus.comparisons.words, CueModel):
        return guesses(corpus, sites, [])
    return guesses(corpus, climb(corpus, sites, ["words"], _WORD_PASSES), ["words"])


def prior_root(corpus: Corpus) -> sparse.csr_array:
    """R, where RᵀR is the precision of a plain corpus's prior on the `SCORES` that it has."""
    whiten = np.linalg.cholesky(_prior_precision(corpus, "score")).T
    blocks = [sparse.kron(sparse.eye_array(corpus.entities), whiten)]
    if corpus.comparisons.owner is not None:
        blocks.append(sparse.csr_array([[1 / OWNER_SCALE]]))
    return sparse.block_diag(blocks, format="csr")


def correlated_draws(corpus: Corpus, mean: Sites, draws: int, rng: np.random.Generator) -> Sites:
    """One chain of a plain corpus's `SCORES` around `mean`, by the Fisher information there."""
    roots = corpus.comparisons.fisher_root(mean)
    root = sparse.vstack([sparse.hstack(list(roots.values())), prior_root(corpus)], format="csr")
    noise = root_noise(root, draws, rng).T.astype(np.float32)
    parts = np.split(noise - noise.mean(axis=0), [mean["score"].size], axis=1)
    return {
        name: mean[name] + part.reshape(1, draws, *mean[name].shape)
        for name, part in zip(roots, parts, strict=False)
    }
