"""What may be claimed, and that the terminal, the page and Python claim the same."""

import html
import re

import numpy as np
import pandas as pd
import pytest

import compare_ppl
from compare_ppl import InputError
from compare_ppl.cli import main
from compare_ppl.cli.summary import summary
from compare_ppl.modelling.shares import Shares
from compare_ppl.report import render_report
from compare_ppl.summaries.verdicts import _starkest, chance_of_best, differs

GOOD, BAD = "The {} is excellent.", "The {} is terrible."


def written(product, size, **aspects):
    """Reviews of which so many praise, and so many others fault, each aspect."""
    texts, rng = [[f"Order {n} of {size}."] for n in range(size)], np.random.default_rng(size)
    for aspect, (praise, complaints) in aspects.items():
        for place, row in enumerate(rng.permutation(size)[: praise + complaints]):
            texts[row].append((GOOD if place < praise else BAD).format(aspect))
    return pd.DataFrame({"product": product, "text": map(" ".join, texts)})


@pytest.fixture(scope="module")
def planted():
    """Ada is the best but on price. Cy's delivery is awful, but its battery is faulted more."""
    tables = [
        written("Ada", 300, sound=(200, 10), battery=(150, 20), price=(10, 60), delivery=(10, 0)),
        written("Bo", 301, sound=(90, 60), battery=(70, 50), price=(90, 10), delivery=(10, 40)),
        written("Cy", 302, sound=(80, 60), battery=(40, 95), price=(40, 40), delivery=(0, 60)),
        written("Di", 40, sound=(3, 0), battery=(8, 8), price=(8, 8), delivery=(1, 5)),
    ]
    aspects = ["sound", "battery", "price", "delivery"]
    return compare_ppl.rank(pd.concat(tables), aspects=aspects, evidence=["opinions"])


def test_the_best_of_those_with_enough_mentions_is_named(planted):
    table = planted.verdicts.set_index(["aspect", "entity"])
    best = table.query("best == 'clearly'").index.tolist()
    assert {("sound", "Ada"), ("price", "Bo"), ("overall", "Ada")} <= set(best)
    assert table.loc[("sound", "Di"), ["best", "among_rivals", "own"]].tolist() == ["", "", ""]


def test_standing_among_rivals_is_kept_apart_from_a_products_own_best_and_worst(planted):
    table = planted.verdicts.query("own != ''").set_index(["entity", "own"])["aspect"]
    assert table["Ada"].to_dict() == {"best": "sound", "worst": "price"}
    said = " ".join(planted.findings("Ada"))
    assert "the best is sound (200 reviews for, 10 against)" in said
    assert "clearly above average on sound (praised in 67% of its reviews, against 27%)" in said


def test_the_weakness_that_most_reviews_fault_comes_first(planted):
    scores = planted.rankings.query("entity == 'Cy'").set_index("aspect")["score"]
    assert scores["delivery"] < scores["battery"]
    assert re.search(
        r"below average on battery \(.*\) and delivery", " ".join(planted.findings("Cy"))
    )


@pytest.fixture(scope="module")
def pair():
    """Bo's delivery goes wrong. Ada's sound is discussed far more than Bo's, and no less kindly."""
    tables = [
        written("Ada", 200, delivery=(10, 1), sound=(90, 30)),
        written("Bo", 201, delivery=(10, 80), sound=(2, 1)),
    ]
    aspects = ["delivery", "sound"]
    return compare_ppl.rank(pd.concat(tables), aspects=aspects, evidence=["opinions"])


def test_being_discussed_more_is_no_weakness(pair):
    assert pair.verdicts.query("aspect == 'sound'")["complaints"].iloc[0] == "more"
    assert "more complaints" not in " ".join(pair.findings("Ada"))
    assert re.search(r"Bo .* 2 +1  too little evidence", summary(pair))


def test_few_complaints_are_not_called_praise(pair):
    said = " ".join(pair.findings("Ada"))
    assert "delivery (few complaints: 1% of its reviews, against 40%)" in said
    assert pair.verdicts.query("aspect == 'delivery'")["complaints"].tolist() == ["fewer", "more"]


def test_a_win_over_a_product_that_is_ahead_overall_is_found(planted):
    assert any(
        re.match(r"On price, (Bo|Cy|Di) \(.* clearly beats Ada .* and 1st", finding)
        for finding in planted.findings()
    )


@pytest.mark.parametrize(
    ("own", "theirs", "verdict"),
    [
        ((30, 100), (100, 1000), 1),
        ((1, 100), (100, 1000), -1),
        ((14, 100), (100, 1000), 0),  # not sure
        ((11_000, 100_000), (10_000, 100_000), 0),  # sure, but trifling
        ((3, 3), (10, 1000), 0),
        ((0, 0), (10, 1000), 0),
    ],
)
def test_a_share_must_differ_surely_and_notably(own, theirs, verdict):
    assert differs(*(Shares.of([count], [of]) for count, of in (own, theirs))).tolist() == [verdict]


def test_the_worst_of_many_equal_shares_is_no_finding():
    counts, everywhere = np.random.default_rng(0).binomial(8, 0.2, (500, 3)), np.ones(3, bool)
    shares = Shares.of(counts, np.full(500, 8))
    assert (differs(shares, shares.rivals()) > 0).any()
    assert _starkest(shares, everywhere) is None
    counts[7, 1] = 8
    assert _starkest(Shares.of(counts, np.full(500, 8)), everywhere) == (7, 1)


def test_a_tie_for_the_lead_is_shared():
    assert chance_of_best(np.array([[2, 1], [2, 0], [0, 0]])).tolist() == [0.75, 0.25, 0]


def test_what_to_fix_first_is_the_planted_fault(earbuds):
    first = earbuds.verdicts.query("entity == 'Kinetto Pulse'")["fix_first"].iloc[0]
    row = earbuds.points.query("entity == 'Kinetto Pulse' and point == @first").iloc[0]
    assert (row["side"], row["aspect"]) == ("complaint", "battery")
    finding = earbuds.findings("kinetto")[0]
    assert finding.startswith(f"Fix first: “{first}”, in {row['reviews']} reviews")
    assert f"{row['star_cost']:.2f} stars" in finding
    assert finding.endswith("It has been growing since Q2 2025.")


def test_a_rare_complaint_is_not_fixed_before_a_far_commoner_one():
    """Only Ada's strap is faulted, but far more of its reviews fault what Bo's do too."""
    rows = []
    for product, straps in (("Ada", 35), ("Bo", 0)):
        texts = ["The battery drains."] * 120 + ["The strap broke."] * straps
        for number, text in enumerate(texts + ["The sound is great."] * (300 - len(texts))):
            stars = 1 + number % 2 if number < len(texts) else 4 + number % 2
            rows.append((product, stars, f"{text} Order {product}{number}."))
    table = pd.DataFrame(rows, columns=["product", "stars", "text"])
    ranking = compare_ppl.rank(table, aspects=["battery"], evidence=["opinions", "stars"])
    points = ranking.points.query("entity == 'Ada' and side == 'complaint'").set_index("reviews")
    assert points.loc[35, "star_cost_low"] > 0.01
    assert (
        ranking.verdicts.query("entity == 'Ada'")["fix_first"].iloc[0] == points.loc[120, "point"]
    )


def test_the_findings_lead_with_the_largest_points(earbuds):
    totals = earbuds.points.query("side == 'complaint'").groupby("point")["reviews"].sum()
    assert f"({totals.max()} reviews)" in earbuds.findings()[0].split(", “")[0]


@pytest.mark.parametrize("focus", [None, "Ostrel Drift"])
def test_the_terminal_and_the_page_have_the_findings_of_python(earbuds, focus):
    lede = re.search(r'<ul class="findings">(.*?)</ul>', render_report(earbuds, focus=focus))[1]
    found = [html.unescape(re.sub("<.*?>", "", one)) for one in re.findall("<li>(.*?)</li>", lede)]
    said = " ".join(summary(earbuds, focus).split())
    assert found == earbuds.findings(focus)
    assert said.startswith(" ".join(f"- {finding}" for finding in found))
    row = next(earbuds.rankings.query("aspect == 'price'").itertuples())
    assert f"{row.score_high:.2f} {row.reviews} {row.praise} {row.complaints} 2 " in said
    assert "Used the stars and opinions in 860 of 860 reviews" in said


def test_the_terminal_gives_one_product_its_shares(alone):
    said, row = " ".join(summary(alone).split()), alone.rankings.iloc[-1]
    assert re.search(rf"{row['aspect']} {row['praise']} \d+% {row['complaints']} \d+%", said)
    assert "score 95%" not in said


@pytest.mark.slow
def test_a_verdict_stands_beside_the_counts_of_its_own_time(overtaken):
    means = overtaken.opinions.groupby("product")["stars"].mean()
    assert means["Old"] > means["New"]
    leader = next(finding for finding in overtaken.findings() if "better of the two" in finding)
    own, rivals = map(float, re.findall(r"\d\.\d", leader))
    assert leader.startswith("New is clearly")
    assert "2024" in leader
    assert own > rivals + 1


@pytest.mark.slow
def test_what_was_said_only_in_another_time_backs_no_verdict(overtaken):
    battery = overtaken.verdicts.query("aspect == 'battery'")
    assert overtaken.rankings.query("aspect == 'battery'")["praise"].min() > 50
    assert set(battery["best"]) | set(battery["among_rivals"]) == {""}


def test_a_wrong_focus_is_refused_in_python_but_costs_the_command_nothing(
    two_groups, tmp_path, capsys
):
    with pytest.raises(InputError, match="'Adda' is not among the products, such as Ada"):
        render_report(two_groups, focus="Adda")
    with pytest.raises(InputError, match="fits several products, such as Cy, Yu"):
        render_report(two_groups, focus="y")
    (votes := tmp_path / "votes.csv").write_text("first,second,winner\n" + "Ada,Bo,first\n" * 5)
    flags = ["--engine=cavi", "--focus=Adda", "--title=Taste <test>", f"--out={tmp_path / 'out'}"]
    assert main(["rank", str(votes), *flags]) == 0
    assert "'Adda' is not among" in capsys.readouterr().err
    assert "<h1>Taste &lt;test&gt;</h1>" in (tmp_path / "out" / "report.html").read_text("utf-8")
