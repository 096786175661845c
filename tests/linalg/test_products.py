import numpy as np
import pytest
from scipy import sparse

from cca_embed import InputError
from cca_embed.linalg import as_operator, blocks, dense, spmm
from cca_embed.linalg.operators import WideOperator
from cca_embed.linalg.packed import pack_powers
from cca_embed.runtime.threads import use_threads


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_ENTRIES", 300)
    monkeypatch.setattr(dense, "BLOCK_ROWS", 64)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("seed", range(12))
def test_the_sparse_product_matches_scipy(seed, dtype):
    rng = np.random.default_rng(seed)
    n, m, width = rng.integers(1, 150, 3)
    A = sparse.random_array((n, m), density=rng.choice([0, 0.01, 0.3]), rng=rng, dtype=dtype)
    X, Y = rng.normal(size=(m, width)), rng.normal(size=(n, width))
    tolerance = 100 * np.finfo(dtype).eps
    np.testing.assert_allclose(as_operator(A) @ X, A @ X, atol=tolerance)
    np.testing.assert_allclose(as_operator(A).T @ Y, A.T @ Y, atol=tolerance)


def test_unsorted_and_repeated_entries_are_summed_on_a_copy():
    A = sparse.csr_array(([1.0, 2, 4], [1, 0, 1], [0, 3]), shape=(1, 2))
    assert as_operator(A) @ [10, 1] == [25]
    assert A.indices.tolist() == [1, 0, 1]


def test_a_wrong_shape_never_reaches_the_kernel():
    with pytest.raises(InputError, match="shapes"):
        as_operator(sparse.eye_array(5)) @ np.ones((4, 2))


@pytest.mark.parametrize("width", [1, 31, 33, 64, 90, 100, 200])
def test_a_wide_operator_matches_its_dense_matrix(width, monkeypatch):
    rng = np.random.default_rng(width)
    monkeypatch.setattr(spmm, "_CACHED_PRODUCTS", 7)
    parts, whole = [], []
    for m in (70, 90):
        S = sparse.random_array((80, m), density=0.2, rng=rng, dtype=np.float32)
        left, right = rng.random(80), rng.random(min(m, 75))  # the second loses columns
        parts.append(as_operator(S).parts[0]._replace(left=left, right=right))
        whole.append(left[:, None] * S.toarray()[:, :75] * right)
    A, M = WideOperator(parts), np.hstack(whole)
    Q = rng.normal(size=(80, width)).astype(np.float32)
    expected = M @ M.T @ Q
    np.testing.assert_allclose(A.power_step(Q), expected, atol=1e-4)
    np.testing.assert_allclose(A.projected_gram(Q), Q.T @ expected, atol=1e-3)
    error = np.linalg.norm(A.power_step(Q, halved=True) - expected) / np.linalg.norm(expected)
    assert 1e-5 < error < 2**-8

    corner = np.hstack([part[:, :30] for part in whole])
    found = A.corner_step(Q[:20], np.empty((50, width), np.float32), 30, halved=False)
    np.testing.assert_allclose(found, corner[:50] @ corner[:20].T @ Q[:20], atol=1e-4)

    def with_panels_of(columns):
        monkeypatch.setattr(spmm, "HALVED_COLUMNS", columns)
        return A.power_step(Q, halved=True).tobytes()

    assert with_panels_of(64) == with_panels_of(128)


@pytest.mark.parametrize("seed", range(6))
def test_packed_and_joined_blocks_multiply_as_their_dense_matrix(seed, monkeypatch):
    monkeypatch.setattr(blocks, "FEW_ENTRIES", 400)
    rng, power = np.random.default_rng(seed), [0.25, 0.4, 0.5][seed % 3]
    N = (2 ** rng.uniform(0, 30, (60, 60)) * (rng.random((60, 60)) < 0.5)).astype(np.uint32)
    bar = rng.uniform(0, 6, 60).astype(np.float32)

    def pack(block, rows):
        return blocks.Block(*pack_powers(block, 1 / 32, power, bar[rows], bar, 0.3, rows.start))

    packed = blocks.RowBlocks.split(blocks.Block.from_scipy(sparse.csr_array(N)), 60).map(pack)
    joined = packed.joined()
    assert 1 < len(joined.handles) < len(packed.handles)
    kept = (np.sqrt(N / 32) - np.outer(bar, bar) > 0.3) & ~np.eye(60, dtype=bool)
    found, ones = np.empty((60, 60), np.float32), np.ones(60, np.float32)
    joined.multiply(spmm.pack(np.diag(ones), slice(0, 60), ones), ones, found)
    np.testing.assert_allclose(found, kept * (N / 32) ** power, rtol=1e-5)
    np.testing.assert_array_equal(joined.row_sums(), N.sum(axis=1))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("condition", [1, 1e2, 1e4, 1e6, 1e10, np.inf])
def test_orthonormalize_at_any_condition_number(condition, dtype):
    rng = np.random.default_rng(0)
    spectrum = float(condition) ** -np.linspace(0, 1, 20)
    Y = ((rng.normal(size=(500, 20)) * spectrum) @ rng.normal(size=(20, 20))).astype(dtype)
    with use_threads(2):
        Q = dense.orthonormalize(Y.copy())
    tolerance = 300 * np.finfo(dtype).eps
    np.testing.assert_allclose(Q.T @ Q, np.eye(20), atol=tolerance)
    assert np.linalg.norm(Y - Q @ (Q.T @ Y)) < tolerance * np.linalg.norm(Y)


def test_inverse_sqrt_of_a_singular_matrix():
    np.testing.assert_allclose(dense.inverse_sqrt(np.full((2, 2), 2.0)), np.full((2, 2), 0.25))
