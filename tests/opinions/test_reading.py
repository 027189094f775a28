import json
import pickle
import subprocess
import sys
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest

from compare_ppl.errors import InputError
from compare_ppl.files.records import decode, encode
from compare_ppl.ranking.labelling import worth_labelling
from compare_ppl.readers.guidance import read_guidance
from compare_ppl.readers.opinions.learning import learn_opinions
from compare_ppl.readers.opinions.result import Opinions
from compare_ppl.readers.opinions.settings import ReaderSettings


def assert_same(first, second):
    for field in fields(Opinions):
        np.testing.assert_array_equal(getattr(first, field.name), getattr(second, field.name))


def sheet(*rows):
    return pd.DataFrame(rows, columns=["text", "aspect", "opinion"])


@pytest.fixture(scope="module")
def mixed(kettles):
    return pd.concat([kettles("en", 200), kettles("de", 150)]).sample(frac=1, random_state=0)


def learn(table, **options):
    labels = sheet(("The lid is zorpy.", "price", "complaint"))
    return learn_opinions(table["text"], table["product"], table["stars"], labels=labels, **options)


@pytest.fixture(scope="module")
def reader(mixed):
    return learn(mixed)


def test_the_order_of_rows_changes_nothing_even_in_a_sample(mixed):
    settings = ReaderSettings(most_reviews=200)
    first, second = learn(mixed, settings=settings), learn(mixed[::-1], settings=settings)
    assert first.aspects == second.aspects
    assert_same(first.read(mixed["text"]), second.read(mixed["text"]))


def test_a_review_reads_the_same_in_any_batch(reader, mixed):
    parts = [mixed[:1], mixed[1:1], mixed[1:120], mixed[120:]]
    batches = [reader.read(part["text"], part["product"]) for part in parts]
    whole = reader.read(mixed["text"], mixed["product"])
    assert_same(Opinions.join(batches), whole)
    assert set(whole.language) == {"en", "de"}
    assert (np.diff(whole.review) >= 0).all()


def test_a_saved_or_pickled_reader_reads_the_same(reader, mixed):
    arrays = {}
    meta = encode(reader, arrays)
    texts = [*mixed["text"], "A brand-new word is terrific."]
    expected = reader.read(texts)
    assert_same(decode(json.loads(json.dumps(meta)), arrays).read(texts), expected)
    assert_same(pickle.loads(pickle.dumps(reader)).read(texts), expected)
    assert encode(reader, {}) == meta  # reading leaves no trace


@pytest.mark.parametrize(
    "texts", [[], [""], ["..."], ["ok"], ["the"], ["\ud800 good"], ["a " * 9000]]
)
@pytest.mark.parametrize("aspects", [None, "price"])
@pytest.mark.filterwarnings("error")
def test_next_to_no_text(texts, aspects):
    reader = learn_opinions(texts, stars=[3] * len(texts), guidance=read_guidance(aspects, None))
    opinions = reader.read(texts)
    assert len(opinions.unread) == len(texts)
    assert np.isfinite([opinions.tone, opinions.p_praise, opinions.quotable]).all()


def test_clauses_are_quoted_from_the_cleaned_text(read):
    clauses = read(["Tea &amp; coffee taste great<br>but the lid   is stiff."])
    assert clauses.index.tolist() == ["Tea & coffee taste great", "but the lid is stiff."]


def test_reading_needs_no_jax():
    code = "import sys, compare_ppl.readers.opinions.learning; sys.exit('jax' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_labels_override_their_clauses_whatever_the_case_and_stops(read):
    labels = sheet(
        ("the price is great", "general", "complaint"),
        ("It whistles", "Price", "praise"),
        ("It whistles", "noise", "praise"),
        ("Awful noise!", "", "none"),
    )
    texts = ["The price is great. It whistles.", "Awful noise."]
    clauses = read(texts, "price,noise", labels=labels)
    assert clauses["aspects"].tolist() == [set(), {"price", "noise"}, {"noise"}]
    assert clauses["p_opinion"].tolist() == [1, 1, 0]
    assert clauses["p_praise"].tolist()[:2] == [0, 1]
    assert np.sign(clauses["tone"]).tolist() == [-1, 1, 0]


def test_labels_teach_beyond_their_clauses(read):
    taught = [f"It whistles {when}" for when in ("at dawn", "on Mondays", "again", "for me")]
    labels = sheet(*((text, "noise", "complaint") for text in taught))
    texts = ["The spout whistles.", "It is a blue kettle.", "It came in a box.", "It is great."]
    texts += [f"It took {n} minutes for me, on day {n}." for n in range(60)]
    before, after = (read(texts, "price,noise", labels=x)[:4] for x in (None, labels))
    assert before["aspects"].tolist() == [set()] * 4
    assert after["aspects"].tolist() == [{"noise"}, set(), set(), set()]
    assert after["p_praise"].iloc[0] < min(0.45, before["p_praise"].iloc[0])
    assert after["p_praise"].iloc[3] > 0.8


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (sheet(("Fine.", "price", "good")), "row 0.* 'good'"),
        (sheet(("Fine.", "colour", "praise")), "'colour', which is not among"),
        (sheet(("", "price", "praise")), "no text"),
        (pd.DataFrame({"text": ["Fine."]}), "aspect or opinion"),
    ],
)
def test_bad_labels_are_refused(read, labels, message):
    with pytest.raises(InputError, match=message):
        read(["Fine."], "price", labels=labels)


def test_the_doubtful_clauses_are_worth_labelling_once():
    texts = ["The price is superb.", "The price is high yet good.", "the price is high yet good."]
    guidance = read_guidance("price", None)
    opinions = learn_opinions(texts, guidance=guidance).read(texts)
    chosen = worth_labelling(opinions, texts, ["price"], 5)
    assert chosen["text"].str.lower().tolist() == [texts[2], texts[0].lower()]
    labels = chosen[:1].assign(opinion="complaint")
    opinions = learn_opinions(texts, guidance=guidance, labels=labels).read(texts)
    assert worth_labelling(opinions, texts, ["price"], 5)["text"].tolist() == texts[:1]


def test_plain_verdicts_are_quotable_and_hedged_or_mixed_ones_are_not(read):
    plain = ["The battery is excellent.", "The battery is terrible."]
    others = [
        "I wanted a great battery.",
        "Is the battery good?",
        "A good battery with an awful smell.",
        "The battery came in a box.",
    ]
    quotable = read(plain + others, "battery")["quotable"]
    assert quotable.index[quotable > 0.5].tolist() == plain
