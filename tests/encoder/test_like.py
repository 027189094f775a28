"""`like` reads comparisons with the encoder of the saved ranking."""

from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

import compare_ppl as cp


@pytest.mark.filterwarnings("ignore::compare_ppl.DataWarning")
def test_the_saved_encoder_reads_the_comparisons(onnx, tmp_path):
    reviews = pd.read_csv(files("compare_ppl") / "examples" / "reviews.csv").head(60)
    labels = cp.extract(reviews).comparisons.iloc[::2]
    labels = labels.assign(winner=np.resize(["first", "second", "second"], len(labels)))
    options = {"labels": labels, "encoder": onnx, "aspects": "battery,price"}
    cp.rank(reviews, priors={"sensitivity": 1.5}, **options).save(tmp_path / "saved.zip")

    def unlabelled(**options):
        prepared = cp.prepare(reviews, **options)
        return np.asarray(prepared.corpus.comparisons.words.logit)[
            prepared.comparisons["winner"] == ""
        ]

    found = unlabelled(like=tmp_path / "saved.zip")
    np.testing.assert_allclose(found, unlabelled(**options), atol=1e-3)
    assert np.abs(found - unlabelled(**options | {"encoder": None})).max() > 0.01
