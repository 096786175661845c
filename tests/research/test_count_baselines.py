"""PCA, HPCA, PPMI-SVD, PWE and Random Indexing against their formulas on dense matrices."""

import numpy as np
import pytest
from scipy import sparse, stats

from cca_embed import HPCA, PCA, PPMISVD, PWE, InputError, RandomIndexing
from cca_embed.counts import Context, count
from cca_embed.linalg.blocks import Block, RowBlocks
from cca_embed.models.pwe_entropy import Entries
from cca_embed.research.baselines.random_indexing import index_vectors

K = 4
LINES = [[f"w{i}" for i in row] for row in np.random.default_rng(0).zipf(1.3, (200, 9)) % 40]
EXACT = {"n_components": K, "min_count": 1, "oversampling": 40}


def dense_counts(context):
    return count(LINES, context).weighted().toarray()


def assert_vectors(model, matrix, power):
    """The model's vectors are U Λ^power of the matrix, up to the signs of the columns."""
    U, s, _ = np.linalg.svd(matrix)
    found, expected = model.fit(LINES).embeddings_.vectors, U[:, :K] * s[:K] ** power
    expected *= np.sign((found * expected).sum(axis=0))
    np.testing.assert_allclose(found, expected, atol=1e-3 * abs(expected).max())
    np.testing.assert_allclose(model.singular_values_, s[:K], rtol=1e-4)


def test_pca():
    assert_vectors(PCA(**EXACT), dense_counts(Context.positional(2)), 1)


@pytest.mark.parametrize("n_contexts", [12, 10_000])
def test_hpca(n_contexts):
    N = dense_counts(Context.bag(5, "flat"))[:, :n_contexts]
    roots = np.sqrt(N / N.sum(axis=1, keepdims=True))
    assert_vectors(HPCA(**EXACT, n_contexts=n_contexts), roots - roots.mean(axis=0), 0)


@pytest.mark.parametrize(("exponent", "shift"), [(0.75, 1), (1, 2)])
def test_ppmi_svd(exponent, shift):
    N = dense_counts(Context.bag(5, "flat"))
    chance = N.sum(axis=0) ** exponent / (N.sum(axis=0) ** exponent).sum()
    with np.errstate(divide="ignore"):
        pmi = np.log(N / N.sum(axis=1, keepdims=True)) - np.log(chance)
    model = PPMISVD(**EXACT, context_exponent=exponent, shift=shift)
    assert_vectors(model, np.maximum(pmi - np.log(shift), 0), 0.5)


@pytest.mark.parametrize("route", ["direct", "qr-update"])
@pytest.mark.parametrize(("weighting", "scaled"), [("counts", True), ("pmi", False)])
def test_pwe(route, weighting, scaled):
    X = dense_counts(Context.bag(5, "flat"))
    if weighting == "pmi":
        X = np.log1p(X * X.sum() / np.outer(X.sum(axis=1), X.sum(axis=0)))
    model = PWE(**EXACT, theta=0.4, route=route, weighting=weighting, scaled=scaled)
    assert_vectors(model, X**0.4 - (X**0.4).mean(axis=0), int(scaled))


def test_pwe_trains_with_the_theta_of_most_entropy():
    model = PWE(K).fit(LINES)
    best = model.entries_.curve(np.linspace(0.01, 0.99, 200)).max()
    assert model.entries_.entropy(model.theta_) > best - 0.02
    fixed = PWE(K, theta=model.theta_).fit(LINES)
    np.testing.assert_array_equal(fixed.embeddings_.vectors, model.embeddings_.vectors)


def entries_of(values):
    matrix = sparse.csr_array(np.asarray(values, np.float32).reshape(10, -1))
    return Entries.of(RowBlocks.split(Block.from_scipy(matrix), matrix.shape[1]))


@pytest.mark.parametrize("theta", [0.1, 0.5, 0.9])
def test_entropy_equals_that_of_a_histogram_of_every_entry(theta):
    values = np.random.default_rng(0).zipf(2, 5000).clip(max=2048)
    histogram = np.histogram(stats.zscore(values**theta), np.arange(-100, 100, 0.25))[0]
    assert entries_of(values).entropy(theta) == pytest.approx(stats.entropy(histogram, base=2))


@pytest.mark.parametrize("theta", [0.25, 0.5])
def test_annealing_finds_the_power_that_makes_the_entries_normal(theta):
    normal = stats.norm.ppf(np.linspace(0.0001, 0.9999, 20_000), loc=4)
    path = entries_of(normal ** (1 / theta)).anneal(0)
    assert path[path[:, 1].argmax(), 0] == pytest.approx(theta, abs=0.03)
    assert (np.diff(path[:, 1]) < 0).any()  # it sometimes steps downhill


def test_equal_entries_have_no_entropy():
    assert entries_of([3] * 10).curve([0.2, 0.8]).tolist() == [0, 0]


def test_random_indexing_sums_the_index_vectors_of_the_neighbours():
    embeddings = RandomIndexing(16, min_count=1, random_state=3).fit(LINES).embeddings_
    index = dict(zip(embeddings.words, index_vectors(len(embeddings), 16, 8, 3), strict=True))
    expected = {word: np.zeros(16) for word in index}
    for line in LINES:
        for i, word in enumerate(line):
            expected[word] += sum(index[c] for c in line[max(i - 2, 0) : i] + line[i + 1 : i + 3])
    np.testing.assert_array_equal(embeddings.vectors, list(expected.values()))


def test_index_vectors_are_sparse_balanced_and_distinct():
    index = index_vectors(5000, 200, 8, 0)
    assert ((index == 1).sum(axis=1) == 4).all()
    assert ((index == -1).sum(axis=1) == 4).all()
    assert len(np.unique(index, axis=0)) == 5000


@pytest.mark.parametrize(
    ("model", "name"),
    [
        (PWE(theta=0), "theta"),
        (PWE(route="qr"), "route"),
        (PWE(weighting="log"), "weighting"),
        (PWE(oversampling=-1), "oversampling"),
        (HPCA(n_contexts=0), "n_contexts"),
        (PPMISVD(shift=0), "shift"),
        (PPMISVD(context_exponent=2), "context_exponent"),
        (RandomIndexing(nonzeros=0), "nonzeros"),
    ],
)
def test_bad_parameters(model, name):
    with pytest.raises(InputError, match=f"{name}` must be"):
        model.fit(LINES)
