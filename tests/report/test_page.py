"""What the page claims and holds, without a browser."""

import base64
import gzip
import html
import json
import re
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

import compare_ppl
from compare_ppl import DataWarning
from compare_ppl.ranking.result import fit_of
from compare_ppl.report import comparisons, data, render_report, selection, write_report

SAVED = Path(__file__).parents[1] / "ranking" / "saved"


def text_of(markup):
    markup = re.sub(r"<(script|style)\b.*?</\1>", "", markup, flags=re.DOTALL)
    markup = re.sub(r"</?(?:bdi|strong|code|a)\b[^>]*>", "", markup)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def section(page, name):
    return text_of(re.search(rf' id="{name}"[^>]*>(.*?)</section>', page, re.DOTALL)[1])


def data_of(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page, re.DOTALL)[1])


def assert_agrees_with_beats(ranking):
    """Where a pair has a verdict it is `beats`, and where it has none there is a reason."""
    data = data_of(render_report(ranking))
    names = data["names"][: len(data["views"])]
    for scale in data["scales"]:
        percents = base64.b64decode(scale["percents"])
        for low, high in combinations(range(len(names)), 2):
            shown = percents[high * (high - 1) // 2 + low]
            if scale["group"][low] != scale["group"][high]:
                assert shown == 50
                continue
            exact = 100 * ranking.beats(names[high], names[low], scale["name"])
            if shown == 50:
                assert 20 < exact < 80 or not (scale["judged"][low] and scale["judged"][high])
            else:
                assert shown == pytest.approx(exact, abs=0.51)


def test_probabilities_agree_with_beats(from_reviews, two_groups, with_leads):
    for ranking in from_reviews, two_groups, with_leads([51, 30, 20]):  # the last has ties
        assert_agrees_with_beats(ranking)


def test_the_named_leader_is_listed_first_with_its_chance_if_that_is_settled(earbuds):
    said = section(render_report(earbuds), "summary").partition("Who leads")[2]
    for aspect in earbuds.aspects:
        first = earbuds.rank_probabilities(aspect)[1]
        row = rf" {aspect} {first.index[0]}\b\D*?(?:(?:Clearly|Probably) >?(\d+)%|Not settled \D)"
        if chance := re.search(row, said)[1]:
            assert int(chance) == pytest.approx(100 * first.iloc[0], abs=1.01)
        else:
            assert first.iloc[0] < 0.8


def test_clearly_above_average_means_that_the_bar_clears_the_line(earbuds):
    marks = re.findall(r'<tr class="(\w*)"><td>\d', render_report(earbuds))
    table = earbuds.rankings
    expected = np.select([table["score_low"] > 0, table["score_high"] < 0], ["above", "below"], "")
    assert marks == expected.tolist()
    assert set(marks) == {"above", "below", ""}


@pytest.mark.parametrize(
    ("leads", "answer"),
    [
        ([2, 98], "p1 is clearly the better of the two overall (98% sure)."),
        ([97, 3], "p0 is probably the better of the two overall (97% sure)."),
        ([80, 15, 5], "p0 is probably the best of the 3 overall (80% sure)."),
        ([79, 21], "p0 ranks first of 2 overall, but p1 could be the best."),
        ([30, 45, 20, 5], "p1 ranks first of 4 overall, but p0 or p2 could be the best."),
        ([28, *[9] * 8], "p0 ranks first of 9 overall, but no product stands out as the best."),
    ],
)
def test_the_answer_is_as_strong_as_the_evidence(with_leads, leads, answer):
    assert section(render_report(with_leads(leads)), "summary").startswith(answer)


def test_two_comparisons_back_no_claim(with_leads):
    answer = section(render_report(with_leads([100, 0], votes=2)), "summary")
    assert answer.startswith("There are too few votes to name the best product.")
    assert "p0" not in answer


def test_an_aspect_that_nobody_discusses_says_so(rank_votes):
    ranking = rank_votes([("a", "b", "first", "cost")] * 9, aspects=["cost", "size"])
    answer = section(render_report(ranking), "summary")
    assert "size – Not enough evidence No vote is about this." in answer


def test_groups_are_ranked_apart(two_groups):
    page = render_report(two_groups)
    assert "2 groups that no comparison links" in section(page, "summary")
    _, first, second = re.split(r"overall, group \d", section(page, "rankings"))
    assert re.findall(r"(\d) ([A-Z][a-z]+) ", first) == [("1", "Ada"), ("2", "Bo"), ("3", "Cy")]
    assert sorted(re.findall(r"[12] ([A-Z][a-z]+) ", second)) == ["Xi", "Yu"]


def test_the_glance_mixes_no_groups_within_an_aspect(rank_votes):
    votes = [("a", "b", "first", "x"), ("b", "c", "first", "x"), ("d", "e", "first", "x")]
    ranking = rank_votes([*votes, ("c", "d", "first", "y")] * 5, preset="paper")
    table = render_report(ranking).partition('"glance"')[2].partition("</table>")[0]
    header, *rows = (text_of(row).split() for row in re.findall(r"<tr\b.*?</tr>", table, re.S))
    ranks = dict(zip(header, next(row[1:] for row in rows if row[0] == "x"), strict=True))
    assert ranks == {"a": "1", "b": "2", "c": "3", "d": "–", "e": "–"}


@pytest.mark.parametrize("file", sorted(SAVED.glob("*-[0-9].zip")), ids=lambda file: file.stem)
def test_a_ranking_saved_by_a_release_gets_a_page(file):
    ranking = compare_ppl.load(file)
    page = render_report(ranking, focus=ranking.entities[1])
    assert ranking.entities[1] in section(page, "summary").split(". ")[0]
    assert sorted(data_of(page)["names"]) == sorted(ranking.entities)
    assert len(ranking.verdicts) == len(ranking.rankings)


def test_rankings_show_the_table(from_reviews):
    shown = section(render_report(from_reviews), "rankings").replace("−", "-")
    for row in from_reviews.rankings.fillna({"rank": 0}).round(4).itertuples():
        assert f"{row.rank or '–'} {row.entity} {row.score:+z.2f} {row.comparisons} " in shown + " "


def test_reviews_are_accounted_for(from_reviews):
    page, notes = render_report(from_reviews), fit_of(from_reviews).comparisons.search
    left_out = section(page, "left-out")
    assert notes.left_out
    assert notes.unknown_rivals
    for reason, count in notes.left_out.items():
        assert f"{reason[0].upper()}{reason[1:]} {count}" in left_out
        assert all(example in left_out for example in notes.examples[reason][:1])
    for name, count in notes.unknown_rivals.items():
        assert f"{name} {count}" in left_out
    words = from_reviews.telling_words(top=1).query("kind == 'aspect' and aspect != 'general'")
    assert len(words)
    assert all(f"<span>{word}</span>" in page for word in words["feature"])


@pytest.mark.parametrize(
    ("log_odds", "title", "rate"),
    [
        ((0.9, 1.1), "Owners favour what they bought", 73),
        ((-1.1, -0.9), "Owners are hard on what they bought", 27),
    ],
)
def test_owners_advantage_in_words(from_reviews, with_posterior, log_odds, title, rate):
    draws = fit_of(from_reviews).posterior.draws
    advantage = np.linspace(*log_odds, draws["score"].shape[1])[None]
    ranking = with_posterior(from_reviews, draws=draws | {"owner_advantage": advantage})
    trust = section(render_report(ranking), "trust")
    assert title in trust
    assert f"wins about {rate}% of" in trust


def test_unused_rows_are_listed_with_their_reason(rank_votes):
    with pytest.warns(DataWarning):
        ranking = rank_votes([("a", "b", "first"), ("a", "A", "tie"), ("b", "c", "")])
    page = render_report(ranking)
    assert "ranked from 1 vote." in text_of(page)
    assert "Compared with itself 1 Row 1, a and A" in section(page, "left-out")
    assert "Votes with no winner 1 Row 2, b and c" in section(page, "left-out")


def test_a_poor_fit_is_flagged_at_the_top(two_groups, with_posterior):
    assert "may be off" not in render_report(two_groups)
    page = render_report(with_posterior(two_groups, converged=False))
    assert text_of(page.partition("<main>")[2]).startswith("These numbers may be off.")


def test_the_same_ranking_gives_the_same_bytes(earbuds, tmp_path):
    earbuds.save(tmp_path / "fit")
    write_report(compare_ppl.load(tmp_path / "fit"), tmp_path / "report.html")
    assert (tmp_path / "report.html").read_bytes() == render_report(earbuds).encode()


def test_a_long_sentence_is_cut_around_its_mentions():
    sentence = "x" * 5000 + "Ada" + "y" * 5000 + "Bo" + "z" * 5000
    parts = comparisons.split_at_mentions(sentence, sentence, [5000, 5003, 10003, 10005])
    assert parts[1::2] == ["Ada", "Bo"]
    assert all("…" in part for part in parts[::2])
    assert len("".join(parts)) < 1000


@pytest.fixture(scope="module")
def crowded():
    table = compare_ppl.simulate(sentences=1500, entities=40, aspects=2, labelled=1).comparisons
    return compare_ppl.rank(table, engine="cavi")


def test_a_cut_page_says_so_and_stays_right(crowded, monkeypatch):
    monkeypatch.setattr(selection, "_MOST_PROBABILITIES", 600)
    monkeypatch.setattr(comparisons, "_MOST_SENTENCES", 50)
    monkeypatch.setattr(selection, "_ROWS_IN_ALL", 45)
    page = render_report(crowded)
    shown = data_of(page)
    names = shown["names"][: len(shown["views"])]
    assert 2 < len(names) < 40
    assert set(crowded.rankings.query("rank == 1")["entity"]) <= set(names)
    assert f"offers {len(names)} of the 40 products" in section(page, "head-to-head")
    among = (crowded.sentences["first"].isin(names) & crowded.sentences["second"].isin(names)).sum()
    assert sum(sum(tally[1:]) for tally in shown["tallies"]) == among
    texts = gzip.decompress(base64.b64decode(re.search(r'id="texts">(.*?)<', page)[1]))
    assert len(json.loads(texts)["comparisons"]) == 50
    assert "leaves out 75 rows" in section(page, "rankings")
    assert_agrees_with_beats(crowded)


def test_the_focus_is_whole_on_a_page_that_is_cut(crowded, monkeypatch):
    last = crowded.rankings.query("aspect == 'overall'")["entity"].iloc[-1]
    whole = data_of(render_report(crowded, focus=last))["views"][0]
    monkeypatch.setattr(selection, "_MOST_PROBABILITIES", 100)
    monkeypatch.setattr(data, "_MOST_LISTED", 45)
    cut = data_of(render_report(crowded, focus=last))
    assert len(cut["views"]) < 15
    assert (cut["names"][0], len(cut["names"])) == (last, 15)
    assert cut["views"][0] == whole


@pytest.mark.slow
@pytest.mark.parametrize(("entities", "aspects"), [(10_000, 1), (400, 8)])
def test_a_large_page_stays_small(entities, aspects):
    table = compare_ppl.simulate(sentences=100_000, entities=entities, aspects=aspects, labelled=1)
    page = render_report(compare_ppl.rank(table.comparisons, engine="cavi"))
    assert "To keep this page small" in page
    assert len(page.encode()) < 4_000_000


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::compare_ppl.DataWarning")
@pytest.mark.parametrize("name", ["compsent", "llmfao_votes"])
def test_public_data(shared_data, name):
    ranking = compare_ppl.rank(shared_data / "comparisons" / f"{name}.csv.gz", engine="cavi")
    page = render_report(ranking)
    assert "To keep this page small" not in page
    assert sorted(data_of(page)["names"]) == sorted(ranking.entities)
    assert_agrees_with_beats(ranking)
