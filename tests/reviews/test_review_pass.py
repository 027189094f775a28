"""The one pass over reviews: what it reads, and how often."""

from collections import Counter
from dataclasses import replace
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

import compare_ppl as cp
from compare_ppl.language.tokeniser import Tokeniser
from compare_ppl.ranking.reading import read_evidence
from compare_ppl.ranking.request import Request
from compare_ppl.readers import review_pass
from compare_ppl.readers.comparisons.syntax import END, Syntax
from compare_ppl.readers.opinions import sample
from compare_ppl.readers.opinions.learning import learn_opinions
from compare_ppl.readers.opinions.result import Opinions

FRENCH = "Je ne les recommande pas du tout, car ils sont beaucoup moins bons que les {}."
SEDANS = "reviews/sedans.csv.gz"


@pytest.fixture(scope="module")
def table():
    table = pd.read_csv(files("compare_ppl") / "examples" / "reviews.csv", dtype=str)
    table = table[["product", "text"]].fillna("")
    rival = table["product"].iloc[-1]
    odd = ["", " ", "?!", "<br>", FRENCH.format(rival), f"Fine &amp; quiet, the {rival} was bad."]
    table.loc[[0, 7, 8, 39, 40, 41], "text"] = odd
    return table


def read(source, evidence=None, **reviews):
    return read_evidence(source, Request(evidence=evidence, reviews=reviews))


@pytest.fixture(scope="module")
def evidence(table):
    return read(table)


def assert_same(found, expected):
    for name, array in vars(expected).items():
        np.testing.assert_array_equal(getattr(found, name), array, name, strict=True)


def test_the_pass_gives_what_each_reader_gives_alone(table, evidence):
    reader = evidence.opinion_reader
    assert_same(evidence.opinions, reader.read(table["text"], table["product"]))
    assert evidence.opinions.about_rival.any()
    alone = cp.extract(table)
    expected = alone.comparisons.drop(columns="likely_aspect")
    pd.testing.assert_frame_equal(evidence.comparisons.frame, expected)
    assert evidence.comparisons.search.left_out == alone.left_out
    assert evidence.comparisons.review.tolist() == expected["review_row"].astype(int).tolist()


@pytest.mark.parametrize(("workers", "words"), [(1, 0), (2, 10**6)])
def test_batches_and_workers_change_nothing(table, evidence, monkeypatch, workers, words):
    for name, value in {"BATCH": 40, "MOST_WORDS": words, "_MOST_AT_ONCE": 0}.items():
        monkeypatch.setattr(review_pass, name, value)
    found = read(table, workers=workers)
    assert_same(found.opinions, evidence.opinions)
    ours, expected = found.comparisons, evidence.comparisons
    pd.testing.assert_frame_equal(ours.frame, expected.frame)
    assert ours.search == expected.search
    np.testing.assert_array_equal(ours.reading.logit, expected.reading.logit)
    np.testing.assert_array_equal(ours.reading.topics, expected.reading.topics)


@pytest.mark.parametrize(
    "texts",
    [
        ["Lovely ride", "than this it gets no better"],
        ["Good fit and", "Zorax was bad"],
        ["I have had trouble all my life", "It was awful until I found help"],
        ["It more than makes up for", "Price makes up for it"],
    ],
)
def test_a_review_is_read_the_same_whatever_its_neighbours(texts):
    reader = learn_opinions(["A fine car.", "Good.", "Bad."], ["Tavo", "Zorax", "Halvex Fit"])
    alone = Opinions.join([reader.read([text], ["Tavo"]) for text in texts])
    assert_same(reader.read(texts, ["Tavo"] * 2), alone)


def assert_read_once(reviews, monkeypatch):
    """Each review gets a word of its own, to be seen when it is cut."""
    cut, parse, seen, parsed = Tokeniser.cut, Syntax.__init__, Counter(), []

    def counted_cut(self, text):
        seen.update(word for word in text.split() if word.startswith("zq"))
        return cut(self, text)

    def counted_parse(self, word, *rest):
        parsed.append(np.count_nonzero(word == END))
        parse(self, word, *rest)

    monkeypatch.setattr(Tokeniser, "cut", counted_cut)
    monkeypatch.setattr(Syntax, "__init__", counted_parse)
    marked = [f"zq{n}. {text}" for n, text in enumerate(reviews["text"])]
    found = read(reviews.assign(text=marked), workers=1).comparisons
    assert Counter(seen.values()) == {1: len(reviews)}
    assert len(found.rows) > 100
    return sum(parsed), found


@pytest.mark.parametrize("sampled", [50, 10_000])
def test_each_review_is_cut_once_and_each_comparison_parsed_once(example, monkeypatch, sampled):
    settings = replace(sample.ReaderSettings(), most_reviews=sampled)
    monkeypatch.setattr(sample, "ReaderSettings", lambda: settings)
    texts = [f"Quieter than the {name}." for name in example["product"].iloc[::-1]]
    parsed, _ = assert_read_once(example.assign(text=texts), monkeypatch)
    assert parsed == len(example)


@pytest.mark.slow
def test_the_sedans_are_read_once(shared_data, monkeypatch):
    reviews = pd.read_csv(shared_data / SEDANS, dtype=str, keep_default_na=False)
    parsed, found = assert_read_once(reviews[["text", "product"]], monkeypatch)
    sentences = len(found.frame.drop_duplicates(["review_row", "sentence"]))
    assert parsed < 1.5 * (sentences + sum(found.search.left_out.values()))


def test_every_way_to_comparisons_has_the_aspects_of_the_reviews(table):
    """Stars teach the reader, so they bear on the aspects that it finds."""
    table = table.assign(stars=np.where(table["text"].str.contains("quiet|light"), "5", "2"))
    evidence, imported = read(table), read(cp.extract(table).comparisons)
    alone = read(table, "comparisons")
    assert not alone.reviews
    assert len(imported.aspects) > 2
    assert set(imported.aspects) == set(alone.aspects) <= set(evidence.aspects)
    ours, theirs = (
        np.take(one.aspects, one.comparisons.reading.topics.argmax(axis=1))
        for one in (imported, evidence)
    )
    assert (ours == theirs).mean() > 0.95


@pytest.mark.slow
def test_the_earphones_have_one_set_of_aspects(shared_data):
    path = shared_data / "as-saved" / "earphones.csv.gz"
    imported, alone = read(cp.extract(path).comparisons), read(path, "comparisons")
    assert len(imported.aspects) > 3
    assert set(imported.aspects) == set(alone.aspects) <= set(read(path).aspects)


def test_a_comparison_with_only_a_brand_is_known_as_that():
    texts = ["Quieter than the Arden.", "Quieter than the Delmar.", "Quieter than the Zephyr."]
    reviews = pd.DataFrame({"text": [*texts, "The Fenwick beats the Zephyr."]})
    options = {"catalog": ["Arden Swift", "Arden Focus", "Delmar Zephyr"]}
    reviews["product"] = "Fenwick Ovia"
    for found in (read(reviews, **options), read(cp.extract(reviews, **options).comparisons)):
        assert found.comparisons.by_brand.tolist() == [True, True, True, False, False]


@pytest.mark.parametrize(
    ("text", "about"),
    [
        ("Lovely lid, but the B2 was quick, and it was cheap. Mine leaks.", [0, 1, 1, 0]),
        ("The B2 was quick, but the lid is lovely.", [1, 0]),
        ("The B2 was quick, and this one is slow.", [1, 0]),
        ("Quicker than the B2, and it is cheap.", [1, 0]),
        ("I have a 2002 Tundra but the mileage was not great. It is quiet.", [1, 1, 0]),
        ("I have a Tundra but this is quieter.", [1, 0]),
        ("My old kettle leaked. Quieter than my old kettle.", [1, 0]),
        ("The A1 is quick, and the lid is lovely.", [0, 0]),
    ],
)
def test_clauses_about_another_product(text, about):
    reviews = pd.DataFrame({"text": [text, "Good."], "product": ["A1", "B2"]})
    opinions = read(reviews).opinions
    assert opinions.about_rival[opinions.review == 0].tolist() == about
