"""The paper's point: sentences and ranking teach each other."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import compare_ppl as cp


@pytest.mark.parametrize("options", [{}, {"seed": 1}, {"engine": "cavi"}])
def test_table_2(table, options):
    known = [(f"e{a}", "is smaller than", f"e{b}", "first") for a, b in ("12", "23", "34", "35")]
    unknown = [("e1", "is thinner than", "e3"), ("e4", "is thinner than", "e5")]
    ranking = cp.rank(table(*known, *unknown), **options)
    order = ranking.rankings["entity"].tolist()
    # The exact posterior has e2 and e3 level: one beat the other, which has two wins of its own.
    assert [order[0], *order[3:]] == ["e1", "e4", "e5"]


@pytest.mark.parametrize("praises", [True, False])
@pytest.mark.parametrize("wording", ["is zorpier than", "is more glimful than", "outfrabs"])
@pytest.mark.parametrize("labels", ["chain", "all pairs", "both wordings"])
def test_a_made_up_word_is_learned_from_the_order(table, wording, praises, labels):
    names = ["Aro", "Bex", "Cim", "Dov", "Eku"]
    pairs = list(itertools.combinations(names, 2))
    labelled = list(itertools.pairwise(names)) * 3 if labels == "chain" else pairs * 2
    rows = [(a, "is better than", b, "first") for a, b in labelled]
    if labels == "both wordings":
        rows += [(b, "is worse than", a, "second") for a, b in pairs]
    rows += [(a, wording, b) if praises else (b, wording, a) for a, b in pairs * 6]
    new = ("Fal", wording, "Gur")

    ranking = cp.rank(table(*rows))
    predicted = ranking.predict(table(new))["p_first"].iloc[0]
    inferred = cp.rank(table(*rows, new)).sentences["p_first"].iloc[-1]

    assert ranking.rankings["entity"].tolist() == names
    for p_first in (predicted, inferred):
        assert (p_first if praises else 1 - p_first) >= 0.75


def test_the_ranking_settles_a_sentence_that_says_nothing(table):
    rows = [("Aro", "is better than", "Bex", "first"), ("Bex", "is worse than", "Aro", "second")]
    ranking = cp.rank(table(*rows * 10, ("Aro", "and", "Bex"), ("Bex", "and", "Aro")))
    ahead, behind = ranking.sentences["p_first"].iloc[-2:]
    assert ahead > 0.8
    assert behind < 0.25


def test_labels_can_overrule_the_lexicon(table):
    rows = [(f"P{n}", "is lighter than", f"Q{n}", "second") for n in range(40)]
    rows += [(f"P{n}", "is better than", f"R{n}", "first") for n in range(40)]
    new = table(("X", "is lighter than", "Y"), ("X", "is better than", "Y"))
    lighter, better = cp.rank(table(*rows)).predict(new)["p_first"]
    assert lighter < 0.25
    assert better > 0.75


def test_a_thin_aspect_shrinks_toward_the_others(table):
    rows = [("Aro", "is better than", "Bex", "first", "taste")] * 20
    rows += [("Bex", "is better than", "Cim", "first", "taste")] * 20
    rows += [("Bex", "and", "Cim", "tie", "price")]
    assert cp.rank(table(*rows)).beats("Aro", "Cim", "price") > 0.85
    apart = cp.rank(table(*rows), priors={"aspect_correlation": 0})
    assert "Aro" not in apart.rankings.query("aspect == 'price'")["entity"].tolist()


@pytest.mark.parametrize("labelled", [True, False])
def test_owner_bias_is_measured_and_taken_out(labelled):
    """Weak products have most owners here, so that loyalty alone would put them on top."""
    rng = np.random.default_rng(0)
    truth = np.linspace(-0.5, 0.5, 6)
    owner = rng.choice(6, 1500, p=[0.45, 0.25, 0.15, 0.07, 0.05, 0.03])
    rival = (owner + rng.integers(1, 6, 1500)) % 6
    wins = rng.random(1500) < expit(truth[owner] - truth[rival] + 1.2)
    names = np.array(list("ABCDEF"))
    frame = pd.DataFrame({"first": names[owner], "second": names[rival], "owner": names[owner]})
    frame["sentence"] = np.where(wins, "Far better than ", "Far worse than ") + frame["second"]
    frame = frame.assign(first_mention="", second_mention=frame["second"])
    frame["winner"] = np.where(wins, "first", "second") if labelled else ""

    corrected, plain = cp.rank(frame), cp.rank(frame, owner_bias=False)

    # With no labels, the model takes some of the owners' complaints for its own misreadings.
    tolerance = 0.2 if labelled else 0.45
    assert corrected.owner_advantage["log_odds"] == pytest.approx(1.2, abs=tolerance)
    assert corrected.beats("F", "A") > 0.95
    assert plain.beats("F", "A") < 0.5
    assert plain.owner_advantage is None


def test_real_sentences_with_half_the_labels(shared_data):
    rows = pd.read_csv(shared_data / "comparisons/compsent.csv.gz", keep_default_na=False)
    rows = rows[rows["winner"] != "none"].reset_index(drop=True)
    hidden = np.random.default_rng(0).random(len(rows)) < 0.5
    found = cp.rank(rows.assign(winner=rows["winner"].mask(hidden, ""))).sentences
    assert ((found["p_first"] > 0.5) == (rows["winner"] == "first"))[hidden].mean() >= 0.81
