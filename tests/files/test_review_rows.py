"""What a table says of each review besides its words: its sides, writer, id, date and stars."""

import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

import compare_ppl as cp
from compare_ppl.files import read_table
from compare_ppl.ranking.review_reading import open_reviews

pytestmark = pytest.mark.filterwarnings("ignore::compare_ppl.DataWarning")

BY_STARS = ["An awful thing.", "Poor, I think.", "It is okay.", "It is good.", "It is excellent."]


def read(options=None, aspects=(), **columns):
    return open_reviews(pd.DataFrame(columns), options or {}, aspects)


def folder_of(tmp_path, files):
    for name, content in files.items():
        (path := tmp_path / "shop" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
    return tmp_path / "shop"


@pytest.fixture
def starred():
    stars = np.random.default_rng(0).integers(1, 6, 200)
    return stars, [BY_STARS[each - 1] for each in stars]


@pytest.mark.parametrize(
    ("pros", "cons", "options"),
    [
        ("likedText", "dislikedText", {}),
        ("What do you like best?", "What do you dislike?", {}),
        ("Q1", "Q2", {"pros_column": "Q1", "cons_column": "Q2"}),
        ("pros", "cons", {"text_column": "comment,pros,cons"}),
    ],
)
def test_pros_and_cons_stand_under_their_headings(pros, cons, options):
    table = read(options, **{cons: ["Bed", ""], "comment": ["Hm.", ""], pros: ["View", " Pool "]})
    assert table.texts == ["Hm.\nPros:\nView\nCons:\nBed", "Pros:\nPool"]


def test_counts_and_ticks_are_no_pros_or_cons():
    assert read(text=["a", "b"], likes=[3, 0], disliked=[True, False]).texts == ["a", "b"]


def test_stand_ins_and_first_names_are_no_writers():
    names = ["Anonymous", "A Google user", "Cliente Amazon", "Maria", "John S.", "", "kim_77"]
    writers = read(text=list("abcdefgh"), author=[*names, "Kim_77 "]).writers
    assert writers[:6].tolist() == [-1] * 6
    assert writers[6] == writers[7] != -1


def test_a_flood_under_one_first_name_is_one_writer():
    writers = read(
        text=[f"t{n}" for n in range(22)], author=["superfan"] * 20 + ["Ann"] * 2
    ).writers
    assert (writers[:20] == 0).all()
    assert (writers[20:] == -1).all()


def test_the_same_writer_time_and_words_count_once():
    names = ["Ann", "Ann", "Bo", "Anonymous", "Anonymous"]
    table = read(text=["Good"] * 5, author=names, date=["2024-05-03"] * 5)
    assert table.repeated.tolist() == [False, True, False, False, False]


def test_of_an_edited_review_the_latest_form_counts():
    ids, dates = ["ra", "rb", "rc", "rd", "re", "ra"], ["2024-01-01"] * 5 + ["2024-02-01"]
    assert read(text=list("abcdef"), review_id=ids, date=dates).repeated.tolist() == [1, *[0] * 5]


@pytest.mark.parametrize("ids", [["B01"] * 6, [1, 2, 3, 4, 5, 1]], ids=["a product's", "a counter"])
def test_an_id_that_is_not_a_reviews_drops_nothing_unless_it_is_named(ids):
    assert not read(text=list("abcdef"), id=ids).repeated.any()
    assert read({"id_column": "id"}, text=list("abcdef"), id=ids).repeated[-1]


def test_only_harmless_columns_of_a_few_kinds_are_traits():
    kinds = {
        "Reviewer Country": ["UK", ""],
        "app_version": ["1.2", "1.3"],
        "agent_name": ["Ann Lee", "Bo Chan"],
        "contact": ["a@example.org", "b@example.org"],
        "value": [1, 5],
        "would_recommend": ["yes", "no"],
        "month": ["May", "June"],
    }
    table = read(text=["a"] * 40, **{name: cells * 20 for name, cells in kinds.items()})
    assert list(table.traits) == ["Reviewer Country", "app_version"]
    assert table.traits["Reviewer Country"].codes[:2].tolist() == [0, -1]
    assert list(table.frame) == ["text"]


def test_ages_are_read_where_the_file_says_when_it_was_collected():
    ages = ["15 days ago", "Edited a month ago", "vor 2 Wochen", "2024-01-05"]
    table = read(text=list("abcd"), date=ages, scrapedAt=["2024-07-16T10:00:00Z"] * 4)
    assert table.dates.astype(str).tolist() == [
        "2024-07-01",
        "2024-06-16",
        "2024-07-02",
        "2024-01-05",
    ]


def test_an_imports_stamp_is_no_edit():
    days = pd.date_range("2023-01-01", periods=30).strftime("%Y-%m-%d").tolist()
    table = read(text=["a"] * 30, created_at=days, updated_at=["2024-06-01"] * 30)
    assert table.dates.astype(str).tolist() == days


def test_stars_under_any_name_are_found_by_the_text(starred):
    stars, texts = starred
    assert read(text=texts, Q7=stars, floor=stars[::-1]).stars.column == "Q7"
    assert read(text=texts, Q7=stars, Q8=stars).stars is None


def test_small_counts_and_prices_are_refused_by_the_text(starred):
    stars, texts = starred
    other = np.random.default_rng(1).integers(1, 6, 200)
    assert read(text=texts, score=other).stars is None
    assert read({"stars_column": "score"}, text=texts, score=other).stars is not None
    table = read(aspects=["price", "fit"], text=texts, stars=stars, price=other, fit=stars)
    assert list(table.aspect_stars) == ["fit"]


def test_a_zero_beside_the_angriest_text_is_a_level(starred):
    stars, texts = starred
    assert str(read(text=texts, stars=stars - 1).stars.scale).startswith("0-")


def test_english_words_do_not_judge_another_languages_stars():
    texts = [
        "Die Dusche war kaputt, es war die Hölle im Bad, nie wieder.",
        "Das Zimmer ist ganz super und war wirklich top.",
    ]
    table = read(text=texts * 30, stars=[5, 1] * 30)
    assert table.stars.stars[:2].tolist() == [5, 1]
    assert read({"scales": "5<4<3<2<1"}, text=texts, stars=[5, 1]).stars.stars.tolist() == [1, 5]


def test_a_few_low_ratings_do_not_show_a_files_scale(tmp_path):
    folder = folder_of(tmp_path, {"a.csv": "rating\n9\n7\n", "b.csv": "rating\n4\n2\n"})
    with pytest.raises(cp.InputError, match=r"out of 10 in a\.csv.*of 5 in b\.csv.*--scale 1-10"):
        open_reviews(folder, {}, ())
    assert open_reviews(folder, {"scales": "1-10"}, ()).stars.stars.tolist() == [9, 7, 4, 2]


@pytest.mark.parametrize(
    ("files", "products"),
    [
        (["Pixel 7.csv", "Pixel 8.csv"], ["Pixel 7", "Pixel 8"]),
        (["pika_page1.csv", "pika_page2.csv", "zorax (1).csv"], ["pika", "pika", "zorax"]),
        (["2023/pika.csv", "2024/pika.csv", "2024/zorax.csv"], ["pika", "pika", "zorax"]),
        (["pika/2023.csv", "pika/2024.csv", "zorax/2023.csv"], ["pika", "pika", "zorax"]),
        (["pika/google.csv", "zorax/google.csv"], ["pika", "zorax"]),
        (["page1.csv", "page2.csv"], ["shop", "shop"]),
    ],
)
def test_products_by_their_paths(tmp_path, files, products):
    folder = folder_of(tmp_path, dict.fromkeys(files, "text\na\n"))
    assert open_reviews(folder, {}, ()).products == products


def test_sheets_are_products_and_a_summary_sheet_is_not(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["product", "rating"])
    for name in ("Pika", "Zorax"):
        for row in (["text", "rating", "date"], ["Loud", 2, "2024-05-03"]):
            (book[name] if name in book else book.create_sheet(name)).append(row)
    book.save(tmp_path / "t.xlsx")
    assert open_reviews(tmp_path / "t.xlsx", {}, ()).products == ["Pika", "Zorax"]


def test_branches_of_one_name_stay_apart():
    table = read(text=list("abcdef"), name=[*"AAAABB"], place_id=[*"xxyyzz"])
    assert table.products == ["A (x)", "A (x)", "A (y)", "A (y)", "B", "B"]


def test_reviews_nested_in_their_products(saved):
    replies = [{"text": "Thanks", "date": "2024-05-04", "rating": 0, "title": "Re"}]
    places = [
        {"title": name, "rating": 4.4, "reviews": [{"text": text, "rating": 2, "replies": replies}]}
        for name, text in (("Pika", "Loud"), ("Zorax", "Slow"))
    ]
    for content in (json.dumps({"data": places}), "\n".join(map(json.dumps, places))):
        table = open_reviews(saved(content, "t.json"), {}, ())
        assert (table.products, table.texts) == (["Pika", "Zorax"], ["Loud", "Slow"])
        assert table.stars.stars.tolist() == [2, 2]


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("country=uk, France", "abd"),
        (["country=UK", "stars=5.0"], "a"),
        (["country=UK", "Country=France"], "abd"),
        ("country=UK,stars=1", "d"),
        ("product=Acme, Inc.", "cd"),
        ({"stars": [1, 2], "product": "Acme, Inc."}, "cd"),
    ],
)
def test_where(where, kept):
    table = read(
        {"where": where},
        text=list("abcd"),
        company=["Pika", "Pika", "Acme, Inc.", "Acme, Inc."],
        country=["UK", "France", "Spain", "UK"],
        stars=[5, 4, 2, 1],
    )
    assert table.texts == list(kept) == ["abcd"[row] for row in table.positions]


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("country", "Write COLUMN=VALUE"),
        ("contry=UK", "Did you mean 'country'"),
        ("country=UK,Frence", "has 'frence' as its country. It has 'UK' and 'France'"),
        (["country=UK", "text=b"], "meets every --where"),
    ],
)
def test_a_slip_in_where_is_refused(where, cause):
    with pytest.raises(cp.InputError, match=cause):
        read({"where": where}, text=["a", "b"], country=["UK", "France"])


def test_votes_take_where_and_an_encoding(saved):
    path = saved(
        "first,second,winner,panel\nΑ,Β,first,x\nΑ,Γ,first,y\nΒ,Α,tie,x\n".encode("cp1253")
    )
    prepared = cp.prepare(path, reviews={"encoding": "cp1253", "where": "panel=x"})
    assert (set(prepared.entities), prepared.comparisons.index.tolist()) == ({"Α", "Β"}, [0, 2])
    assert len(read_table(path)) == 3


def test_stars_are_not_turned_round_for_a_gap_between_products_alone():
    rng, rows = np.random.default_rng(0), []
    for product, stars, good in (("Aro", 4.4, 0.1), ("Bex", 3.5, 0.5), ("Cyl", 2.0, 0.9)):
        for _ in range(100):
            text = f"The battery is {'great' if rng.random() < good else 'awful'}."
            rows.append((product, text, np.clip(round(rng.normal(stars, 0.6)), 1, 5)))
    frame = pd.DataFrame(rows, columns=["product", "text", "stars"])
    assert open_reviews(frame, {}, ()).stars.stars.tolist() == frame["stars"].tolist()
