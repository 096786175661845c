import numpy as np
import pytest
from scipy.linalg import fractional_matrix_power
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from cca_embed import Embeddings, SmoothedCCA
from cca_embed.counts import lexical_matrices
from cca_embed.datasets import sample_corpus
from cca_embed.embeddings.subwords import Subwords
from cca_embed.evaluation import similarity
from cca_embed.models.default.spelling import add_subword_vectors
from tests.release.record import varied_text


def grams(word):
    marked = f"<{word}>"
    return {marked[i : i + n] for n in range(3, 7) for i in range(len(marked) - n + 1)}


def spelled(word, words, frequencies, units, prior=5, stem_weight=1):
    """s(w), from its definition."""
    total = np.zeros(units.shape[1])
    for gram in grams(word):
        others = [i for i, other in enumerate(words) if other != word and gram in grams(other)]
        weights = np.log1p(frequencies[others])
        gain = stem_weight if gram[0] == "<" else 1
        total += gain * weights @ units[others] / (weights.sum() + prior)
    return total / np.sqrt(len(grams(word)))


@pytest.mark.parametrize("seed", range(5))
def test_both_subword_routes_match_the_definition(seed):
    rng = np.random.default_rng(seed)
    made = ("".join(rng.choice([*"abя<😀"], rng.integers(1, 9))) for _ in range(70))
    *words, unseen = dict.fromkeys(made)
    frequencies = rng.integers(1, 99, len(words))
    units = rng.normal(size=(len(words), 3 + 20 * seed)).astype(np.float32)
    settings = {"prior": 1 + seed, "stem_weight": 1 + seed % 3}
    subwords, found = Subwords(words, frequencies, units, **settings), np.zeros_like(units)
    add_subword_vectors(subwords, np.ones(len(words)), found)
    expected = [spelled(word, words, frequencies, units, **settings) for word in words]
    np.testing.assert_allclose(found, expected, atol=1e-5)
    for word in (unseen, words[0] + words[1]):
        expected = spelled(word, words, frequencies, units, **settings)
        np.testing.assert_allclose(subwords.vector(word), expected, atol=1e-5)
        np.testing.assert_allclose(subwords.vectors([word] * 200)[0], expected, atol=1e-5)
    assert subwords.vector("xyz") is None


def test_vectors_match_the_dense_recipe(zipf_lines):
    lines = zipf_lines(500, 60)
    words, W, _, _, C = lexical_matrices(lines, 20, alphabetical=False)
    at, f = np.split((W.T @ C).toarray(), 40, axis=1), W.sum(axis=0)
    bag = sum(block / (i % 20 + 1) for i, block in enumerate(at))

    def whitened(N, smoothing):
        rows, columns = (g * N.sum() / g.sum() for g in (f, f**smoothing))
        return np.sqrt(N) / np.outer(rows, columns) ** 0.25

    omega = np.hstack([whitened(bag, 1), *(0.5 * whitened(at[i], 0.6) for i in (0, 20))])
    U, s, _ = np.linalg.svd(omega)
    u, a = normalize(U[:, 1:9] * s[1:9] ** 0.3), np.log1p(f)
    rarity = (50 / (50 + f[:, None])) ** 0.25

    def fitted(target, X):
        ridge = Ridge(0.01 * np.mean(a @ X**2), fit_intercept=False)
        return ridge.fit(X, target, sample_weight=a)

    centred = (u - np.average(u, axis=0, weights=np.sqrt(f))) * f[:, None] ** 0.1
    features = np.hstack([normalize(part @ centred) for part in np.split(omega, 3, axis=1)])
    second = normalize(u + 3 * fitted(u, features).predict(features))
    white = normalize(second @ fractional_matrix_power(second.T * a @ second, -0.35))

    spelling = np.array([spelled(word, words, f, white, 2, 2) for word in words])
    p = fitted(white, spelling).predict(spelling)
    trust = np.clip(np.sum(normalize(p) * white, axis=1, keepdims=True) / 0.2, 0, 1)
    shortened = normalize(p) * np.linalg.norm(p, axis=1, keepdims=True) ** 0.5
    checked = white + 1.25 * 0.85 * rarity * trust * shortened
    assert trust.min() == 0 and trust.max() == 1

    flattened = u * (s[1:9] / np.median(s[1:9])) ** -0.25
    unchecked = u + 0.85 * rarity * np.array([spelled(w, words, f, flattened) for w in words])

    for settings, expected in [
        ({"subwords": False, "context_weight": 0, "whitening": 0}, u),
        ({"subwords": False, "whitening": 0}, second),
        ({"subwords": False}, white),
        ({}, checked),
        ({"context_weight": 0, "whitening": 0, "subword_check": False}, unchecked),
    ]:
        found = SmoothedCCA(8, min_count=1, **settings).fit(lines).embeddings_.vectors
        np.testing.assert_allclose(found @ found.T, expected @ expected.T, atol=0.01)


def test_a_warm_up_converges_to_the_same_values_and_brings_seeds_together():
    counts = SmoothedCCA().scan(sample_corpus())

    def fit(**settings):
        return SmoothedCCA(20, oversampling=20, subwords=False, **settings).fit(counts)

    def gap(**settings):
        a, b = (fit(**settings, random_state=s).embeddings_.vectors[:500] for s in (0, 1))
        return np.abs(a @ a.T - b @ b.T).mean()

    warm, cold = (fit(warm_up=w, power_iterations=20).singular_values_ for w in (True, False))
    np.testing.assert_allclose(warm, cold, rtol=2e-3)
    assert gap() < gap(warm_up=False) / 2


def test_words_with_no_path_to_the_common_ones_get_vectors():
    island = ["zig zag zog"] * 3
    found = SmoothedCCA(10, oversampling=5, min_count=1, subwords=False)
    embeddings = found.fit(varied_text() + island).embeddings_
    assert np.linalg.norm(embeddings["zig"]) == pytest.approx(1, abs=1e-4)


def test_a_word_with_no_context_takes_its_spelling():
    lines = varied_text()
    known = lines[0].split()[0]
    counts = SmoothedCCA().scan(lines + [known + "s"] * 5)
    assert not SmoothedCCA(10, subwords=False).fit(counts).embeddings_[known + "s"].any()
    assert SmoothedCCA(10).fit(counts).embeddings_.similarity(known, known + "s") > 0.3


def test_unseen_words_keep_their_vectors_in_a_saved_model(tmp_path):
    embeddings = SmoothedCCA(10).fit(varied_text()).embeddings_
    embeddings.save(tmp_path / "model.npz")
    loaded, word = Embeddings.load(tmp_path / "model.npz"), embeddings.words[0] + "s"
    np.testing.assert_array_equal(loaded.lenient()[word], embeddings.lenient()[word])


def test_real_text_gives_useful_vectors():
    embeddings = SmoothedCCA(100).fit(sample_corpus()).embeddings_
    assert similarity(embeddings, "wordsim353").score > 30
    assert "government" in dict(embeddings.most_similar("goverment", 3))
