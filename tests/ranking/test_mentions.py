"""An aspect's score rests on what is said of that aspect. The cases are made up."""

from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import compare_ppl as cp

pytestmark = pytest.mark.filterwarnings("ignore::compare_ppl.DataWarning")
CASES = Path(__file__).parent / "cases"
ASPECTS = ["sound", "battery", "comfort", "price"]


def ranked(name):
    return cp.rank(CASES / f"{name}.csv", aspects=ASPECTS)


def on(ranking, aspect):
    return ranking.rankings.query("aspect == @aspect").set_index("entity")


def surest_lead(ranking):
    pairs = list(permutations(ranking.entities, 2))
    return max(ranking.beats(*pair, aspect) for pair in pairs for aspect in ranking.aspects)


@pytest.fixture(scope="module")
def silent():
    return ranked("never_mentions_battery")


def test_a_product_that_is_never_mentioned_has_no_rank_and_a_wide_interval(silent):
    battery = on(silent, "battery")
    assert battery["basis"].to_dict() == {
        "Brixo": "mentions",
        "Cendal": "mentions",
        "Alvora": "borrowed",
    }
    assert battery["rank"].fillna(0).tolist() == [1, 2, 0]
    width = battery["score_high"] - battery["score_low"]
    assert width["Alvora"] > 4 * width["Brixo"]
    assert silent.beats("Alvora", "Brixo", "battery") < 0.95
    assert on(silent, "overall").at["Alvora", "rank"] == 1


def test_a_borrowed_score_moves_no_centre_and_takes_no_place(silent):
    np.testing.assert_allclose(
        silent.scores("battery")[["Brixo", "Cendal"]].sum(axis=1), 0, atol=1e-5
    )
    places = silent.rank_probabilities("battery")
    assert places.loc["Alvora"].isna().all()
    np.testing.assert_allclose(places.sum(), [1, 1])


def test_each_review_has_an_estimate_only_where_it_speaks(silent):
    rows = silent.review_scores.groupby(["product", "aspect"]).size()
    assert ("Alvora", "battery") not in rows
    assert rows["Alvora", "overall"] == 120
    brixo = on(silent, "battery").loc["Brixo"]
    assert rows["Brixo", "battery"] == pytest.approx(brixo["praise"] + brixo["complaints"], abs=3)


def test_the_checks_replay_each_aspect(silent):
    checks = cp.diagnose(silent, side_by_side=False).predictive["check"].tolist()
    assert {f"spread of mean tone on {aspect}" for aspect in ASPECTS} <= set(checks)


@pytest.mark.parametrize("name", ["long_vs_short", "french_equal"])
def test_equal_products_are_level_however_their_reviewers_write(name):
    assert surest_lead(ranked(name)) < 0.975


def test_a_rival_in_another_language_does_not_borrow_first_place():
    assert on(ranked("french_rival"), "battery")["rank"].fillna(3)["Alvora"] == 3


def test_three_products_are_not_forced_into_the_overall_order():
    rng, rows = np.random.default_rng(0), []
    for product, stars, good in (("Aro", 4.4, 0.15), ("Bex", 3.5, 0.5), ("Cyl", 2.4, 0.85)):
        for number in range(200):
            text = f"Order {number} came on a Monday."
            if number % 8 == 0:
                text += f" The battery is {'great' if rng.random() < good else 'awful'}."
            rows.append((product, text, np.clip(round(rng.normal(stars)), 1, 5)))
    ranking = cp.rank(pd.DataFrame(rows, columns=["product", "text", "stars"]), aspects=["battery"])
    assert ranking.beats("Aro", "Cyl") > 0.99
    assert ranking.beats("Cyl", "Aro", "battery") > 0.99
