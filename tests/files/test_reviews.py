"""Review exports as they come. Every review here is made up."""

import csv
import io

import pandas as pd
import pytest

from compare_ppl.errors import DataWarning, InputError
from compare_ppl.files import read_table
from compare_ppl.files.review_columns import expected_names
from compare_ppl.files.reviews import holds_reviews, read_reviews

pytestmark = pytest.mark.filterwarnings("error")

REVIEWS = [
    ("Pika", "Lovely", "The sound is clear.", 5, "2024-05-03 10:15"),
    ("Pika", "Not for me", "The battery died, twice.", 2, "2024-05-21 23:40"),
    ("Zorax", "", "Does the job.", 4, "2023-12-09 00:05"),
]
# Each export's header, and how it writes a row.
LAYOUTS = {
    "google-play-scraper": (
        "reviewId,userName,content,score,thumbsUpCount,at,replyContent,repliedAt,appId",
        "r1|Ann|{body}|{stars}|17|{date:%Y-%m-%d %H:%M:%S}|Thanks!|2025-01-01 09:00:00|{product}",
    ),
    "Play Console": (
        "Package Name,App Version Name,Device,Review Submit Date and Time,"
        "Review Submit Millis Since Epoch,Review Last Update Date and Time,Star Rating,"
        "Review Title,Review Text,Developer Reply Date and Time,Developer Reply Text",
        "{product}|2.1|a52|{date:%Y-%m-%dT%H:%M:%SZ}|{unix}000|{date:%Y-%m-%dT%H:%M:%SZ}|{stars}|"
        "{title}|{body}|2025-01-02T09:00:00Z|Thank you!",
    ),
    "App Store scraper": (
        "date,developerResponse,review,rating,isEdited,title,userName,app_name",
        "{date:%Y-%m-%d %H:%M:%S}|Thank you!|{body}|{stars}|False|{title}|Ann|{product}",
    ),
    "Amazon 2018": (
        "overall,verified,reviewTime,reviewerID,asin,reviewText,summary,unixReviewTime",
        "{stars}.0|True|{date:%m %d, %Y}|A1|{product}|{body}|{title}|{unix}",
    ),
    "Amazon 2023": (
        "rating,title,text,images,asin,parent_asin,user_id,timestamp,helpful_vote",
        "{stars}.0|{title}|{body}|[]|B01|{product}|A1|{unix}123|3",
    ),
    "Amazon US": (
        "marketplace,product_id,product_title,star_rating,total_votes,review_headline,"
        "review_body,review_date",
        "US|B01|{product}|{stars}|9|{title}|{body}|{date:%Y-%m-%d}",
    ),
    "Amazon page": (
        "Product,ReviewTitle,ReviewBody,ReviewStar,ReviewDate",
        "{product}|{title}|{body}|{stars}.0 out of 5 stars|Reviewed in India on {date:%d %B %Y}",
    ),
    "Datafiniti": (
        "name,brand,reviews.date,reviews.rating,reviews.text,reviews.title",
        "{product}|Orvane|{date:%Y-%m-%dT%H:%M:%S.000Z}|{stars}|{body}|{title}",
    ),
    "Glassdoor": (
        "firm,date_review,job_title,overall_rating,headline,review",
        "{product}|{date:%Y-%m-%d}|Analyst|{stars}|{title}|{body}",
    ),
    "Yelp": (
        "review_id,user_id,business_id,stars,useful,funny,cool,text,date",
        "r1|u1|{product}|{stars}|1|0|0|{body}|{date:%Y-%m-%d %H:%M:%S}",
    ),
    "Trustpilot": (
        "Review Id,Review Created (UTC),Review Username,Review Title,Review Content,Review Stars,"
        "Company Response,Domain Url,Company Reply Date (UTC)",
        "r1|{date:%Y-%m-%d %H:%M:%S}|Ann|{title}|{body}|{stars}|Thank you!|{product}|2025-01-01",
    ),
}


def table(**columns):
    return read_table(pd.DataFrame(columns))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_usual_export_needs_no_options(layout, tmp_path):
    header, row = LAYOUTS[layout]
    text = io.StringIO()
    for product, title, body, stars, when in REVIEWS:
        date = pd.Timestamp(when)
        values = {"product": product, "title": title, "body": body, "stars": stars, "date": date}
        csv.writer(text).writerow(row.format(**values, unix=int(date.timestamp())).split("|"))
    path = tmp_path / "export.csv"
    encoding = "utf-16" if layout == "Play Console" else "utf-8"
    path.write_bytes(f"{header}\r\n{text.getvalue()}".encode(encoding))

    frame = read_table(path, expect=expected_names())
    assert holds_reviews(frame, {})
    reviews = read_reviews(frame)
    titled = "{title}" in row
    assert reviews.texts == [f"{t}\n{b}" if t and titled else b for _, t, b, _, _ in REVIEWS]
    assert reviews.products == ["Pika", "Pika", "Zorax"]
    assert reviews.stars.levels.tolist() == [4, 1, 3]
    assert str(reviews.stars.scale) == "1-5"
    assert reviews.dates.astype(str).tolist() == ["2024-05-03", "2024-05-21", "2023-12-09"]


def test_the_notes_name_what_was_taken_and_what_else_could_serve():
    frame = table(comment=["a"], text=["b"], asin=["B1"], product=["P"], score=[9], stars=[4])
    assert read_reviews(frame).notes == (
        "Text: column 'text'. To use 'comment', name it with --text-column.",
        "Product: column 'product'. To use 'asin', name it with --product-column.",
        "Stars: column 'stars'. To use 'score', name it with --stars-column.",
    )


@pytest.mark.parametrize("named", ["good, bad", ["good", "bad"]])
def test_named_text_columns_are_joined_and_no_title_is_added(named):
    frame = table(title=["T", "U"], good=["Quiet.", ""], bad=["Dear.", "Slow."])
    assert read_reviews(frame, text_column=named).texts == ["Quiet.\nDear.", "Slow."]


def test_a_title_cut_from_the_body_or_taken_from_the_listing_is_not_read():
    cut = table(title=["It is very ..."], text=["It is very loud."])
    assert read_reviews(cut).texts == ["It is very loud."]
    listed = table(product=list("AABB"), title=["Great A"] * 2 + ["Top B"] * 2, text=list("wxyz"))
    assert read_reviews(listed).texts == list("wxyz")


def test_a_reply_is_not_a_review():
    with pytest.raises(InputError, match="neither the column 'text'"):
        holds_reviews(table(product=["A"], reply_text=["Thanks"], seller_response=["Sorry"]), {})


def test_stars_without_text_are_reviews_of_one_product(tmp_path):
    path = tmp_path / "Pika 2.csv"
    path.write_text("rating,country\n5,UK\n,FR\n2,UK\n")
    reviews = read_reviews(read_table(path), by_column="Country")
    assert (reviews.texts, reviews.products) == ([""] * 3, ["Pika 2"] * 3)
    assert reviews.stars.levels.tolist() == [4, -1, 1]
    assert reviews.segments == ["UK", "FR", "UK"]


@pytest.mark.parametrize(
    ("column", "option", "cells"),
    [
        ("rating", "stars_column", ["PG", "R"]),
        ("date", "date_column", ["2 days ago", "a week ago"]),
    ],
)
def test_an_unreadable_column_is_a_warning_if_guessed_and_an_error_if_named(column, option, cells):
    frame = table(text=["a", "b"], **{column: cells})
    with pytest.warns(DataWarning, match=f"'{column}' is not used"):
        reviews = read_reviews(frame)
    assert (reviews.stars, reviews.dates, reviews.texts) == (None, None, ["a", "b"])
    with pytest.raises(InputError, match=f"row 0, column '{column}'"):
        read_reviews(frame, **{option: column})
    assert read_reviews(frame, **{option: ""}).stars is None


def test_aspect_stars_are_found_by_name_and_prices_are_not_stars():
    frame = table(text=list("abc"), Sound_Rating=[5, None, 1], fit=[2, 3, 4], price=[20, 35, 80])
    with pytest.warns(DataWarning, match="'price' is not used as the stars for price"):
        reviews = read_reviews(frame, aspects=["sound", "fit", "price", "battery"])
    found = {aspect: each.levels.tolist() for aspect, each in reviews.aspect_stars.items()}
    assert found == {"sound": [4, -1, 0], "fit": [1, 2, 3]}


def test_a_listings_average_gives_way_to_the_reviewers_stars():
    frame = table(product=list("AABB"), rating=[4.3, 4.3, 3.9, 3.9], score=[5, 4, 1, 3])
    with pytest.warns(DataWarning, match="one value for each product"):
        assert read_reviews(frame).stars.column == "score"


@pytest.mark.parametrize(
    ("cells", "scale"),
    [
        (["4.0 out of 5 stars", "1.0 out of 5 stars"], "1-5"),
        (["4/5", "1 / 5"], "1-5"),
        (["4/10", "1/10"], "1-10"),
        (["★★★★☆", "★☆☆☆☆"], "1-5"),
        (["⭐️⭐️⭐️⭐️", "⭐️"], "1-5"),
        (["Rated 4 out of 5 stars", "1 star"], "1-5"),
        (["4,0 von 5 Sternen", "1,0 von 5 Sternen"], "1-5"),
        (["FOUR", "ONE"], "1-5"),
        (["4 - Good", "1 (Poor)"], "1-5"),
    ],
)
def test_stars_as_text(cells, scale):
    stars = read_reviews(table(stars=cells)).stars
    assert (stars.stars.tolist(), str(stars.scale)) == ([4, 1], scale)


def test_stars_out_of_two_tops_are_put_on_one_scale():
    with pytest.warns(DataWarning, match=r"out of 5 .*row 0.* and 10 .*row 1"):
        assert read_reviews(table(stars=["4/5", "4/10"])).stars.stars.tolist() == [4, 2]


@pytest.mark.parametrize("scale", ["poor<fair<very good", "poor, fair, very good"])
def test_a_scale_of_words_keeps_the_users_order(scale):
    stars = read_reviews(table(rating=["Very Good", "poor", "", "fair"]), scales=scale).stars
    assert stars.levels.tolist() == [2, 0, -1, 1]
    with pytest.raises(InputError, match="'great' is not on the scale"):
        read_reviews(table(rating=["great"]), scales=scale, stars_column="rating")


def test_with_no_text_a_zero_is_settled_or_asked_about():
    for cells in ([5, -1, 3], [5, 0, *[3] * 30]):
        with pytest.warns(DataWarning, match="is read as not rated"):
            assert read_reviews(table(stars=cells)).stars.levels[:3].tolist() == [4, -1, 2]
    frame = table(stars=[5, 0, 3])
    with pytest.raises(InputError, match="--zero-is-unrated, or --scale 0-5"):
        read_reviews(frame)
    assert read_reviews(frame, zero_is_unrated=True).stars.levels.tolist() == [4, -1, 2]
    assert read_reviews(frame, scales="0-5").stars.levels.tolist() == [5, 0, 3]


def test_a_blank_date_is_an_undated_row():
    reviews = read_reviews(table(text=list("abc"), date=["2024-05-03", "", ""]))
    assert reviews.dates.astype(str).tolist() == ["2024-05-03", "NaT", "NaT"]


@pytest.mark.parametrize("odd", ["#DIV/0!", "about 4", "160"])
def test_one_odd_cell_does_not_cost_a_recognised_column(odd):
    frame = table(stars=[odd, *["4"] * 30])
    with pytest.warns(DataWarning, match="row 0.*not rated .1 of 31"):
        assert read_reviews(frame).stars.levels[:2].tolist() == [-1, 3]


def test_text_under_an_unknown_name_is_found_and_a_reply_or_a_note_is_not():
    own = ["The lid came off in the first week", "It boils fast and it looks very smart"]
    reply = ["We are so sorry to hear that and will write to you today"] * 2
    frame = table(seller_response=reply, what_they_said=own, note=["seen", "new"])
    assert read_reviews(frame).texts == own
