import jax
import numpy as np
import pytest
from scipy import sparse

from compare_ppl.sparse import SparseMatrix, padded_size


@pytest.mark.parametrize("trailing", [(), (3,), (2, 2)])
@pytest.mark.parametrize("density", [0.0, 0.05, 0.9])
def test_product_and_gradient_equal_the_dense_ones(trailing, density):
    rng = np.random.default_rng(0)
    matrix = sparse.random_array((30, 41), density=density, rng=rng)
    dense = rng.normal(size=(48, *trailing)).astype(np.float32)
    cotangent = rng.normal(size=(32, *trailing)).astype(np.float32)
    full = np.pad(matrix.toarray(), ((0, 2), (0, 7)))

    product, pull_back = jax.vjp(SparseMatrix.from_scipy(matrix, (32, 48)).__matmul__, dense)

    np.testing.assert_allclose(product, np.tensordot(full, dense, 1), atol=1e-5)
    np.testing.assert_allclose(
        pull_back(cotangent)[0], np.tensordot(full.T, cotangent, 1), atol=1e-5
    )


def test_forward_mode_and_batches_equal_the_dense_ones():
    rng = np.random.default_rng(0)
    matrix = sparse.random_array((9, 5), density=0.5, rng=rng)
    point = rng.normal(size=(5, 2)).astype(np.float32)
    for derive in (jax.jacfwd, jax.hessian):
        ours, dense = (
            jax.jit(derive(lambda x, m=m: jax.numpy.sin(m @ x).sum()))(point)
            for m in (SparseMatrix.from_scipy(matrix), jax.numpy.asarray(matrix.toarray()))
        )
        np.testing.assert_allclose(ours, dense, atol=1e-5)


def test_padding_wastes_at_most_a_quarter_and_has_few_sizes():
    sizes = range(9, 5000)
    assert all(size <= padded_size(size) <= 1.25 * size for size in sizes)
    assert len({padded_size(size) for size in sizes}) < 40
