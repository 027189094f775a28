"""Small made-up files in which a plain average gives the wrong answer."""

from itertools import permutations
from pathlib import Path

import pandas as pd
import pytest

import compare_ppl
from compare_ppl import DataWarning, InputError
from compare_ppl.cli import main

CASES = Path(__file__).parent / "cases"
EARBUDS = ["sound", "battery", "comfort", "price"]


@pytest.mark.parametrize(
    ("name", "warning"),
    [
        ("one_reviewer", "80 reviews of Alvora are by one writer"),
        ("burst", "80 reviews of Alvora came in a burst, from 2024-06-10 to 2024-06-11.*example"),
    ],
)
def test_one_voice_gives_no_clear_lead(name, warning):
    with pytest.warns(DataWarning, match=warning):
        ranking = compare_ppl.rank(CASES / f"{name}.csv", aspects=EARBUDS)
    for aspect in ranking.aspects:
        assert min(ranking.beats("Alvora", rival, aspect) for rival in ("Brixo", "Cendal")) < 0.95
    assert ranking.changes.empty
    assert ranking.rankings.query("entity == 'Alvora'")["reviews"].max() == 200


def test_listings_that_share_reviews_are_named_and_show_no_change():
    with pytest.warns(DataWarning, match=r"5 listings share their reviews \(Alvora Black, "):
        ranking = compare_ppl.rank(CASES / "variants_vs_rival.csv", aspects=EARBUDS)
    assert ranking.changes.empty


def test_a_shift_in_who_writes_explains_a_fall():
    changes = compare_ppl.rank(CASES / "traveller_mix.csv").changes
    found = changes[["entity", "date", "explained_by", "cause"]].to_numpy().tolist()
    assert found == [["Aria", "2024-01-01", "traveller", ""]]


def test_at_one_mix_there_is_no_fall_and_no_worse_hotel(tmp_path):
    command = ["rank", str(CASES / "traveller_mix.csv"), "--out", str(tmp_path)]
    assert not main([*command, "--adjust", "traveller", "--save", str(tmp_path / "fit.zip")])
    assert pd.read_csv(tmp_path / "changes.csv").empty
    ranking = compare_ppl.load(tmp_path / "fit.zip")
    assert max(ranking.beats(*pair) for pair in permutations(ranking.entities, 2)) < 0.95


def test_an_unknown_column_to_adjust_for_is_refused():
    with pytest.raises(InputError, match="country"):
        compare_ppl.rank(CASES / "traveller_mix.csv", reviews={"adjust": ["country"]})
