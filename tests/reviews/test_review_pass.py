"""The one pass over reviews must give what each reader gives by itself."""

import pickle
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

from compare_ppl.readers import review_pass
from compare_ppl.readers.extraction.job import ExtractionJob
from compare_ppl.readers.extraction.survey import Reviews
from compare_ppl.readers.opinions.learning import learn_opinions
from compare_ppl.readers.workers import Workers
from compare_ppl.reviews import extract

FRENCH = "Je ne les recommande pas du tout, car ils sont beaucoup moins bons que les {}."


@pytest.fixture(scope="module")
def table():
    table = pd.read_csv(files("compare_ppl") / "examples" / "reviews.csv", dtype=str)
    table = table[["product", "text"]].fillna("")
    rival = table["product"].iloc[-1]
    odd = ["", " ", "?!", "<br>", FRENCH.format(rival), f"Fine &amp; quiet, the {rival} was bad."]
    table.loc[[0, 7, 8, 39, 40, 41], "text"] = odd
    return table


@pytest.fixture(scope="module")
def reader(table):
    return learn_opinions(table["text"], table["product"])


def read(table, reader, size, workers=1, **options):
    parts = [table.iloc[n : n + size] for n in range(0, len(table), size)]
    batches = [Reviews(p[["product"]], [*p["text"]], [*p["product"]]) for p in parts]
    job = ExtractionJob(batches, catalog=None, detector=None)
    fresh = pickle.loads(pickle.dumps(reader))
    return job, review_pass.read_batches(batches, job, fresh, Workers(workers), **options)


def assert_same(found, expected):
    for name, array in vars(expected).items():
        np.testing.assert_array_equal(getattr(found, name), array, name, strict=True)


@pytest.mark.parametrize(("size", "workers", "words"), [(40, 1, 10**6), (40, 1, 0), (50, 2, 10**6)])
def test_reading_together_equals_reading_apart(table, reader, monkeypatch, size, workers, words):
    monkeypatch.setattr(review_pass, "MOST_WORDS", words)
    job, found = read(table, reader, size, workers)
    alone = extract(table)
    pd.testing.assert_frame_equal(found.extraction.comparisons, alone.comparisons)
    assert found.extraction.left_out == alone.left_out

    texts, owners = [*table["text"]], [job.names[value] for value in table["product"]]
    plain = reader.read(texts, owners)
    spans = job.reader(texts, owners).about_rivals
    assert_same(found.opinions, review_pass._without_rivals(plain, spans))
    overlaps = [
        any(review == own and start < b and a < end for own, a, b in spans)
        for review, start, end in zip(plain.review, plain.start, plain.end, strict=True)
    ]
    assert any(overlaps)
    np.testing.assert_array_equal(found.opinions.about_rival, plain.about_rival | overlaps)


def test_opinions_alone(table, reader):
    _, found = read(table, reader, 40, compare=False)
    assert found.extraction.comparisons.empty
    assert_same(found.opinions, reader.read(table["text"], table["product"]))
