from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

import compare_ppl as cp
from compare_ppl.ranking.result import fit_of
from compare_ppl.summaries.points import PointFigures
from compare_ppl.summaries.quotes import point_quotes, unlike_each_other
from compare_ppl.summaries.star_costs import star_loss


def row(ranking, word, entity):
    table = ranking.points
    return table[table["point"].str.contains(word) & (table["entity"] == entity)].squeeze()


def first_to_fix(ranking, entity):
    fit = fit_of(ranking)
    return [fit.evidence.points.names[n] for n in fit.points.fix_first(fit.entity(entity))]


def test_the_table_counts_the_reviews_of_the_opinions(ranking, table):
    points, opinions = ranking.points, ranking.opinions
    counted = opinions.groupby(["point", "product"])["review_row"].nunique()
    listed = points.set_index(["point", "entity"])["reviews"]
    assert listed.tolist() == counted.reindex(listed.index, fill_value=0).tolist()
    assert opinions.groupby("review_row")["stars"].first().tolist() == table["stars"].tolist()

    leak, others = (
        row(ranking, "leak", "Zorax"),
        (row(ranking, "leak", n) for n in ("Tavo", "Quillo")),
    )
    assert leak["share"] == pytest.approx(leak["reviews"] / 300)
    assert leak["rivals_share"] == pytest.approx(sum(other["reviews"] for other in others) / 600)
    ends = stats.beta(leak["reviews"] + 0.5, 300.5 - leak["reviews"]).interval(0.95)
    assert [leak["share_low"], leak["share_high"]] == pytest.approx(ends)


def test_a_cost_is_the_rise_in_stars_at_the_rivals_rate(ranking, kettles):
    rates = {"leak": 0.25, "lid": 0.1, "noise": 0.4, "handle": 0.3, "look": 0.3}
    means = kettles(20_000, rates={"as it is": rates, "mended": rates | {"leak": 0.05}})
    means = means.groupby("product")["stars"].mean()
    leak = row(ranking, "leak", "Zorax")
    assert 0 < leak["star_cost_low"] < means["mended"] - means["as it is"] < leak["star_cost_high"]
    assert row(ranking, "leak", "Tavo")["star_cost"] < 0


def test_the_costly_point_comes_before_the_common_one(ranking):
    assert row(ranking, "nois", "Zorax")["reviews"] > row(ranking, "leak", "Zorax")["reviews"]
    assert "leak" in first_to_fix(ranking, "Zorax")[0]
    assert "rust" in first_to_fix(ranking, "Quillo")[0]


def planted(rng, effect):
    """Evidence of two products. The worse one makes the first point far more often."""
    product = np.arange(400) % 2
    made = rng.random((400, 2)) < np.column_stack([0.1 + 0.5 * product, np.full(400, 0.2)])
    mood = made @ [0, effect] - 1.5 * product + rng.logistic(size=400)
    stars = 1.0 + (mood[:, None] > [-2, -1, 0, 1]).sum(axis=1)
    reviews = SimpleNamespace(product=product, stars=stars, weight=np.ones(400))
    known = {"entities": ["a", "b"], "points": "xy", "can_make_points": np.ones(400, bool)}
    return SimpleNamespace(reviews=reviews, made=sparse.csr_array(made), **known)


def test_a_point_is_not_blamed_for_its_product_and_its_error_is_right():
    rng = np.random.default_rng(0)
    losses = [star_loss(planted(rng, -1.0)) for _ in range(150)]
    means = np.array([loss.mean.mean(axis=0) for loss in losses])
    assert abs(means[:, 0].mean()) < 0.05
    claimed = np.sqrt(np.mean([loss.variance for loss in losses], axis=0))
    assert claimed == pytest.approx(means.std(axis=0), rel=0.2)


@pytest.mark.parametrize(
    ("products", "columns", "first"),
    [(["Zorax"], ["stars"], "leak"), (["Zorax", "Tavo"], [], "nois")],
)
def test_a_lone_product_or_no_stars_still_gets_an_order(table, products, columns, first):
    reviews = table.loc[table["product"].isin(products), ["product", "text", *columns]]
    ranking = cp.rank(reviews, aspects=1)
    assert first in first_to_fix(ranking, "Zorax")[0]
    assert ranking.points["star_cost"].notna().all() == bool(columns)
    assert ranking.points["rivals_share"].isna().all() == (len(products) == 1)


def test_large_points_outside_the_named_aspects_are_offered(ranking):
    evidence = fit_of(ranking).evidence
    unasked = " ".join(evidence.points.names[n] for n in PointFigures(evidence).unasked())
    assert [word in unasked for word in ("leak", "rust", "nois")] == [True, True, False]


def test_quotes_make_their_point_in_different_words(ranking):
    fit = fit_of(ranking)
    opinions = fit.evidence.opinions
    for (entity, point), clauses in point_quotes(fit.evidence, np.arange(3), 3).items():
        assert (opinions.point[clauses] == point).all()
        assert (fit.reviews.product[opinions.review[clauses]] == entity).all()
        assert len(set(opinions.texts(fit.reviews.texts, np.array(clauses)))) == len(clauses)
    complaints = ranking.quotes("Zorax").query("opinion == 'complaint'")
    made = [row(ranking, word, "Zorax")["point"] for word in ("nois", "leak", "flimsy")]
    assert complaints["point"].iloc[0] == made[0]  # the commonest, and not "Worst product ever."
    assert set(complaints["point"][:3]) == set(made)


def test_near_copies_and_second_quotes_of_a_review_are_passed_over():
    texts = ["The lid is stiff", "the lid is very stiff", "It leaks", "It hums", "Dull blade"]
    assert unlike_each_other(texts, [1, 2, 3, 3, 4], 5) == [0, 2, 4]


def test_points_are_saved(ranking, tmp_path):
    ranking.save(tmp_path / "fit.zip")
    loaded, new = (
        cp.load(tmp_path / "fit.zip"),
        pd.DataFrame({"product": ["Tavo"], "text": "It leaks."}),
    )
    pd.testing.assert_frame_equal(loaded.points, ranking.points)
    assert loaded.predict(new)["point"].item() == row(ranking, "leak", "Tavo")["point"]
