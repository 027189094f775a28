"""The shift to like-with-like scores, and what accounts for a change, on simulated readings."""

import numpy as np
import pandas as pd
import pytest

from compare_ppl.readers.batches import Batch


def reviews(seed, products, each):
    rng = np.random.default_rng(seed)
    product = np.repeat(np.arange(products), each)
    return rng, product, rng.integers(0, 24, len(product)), rng.normal(size=len(product))


def test_products_are_scored_over_the_time_that_they_share(simulated):
    _, product, month, noise = reviews(0, 2, 2400)
    month = np.where(product == 1, 16 + month // 3, month)
    run = simulated(noise + np.where(product, 0.4, 2 * (month < 12)), product, month)
    assert run.levels.mean[0, 0] > run.levels.mean[1, 0] + 0.5
    np.testing.assert_allclose(run.score, [0, 0.4], atol=0.08)
    trends = run.trends()
    np.testing.assert_allclose(trends.mix @ trends.score[0], run.score, atol=1e-5)
    assert trends.span == ("2021-05-01", "2021-12-31")
    assert "that they share: May 2021 to December 2021. 1," in trends.span_warning


def test_the_span_of_a_small_file_is_the_shared_time_too(follow):
    _, product, month, noise = reviews(10, 2, [200, 40])
    trends = follow(noise, product, np.where(product, 20 + month // 6, month))
    assert trends.span == ("2021-09-01", "2021-12-31")
    assert trends.span_warning


def test_products_reviewed_alike_keep_their_scores(simulated):
    _, product, month, noise = reviews(1, 3, 600)
    run = simulated(noise + product, product, month)
    np.testing.assert_allclose(run.score, run.levels.mean[:, 0], atol=0.01)
    assert run.trends().span_warning is None
    assert run.trends().span == ("2020-01-01", "2021-12-31")


def test_a_product_with_no_reviews_in_the_shared_time_is_unsure(simulated):
    _, product, month, noise = reviews(2, 3, 1000)
    spread = simulated(noise, product, np.where(product == 2, month // 4, 12 + month // 2)).spread
    assert spread[2] > 5 * spread[0]


def test_products_that_share_no_time_are_not_told_apart_by_a_small_gap(simulated):
    _, product, month, noise = reviews(3, 2, 3000)
    run = simulated(noise + 0.3 * product, product, month // 4 + 18 * product)
    assert np.ptp(run.score) < 1.96 * np.hypot(*run.spread)
    assert run.trends().span_warning.startswith("No two products were reviewed in the same month")


def test_undated_reviews_are_taken_to_be_like_the_dated(simulated):
    _, product, month, noise = reviews(4, 3, 800)
    month = np.where((product == 2) | (np.arange(2400) % 4 == 0), -1, month)
    run = simulated(noise + (month < 0), product, month)
    np.testing.assert_allclose(run.score, run.levels.mean[:, 0], atol=0.02)
    assert run.trends().changes.empty


def test_adjusting_compares_at_one_mix_with_each_products_own_effects(simulated):
    rng, product, _, noise = reviews(5, 2, 4000)
    invited = rng.random(8000) < np.where(product, 0.8, 0.2)
    traits = {"source": pd.Categorical(invited)}
    signal = noise + invited * (1 + 0.6 * product)
    run = simulated(signal, product, traits=traits, adjusted=("source",))
    np.testing.assert_allclose(run.score, [0.5, 0.8], atol=0.06)


def test_a_harsh_writer_of_several_products_is_allowed_for(simulated):
    _, product, _, noise = reviews(6, 3, 300)
    place = np.arange(900) % 300
    # 150 harsh and kind writers review P0. The harsh go on to P1, and the kind to P2.
    writer = np.where(product == 0, place, 2 * place + product - 1)
    writer = np.where(writer < 300, writer, -1)
    signal = 0.4 * noise + np.where(writer < 0, 0, writer % 2 - 0.5) * 2
    run = simulated(signal, product, writers=writer)
    assert run.levels.mean[2, 0] - run.levels.mean[1, 0] > 0.9
    assert abs(run.score[2] - run.score[1]) < 0.45


def test_listings_that_share_their_reviews_have_one_event_which_is_not_the_markets(simulated):
    _, product, month, noise = reviews(7, 2, 600)
    signal = noise - (product == 0) * (month >= 12)
    rows = np.r_[np.tile(np.arange(600), 5), 600:1200]
    batches = (Batch("shared", np.arange(3000)),)
    trends = simulated(signal[rows], np.arange(3600) // 600, month[rows], batches=batches).trends()
    assert sorted(trends.changes["entity"]) == ["P0", "P1", "P2", "P3", "P4"]
    assert len(trends.events) == 1


def test_aspects_that_fall_together_are_one_event(follow):
    rng, product, month, _ = reviews(8, 2, 1500)
    level = (product == 0) * (month >= 8) * -1.0 + (product == 1) * (month >= 3)
    trends = follow(rng.normal(size=(3000, 3)) + level[:, None], product, month)
    assert len(trends.changes) == 6
    events = trends.events[["entity", "aspect", "date", "event"]].to_numpy().tolist()
    assert events == [["P1", "overall", "2020-04-01", 1], ["P0", "overall", "2020-09-01", 2]]


@pytest.mark.parametrize(
    ("column", "before", "after", "own_fall", "explained_by", "cause"),
    [
        ("verified", 0.2, 0.8, 0, "verified", ""),
        ("verified", 0.2, 0.3, 1, "", ""),  # the mix accounts for little of it
        ("recommended", 0.2, 0.8, 0, "", ""),  # a consequence
        ("app_version", 0.0, 0.6, 0, "", "app_version new"),
        ("software", 0.0, 0.95, 0, "", "software new"),  # only its dates show it to be a version
    ],
)
def test_a_change_is_checked_against_other_columns(
    follow, column, before, after, own_fall, explained_by, cause
):
    rng, product, month, noise = reviews(9, 1, 3000)
    is_new = rng.random(3000) < np.where(month >= 12, after, before)
    traits = {column: pd.Categorical(np.where(is_new, "new", "old"))}
    traits["colour"] = pd.Categorical(rng.choice(["red", "blue", None], 3000))
    changes = follow(
        noise - 1.5 * is_new - own_fall * (month >= 12), product, month, traits=traits
    ).changes
    assert changes[["date", "explained_by", "cause"]].to_numpy().tolist() == [
        ["2021-01-01", explained_by, cause]
    ]


def test_intervals_cover_the_scores_of_products_from_different_times(simulated):
    misses = []
    for seed in range(8):
        rng, product, month, noise = reviews(100 + seed, 30, 300)
        month = month // 3 + rng.integers(0, 17, 30)[product]
        steps = rng.normal(size=(24, 30)) * np.where(rng.random((24, 30)) < 0.02, 0.7, 0.06)
        truth = (steps + 0.08 * rng.normal(size=(24, 1))).cumsum(axis=0)
        run = simulated(truth[month, product] + noise, product, month)
        error = run.score - run.design.term.factors[0].mix @ truth[month.min() : month.max() + 1]
        misses += list((error - error.mean()) / run.spread)
    assert 0.9 < np.mean(np.abs(misses) < 1.96) < 0.99
