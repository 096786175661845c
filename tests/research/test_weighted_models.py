"""Exact, sparse and deep CCA, against dense algebra on the explicit matrices W and C."""

import sys

import numpy as np
import pytest

from cca_embed import OSCCA, DeepCCA, ExactCCA, InputError, InputWarning, SparseCCA
from cca_embed.counts.lexical import lexical_matrices
from cca_embed.linalg import CCA
from cca_embed.research.open_questions.token_views import TokenViews
from cca_embed.text import tokenize

CLASSES = {"d": 3, "a": 6, "n": 12, "v": 8}


@pytest.fixture(scope="module")
def tokens():
    """Lines of determiners, adjectives, nouns and verbs, with a rare word here and there."""
    rng = np.random.default_rng(0)
    shapes = rng.choice(["danvdn", "dnv", "dnvdan", "n"], 500)
    lines = [[f"{c}{rng.integers(CLASSES[c])}" for c in shape] for shape in shapes]
    for i in range(0, 500, 25):
        lines[i].insert(1, f"rare{i}")
    return tokenize(lines, preprocess="none")


def explicit(tokens, window=2, balanced=False):
    """W and C for the tokens in the vocabulary, each row times the root of its weight."""
    matrices = lexical_matrices(tokens, window, min_count=5, alphabetical=False)
    W, C = matrices.W.toarray(), matrices.C.toarray()
    W, C = W[W.any(axis=1)], C[W.any(axis=1)]
    if not balanced:
        return W, C
    with_gaps = [np.c_[part, 1 - part.sum(axis=1)] for part in np.split(C, 2 * window, axis=1)]
    counts = np.mean([(W @ (W.T @ part) * part).sum(axis=1) for part in with_gaps], axis=0)
    return W / np.sqrt(counts)[:, None], C / np.sqrt(counts)[:, None]


@pytest.mark.parametrize("window", [1, 3])
@pytest.mark.parametrize("weighting", ["uniform", "balanced"])
def test_covariances_are_the_products_of_the_lexical_matrices(tokens, window, weighting):
    W, C = explicit(tokens, window, weighting == "balanced")
    found = TokenViews.of(tokens, W.shape[1], window, weighting).covariances(2.0)
    expected = W.T @ W + 2 * np.eye(W.shape[1]), W.T @ C, C.T @ C + 2 * np.eye(C.shape[1])
    for matrix, product in zip(found, expected, strict=True):
        np.testing.assert_allclose(matrix.toarray(), product, rtol=1e-6)


@pytest.mark.parametrize(("weighting", "ridge"), [("uniform", 0), ("uniform", 9), ("balanced", 1)])
def test_exact_matches_dense_cca(tokens, weighting, ridge):
    W, C = explicit(tokens, balanced=weighting == "balanced")
    dense = CCA(6, ridge=ridge / len(W), center=False).fit(W, C)
    model = ExactCCA(6, weighting=weighting, ridge=ridge, tolerance=1e-5).fit(tokens)
    np.testing.assert_allclose(model.correlations_, dense.correlations_, atol=1e-5)
    vectors = model.embeddings_.vectors * np.sqrt(len(W))
    np.testing.assert_allclose(
        vectors @ vectors.T, dense.x_weights_ @ dense.x_weights_.T, atol=0.01
    )


def test_diagonal_whitening_is_oscca_and_passes_one(tokens):
    model = ExactCCA(4, whitening="diagonal", weighting="uniform", ridge=0).fit(tokens)
    oscca = OSCCA(4, square_root=False).fit(tokens)
    np.testing.assert_allclose(model.correlations_, oscca.singular_values_, atol=1e-4)
    assert model.correlations_[0] > 1.5


def test_exact_warns_when_it_stops_early(tokens):
    with pytest.warns(InputWarning, match="max_iterations"):
        ExactCCA(4, max_iterations=1).fit(tokens)


def test_sparse_without_a_penalty_is_centred_cca(tokens):
    W, C = explicit(tokens)
    model = SparseCCA(3, penalty=0, weighting="uniform", ridge=5, tolerance=1e-5).fit(tokens)
    expected = CCA(3, ridge=5 / len(W)).fit(W, C).correlations_
    np.testing.assert_allclose(model.correlations_, expected, atol=1e-4)


def test_sparse_names_the_contexts_of_a_planted_dimension():
    rng = np.random.default_rng(0)
    nouns, fillers = ([f"{kind}{i}" for i in range(30)] for kind in "nx")
    lines = [["the", rng.choice(nouns), *rng.choice(fillers, 2)] for _ in range(600)]
    lines += [rng.choice(nouns + fillers, 6).tolist() for _ in range(200)]
    model = SparseCCA(1, window=1, weighting="uniform", penalty=0.15).fit(lines)
    assert [context[:2] for context in model.top_contexts(0, None)] == [(-1, "the")]
    noun, filler = (model.embeddings_[word][0] for word in ("n0", "x0"))
    assert model.top_contexts(0)[0].weight * (noun - filler) > 0


def test_a_word_penalty_makes_the_vectors_sparse(tokens):
    vectors = [
        SparseCCA(2, word_penalty=p, ridge=1).fit(tokens).embeddings_.vectors for p in (0, 0.1)
    ]
    assert np.count_nonzero(vectors[1]) < vectors[0].size == np.count_nonzero(vectors[0])


def test_a_penalty_that_leaves_nothing_is_an_error(tokens):
    with pytest.raises(InputError, match="Lower `penalty`"):
        SparseCCA(2, penalty=0.9).fit(tokens)


def test_deep_training_raises_the_correlation_and_groups_the_classes(tokens):
    pytest.importorskip("optax")
    options = {"hidden": (16,), "batch_size": 128, "learning_rate": 0.003, "weighting": "uniform"}
    linear, deep = (DeepCCA(3, epochs=epochs, **options).fit(tokens) for epochs in (0, 10))
    assert deep.correlations_.sum() > linear.correlations_.sum() + 0.02
    assert all(deep.embeddings_.most_similar(w, 1)[0][0][0] == w[0] for w in deep.embeddings_)


def test_deep_without_the_extra_says_how_to_install_it_before_reading(monkeypatch):
    monkeypatch.setitem(sys.modules, "jax", None)
    with pytest.raises(InputError, match=r'pip install ".*\[deep\]"'):
        DeepCCA(2).fit("no such file")


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (ExactCCA(window=6), "from 1 to 5"),
        (ExactCCA(ridge=-1), "ridge"),
        (ExactCCA(whitening="none"), "full, diagonal"),
        (SparseCCA(weighting="sqrt"), "balanced, uniform"),
        (SparseCCA(penalty=2), "penalty"),
        (DeepCCA(hidden=[0]), "width"),
    ],
)
def test_bad_parameters_are_refused_before_reading(model, message):
    with pytest.raises(InputError, match=message):
        model.fit("no such file")
