import numpy as np
import pytest

from compare_ppl.language.ngrams import Ngrams


def row(ngrams, text):
    values = ngrams.transform([text]).toarray()[0]
    return {term: value for term, value in zip(ngrams.terms, values, strict=True) if value}


def test_plain_features_are_the_words_and_pairs_that_two_texts_share():
    texts = ["Good food, good wine.", "GOOD FOOD!", "Bad wine", ""]
    ngrams, matrix = Ngrams.learn(texts, rich=False)
    assert row(ngrams, texts[0]) == {"good": 1, "food": 1, "wine": 1, "good food": 1}
    assert (matrix != ngrams.transform(texts)).nnz == 0
    assert matrix.sum(axis=1).tolist() == [4, 3, 1, 0]


def test_rich_features_mark_negation_add_stems_and_damp_repeats():
    ngrams, _ = Ngrams.learn(["It wasn't very clean, but cheap cheap"] * 2, rich=True)
    found = row(ngrams, "It wasn’t very clean, but cheap cheap")
    assert found["~clean"] == found["~clea*"] == 1
    assert "clean" not in found
    assert found["cheap"] == pytest.approx(1 + np.log(2))
    assert found["very clean"] == pytest.approx(0.65)


def test_phrases_are_in_the_texts_own_words():
    ngrams, _ = Ngrams.learn(["never very clean"] * 2, rich=True)
    assert [
        set(each.values()) for each in ngrams.phrases(["Not that cleanly", "", "Isn't clean"])
    ] == [
        {"not … cleanly"},
        set(),
        {"isn't clean"},
    ]


def test_composed_and_decomposed_accents_are_one_word():
    assert Ngrams.learn(["caf\u00e9", "cafe\u0301"], rich=False)[0].terms == ("café",)


def test_emoji_are_words_and_markup_is_not():
    ngrams, _ = Ngrams.learn(["😍<br />It&#39;s"] * 2, rich=False)
    assert set(ngrams.terms) == {"😍", "it", "'s", "😍 it", "it 's"}


def test_a_negation_stays_in_its_review_and_its_language():
    assert "~good" not in Ngrams.learn(["Sadly not", "good"] * 2, rich=True)[0].terms
    italian = "Il prezzo è buono e il servizio anche, no problemi con la consegna"
    assert "problemi" in Ngrams.learn([italian] * 2, rich=True)[0].terms


def test_neither_batches_nor_row_order_change_the_features(monkeypatch):
    texts = ["not good, not cheap", "good tea", "", "not cheap tea", "good tea but not good"]
    ngrams, matrix = Ngrams.learn(texts, rich=True)
    monkeypatch.setattr("compare_ppl.language.ngrams._BATCH", 2)
    again, backwards = Ngrams.learn(texts[::-1], rich=True)
    assert again == ngrams
    np.testing.assert_array_equal(backwards.toarray()[::-1], matrix.toarray())
