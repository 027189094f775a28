import numpy as np
import pandas as pd
import pytest

import compare_ppl as cp
from compare_ppl.diagnostics import influence
from compare_ppl.ranking.result import fit_of


def leads(ranking, row):
    score = ranking.scores(row.aspect)
    return score[row.first] - score[row.second]


@pytest.mark.parametrize("kind", ["votes", "aspects", "sentences"])
def test_the_predicted_leads_match_refitting_without_the_row(votes, sentences_of, kind):
    table = votes.head(40)
    if kind == "aspects":
        table = table.assign(aspect=["price", "speed"] * 20)
    if kind == "sentences":  # with the columns in the other order from the mentions
        table = sentences_of(table).rename(columns={"first": "second", "second": "first"})
        table["winner"] = table["winner"].map({"first": "second", "second": "first", "": ""})
    ranking = cp.rank(table)
    for row in influence.influence_table(fit_of(ranking), 4).itertuples():
        assert [row.first, row.second] == table.loc[row.row, ["first", "second"]].tolist()
        assert row.p_first == pytest.approx(ranking.sentences["p_first"][row.row])
        assert row.lead == pytest.approx(leads(ranking, row).mean(), abs=1e-3)
        moved = leads(cp.rank(table.drop(row.row)), row).mean() - row.lead
        assert row.lead_without - row.lead == pytest.approx(moved, rel=0.3)


@pytest.mark.slow
def test_the_top_rows_are_those_that_refitting_finds(votes):
    table = votes.drop_duplicates(["first", "second"]).head(16).reset_index(drop=True)
    ranking, moved = cp.rank(table), []
    for row in table.assign(aspect="overall").itertuples():
        before, after = leads(ranking, row), leads(cp.rank(table.drop(row.Index)), row)
        moved.append(abs(after.mean() - before.mean()) / before.std())
    found = influence.influence_table(fit_of(ranking), 16)
    assert np.corrcoef(found["influence"], np.take(moved, found["row"]))[0, 1] > 0.95


def test_a_lone_upset_survives_the_shortlist_and_equal_votes_are_listed_once(votes, monkeypatch):
    monkeypatch.setattr(influence, "_SHORTLIST", 5)
    upset = pd.DataFrame({"first": ["new"], "second": ["p5"], "winner": ["first"]})
    found = influence.influence_table(fit_of(cp.rank(pd.concat([votes, upset]))), 5)
    assert found["row"][0] == len(votes)
    assert not found["influence"].round(6).duplicated().any()
