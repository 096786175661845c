"""TSCCA against dense algebra on the explicit matrices, and why the published Σss is indefinite."""

import numpy as np
import pytest

from cca_embed import TSCCA, InputError
from cca_embed.counts import lexical_matrices
from cca_embed.linalg import CCA
from cca_embed.models.tscca import VARIANTS
from cca_embed.models.tscca_states import assumed_covariance, svd_inverse_sqrt

K = 4


def random_text(seed, n_lines=120, longest=14, n_words=25):
    random = np.random.default_rng(seed)
    lengths = random.integers(1, longest + 1, n_lines)
    return [[f"w{i}" for i in random.zipf(1.3, n) % n_words] for n in lengths]


def explicit(lines, window, min_count=1):
    matrices = lexical_matrices(lines, window, min_count=min_count, alphabetical=False)
    return (matrix.toarray().astype(float) for matrix in matrices[1:4])


def padded(lines, window, min_count=1):
    """W, L and R with the empty places off each line, by way of a filler word."""
    matrices = lexical_matrices(
        [["~"] * window + line + ["~"] * window for line in lines],
        window,
        min_count=min_count,
        alphabetical=False,
        preprocess="none",
    )
    real = np.array([word != "~" for word in matrices.words])
    return (m.toarray()[:, np.tile(real, m.shape[1] // len(real))] * 1.0 for m in matrices[1:4])


def whitener(X, power):
    return (X.sum(axis=0) ** power + 1e-8)[:, None] ** -0.5


def reference(lines, window, variant, power):
    W, L, R = explicit(lines, window)
    small = variant == "small-sample"
    n = 3 * K if small else K
    U, s, Vt = np.linalg.svd(whitener(L, power) * (L.T @ R) ** power * whitener(R, power).T)
    left, right = whitener(L, power) * U[:, :n], whitener(R, power) * Vt[:n].T
    covariance = np.kron([[0, 1], [1, 0]], np.diag(s[:n])) + np.eye(2 * n)
    if variant == "large-epsilon":
        covariance += s[0] * np.eye(2 * n)
    elif variant != "published":
        _, wide_left, wide_right = padded(lines, window)
        S = np.hstack([wide_left @ left, wide_right @ right])
        covariance = S.T @ S
    a, values, bt = np.linalg.svd(covariance)
    power = 1 if small else power
    word_state = np.hstack([(W.T @ L) ** power @ left, (W.T @ R) ** power @ right])
    U, rho, _ = np.linalg.svd(whitener(W, power) * word_state @ (a / np.sqrt(values) @ bt))
    return whitener(W, power) * (U[:, 1 : K + 1] * rho[1 : K + 1] if small else U[:, :K])


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize(("window", "square_root"), [(1, True), (2, True), (2, False), (3, True)])
def test_vectors_equal_the_dense_computation(variant, window, square_root):
    lines = random_text(0)
    model = TSCCA(K, window=window, variant=variant, square_root=square_root, min_count=1)
    found = model.set_params(oversampling=100).fit(lines).embeddings_.vectors
    expected = reference(lines, window, variant, 0.5 if square_root else 1)
    expected *= np.sign((found * expected).sum(axis=0))
    np.testing.assert_allclose(found, expected, atol=1e-3 * abs(expected).max())


@pytest.mark.parametrize("seed", range(30))
def test_the_repair_is_the_gram_matrix_of_the_states_on_any_text(seed):
    random = np.random.default_rng(seed)
    window, min_count = int(random.integers(1, 6)), int(random.integers(1, 4))
    shape = random.integers([3, 2, 2], [60, 30, 80])
    lines = [*random_text(seed, *shape), list("abcd" * 3)]
    model = TSCCA(2, window=window, min_count=min_count, square_root=bool(seed % 2)).fit(lines)
    _, L, R = padded(lines, window, min_count)
    S = np.hstack([L @ model.left_projection_, R @ model.right_projection_])
    scale = np.linalg.norm(S, 2) ** 2
    np.testing.assert_allclose(model.state_covariance_, S.T @ S, atol=1e-5 * scale)
    assert np.linalg.eigvalsh(model.state_covariance_)[0] > -1e-6 * scale


def test_exact_whitening_of_raw_counts_gives_the_assumed_matrix():
    _, L, R = explicit(random_text(1), 2)
    cca = CCA(K, center=False).fit(L, R)
    S = np.hstack(cca.transform(L, R)) / np.sqrt(len(L))
    assert cca.correlations_[0] <= 1
    np.testing.assert_allclose(S.T @ S, assumed_covariance(cca.correlations_), atol=1e-8)


@pytest.mark.parametrize(
    ("window", "square_root", "indefinite"),
    [
        pytest.param(1, False, False, id="neither"),  # at h = 1 the diagonal is all of Σll
        pytest.param(1, True, True, id="square roots alone"),
        pytest.param(2, False, True, id="the diagonal alone"),
        pytest.param(2, True, True, id="both"),
    ],
)
def test_either_shortcut_pushes_the_top_singular_value_past_one(window, square_root, indefinite):
    model = TSCCA(K, window=window, square_root=square_root, min_count=1, variant="published")
    top = model.fit(random_text(1)).singular_values_[0]
    assert top > 1.3 if indefinite else top <= 1
    assert np.linalg.eigvalsh(model.state_covariance_)[0] == pytest.approx(1 - top)


def test_the_large_epsilon_lifts_the_smallest_eigenvalue_to_one():
    model = TSCCA(K, variant="large-epsilon").fit(random_text(1))
    assert np.linalg.eigvalsh(model.state_covariance_)[0] == pytest.approx(1)


def test_the_work_around_whitens_only_up_to_sign():
    covariance = assumed_covariance(np.array([3.0, 0.5]))
    root = svd_inverse_sqrt(covariance)
    np.testing.assert_allclose(np.linalg.eigvalsh(root @ covariance @ root), [-1, 1, 1, 1])


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"variant": "fixed"}, "`variant` must be one of repaired"),
        ({"window": 11}, "from 1 to 10, not 11"),
        ({"variant": "small-sample", "contextual": True}, "`contextual` does not apply"),
    ],
)
def test_bad_parameters(parameters, message):
    with pytest.raises(InputError, match=message):
        TSCCA(2, **parameters).fit(random_text(0))
