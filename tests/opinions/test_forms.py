"""Headings, questions, placeholders, tick boxes, requests and markup. The files are made up."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from compare_ppl.files import read_table
from compare_ppl.files.reviews import read_reviews
from compare_ppl.readers.guidance import read_guidance
from compare_ppl.readers.opinions.by_review import sides
from compare_ppl.readers.opinions.learning import learn_opinions

CASES = Path(__file__).parent / "cases"


def reading(path, aspects):
    table = read_reviews(read_table(path))
    stars = table.stars and table.stars.stars
    reader = learn_opinions(table.texts, table.products, stars, read_guidance(aspects, None))
    return table, reader, reader.read(table.texts, table.products)


def counts(name, aspects):
    """For each product and aspect, the numbers of reviews that praise and that complain."""
    table, reader, opinions = reading(CASES / f"{name}.csv", aspects)
    side = pd.DataFrame(sides(opinions), table.products, ["all", *reader.aspects]).stack()
    return {key: ((own > 0).sum(), (own < 0).sum()) for key, own in side.groupby(level=[0, 1])}


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("liked_disliked", ("Harbour Lodge", "breakfast"), ("Millstone Inn", "bed")),
        ("pros_cons_beside_comment", ("Taskwren", "support"), ("Plannery", "price")),
        ("questions_in_text", ("Taskwren", "support"), ("Plannery", "price")),
        ("tick_boxes", ("Moss Knight", "graphics"), ("Void Barge", "audio")),
    ],
)
def test_each_product_is_praised_for_one_thing_and_faulted_for_the_other(name, first, second):
    found = counts(name, [first[1], second[1]])
    assert found[first] == found[second] == (6, 0)
    assert found[first[0], second[1]] == found[second[0], first[1]] == (0, 6)


def test_placeholders_are_no_opinions():
    table, _, opinions = reading(CASES / "no_negative.csv", 1)
    judging = np.flatnonzero(opinions.p_opinion > 0.25)
    assert opinions.texts(table.texts, judging) == ["Everything"] * 12
    assert (opinions.p_praise[judging] > 0.5).tolist() == [True] * 6 + [False] * 6


def test_a_forms_own_lines_are_no_opinions():
    table, _, opinions = reading(CASES / "questions_in_text.csv", "support,price")
    judging = opinions.texts(table.texts, np.flatnonzero(opinions.p_opinion > 0.5))
    assert len(judging) == 24
    assert not any("What" in clause or "G2" in clause for clause in judging)


def test_a_heading_outweighs_what_stars_teach():
    table, _, opinions = reading(CASES / "pros_cons_ref.csv", "sound,battery,comfort,price")
    clauses = np.flatnonzero(opinions.p_aspect.max(axis=1) > 0.5)
    cons = np.array([text.find("Cons:") for text in table.texts])[opinions.review[clauses]]
    assert len(clauses) >= 2 * len(table.texts)
    assert ((opinions.p_praise[clauses] > 0.5) == (opinions.start[clauses] < cons)).all()
    assert (opinions.p_opinion[clauses] > 0.5).all()


@pytest.mark.parametrize("name", ["apostrophe_as_space", "requests", "without_a_doubt"])
def test_each_row_gets_its_right_side(name):
    *_, opinions = reading(CASES / f"{name}.csv", "battery")
    found = pd.Series(sides(opinions)[:, 1]).map({1: "praise", -1: "complaint"})
    assert found.tolist() == pd.read_csv(CASES / f"{name}.csv")["right"].tolist()


def test_an_apostrophe_from_another_code_page_still_negates():
    assert counts("c1_apostrophe", 1)["A", "all"] == (0, 6)


def test_a_forums_markup_is_read_and_not_quoted():
    found = counts("steam_bbcode", "music,controls")
    assert (found["Moss Knight", "music"], found["Moss Knight", "controls"]) == ((5, 0), (0, 6))
    table, _, opinions = reading(CASES / "steam_bbcode.csv", "music,controls")
    assert not {"[", "]"} & set("".join(opinions.texts(table.texts)))


def test_a_german_plural_counts():
    table, _, opinions = reading(CASES / "german_nouns.csv", "Bett")
    assert ((sides(opinions)[:, 1] != 0) == ["Betten" in text for text in table.texts]).all()


def test_a_clause_that_plainly_says_otherwise_keeps_its_side(read):
    praise = read(["Pros:\nThe lid is awful\nCons:\nNo complaints it is superb\nThe cord"])
    judging = praise[praise["p_opinion"] > 0.5]
    assert (judging["p_praise"] > 0.5).tolist()[0] is False
    assert (judging["p_praise"] > 0.5).tolist()[-2:] == [True, False]


def test_headings_within_a_line(read):
    tone = read(["Pros: the spout Cons: the cord. Overall it came in May"])["tone"]
    assert np.sign(tone.round()).to_dict() == {
        "Pros:": 0,
        "the spout": 1,
        "Cons:": 0,
        "the cord.": -1,
        "Overall it came in May": 0,
    }


def test_signs_give_their_side_where_a_list_has_both(read):
    tone = read(["+ the spout\n- the cord", "- the lid\n- the plug"])["tone"]
    assert np.sign(tone.round()).tolist() == [1, -1, 0, 0]


def test_a_ticked_option_takes_its_headings_aspect(read):
    text = "---{ Graphics }---\n☐ Stunning\n☑ Poor\n---{ Audio }---\n✅ Awful\n⬜ Superb"
    clauses = read([text], "graphics,audio").query("p_opinion > 0.5")
    assert clauses["aspects"].tolist() == [{"graphics"}, {"audio"}]
    assert (clauses["p_praise"] < 0.5).all()


def test_free_text_is_not_taken_for_a_form(read):
    texts = ["Good\nThe lid came off.", "Why is it so awful?\nI paid in May.", "Please go for it!"]
    clauses = read(texts)
    assert np.sign(clauses["tone"].round()).tolist() == [1, -1, -1, 0, 1]


def test_headings_make_a_language_readable_without_stars():
    texts = [
        f"Pros:\nLe petit déjeuner était copieux le {day} mai\nCons:\nLe lit était trop étroit"
        for day in range(1, 9)
    ]
    reader = learn_opinions(texts, guidance=read_guidance("lit,déjeuner", None))
    assert sides(reader.read(texts))[:, 1:].tolist() == [[-1, 1]] * 8


def test_opinions_fall_on_their_columns_side_in_a_real_export(shared_data):
    table, _, opinions = reading(shared_data / "as-saved/booking.csv.gz", 1)
    cons = np.array([text.find("Cons:\n") % (len(text) + 1) for text in table.texts])
    agrees = (opinions.p_praise > 0.5) == (opinions.start < cons[opinions.review])
    assert agrees[opinions.p_opinion > 0.5].mean() > 0.93
    is_bare = np.array([text.lower() == "location" for text in opinions.texts(table.texts)])
    assert agrees[is_bare].all()
