import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import aslinearoperator

from cca_embed import InputError
from cca_embed.linalg import as_operator, dense, randomized_svd, range_finder, shifted
from cca_embed.linalg.operators import WideOperator
from cca_embed.linalg.svd import left_vectors, subspace


def with_spectrum(s, shape, seed=0):
    rng = np.random.default_rng(seed)
    U, V = (np.linalg.qr(rng.normal(size=(n, len(s))))[0] for n in shape)
    return (U * s) @ V.T


def wide(M):
    return WideOperator(as_operator(sparse.csr_array(M, dtype=np.float32)).parts)


@pytest.mark.parametrize("form", [np.asarray, sparse.csc_array, aslinearoperator])
@pytest.mark.parametrize("shape", [(90, 60), (60, 90)])
def test_triplets_match_lapack(form, shape):
    M = with_spectrum(0.7 ** np.arange(60), shape)
    U, s, Vt = randomized_svd(form(M), 8)
    left, values, right = np.linalg.svd(M)
    signs = np.sign(left[np.abs(left).argmax(axis=0), range(len(left))])[:8]
    np.testing.assert_allclose(s, values[:8], rtol=1e-10)
    np.testing.assert_allclose(U, left[:, :8] * signs, atol=1e-8)
    np.testing.assert_allclose(Vt, right[:8] * signs[:, None], atol=1e-8)


@pytest.mark.parametrize("q", [0, 2])
def test_the_range_finder_spans_what_the_algorithms_define(q):
    M = np.random.default_rng(0).normal(size=(50, 40))
    Y = np.linalg.matrix_power(M @ M.T, q) @ M @ dense.gaussian((40, 6), np.float64, 3)
    Q, expected = range_finder(M, 6, power_iterations=q, random_state=3), np.linalg.qr(Y)[0]
    np.testing.assert_allclose(Q @ Q.T, expected @ expected.T, atol=1e-10)


def test_power_iterations_approach_the_eckart_young_optimum():
    M = sparse.random_array((300, 200), density=0.3, rng=0).toarray()
    best = np.linalg.norm(np.linalg.svd(M, compute_uv=False)[40:])
    results = (randomized_svd(M, 40, power_iterations=q) for q in (0, 1, 3, 20))
    errors = [np.linalg.norm(M - (U * s) @ Vt) / best for U, s, Vt in results]
    assert errors == sorted(errors, reverse=True)
    assert 1 <= errors[-1] < 1.0005 < 1.05 < errors[0]


@pytest.mark.parametrize("rank", [0, 1, 7])
def test_a_low_rank_gives_zeros_and_orthonormal_vectors(rank):
    M = with_spectrum(np.arange(rank, 0, -1), (40, 30))
    U, s, Vt = randomized_svd(M, 10)
    np.testing.assert_allclose(s, np.maximum(rank - np.arange(10), 0), atol=1e-12)
    np.testing.assert_allclose([U.T @ U, Vt @ Vt.T], [np.eye(10)] * 2, atol=1e-12)


@pytest.mark.parametrize("q", [0, 1, 4])
@pytest.mark.parametrize("rows", [60, 2500])
def test_both_left_vector_routes_find_the_rank(rows, q):
    A = wide(with_spectrum(np.geomspace(50, 1, 7), (rows, 40)))
    assert len(left_vectors(A, subspace(A, 20, q, 0), 12)[1]) == 7
    assert len(shifted.shifted_svd(A, 12, 20, q + 1, 0)[2]) == 7


@pytest.mark.parametrize(("rows", "tolerance"), [(300, 1e-4), (2500, 3e-3)])
def test_the_shifted_svd_matches_lapack(rows, tolerance):
    values = np.geomspace(30, 0.3, 60)
    M = with_spectrum(values, (rows, 60))
    Y, R, s = shifted.shifted_svd(wide(M), 10, 25, 5, 0)
    np.testing.assert_allclose(s, values[:10], rtol=tolerance)
    cosines = np.abs(np.sum(Y @ R * np.linalg.svd(M, full_matrices=False)[0][:, :10], axis=0))
    np.testing.assert_allclose(cosines, 1, atol=tolerance)


def test_strength_is_near_the_sum_of_the_leading_values_after_the_first():
    values = np.geomspace(30, 0.3, 60)
    found = shifted.strength(wide(with_spectrum(values, (300, 60))))
    assert found == pytest.approx(values[1:32].sum(), rel=0.02)


def test_the_shift_speeds_up_a_flat_spectrum(monkeypatch):
    M = with_spectrum(np.linspace(2, 1, 200), (200, 200))

    def captured():
        Y, R, _ = shifted.shifted_svd(wide(M), 20, 25, 1, 0)
        return np.linalg.norm((Y @ R).T @ M)

    with_shift = captured()
    monkeypatch.setattr(shifted, "_shift", lambda Y, Q: None)
    assert with_shift > 1.005 * captured()


def test_the_same_bytes_at_any_thread_count():
    A = sparse.random_array((9000, 7000), density=0.01, rng=0, dtype=np.float32)
    one, many = (randomized_svd(A, 20, power_iterations=1, n_jobs=n) for n in (1, 5))
    assert [part.tobytes() for part in one] == [part.tobytes() for part in many]


@pytest.mark.parametrize(
    ("matrix", "k", "cause"),
    [(np.eye(3), 4, "from 1 to 3"), (np.full((3, 3), np.nan), 1, "NaN"), (np.ones(3), 1, "shape")],
)
def test_bad_input(matrix, k, cause):
    with pytest.raises(InputError, match=cause):
        randomized_svd(matrix, k)
