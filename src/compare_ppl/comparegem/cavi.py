"""The paper's variational method (§4.1): closed-form updates, and point estimates of the scores.

Each update maximises the bound in one factor of eq. 4, so the bound never falls. The paper has no
intervals; these come from a Laplace approximation at the scores' estimate.
"""

import numpy as np
from scipy import sparse
from scipy.special import digamma, entr, expit, gammaln, logit, xlogy

from compare_ppl.arrays import IMPOSSIBLE, log_outcomes, normalise
from compare_ppl.comparegem.words import BACKGROUND, WordModel
from compare_ppl.inference.comparisons import SCORES, correlated_draws, prior_root
from compare_ppl.inference.posterior import Effort, Posterior, default_draws, thinning
from compare_ppl.modelling.corpus import Corpus
from compare_ppl.modelling.fisher import contrasts
from compare_ppl.modelling.term import Sites
from compare_ppl.optimiser import conjugate_gradients
from compare_ppl.outcomes import FIRST_WINS, SECOND_WINS
from compare_ppl.progress import Advance

MOST_SWEEPS = 1000
_SCORE_STEPS = 12


def _dirichlet(counts: np.ndarray, prior: float) -> tuple[np.ndarray, float]:
    """E[log p] of Dirichlets along the first axis, and their summed divergence from the prior."""
    total = counts.sum(axis=0)
    expected = digamma(counts) - digamma(total)
    terms = gammaln(prior) - gammaln(counts) + (counts - prior) * expected
    return expected, np.sum(terms.sum(axis=0) + gammaln(total) - gammaln(prior * len(counts)))


class _Scores:
    """The point estimate of the scores, followed by that of any owner's advantage."""

    def __init__(self, corpus: Corpus) -> None:
        term, self.shape = corpus.comparisons, (corpus.entities, corpus.aspects)
        slope = np.full((term.rows, 1), term.sensitivity)
        pairs = contrasts(term.first, term.second, slope, corpus.entities)
        columns = [sparse.kron(pairs, sparse.eye_array(corpus.aspects))]
        if term.owner is not None:
            columns.append(sparse.csr_array(term.owner.repeat(corpus.aspects)[:, None]))
        self.design = sparse.hstack(columns, format="csr")  # gives the logits of eq. 2
        self.transposed, self.squares = self.design.T.tocsr(), self.design.T.power(2)
        self.prior = (root := prior_root(corpus)).T @ root
        self.point = np.zeros((root.shape[1], 1))

    def improve(self, wins: np.ndarray) -> tuple[np.ndarray, float]:
        """Raise eq. 18 for expected `wins` ``[row, aspect, outcome]``. Gives eq. 2 and the prior.

        The logistic term is bounded below by a quadratic that touches it here (Jaakkola and
        Jordan), and conjugate gradients climb that quadratic. So the step never lowers eq. 18.
        """
        won, lost = (wins[..., outcome].reshape(-1, 1) for outcome in (FIRST_WINS, SECOND_WINS))
        size = np.maximum(np.abs(self.design @ self.point), 1e-3)
        bend = (won + lost) * np.tanh(size / 2) / (2 * size)

        def curvature(point: np.ndarray) -> np.ndarray:
            return self.transposed @ (bend * (self.design @ point)) + self.prior @ point

        gradient = self.transposed @ (won - lost) / 2 - curvature(self.point)
        diagonal = self.squares @ bend[:, 0] + self.prior.diagonal()
        self.point = self.point + conjugate_gradients(
            curvature, diagonal, gradient, 1e-3, _SCORE_STEPS
        )
        log_win = log_outcomes((self.design @ self.point).reshape(wins.shape[:2]))
        return log_win, -np.vdot(self.point, self.prior @ self.point) / 2

    def sites(self) -> Sites:
        score, owner = np.split(self.point[:, 0].astype(np.float32), [np.prod(self.shape)])
        return dict(zip(SCORES, [score.reshape(self.shape), *owner], strict=False))


class _Words:
    """The factors of the word model.

    Attributes:
        background: q(ν_sw = background), for each distinct feature of each sentence.
        counts: of q(θ), ``[feature, aspect, 3]``.
    """

    def __init__(self, words: WordModel) -> None:
        self.words, self.uses = words, sparse.csr_array(words.counts, dtype=float)
        self.background = np.full(self.uses.nnz, words.background_share)
        self.counts = np.zeros(0)

    def _split_uses(self) -> list[sparse.csr_array]:
        """``[sentence, feature]``: the uses that come from an outcome's θ, and from θ_b."""
        uses, shares = self.uses, (1 - self.background, self.background)
        return [
            sparse.csr_array((uses.data * s, uses.indices, uses.indptr), uses.shape) for s in shares
        ]

    def update(self, aspect: np.ndarray, outcome: np.ndarray) -> tuple[np.ndarray, float]:
        """Eq. 11 to 15. Gives each row's expected log evidence, and their part of the bound."""
        words, uses, (rows, aspects) = self.words, self.uses, aspect.shape
        cell, (own, shared) = aspect[:, :, None] * outcome[:, None, :], self._split_uses()
        of_outcomes = (own.T @ cell.reshape(rows, -1)).reshape(-1, aspects, 2)
        self.counts = np.dstack([of_outcomes, shared.T @ aspect]) + words.concentration
        log_theta, divergence = _dirichlet(self.counts, words.concentration)

        share, lengths = words.background_share, np.diff(uses.indptr)
        signed, gain = np.dstack([-cell, aspect]), np.zeros(uses.nnz)
        for place in np.ndindex(aspects, 3):  # one at a time, to spare memory
            gain += signed[:, *place].repeat(lengths) * log_theta[:, *place].take(uses.indices)
        self.background = chance = expit(gain + logit(share))

        own, shared = self._split_uses()
        evidence = own @ log_theta[..., :BACKGROUND].reshape(words.features, -1)
        evidence = evidence.reshape(cell.shape) + (shared @ log_theta[..., BACKGROUND])[..., None]
        prior = xlogy(shared.data.sum(), share) + xlogy(own.data.sum(), 1 - share)
        return evidence, prior + uses.data @ (entr(chance) + entr(1 - chance)) - divergence


def fit(
    corpus: Corpus, guess: np.ndarray, effort: Effort, seed: int, advance: Advance
) -> Posterior:
    """Run the updates from the responsibilities `guess`, and draw around the solution."""
    term, scores = corpus.comparisons, _Scores(corpus)
    words = _Words(term.words) if isinstance(term.words, WordModel) else None
    aspect, outcome = guess.sum(axis=2, dtype=float), guess.sum(axis=1, dtype=float)
    tally, weight = 0.0 if term.tally is None else term.tally, term.weight[:, None]
    allowed = term.evidence > IMPOSSIBLE / 2
    fixed = np.where(allowed, term.evidence, 0)
    aspect_mask, outcome_mask = (IMPOSSIBLE * ~allowed.any(axis=axis) for axis in (2, 1))
    speaks = term.speaks()[:, None]

    bounds: list[float] = []
    converged = False
    while not converged and len(bounds) < (effort.steps or MOST_SWEEPS):
        aspect_counts = term.aspect_concentration + term.weight @ aspect  # eq. 10
        log_share, divergence = _dirichlet(aspect_counts, term.aspect_concentration)
        read, word_bound = words.update(aspect, outcome) if words else (0.0, 0.0)
        evidence, before = fixed + read, scores.point
        wins = (weight * aspect)[..., None] * (speaks * outcome + tally)[:, None]
        log_win, log_prior = scores.improve(wins)

        fit = np.einsum("ra,rac->rc", aspect, evidence + log_win)
        outcome = normalise(fit + outcome_mask)  # eq. 17
        fit = log_share + np.einsum("rc,rac->ra", outcome, evidence)
        fit += np.einsum("rc,rac->ra", speaks * outcome + tally, log_win)
        aspect = normalise(fit + aspect_mask)  # eq. 16

        rows = np.sum(weight * (aspect * fit + entr(aspect)))
        rows += np.sum(weight * speaks * entr(outcome))
        bounds.append(rows + word_bound + log_prior - divergence)
        flat = len(bounds) > 1 and bounds[-1] - bounds[-2] <= 1e-6 * abs(bounds[-1]) + 1e-6
        converged = bool(flat and np.abs(scores.point - before).max() < 2e-3)
        advance(1)

    rng, mean, stride = np.random.default_rng(seed), scores.sites(), 1
    count, draws = effort.draws or default_draws(corpus.entities * corpus.aspects), {}
    if corpus.aspects > 1:
        mean["aspect_share"] = aspect_counts / aspect_counts.sum()
        draws["aspect_share"] = rng.dirichlet(aspect_counts, (1, count)).astype(np.float32)
    if words:
        mean["words"], stride = digamma(words.counts), thinning(words.counts.size, count)
        gammas = rng.standard_gamma(words.counts, (1, -(-count // stride), *words.counts.shape))
        draws["words"] = np.log(gammas + 1e-26).astype(np.float32)
    draws |= correlated_draws(corpus, mean, count, rng)
    responsibility = (aspect[:, :, None] * outcome[:, None, :]).astype(np.float32)
    return Posterior(draws, np.array([bounds]), converged, stride, responsibility=responsibility)
