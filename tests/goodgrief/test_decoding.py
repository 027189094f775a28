import jax
import numpy as np
import pytest

from compare_ppl.goodgrief import UNRATED
from compare_ppl.goodgrief.decoding import Decoder, decode_all, ranker_griefs, relations_of
from compare_ppl.goodgrief.meta_models import META_MODELS, Group

BOUNDARIES = np.tile(np.float32([-3, -1, 1, 3]), (3, 1))
ONE_GROUP = (Group((0, 1, 2), 5),)


def decode(meta_model, scores, meta_scores):
    decoder = Decoder(META_MODELS[meta_model], ONE_GROUP)
    return decode_all(decoder, np.float32([scores]), BOUNDARIES, np.float32([meta_scores]))[
        0
    ].tolist()


def test_a_rankers_grief_is_the_distance_to_each_segment():
    # 0.5 lies in [-1, 1): it is 3.5 above -3, 1.5 above -1, 0.5 below 1 and 2.5 below 3.
    assert ranker_griefs(np.float32([0.5]), BOUNDARIES[:1]).tolist() == [[3.5, 1.5, 0, 0.5, 2.5]]


@pytest.mark.parametrize(
    ("scores", "agreement", "expected"),
    [
        # Alone the rankers say (3, 3, 2). Moving the last up to 3 costs 1 - 0.5.
        ([2, 2, 0.5], 0.75, [3, 3, 3]),
        ([2, 2, 0.5], 0.25, [3, 3, 2]),
        ([2, 2, 0.5], 0.5, [3, 3, 2]),  # a tie goes to the rankers
        # Alone they say (3, 3, 3). The cheapest change moves the second up, for 3 - 2.75.
        ([2, 2.75, 1.5], -1, [3, 4, 3]),
        ([2, 2.75, 1.5], -0.125, [3, 3, 3]),
        ([2, 2, 2], -5, [2, 3, 3]),  # among equal changes: the first aspect, downwards
        ([2, 0, 1], 5, [2, 2, 2]),  # (2, 2, 2) and (3, 3, 3) both cost 1: the lower
    ],
)
def test_unanimity_overrules_only_when_it_is_surer(scores, agreement, expected):
    assert decode("unanimity", scores, [agreement]) == expected


def test_the_order_model_puts_service_below_food():
    # Food and service are both 3 alone. "First above second" scores 2; lowering service costs 0.5.
    assert decode("order", [2, 1.5, 2], [0, 2, 0, 0, 0, 0]) == [3, 2, 3]


def test_blank_aspects_take_no_part_in_a_relation():
    ranks = np.int32([[2, UNRATED, 2], [2, UNRATED, 3], [2, UNRATED, UNRATED]])
    found = {name: relations_of(Decoder(m, ONE_GROUP), ranks) for name, m in META_MODELS.items()}
    assert found["unanimity"].tolist() == [[1], [-1], [0]]
    assert found["pairwise"].tolist() == [[0, 1, 0], [0, -1, 0], [0, 0, 0]]
    assert found["order"][1].tolist() == [0, 0, 1, -1, 0, 0]


@pytest.mark.parametrize("meta_model", META_MODELS)
@pytest.mark.parametrize(
    ("levels", "groups"),
    [
        ([4, 4, 4, 4], (Group((0, 1, 2, 3), 4),)),
        ([2, 3, 2, 5, 3], (Group((0, 2), 2), Group((1, 4), 3))),
    ],
)
def test_decoding_equals_brute_force(brute_force, meta_model, levels, groups):
    """Small whole numbers make ties, scores on a boundary and empty segments common."""
    decoder = Decoder(META_MODELS[meta_model], groups)
    relations = relations_of(decoder, np.zeros((1, len(levels)), np.int32)).shape[1]
    jitted, random = jax.jit(decoder.decode), np.random.default_rng(0)
    ties = overruled = 0
    for _ in range(150):
        boundaries = np.sort(random.integers(-3, 4, (len(levels), max(levels) - 1))).astype("f4")
        boundaries[np.arange(max(levels) - 1) >= np.array(levels)[:, None] - 1] = np.inf
        scores = random.integers(-4, 5, len(levels)).astype("f4")
        meta_scores = random.integers(-6, 7, relations).astype("f4")
        rated = random.random(len(levels)) < 0.85

        found = tuple(jitted(scores, boundaries, meta_scores, rated).tolist())

        totals, own = brute_force(meta_model, groups, scores, boundaries, meta_scores, rated)
        least = min(totals.values())
        assert totals[found] == least
        if totals[own] == least:
            assert found == own
        ties += list(totals.values()).count(least) > 1
        overruled += found != own
    assert ties > 20
    assert overruled > 20


def test_unanimity_needs_no_enumeration():
    decoder = Decoder(META_MODELS["unanimity"], (Group(tuple(range(40)), 5),))
    scores = np.float32([[2] * 39 + [0.5]])
    assert (decode_all(decoder, scores, BOUNDARIES[[0] * 40], np.float32([[1]])) == 3).all()
