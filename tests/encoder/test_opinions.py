"""The encoder's help with opinions and ratings, on made-up reviews."""

import itertools

import numpy as np
import pytest

from compare_ppl import InputError, OrdinalRater, load_rater
from compare_ppl.files.records import decode, encode
from compare_ppl.readers.encoder.opinions import with_encoder
from compare_ppl.readers.guidance import read_guidance
from compare_ppl.readers.opinions.learning import learn_from
from compare_ppl.readers.opinions.sample import Sample

ENGLISH = [
    ["The scent is lovely.", "The scent is awful.", "A wonderful aroma.", "A horrible aroma."],
    ["The price is fair.", "It is far too expensive."],
    ["I love this candle.", "I regret buying it.", "It came on Monday.", "It is a gift."],
]
SPANISH = [
    ["La comida estaba deliciosa.", "La comida estaba horrible y fría."],
    ["El precio es muy razonable.", "El precio es demasiado alto."],
    ["Los camareros fueron muy amables.", "Los camareros fueron muy groseros."],
]


def helped(encoder, parts, aspects, words=None):
    texts, guidance = (
        [" ".join(p) for p in itertools.product(*parts)],
        read_guidance(aspects, words),
    )
    fast = learn_from(sample := Sample.of(texts), guidance)
    return texts, fast, with_encoder(fast, encoder, sample, guidance)


def test_a_name_finds_words_that_mean_the_same(onnx):
    _, fast, reader = helped(onnx, ENGLISH, ["odour", "price"])
    assert fast.words()["odour"] == []
    assert {"scent", "aroma"} <= set(reader.words()["odour"])
    assert any("odour" in note for note in fast.notes)
    assert reader.notes == []
    read = reader.read(["A horrible aroma.", "The price is fair.", "I love this candle."])
    assert (read.p_aspect > 0.5).tolist() == [[True, False], [False, True], [False, False]]
    assert (read.p_praise > 0.5).tolist() == [False, True, True]


def test_the_users_words_outrank_the_encoder(onnx):
    *_, reader = helped(onnx, ENGLISH, ["price"], {"bad": ["lovely"]})
    assert reader.read(["The scent is lovely."]).tone[0] < 0


def test_a_word_that_is_used_once_gets_the_encoders_view_even_after_saving(onnx):
    rare = ["The wick is wretched."]
    texts = [*map(" ".join, itertools.product(*ENGLISH)), *rare]
    _, fast, reader = helped(onnx, [texts], 1)
    saved = decode(encode(reader, arrays := {}), arrays)
    assert reader.read(rare).tone[0] < -0.3 < fast.read(rare).tone[0]
    np.testing.assert_array_equal(saved.read(texts).tone, reader.read(texts).tone)


@pytest.mark.slow
def test_english_names_and_no_stars_read_spanish_even_after_saving(multilingual):
    texts, fast, reader = helped(multilingual, SPANISH, ["food", "price", "service"])
    assert len(fast.read(texts)) == 0
    arrays = {}
    for each in (reader, decode(encode(reader, arrays), arrays)):
        read = each.read([texts[0], texts[-1]])
        assert read.p_aspect.argmax(axis=1).tolist() == [0, 1, 2] * 2
        assert (read.p_praise > 0.5).tolist() == [True] * 3 + [False] * 3


def test_an_english_model_is_kept_from_spanish(onnx):
    texts, _, reader = helped(onnx, SPANISH, ["food"])
    assert len(reader.read(texts)) == 0
    assert "not multilingual" in reader.notes[-1]


def test_a_rater_rates_words_that_it_has_not_seen(onnx, tmp_path):
    words = {5: "great excellent lovely wonderful good", 1: "awful terrible horrible bad poor"}
    rows = [
        (f"The {thing} was {word}", stars)
        for stars, own in words.items()
        for word, thing in itertools.product(own.split(), "tea cake soup room bed view".split())
    ]
    rater = OrdinalRater(encoder=onnx, prior_scale=1, scales="1-5").fit(*zip(*rows, strict=True))
    rater.save(tmp_path / "rater")
    new = ["The tea was fantastic", "The tea was dreadful"]
    for each in (rater, load_rater(tmp_path / "rater")):
        assert each.predict(new).tolist() == [5, 1]
    assert rater.explain(["The bed was awful"])["lowered_by"][0][0] in ("awful", "was awful")
    with pytest.raises(InputError, match="X is a matrix"):
        OrdinalRater(encoder=onnx).fit(np.eye(60), [1, 5] * 30)


@pytest.mark.parametrize("aspects", [1, ["price"], None])
@pytest.mark.parametrize("texts", [[""], ["👍", "", "!!!"], ["Lovely."], ["x" * 5000, "Awful"]])
def test_scant_text_gives_finite_opinions(onnx, texts, aspects):
    *_, reader = helped(onnx, [texts], aspects)
    read = reader.read([*texts, "The price is awful."])
    assert np.isfinite(np.c_[read.tone, read.p_praise, read.quotable, read.p_aspect]).all()
    assert read.p_praise[-1] < 0.5
