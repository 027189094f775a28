import numpy as np
import pytest
from scipy import sparse

from compare_ppl.inference import linear


@pytest.mark.parametrize("at_once", [1, 600, 10**6])
def test_solving_in_parts_equals_the_dense_solution(at_once, monkeypatch):
    monkeypatch.setattr(linear, "DENSE_LIMIT", 0)
    monkeypatch.setattr(linear, "AT_ONCE", at_once)
    rng = np.random.default_rng(0)
    root, targets = rng.normal(size=(120, 50)), rng.normal(size=(50, 29))
    targets[:, 8:16] = 0
    found = linear.solve(sparse.csr_array(root.T @ root), targets, 1e-9)
    np.testing.assert_allclose(found, np.linalg.solve(root.T @ root, targets), atol=1e-8)
