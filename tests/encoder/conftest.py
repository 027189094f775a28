import importlib.util

import pytest

from compare_ppl import Encoder


@pytest.fixture(scope="session")
def extra():
    if not all(map(importlib.util.find_spec, ("torch", "transformers"))):
        pytest.skip("the encoder extra (PyTorch and Transformers) is not installed")


def loaded(name, weights="model.safetensors"):
    """The model as an `Encoder`. Only a failed download skips: a failed load is a failure."""
    from huggingface_hub import snapshot_download

    try:
        snapshot_download(name, allow_patterns=["config.json", "tokenizer*", weights])
    except Exception as error:
        pytest.skip(f"{name} cannot be had from the model hub: {error}")
    return Encoder(name)


@pytest.fixture(scope="session")
def nli(extra):
    return loaded("cross-encoder/nli-deberta-v3-xsmall")


@pytest.fixture(scope="session")
def plain(extra):
    return loaded("sentence-transformers/all-MiniLM-L6-v2")


def save_random_model(folder, seed=0):
    """A tiny untrained NLI model, which needs no download."""
    import torch
    from transformers import BertConfig, BertForSequenceClassification, BertTokenizerFast

    words = "[PAD] [UNK] [CLS] [SEP] [MASK] alpha omega is better worse than the .".split()
    folder.mkdir(exist_ok=True)
    (folder / "vocab.txt").write_text("\n".join(words))
    torch.manual_seed(seed)
    config = BertConfig(
        vocab_size=len(words),
        hidden_size=8,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=8,
        initializer_range=0.5,
        id2label={0: "NEUTRAL", 1: "CONTRADICTION", 2: "ENTAILMENT"},
    )
    BertForSequenceClassification(config).save_pretrained(folder)
    BertTokenizerFast.from_pretrained(folder).save_pretrained(folder)
    return folder


@pytest.fixture
def folder(extra, tmp_path):
    return save_random_model(tmp_path / "model")


@pytest.fixture
def new_weights():
    return lambda folder: save_random_model(folder, seed=1)


@pytest.fixture(scope="session")
def onnx():
    pytest.importorskip("onnxruntime", reason="the onnx extra is not installed")
    return loaded("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx")


@pytest.fixture(scope="session")
def multilingual(extra):
    return loaded("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
