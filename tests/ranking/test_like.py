"""`like`: a new export is read by the saved reader, and what is new is told."""

from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import compare_ppl
from compare_ppl.cli import main

pytestmark = pytest.mark.filterwarnings("ignore::compare_ppl.DataWarning")

EARBUDS = pd.read_csv(files("compare_ppl") / "examples" / "earbuds.csv")
PULSE, ARIA = "Kinetto Pulse", "Velora Aria"
OLD = EARBUDS[(EARBUDS["date"] < "2025-04") | (EARBUDS["product"] == ARIA)]


def rashes(count):
    """Reviews of a product that was not there, with a complaint that was never made."""
    rng = np.random.default_rng(0)
    openings = ["They gave me", "I got", "The tips caused", "I now have"]
    kinds = ["a nasty", "an awful", "a horrible", "a painful"]
    texts = [
        f"Bought {n + 2} days ago. {rng.choice(openings)} {rng.choice(kinds)} itchy skin rash."
        for n in range(count)
    ]
    return pd.DataFrame({"product": "Nimbo One", "text": texts, "stars": 1, "date": "2025-12-01"})


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("like") / "march.zip"
    compare_ppl.rank(OLD, reviews={"date_column": "date"}).save(path)
    return path


@pytest.fixture(scope="module")
def later(saved):
    new = pd.concat([EARBUDS, rashes(40)]).sample(frac=1, random_state=0)
    return compare_ppl.rank(new.replace({ARIA: ARIA.upper()}), like=saved)


def test_an_unchanged_product_keeps_every_count(saved, later):
    earlier = compare_ppl.load(saved)
    assert later.aspects == earlier.aspects

    def counts(ranking):
        own = ranking.rankings.query("entity == @ARIA").set_index("aspect")
        points = ranking.points.query("entity == @ARIA").set_index("point")
        return own[["reviews", "praise", "complaints"]].to_dict(), points["reviews"].to_dict()

    assert counts(later) == counts(earlier)
    assert sum(counts(later)[1].values()) > 50


def test_the_new_reviews_are_counted(later):
    told = later.news.query("kind == 'reviews'").set_index("entity")
    planted = EARBUDS.drop(OLD.index)["product"].value_counts().to_dict() | {"Nimbo One": 40}
    assert told["new"].to_dict() == planted
    assert told.loc["Nimbo One", "before"] == 0
    assert "the first of Nimbo One" in later.findings()[0]


def test_the_planted_fault_and_the_new_complaint_are_told(later):
    (new,) = later.news.query("kind == 'new point' and about.str.contains('rash')").itertuples()
    assert (new.side, new.before) == ("complaint", 0)
    assert new.new >= 30
    moved = later.news.query("kind == 'aspect' and side == 'complaint' and about != 'overall'")
    assert moved.iloc[0]["entity"] == PULSE
    assert "battery" in moved.iloc[0]["about"]


def test_the_same_file_has_no_news(saved, tmp_path, capsys):
    OLD.to_csv(tmp_path / "again.csv", index=False)
    words = ["rank", tmp_path / "again.csv", "--like", saved, "--out", tmp_path / "out"]
    assert main([*map(str, words), "--save", str(tmp_path / "again.zip")]) == 0
    assert "No review is new" in capsys.readouterr().out
    assert pd.read_csv(tmp_path / "out" / "news.csv").empty
    assert compare_ppl.load(tmp_path / "again.zip").news.empty


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"aspects": ["sound"]}, "--aspects cannot change the reader"),
        ({"reviews": {"catalog": ["Nimbo One"]}}, "--catalog cannot change the reader"),
        ({"evidence": "stars"}, "reads opinions"),
    ],
)
def test_what_would_change_the_reader_is_refused(saved, options, cause):
    with pytest.raises(compare_ppl.InputError, match=cause):
        compare_ppl.rank(EARBUDS, like=saved, **options)


def test_a_ranking_from_an_earlier_reader_is_refused():
    with pytest.raises(compare_ppl.InputError, match="earlier version"):
        compare_ppl.rank(EARBUDS, like=Path(__file__).parent / "saved" / "reviews-2.zip")


def test_a_review_is_read_the_same_beside_any_other(saved):
    ranking = compare_ppl.load(saved)
    texts = ["I love it", "Is great", "Not sure yet", "The best", "Highly recommended", "Got 4"]
    texts += ["/5 is fair", "Better than", "Zorblat is loud", "I had a Zorblat", "93 hours of play"]

    def read(reviews):
        found = ranking.predict(pd.DataFrame({"text": reviews}))
        return found[["text", "aspect", "p_praise", "p_opinion"]].round(4).to_numpy().tolist()

    alone = {text: read([text]) for text in texts}
    pairs = [text for one in texts for other in texts for text in (one, other)]
    assert read(pairs) == [clause for text in pairs for clause in alone[text]]


def test_comparisons_are_read_as_the_saved_ranking_was_taught(examples):
    def reading(reviews, **options):
        prepared = compare_ppl.prepare(reviews, **options)
        return prepared.comparisons, prepared.corpus.comparisons.words.logit[:, 0]

    reviews = pd.read_csv(examples / "reviews.csv")
    found, logit = reading(reviews)
    backwards = found.assign(winner=np.where((logit > 0) != found["swapped"], "second", "first"))
    sheet = backwards[found["review_row"].astype(int) >= 40]
    taught = compare_ppl.rank(reviews, labels=sheet, priors={"sensitivity": 1.5})

    again, _ = reading(reviews, like=taught)
    assert again["winner"].tolist() == taught.sentences["winner"].tolist()
    unlabelled, as_taught = reading(reviews.head(40), like=taught)
    assert set(unlabelled["winner"]) <= {"", "tie"}
    assert np.corrcoef(as_taught, logit[: len(as_taught)])[0, 1] < -0.5
