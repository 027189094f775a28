"""Rankings that releases saved, against the tables that those releases gave for them."""

import io
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import compare_ppl as cp

SAVED = Path(__file__).parent / "saved"
TABLES = zipfile.Path(SAVED / "tables.zip")


def table_of(ranking, name):
    if name == "scores":
        return pd.concat([ranking.scores(aspect) for aspect in ranking.aspects])
    return getattr(ranking, name)


@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.parametrize("name", [folder.name for folder in TABLES.iterdir()])
def test_a_released_file_gives_back_its_tables(name, saved_again, tmp_path):
    ranking = cp.load(SAVED / f"{name}.zip")
    if saved_again:
        ranking.save(tmp_path / "again.zip")
        ranking = cp.load(tmp_path / "again.zip")
    for file in (TABLES / name).iterdir():
        found = io.StringIO(table_of(ranking, file.stem).to_csv(index=False))
        expected = pd.read_csv(io.StringIO(file.read_text(encoding="utf-8")))
        pd.testing.assert_frame_equal(
            pd.read_csv(found), expected, check_dtype=False, atol=1e-5, obj=file.name
        )
