"""The perceptron step. The comments count ranks from 1, as the slides do; the arrays from 0."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy import sparse

from compare_ppl.goodgrief import UNRATED, prank
from compare_ppl.goodgrief.decoding import INDEPENDENT, Decoder
from compare_ppl.goodgrief.meta_models import META_MODELS, Group
from compare_ppl.goodgrief.training import similarity_mixing

step = jax.jit(prank.step, static_argnums=0)


def one_step(rule, weights, boundaries, x, ranks, decoder=INDEPENDENT, meta_scores=()):
    rankers = prank.Rankers(jnp.float32(np.transpose(weights)), jnp.float32(boundaries))
    rows = prank.Rows.from_scipy(sparse.csr_array([x]))
    state = prank.State(rankers, None, jnp.int32(0))
    learner = prank.Learner(decoder, rule)
    after = step(learner, state, rows, 0, np.int32(ranks) - 1, np.float32(meta_scores)).rankers
    return after.weights.T.tolist(), after.boundaries.tolist()


def test_the_first_step_from_zero():
    # w·x = 0 and every b_r = 0, so ŷ = 5. With y = 2, y_r = (1, -1, -1, -1).
    start = [[0, 0, 0]], [[0, 0, 0, 0]], [1, 0, 1], [2]
    # margin: (0 - 0)·y_r ≤ 0 for all r, so τ = y_r. Σ τ = -2; w = -2x; b = -τ.
    assert one_step("margin", *start) == ([[-2, 0, -2]], [[-1, 1, 1, 1]])
    # between: (5 - r - ½)·y_r = (3.5, -2.5, -1.5, -0.5), so τ = (0, -1, -1, -1). Σ τ = -3.
    assert one_step("between", *start) == ([[-3, 0, -3]], [[0, 1, 1, 1]])


@pytest.mark.parametrize("rule", prank.RULES)
def test_a_prediction_that_is_too_high(rule):
    # w·x = 1 + 2 = 3 lies in [2, 4), so ŷ = 4. With y = 2, y_r = (1, -1, -1, -1).
    found = one_step(rule, [[1, 5, 2]], [[-2, 0, 2, 4]], [1, 0, 1], [2])
    if rule == "printed":
        # (4 - r)·y_r = (3, -2, -1, 0), so τ = (0, -1, -1, -1), and Σ τ = -3.
        assert found == ([[-2, 5, -1]], [[-2, 1, 3, 5]])
    else:
        # margin: (3 - b_r)·y_r = (5, -3, -1, 1). between: (3.5 - r)·y_r = (2.5, -1.5, -0.5, 0.5).
        # Both give τ = (0, -1, -1, 0), and Σ τ = -2.
        assert found == ([[-1, 5, 0]], [[-2, 1, 3, 4]])


@pytest.mark.parametrize("rule", prank.RULES)
def test_a_prediction_that_is_too_low_and_one_that_is_right(rule):
    # w·x = -1 lies in [-2, 0), so ŷ = 2. With y = 4, y_r = (1, 1, 1, -1), and τ = (0, 1, 1, 0).
    start = [[1, 5, -2]], [[-2, 0, 2, 4]], [1, 0, 1]
    assert one_step(rule, *start, [4]) == ([[3, 5, 0]], [[-2, -1, 1, 4]])
    assert one_step(rule, *start, [2]) == start[:2]
    assert one_step(rule, *start, [UNRATED + 1]) == start[:2]


def test_a_joint_step_corrects_an_overruled_ranker_and_keeps_its_boundaries_in_order():
    # The scores are 0.5 and -5. Alone, the first says 4, as [0, 0) and [0, 0) are empty, and the
    # second says 2. Agreeing on 2 costs the first 0.5, less than a·x = 3, so ŷ = (2, 2).
    # With y = (4, 2) only the first is wrong: τ = (0, 1, 1, 0), w = 0.5 + 2, and
    # b = (0, -1, -1, 4), which has crossed and is sorted.
    decoder = Decoder(META_MODELS["unanimity"], (Group((0, 1), 5),))
    boundaries = [[0, 0, 0, 4], [-8, -2, 2, 4]]
    found = one_step("between", [[0.5], [-5]], boundaries, [1], [4, 2], decoder, [3])
    assert found == ([[2.5], [-5]], [[-1, -1, 0, 4], [-8, -2, 2, 4]])


def test_similarity_is_the_cosine_over_reviews_that_rate_both():
    # Ranks (1, 2) and (2, 1) are rated together: the cosine is 4 / (√5·√5).
    mixing = similarity_mixing(np.int32([[0, 1], [1, 0], [4, UNRATED]]))
    np.testing.assert_allclose(mixing, [[2, 0.8], [0.8, 2]])


def plain_epochs(x, ranks, levels, orders, rule, predict, mixing):
    """Steps 1 to 4.c as a loop over dense rows. Returns the last and the mean parameters."""
    weights = np.zeros((x.shape[1], len(levels)))
    boundaries = np.where(np.arange(max(levels) - 1) < levels[:, None] - 1, 0, np.inf)
    history = []
    for row in np.concatenate(orders):
        scores = mixing @ (x[row] @ weights)
        predicted = predict(row, scores, boundaries)
        for i, (guess, truth) in enumerate(zip(np.add(predicted, 1), ranks[row] + 1, strict=True)):
            if truth in (guess, UNRATED + 1):
                continue
            for r in range(1, levels[i]):
                y = -1 if truth <= r else 1
                fires = {
                    "margin": (scores[i] - boundaries[i, r - 1]) * y <= 0,
                    "between": (guess - r - 0.5) * y < 0,
                    "printed": (guess - r) * y <= 0,
                }[rule]
                weights[:, i] += fires * y * x[row]
                boundaries[i, r - 1] -= fires * y
            boundaries[i].sort()
        history.append((weights.copy(), boundaries.copy()))
    return history[-1], [np.mean(each, axis=0) for each in zip(*history, strict=True)]


@pytest.mark.parametrize(
    ("meta_model", "rule", "similarity"),
    [
        (None, "margin", False),
        (None, "printed", True),
        ("unanimity", "between", False),
        ("unanimity", "printed", False),
        pytest.param("pairwise", "between", False, marks=pytest.mark.slow),
        pytest.param("order", "margin", False, marks=pytest.mark.slow),
    ],
)
def test_jitted_epochs_equal_a_plain_loop(brute_force, meta_model, rule, similarity):
    random = np.random.default_rng(1)
    count, levels = 60, np.array([4, 4, 2, 4])
    # Sixteenths are exact in float32. Rows have from no entries to thirty.
    x = (
        random.integers(1, 33, (count, 30))
        / 16
        * (random.random((count, 30)) < np.linspace(0, 1, count)[:, None])
    )
    ranks = np.where(
        random.random((count, 4)) < 0.15, UNRATED, random.integers(0, levels, (count, 4))
    )
    groups = (Group((0, 1, 3), 4),) if meta_model else ()
    relations = {None: 0, "unanimity": 1, "pairwise": 3, "order": 6}[meta_model]
    meta_scores = random.normal(0, 10, (count, relations)).astype("f4")
    mixing = np.eye(4, dtype="f4") + 0.5 * similarity
    orders = [random.permutation(count)[:50] for _ in range(3)]
    decoder = Decoder(META_MODELS[meta_model or "unanimity"], groups)
    decode = jax.jit(decoder.decode)

    def predict(row, scores, boundaries):
        review = scores, boundaries, meta_scores[row], ranks[row] != UNRATED
        totals, own = brute_force(meta_model, groups, *review)
        best = [each for each, total in totals.items() if total == min(totals.values())]
        if own in best or len(best) == 1:
            return own if own in best else best[0]
        chosen = tuple(decode(*review).tolist())  # the rules for other ties have their own test
        assert chosen in best
        return chosen

    last, mean = plain_epochs(x, ranks, levels, orders, rule, predict, mixing)

    state, rows = prank.init(30, levels, average=True), prank.Rows.from_scipy(sparse.csr_array(x))
    for order in orders:
        padded = np.pad(order, (0, 14))
        data = ranks, meta_scores, mixing if similarity else None
        state = prank.epoch(prank.Learner(decoder, rule), state, rows, padded, 50, *data)
    for found, expected in zip(state.rankers, last, strict=True):
        np.testing.assert_array_equal(found, expected)
    for found, expected in zip(prank.result(state), mean, strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-4)


def test_prank_keeps_its_mistake_bound_on_separable_data():
    """The summed rank loss is at most (k - 1)(R² + 1)/γ², for a rule of norm 1 with margin γ."""
    random = np.random.default_rng(2)
    weights, boundaries = np.array([1.0, -1.0]), np.array([-0.6, 0.6])
    x = random.uniform(-1, 1, (20_000, 2))
    x = x[np.abs((x @ weights)[:, None] - boundaries).min(axis=1) > 0.35]
    ranks = np.searchsorted(boundaries, x @ weights)[:, None]
    margin = 0.35 / np.linalg.norm([*weights, *boundaries])
    bound = 2 * ((x**2).sum(axis=1).max() + 1) / margin**2
    learner, rows = prank.Learner(INDEPENDENT, "margin"), prank.Rows.from_scipy(sparse.csr_array(x))

    def visit(state, review):
        row, features, rank = review
        score = features @ state.rankers.weights
        loss = jnp.abs((score >= state.rankers.boundaries).sum() - rank[0])
        return prank.step(learner, state, rows, row, rank, jnp.zeros(0)), loss

    start = prank.init(2, np.array([3]), average=False)
    _, losses = jax.lax.scan(visit, start, (np.arange(len(x)), x, ranks))
    assert bound < len(x) / 20  # a learner that kept erring would pass it
    assert 0 < losses.sum() <= bound
