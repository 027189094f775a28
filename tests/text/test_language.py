import warnings

import numpy as np
import pandas as pd
import pytest

from compare_ppl import DataWarning
from compare_ppl.language.detection import warn_unless_english

ENGLISH = "The Brisk boils faster than the Hob."
OTHER_LANGUAGES = [
    "Der Brisk kocht deutlich schneller als der Hob.",
    "La Brisk est plus rapide que la Hob.",
    "La Brisk hierve más rápido que la Hob.",
    "Il Brisk è più veloce del Hob.",
    "A Brisk é muito melhor do que a Hob.",
    "De Brisk kookt veel sneller dan de Hob.",
    "Czajnik Brisk jest szybszy niż Hob.",
    "Brisk закипает быстрее, чем Hob.",
    "Brisk比Hob烧水更快。",
]
STILL_ENGLISH = [
    ENGLISH,
    "Brisk > Hob",
    "ok",
    "great food friendli servic reason price definit come back",
    "Crème brûlée and café au lait were great",
    "Hotel de la Paix was lovely",
    "Los Angeles lounge: crowded, noisy, no food",
    "12345 👍",
    "",
]


def warns(texts):
    with warnings.catch_warnings(record=True, action="always") as caught:
        warn_unless_english(texts, "reviews.csv")
    return [warning.category for warning in caught] == [DataWarning]


@pytest.mark.parametrize("text", OTHER_LANGUAGES)
def test_another_language(text):
    assert warns([text] * 5)


@pytest.mark.parametrize("text", STILL_ENGLISH)
def test_terse_stemmed_or_borrowed_english(text):
    assert not warns([text] * 5)


@pytest.mark.parametrize("container", [list, np.array, pd.Series])
def test_the_whole_file_decides_and_not_its_start(container):
    assert warns(container([ENGLISH] * 1000 + OTHER_LANGUAGES[:1] * 2000))
    assert not warns(container(OTHER_LANGUAGES[:1] * 1000 + [ENGLISH] * 2000))
    assert not warns(container([]))


def test_no_public_data_set_draws_the_warning(shared_data):
    checked = 0
    for path in shared_data.glob("*/*.csv.gz"):
        table = pd.read_csv(path, nrows=600, dtype=str, keep_default_na=False)
        for column in {"text", "sentence"} & set(table.columns):
            assert not warns(table[column]), path.name
            checked += 1
    assert checked
