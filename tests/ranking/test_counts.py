"""Rows that stand for several, equal scores, and a DataFrame's own index."""

import numpy as np
import pandas as pd
import pytest

import compare_ppl as cp
from compare_ppl.cli import main

TALLIES = pd.DataFrame(
    [("A", "B", "H", 30), ("A", "B", "A", 10), ("B", "C", "D", 8), ("C", "A", "H", 0)],
    columns=["first", "second", "winner", "games"],
)


def assert_alike(ours, theirs):
    assert ours.rankings["comparisons"].tolist() == theirs.rankings["comparisons"].tolist()
    for name in ("score", "score_low", "score_high"):
        np.testing.assert_allclose(ours.rankings[name], theirs.rankings[name], atol=0.08)


def test_counted_votes_rank_as_if_written_out():
    options = {"winner_values": "first=H,second=A,tie=D"}
    table = TALLIES.replace({"first": {"A": "X"}, "second": {"A": "X"}})
    with pytest.warns(cp.DataWarning, match="1 of 4 rows"):
        counted = cp.rank(table, columns={"count": "games"}, **options)
    written = cp.rank(table.loc[table.index.repeat(table["games"])].iloc[:, :3], **options)
    assert_alike(counted, written)
    found, expected = (cp.diagnose(one, side_by_side=False).loo for one in (counted, written))
    assert found["elpd"] == pytest.approx(expected["elpd"], abs=0.3)


@pytest.mark.parametrize("engine", ["svi", "cavi"])
def test_counted_sentences_rank_as_if_written_out(table, engine):
    rows = table(
        ("Aro", "is better than", "Bex", "first"), ("Bex", "is better than", "Cal", "first")
    )
    rows = pd.concat([rows, table(("Cal", "is better than", "Aro", "first"))], ignore_index=True)
    counted = cp.rank(rows.assign(count=[12, 7, 2]), engine=engine)
    assert_alike(counted, cp.rank(rows.loc[rows.index.repeat([12, 7, 2])], engine=engine))


def test_equal_scores_share_a_rank_and_zero_has_no_sign(tmp_path, capsys):
    pairs = [("A", "B"), ("A", "C"), ("B", "D"), ("C", "D")]
    votes = pd.DataFrame(pairs * 3, columns=["first", "second"]).assign(winner="first")
    votes.to_csv(tmp_path / "votes.csv", index=False)
    assert main(["rank", str(tmp_path / "votes.csv"), "--out", str(tmp_path)]) == 0
    assert pd.read_csv(tmp_path / "rankings.csv")["rank"].tolist() == [1, 2, 2, 4]
    assert "-0.00" not in capsys.readouterr().out


def test_answers_keep_the_index_of_a_frame(examples, coffee, tmp_path):
    frame = pd.read_csv(examples / "comparisons.csv")
    frame.index = pd.Index([f"id{n}" for n in range(len(frame))][::-1], name="id")
    ranking = cp.rank(frame)
    np.testing.assert_array_equal(ranking.sentences["p_first"], coffee.sentences["p_first"])
    ranking.save(tmp_path / "fit")
    for answers in (ranking.sentences, ranking.predict(frame), cp.load(tmp_path / "fit").sentences):
        assert answers.index.identical(frame.index)
    for some in (ranking.to_label(3), ranking.evidence("Aurelo", "Brisko")):
        assert some["sentence"].tolist() == frame.loc[some.index, "sentence"].tolist()
