"""Every number opens its reviews, in a real browser."""

import base64
import csv
import gzip
import json
import re
from importlib.resources import files
from urllib.parse import parse_qsl, quote

import pandas as pd
import pytest

import compare_ppl
from compare_ppl.report import render_report, reviews
from compare_ppl.summaries.masking import masked

EARBUDS = pd.read_csv(files("compare_ppl") / "examples" / "earbuds.csv", keep_default_na=False)

GO = """async (address) => {
    const followed = new Promise((done) => addEventListener("hashchange", done, { once: true }));
    const before = location.hash;
    location.hash = address;
    if (location.hash !== before) await followed;
    if (address.includes("view=reviews")) await shelf();
    await null;
    return document.getElementById("found")?.textContent;
}"""
LINKS = """() => [...document.querySelectorAll(".shown a.count")]
    .map((a) => [a.hash, a.title, a.text])"""


def number(text):
    return int(re.match(r"[\d,]+", text)[0].replace(",", ""))


def links_in(page, *addresses):
    """The number on each link to reviews in these views, by its address."""
    found = {}
    for address in addresses:
        page.evaluate(GO, address)
        for target, title, text in page.evaluate(LINKS):
            assert found.setdefault(target, number(title)) == number(title)
            if re.fullmatch(r"[\d,]+( reviews?)?", text):
                assert number(text) == number(title)
    return found


def assert_open_their_reviews(page, links):
    """Follow a few links of each kind. Gives the kinds: the names of their filters."""
    kinds = {}
    for target in links:
        kinds.setdefault(
            " ".join(sorted(dict(parse_qsl(target[1:])).keys() - {"view", "of"})), []
        ).append(target)
    for targets in kinds.values():
        for target in targets[:: len(targets) // 6 + 1]:
            assert number(page.evaluate(GO, target)) == links[target], target
            assert not page.text_content("#unknown")
    return set(kinds)


def listed(page, address):
    """The rows that an address lists, from its download."""
    page.evaluate(GO, address)
    with page.expect_download() as download:
        page.click("#download")
    with open(download.value.path(), encoding="utf-8-sig", newline="") as file:
        return pd.DataFrame(csv.DictReader(file))


def test_every_kind_of_link_opens_as_many_reviews_as_it_says_and_the_files_have(
    open_report, earbuds
):
    page = open_report(earbuds, focus="Kinetto Pulse")
    views = ["#summary", "#rankings", "#head-to-head", "#over-time", "#segments", "#product"]
    links = links_in(page, *views, "#view=over-time&aspect=battery&side=complaint")
    assert assert_open_their_reviews(page, links) >= {
        *("product", "aspect product side", "aspect rivals_of side", "point", "point product"),
        *("point rivals_of", "row", "product segment", "from product to", "from point product to"),
        "aspect from product side to",
    }
    rankings = earbuds.rankings.set_index(["entity", "aspect"])
    points = earbuds.points.set_index(["entity", "point"])["reviews"]
    trends = earbuds.trends.set_index(["entity", "aspect", "period"]).sort_index()
    column, periods = {"praise": "praise", "complaint": "complaints"}, 0
    for target, count in links.items():
        match fields := dict(parse_qsl(target[1:])):
            case {"product": name, "aspect": aspect, "side": side} if "from" not in fields:
                assert count == rankings.loc[(name, aspect), column[side]]
            case {"product": name, "point": point} if "from" not in fields:
                assert count == points[name, point]
            case {"product": name, "aspect": aspect, "side": side, "from": first, "to": last}:
                own = trends.loc[(name, aspect)].loc[first:last]
                assert count == own[column[side]].sum()
                periods += 1
    assert periods


@pytest.mark.slow
def test_links_of_one_product_and_of_products_reviewed_at_different_times(
    open_report, alone, overtaken
):
    for ranking in alone, overtaken:
        page = open_report(ranking)
        assert len(assert_open_their_reviews(page, links_in(page, "#summary", "#product"))) > 3


def test_votes_have_no_view_of_reviews(open_report, two_groups):
    page = open_report(two_groups, "#view=reviews&product=Ada")
    assert page.inner_text("#unknown").startswith("This page has no view “reviews”")
    assert page.inner_text("#product h2 bdi") == "Ada"
    assert page.locator("a.count").count() == 0


def test_a_sample_says_so_and_keeps_the_true_counts(open_report, earbuds, monkeypatch):
    monkeypatch.setattr(reviews, "MOST_REVIEWS", 600)
    page = open_report(earbuds, focus="Kinetto Pulse")
    links = links_in(page, "#summary", "#product=Tamsel%20Go")
    assert_open_their_reviews(page, links)
    assert all(len(listed(page, target)) == 1 for target in [t for t in links if "row=" in t][:3])
    assert page.evaluate(GO, "#view=reviews") == "600 reviews in this page's sample"
    assert "holds a sample of the 860 reviews" in page.inner_text("#reviews")
    sizes = listed(page, "#view=reviews")["product"].value_counts()
    assert sizes["Kinetto Pulse"] == (EARBUDS["product"] == "Kinetto Pulse").sum()
    said = page.evaluate(GO, "#view=reviews&product=Tamsel%20Go&of=999")
    assert said.startswith(f"999 reviews; this page's sample has {sizes['Tamsel Go']} of them")


def test_the_filters_give_the_rows_of_the_file_with_their_clauses_marked(open_report, earbuds):
    page = open_report(earbuds, "#view=reviews")
    page.select_option("[name=product]", "Kinetto Pulse")
    page.select_option("[name=stars]", "2")
    page.fill("[name=from]", "2025-04-01")
    page.locator("[name=search]").press_sequentially("batt")
    page.wait_for_url(re.compile("search=batt&"))
    page.reload()
    whole = EARBUDS["title"] + " " + EARBUDS["text"]
    expected = EARBUDS[whole.str.contains("batt", case=False)].query(
        "product == 'Kinetto Pulse' and stars == 2 and date >= '2025-04-01'"
    )
    shown = listed(page, f"#{page.url.partition('#')[2]}")
    assert sorted(shown["row"].astype(int)) == (expected.index + 2).tolist() != []
    assert page.locator("#review-list li").count() == len(expected)

    point = earbuds.points["point"].iloc[0]
    shown = listed(page, f"#view=reviews&point={quote(point)}").set_index("row")["marked"]
    clauses = earbuds.opinions.query("point == @point").drop_duplicates(["review_row", "text"])
    first = clauses.groupby("review_row")["text"].first().rename(str)
    assert shown.str.split(" | ", regex=False).str[0].to_dict() == first.to_dict()
    assert page.locator("#review-list mark").first.text_content() in set(clauses["text"])


def test_an_unknown_name_is_reported_and_the_rest_of_the_link_kept(open_report, earbuds):
    page = open_report(earbuds)
    said = page.evaluate(GO, "#view=reviews&product=tamsel-go&aspect=smell")
    assert number(said) == (EARBUDS["product"] == "Tamsel Go").sum()
    assert "no aspect “smell”" in page.inner_text("#unknown")
    page.evaluate(GO, "#first=Nobody&second=Tamsel%20Go&aspect=price")
    assert "“Nobody”" in page.inner_text("#unknown")
    assert re.search("Tamsel Go.* on price", page.inner_text("#outcome"))


@pytest.fixture(scope="module")
def awkward():
    texts = [
        "The battery is terrible, call me on +44 20 7946 0958 or write to jo.doe@example.org.",
        '=HYPERLINK("x") The battery is great.',
        "🎉🎉 <u>Wi-Fi</u> </script> works. The battery is awful.",
        "The wifi at the café is fine, and the battery is good.",
    ]
    rows = [(name, f"{text} Order {name}{n}.") for name in "AB" for text in texts for n in range(3)]
    table = pd.DataFrame(rows, columns=["product", "text"])
    return compare_ppl.rank(table, aspects=["battery"], evidence=["opinions"])


def test_awkward_texts_are_searched_marked_and_downloaded_safely(open_report, awkward):
    page = open_report(awkward)
    for search, count in (("wi-fi", 12), ("WIFI", 12), ("cafe wifi", 6), ("(%22", 6), ("7946", 0)):
        assert number(page.evaluate(GO, f"#view=reviews&search={search}")) == count
    page.evaluate(GO, "#view=reviews&search=works&aspect=battery&side=complaint")
    assert set(page.locator("#review-list mark").all_text_contents()) == {"The battery is awful."}
    assert listed(page, "#view=reviews&search=hyperlink")["text"].str.startswith("'=").all()


def unpacked(page):
    return json.loads(gzip.decompress(base64.b64decode(re.search(r'id="texts">(.*?)<', page)[1])))


def test_no_address_or_phone_number_is_anywhere_in_the_page(awkward):
    page = render_report(awkward)
    everything = re.sub(r'id="texts">.*?<', "", page) + json.dumps(unpacked(page))
    assert "call me on" in everything
    assert not re.search(r"7946|0958|jo\.doe|example\.org", everything)


def test_full_texts_can_be_left_out(open_report, earbuds):
    assert "reviews" not in unpacked(render_report(earbuds, full_texts=False))
    page = open_report(earbuds, "#product=Kinetto Pulse", full_texts=False)
    assert page.locator("#answer blockquote").count()
    assert page.locator("a[href*=reviews]").count() == 0


@pytest.mark.parametrize(
    "private",
    [
        "jo+x@mail.example.co.uk",
        "jo(at)example.org",
        "(555) 010-4477",
        "555-0104",
        "06.12.34.56.78",
    ],
)
def test_what_is_masked(private):
    assert masked(f"Try {private}, please") == f"Try {'•' * len(private)}, please"


def test_what_is_not_masked():
    text = "On 2024-01-02 or 1/2/2024, the 2007-2009 model, 25,000 or 30000-35000 miles, 2 @ 4.50"
    assert masked(text) == text
