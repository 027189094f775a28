"""Odd but valid tables get sensible answers; wrong ones get an error that names the cause."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import compare_ppl as cp
from compare_ppl import limits

BETTER = "is better than"
SETTINGS = [{}, {"preset": "paper"}, {"engine": "cavi"}]


def order(ranking, aspect="overall"):
    figures = ranking.rankings[["score", "score_low", "score_high"]]
    assert np.isfinite(figures).all(axis=None)
    assert figures.eval("score_low < score < score_high").all()
    assert ranking.sentences.query("status == 'used'")["p_first"].between(0, 1).all()
    return ranking.rankings.query("aspect == @aspect")["entity"].tolist()


@pytest.mark.parametrize("options", SETTINGS)
def test_a_single_row(table, options):
    ranking = cp.rank(table(("A", "is worse than", "B", "second")), **options)
    assert order(ranking) == ["B", "A"]
    assert 0.6 < ranking.beats("B", "A") < 0.85


def test_a_single_unlabelled_row(table):
    assert order(cp.rank(table(("A", "is worse than", "B")))) == ["B", "A"]


@pytest.mark.parametrize("options", SETTINGS)
def test_an_entity_that_never_wins_and_labels_all_on_one_side(table, options):
    rows = [("A", BETTER, "B", "first"), ("B", BETTER, "C", "first"), ("A", BETTER, "C", "first")]
    ranking = cp.rank(table(*rows * 25, ("A", BETTER, "C")), **options)
    assert order(ranking) == ["A", "B", "C"]
    assert ranking.rankings["score"].abs().max() < 5


@pytest.mark.parametrize("options", SETTINGS)
def test_an_aspect_with_one_sentence(table, options):
    rows = [("A", BETTER, "B", "first", "size"), ("A", BETTER, "B", "second", "size")] * 3
    ranking = cp.rank(table(*rows, ("B", "is cheaper than", "A", "first", "price")), **options)
    assert order(ranking, "price") == ["B", "A"]
    assert ranking.beats("B", "A", "price") < 0.9


def test_groups_that_never_meet_are_kept_apart(table):
    rows = [("X", BETTER, "Y", "first"), ("A", BETTER, "B", "first"), ("B", BETTER, "C", "first")]
    ranking = cp.rank(table(*rows))
    found = ranking.rankings[["entity", "group", "rank"]].to_numpy().tolist()
    assert found == [["A", 1, 1], ["B", 1, 2], ["C", 1, 3], ["X", 2, 1], ["Y", 2, 2]]
    assert ranking.rank_probabilities().loc[["X", "Y"], 1].sum() == pytest.approx(1)
    with pytest.raises(cp.InputError, match="No chain of comparisons links 'A' and 'X'"):
        ranking.beats("A", "X")


def test_a_blank_vote_is_predicted_and_links_nothing():
    rows = [("A", "B", "first")] * 9 + [("B", "A", ""), ("B", "C", "")]
    ranking = cp.rank(pd.DataFrame(rows, columns=["first", "second", "winner"]))
    assert ranking.sentences["p_first"].iloc[9] < 0.25
    found = ranking.rankings.set_index("entity")
    assert found["group"].to_dict() == {"A": 1, "B": 1, "C": 2}
    assert found["comparisons"].to_dict() == {"A": 9, "B": 9, "C": 0}


def test_unusable_rows_keep_their_place_with_the_reason():
    rows = [
        ("", "A", "B", "first", "the sentence is empty"),
        ("A beats B", "A", "B", "", "used"),
        ("A beats B", "Z", "B", "first", "the first name is not in the sentence"),
        ("A beats B", "A", "Z", "", "the second name is not in the sentence"),
        ("A beats a", "A", "a", "", "compared with itself"),
        ("A beats B", "A", " ", "", "a name is blank"),
        ("A and B", "A", "B", "none", "marked as no comparison"),
    ]
    frame = pd.DataFrame(rows, columns=["sentence", "first", "second", "winner", "expected"])
    with pytest.warns(cp.DataWarning, match="6 of 7 rows .* the sentence is empty: 1"):
        ranking = cp.rank(frame)
    found = ranking.sentences
    assert found["status"].tolist() == found["expected"].tolist()
    assert found["p_first"].notna().tolist() == (found["status"] == "used").tolist()
    assert ranking.entities == ("A", "B")


@pytest.mark.parametrize("winner", ["first", " FIRST ", "First.", "bex", "BEX", ""])
def test_the_winner_refers_to_the_columns_whatever_the_order_of_mention(winner):
    row = {"sentence": "Aro is worse than Bex", "first": "Bex", "second": "Aro", "winner": winner}
    ranking = cp.rank(pd.DataFrame([row]))
    assert order(ranking) == ["Bex", "Aro"]
    assert ranking.sentences["p_first"].iloc[0] > 0.8


def test_names_stay_strings_and_ignore_case(tmp_path):
    path = tmp_path / "votes.csv"
    path.write_text("first,second,winner\nNA,null,NA\nnull,007,first\nna,007,first\nNA,7,tie\n")
    assert set(cp.rank(path).entities) == {"NA", "null", "007", "7"}


def test_a_stray_full_stop_makes_no_new_name():
    votes = pd.DataFrame({"first": ["Aro", "Aro", "Aro."], "second": "Bex Inc."})
    votes = votes.assign(winner=["Aro", "Bex Inc.", "Aro."], aspect=["taste.", "taste", "taste"])
    ranking = cp.rank(votes)
    assert (ranking.entities, ranking.aspects) == (("Aro", "Bex Inc."), ("overall", "taste"))
    assert ranking.sentences["p_first"].tolist() == [1, 0, 1]
    assert ranking.beats("Aro.", "Bex Inc", "taste.") == ranking.beats("Aro", "Bex Inc.", "taste")
    assert not ranking.predict(votes.tail(1))["unseen_entity"].any()


def test_a_label_stays_with_its_own_sentence_where_another_lacks_only_the_full_stop():
    rows = pd.DataFrame({"sentence": ["Aro beats Bex.", "Aro beats Bex"], "first": "Aro"})
    rows = rows.assign(second="Bex")
    ranking = cp.rank(rows, labels=rows.assign(winner=["first", "second"]))
    assert ranking.sentences["p_first"].tolist() == [1, 0]


def test_polars_and_other_column_names(examples, coffee):
    frame = pl.read_csv(examples / "comparisons.csv").rename({"sentence": "says", "first": "a"})
    ranking = cp.rank(frame, columns={"sentence": "says", "first": "a"})
    pd.testing.assert_frame_equal(ranking.rankings, coffee.rankings)


def test_an_aspect_labelled_overall_is_not_the_pooled_scale(table):
    rows = [("A", BETTER, "B", "first", "Overall"), ("A", BETTER, "B", "second", "price")]
    assert cp.rank(table(*rows)).aspects == ("overall", "Overall (as labelled)", "price")


def test_text_in_another_language_draws_a_warning(table):
    rows = [("Aro", "ist deutlich leiser und auch viel günstiger als der alte", "Bex", "first")]
    with pytest.warns(cp.DataWarning, match="English"):
        cp.rank(table(*rows * 30))


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda t: t.assign(winner="maybe"), {}, "row .*column 'winner': 'maybe' is an unknown"),
        (lambda t: t.drop(columns="second"), {}, "no column 'second'"),
        (lambda t: t[["first", "second"]], {}, "no column 'sentence'"),
        (lambda t: t[["aspect"]], {}, "neither the column 'text'"),
        (lambda t: t.head(0), {}, "no rows"),
        (lambda t: t.assign(winner="none"), {}, "no usable comparison"),
        (lambda t: t.assign(second="First"), {}, "both a keyword and one of the row's names"),
        (lambda t: t.drop(columns="sentence").assign(winner=""), {}, "no sentences and no winners"),
        (lambda t: t.drop(columns="sentence"), {"aspects": 3}, "Votes have no words"),
        (lambda t: t.assign(sentence="A " * 600_000), {}, "the limit is"),
        (None, {"aspects": "size,noise"}, "the aspect 'price', which is not among"),
        (None, {"aspects": 0}, "must be 1"),
        (None, {"aspects": 10_000}, "the limit is"),
        (None, {"aspects": "missing.toml"}, "missing.toml cannot be read"),
        (None, {"engine": "magic"}, "Unknown engine 'magic'"),
        (None, {"priors": {"score_scale": float("nan")}}, "score_scale is nan"),
        (None, {"priors": {"scale": 1}}, "Unknown prior 'scale'"),
        (None, {"columns": {"text": "x"}}, "Unknown column role 'text'"),
        (None, {"words": {"great": ["x"]}}, "unknown key 'great'"),
        (None, {"words": {"size": {"good": ["big"]}}}, "words for the aspect 'size'"),
        (None, {"reviews": {"catalog": ["A"]}}, "is for raw reviews"),
        (None, {"reviews": {"catalogue": ["A"]}}, "Unknown option for reviews 'catalogue'"),
    ],
)
def test_mistakes_are_named(table, change, options, message):
    frame = table(("A", BETTER, "B", "first", "price"))
    with pytest.raises(cp.InputError, match=message):
        cp.rank(change(frame) if change else frame, **options)


def test_a_job_too_large_for_memory_is_refused_before_it_starts(table, monkeypatch):
    monkeypatch.setattr(limits, "available_memory", lambda: 1000)
    with pytest.raises(cp.InputError, match="needs about"):
        cp.rank(table(("A", BETTER, "B")))
