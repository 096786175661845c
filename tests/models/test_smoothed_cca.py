import numpy as np
import pytest
from scipy.linalg import fractional_matrix_power, null_space, svdvals
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from cca_embed import Embeddings, SmoothedCCA
from cca_embed.counts import lexical_matrices
from cca_embed.datasets import sample_corpus
from cca_embed.embeddings.space_map import SpaceMap
from cca_embed.embeddings.subwords import Affixes, Subwords
from cca_embed.evaluation import similarity
from cca_embed.linalg import shifted
from cca_embed.models import smoothed_cca
from cca_embed.models.default import roots
from tests.release.record import varied_text


def grams(word):
    marked = f"<{word}>"
    return {marked[i : i + n] for n in range(3, 7) for i in range(len(marked) - n + 1)}


def beginnings(word):
    return {f"<{word}>"[:n] for n in range(3, 11)}


def endings(word):
    return {f"<{word}>"[-n:] for n in range(3, 7)}


def spelled(word, pieces, words, frequencies, units, prior=4, stem_weight=1):
    """The sum over a word's pieces, from its definition."""
    total = np.zeros(units.shape[1])
    for piece in pieces(word):
        others = [i for i, other in enumerate(words) if other != word and piece in pieces(other)]
        weights = np.log1p(frequencies[others])
        gain = stem_weight if piece[0] == "<" else 1
        total += gain * weights @ units[others] / (weights.sum() + prior)
    return total / np.sqrt(len(pieces(word)))


def affix_sums(word, *known):
    return np.hstack([spelled(word, pieces, *known) for pieces in (beginnings, endings)])


def random_vocabulary(seed, letters):
    rng = np.random.default_rng(seed)
    made = ("".join(rng.choice([*letters], rng.integers(1, 11))) for _ in range(70))
    *words, unseen = dict.fromkeys(made)
    units = rng.normal(size=(len(words), 3 + 20 * seed)).astype(np.float32)
    return (words, rng.integers(1, 99, len(words)), units), [unseen, words[0] + words[1]]


@pytest.mark.parametrize("seed", range(3))
def test_the_n_grams_of_stored_models_match_their_definition(seed):
    known, unseen = random_vocabulary(seed, "abя<😀")
    settings = {"prior": 1 + seed, "stem_weight": 1 + seed}
    subwords = Subwords(*known, **settings)
    for word in unseen:
        expected = spelled(word, grams, *known, **settings)
        np.testing.assert_allclose(subwords.vector(word), expected, atol=1e-5)
        np.testing.assert_allclose(subwords.vectors([word] * 200)[0], expected, atol=1e-5)
    assert subwords.vector("xyz") is None


@pytest.mark.parametrize("seed", range(4))
def test_every_route_to_the_affixes_matches_their_definition(seed):
    known, unseen = random_vocabulary(seed, ["aя😀", "a<>"][seed % 2])
    n = 2 * known[2].shape[1]
    unchanged = SpaceMap(np.eye(n), np.zeros(n), normalize=False)
    affixes = Affixes(*known, longest=10, longest_ending=6, prior=4, maps=[unchanged])
    expected = [affix_sums(word, *known) for word in known[0]]
    np.testing.assert_allclose(np.hstack(affixes.sums()), expected, atol=1e-5)
    for word in unseen:
        expected = affix_sums(word, *known)
        np.testing.assert_allclose(affixes.vector(word), expected, atol=1e-5)
        np.testing.assert_allclose(affixes.vectors([word] * 200)[0], expected, atol=1e-5)
    assert affixes.vector("xyz") is None


@pytest.mark.parametrize("full_topics", [0.01, 1.5])
def test_vectors_match_the_dense_recipe(zipf_lines, monkeypatch, full_topics):
    for module in (roots, smoothed_cca):
        monkeypatch.setattr(module, "NEIGHBOR_WORDS", 25)
    monkeypatch.setattr(smoothed_cca, "FULL_TOPICS", full_topics)
    monkeypatch.setattr(smoothed_cca, "LEAST_BALANCE", 0.01)
    monkeypatch.setattr(shifted, "PROBES", 60)  # so that the strengths are exact
    lines = zipf_lines(500, 60)
    words, W, _, _, C = lexical_matrices(lines, 20, alphabetical=False)
    at, f = np.split((W.T @ C).toarray(), 40, axis=1), W.sum(axis=0)
    bag = sum(block * round(32 / np.sqrt(i % 20 + 1)) / 32 for i, block in enumerate(at))
    commonness = f / max(f.sum() / 10_000, f.min())
    damped = (1 + commonness) ** -0.25

    def whitened(N, power, smoothing):
        rows, columns = (g * N.sum() / g.sum() for g in (f, f**smoothing))
        return damped[:, None] * N**power / np.outer(rows, columns) ** 0.25

    kept = np.sqrt(bag) - np.sqrt(np.outer(f, f) * bag.sum()) / f.sum() > 0.3
    assert 0.05 < kept[bag > 0].mean() < 0.95 and kept.diagonal().any()
    np.fill_diagonal(kept, False)
    topics = kept * whitened(bag, 0.4, 1) * damped * commonness**-0.1
    common = np.arange(len(f)) < 25
    positions = [common * whitened(at[i], 0.5, 0.7) / np.sqrt(i % 20 + 1) for i in (0, 1, 20, 21)]
    share = np.divide(*(svdvals(x)[1:].sum() for x in (topics, np.hstack(positions))))
    assert 0.02 < share < 1
    omega = np.hstack([topics, *(0.52 * min(1, share / full_topics) * x for x in positions)])
    U, s = (x[..., :9] for x in np.linalg.svd(omega)[:2])
    u, a = normalize(U * s**0.3 @ null_space([f**0.25 @ U * s**2])), np.log1p(f)

    def fitted(target, X, ridge):
        model = Ridge(ridge * np.mean(a @ X**2), fit_intercept=False)
        return model.fit(X, target, sample_weight=a).coef_.T

    centred = (u - np.average(u, axis=0, weights=np.sqrt(f))) * f[:, None] ** 0.15
    features = np.hstack([normalize(part @ centred) for part in np.split(omega, 5, axis=1)])
    second = normalize(u + 3 * features @ fitted(u, features, 0.1))
    white = normalize(second @ fractional_matrix_power(second.T * a @ second, -0.35))

    sums = np.array([affix_sums(word, words, f, white) for word in words])
    p = sums * np.repeat([2, 1], 8) @ fitted(white, sums, 0.3)
    trust = np.clip(np.sum(normalize(p) * white, axis=1, keepdims=True) / 0.15, 0, 1)
    shortened = normalize(p) * np.linalg.norm(p, axis=1, keepdims=True) ** 0.5
    final = white + 0.9 * (200 / (200 + f[:, None])) ** 0.5 * trust * shortened
    assert trust.min() == 0 and trust.max() == 1

    for settings, expected in [
        ({"subwords": False, "context_weight": 0, "whitening": 0}, u),
        ({"subwords": False, "whitening": 0}, second),
        ({"subwords": False}, white),
        ({}, final),
    ]:
        model = SmoothedCCA(8, min_count=1, preprocess="none", **settings)
        found = model.fit(lines).embeddings_.vectors
        np.testing.assert_allclose(found @ found.T, expected @ expected.T, atol=0.01)


@pytest.mark.parametrize("seed", range(10))
def test_no_separate_topic_is_lost(seed):
    rng = np.random.default_rng(seed)
    topics = rng.permutation([chr(0x561 + i) for i in range(32)]).reshape(4, 8)
    lines = [" ".join(rng.choice(topics[t], 10)) for t in rng.integers(4, size=400)]
    embeddings = SmoothedCCA(10, random_state=seed).fit(lines).embeddings_
    for topic in topics:
        found = [other for word in topic for other, _ in embeddings.most_similar(word, 7)]
        assert np.isin(found, topic).mean() > 0.9


def test_text_and_counts_give_the_same_bytes_when_rare_neighbours_are_left_out(monkeypatch):
    lines = sample_corpus()[:1500]
    every_neighbour = SmoothedCCA(10).fit(lines).n_entries_
    for module in (roots, smoothed_cca):
        monkeypatch.setattr(module, "NEIGHBOR_WORDS", 100)
    model = SmoothedCCA(10, contextual=True).fit(lines)
    assert model.n_entries_ < every_neighbour
    from_counts = SmoothedCCA(10).fit(SmoothedCCA().scan(lines))
    np.testing.assert_array_equal(model.embeddings_.vectors, from_counts.embeddings_.vectors)


def test_words_with_no_path_to_the_common_ones_are_near_each_other():
    island = ["zig zag zog zug", "zag zig zug zog"]
    model = SmoothedCCA(6, oversampling=0, min_count=1, subwords=False)
    embeddings = model.fit([*sample_corpus()[:300], *island]).embeddings_
    assert embeddings.words.index("zig") > 64 * 7
    assert np.linalg.norm(embeddings["zig"]) == pytest.approx(1, abs=1e-4)
    assert embeddings.similarity("zig", "zag") > 0.5


def test_a_word_with_no_context_takes_its_spelling():
    lines = varied_text()
    known = max(lines[0].split(), key=len)
    counts = SmoothedCCA(unit="line").scan(lines + [known + "s"] * 5)
    assert not SmoothedCCA(10, subwords=False).fit(counts).embeddings_[known + "s"].any()
    embeddings = SmoothedCCA(10).fit(counts).embeddings_
    assert np.linalg.norm(embeddings[known + "s"]) > 0.1


def test_unseen_words_keep_their_vectors_in_a_saved_model(tmp_path):
    embeddings = SmoothedCCA(10).fit(varied_text()).embeddings_
    embeddings.save(tmp_path / "model.npz")
    loaded, word = Embeddings.load(tmp_path / "model.npz"), embeddings.words[0] + "s"
    np.testing.assert_array_equal(loaded.lenient()[word], embeddings.lenient()[word])


def test_real_text_gives_useful_vectors_that_hardly_depend_on_the_seed():
    counts = SmoothedCCA().scan(sample_corpus())
    first, second = (SmoothedCCA(100, random_state=s).fit(counts).embeddings_ for s in (0, 1))
    assert similarity(first, "wordsim353").score > 30
    assert "government" in dict(first.most_similar([first.lenient()["goverment"]], topn=3))
    a, b = (normalize(model.vectors[:500]) for model in (first, second))
    assert 0 < np.abs(a @ a.T - b @ b.T).mean() < 0.03
