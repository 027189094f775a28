import warnings

import numpy as np
import pandas as pd
import pytest

from compare_ppl import DataWarning, InputError
from compare_ppl.language.detection import Languages, warn_unless_english
from compare_ppl.language.languages import UNSPACED
from compare_ppl.language.vocabulary import Vocabulary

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
    english, german = (
        [f"{text} {n}" for n in range(200)] for text in (ENGLISH, OTHER_LANGUAGES[0])
    )
    assert warns(container(english[:100] + german))
    assert not warns(container(german[:100] + english))
    assert not warns(container([]))


MIXED = {
    "en": ["It works very well and the price is good for what you get.", "Very good", "Works"],
    "es": ["El hervidor es muy bueno y el precio no está nada mal.", "Muy bueno", "Nada mal"],
    "fr": ["La bouilloire est très rapide et le prix est correct pour moi.", "Très rapide"],
    "ru": ["Чайник очень хороший, и вода в нём закипает быстро.", "Хороший"],
    "ja": ["お湯がすぐに沸いてとても便利です。", "とても良い"],
}


def test_short_reviews_lean_on_the_files_languages():
    texts = [text for own in MIXED.values() for text in own]
    codes = [code for code, own in MIXED.items() for _ in own]
    assert Languages.of(texts).detect(texts).tolist() == codes
    assert Languages.of(texts[::-1]) == Languages.of(texts)


def test_in_a_file_of_one_language_only_clear_strangers_stand_out():
    languages = Languages.of(MIXED["fr"])
    texts = ["Top", "ok super", "👍", "", "\uffff", MIXED["en"][0], "很好"]
    assert languages.detect(texts).tolist() == ["fr"] * 5 + ["en", "zh"]
    assert "zh" in UNSPACED


def test_a_file_of_short_reviews_has_a_language():
    texts = ["Muy bueno", "Muy malo", "No funciona", "Excelente producto", "Buena calidad", "Caro"]
    assert set(Languages.of(texts).detect(texts)) == {"es"}


@pytest.mark.parametrize("given", ["fr", "FR", "fr_CA", "French"])
def test_a_given_language_holds_for_every_review(given):
    assert Languages.of([], given).detect([ENGLISH, ""]).tolist() == ["fr", "fr"]


def test_an_unknown_language_is_refused():
    with pytest.raises(InputError, match="'elvish' is not known"):
        Languages.of([], "elvish")


def test_the_public_data_sets_are_in_their_languages(shared_data):
    expected = {"insurers_fr.csv.gz": "fr", "restaurants_es.csv.gz": "es"}
    checked = 0
    for path in shared_data.glob("*/*.csv.gz"):
        table = pd.read_csv(path, nrows=600, dtype=str, keep_default_na=False)
        for column in {"text", "sentence"} & set(table.columns):
            codes = Languages.of(table[column]).detect(table[column])
            assert (codes == expected.get(path.name, "en")).mean() > 0.97, path.name
            checked += 1
    assert checked


@pytest.mark.parametrize("name", ["sedans", "hotels", "apps"])
def test_detecting_in_cut_text_equals_detecting_in_raw_text(shared_data, name):
    reviews = pd.read_csv(shared_data / "reviews" / f"{name}.csv.gz", nrows=3000)
    texts = [*reviews["text"].fillna(""), *OTHER_LANGUAGES, *STILL_ENGLISH, ""]
    languages = Languages.of(texts)
    found = languages.split(texts, {"en": Vocabulary()})[0]
    assert len(set(found)) > 1
    blank = [not text.strip() for text in texts]
    np.testing.assert_array_equal(found, np.where(blank, "", languages.detect(texts)))
