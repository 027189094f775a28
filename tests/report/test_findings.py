"""What is said of a product: its traits, what to fix, its quotes, and the terminal's summary."""

import dataclasses
import html
import re

import numpy as np
import pytest

import compare_ppl
from compare_ppl import InputError
from compare_ppl.cli import main
from compare_ppl.cli.summary import summary
from compare_ppl.modelling.opinions import STARS
from compare_ppl.ranking.quotes import unlike_each_other, words_of
from compare_ppl.ranking.result import fit_of
from compare_ppl.report import excerpts, render_report
from compare_ppl.report.figures import Figures
from compare_ppl.report.fixes import Fixes


def test_a_lift_is_the_planted_cost_of_the_gap_in_complaints(earbuds, with_reviews):
    fit, rng = fit_of(earbuds), np.random.default_rng(0)
    battery, entity = earbuds.aspects.index("battery"), fit.entity("Zephrin Halo")
    channels = fit.reviews.channels.copy()
    channels[:, STARS] = rng.normal(0, 0.1, len(channels)) - 2 * (
        fit.evidence.sides[:, battery] < 0
    )
    first, *others = Fixes(Figures(fit_of(with_reviews(earbuds, channels=channels)))).of(entity)
    table = earbuds.rankings.query("aspect == 'battery'").set_index("entity")
    faults = table["complaints"] / table["reviews"]
    assert (first.scale, earbuds.entities[first.rival]) == (battery, table.index[0])
    expected = 2 * (faults["Zephrin Halo"] - faults.iloc[0])
    assert first.lift == pytest.approx(expected, rel=0.12)  # the shares are shrunk a little
    assert 0 < first.low < expected < first.high
    assert all(fix.lift < 0.02 for fix in others)


def test_with_votes_a_gap_weighs_as_much_as_it_is_voted_on(rank_votes):
    votes = [("a", "b", "first", "much")] * 3 + [("a", "b", "first", "little")]
    ranking = rank_votes([*votes, *((a, b, "second", x) for a, b, _, x in votes[::3])] * 10)
    fixes = Fixes(Figures(fit_of(ranking)))
    gaps = {x: ranking.scores(x).eval("a - b").mean() for x in ("much", "little")}
    assert fixes.of(0) == []
    assert fixes.of(1)[0].lift == pytest.approx(gaps["much"] * 4 / 6, abs=1e-4)
    assert sum(fix.lift for fix in fixes.of(1)) == pytest.approx(
        ranking.scores().eval("a - b").mean(), abs=0.02
    )


def test_a_high_score_without_the_praise_is_no_strength(earbuds, with_posterior):
    fit = fit_of(earbuds)
    score, entity = fit.posterior.draws["score"].copy(), fit.entity("Tamsel Go")
    sound, price = map(earbuds.aspects.index, ("sound", "price"))
    score[..., entity, sound] += 5
    figures = Figures(fit_of(with_posterior(earbuds, draws=fit.posterior.draws | {"score": score})))
    assert figures.side[[sound, price], entity].tolist() == [1, 1]
    assert figures.trait[[sound, price], entity].tolist() == [0, 1]


def test_a_leader_that_has_since_been_overtaken_says_so(earbuds):
    fit = fit_of(earbuds)
    assert "whole span" not in summary(earbuds)
    score = fit.trends.score.copy()
    score[0, -1, fit.entity("Tamsel Go")] = 9
    extras = fit.extras | {"trends": dataclasses.replace(fit.trends, score=score)}
    said = " ".join(summary(compare_ppl.Ranking(dataclasses.replace(fit, extras=extras))).split())
    assert re.search(r"over the whole span: in \w+ 2025, Tamsel Go was clearly ahead", said)


@pytest.mark.parametrize("focus", [None, "Ostrel Drift"])
def test_the_terminal_leads_with_the_findings_of_the_page(earbuds, focus):
    lede = re.search(r'<ul class="findings">(.*?)</ul>', render_report(earbuds, focus=focus))[1]
    found = [html.unescape(re.sub("<.*?>", "", one)) for one in re.findall("<li>(.*?)</li>", lede)]
    said = " ".join(summary(earbuds, focus).split())
    assert 3 <= len(found) <= 5
    assert said.startswith(" ".join(f"- {finding}" for finding in found))
    row = next(earbuds.rankings.query("aspect == 'price'").itertuples())
    assert f"{row.score_high:.2f} {row.reviews} {row.praise} {row.complaints} 2 " in said
    assert "Used the stars and opinions in 860 of 860 reviews" in said


def test_the_terminal_gives_one_product_its_shares(alone):
    said, row = " ".join(summary(alone).split()), alone.rankings.iloc[-1]
    assert re.search(rf"{row['aspect']} {row['praise']} \d+% {row['complaints']} \d+%", said)
    assert "score 95%" not in said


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


def test_quotes_are_no_near_copies_and_from_different_reviews():
    texts = ["The lid leaks badly", "the LID leaks, badly!", "The lid leaks", "Cracked", "Dented"]
    assert unlike_each_other(list(map(words_of, texts)), [0, 1, 2, 0, 4], 3) == [0, 4]


@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        ("Hi. Nice, but [it leaks,] sadly! Bye.", "Nice, but ", " sadly!"),
        ("Title\n[It leaks.] Bye.", "", ""),
        ("word " * 40 + "[leaks]" + " word" * 40, "… " + "word " * 21, " word" * 21 + " …"),
    ],
)
def test_a_clause_is_shown_within_its_sentence(text, before, after):
    start, end = text.index("["), text.index("]") - 1
    text = re.sub(r"[][]", "", text)
    assert excerpts.in_context(text, start, end) == [before, text[start:end], after]


def test_complaints_in_a_large_file_are_sampled_but_not_for_the_focus(earbuds, monkeypatch):
    reviews, everyone = fit_of(earbuds).evidence, np.arange(6)
    whole = excerpts.complaints_of(reviews, everyone, None)
    assert all(one.sampled is None for one in whole.values())
    monkeypatch.setattr(excerpts, "_MOST_CLAUSES", 300)
    worst, other = (fit_of(earbuds).entity(name) for name in ("Zephrin Halo", "Tamsel Go"))
    cut = excerpts.complaints_of(reviews, everyone, worst)
    assert cut[worst] == whole[worst]
    assert 0 < cut[other].sampled < np.sum(reviews.product == other)
