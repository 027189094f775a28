"""The paper's variational method (§4.1): closed-form updates, and point estimates of the scores.

Each update maximises the bound in one factor of eq. 4, so the bound never falls. The paper has no
intervals; these come from a Laplace approximation at the scores' estimate.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy.special import digamma, gammaln, xlogy
from scipy import sparse, special

from compare_ppl.arrays import IMPOSSIBLE, Array, log_outcomes
from compare_ppl.comparegem.words import BACKGROUND, WordModel
from compare_ppl.inference.linear import root_noise
from compare_ppl.inference.plan import prior_roots
from compare_ppl.inference.posterior import Effort, Posterior, default_draws, thinning
from compare_ppl.modelling.comparisons import OWNER_SCALE
from compare_ppl.modelling.corpus import Corpus
from compare_ppl.modelling.term import Sites
from compare_ppl.outcomes import FIRST_WINS
from compare_ppl.progress import Advance
from compare_ppl.sparse import pad, padded_size

MOST_SWEEPS = 1000
_SCORE_STEPS = 12


class _Entries(NamedTuple):
    """The features of every sentence, one entry per distinct feature of a sentence."""

    row: Array
    feature: Array
    count: Array


class Solution(NamedTuple):
    """The variational parameters."""

    aspect: Array  # q(a_s), [row, aspect]
    outcome: Array  # q(c_s), [row, outcome]
    background: Array  # q(ν_sw = background), [entry]
    score: Array  # [entity, aspect]
    owner_advantage: Array
    aspect_counts: Array  # of q(π), [aspect]
    word_counts: Array  # of q(θ), [feature, aspect, 3]

    def mean(self, corpus: Corpus) -> Sites:
        """The continuous variables at this solution."""
        term = corpus.comparisons
        sites = {"score": self.score}
        if term.words is not None:
            # θ ignores the total of its gamma variables, which is left at its prior mean.
            total = term.words.concentration * len(self.word_counts)
            shift = np.log(total / self.word_counts.sum(0))
            sites["words"] = special.digamma(self.word_counts) + shift
        if corpus.aspects > 1:
            sites["aspect_share"] = self.aspect_counts / self.aspect_counts.sum()
        if term.owner is not None:
            sites["owner_advantage"] = self.owner_advantage
        return sites


def _dirichlet(counts: Array, prior: Array, in_use: Array) -> tuple[Array, Array]:
    """E[log p] of Dirichlets along the first axis, and their summed divergence from the prior."""
    total = (in_use * counts).sum(axis=0)
    expected = digamma(counts) - digamma(total)
    terms = in_use * (gammaln(prior) - gammaln(counts) + (counts - prior) * expected)
    divergence = terms.sum(axis=0) + gammaln(total) - gammaln(prior * in_use.sum())
    return expected, divergence.sum()


def _log_wins(corpus: Corpus, score: Array, advantage: Array) -> Array:
    return log_outcomes(
        corpus.comparisons.win_logit({"score": score, "owner_advantage": advantage})
    )


def _score_penalty(corpus: Corpus, score: Array, advantage: Array) -> Array:
    precision = jnp.linalg.inv(corpus.score_covariance)
    return (jnp.sum(score @ precision * score) + (advantage / OWNER_SCALE) ** 2) / 2


def _improve_scores(corpus: Corpus, point: tuple[Array, Array], wins: Array) -> Any:
    """Raise eq. 18 for expected `wins` ``[row, aspect, outcome]``.

    The logistic term is bounded below by a quadratic that touches it at `point` (Jaakkola and
    Jordan), and conjugate gradients climb that quadratic. So the step can never lower eq. 18.
    """

    term = corpus.comparisons

    def logit(point: tuple[Array, Array]) -> Array:
        return term.win_logit({"score": point[0], "owner_advantage": point[1]})

    size = jnp.maximum(jnp.abs(logit(point)), 1e-3)
    bend = wins.sum(axis=2) * jnp.tanh(size / 2) / (2 * size)
    lead = wins[..., FIRST_WINS] - wins.sum(axis=2) / 2

    def curve(point: tuple[Array, Array]) -> Array:
        return jnp.sum(bend * logit(point) ** 2) / 2 + _score_penalty(corpus, *point)

    degree = jnp.zeros_like(point[0]).at[term.first].add(bend).at[term.second].add(bend)
    diagonal = (
        term.sensitivity**2 * degree + 1 / jnp.diag(corpus.score_covariance),
        bend.sum() + 1 / OWNER_SCALE**2,
    )
    gradient = jax.grad(lambda point: jnp.sum(lead * logit(point)) - curve(point))(point)
    step, _ = jax.scipy.sparse.linalg.cg(
        jax.grad(curve),
        gradient,
        maxiter=_SCORE_STEPS,
        tol=1e-3,
        M=lambda vector: jax.tree.map(jnp.divide, vector, diagonal),
    )
    return jax.tree.map(jnp.add, point, step)


def _update_words(
    words: WordModel, entries: _Entries, state: Solution, rows: int
) -> tuple[Solution, Array, Array]:
    """Eq. 11 to 15. Also gives each row's expected log evidence, and the words' bound."""
    aspect, outcome = state.aspect[entries.row], state.outcome[entries.row]

    def sources(background: Array, outcome: Array) -> Array:
        """How much of each entry comes from θ_≻, θ_≺ and θ_b."""
        return jnp.concatenate([(1 - background[:, None]) * outcome, background[:, None]], axis=1)

    used = aspect[:, :, None] * sources(state.background, outcome)[:, None, :]
    counts = jax.ops.segment_sum(
        entries.count[:, None, None] * used, entries.feature, words.features
    )
    counts += words.concentration
    log_theta, divergence = _dirichlet(counts, words.concentration, words.in_use[:, None, None])

    log_word = log_theta[entries.feature]
    expected = (aspect[:, :, None] * log_word).sum(axis=1)
    share = words.background_share
    gain = expected[:, BACKGROUND] - (outcome * expected[:, :BACKGROUND]).sum(axis=1)
    background = jax.nn.sigmoid(gain + jnp.log(share) - jnp.log1p(-share))

    chosen = background[:, None, None]
    per_entry = chosen * log_word[..., BACKGROUND:] + (1 - chosen) * log_word[..., :BACKGROUND]
    evidence = jax.ops.segment_sum(
        entries.count[:, None, None] * per_entry, entries.row, rows, indices_are_sorted=True
    )
    switches = xlogy(background, share) - xlogy(background, background)
    switches += xlogy(1 - background, 1 - share) - xlogy(1 - background, 1 - background)
    state = state._replace(background=background, word_counts=counts)
    return state, evidence, entries.count @ switches - divergence


@jax.jit
def _sweep(corpus: Corpus, entries: _Entries, state: Solution) -> tuple[Solution, Array, Array]:
    """Update every factor once. Returns the state, the bound by row, and the rest of the bound."""
    term = corpus.comparisons
    tally = 0.0 if term.tally is None else term.tally
    present = term.weight[:, None]
    aspect_counts = term.aspect_concentration + (present * state.aspect).sum(axis=0)  # eq. 10
    log_share, divergence = _dirichlet(
        aspect_counts, term.aspect_concentration, jnp.ones(corpus.aspects)
    )
    allowed = term.evidence > IMPOSSIBLE / 2
    evidence, rest = jnp.where(allowed, term.evidence, 0), -divergence
    if term.words is not None:
        state, read, word_bound = _update_words(term.words, entries, state, term.rows)
        evidence, rest = evidence + read, rest + word_bound

    # A row with no text has an outcome that nothing bears on. It is summed out exactly, where
    # a factor for it would only slow the scores down.
    length = jax.ops.segment_sum(entries.count, entries.row, term.rows)
    leans = (term.evidence[..., 0] != term.evidence[..., 1]).any(axis=1)
    speaks = (leans | (length > 0))[:, None]

    def wins(outcome: Array) -> Array:
        return (speaks * outcome + tally)[:, None, :]

    expected_wins = (present * state.aspect)[..., None] * wins(state.outcome)
    score, advantage = _improve_scores(corpus, (state.score, state.owner_advantage), expected_wins)
    log_win = _log_wins(corpus, score, advantage)

    fit = (state.aspect[..., None] * (evidence + log_win)).sum(axis=1)
    outcome = jax.nn.softmax(fit, where=allowed.any(axis=1))  # eq. 17
    fit = log_share + (outcome[:, None] * evidence + wins(outcome) * log_win).sum(axis=2)
    aspect = jax.nn.softmax(fit, where=allowed.any(axis=2))  # eq. 16

    by_row = (aspect * fit - xlogy(aspect, aspect)).sum(axis=1)
    by_row -= (speaks * xlogy(outcome, outcome)).sum(axis=1)
    state = Solution(
        aspect, outcome, state.background, score, advantage, aspect_counts, state.word_counts
    )
    return state, term.weight * by_row, rest - _score_penalty(corpus, score, advantage)


def _ascend(
    corpus: Corpus, guess: np.ndarray, most_sweeps: int, advance: Advance
) -> tuple[Solution, np.ndarray, bool]:
    term = corpus.comparisons
    padded = corpus.for_jax(padded=True)
    rows, words = padded.comparisons.rows, padded.comparisons.words
    entries = _Entries(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0, np.float32))
    features, share = 0, 0.0
    if term.words is not None:
        found = term.words.counts.tocoo()
        size = padded_size(found.nnz, 1024)
        entries = _Entries(
            pad(found.row, size, rows - 1), pad(found.col, size), pad(found.data, size)
        )
        features, share = term.words.features, term.words.background_share
    state = Solution(
        pad(guess.sum(axis=2), rows),
        pad(guess.sum(axis=1), rows),
        np.full(len(entries.row), share),
        np.zeros((padded.entities, corpus.aspects)),
        np.zeros(()),
        np.zeros(corpus.aspects),
        np.zeros((words.features if words else 0, corpus.aspects, 3)),
    )
    state, entries = jax.device_put((Solution(*(v.astype("f4") for v in state)), entries))
    bounds: list[float] = []
    converged = False
    while not converged and len(bounds) < most_sweeps:
        before = np.asarray(state.score)
        state, by_row, rest = _sweep(padded, entries, state)
        bounds.append(float(np.asarray(by_row).sum(dtype=float)) + float(rest))
        flat = len(bounds) > 1 and bounds[-1] - bounds[-2] <= 1e-6 * abs(bounds[-1]) + 1e-6
        converged = bool(flat and np.abs(np.asarray(state.score) - before).max() < 2e-3)
        advance(1)
    state = jax.device_get(state)
    state = state._replace(
        aspect=state.aspect[: term.rows],
        outcome=state.outcome[: term.rows],
        score=state.score[: corpus.entities],
        word_counts=state.word_counts[:features],
    )
    return state, np.array(bounds), converged


def conjugate_draws(
    aspect_counts: np.ndarray, word_counts: np.ndarray, draws: int, rng: np.random.Generator
) -> tuple[dict[str, np.ndarray], int]:
    """One chain of π and of the word parameters from their Dirichlets, and the latter's stride."""
    sites, stride = {}, thinning(word_counts.size, draws)
    if len(aspect_counts) > 1:
        sites["aspect_share"] = rng.dirichlet(aspect_counts, (1, draws)).astype(np.float32)
    if word_counts.size:
        gammas = rng.standard_gamma(word_counts, (1, -(-draws // stride), *word_counts.shape))
        sites["words"] = np.log(gammas + 1e-26).astype(np.float32)
    return sites, stride


def _laplace_draws(corpus: Corpus, mean: Sites, draws: int, rng: np.random.Generator) -> Sites:
    """One chain of the scores and the owner's advantage, correlated, around `mean`."""
    names = [name for name in ("score", "owner_advantage") if name in mean]
    roots = [corpus.comparisons.fisher_root(mean), *prior_roots(corpus, corpus.entities)]
    root = sparse.block_array([[one.get(name) for name in names] for one in roots], format="csr")
    noise = root_noise(root, draws, rng).T.astype(np.float32)
    parts = np.split(noise - noise.mean(axis=0), [mean["score"].size], axis=1)
    return {
        name: mean[name] + part.reshape(1, draws, *mean[name].shape)
        for name, part in zip(names, parts, strict=False)
    }


@jax.enable_x64(False)
def fit(
    corpus: Corpus, guess: np.ndarray, effort: Effort, seed: int, advance: Advance
) -> Posterior:
    """Run the updates from the responsibilities `guess`, and draw around the solution."""
    solution, bounds, converged = _ascend(corpus, guess, effort.steps or MOST_SWEEPS, advance)
    rng = np.random.default_rng(seed)
    count = effort.draws or default_draws(corpus.entities * corpus.aspects)
    sites, stride = conjugate_draws(solution.aspect_counts, solution.word_counts, count, rng)
    draws = sites | _laplace_draws(corpus, solution.mean(corpus), count, rng)
    responsibility = solution.aspect[:, :, None] * solution.outcome[:, None, :]
    return Posterior(draws, bounds[None], converged, stride, responsibility=responsibility)
