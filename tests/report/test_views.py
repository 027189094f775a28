"""A product manager's jobs, in a real browser, on the demo's reviews."""

import re
from importlib.resources import files

import pandas as pd


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def heading(page, name):
    page.locator("#product h2 bdi", has_text=name).wait_for(timeout=5000)


def signed(score):
    return f"{score:+z.2f}".replace("-", "−")


def share(part, total):
    return "<1%" if 0 < part / total < 0.005 else f"{int(100 * part / total + 0.5)}%"


def test_a_product_is_found_by_a_click_a_search_or_the_chooser_and_back_returns(
    open_report, earbuds
):
    page = open_report(earbuds)
    page.locator("#summary .glance a", has_text="Zephrin Halo").first.click()
    heading(page, "Zephrin Halo")
    assert page.url.endswith("#product=Zephrin%20Halo")
    assert page.title() == "Zephrin Halo · Which is better at what?"
    page.fill("#search input", "tam-sel")
    page.keyboard.press("Enter")
    heading(page, "Tamsel Go")
    assert set(texts(page, "#product .findings li")) <= set(earbuds.findings("Tamsel Go"))
    page.select_option("#chooser", label="Velora Aria")
    heading(page, "Velora Aria")
    page.go_back()
    page.go_back()
    heading(page, "Zephrin Halo")
    page.go_back()
    page.locator("#summary").wait_for()
    page.fill("#search input", "nothing like it")
    page.keyboard.press("Enter")
    page.get_by_text("No product here is called “nothing like it”").wait_for()
    assert sorted(texts(page, ".matches a")) == sorted(earbuds.entities)


def test_the_numbers_are_those_of_the_files(open_report, earbuds):
    table, page = earbuds.rankings, open_report(earbuds)
    assert [texts(row, "td, th") for row in page.locator(".ranking tbody tr").all()[:12]] == [
        [
            *(str(row.rank), row.entity, "", signed(row.score)),
            *(share(row.praise_share, 1), share(row.complaint_share, 1) + "\n"),
        ]
        for row in table[:12].itertuples()
    ]
    for name, own in table.groupby("entity"):
        page.evaluate("(name) => location.hash = `product=${name}`", name)
        heading(page, name)
        assert texts(page, ".aspects .rank") == [f"{rank} of 6" for rank in own["rank"]]
        for side in ("praise", "complaint"):
            assert texts(page, f".shares.{side} b") == [share(x, 1) for x in own[f"{side}_share"]]
        verdicts = earbuds.verdicts.query("entity == @name")
        assert (
            texts(page, ".verdict") == verdicts["among_rivals"].replace("", "no clear gap").tolist()
        )
        segments = earbuds.segments.query("entity == @name and aspect == 'overall'")
        assert texts(page, "#own-segments td:last-child") == list(map(str, segments["reviews"]))
        beaten = [rival for rival in earbuds.entities if earbuds.beats(rival, name) >= 0.975]
        losses = page.locator("#losses tr", has=page.get_by_text("overall", exact=True))
        for more in losses.locator("button").all():
            more.click()
        assert sorted(texts(losses, "bdi")) == sorted(beaten)


def test_the_focus_opens_on_one_answer(open_report, earbuds):
    page = open_report(earbuds, focus="kinetto", title="Pulse, spring review")
    heading(page, "Kinetto Pulse")
    assert page.inner_text("h1") == "Pulse, spring review"
    assert page.inner_text(".lead").endswith("2024 to 31 December 2025. Source: earbuds.csv")
    first = earbuds.verdicts.query("entity == 'Kinetto Pulse'")["fix_first"].iloc[0]
    row = earbuds.points.query("entity == 'Kinetto Pulse' and point == @first").iloc[0]
    assert page.inner_text(".answer") == f"“{first}”"
    tiles = [share(row["share"], 1), f"−{row['star_cost']:.2f} ★", "Growing"]
    assert texts(page, ".tiles b") == tiles
    assert texts(page, ".points.complaint tbody th > a")[0] == first
    assert "association" in page.inner_text("#complaint-points")
    assert re.search(
        r"fell .* 2025: mean stars went from \d\.\d to \d\.\d", page.inner_text("#trend")
    )


def test_a_link_keeps_its_aspect_and_says_whose_view_it_is(open_report, earbuds):
    page = open_report(earbuds, "#rankings")
    page.locator("#rankings article", has_text="price").get_by_text("Velora Aria").click()
    heading(page, "Velora Aria")
    assert page.inner_text("#words h3") == "Velora Aria on price, in their words"
    page.select_option("#chooser", label="Tamsel Go")
    page.wait_for_url(re.compile("#product=Tamsel%20Go&aspect=price$"))


def test_a_quote_opens_the_review_that_it_is_from(open_report, earbuds):
    reviews = pd.read_csv(files("compare_ppl") / "examples" / "earbuds.csv", keep_default_na=False)
    page = open_report(earbuds, "#product=Kinetto Pulse&aspect=sound")
    for kind, side in (("praise", "p_praise > 0.5"), ("complaint", "p_praise < 0.5")):
        said = earbuds.opinions.query(f"aspect == 'sound' and {side}")
        for quote in page.locator(f"#words .{kind} li").all():
            stars, date, row = texts(quote, ".note")[0].split(" · ")
            review = reviews.iloc[(row := int(row.split()[1])) - 2]
            assert (stars, date) == (f"{review['stars']} ★", review["date"])
            assert review["product"] == "Kinetto Pulse"
            assert texts(quote, "blockquote")[0] in said[said["review_row"] == row]["text"].tolist()
    quote.locator("a").click()
    assert page.inner_text("#review-list blockquote").endswith(review["text"])


def test_a_pair_and_an_aspect_survive_a_reload_but_not_a_link_to_another(open_report, earbuds):
    page = open_report(earbuds, "#first=Ostrel+Drift&second=Velora%20Aria")
    page.select_option("#one", label="Tamsel Go")
    page.locator("#scales label", has_text="price").click()
    page.wait_for_url(re.compile(r"#first=Tamsel%20Go&second=Velora%20Aria&aspect=price$"))
    page.reload()
    assert page.inner_text("#outcome") == "Tamsel Go is clearly better than Velora Aria on price."
    table = earbuds.rankings.query("aspect == 'price'").set_index("entity")
    pair = table.loc[["Tamsel Go", "Velora Aria"]]
    assert "rests on what their reviews say on price" in page.inner_text("#basis")
    shares = list(map(share, pair["complaint_share"], [1, 1]))
    assert texts(page, ".grounds tr:has-text('fault it') a") == shares
    assert page.locator("#evidence .praise blockquote").count()
    link = page.locator("#most-compared a").nth(1)
    link.click()
    page.locator("#outcome", has_text="overall").wait_for()
    assert texts(page, "#duel option:checked") == texts(link, "bdi")
    page.go_back()
    page.locator("#outcome", has_text="on price").wait_for()


def test_one_event_is_one_entry_with_quotes_from_its_time(open_report, earbuds):
    page, change = open_report(earbuds, "#view=over-time&aspect=battery"), earbuds.changes.iloc[0]
    assert page.locator("#paths polyline").count() == 6
    assert texts(page, "#measure option:checked") == ["Complaints on battery"]
    assert page.locator(".event").count() == 1 < len(earbuds.changes)
    account = page.inner_text(".event")
    assert f"from {change['stars_before']:.1f} to {change['stars_after']:.1f}." in account
    assert re.search(r"(for|about) battery\s+\d+%", account)
    dates = re.findall(r"\d{4}-\d\d-\d\d", account)
    assert dates
    assert min(dates) >= change["date"]


def test_a_chart_gives_its_figures_on_a_tap(open_report, earbuds):
    page = open_report(earbuds, "#product=Kinetto Pulse&aspect=battery", width=360, has_touch=True)
    row = earbuds.trends.query("entity == 'Kinetto Pulse' and aspect == 'battery'").iloc[0]
    chart = page.locator("#trend .chart").last
    chart.locator(".plot-area").tap(position={"x": 2, "y": 20})
    assert re.search(
        rf"2024{row['complaints']} of {row['reviews']} reviews", texts(chart, ".legend")[0]
    )


def test_one_product_with_no_rivals(open_report, alone):
    page = open_report(alone)
    heading(page, "Kinetto Pulse")
    assert texts(page, "nav a") == ["Summary", "Product", "Over time", "Reviews", "Trust"]
    table = alone.rankings
    assert texts(page, ".shares.complaint") == [share(x, 1) for x in table["complaint_share"]]
    assert page.inner_text(".answer") == f"“{alone.verdicts['fix_first'].iloc[0]}”"
    assert not re.search(r"rival|ranks|NaN|undefined|null", page.inner_text("body"))


def test_the_summary_prints_whole(open_report, earbuds):
    page = open_report(earbuds, width=700)
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") == 700
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="A4"))) <= 2
