"""Ranking reviews from all that they say."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import compare_ppl as cp
from compare_ppl.ranking.reading import read_evidence
from compare_ppl.ranking.request import Request
from compare_ppl.ranking.result import fit_of

HERE = Path(__file__).parent
ASPECTS = ["battery", "screen"]


def gadgets(each=40, seed=0):
    """Aro has the better battery and stars, and Bex the better screen."""
    rng, rows = np.random.default_rng(seed), []
    for product, battery, screen in (("Aro", 0.85, 0.3), ("Bex", 0.2, 0.8), ("Cyl", 0.5, 0.5)):
        for number in range(each):
            good = rng.random(2) < (battery, screen)
            words = [rng.choice(["great", "superb"] if one else ["bad", "awful"]) for one in good]
            text = f"The battery is {words[0]}. The screen is {words[1]}. I got it on day {number}."
            rows.append((product, text, 1 + 3 * good[0] + good[1]))
    return pd.DataFrame(rows, columns=["product", "text", "stars"])


def read(source, **options):
    """The evidence in `source`, without a fit."""
    return read_evidence(source, Request(**{"aspects": ASPECTS} | options))


@pytest.fixture(scope="module")
def ranking():
    return cp.rank(gadgets(), aspects=ASPECTS)


def test_reviews_that_compare_nothing_are_ranked(ranking):
    assert ranking.sentences.empty
    assert ranking.beats("Aro", "Bex") > 0.99
    assert ranking.beats("Aro", "Bex", "battery") > 0.99
    assert ranking.beats("Bex", "Aro", "screen") > 0.99
    assert ranking.scores("general").equals(ranking.scores())


def test_the_counts_are_of_reviews(ranking):
    reviews, table = gadgets(), ranking.rankings.set_index(["aspect", "entity"])
    assert list(ranking.rankings)[8:11] == ["reviews", "praise", "complaints"]
    for aspect in ASPECTS:
        praises = reviews["text"].str.contains(f"{aspect} is (?:great|superb)")
        for product, count in praises.groupby(reviews["product"]).sum().items():
            assert table.loc[(aspect, product)].tolist()[6:9] == [40, count, 40 - count]


def test_each_clause_has_a_row_with_its_aspect_and_side(ranking):
    opinions = ranking.opinions
    assert list(opinions)[:6] == ["review_row", "product", "text", "aspect", "p_aspect", "p_praise"]
    assert opinions["aspect"].tolist() == [*ASPECTS, "general"] * 120
    judged = opinions[opinions["aspect"] != "general"]
    assert ((judged["p_praise"] > 0.5) == judged["text"].str.contains("great|superb")).all()


def test_quotes_take_their_side_and_do_not_repeat(ranking):
    quotes = ranking.quotes("Cyl", "screen", top=3)
    assert set(quotes["opinion"]) == {"praise", "complaint"}
    assert quotes["text"].is_unique
    assert quotes["text"].str.startswith("The screen").all()
    assert (quotes["text"].str.contains("great|superb") == (quotes["opinion"] == "praise")).all()


def test_a_saved_ranking_keeps_its_opinions_and_reads_new_reviews(ranking, tmp_path):
    ranking.save(tmp_path / "gadgets.zip")
    loaded, new = cp.load(tmp_path / "gadgets.zip"), gadgets(3, seed=1)
    for name in ("rankings", "opinions"):
        pd.testing.assert_frame_equal(getattr(loaded, name), getattr(ranking, name))
    pd.testing.assert_frame_equal(loaded.predict(new), ranking.predict(new))
    read_then = ranking.opinions.drop(columns=["stars", "date"])
    pd.testing.assert_frame_equal(loaded.predict(gadgets()), read_then, atol=1e-6)


def test_one_sheet_labels_opinions(ranking):
    sheet = ranking.to_label(4)
    assert len(sheet) == 4
    assert (sheet["second"] == "").all()
    sheet = sheet.head(1).assign(sentence="The screen is great.", aspect="general")
    opinions = read(gadgets(), labels=sheet.assign(opinion="complaint")).opinions
    labelled = opinions.take(opinions.is_labelled)
    assert len(labelled) == gadgets()["text"].str.contains("screen is great").sum()
    assert (labelled.p_praise == 0).all()
    assert (labelled.p_aspect == 0).all()
    with pytest.raises(cp.InputError, match="unknown opinion 'meh'"):
        read(gadgets(), labels=sheet.assign(opinion="meh"))


@pytest.mark.parametrize(
    ("evidence", "terms"),
    [
        (None, ["stars", "opinions", "comparison"]),
        ("opinions", ["opinions"]),
        ("stars,comparisons", ["stars", "comparison"]),
        (["comparisons"], ["comparison"]),
    ],
)
def test_evidence_picks_the_terms(evidence, terms):
    reviews = gadgets(10)
    reviews.loc[0, "text"] = (
        "The battery is better than the Bex. The screen is sharper than the Cyl."
    )
    corpus = cp.prepare(reviews, aspects=ASPECTS, evidence=evidence).corpus
    assert [term.name for term in corpus.terms] == terms


def test_a_comparison_about_no_named_aspect_is_general():
    reviews = gadgets(10)
    reviews.loc[0, "text"] = "It is the best, and far better than the Bex."
    reviews.loc[1, "text"] = "Its screen is better than the Bex."
    evidence = read(reviews)
    assert evidence.comparisons.reading.topics.argmax(axis=1).tolist() == [0, 2]
    assert evidence.opinions.about_rival.any()


def test_the_papers_engines_use_the_comparisons_alone(examples):
    with pytest.warns(cp.DataWarning, match="comparisons alone"):
        assert cp.prepare(examples / "reviews.csv", preset="paper").corpus.is_plain
    with pytest.raises(cp.InputError, match="only evidence is comparisons"):
        cp.rank(examples / "reviews.csv", engine="cavi", evidence="stars")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"evidence": "likes"}, "Unknown kind of evidence 'likes'"),
        ({"reviews": {"since": "2024"}}, "--since needs dates"),
        ({"reviews": {"stars_column": "nope"}}, "no column 'nope'"),
    ],
)
def test_mistaken_options(options, message):
    with pytest.raises(cp.InputError, match=message):
        cp.rank(gadgets(2), **options)


def test_every_row_counts_or_has_a_reason():
    long = "The battery is really great and I love the screen."
    rows = [
        *[("Aro", long, 5)] * 3,
        ("Bex", long, 5),
        *[("Aro", "Great app", 5)] * 4,
        ("Bex", "", 2),
        ("Bex", "", None),
        ("Bex", "I got it on Tuesday.", None),
        ("", "The screen is awful.", 1),
    ]
    with pytest.warns(cp.DataWarning) as caught:
        evidence = read(pd.DataFrame(rows, columns=["product", "text", "stars"]))
    reviews = evidence.reviews
    assert any("2 of 12 reviews are copies" in str(one.message) for one in caught)
    assert reviews.counted.tolist() == [True, False, False, *[True] * 6, False, False, False]
    assert evidence.left_out() == {
        "a copy of another review of the same product": 2,
        "no text": 1,
        "no opinion in the text": 1,
        "the product is blank": 1,
    }


def test_a_long_review_is_surer_but_no_better():
    reviews = gadgets().drop(columns="stars")
    for row, clauses in enumerate([100, 10, 1]):
        reviews.loc[row, "text"] = " ".join(f"The screen is superb at {n}." for n in range(clauses))
    evidence = read(reviews)
    endless, long, short = evidence.reviews.signal[:3, 2]
    assert [endless, long] == pytest.approx([short, short], rel=0.1)
    most, more, one = evidence.reviews.precision[:3, 1]
    assert one < more < most < 5 * one
    assert evidence.sides[:2, 2].tolist() == [1, 1]


def test_a_range_of_dates_narrows_the_reviews():
    reviews = gadgets(4).assign(date=["2023-12-31", "2024-01-01", "2024-06-30", "2024-07-01"] * 3)
    counted = read(reviews, reviews={"since": "2024", "until": "2024-06"}).reviews.counted
    assert counted.tolist() == [False, True, True, False] * 3


def test_the_order_of_rows_changes_no_reading():
    reviews = gadgets()
    order = np.random.default_rng(0).permutation(len(reviews))
    shuffled = read(reviews.iloc[order]).reviews.channels
    np.testing.assert_allclose(shuffled, read(reviews).reviews.channels[order], atol=1e-4)


def test_one_product_gets_its_praise_and_complaints():
    reviews = gadgets().query("product == 'Aro'")[["text"]]
    table = cp.rank(reviews, aspects=ASPECTS).rankings.set_index("aspect")
    assert table.loc["battery", "praise"] > 3 * table.loc["battery", "complaints"]
    assert table.loc["screen", "praise"] < table.loc["screen", "complaints"]
    assert table.notna().all(axis=None)


@pytest.mark.parametrize("scale", [[1, 2, 3, 4, 5], [0.5, 2, 2.5, 4.5, 5], [10, 35, 60, 61, 100]])
def test_stars_count_by_their_order_on_any_scale(scale):
    reviews = gadgets().drop(columns="text")
    usual = cp.prepare(reviews).corpus.term("stars")
    reviews["stars"] = np.array(scale)[reviews["stars"] - 1]
    np.testing.assert_array_equal(cp.prepare(reviews).corpus.term("stars").level, usual.level)


def test_an_aspects_stars_count_where_they_are_given_and_silence_stays_silence():
    rng = np.random.default_rng(0)
    good = rng.random(200) < np.repeat([0.8, 0.2], 100)
    reviews = pd.DataFrame(
        {
            "product": np.repeat(["Aro", "Bex"], 100),
            "text": [f"Nice thing. It came on day {n}." for n in range(200)],
            "speed": np.where(np.arange(200) % 4 == 0, np.where(good, 5, 2), np.nan),
        }
    )
    rated = reviews["speed"].notna()
    signal = read(reviews, aspects=["speed"]).reviews.signal[:, 1]
    assert np.isnan(signal[~rated]).all()
    assert np.corrcoef(signal[rated], good[rated])[0, 1] > 0.99


def test_three_reviewers_outweigh_one_fan():
    assert (
        cp.rank(HERE / "cases/one_fan.csv", aspects=1).beats("Dunmore Titan", "Talmo Kestrel") > 0.5
    )


def test_a_copied_comparison_has_the_weight_of_one():
    with pytest.warns(cp.DataWarning, match="9 comparisons are copies"):
        table = read(HERE / "cases/copied_review.csv", aspects=1).comparisons
    assert table.weight.sum() == pytest.approx(1)


@pytest.mark.slow
def test_hotels_from_stars_alone_agree_with_their_means(shared_data):
    reviews = pd.read_csv(shared_data / "reviews/hotels.csv.gz", usecols=["product", "stars"])
    ranking = cp.rank(reviews)
    means = reviews.groupby("product")["stars"].mean()
    assert ranking.scores().mean().corr(means, method="spearman") >= 0.98
    assert fit_of(ranking).posterior.converged
