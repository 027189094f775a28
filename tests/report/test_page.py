"""What the page claims and holds, without a browser."""

import base64
import html
import json
import re
from itertools import combinations

import numpy as np
import pytest

import compare_ppl
from compare_ppl import DataWarning
from compare_ppl.ranking.result import fit_of
from compare_ppl.report import certainty, pairs, quotes, render_report, standings, write_report


def text_of(markup):
    markup = re.sub(r"<(script|style)\b.*?</\1>", "", markup, flags=re.DOTALL)
    markup = re.sub(r"</?(?:bdi|strong|code)>", "", markup)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def section(page, name):
    return text_of(re.search(rf'<section id="{name}".*?</section>', page, re.DOTALL)[0])


def data_of(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page, re.DOTALL)[1])


def assert_agrees_with_beats(ranking):
    data = data_of(render_report(ranking))
    names = data["names"]
    for scale in data["scales"]:
        percents = base64.b64decode(scale["percents"])
        for low, high in combinations(range(len(names)), 2):
            if scale["group"][low] == scale["group"][high]:
                exact = 100 * ranking.beats(names[high], names[low], scale["name"])
                assert abs(percents[high * (high - 1) // 2 + low] - exact) <= 0.501


def test_probabilities_agree_with_beats(from_reviews, two_groups, with_leads):
    for ranking in from_reviews, two_groups, with_leads([51, 30, 20]):  # the last has ties
        assert_agrees_with_beats(ranking)


def test_chance_of_best_agrees_with_rank_probabilities(from_reviews):
    for standing in standings.find_standings(fit_of(from_reviews)):
        first = from_reviews.rank_probabilities(standing.aspect)[1]
        assert standing.answer.contenders
        for entity, chance in standing.answer.contenders:
            assert chance == pytest.approx(100 * first[from_reviews.entities[entity]], abs=0.501)


def test_a_tie_for_the_lead_is_shared():
    scores = np.array([[2, 1], [2, 0], [0, 0]])
    assert certainty.chance_of_best(scores).tolist() == [0.75, 0.25, 0]


@pytest.mark.parametrize(
    ("leads", "answer"),
    [
        ([5, 95], "p1 Clearly the best 95% sure."),
        ([94, 6], "p0 Probably the best 94% sure."),
        ([80, 20], "p0 Probably the best 80% sure."),
        ([79, 21], "Not enough evidence No product stands out"),
        ([70, 5, 20, 5], "p0, or perhaps p2 Ahead, but not settled 90% sure it is one of these."),
        ([60, 15, 10, 5, 5, 5], "p0, or perhaps p1 or p2 Ahead, but not settled 85% sure"),
        ([40, 45, 10, 5], "p1 or p0 Too close to call 85% sure"),
        ([30, 30, 20, 20], "Not enough evidence No product stands out"),
    ],
)
def test_the_answer_is_as_strong_as_the_evidence(with_leads, leads, answer):
    assert answer in section(render_report(with_leads(leads)), "answer")


def test_two_comparisons_back_no_claim(with_leads):
    answer = section(render_report(with_leads([100, 0], votes=2)), "answer")
    assert "Not enough evidence There are too few comparisons" in answer
    assert "p0" not in answer


def test_with_no_single_winner_the_clearly_good_and_bad_are_named(rank_votes):
    good, bad = [f"good{n}" for n in range(5)], ["bad0", "bad1"]
    ranking = rank_votes([(one, other, "first") for one in good for other in bad] * 30)
    answer = section(render_report(ranking), "answer")
    assert re.search(r"above average: good\d, good\d, good\d and 2 more No single winner", answer)
    assert re.search(r"Clearly below average: bad\d, bad\d", answer)


def test_an_aspect_that_nobody_discusses_says_so(rank_votes):
    ranking = rank_votes([("a", "b", "first", "cost")] * 9, aspects=["cost", "size"])
    answer = section(render_report(ranking), "answer")
    assert "size Not enough evidence No vote is about this." in answer


def test_groups_are_ranked_apart(two_groups):
    page = render_report(two_groups)
    assert "2 groups that no comparison links" in section(page, "answer")
    _, first, second = re.split(r"overall, group \d", section(page, "rankings"))
    assert re.findall(r"(\d) ([A-Z][a-z]+) ", first) == [("1", "Ada"), ("2", "Bo"), ("3", "Cy")]
    assert sorted(re.findall(r"[12] ([A-Z][a-z]+) ", second)) == ["Xi", "Yu"]


def test_the_glance_mixes_no_groups_within_an_aspect(rank_votes):
    votes = [("a", "b", "first", "x"), ("b", "c", "first", "x"), ("d", "e", "first", "x")]
    ranking = rank_votes([*votes, ("c", "d", "first", "y")] * 5, preset="paper")
    aspects, rows = standings.at_a_glance(standings.find_standings(fit_of(ranking)))
    ranks = {ranking.entities[one]: row[aspects.index("x")] for one, row in rows.items()}
    ranks = {name: row and row.rank for name, row in ranks.items()}
    assert ranks == {"a": 1, "b": 2, "c": 3, "d": None, "e": None}


def test_rankings_show_the_table(from_reviews):
    shown = section(render_report(from_reviews), "rankings").replace("−", "-")
    for row in from_reviews.rankings.itertuples():
        assert f"{row.rank} {row.entity} {row.score:+z.2f} {row.comparisons} " in shown + " "


def test_reviews_are_accounted_for(from_reviews):
    page, notes = render_report(from_reviews), fit_of(from_reviews).reviews
    left_out = section(page, "left-out")
    assert notes.left_out
    assert notes.unknown_rivals
    for reason, count in notes.left_out.items():
        assert f"{reason.capitalize()} {count}" in left_out
        assert all(example in left_out for example in notes.examples[reason][:1])
    for name, count in notes.unknown_rivals.items():
        assert f"{name} {count}" in left_out
    assert re.search(r"A wins[a-z ]* quieter", section(page, "words"))


@pytest.mark.parametrize(
    ("log_odds", "title", "rate"),
    [
        ((0.9, 1.1), "Owners favour what they bought", 73),
        ((-1.1, -0.9), "Owners are hard on what they bought", 27),
        ((-1, 1), "Not enough evidence that owners take sides", 50),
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
    assert "may be off" not in section(render_report(two_groups), "answer")
    page = render_report(with_posterior(two_groups, converged=False))
    assert section(page, "answer").startswith("These numbers may be off.")


def test_the_same_ranking_gives_the_same_bytes(from_reviews, tmp_path):
    from_reviews.save(tmp_path / "fit")
    write_report(compare_ppl.load(tmp_path / "fit"), tmp_path / "report.html")
    assert (tmp_path / "report.html").read_bytes() == render_report(from_reviews).encode()


def test_a_long_sentence_is_cut_around_its_mentions():
    sentence = "x" * 5000 + "Ada" + "y" * 5000 + "Bo" + "z" * 5000
    parts = quotes.split_at_mentions(sentence, [5000, 5003, 10003, 10005])
    assert parts[1::2] == ["Ada", "Bo"]
    assert all("…" in part for part in parts[::2])
    assert len("".join(parts)) < 1000


@pytest.fixture(scope="module")
def crowded():
    table = compare_ppl.simulate(sentences=1500, entities=40, aspects=2, labelled=1).comparisons
    return compare_ppl.rank(table, engine="cavi")


@pytest.mark.parametrize("limit", [("_MOST_PROBABILITIES", 600), ("_MOST_TALLIES", 150)])
def test_a_cut_page_says_so_and_stays_right(crowded, monkeypatch, limit):
    monkeypatch.setattr(pairs, *limit)
    monkeypatch.setattr(quotes, "_MOST_BYTES", 5000)
    monkeypatch.setattr(standings, "_ROWS_IN_ALL", 45)
    page = render_report(crowded)
    data = data_of(page)
    names = data["names"]
    assert 2 < len(names) < 40
    assert set(crowded.rankings.query("rank == 1")["entity"]) <= set(names)
    assert f"offers {len(names)} of the 40 products" in section(page, "head-to-head")
    among = (crowded.sentences["first"].isin(names) & crowded.sentences["second"].isin(names)).sum()
    assert sum(sum(tally[1:]) for tally in data["tallies"]) == among
    assert f"quotes {len(data['quotes'])} of their {among} sentences" in text_of(page)
    assert 0 < len(json.dumps([quote[4:] for quote in data["quotes"]])) <= 5000
    assert "leaves out 75 rows" in section(page, "rankings")
    assert_agrees_with_beats(crowded)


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
