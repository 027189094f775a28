"""The scores' joint uncertainty, from the Fisher information of the comparisons.

Scores are correlated through the comparison graph, which a mean-field guide ignores. The best
Gaussian has the expected curvature of the log density as its precision: here the prior's
precision plus GᵀG, where G has one sparse row per comparison. Nothing here is entity by entity
unless the problem is small.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import linalg, sparse
from scipy.special import expit

from compare_ppl.arrays import IMPOSSIBLE, log_outcomes, normalise
from compare_ppl.comparegem.corpus import OWNER_SCALE, Corpus
from compare_ppl.comparegem.evidence import CueModel
from compare_ppl.comparegem.model import Latents, text_evidence, win_logit, with_shares
from compare_ppl.outcomes import FIRST_WINS, SECOND_WINS

_DENSE_LIMIT = 1500  # unknowns, up to which a Cholesky factor is quicker than iterating
_COUPLING_BUDGET = 10_000_000  # rows times pairs of aspects that a row ties together


def conjugate_gradients(
    multiply: Callable[[np.ndarray], np.ndarray],
    diagonal: np.ndarray,
    targets: np.ndarray,
    tolerance: float,
) -> np.ndarray:
    """Solve a positive definite system for all columns of `targets` at once.

    SciPy's solver takes one column at a time, which reads the matrix once per column.
    """
    inverse = (1 / diagonal)[:, None].astype(targets.dtype)
    solution, residual = np.zeros_like(targets), targets.copy()
    direction = residual * inverse
    size = np.einsum("ij,ij->j", residual, direction)
    goal = tolerance**2 * size
    for _ in range(2000):
        if (size <= goal).all():
            break
        image = multiply(direction)
        step = size / np.maximum(np.einsum("ij,ij->j", direction, image), 1e-30)
        solution += step * direction
        residual -= step * image
        scaled = residual * inverse
        size, before = np.einsum("ij,ij->j", residual, scaled), size
        direction = scaled + size / np.maximum(before, 1e-30) * direction
    return solution


def solve(matrix: sparse.csr_array, targets: np.ndarray) -> np.ndarray:
    """``matrix⁻¹ targets`` for a positive definite `matrix`."""
    if matrix.shape[0] <= _DENSE_LIMIT:
        return linalg.cho_solve(linalg.cho_factor(matrix.toarray()), targets)
    single = matrix.astype(np.float32)
    return conjugate_gradients(single.dot, matrix.diagonal(), targets.astype(np.float32), 1e-3)


def contrasts(corpus: Corpus, slope: np.ndarray) -> sparse.csr_array:
    """``[row, entity × aspect]``: `slope` ``[row, aspect]`` at `first`, minus it at `second`."""
    row, aspect = np.nonzero(slope)
    sides = np.stack([corpus.first[row], corpus.second[row]], axis=1)
    values = slope[row, aspect, None].astype(float) * [1, -1]
    starts = 2 * np.searchsorted(row, np.arange(corpus.rows + 1))
    return sparse.csr_array(
        (values.ravel(), (sides * corpus.aspects + aspect[:, None]).ravel(), starts),
        shape=(corpus.rows, corpus.entities * corpus.aspects),
    )


def _order_slopes(table: np.ndarray, logit: np.ndarray) -> np.ndarray:
    """The root of the Fisher information about `logit` in whether its outcome agrees with `table`.

    The probability of that is Σ_a (e_a≻ p_a + e_a≺ (1 - p_a)), for the normalised table e and
    p = σ(logit). A label gives Bradley-Terry's p (1 - p); a table that leans neither way gives 0.
    """
    belief = normalise(table)
    first, second = belief[..., FIRST_WINS], belief[..., SECOND_WINS]
    win, loss = expit(logit), expit(-logit)
    agree = (first * win + second * loss).sum(axis=1)
    disagree = (first * loss + second * win).sum(axis=1)
    return (first - second) * win * loss / np.sqrt(np.maximum(agree * disagree, 1e-30))[:, None]


def fisher_slopes(corpus: Corpus, latents: Latents) -> np.ndarray:
    """The root of each row's Fisher information about its win logits, ``[row, aspect]``.

    A row is one yes-or-no observation: whether the wording agrees with the order of mention.
    A tally counts as that many labels.
    """
    table, logit = with_shares(text_evidence(corpus, latents), latents), win_logit(corpus, latents)
    if corpus.tally is None:
        return _order_slopes(table, logit)
    times = corpus.tally.sum(axis=1)
    labelled = np.logaddexp(table[..., :1], table[..., 1:]) + np.array([0, IMPOSSIBLE], "f4")
    table = np.where(times[:, None, None] > 0, labelled, table)
    return _order_slopes(table, logit) * np.sqrt(np.where(times > 0, times, 1))[:, None]


def meaning_information(corpus: Corpus, words: CueModel, latents: Latents) -> np.ndarray:
    """The Fisher information about each cue word's meaning, ``[cue word, aspect]``."""
    table = with_shares(corpus.evidence + log_outcomes(win_logit(corpus, latents)), latents)
    slope = _order_slopes(table, words.adapted_logit(latents.words))
    return words.cues.power(2).T @ slope**2


def _strongest(slope: np.ndarray) -> np.ndarray:
    """Keep each row's main aspects only, where the precision would not fit in memory."""
    keep = max(int(np.sqrt(_COUPLING_BUDGET / len(slope))), 1)
    if keep >= slope.shape[1]:
        return slope
    weakest = np.argpartition(np.abs(slope), -keep, axis=1)[:, :-keep]
    kept = slope.copy()
    np.put_along_axis(kept, weakest, 0, axis=1)
    return kept


@dataclass(frozen=True)
class Curvature:
    """The precision ``rootᵀ root`` of the flattened scores, then the owner's advantage if any."""

    root: sparse.csr_array

    @classmethod
    def at(cls, corpus: Corpus, latents: Latents) -> Self:
        slope = fisher_slopes(corpus, latents)
        data = contrasts(corpus, corpus.sensitivity * _strongest(slope))
        whiten = np.linalg.inv(np.linalg.cholesky(corpus.score_covariance.astype(float)))
        prior = sparse.kron(sparse.eye_array(corpus.entities), whiten, format="csr")
        if corpus.owner is not None:
            owned = sparse.csr_array((corpus.owner * slope.sum(axis=1))[:, None])
            data = sparse.hstack([data, owned], format="csr")
            prior = sparse.block_diag([prior, [[1 / OWNER_SCALE]]], format="csr")
        return cls(sparse.vstack([data, prior], format="csr"))

    def diagonal(self) -> np.ndarray:
        return np.bincount(self.root.indices, self.root.data**2, self.root.shape[1])

    def newton_step(self, gradient: np.ndarray) -> np.ndarray:
        def multiply(vector: np.ndarray) -> np.ndarray:
            return self.root.T @ (self.root @ vector)

        return conjugate_gradients(multiply, self.diagonal(), gradient[:, None], 1e-2)[:, 0]

    def noise(self, draws: int, rng: np.random.Generator) -> np.ndarray:
        """Gaussian draws ``[draw, unknown]`` with this precision and a mean of exactly zero."""
        precision = (self.root.T @ self.root).tocsr()
        size = precision.shape[0]
        if size <= _DENSE_LIMIT:
            upper = linalg.cholesky(precision.toarray())
            noise = linalg.solve_triangular(upper, rng.standard_normal((size, draws)))
        else:
            # rootᵀ ε has the precision as its covariance, so solving leaves the inverse.
            # Each row's ε are a window on one long series: independent within a draw, and,
            # since the windows are dealt out at random, as good as independent between draws.
            rows = self.root.shape[0]
            series = sliding_window_view(rng.standard_normal(rows + draws, np.float32), draws)
            window = rng.permutation(rows)
            pushed = np.zeros((size, draws), np.float32)
            for part in (slice(start, start + 50_000) for start in range(0, rows, 50_000)):
                pushed += self.root[part].astype(np.float32).T @ series[window[part]]
            noise = solve(precision, pushed)
        return (noise.T - noise.mean(axis=1)).astype(np.float32)


def gaussian_draws(
    corpus: Corpus, mean: Latents, draws: int, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """One chain of the scores and the owner's advantage, correlated, around `mean`."""
    noise = Curvature.at(corpus, mean).noise(draws, rng)[None]
    sites = {"score": mean.score + noise[..., : mean.score.size].reshape(1, -1, *mean.score.shape)}
    if corpus.owner is not None:
        sites["owner_advantage"] = mean.owner_advantage + noise[..., -1]
    return sites


def default_draws(corpus: Corpus) -> int:
    """Many draws for a usual corpus, fewer where each is costly."""
    return int(np.clip(2_000_000 // (corpus.entities * corpus.aspects), 200, 2000))
