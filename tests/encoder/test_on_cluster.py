"""The encoder on a Dask worker, which is a process on loopback."""

from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

import compare_ppl as cp
from compare_ppl.ranking.reading import read_evidence
from compare_ppl.ranking.request import Request
from compare_ppl.readers import cluster_encoder

pytestmark = pytest.mark.slow

EXAMPLES = files("compare_ppl") / "examples"


@pytest.fixture(scope="module")
def client(extra, cluster, tmp_path_factory):
    with cluster(tmp_path_factory.mktemp("cluster"), [1]) as (client, _, _):
        yield client


def test_comparisons_are_read_as_they_are_locally(client, folder, monkeypatch):
    monkeypatch.setattr(cluster_encoder, "_BATCH", 20)
    table = pd.read_csv(EXAMPLES / "comparisons.csv")
    columns, counted = [table[name].tolist() for name in ("sentence", "first", "second")], []
    encoder = cp.Encoder(folder)
    found = cluster_encoder.on_cluster(encoder, client).read(*columns, counted.append)
    assert not encoder._model._networks
    assert len(counted) > 1
    assert sum(counted) == len(table)
    for ours, expected in zip(found, encoder.read(*columns), strict=True):
        np.testing.assert_allclose(ours, expected, atol=2e-3)


def test_opinions_are_read_as_they_are_locally(client, folder):
    def opinions(**reviews):
        request = Request.of(evidence="opinions", encoder=folder, reviews=reviews)
        return read_evidence(str(EXAMPLES / "reviews.csv"), request).opinions

    found = opinions(scheduler=client)
    for name, expected in vars(opinions()).items():
        np.testing.assert_array_equal(getattr(found, name), expected, name)
