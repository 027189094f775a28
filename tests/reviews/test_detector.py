import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import f1_score
from sklearn.naive_bayes import MultinomialNB

from compare_ppl import DataWarning, InputError
from compare_ppl.cli import main
from compare_ppl.files import read_table
from compare_ppl.reviews import extract, train_detector

THINGS = ["lid", "cord", "spout", "handle", "base", "filter", "switch", "gauge"]


@pytest.fixture
def labels():
    """A user for whom "smashes" compares, and "older than" and "taller than" do not."""
    rows = [
        (template.format(thing), label)
        for thing in THINGS
        for template, label in (
            ("The {} smashes the B2", "yes"),
            ("The {} is better than the B2", "yes"),
            ("The {} is taller than the B2", "no"),
            ("The {} came from my B2", "no"),
        )
    ]
    return pd.DataFrame(rows, columns=["sentence", "comparative"])


@pytest.fixture
def reviews():
    texts = [
        "The knob smashes the B2.",
        "The knob is taller than the B2.",
        "The knob came from my B2.",
        "The knob is better than the B2?",
        "Fine.",
    ]
    return pd.DataFrame({"text": texts, "product": ["A1"] * 4 + ["B2"]})


@pytest.mark.parametrize("method", ["logistic", "naive-bayes"])
def test_labels_overrule_the_rules_but_not_for_questions(labels, reviews, method):
    assert extract(reviews).comparisons["review_row"].tolist() == ["1"]
    found = extract(reviews, detector=train_detector(labels, method=method))
    assert found.comparisons[["review_row", "first", "second"]].to_numpy().tolist() == [
        ["0", "A1", "B2"]
    ]
    assert found.left_out["sentences that the trained detector rejected"] == 1
    assert found.left_out["questions"] == 1


def test_naive_bayes_is_the_textbook_model(labels):
    asked = pd.DataFrame({"sentence": ["the lid smashes the the cord", "taller than my knob"]})
    counter = CountVectorizer()
    peer = MultinomialNB().fit(counter.fit_transform(labels["sentence"]), labels["comparative"])
    no, yes = peer.predict_log_proba(counter.transform(asked["sentence"])).T
    scores = train_detector(labels, method="naive-bayes").predict(asked)["score"]
    np.testing.assert_allclose(scores, yes - no, rtol=1e-5)


def test_a_corrected_extraction_trains_it(example):
    table = extract(example, keep_left_out=True).comparisons
    asked = pd.DataFrame(
        {
            "sentence": ["Far sturdier than the Q7.", "Looked at the Q7 and the Pico first."],
            "second": "Q7",
        }
    )
    assert train_detector(table).predict(asked)["comparative"].tolist() == [True, False]


def test_sides_that_only_comparisons_have_are_not_learned(labels):
    with_sides = labels.assign(second=np.where(labels["comparative"] == "yes", "B2", ""))
    expected = train_detector(labels).predict(labels)
    pd.testing.assert_frame_equal(train_detector(with_sides).predict(labels), expected)


class KnowingEncoder:
    """Knows what the words cannot show: an even number compares, and a multiple of 4 is won."""

    def read(self, sentences, first, second):
        numbers = np.array([int(sentence.split()[1]) for sentence in sentences])
        vectors = np.c_[np.zeros(len(numbers)), numbers % 2]
        return vectors, np.where(numbers % 4 == 0, 1.0, -1.0)


def test_an_encoder_adds_features_and_the_winner():
    table = pd.DataFrame({"sentence": [f"A1 {n} B2" for n in range(48)], "first": "A1"})
    table = table.assign(second="B2", winner=["first", "none", "second", "none"] * 12)
    detector = train_detector(table[:40], encoder=KnowingEncoder())
    assert detector.predict(table[40:])["winner"].tolist() == table["winner"][40:].tolist()
    with pytest.raises(InputError, match="two sides"):
        train_detector(table[["sentence", "winner"]], encoder=KnowingEncoder())


def test_mistakes_in_labels(labels):
    with pytest.raises(InputError, match="no labels"):
        train_detector(labels[["sentence"]])
    with pytest.raises(InputError, match="row 0, column 'comparative': 'perhaps'"):
        train_detector(labels.replace("yes", "perhaps"))
    with pytest.raises(InputError, match="'yes' is not a winner"):
        train_detector(labels.rename(columns={"comparative": "winner"}))
    with pytest.raises(InputError, match="at least 5 of each"):
        train_detector(labels.assign(comparative="yes"))
    with pytest.raises(InputError, match="'forest' is not a detector"):
        train_detector(labels, method="forest")
    labels.loc[0, "comparative"] = ""
    with pytest.warns(DataWarning, match="1 of 32 rows"):
        train_detector(labels)


def test_from_the_command_line_with_workers(tmp_path, labels, reviews):
    labels.to_csv(tmp_path / "labels.csv", index=False)
    reviews.to_csv(tmp_path / "reviews.csv", index=False)
    command = ["extract", str(tmp_path / "reviews.csv"), "--out", str(tmp_path / "found.csv")]
    assert main([*command, "--detector", "naive-bayes"]) == 2
    assert main([*command, "--detector-labels", str(tmp_path / "labels.csv"), "--workers=2"]) == 0
    assert read_table(tmp_path / "found.csv")["sentence"].tolist() == ["The knob smashes the B2."]


@pytest.mark.slow
def test_real_sentences(shared_data):
    data = read_table(shared_data / "comparisons" / "camera_all.csv.gz")
    data = data.drop_duplicates("sentence_id")
    train, test = data[data["split"] != "test"], data[data["split"] == "test"]
    predicted = train_detector(train).predict(test[["sentence"]])["comparative"]
    assert f1_score(test["comparative"] == "1", predicted) > 0.89
