import numpy as np
import pytest
from sklearn.linear_model import Lasso

from cca_embed import InputError
from cca_embed.linalg import CCA
from cca_embed.research.solvers.covariances import Covariances
from cca_embed.research.solvers.penalized import penalized_cca

SUPPORTS = [2, 9, 17], [25, 33, 41]


def planted(seed, n=500, m=150):
    """Two pairs of three features each. Neighbouring features correlate, but add nothing."""
    rng = np.random.default_rng(seed)
    covariance = 0.5 ** np.abs(np.subtract.outer(range(m), range(m)))
    directions = np.zeros((m, 2))
    for k, support in enumerate(SUPPORTS):
        directions[support, k] = 3**-0.5
    cross = covariance @ directions @ np.diag([0.95, 0.8]) @ directions.T @ covariance
    joint = np.linalg.cholesky(np.block([[covariance, cross], [cross, covariance]]))
    data = rng.standard_normal((n, 2 * m)) @ joint.T
    data = (data - data.mean(axis=0)) / data.std(axis=0)
    return data[:, :m], data[:, m:], directions


def moments(X, Y):
    return Covariances(X.T @ X / len(X), X.T @ Y / len(X), Y.T @ Y / len(X))


def cosines(found, true):
    return np.abs(np.sum(found * true, axis=0)) / np.linalg.norm(found, axis=0)


@pytest.mark.parametrize("seed", range(3))
def test_recovers_planted_directions_that_dense_cca_blurs(seed):
    X, Y, true = planted(seed)
    found = penalized_cca(moments(X, Y), 2, penalties=(0.15, 0.15))
    assert found.converged
    for weights in (found.x_weights, found.y_weights):
        assert [np.flatnonzero(column).tolist() for column in weights.T] == list(SUPPORTS)
        assert cosines(weights, true).min() > 0.98
    assert cosines(CCA(2).fit(X, Y).x_weights_, true)[1] < 0.8


def test_each_direction_is_the_lasso_of_the_other_deflated_variate():
    X, Y, _ = planted(0)
    a, rho, b, _ = penalized_cca(moments(X, Y), 2, penalties=(0.02, 0.05), tolerance=1e-9)
    u, v = X @ a, Y @ b
    for view, weights, own, other, penalty in [(X, a, u, v, 0.02), (Y, b, v, u, 0.05)]:
        deflated = other[:, 1] - rho[0] * own[:, 0] * np.mean(other[:, 0] * other[:, 1])
        for k, response in enumerate([other[:, 0], deflated]):
            lasso = Lasso(penalty, tol=1e-12).fit(view, response).coef_
            np.testing.assert_allclose(weights[:, k], lasso / np.std(view @ lasso), atol=1e-6)
    np.testing.assert_allclose(rho, np.mean(u * v, axis=0))


def test_without_penalties_it_is_cca_and_means_centre_the_moments():
    X, Y, _ = planted(1, m=45)
    X, Y = 3 * X + 0.5, Y - np.linspace(0, 0.5, 45)
    means = X.mean(axis=0), Y.mean(axis=0)
    found = penalized_cca(moments(X, Y), 2, penalties=(0, 0), means=means, tolerance=1e-8)
    dense = CCA(2).fit(X, Y)
    np.testing.assert_allclose(found.correlations, dense.correlations_, atol=1e-7)
    np.testing.assert_allclose(found.x_weights, dense.x_weights_, atol=1e-5)
    np.testing.assert_allclose(found.y_weights, dense.y_weights_, atol=1e-5)


@pytest.mark.parametrize(("penalty", "pairs"), [(0.3, 2), (0.9, 0)])
def test_stops_at_the_first_pair_that_the_penalty_empties(penalty, pairs):
    X, Y, _ = planted(0)
    found = penalized_cca(moments(X, Y), 5, penalties=(penalty, penalty))
    assert found.x_weights.shape == (150, pairs)


@pytest.mark.parametrize(
    "options",
    [{"penalties": 0.1}, {"penalties": (0, 2)}, {"penalties": (0, 0), "means": ([0], [0])}],
)
def test_refuses_bad_options(options):
    with pytest.raises(InputError, match="must be"):
        penalized_cca(Covariances(*[np.eye(2)] * 3), 1, **options)
