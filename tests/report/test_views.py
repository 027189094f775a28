"""A product manager's jobs, in a real browser, on the demo's reviews."""

import re
from importlib.resources import files

import pandas as pd
import pytest

from compare_ppl.cli.rank import rounded


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def heading(page, name):
    page.locator("#product h2 bdi", has_text=name).wait_for(timeout=5000)


def signed(score):
    return f"{score:+z.2f}".replace("-", "−")


def share(part, total):
    return "<1%" if 0 < part / total < 0.005 else f"{int(100 * part / total + 0.5)}%"


def test_a_product_is_found_by_a_click_or_a_search_and_back_returns(open_report, earbuds):
    page = open_report(earbuds)
    page.locator("#summary .glance a", has_text="Zephrin Halo").click()
    heading(page, "Zephrin Halo")
    assert page.url.endswith("#product=Zephrin%20Halo")
    assert "It has no clear strength." in texts(page, "#product .findings li")
    page.fill("#search input", "tamsel")
    page.keyboard.press("Enter")
    heading(page, "Tamsel Go")
    findings = page.inner_text("#product .findings")
    assert re.search(r"strength is price \(1st of 6\)", findings)
    assert re.search(r"weakness is sound \([56]th of 6\): \d+% of its reviews fault that", findings)
    page.go_back()
    heading(page, "Zephrin Halo")
    page.go_back()
    page.locator("#summary").wait_for()
    page.fill("#search input", "nothing like it")
    page.keyboard.press("Enter")
    page.get_by_text("No product here is called “nothing like it”").wait_for()
    assert sorted(texts(page, ".matches a")) == sorted(earbuds.entities)


def test_the_numbers_are_those_of_the_files(open_report, earbuds):
    table, page = rounded(earbuds.rankings, 4), open_report(earbuds)
    totals = table.groupby("aspect")[["reviews", "praise", "complaints"]].transform("sum")
    rivals = totals - table[list(totals)]
    assert [texts(row, "td, th") for row in page.locator(".ranking tbody tr").all()[:12]] == [
        [
            *(str(row.rank), row.entity, "", signed(row.score)),
            *(share(row.praise, row.reviews), share(row.complaints, row.reviews) + "\n"),
        ]
        for row in table[:12].itertuples()
    ]
    for name, own in table.groupby("entity"):
        page.evaluate("(name) => location.hash = `product=${name}`", name)
        heading(page, name)
        assert texts(page, ".aspects .rank") == [f"{rank} of 6" for rank in own["rank"]]
        assert texts(page, ".aspects .score") == list(map(signed, own["score"]))
        ranges = page.eval_on_selector_all(".aspects .range", "all => all.map((bar) => bar.title)")
        assert ranges == [
            f"{signed(r.score_low)} to {signed(r.score_high)}" for r in own.itertuples()
        ]
        for kind in ("praise", "complaints"):
            assert texts(page, f".shares.{kind}") == [
                f"{share(*own.loc[row, [kind, 'reviews']])} rivals "
                + share(*rivals.loc[row, [kind, "reviews"]])
                for row in own.index
            ]
        path = rounded(earbuds.trends, 4).query("entity == @name and aspect == 'overall'")
        shown = texts(page.locator("#trend .chart").first, "title")
        assert [tip.partition(": ")[2].rpartition(" ")[0] for tip in shown] == [
            f"{signed(r.score)} ({signed(r.score_low)} to {signed(r.score_high)}), {r.reviews}"
            for r in path.itertuples()
        ]
        segments = rounded(earbuds.segments, 4).query("entity == @name and aspect == 'overall'")
        assert texts(page, "#own-segments td:nth-child(4)") == list(map(signed, segments["score"]))
        beaten = [rival for rival in earbuds.entities if earbuds.beats(rival, name) >= 0.975]
        losses = page.locator("#losses tr", has=page.get_by_text("overall", exact=True))
        named, more = texts(losses, "bdi"), re.findall(r"(\d+) more", "".join(texts(losses, "td")))
        assert set(named) <= set(beaten)
        assert len(named) + sum(map(int, more)) == len(beaten)


def test_the_focus_opens_on_what_to_fix_and_why(open_report, earbuds):
    page = open_report(earbuds, focus="kinetto", title="Pulse, spring review")
    heading(page, "Kinetto Pulse")
    assert page.inner_text("h1") == "Pulse, spring review"
    assert page.inner_text(".lead").endswith("2024 to 31 December 2025. Source: earbuds.csv")
    assert texts(page, ".lifts th b")[0] == page.inner_text(".tabs [aria-current]") == "battery"
    assert "association" in page.inner_text("#fixes")
    assert "battery" in texts(page, ".phrases th")[0]
    assert re.search(r"fell by .* 2025", page.inner_text("#trend"))
    page.click("nav a[data-view=summary]")
    page.locator("#summary").wait_for()


def test_a_quote_is_in_the_row_that_it_names(open_report, earbuds):
    reviews = pd.read_csv(files("compare_ppl") / "examples" / "earbuds.csv", keep_default_na=False)
    page = open_report(earbuds, "#product=Kinetto Pulse&aspect=sound")
    for kind, side in (("praise", "p_praise > 0.5"), ("complaints", "p_praise < 0.5")):
        said = earbuds.opinions.query(f"aspect == 'sound' and {side}")
        quotes = page.locator(f"#words .{kind} li").all()
        assert len(set(texts(page, f"#words .{kind} mark"))) == len(quotes) == 3
        for quote in quotes:
            stars, date, row = texts(quote, ".note")[0].split(" · ")
            review = reviews.iloc[(row := int(row.split()[1])) - 2]
            assert (stars, date) == (f"{review['stars']} ★", review["date"])
            assert review["product"] == "Kinetto Pulse"
            assert (
                texts(quote, "blockquote")[0].strip("… ") in f"{review['title']} {review['text']}"
            )
            assert texts(quote, "mark")[0] in said[said["review_row"] == row]["text"].tolist()


def test_a_pair_and_an_aspect_survive_a_reload_but_not_a_link_to_another(open_report, earbuds):
    page = open_report(earbuds, "#first=Ostrel+Drift&second=Velora%20Aria")
    page.select_option("#one", label="Tamsel Go")
    page.locator("#scales label", has_text="price").click()
    page.wait_for_url(re.compile(r"#first=Tamsel%20Go&second=Velora%20Aria&aspect=price$"))
    page.reload()
    assert page.inner_text("#outcome") == "Tamsel Go is clearly better than Velora Aria on price."
    table = earbuds.rankings.query("aspect == 'price'").set_index("entity")
    pair = table.loc[["Tamsel Go", "Velora Aria"]]
    assert f"rests on their {pair['reviews'].sum()} reviews" in page.inner_text("#basis")
    shares = list(map(share, pair["complaints"], pair["reviews"]))
    assert texts(page, ".grounds tr:has-text('fault it') td") == shares
    assert page.locator("#evidence .praise mark").count()
    link = page.locator("#most-compared a").nth(1)
    link.click()
    page.locator("#outcome", has_text="overall").wait_for()
    assert texts(page, "#duel option:checked") == texts(link, "bdi")
    page.go_back()
    page.locator("#outcome", has_text="on price").wait_for()


def test_changes_come_with_their_account(open_report, earbuds):
    page, change = open_report(earbuds, "#view=over-time&aspect=battery"), earbuds.changes.iloc[0]
    assert page.locator("#paths polyline").count() == 6
    assert texts(page, "#path-scale option:checked") == ["battery"]
    assert page.locator(".changes details").count() == len(earbuds.changes)
    account = page.inner_text(".changes details")
    assert account.startswith(f"Kinetto Pulse fell by {-change['change']:.2f} overall")
    assert re.search(r"(for|about) battery\s+\d+%", account)
    assert all(quote in change["quotes"] for quote in texts(page, "details[open] blockquote"))


def test_one_product_with_no_rivals(open_report, alone):
    page = open_report(alone)
    heading(page, "Kinetto Pulse")
    assert texts(page, "nav a") == ["Summary", "Product", "Over time", "Trust"]
    table = alone.rankings
    assert texts(page, ".shares.complaints") == list(
        map(share, table["complaints"], table["reviews"])
    )
    assert texts(page, ".lifts th b")[0] == "battery"
    assert page.locator("#words mark").count() == 6
    assert not re.search(r"rival|ranks|NaN|undefined|null", page.inner_text("body"))


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_the_summary_prints_on_one_page(open_report, earbuds, paper):
    page = open_report(earbuds)
    assert 3 <= page.locator("#summary .findings li").count() <= 5
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper))) == 1
