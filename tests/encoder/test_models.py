import json
import subprocess
import sys

import numpy as np
import pytest

from compare_ppl.errors import InputError
from compare_ppl.readers.encoder import Encoder, cache, comparisons
from compare_ppl.readers.encoder.encoder import MULTILINGUAL_EMBEDDER, embedder_of
from compare_ppl.readers.encoder.model import Model

SENTENCES = [f"The Norvik is {word} than the Talo." for word in "better worse".split()]
SENTENCES += [text.replace("The", "the the") for text in SENTENCES] + ["Talo is.", "is Talo"]
FIRST, SECOND = ["Norvik"] * 4 + [""] * 2, ["Talo"] * 6
TEXTS = ["The battery lasts for days.", "It hardly ever needs charging.", "The waiter was rude."]


def test_an_embedder_puts_like_with_like_without_pytorch(onnx):
    battery, charging, waiter = embedder_of(onnx, "en").embed(TEXTS)
    assert battery @ battery == pytest.approx(1, abs=0.01)
    assert battery @ charging > battery @ waiter + 0.2
    assert not embedder_of(onnx, "en").is_multilingual


def test_both_runtimes_embed_alike(onnx, plain):
    ours, theirs = (embedder_of(encoder, "en").embed(TEXTS) for encoder in (onnx, plain))
    assert (ours * theirs).sum(axis=1).min() > 0.95  # one is quantised


def test_a_judge_from_the_hub_gets_an_embedder_for_the_languages(nli, folder):
    assert embedder_of(nli, "es").name == MULTILINGUAL_EMBEDDER
    assert embedder_of(Encoder(folder), "es").name == str(folder)


def test_loading_shows_a_bar_only_with_progress(folder, capfd):
    from transformers.utils.logging import is_progress_bar_enabled

    capfd.readouterr()
    Encoder(folder).read(SENTENCES, FIRST, SECOND)
    assert capfd.readouterr().err == ""
    assert is_progress_bar_enabled()
    Encoder(folder).read(SENTENCES, FIRST, SECOND, lambda _: None)
    assert "Loading" in capfd.readouterr().err


def test_the_cache_spares_the_model_what_it_has_read(folder, tmp_path, monkeypatch):
    fresh = Encoder(folder, cache=tmp_path / "cache").read(SENTENCES[:4], FIRST[:4], SECOND[:4])
    encode, encoded = comparisons._contrast, []
    monkeypatch.setattr(comparisons, "_contrast", lambda m, p: encoded.extend(p) or encode(m, p))
    steps = []
    again = Encoder(folder, cache=tmp_path / "cache").read(SENTENCES, FIRST, SECOND, steps.append)
    assert len(encoded) == 2
    assert sum(steps) == len(SENTENCES)
    np.testing.assert_array_equal(again.vectors[:4], fresh.vectors)
    np.testing.assert_array_equal(again.lean[:4], fresh.lean)


def test_the_cache_notices_new_weights(folder, tmp_path, new_weights):
    before = Encoder(folder, cache=tmp_path / "cache").read(SENTENCES, FIRST, SECOND)
    new_weights(folder)
    after = Encoder(folder, cache=tmp_path / "cache").read(SENTENCES, FIRST, SECOND)
    assert not np.allclose(before.vectors, after.vectors, atol=0.05)


def test_a_folder_is_still_found_from_another_directory(folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    name = Encoder(folder.name).name
    monkeypatch.chdir(folder)
    assert Encoder(name).read(SENTENCES, FIRST, SECOND).lean.shape == (len(SENTENCES),)


def test_an_unusable_cache_is_refused(folder, tmp_path):
    file = tmp_path / cache.FILE
    file.write_text("not a database")
    with pytest.raises(InputError, match="Delete it"):
        Encoder(folder, cache=tmp_path).read(SENTENCES, FIRST, SECOND)
    with pytest.raises(InputError, match="writable folder"):
        Encoder(folder, cache=file).read(SENTENCES, FIRST, SECOND)


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InputError, match=r'pip install "\.\[encoder\]"'):
        Encoder()


def test_a_place_without_a_model_is_refused_at_once(extra, tmp_path):
    for name in (tmp_path, tmp_path / "absent", "", "two words"):
        with pytest.raises(InputError, match="neither a model's folder"):
            Encoder(name)


@pytest.mark.parametrize("lost", ["model.safetensors", "tokenizer.json vocab.txt"])
def test_an_incomplete_folder_is_refused(folder, lost):
    for name in lost.split():
        (folder / name).unlink()
    with pytest.raises(InputError, match="could not be loaded"):
        Encoder(folder).read(SENTENCES, FIRST, SECOND)


def test_weights_that_do_not_fill_the_network_are_refused(folder):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 3}))
    with pytest.raises(InputError, match="weights are missing"):
        Encoder(folder).read(SENTENCES, FIRST, SECOND)


def test_code_that_comes_with_a_model_is_not_run(folder, tmp_path):
    (folder / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    config = {"model_type": "custom", "auto_map": {"AutoConfig": "custom.Config"}}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match="could not be loaded"):
        embedder_of(Encoder(folder), "en").embed(TEXTS)
    assert not (tmp_path / "ran").exists()


def test_importing_the_module_does_not_import_torch():
    check = "import sys, compare_ppl.readers.encoder; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


@pytest.mark.parametrize(
    ("name", "read"), [("intfloat/e5-small-v2", "query: Nice"), ("made-up/base5-small", "Nice")]
)
def test_an_e5_model_gets_the_prefix_that_it_was_trained_with(extra, monkeypatch, name, read):
    monkeypatch.setattr(Model, "rows", lambda _, questions, *args, **options: questions)
    assert Model(name, None).embed(["Nice"]) == [(read, 0)]
