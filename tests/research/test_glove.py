"""GloVe's gradient, schedule and loss."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from cca_embed import GloVe, InputError
from cca_embed.counts import Context, count
from cca_embed.research.baselines.glove_training import deal, descend

LINES = [[f"w{i}" for i in row] for row in np.random.default_rng(0).zipf(1.3, (200, 9)) % 40]


@pytest.mark.parametrize("x", [0.5, 7, 250])
@pytest.mark.parametrize("k", [3, 37])
def test_a_step_is_adagrad_on_the_numerical_gradient(x, k):
    def loss(parameters):
        w, c = parameters.reshape(2, k + 1)
        return min(1, x / 100) ** 0.75 * (w[:k] @ c[:k] + w[k] + c[k] - np.log(x)) ** 2 / 2

    state = np.random.default_rng(k).uniform(-0.5, 0.5, (2, 3, 2, k + 1)).astype(np.float32)
    state[:, :, 1] += 2
    expected, touched = state.astype(float), ([0, 1], [2, 1])  # word 2 with context 1
    before, sums = expected[*touched, 0], expected[*touched, 1]
    step = 0.05 * approx_fprime(before.ravel(), loss).reshape(2, -1)
    expected[*touched, 0], expected[*touched, 1] = before - step / np.sqrt(sums), sums + step**2
    entry = np.int32([2]), np.int32([1]), np.float32([2 * x])
    assert descend(*entry, state, 0.5, 100.0, 0.75, 0.05) == pytest.approx(loss(before), 1e-5)
    np.testing.assert_allclose(state, expected, atol=5e-7)


def test_the_cells_hold_every_count_once_and_a_diagonal_shares_nothing():
    counts = count(LINES, Context.bag(3))
    cells = [[cell.load() for cell in row] for row in deal(counts.matrices[0], 0)]
    total = np.zeros((len(counts.words),) * 2)
    for shift in range(len(cells)):
        diagonal = [row[(i + shift) % len(cells)] for i, row in enumerate(cells)]
        for side in (0, 1):
            seen = np.concatenate([np.unique(cell[side]) for cell in diagonal])
            assert len(seen) == len(set(seen))
        for words, contexts, values in diagonal:
            np.add.at(total, (words, contexts), values)
    np.testing.assert_array_equal(total, counts.tocsr().toarray())


def test_the_loss_falls_in_every_epoch():
    losses = GloVe(10, epochs=30, n_jobs=1).fit(LINES).loss_curve_
    assert len(losses) == 30
    assert (np.diff(losses) < 0).all()
    assert losses[-1] < losses[0] / 10


def test_the_first_loss_is_that_of_zero_vectors_on_the_weighted_counts():
    x = count(LINES, Context.bag(10), min_count=5).weighted().data
    model = GloVe(20, epochs=1, learning_rate=1e-6, x_max=20, alpha=0.5).fit(LINES)
    expected = np.mean(np.minimum(1, x / 20) ** 0.5 * np.log(x) ** 2 / 2)
    assert model.loss_curve_[0] == pytest.approx(expected, rel=0.02)


def test_divergence_is_reported():
    with pytest.raises(InputError, match="diverged"):
        GloVe(10, learning_rate=10, x_max=1).fit(LINES)
