"""Rankings that releases saved, against the tables that those releases gave for them.

``saved/make.py`` makes the files of today's format.
"""

import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import compare_ppl as cp
from compare_ppl.ranking.result import fit_of
from compare_ppl.ranking.saving import VERSION

SAVED = Path(__file__).parent / "saved"
TABLES = {
    folder.name: folder
    for archive in sorted(SAVED.glob("tables*.zip"))
    for folder in zipfile.Path(archive).iterdir()
}


def table_of(ranking, name):
    if name == "scores":
        return pd.concat([ranking.scores(aspect) for aspect in ranking.aspects])
    return getattr(ranking, name)


@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.parametrize("name", TABLES)
def test_a_released_file_gives_back_its_tables(name, saved_again, tmp_path):
    ranking = cp.load(SAVED / f"{name}.zip")
    if saved_again:
        ranking.save(tmp_path / "again.zip")
        ranking = cp.load(tmp_path / "again.zip")
    for file in TABLES[name].iterdir():
        found = io.StringIO(table_of(ranking, file.stem).to_csv(index=False))
        expected = pd.read_csv(io.StringIO(file.read_text(encoding="utf-8")))
        pd.testing.assert_frame_equal(
            pd.read_csv(found), expected, check_dtype=False, atol=1e-5, obj=file.name
        )


@pytest.mark.parametrize("name", TABLES)
def test_the_draws_are_those_in_the_file_to_the_last_bit(name):
    with np.load(SAVED / f"{name}.zip") as archive:
        arrays = [archive[key] for key in archive if key != "manifest.json"]
    for site, draws in fit_of(cp.load(SAVED / f"{name}.zip")).posterior.draws.items():
        assert any(np.array_equal(draws, array) for array in arrays), site


def test_every_format_has_a_file():
    assert {int(name.split("-")[1]) for name in TABLES} == set(range(1, VERSION + 1))
