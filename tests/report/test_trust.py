"""The verdict on the evidence, against data whose truth is planted."""

import dataclasses
from importlib.resources import files
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import compare_ppl
from compare_ppl.diagnostics import verdict
from compare_ppl.diagnostics.trust import judge_evidence
from compare_ppl.ranking.result import Ranking, fit_of
from compare_ppl.readers.evidence import STARS, TONE, Status
from compare_ppl.readers.opinions.result import Unread
from compare_ppl.report import render_report
from compare_ppl.wording import as_percent


def remarks(ranking, topic):
    return [one for one in judge_evidence(ranking).remarks if one.topic == topic]


def test_the_headline_counts_the_pairs_whose_order_is_clear(earbuds):
    chances = [earbuds.beats(*pair) for pair in combinations(earbuds.entities, 2)]
    clear = np.mean([not 0.025 < chance < 0.975 for chance in chances])
    assert 0 < clear < 1
    assert f"the order is clear for {clear:.0%} of pairs" in verdict(earbuds).headline


def test_votes_by_coin_toss_are_called_chance_and_decisive_ones_firm(rank_votes):
    rng = np.random.default_rng(0)
    pairs = [rng.choice(30, 2, replace=False) for _ in range(1200)]
    tossed = rank_votes([(f"p{a}", f"p{b}", rng.choice(["first", "second"])) for a, b in pairs])
    assert verdict(tossed).headline.startswith("The overall ranking is little better than chance")
    page = render_report(tossed)
    assert 'class="caveats weak"' in page
    assert verdict(tossed).headline in page
    assert "converged" not in page
    decisive = rank_votes([(f"p{a}", f"p{b}", "first" if a < b else "second") for a, b in pairs])
    assert verdict(decisive).headline.startswith("The overall ranking is firm")


def test_stars_and_text_that_disagree_are_named(earbuds, with_reviews):
    assert not any(one.caution for one in remarks(earbuds, "Stars and text"))
    reviews = fit_of(earbuds).reviews
    channels, worst = reviews.channels.copy(), fit_of(earbuds).entity("Zephrin Halo")
    channels[reviews.product == worst, STARS] += 4 * np.nanstd(channels[:, STARS])
    bought = with_reviews(earbuds, channels=channels)
    found = remarks(bought, "Stars and text")[0]
    assert found.text.startswith("The stars clearly put Zephrin Halo above")
    assert found.text in verdict(bought).advice


def test_thin_aspects_copies_languages_and_rows_left_out_are_told(earbuds, with_reviews):
    reviews = fit_of(earbuds).reviews
    status, product, channels = (
        x.copy() for x in (reviews.status, reviews.product, reviews.channels)
    )
    status[:30], product[:30], channels[:30] = Status.COPY, -1, np.nan
    language, unread = (
        fit_of(earbuds).evidence.opinions.language.copy(),
        fit_of(earbuds).evidence.opinions.unread.copy(),
    )
    language[30:70], language[70:90], unread[70:90] = "fr", "ja", Unread.LANGUAGE
    channels[:, TONE + earbuds.aspects.index("comfort")] = np.nan
    channels[70:90, TONE:] = channels[70:75] = np.nan
    p_aspect = fit_of(earbuds).evidence.opinions.p_aspect * np.not_equal(
        earbuds.aspects[1:], "comfort"
    )
    opinions = dataclasses.replace(
        fit_of(earbuds).evidence.opinions, language=language, unread=unread, p_aspect=p_aspect
    )
    fields = {"status": status, "product": product, "channels": channels, "opinions": opinions}
    page = " ".join(render_report(with_reviews(earbuds, **fields)).split())
    assert "The evidence is thin on comfort:" in page
    assert "A copy of another review of the same product <b>30</b>" in page
    assert "French (40) and Japanese (20)" in page
    assert "Japanese could not be read <b>5</b>" in page  # with no stars either
    assert "Japanese could not be read <b>15</b>" in page


def test_the_page_has_every_warning_without_flags_folders_or_phone_numbers(tmp_path):
    rows = "first,second,winner\n" + "Ada,Bo,first\n" * 5 + "Ada,ada,tie\n"
    (file := tmp_path / "votes.csv").write_text(rows)
    with pytest.warns(compare_ppl.DataWarning, match="compared with itself"):
        fit = fit_of(compare_ppl.rank(file, engine="cavi"))
    more = "9 reviews say “ring 555-010-4477”. They count once. Pass --where to drop them."
    page = render_report(Ranking(dataclasses.replace(fit, warnings=(*fit.warnings, more))))
    assert "1 of 6 rows of votes.csv were not used" in page
    assert "say “ring ••••••••••••”. They count once.</dd>" in page
    assert str(tmp_path) not in page


def test_a_fault_of_the_engine_is_told_without_its_statistics(two_groups):
    fault = "Do not rely on this nuts fit yet. R-hat is 1.40. Run again with more --steps."
    fit = fit_of(two_groups)
    stopped = dataclasses.replace(fit.posterior, converged=False)
    page = render_report(Ranking(dataclasses.replace(fit, posterior=stopped, warnings=(fault,))))
    assert "The calculation did not settle" in page
    assert "R-hat" not in page


@pytest.mark.slow
def test_an_audit_is_shown_with_its_precision_and_recall_and_who_labelled_it(alone):
    sheet = alone.to_audit(60)[["text"]].assign(aspect="battery", labelled_by="model-labelled")
    faults = sheet["text"].str.contains("drain|awful|terrible|useless|dies")
    said = np.select(
        [~sheet["text"].str.contains("battery"), faults], ["none", "complaint"], "praise"
    )
    sheet = sheet.assign(opinion=said, aspect=sheet["aspect"].where(said != "none", ""))
    table = pd.read_csv(files("compare_ppl") / "examples" / "earbuds.csv")
    options = {"aspects": ["battery"], "evidence": ["opinions"], "audit": sheet}
    ranking = compare_ppl.rank(table.query("product == 'Kinetto Pulse'"), **options)
    page, row = render_report(ranking), ranking.accuracy.iloc[-1]
    assert "counts are unchecked" not in page
    assert "an audit of 60 reviews, all model-labelled" in page
    assert f"<td>{as_percent(row['precision'])}<td>{as_percent(row['recall'])}" in page


def test_counts_are_called_unchecked_without_an_audit(earbuds, two_groups):
    assert "The counts are unchecked" in render_report(earbuds)
    assert "unchecked" not in render_report(two_groups)
