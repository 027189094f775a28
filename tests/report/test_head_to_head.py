"""Votes and comparisons in a real browser. `open_report` fails a test on any error or request."""

import re

import pytest

from compare_ppl.language.cleaning import clean
from compare_ppl.ranking.result import fit_of


def compare(page, one, other):
    page.click("nav a[data-view=head-to-head]")
    for menu, name in (("#one", one), ("#other", other)):
        settle(page).select_option(menu, label=name)
    settle(page)


def settle(page):
    """Let the page follow its new address."""
    page.evaluate("texts().then(() => {})")
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    return page


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def test_probabilities_and_sentences_agree_with_the_ranking(open_report, from_reviews):
    page = open_report(from_reviews)
    names = from_reviews.entities
    for one, other in (names[:2], names[1::-1], (names[3], names[0])):
        compare(page, one, other)
        for aspect, shown in zip(from_reviews.aspects, texts(page, ".split"), strict=True):
            exact = 100 * from_reviews.beats(one, other, aspect)
            if shown != "not enough evidence":
                assert int(re.search(r"\d+", shown)[0]) == pytest.approx(exact, abs=1.01)
        for number in (1, 0):
            page.locator("#scales input").nth(number).check()
            settle(page)
            rows = from_reviews.evidence(one, other, from_reviews.aspects[number])
            assert number or len(rows)
            sides = {"for": rows["p_favours"] >= 0.6, "against": rows["p_favours"] <= 0.4}
            sides["neither"] = ~(sides["for"] | sides["against"])
            for side, chosen in sides.items():
                for button in page.locator(f".{side} button.more").all():
                    button.click()
                quoted, said = texts(page, f".{side} blockquote"), rows["sentence"][chosen].tolist()
                assert len(quoted) == len(said)
                assert all(any(quote in sentence for sentence in said) for quote in quoted)
                for count in texts(page, f".{side} h4 small"):
                    assert int(count.split()[0]) == len(said)


def test_an_implicit_side_is_named(open_report, from_reviews):
    row = next(from_reviews.sentences.query("first_mention == ''").itertuples())
    page = open_report(from_reviews)
    compare(page, row.first, row.second)
    for button in page.locator(".direct button.more").all()[::-1]:
        button.click()
    quote = page.locator(".quotes li", has_text=re.compile(rf"row\s{row.review_row}$")).first
    assert texts(quote, "mark.one") == []
    assert texts(quote, "mark.other") == [row.second_mention]
    assert f"From a review of {row.first}" in quote.text_content()


def test_mentions_are_marked_whatever_their_order(open_report, rank_sentences):
    page = open_report(
        rank_sentences(
            [
                ("🎉🎉 JavaScript is no better than java.", "Java", "JavaScript", "first"),
                ("Java is slower than JavaScript.", "Java", "JavaScript", "second"),
                ("Java is as good as JavaScript.", "Java", "JavaScript", "tie"),
            ]
        )
    )
    compare(page, "Java", "JavaScript")
    assert texts(page, ".for mark") == ["JavaScript", "java"]
    assert texts(page, "mark.one") == ["java", "Java", "Java"]
    assert texts(page, ".neither blockquote") == ["Java is as good as JavaScript."]
    page.click("#swap")
    settle(page)
    assert texts(page, ".for blockquote") == ["Java is slower than JavaScript."]
    assert texts(page, "mark.one") == ["JavaScript"] * 3


def test_claims_on_votes(open_report, two_groups):
    page = open_report(two_groups)
    compare(page, "Cy", "Ada")
    assert page.inner_text("#outcome") == "Ada is clearly better than Cy."
    assert page.inner_text("#basis").startswith("No vote compares them directly")
    compare(page, "Cy", "Bo")
    assert texts(page, "tr:has-text('Wins when') td") == ["0", "20"]
    assert texts(page, "tr:has-text('against anyone') td") == ["0 – 20", "20 – 20"]
    compare(page, "Xi", "Yu")
    assert page.inner_text("#outcome").startswith("Not enough evidence")
    assert texts(page, "tr:has-text('Ties') td") == ["6", "6"]
    compare(page, "Ada", "Yu")
    assert page.inner_text("#basis").startswith("No chain of comparisons links these two")
    assert "%" not in page.inner_text("#duel")
    compare(page, "Ada", "Ada")
    assert page.inner_text("#outcome") == "Choose two different products."


@pytest.mark.parametrize(
    ("leads", "votes", "outcome"),
    [
        ([98, 2], 3, "p0 is clearly better than p1."),
        ([3, 97], 3, "p1 is probably better than p0."),
        ([80, 20], 3, "p0 is probably better than p1."),
        ([79, 21], 3, "Not enough evidence to say which is better."),
        ([100, 0], 2, "Not enough evidence to say which is better."),
    ],
)
def test_the_claim_is_as_strong_as_the_evidence(open_report, with_leads, leads, votes, outcome):
    page = open_report(with_leads(leads, votes), "#head-to-head")
    assert page.inner_text("#outcome") == outcome
    assert ("%" in page.inner_text("#duel")) != outcome.startswith("Not enough")


def test_a_single_row(open_report, rank_sentences):
    page = open_report(rank_sentences([("Ada is better than Bo.", "Ada", "Bo", "")]))
    assert page.inner_text(".leaders .badge") == "Not enough evidence"
    compare(page, "Ada", "Bo")
    assert page.inner_text("#outcome").startswith("Not enough evidence")
    assert texts(page, ".for blockquote") == ["Ada is better than Bo."]


@pytest.mark.filterwarnings("ignore::compare_ppl.DataWarning")
def test_markup_stays_text(open_report, rank_sentences):
    one, other = "</script><u>A&amp;</u>", "\"'><u title='{{ 7 }}'>B"
    aspect = "<!--<script></style><u>"
    sentence = f"{one} is <u>better</u> than {other} ]]> \u2028 </SCRIPT><script>alert(1)</script>"
    rows = [(sentence, one, other, "first", name) for name in (aspect, "__proto__")] * 8
    page = open_report(rank_sentences([*rows, ("<u>unused</u>", one, one, "", "")]), title=other)
    assert page.inner_text("h1") == page.title().removeprefix("Summary · ") == other
    page.click(".findings a")
    assert settle(page).inner_text("#product h2 bdi") == one
    compare(page, one, other)
    assert page.locator("u").count() == 0
    assert page.locator("script").count() == 3
    assert page.inner_text("#outcome") == f"{one} is clearly better than {other} overall."
    assert texts(page, ".leaders td:nth-child(2) bdi") == [one] * 3
    assert texts(page, ".leaders th a") == ["overall", aspect, "__proto__"]
    assert set(texts(page, "blockquote")) == {clean(sentence)}
    assert set(texts(page, "#most-compared bdi")) == {one, other}
    assert "<u>unused</u>" in page.text_content("#left-out")


def test_the_keyboard_is_enough(open_report, from_reviews):
    page = open_report(from_reviews, "#head-to-head")
    link = page.locator("#most-compared a").nth(2)
    link.press("Enter")
    settle(page)
    chosen = texts(page, "#duel option:checked")
    assert chosen == texts(link, "bdi")
    page.focus("#one")
    for key in ("Tab", "Space", "Tab", "Tab", "ArrowDown"):  # swap, then the second aspect
        page.keyboard.press(key)
        settle(page)
    assert texts(page, "#duel option:checked") == chosen[::-1]
    assert from_reviews.aspects[1] in page.inner_text("#outcome")


def test_the_pairs_that_met_are_listed_with_the_busiest_first(open_report, two_groups):
    rows = open_report(two_groups, "#head-to-head").locator("#most-compared tr").all()
    met = [("-".join(sorted(texts(row, "bdi"))), texts(row, "td")[0].strip()) for row in rows]
    assert sorted(met[:2]) == [("Ada-Bo", "20 votes"), ("Bo-Cy", "20 votes")]
    assert met[2:] == [("Xi-Yu", "6 votes")]


def test_it_reads_without_javascript(open_report, from_reviews):
    page = open_report(from_reviews, java_script_enabled=False)
    assert all(name in page.inner_text("#rankings") for name in from_reviews.entities)
    assert page.locator(".findings li").first.is_visible()
    assert page.locator("#most-compared").is_visible()
    assert not page.locator("#duel").is_visible()


def test_nothing_sticks_out_on_a_phone(open_report, earbuds, rank_votes):
    long = [("W" * 300, "M" * 90, "first", f"{'aspect' * 9}{n}") for n in range(6)] * 4
    for ranking in earbuds, rank_votes(long):
        page = open_report(ranking, width=340)
        for tab in page.locator("nav a").all():
            page.mouse.wheel(0, 5000)
            assert 0 <= settle(page).locator("nav").bounding_box()["y"] < 400
            tab.click()
            assert settle(page).evaluate("document.documentElement.scrollWidth") == 340


def test_a_verdict_against_the_direct_votes_says_why(open_report, rank_votes):
    votes = [("Ada", "Cy", "first"), ("Cy", "Bo", "first")] * 30 + [("Bo", "Ada", "first")] * 2
    page = open_report(rank_votes(votes), "#first=Bo&second=Ada")
    assert page.inner_text("#outcome") == "Ada is clearly better than Bo."
    assert "lean the other way, by 2 to 0" in page.inner_text("#basis")


def test_a_verdict_against_the_bare_counts_says_so(open_report, earbuds, with_posterior):
    draws, address = fit_of(earbuds).posterior.draws, "#first=Velora&second=Zephrin"
    assert "bare counts" not in open_report(earbuds, address).inner_text("#basis")
    page = open_report(with_posterior(earbuds, draws=draws | {"score": -draws["score"]}), address)
    assert page.inner_text("#outcome").startswith("Zephrin Halo is clearly better")
    assert "bare counts of praise and complaint lean the other way" in page.inner_text("#basis")


def test_names_with_signs_survive_the_address(open_report, rank_votes):
    votes = [("C++", "R & D=1", "first"), ("C#", "100% é", "first"), ("C#", "C++", "tie")] * 4
    ranking = rank_votes(votes)
    page = open_report(ranking, "#product=c++")
    assert page.inner_text("#product h2 bdi") == "C++"
    for name in ranking.entities:
        page.fill("#search input", name)
        page.keyboard.press("Enter")
        page.reload()
        assert page.inner_text("#product h2 bdi") == name
