"""Trends and segments as a user meets them, on made-up reviews of made-up kettles."""

import jax
import numpy as np
import numpyro
import numpyro.distributions as dist
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import compare_ppl
from compare_ppl import DataWarning, InputError
from compare_ppl.cli import main
from compare_ppl.plots import plot_trends

OPTIONS = {"aspects": ["price", "noise"], "evidence": "opinions,stars"}
PRAISE = ["Great kettle.", "It is wonderfully quiet.", "Good value for the price.", "I love it."]
GRUMBLES = ["The noise is annoying.", "A poor kettle."]
NEW_GRUMBLES = ["The filter subscription is far too expensive.", "A terrible price for filters."]


@pytest.fixture(scope="module")
def table():
    """Talmo's filters get dear in July 2023, and Quillon is disliked in France."""
    rng, rows = np.random.default_rng(0), []
    for number in range(1500):
        product, country = rng.choice(["Talmo", "Quillon", "Brio"]), rng.choice(["UK", "FR", ""])
        day = pd.Timestamp("2023-01-01") + pd.Timedelta(days=int(rng.integers(365)))
        texts = GRUMBLES if rng.random() < 0.2 else PRAISE
        if product == "Talmo" and day.month >= 7 and rng.random() < 0.7:
            texts = NEW_GRUMBLES
        if (product, country) == ("Quillon", "FR") and rng.random() < 0.6:
            texts = GRUMBLES
        stars = rng.choice([4, 5] if texts is PRAISE else [1, 2, 3])
        date = "" if number % 100 == 0 else str(day.date())
        rows.append((product, f"{rng.choice(texts)} Order {number}.", stars, date, country))
    return pd.DataFrame(rows, columns=["product", "text", "stars", "date", "country"])


@pytest.fixture(scope="module")
def ranking(table):
    with pytest.warns(DataWarning, match="15 of 1,500 reviews have no date"):
        return compare_ppl.rank(table, reviews={"by_column": "country"}, **OPTIONS)


def test_undated_reviews_count_in_the_ranking_and_not_in_the_trend(ranking):
    trends = ranking.trends
    assert list(trends)[:7] == "aspect entity period score score_low score_high reviews".split()
    whole = ranking.rankings.groupby("aspect")[["praise", "complaints"]].sum()
    assert (
        (whole - trends.groupby("aspect")[["praise", "complaints"]].sum())
        .isin(range(16))
        .all(axis=None)
    )
    assert trends.groupby("aspect")["reviews"].sum().tolist() == [1485] * 3
    assert ranking.rankings.query("aspect == 'overall'")["reviews"].sum() == 1500


def test_a_change_comes_with_its_aspect_points_and_quotes(ranking, table):
    change = ranking.changes.iloc[0]
    assert list(change[:3]) == ["Talmo", "overall", "2023-07-01"]
    later = table.query("product == 'Talmo' and date >= '2023-07'")
    grumbles = later["text"].str.contains("filter").sum()
    assert change["aspects"].startswith("more complaints about price (0 of ")
    assert f"then {grumbles} of {len(later)})" in change["aspects"].split(";")[0]
    assert "filter" in change["rising"]
    assert "filter" not in change["falling"]
    quote, _, row = change["quotes"].split("; ")[0].partition("” (row ")
    assert quote[1:] in NEW_GRUMBLES
    source = ranking.opinions.query(f"review_row == {row[:-1]}")
    assert quote[1:] in source["text"].tolist()
    assert set(ranking.changes["entity"]) == {"Talmo"}


def test_a_point_that_began_is_growing_and_no_other_products_is(ranking):
    growing = ranking.points.query("trend == 'growing'")
    assert set(growing["entity"]) == {"Talmo"}
    assert growing["point"].str.contains("filter|price").all()
    assert set(growing["since"]) == {"2023-07-01"}
    assert (growing["share_before"] == 0).all()
    assert growing["share_since"].sum() == pytest.approx(0.7, abs=0.08)


def test_segments_rank_and_count_within_each_value(ranking):
    overall = ranking.segments.query("aspect == 'overall'")
    assert set(overall["segment"]) == {"UK", "FR", "(blank)"}
    whole = ranking.rankings.query("aspect == 'overall'").set_index("entity").sort_index()
    counts = ["reviews", "praise", "complaints"]
    assert_frame_equal(overall.groupby("entity")[counts].sum(), whole[counts])
    assert list(ranking.segment_differences.iloc[0, :3]) == ["FR", "Quillon", "overall"]


def test_a_saved_ranking_keeps_them(ranking, tmp_path):
    ranking.save(tmp_path / "fit")
    loaded = compare_ppl.load(tmp_path / "fit")
    for name in ("points", "trends", "changes", "segments", "segment_differences"):
        assert_frame_equal(getattr(loaded, name), getattr(ranking, name))


def test_the_datatree_has_a_time_axis(ranking):
    score = ranking.to_datatree()["trends"]["score"].sel(entity="Talmo", aspect="price")
    rows = ranking.trends.query("entity == 'Talmo' and aspect == 'price'")
    assert score["time"].to_index().strftime("%Y-%m-%d").tolist() == rows["period"].tolist()
    np.testing.assert_allclose(score, rows["score"])


def test_the_plot_leads_with_the_product_that_changed(ranking):
    axes = plot_trends(ranking).axes[0]
    rows = ranking.trends.query("entity == 'Talmo' and aspect == 'overall'")
    assert axes.get_title("left").startswith("Talmo")
    np.testing.assert_allclose(axes.lines[1].get_ydata(), rows["score"])
    assert axes.lines[2].get_xdata()[0] == np.datetime64("2023-07-01")
    with pytest.raises(InputError, match="from 1 to 30"):
        plot_trends(ranking, entities=[])


@pytest.mark.slow
def test_prepare_declares_the_paths_when_a_period_is_named(table):
    corpus, entities, aspects = compare_ppl.prepare(table, reviews={"period": "quarter"}, **OPTIONS)
    sites = jax.jit(numpyro.handlers.seed(compare_ppl.model, 0))(corpus)
    path, share = np.asarray(sites["path"]), np.asarray(corpus.term("paths").factors[0].mix)
    assert path.shape == (4, len(entities), len(aspects))
    np.testing.assert_allclose(np.tensordot(share, path, 1), sites["score"], atol=1e-4)


@pytest.mark.filterwarnings("ignore::compare_ppl.DataWarning")
def test_the_command_writes_them_and_a_later_run_clears_them(table, tmp_path):
    table.to_csv(tmp_path / "in.csv", index=False)
    command = ["rank", str(tmp_path / "in.csv"), "--out", str(tmp_path), "--aspects", "price,noise"]
    command += ["--evidence", "opinions,stars"]
    assert not main([*command, "--period", "quarter", "--by", "country"])
    periods = pd.read_csv(tmp_path / "trends.csv")["period"].unique().tolist()
    assert periods == ["2023-01-01", "2023-04-01", "2023-07-01", "2023-10-01"]
    assert pd.read_csv(tmp_path / "changes.csv")["date"][0] == "2023-07-01"
    assert len(pd.read_csv(tmp_path / "segments.csv")) == 27

    assert not main([*command, "--until", "2023-06"])
    assert pd.read_csv(tmp_path / "changes.csv").empty
    assert not (tmp_path / "segments.csv").exists()


def test_a_period_without_dates_is_refused(table):
    with pytest.raises(InputError, match="--period needs dates"):
        compare_ppl.rank(table.drop(columns="date"), evidence="stars", reviews={"period": "year"})


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::compare_ppl.DataWarning")
@pytest.mark.parametrize("evidence", ["opinions", "opinions,stars"])
def test_youpers_fall_is_dated_and_is_about_paying(shared_data, evidence):
    ranking = compare_ppl.rank(shared_data / "reviews/apps.csv.gz", evidence=evidence)
    assert ranking.beats("Calm", "Youper") > 0.99
    fall = ranking.changes.iloc[0]
    assert (fall["entity"], fall["aspect"]) == ("Youper", "overall")
    assert fall["change"] < -1
    assert "2020-10-01" <= fall["date"] <= "2021-03-31"
    assert fall["aspects"].startswith("more complaints about payment")
    assert any("pay" in point for point in fall["rising"].split(";")[:2])
    assert fall["explained_by"] == ""


def wider_prior(corpus):
    with numpyro.plate("entity", corpus.entities):
        score = numpyro.sample("wide", dist.Normal(0, 2).expand([corpus.aspects]).to_event(1))
    compare_ppl.model(corpus, score)


def halved_stars(corpus):
    with numpyro.handlers.block(hide=["stars"]):
        sites = compare_ppl.model(corpus)
    numpyro.factor("my_stars", corpus.term("stars").log_likelihood(sites).sum() / 2)


@pytest.mark.slow
def test_a_prior_of_ones_own_carries_through_and_a_likelihood_withholds_them(table):
    stars = table.loc[table["date"] != "", ["product", "stars", "date"]]
    assert compare_ppl.rank(stars, model=wider_prior).changes["entity"].tolist() == ["Talmo"]
    with pytest.warns(DataWarning, match="changes the likelihood of stars, so there are no trends"):
        assert compare_ppl.rank(stars, model=halved_stars).trends is None
