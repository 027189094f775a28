"""Each kind of export in cases/ gives its right result. All of those files are made up."""

import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import compare_ppl as cp
from compare_ppl.cli import main
from compare_ppl.files import read_table
from compare_ppl.ranking.review_reading import open_reviews

pytestmark = pytest.mark.filterwarnings("ignore::compare_ppl.DataWarning")

CASES = Path(__file__).parent / "cases"
EARBUDS = ["sound", "battery", "comfort", "price"]


def opened(name, **options):
    return open_reviews(CASES / name, options, EARBUDS)


def rows_of(table):
    stars = table.stars.stars if table.stars else np.nan
    rows = pd.DataFrame({"product": table.products, "stars": stars, "date": table.dates})
    return rows[~table.repeated]


# The column of stars, and each product's number of reviews, from the best stars to the worst.
BY_STARS = {
    "apify_maps_title_is_place.csv": ("stars", {"Perfect Pizza": 6, "Copper Pot": 6}),
    "appstore_connect.json": ("attributes.rating", {"appstore_connect": 4}),
    "appstore_rss": ("im:rating.label", {"snackdash": 6, "mealhop": 6}),
    "business_profile": ("starRating", {"green-fork": 6, "copper-pot": 6}),
    "enc_cp1250.csv": ("stars", {"Dźwięk": 120, "Łoś": 120}),
    "enc_cp1251.csv": ("stars", {"Звук": 120, "Эхо": 120}),
    "enc_shift_jis.csv": ("stars", {"音響": 120, "山田": 120}),
    "japanese_dates.csv": ("rating", {"Kumo": 6, "Hoshi": 6}),
    "judgeme_handle.csv": ("rating", {"fjord-jumper": 6, "dune-cardigan": 6}),
    "mixed_scales": ("rating", {"harbour-lodge": 8, "millstone-inn": 8}),
    "one_stray_byte.csv": ("stars", {"Écho Müller": 120, "Brixo": 121}),
    "outscraper.csv": ("review_rating", {"Green Fork": 6, "Copper Pot": 6}),
    "repeated_review_ids.csv": ("score", {"Jotpad": 6, "Notely": 6}),
    "reviews_keyed_by_id.json": ("voted_up", {"reviews_keyed_by_id": 12}),
    "score_overall.csv": ("score_overall", {"Brindle Works": 6, "Oakum Labs": 6}),
    "sheet_per_product.xlsx": ("stars", {"Cendal": 120, "Brixo": 120, "Alvora": 120}),
    "stars_best_to_worst.csv": ("stars", {"Alvora": 120, "Brixo": 120, "Cendal": 120}),
    "steam_voted_up.csv": ("voted_up", {"Moss Knight": 6, "Void Barge": 6}),
    "takeout_pages": ("starRating", {"location-202": 6, "location-101": 6}),
    "trustpilot_rating_score.csv": ("reviewRatingScore", {"Snackdash": 6, "Mealhop": 6}),
    "zero_stars.csv": ("stars", {"Alvora": 120, "Cendal": 120, "Brixo": 120}),
}


@pytest.mark.parametrize("name", BY_STARS)
def test_products_and_their_stars(name):
    table, (column, counts) = opened(name), BY_STARS[name]
    products = rows_of(table).groupby("product")
    order = products["stars"].mean().sort_values(ascending=False).index
    assert table.stars.column == column
    assert list(products.size()[order].items()) == list(counts.items())


@pytest.mark.parametrize(
    ("name", "text", "date"),
    [
        ("appstore_connect.json", "T0\nThe sync is fast and the design is lovely.", "2024-05-03"),
        ("appstore_rss", "Cold food and rude service.", "2024-01-14"),
        ("business_profile", "Cold food and rude service.", "2024-01-14"),
        ("outscraper.csv", "Cold food and rude service.", "2024-01-14"),
        ("japanese_dates.csv", "音がとても良いです。", "2024-01-03"),
        ("play_console_edited.csv", "The sync is fast and the design is lovely.", "2024-05-03"),
        ("apify_maps_title_is_place.csv", "Cold food and rude service.", None),
        ("game_name_and_store_summary.csv", "Boring levels.", None),
    ],
)
def test_the_first_reviews_text_and_date(name, text, date):
    table = opened(name)
    assert (table.texts[0], date and str(table.dates[0])) == (text, date)


@pytest.mark.parametrize("name", ["score_is_upvotes.csv", "listing_average.csv"])
def test_numbers_that_are_no_stars(name):
    with pytest.warns(cp.DataWarning, match="is not used as the stars"):
        assert opened(name).stars is None


def test_prices_are_no_stars_for_price():
    assert opened("price_column.csv").aspect_stars == {}


def test_a_surveys_extra_headers():
    table = opened(
        "qualtrics_three_headers.csv", text_column="Q3", product_column="Q1", stars_column="Q2"
    )
    assert table.products == ["Northgate"] * 6 + ["Riverside"] * 6
    assert (table.frame.index[0], table.stars.stars[6]) == (4, 0)


@pytest.mark.parametrize("name", ["dotted_month_first.csv", "date_orders"])
def test_the_order_of_day_and_month_is_asked_for_and_holds_only_where_none_shows(name):
    with pytest.raises(cp.InputError, match="--day-first or --month-first"):
        opened(name)
    rows = rows_of(opened(name, day_first=False))
    assert set(rows.groupby("product")["date"].agg(lambda days: days.dt.month.nunique())) == {12}


def test_games_are_ranked_by_their_reviews_and_not_by_the_stores_summary():
    overall = cp.rank(CASES / "game_name_and_store_summary.csv").rankings.query(
        "aspect == 'overall'"
    )
    assert overall["entity"].tolist() == ["Void Barge", "Moss Knight"]


def test_no_unused_column_reaches_an_output(tmp_path):
    source, out = CASES / "private_columns.csv", tmp_path / "out"
    flags = ["--aspects", ",".join(EARBUDS), "--to-label", "5", "--save", str(out / "model.zip")]
    assert main(["rank", str(source), "--out", str(out), *flags]) == 0
    with zipfile.ZipFile(out / "model.zip") as model:
        contents = [model.read(name) for name in model.namelist()]
    contents += [path.read_bytes() for path in out.iterdir()]
    assert len(read_table(out / "sentences.csv")) > 0
    for private in (b"Zedda", b"example.org", b"ORD-77"):
        assert not any(private in content for content in contents)


@pytest.mark.parametrize("column", ["product", "text"])
def test_one_word_as_long_as_the_limit(column):
    """Work that grows with the square of its length would never end."""
    reviews = pd.read_csv(CASES / "price_column.csv")
    reviews.loc[3, column] = "abc" * 333_000
    assert "Alvora" in cp.prepare(reviews).entities
