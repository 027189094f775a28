"""From raw reviews, with no labels, and the ways to steer that."""

import pandas as pd
import pytest

import compare_ppl as cp

# From examples/README.md: the best and the worst on each aspect, under any of its words.
TRUTH = {
    "battery": ("Dunmore Titan", "Norvik Breeze 300"),
    "noise|quiet": ("Talmo Kestrel", "Dunmore Titan"),
    "price|cheap": ("Quillon Q7", "Talmo Kestrel"),
    "weight|light": ("Norvik Breeze 300", "Dunmore Titan"),
}


@pytest.fixture(scope="module")
def vacuums(examples):
    return cp.rank(examples / "reviews.csv")


def assert_finds_the_truth(ranking):
    names = pd.Series(ranking.aspects)
    for words, (best, worst) in TRUTH.items():
        assert ranking.beats(best, worst, names[names.str.contains(words)].item()) > 0.9


def test_aspects_and_their_winners_are_discovered(vacuums):
    assert_finds_the_truth(vacuums)


@pytest.mark.filterwarnings("error::compare_ppl.FitWarning")
def test_aspects_can_be_named(examples):
    ranking = cp.rank(examples / "reviews.csv", aspects="battery, noise,price,weight")
    assert ranking.aspects == ("overall", "battery", "noise", "price", "weight")
    assert_finds_the_truth(ranking)


def test_the_extracted_table_ranks_as_the_reviews_comparisons_do(examples):
    again = cp.rank(cp.extract(examples / "reviews.csv").comparisons)
    alone = cp.rank(examples / "reviews.csv", evidence="comparisons")
    ours, theirs = (one.rankings.set_index(["aspect", "entity"])["score"] for one in (again, alone))
    assert set(ours.index) == set(theirs.index)
    assert ours.corr(theirs) > 0.95  # the table's sentences are parsed apart from their reviews
    assert_finds_the_truth(alone)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_seeds_and_words_per_aspect_from_a_file(table, tmp_path, encoding):
    seeds = tmp_path / "seeds.toml"
    seeds.write_text('sound = ["bass"]\n[fees]\nseeds = ["tariff"]\nbad = ["higher"]\n', encoding)
    rows = [("A", "has a higher tariff than", "B"), ("C", "has higher bass than", "D")]
    found = cp.rank(table(*rows * 3), aspects=seeds).sentences
    assert found["predicted_aspect"].tolist()[:2] == ["fees", "sound"]
    assert found["p_first"].iloc[0] < 0.3
    assert found["p_first"].iloc[1] > 0.7


@pytest.mark.parametrize(
    ("evidence", "message"),
    [
        ("comparisons", "No sentence has a word of the aspect 'gardening'"),
        (None, "No review has a word for gardening"),
    ],
)
def test_an_aspect_that_no_sentence_mentions_draws_a_warning(examples, evidence, message):
    aspects = ["price", "battery", "noise", "gardening"]
    with pytest.warns(cp.DataWarning, match=message):
        cp.prepare(examples / "reviews.csv", aspects=aspects, evidence=evidence)


def test_the_labelling_loop(examples, vacuums):
    sheet = vacuums.to_label(8)
    clarity = (vacuums.sentences["p_first"] - 0.5).abs()
    assert clarity[sheet.index].mean() < clarity.quantile(0.2)

    labels = sheet.assign(winner="second")
    again = cp.rank(examples / "reviews.csv", evidence="comparisons", labels=labels)

    assert (again.sentences.loc[sheet.index, "p_first"] == 0).all()
    assert not set(again.to_label(20).index) & set(sheet.index)


def test_labels_that_match_nothing_are_reported(examples, vacuums):
    sheet = vacuums.to_label(3).assign(winner="first")
    sheet.iloc[1, 0] += " edited"
    with pytest.warns(cp.DataWarning, match="1 of 3 rows"):
        cp.prepare(examples / "reviews.csv", labels=sheet)
    with pytest.raises(cp.InputError, match="match no comparison"):
        cp.rank(examples / "comparisons.csv", labels=sheet)


def test_reviews_with_no_comparison_get_an_explanation():
    reviews = pd.DataFrame({"text": ["I love it.", "Works well."], "product": ["Aro", "Bex"]})
    with pytest.raises(cp.InputError, match="no comparison was found"):
        cp.rank(reviews, evidence="comparisons")
