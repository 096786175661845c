import numpy as np
import pytest
from scipy import sparse

from cca_embed import InputError
from cca_embed.linalg import CCA
from cca_embed.research.solvers.covariances import Covariances
from cca_embed.research.solvers.iterative import iterative_cca


def views(seed, widths=(70, 110), n=600):
    """Correlated features on very different scales, with five factors in common."""
    rng = np.random.default_rng(seed)
    shared = rng.standard_normal((n, 5))
    made = []
    for m in widths:
        view = shared @ rng.standard_normal((5, m)) * 0.2 + rng.standard_normal((n, m))
        made.append((view + np.roll(view, 1, axis=1) * 0.5) * 10 ** rng.uniform(-2, 2, m))
    return made


def moments(X, Y, dtype=np.float64):
    return Covariances(*((a.T @ b / len(X)).astype(dtype) for a, b in [(X, X), (X, Y), (Y, Y)]))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-9), (np.float32, 2e-5)])
def test_matches_dense_cca(seed, dtype, tolerance):
    X, Y = views(seed)
    dense = CCA(7, center=False).fit(X, Y)
    a, rho, b, converged = iterative_cca(moments(X, Y, dtype), 7, tolerance=tolerance)
    assert converged
    np.testing.assert_allclose(rho, dense.correlations_, atol=10 * tolerance)
    for view, found, expected in [(X, a, dense.x_weights_), (Y, b, dense.y_weights_)]:
        agreement = (view @ found).T @ (view @ expected) / len(view)
        np.testing.assert_allclose(np.abs(agreement), np.eye(7), atol=1000 * tolerance)
    np.testing.assert_allclose((X @ a).T @ (Y @ b) / len(X), np.diag(rho), atol=10 * tolerance)


def test_singular_covariances_and_empty_features():
    X, Y = views(0)
    padded = np.hstack([Y, Y[:, :30], np.zeros((len(Y), 2))])
    found = iterative_cca(Covariances(*map(sparse.csr_array, moments(X, padded))), 4)
    expected = CCA(4, center=False).fit(X, Y).correlations_
    np.testing.assert_allclose(found.correlations, expected, atol=1e-4)
    assert not found.y_weights[-2:].any()


@pytest.mark.parametrize("rank", [0, 2])
def test_gives_fewer_pairs_than_asked_when_the_rest_are_zero(rank):
    xy = np.zeros((40, 50))
    xy[range(rank), range(rank)] = [0.9, 0.4][:rank]
    found = iterative_cca(Covariances(np.eye(40), xy, np.eye(50)), 5)
    np.testing.assert_allclose(found.correlations, [0.9, 0.4][:rank])
    assert found.x_weights.shape == (40, rank)


def test_says_when_it_stops_early():
    assert not iterative_cca(moments(*views(0)), 7, max_iterations=2).converged


def test_same_bytes_at_any_thread_count():
    cross = sparse.random_array((2500, 4500), density=0.002, rng=0, dtype=np.float32) / 10
    covariances = Covariances(sparse.eye_array(2500), cross, sparse.eye_array(4500))
    one, many = (iterative_cca(covariances, 3, max_iterations=4, n_jobs=n) for n in (1, 3))
    assert one.x_weights.tobytes() == many.x_weights.tobytes()


@pytest.mark.parametrize(
    ("xx", "message"),
    [(np.eye(3), "shapes"), (-np.eye(2), "negative"), (np.eye(2) * np.nan, "NaN")],
)
def test_refuses_what_is_not_a_covariance(xx, message):
    with pytest.raises(InputError, match=message):
        iterative_cca(Covariances(xx, np.ones((2, 2)), np.eye(2)), 1)
