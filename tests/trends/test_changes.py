"""Paths and changes on simulated signals whose truth is known."""

import numpy as np
import pytest

from compare_ppl import InputError
from compare_ppl.trends import ALL_PRODUCTS
from compare_ppl.trends.periods import calendar_for


def reviews(seed, products, each, months=24):
    rng = np.random.default_rng(seed)
    product = np.repeat(np.arange(products), each)
    return product, rng.integers(0, months, len(product)), rng.normal(size=len(product))


def listed(trends, *names):
    return trends.changes[list(names or ("entity", "date", "scope"))].to_numpy().tolist()


@pytest.mark.parametrize("products", [1, 2, 3, 10])
def test_one_products_fall_is_its_own(follow, products):
    product, month, noise = reviews(0, products, 900)
    trends = follow(noise - (product == 0) * (month >= 14), product, month)
    assert listed(trends) == [["P0", "2021-03-01", "own"]]
    change = trends.changes.iloc[0]
    assert change["change"] == pytest.approx(-1, abs=0.2)
    assert (change["pace"], change["reviews_after"]) == ("sudden", (month[:900] >= 14).sum())
    path = trends.score[0, :, 0]
    assert path[13] - path[14] > 0.5


def test_a_fall_of_all_products_is_listed_once_and_hides_no_other(follow):
    product, month, noise = reviews(1, 8, 900)
    trends = follow(noise - 0.7 * (month >= 8) + (product == 3) * (month >= 16), product, month)
    assert listed(trends) == [["P3", "2021-05-01", "own"], [ALL_PRODUCTS, "2020-09-01", "shared"]]


def test_a_season_is_no_products_own_change(follow):
    product, month, noise = reviews(2, 6, 1500, months=36)
    summer = np.isin(month % 12, (5, 6, 7))
    trends = follow(noise - 0.6 * summer, product, month)
    assert set(trends.changes["scope"]) == {"shared"}
    falls = trends.changes.query("change < 0")["date"]
    assert sorted(falls) == ["2020-06-01", "2021-06-01", "2022-06-01"]


def test_a_dominant_products_fall_is_not_taken_for_the_markets(follow):
    product, month, noise = reviews(3, 4, [6000, 60, 60, 60])
    trends = follow(noise - (product == 0) * (month >= 10), product, month)
    assert listed(trends) == [["P0", "2020-11-01", "own"]]


def test_a_product_that_holds_still_while_the_others_fall_has_not_changed(follow):
    product, month, noise = reviews(4, 10, 700)
    trends = follow(noise - (product > 0) * (month >= 12), product, month)
    assert listed(trends) == [[ALL_PRODUCTS, "2021-01-01", "shared"]]


def test_a_passing_dip_has_a_start_and_an_end(follow):
    product, month, noise = reviews(5, 1, 1500)
    trends = follow(noise - np.isin(month, (10, 11)), product, month)
    assert sorted(trends.changes["date"]) == ["2020-11-01", "2021-01-01"]


def test_a_slow_slide_is_called_gradual(follow):
    product, month, noise = reviews(6, 1, 3000)
    assert listed(follow(noise - month / 50, product, month), "pace") == [["gradual"]]


def test_an_aspect_changes_alone_though_some_reviews_lack_it(follow):
    product, month, noise = reviews(7, 3, 1200)
    rng = np.random.default_rng(70)
    price = rng.normal(size=len(noise)) + (product == 2) * (month >= 6)
    price[(rng.random(len(noise)) < 0.4) | (product == 1)] = np.nan
    trends = follow(np.column_stack([noise, price]), product, month)
    assert listed(trends, "entity", "aspect", "date") == [["P2", "price", "2020-07-01"]]
    assert trends.table.notna().all(axis=None)


def test_skewed_and_sparse_signals_raise_few_false_alarms(follow):
    alarms = 0
    for seed in range(40):
        product, month, noise = reviews(seed, 8, 120, months=10)
        rng = np.random.default_rng(1000 + seed)
        stars = np.where(rng.random(len(noise)) < 0.07, 1, 5 - (noise > 1))
        rare = rng.choice([0, -6, 5], len(noise), p=[0.95, 0.04, 0.01]) + noise / 10
        alarms += len(follow(np.column_stack([stars, rare]), product, month).changes) > 0
    assert alarms <= 2


def test_intervals_cover_paths_that_drift_break_and_move_together(follow):
    product, month, noise = reviews(8, 150, 200)
    rng = np.random.default_rng(80)
    steps = rng.normal(size=(24, 150)) * np.where(rng.random((24, 150)) < 0.01, 0.7, 0.05)
    truth = (steps + 0.08 * rng.normal(size=(24, 1))).cumsum(axis=0)
    trends = follow(truth[month, product] + noise, product, month)
    assert 0.92 < np.mean(np.abs(trends.score[0] - truth) < 1.96 * trends.spread[0]) < 0.98


def test_a_path_averages_to_the_whole_span_score_and_bridges_an_empty_period(follow):
    product, month, noise = reviews(9, 2, 500)
    month = np.where(product == 1, month.clip(min=12), np.where(month == 5, 6, month))
    signal = noise + month / 20
    table = follow(signal, product, month).table
    for name, rows in table.groupby("entity"):
        mean = signal[product == int(name[1])].mean()
        assert np.average(rows["score"], weights=rows["reviews"]) == pytest.approx(mean, abs=1e-5)
    assert table.groupby("entity")["period"].min().tolist() == ["2020-01-01", "2021-01-01"]
    assert table.query("period == '2020-06-01'")["reviews"].tolist() == [0]


@pytest.mark.parametrize(
    ("signal", "product", "month"),
    [([3], [0], [0]), ([3, 3, 3], [0, 0, 0], [0, 1, 2]), ([1, 5, 2], [0, 1, 2], [0, 4, 9])],
)
def test_next_to_nothing_gives_finite_paths_and_no_change(follow, signal, product, month):
    trends = follow(signal, np.array(product), month)
    assert np.isfinite(trends.table[["score", "score_low", "score_high"]]).all(axis=None)
    assert trends.changes.empty


def days(count, span):
    return np.linspace(18300, 18300 + span, count).astype(int).astype("datetime64[D]")


@pytest.mark.parametrize(
    ("count", "span", "period"),
    [
        (50, 60, "week"),
        (5000, 250, "week"),
        (200, 250, "month"),
        (5000, 800, "month"),
        (200, 800, "quarter"),
        (9000, 2500, "quarter"),
        (9000, 6000, "year"),
    ],
)
def test_the_period_suits_the_span_and_the_number_of_reviews(count, span, period):
    assert calendar_for(days(count, span), np.zeros(count, int)).period == period


def test_a_stray_date_neither_coarsens_the_period_nor_fills_decades():
    dates = np.append(days(2000, 700), np.datetime64("1970-01-01"))
    calendar = calendar_for(dates, np.zeros(2001, int))
    assert calendar.period == "month"
    assert len(calendar.starts) < 40
    assert (calendar.starts[calendar.place(dates)] == dates.astype("datetime64[M]")).all()


def test_a_thin_tail_of_old_reviews_makes_the_period_longer():
    dates = np.append(days(50_000, 200), days(200, 5000) - np.timedelta64(5000, "D"))
    assert calendar_for(dates, np.zeros(len(dates), int)).period == "quarter"


@pytest.mark.parametrize(("period", "message"), [("week", "limit is 600"), ("day", "must be week")])
def test_a_period_that_cannot_be_had_is_refused(period, message):
    with pytest.raises(InputError, match=message):
        calendar_for(days(900, 6000), np.zeros(900, int), period)


@pytest.mark.parametrize("empty", [0, 1])
def test_a_column_that_no_review_has_keeps_its_whole_span_score(follow, empty):
    product, month, noise = reviews(11, 2, 400)
    signal = np.column_stack([noise - (month >= 12) * (product == 0)] * 2)
    signal[:, empty] = np.nan
    trends = follow(signal, product, month)
    assert not trends.score[empty].any()
    assert listed(trends, "entity", "aspect") == [["P0", trends.aspects[1 - empty]]]
