"""The crowdsourced and the specification benchmark."""

import numpy as np
import pandas as pd
import pytest

from compare_ppl import DataWarning, InputError, rank
from compare_ppl.evaluation import fact_pairs, ranking_accuracy
from compare_ppl.evaluation.api import read_labelled
from compare_ppl.evaluation.pairs import concordance, crowd_pairs

SPECS = pd.DataFrame(
    {"model": list("ABCD"), "weight": [1.1, 2, 3, ""], "volume": [5, 9, 7, 1], "zoom": [2, 2, 4, 3]}
)


def listed(pairs):
    return sorted(" ".join(map(str, row)) for row in pairs.itertuples(index=False))


def test_crowd_pairs_need_a_lead_of_two_on_their_own_scale():
    rows = ["A B first x", "B A second x", "A B tie x", "B C first x", "C B second y"]
    rows += ["A C first x", "A C first y", "A C second y"]
    votes = pd.DataFrame(map(str.split, rows), columns=["first", "second", "winner", "aspect"])
    pairs = crowd_pairs(read_labelled(votes))
    assert listed(pairs) == ["overall 0 1", "overall 1 2", "x 0 1"]
    assert concordance(pairs, {"overall": np.array([1.0, 1.0, 2.0])}).tolist() == [0.5, 0]


def test_each_column_orders_its_aspect_beyond_the_margin():
    pairs = fact_pairs(
        SPECS.drop(columns="volume"), lower_is_better=["Weight"], margins={"weight": 0.9, "zoom": 1}
    )
    assert listed(pairs) == ["weight A C", "weight B C", "zoom C A", "zoom C B"]


def test_an_aspect_of_two_columns_needs_a_lead_in_both():
    size = ["weight", "volume"]
    pairs = fact_pairs(SPECS, aspects={"size": size}, lower_is_better=size)
    assert listed(pairs) == ["size A B", "size A C"]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (SPECS.assign(model=list("ABaD")), {}, "blank or repeated"),
        (SPECS.assign(zoom=["1", "2", "far", "3"]), {}, "column 'zoom'"),
        (SPECS[["model"]], {}, "a column of numbers"),
        (SPECS, {"lower_is_better": ["price"]}, "price"),
        (SPECS, {"margins": {"zoom": -1}}, "0 or more"),
    ],
)
def test_mistakes_in_facts_are_named(table, options, message):
    with pytest.raises(InputError, match=message):
        fact_pairs(table, **options)


def test_ranking_accuracy_counts_the_pairs_that_can_be_checked():
    rows = ["A B first", "B C first", "X Y first"] * 8
    ranking = rank(pd.DataFrame(map(str.split, rows), columns=["first", "second", "winner"]))
    rows = ["overall a c", "overall A B", "overall C B", "overall A X", "overall A Z", "size A B"]
    pairs = pd.DataFrame(map(str.split, rows), columns=["aspect", "better", "worse"])
    with pytest.warns(DataWarning, match="3 of the facts' 6 pairs were not used"):
        found = ranking_accuracy(ranking, pairs)
    assert found.loc["overall"].tolist() == pytest.approx([2 / 3, 3])
    with pytest.raises(InputError, match="no chain of comparisons"):
        ranking_accuracy(ranking, pairs.iloc[3:])
