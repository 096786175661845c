import numpy as np
import pytest

from cca_embed import InputError
from cca_embed.linalg import CCA
from cca_embed.research.solvers.neural import neural_cca

pytest.importorskip("jax")
pytest.importorskip("optax")

SMALL = {"hidden": (32,), "batch_size": 256, "learning_rate": 0.01}


def rings(n, seed):
    """Points whose radius the views share, each at an angle of its own."""
    rng = np.random.default_rng(seed)
    radius = rng.uniform(0.5, 2, (n, 1))
    angles = rng.uniform(0, 2 * np.pi, (2, n, 1))
    return [
        radius * np.hstack([np.cos(a), np.sin(a)]) + rng.normal(0, 0.05, (n, 2)) for a in angles
    ]


def correlation(u, v):
    return np.corrcoef(u[:, 0], v[:, 0])[0, 1]


def test_finds_held_out_correlation_that_linear_cca_misses():
    (X, Y), (new_x, new_y) = rings(2000, 0), rings(2000, 1)
    f, rho, g, history = neural_cca(X, Y, 1, steps=400, **SMALL)
    assert abs(correlation(*CCA(1).fit(X, Y).transform(new_x, new_y))) < 0.1
    assert correlation(f(new_x), g(new_y)) > 0.9
    assert rho[0] == pytest.approx(correlation(f(X), g(Y)), abs=0.005)
    assert len(history) == 400


def test_a_seed_repeats():
    X, Y = rings(500, 0)
    a, b, c = (
        neural_cca(X, Y, 1, steps=5, random_state=s, **SMALL).x_network(X) for s in (1, 1, 2)
    )
    assert a.tobytes() == b.tobytes() != c.tobytes()


def test_the_loss_is_the_sum_of_the_canonical_correlations():
    from cca_embed.linalg import total_correlation

    X, Y = np.random.default_rng(0).standard_normal((2, 60, 4)) + 3
    expected = CCA(4, ridge=0.1).fit(X, X + Y).correlations_.sum()
    assert float(total_correlation(X, X + Y, 0.1)) == pytest.approx(expected, abs=1e-5)


def test_no_steps_is_linear_cca():
    X, Y = np.random.default_rng(0).standard_normal((2, 300, 5))
    Y += X * np.arange(5) / 4
    f, rho, _, _ = neural_cca(X, Y, 3, steps=0, ridge=1e-6)
    linear = CCA(3).fit(X, Y)
    np.testing.assert_allclose(rho, linear.correlations_, atol=1e-4)
    np.testing.assert_allclose(np.abs(f(X)), np.abs(linear.transform(X)), atol=1e-3)


def test_rows_without_weight_are_never_drawn():
    X, Y = np.random.default_rng(0).standard_normal((2, 400, 1))
    Y[:200] = X[:200]
    found = neural_cca(X, Y, 1, steps=0, weights=np.arange(400) < 200)
    assert found.correlations[0] > 0.99


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"Y": np.ones((9, 2))}, "10 and 9 rows"),
        ({"Y": np.full((10, 2), np.nan)}, "finite"),
        ({"n_components": 3}, "from 1 to 2"),
        ({"hidden": 32}, "list of layer widths"),
        ({"weights": np.zeros(10)}, "not all zero"),
    ],
)
def test_refuses_bad_input(change, message):
    X, Y = rings(10, 0)
    with pytest.raises(InputError, match=message):
        neural_cca(**{"X": X, "Y": Y, "n_components": 1} | change)
