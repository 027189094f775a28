"""Rankings by segment on simulated signals whose truth is known."""

import numpy as np
import pytest

from compare_ppl import DataWarning
from compare_ppl.trends import ALL_PRODUCTS

COUNTRIES = np.array(["DE", "FR", "UK", "US"])


@pytest.fixture
def by(simulated):
    return lambda signal, product, values: simulated(signal, product, by=values).segments()


def reviews(seed, count=4000, products=5):
    rng = np.random.default_rng(seed)
    return rng.integers(0, products, count), rng.choice(COUNTRIES, count), rng.normal(size=count)


def test_the_leader_of_one_segment_is_found_and_named(by):
    product, country, noise = reviews(0)
    special = (product == 0) & (country == "FR")
    segments = by(noise + 0.4 * (product == 4) + special, product, country)
    leaders = segments.table.query("rank == 1").set_index("segment")["entity"]
    assert leaders.to_dict() == {"DE": "P4", "FR": "P0", "UK": "P4", "US": "P4"}
    first = segments.differences.iloc[0]
    assert (first["segment"], first["entity"], first["reviews"]) == ("FR", "P0", special.sum())
    assert first["difference"] == pytest.approx(1, abs=0.25)
    assert set(segments.differences["entity"]) == {"P0"}


def test_a_harsh_country_is_shared_by_all_products(by):
    product, country, noise = reviews(1)
    differences = by(noise - 0.6 * (country == "DE"), product, country).differences
    assert set(differences["entity"]) == {ALL_PRODUCTS}
    assert differences["segment"][0] == "DE"
    assert differences["difference"][0] == pytest.approx(-0.6, abs=0.12)


def test_a_thin_segment_leans_on_the_products_other_reviews(by):
    product, country, noise = reviews(2)
    product[:2], country[:2], noise[:2] = 0, "IS", 2.5
    segments = by(noise, product, country)
    row = segments.table.query("segment == 'IS'").iloc[0]
    assert row["reviews"] == 2
    assert abs(row["score"]) < 0.2
    assert segments.differences.empty


def test_many_segments_raise_few_false_alarms(by):
    alarms = 0
    for seed in range(30):
        rng = np.random.default_rng(seed)
        stars = rng.choice([1.0, 4, 5], 1500, p=[0.1, 0.2, 0.7])
        segments = by(stars, rng.integers(0, 3, 1500), rng.integers(0, 40, 1500).astype(str))
        alarms += len(segments.differences) > 0
    assert alarms <= 2


def test_blanks_and_rare_values_are_kept_under_their_own_names(by):
    product, _, noise = reviews(3, 1400, 1)
    values = [""] * 200 + [f"v{number // 2}" for number in range(1200)]
    with pytest.warns(DataWarning, match="601 values.*other 202 reviews"):
        table = by(noise, product, values).table.set_index("segment")
    assert table["reviews"][["(blank)", "(other values)"]].tolist() == [200, 202]
    assert table["reviews"].sum() == 1400


def test_a_column_that_only_groups_the_products_keeps_their_scores(by):
    product, _, noise = reviews(4)
    signal = np.column_stack([noise + product, np.where(product == 1, np.nan, noise)])
    segments = by(signal, product, np.where(product < 2, "cheap", "dear"))
    overall = segments.table.query("aspect == 'overall'").set_index("entity").sort_index()
    means = np.bincount(product, signal[:, 0]) / np.bincount(product)
    np.testing.assert_allclose(overall["score"], means, atol=1e-6)
    assert overall["rank"].tolist() == [2, 1, 3, 2, 1]
    assert segments.table.loc[segments.table["rank"] == 0, "entity"].tolist() == ["P1"]
    assert segments.differences.empty


@pytest.mark.parametrize("empty", [0, 1])
def test_a_column_that_no_review_has_gives_no_difference(by, empty):
    product, country, noise = reviews(5, 300)
    signal = np.column_stack([noise, noise])
    signal[:, empty] = np.nan
    segments = by(signal, product, country)
    assert segments.table.notna().all(axis=None)
    assert segments.differences.empty
