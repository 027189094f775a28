"""`like` reads comparisons with the encoder of the saved ranking."""

from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

import compare_ppl as cp
from compare_ppl.readers.encoder import Reading


@pytest.mark.filterwarnings("ignore::compare_ppl.DataWarning")
def test_the_saved_encoder_reads_the_comparisons(onnx, tmp_path, monkeypatch):
    def read(encoder, sentences, *_):
        """Stands in for an NLI model, which this small one is not."""
        assert encoder.name == onnx.name
        return Reading(np.zeros((len(sentences), 0), "f4"), np.ones(len(sentences), "f4"))

    monkeypatch.setattr(cp.Encoder, "read", read)
    monkeypatch.setattr(cp.Encoder, "reads_comparisons", True)
    reviews = pd.read_csv(files("compare_ppl") / "examples" / "reviews.csv").head(60)
    cp.rank(reviews, encoder=onnx, priors={"sensitivity": 1.5}).save(tmp_path / "saved.zip")

    def logit(**options):
        return np.asarray(cp.prepare(reviews, **options).corpus.comparisons.words.logit[:, 0])

    found = logit(like=tmp_path / "saved.zip")
    np.testing.assert_allclose(found, logit(encoder=onnx), atol=1e-4)
    assert np.abs(found - logit()).mean() > 0.1
