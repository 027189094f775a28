import json
import os
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from compare_ppl import DataWarning, InputError
from compare_ppl.cli import main
from compare_ppl.files import read_table
from compare_ppl.readers.extraction import finder
from compare_ppl.reviews import extract

COLUMNS = "sentence first second winner aspect first_mention second_mention owner review_row"
COLUMNS += " clause brand_share"
TWO = {"text": ["Fine.", "Faster than the B2."], "product": ["B2", "A1"]}


def test_the_table(tmp_path):
    path = tmp_path / "reviews.csv"
    path.write_text(
        "Body,Item,first,Text,email\nFine.,B2,a,b,007\nOh. Faster than the B2.,A1,c,d,008\n"
    )
    found = extract(path, text_column="body", product_column="item")
    assert list(found.comparisons) == [*COLUMNS.split(), "Item"]  # and no column that is not used
    row = "Faster than the B2.|A1|B2||||B2|A1|3||1|A1"
    assert found.comparisons.to_numpy().tolist() == [row.split("|")]
    assert found.reviews == 2


def test_the_example(example):
    found = extract(example)
    table = found.comparisons
    assert len(table) > 125
    assert list(found.unknown_rivals) == ["Zentrix"]
    assert (table[["first", "second"]] == "Ombra Pico").sum().sum() == 3
    assert found.examples.keys() == found.left_out.keys()
    for row in table.itertuples():
        assert row.sentence in example["text"][int(row.review_row)]
        assert row.first_mention in row.sentence
        assert row.second_mention in row.sentence


def test_left_out_pairs_can_be_kept(example):
    table = extract(example, keep_left_out=True).comparisons
    kept = table[table["winner"] != "none"].drop(columns="left_out").reset_index(drop=True)
    pd.testing.assert_frame_equal(kept, extract(example).comparisons)
    assert "questions" in set(table["left_out"][table["winner"] == "none"])


def test_all_that_is_counted_as_left_out_is_written(read):
    texts = ["", "I own a Zephyr and a KT-9.", "Faster than the Hexley."]
    texts += ["Faster than my last Ovia.", "Faster than the Zephyr " + "and so on " * 200]
    texts += ["Der Zephyr ist leider viel zu laut, und ich würde ihn nicht noch einmal kaufen."]
    found = read(*texts, *["It is a good kettle and I like the lid."] * 9, keep_left_out=True)
    written = found.comparisons.query("winner == 'none'")["left_out"].value_counts().to_dict()
    assert written == dict(found.left_out)
    assert len(written) == 6


def test_a_sentence_that_is_used_is_not_listed_as_left_out(read):
    found = read("Faster than the Hexley or the Zephyr.", "Beats the Hexley and the KT-9.")
    assert len(found.comparisons) == 2
    assert not found.left_out
    assert dict(found.unknown_rivals) == {"Hexley": 2}


def test_the_flags_of_rank_choose_columns_and_rows(tmp_path, capsys):
    rows = ["plus,minus,item,shop", "It is light.,,B2,a", "It beats the B2,,A1,a"]
    rows += [",Louder than the B2 in a café,A1,a", "Beats the B2,,A1,b"]
    (path := tmp_path / "reviews.csv").write_text("\n".join(rows), "cp1252")
    flags = "--pros-column plus --cons-column minus --product-column item --where shop=a"
    out = ["--encoding", "cp1252", "--out", str(tmp_path / "found.csv")]
    assert main(["extract", str(path), *flags.split(), *out]) == 0
    found = read_table(tmp_path / "found.csv")
    assert found[["review_row", "second_mention"]].to_numpy().tolist() == [
        ["3", "B2"],
        ["4", "B2"],
    ]
    assert "Found 2 comparisons in 3 reviews" in capsys.readouterr().out


def test_dates_are_read_only_to_choose_rows():
    reviews = pd.DataFrame({"text": "Faster than the B2.", "product": ["A1", "C3"]})
    assert (
        len(extract(reviews.assign(date=["01.02.2020", "03.04.2021"]), catalog=["B2"]).comparisons)
        == 2
    )
    found = extract(reviews.assign(date=["2020-01-02", "2021-03-04"]), catalog=["B2"], since="2021")
    assert (found.comparisons["owner"].tolist(), found.reviews, found.left_out) == (["C3"], 1, {})


def test_a_title_and_a_body_are_recognised():
    reviews = pd.DataFrame(
        {"ReviewTitle": ["Beats the B2", "Ok"], "ReviewBody": "Nice lid", "Product": ["A1", "B2"]}
    )
    assert extract(reviews).comparisons["sentence"].tolist() == ["Beats the B2"]


def test_the_quick_test_skips_no_comparison(example, monkeypatch):
    quick = extract(example).comparisons
    monkeypatch.setattr(finder, "worth_reading", lambda m: np.ones(len(m.text.sentences), bool))
    pd.testing.assert_frame_equal(quick, extract(example).comparisons)


WORDS = "the A1 b-2 Swift swift Arden it this than as not better more over , . ? ( ) - 's @ and & 3"
WORDS += " but go for quieter cheaper"


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.lists(st.lists(st.sampled_from(WORDS.split()), max_size=12).map(" ".join), min_size=30))
def test_any_text_gives_sound_rows(texts):
    reviews = pd.DataFrame({"text": [*texts, "Faster than the B2."], "product": "A1"})
    for row in extract(reviews, catalog=["B2", "Arden Swift"]).comparisons.itertuples():
        assert row.first != row.second
        start = row.sentence.index(row.first_mention) + len(row.first_mention)
        assert row.second_mention in row.sentence[start:]
        assert row.second_mention
        assert not row.clause or row.first_mention in row.clause


@pytest.mark.parametrize(
    ("reviews", "options", "message"),
    [
        ({"text": ["Faster than the B2."]}, {}, "--product-column.*--catalog"),
        ({"text": ["Faster than the B2."], "product": [" "]}, {}, "--product-column"),
        ({"stuff": ["Fine."]}, {}, "no column 'text'.*--text-column"),
        (TWO, {"product_column": "item"}, "no column 'item'.*--product-column"),
        (TWO, {"product_column": "text"}, "both the text and the product"),
        (TWO, {"workers": 0}, "1 or more"),
        ({"text": [], "product": []}, {}, "no reviews"),
        ({"text": ["Faster than the Hexley."], "product": ["A1"]}, {}, "no comparison.*Hexley"),
    ],
)
def test_plain_explanations(reviews, options, message):
    with pytest.raises(InputError, match=message):
        extract(pd.DataFrame(reviews), **options)


def test_another_language_draws_a_warning():
    reviews = pd.DataFrame({"text": ["Das ist viel besser als der B2."], "product": ["A1"]})
    with pytest.warns(DataWarning, match="English"), pytest.raises(InputError):
        extract(reviews)


def test_an_unguarded_script_gets_the_same_from_workers(tmp_path, example_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import json, sys\n"
        "from compare_ppl.reviews import extract\n"
        "from compare_ppl.readers import review_pass\n"
        "review_pass.BATCH = 100\n"
        "for workers in (1, 2):\n"
        "    found = extract(sys.argv[1], workers=workers)\n"
        "    parts = found.left_out, found.examples, found.unknown_rivals\n"
        "    print(json.dumps([found.comparisons.to_csv(), *map(dict, parts)]))\n"
    )
    done = subprocess.run([sys.executable, script, example_path], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    alone, together = done.stdout.splitlines()
    assert alone == together
    assert json.loads(alone)[0] == extract(example_path).comparisons.to_csv()


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_read_once(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    content = pd.DataFrame(TWO).to_csv(index=False)
    threading.Thread(target=pipe.write_text, args=(content,), daemon=True).start()
    assert extract(pipe).comparisons["review_row"].tolist() == ["3"]


def test_the_command(tmp_path, example_path, capsys):
    catalog, out = tmp_path / "catalog.csv", tmp_path / "found.csv"
    assert main(["extract", example_path, "--out", str(out)]) == 0
    assert "Zentrix (" in capsys.readouterr().out
    pd.testing.assert_frame_equal(
        read_table(out).reset_index(drop=True), extract(example_path).comparisons
    )
    catalog.write_text("name\nZentrix\n")
    assert main(["extract", example_path, "--out", str(out), "--catalog", str(catalog)]) == 0
    assert "Zentrix" in set(read_table(out)["second"])


def test_a_failed_command_leaves_files_alone(tmp_path, capsys):
    reviews, out = tmp_path / "reviews.csv", tmp_path / "found.csv"
    reviews.write_text("text,product\nFine.,A1\n")
    out.write_text("earlier")
    assert main(["extract", str(reviews), "--out", str(out)]) == 2
    assert "no comparison was found in 1 review." in capsys.readouterr().err
    assert main(["extract", str(reviews), "--out", str(reviews)]) == 2
    assert "is an input" in capsys.readouterr().err
    assert out.read_text() == "earlier"
    assert set(tmp_path.iterdir()) == {reviews, out}


@pytest.mark.slow
def test_real_reviews(shared_data):
    assert len(extract(shared_data / "reviews" / "sedans.csv.gz").comparisons) > 1_200
    assert len(extract(shared_data / "reviews" / "cameras.csv.gz").comparisons) > 80
    assert len(extract(shared_data / "as-saved" / "earphones.csv.gz").comparisons) >= 40
