"""The encoder on a Dask worker, which is a process on loopback."""

from importlib.resources import files

import numpy as np
import pytest

import compare_ppl as cp
from compare_ppl.ranking.reading import read_evidence
from compare_ppl.ranking.request import Request
from compare_ppl.readers.comparisons import reader

pytestmark = pytest.mark.slow

EXAMPLES = files("compare_ppl") / "examples"


@pytest.fixture(scope="module")
def client(extra, cluster, tmp_path_factory):
    with cluster(tmp_path_factory.mktemp("cluster"), [1]) as (client, _, _):
        yield client


@pytest.mark.parametrize("name", ["comparisons.csv", "reviews.csv"])
def test_comparisons_are_read_as_they_are_locally(client, folder, monkeypatch, name):
    def logit(encoder, **reviews):
        request = Request(evidence="comparisons", encoder=encoder, reviews=reviews)
        return read_evidence(str(EXAMPLES / name), request).comparisons.reading.logit

    monkeypatch.setattr(reader, "_ENCODED_BATCH", 20)
    found = logit(encoder := cp.Encoder(folder), scheduler=client)
    assert not encoder._model._network
    np.testing.assert_allclose(found, logit(encoder), atol=5e-3)
    assert not np.allclose(found, logit(None), atol=5e-3)
