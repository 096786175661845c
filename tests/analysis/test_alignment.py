import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes
from scipy.stats import ortho_group

from cca_embed import Embeddings, InputError, InputWarning, SmoothedCCA
from cca_embed.analysis import align
from cca_embed.analysis.alignment import maps
from cca_embed.embeddings.cosine import unit
from cca_embed.linalg import CCA
from cca_embed.runtime.threads import use_threads

N, K = 400, 12
OURS, THEIRS = ([f"{prefix}{i}" for i in range(N)] for prefix in ("en", "de"))
PAIRS = list(zip(OURS, THEIRS, strict=True))


def two_views(noise, names=THEIRS, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(N, K)) + 0.3
    Y = (X + noise * rng.normal(size=X.shape)) @ ortho_group.rvs(K, random_state=seed)
    return Embeddings(OURS, X), Embeddings(names, Y)


def test_the_maps_agree_with_scipy_and_with_the_general_cca():
    x, y = (maps.standardised(e.vectors)[0].astype(float) for e in two_views(0.7))
    np.testing.assert_allclose(maps.procrustes(x, y)[0], orthogonal_procrustes(x, y)[0], atol=1e-9)
    cca = CCA(K, ridge=maps.RIDGE / K, center=False).fit(x, y)
    A, B = maps.canonical(x, y)
    expected = cca.x_weights_ * cca.correlations_**2 @ cca.y_weights_.T
    np.testing.assert_allclose(A @ B.T, expected, atol=1e-8)


def test_mutual_neighbours_and_ranks_follow_their_dense_definitions():
    rng = np.random.default_rng(1)
    X, Y = rng.normal(size=(600, 5)), rng.normal(size=(300, 5))
    cosines = unit(X) @ unit(Y).T
    csls = 2 * cosines - np.sort(cosines, 1)[:, -10:].mean(1)[:, None]
    csls -= np.sort(cosines, 0)[-10:].mean(0)
    expected = [[i, j] for i, j in enumerate(csls.argmax(1)) if csls[:, j].argmax() == i]
    assert maps.mutual_neighbours(X, Y).tolist() == expected
    pairs = np.column_stack([np.arange(600), rng.integers(300, size=600)])
    places = (-cosines).argsort(1).argsort(1)[tuple(pairs.T)] + 1
    np.testing.assert_array_equal(maps.ranks(X, Y, pairs), places)


def test_procrustes_undoes_a_rotation_and_leaves_the_target_alone():
    source, target = two_views(0, OURS)
    result = align(source, target, method="procrustes")
    np.testing.assert_allclose(result.source.vectors, target.vectors, atol=1e-4)
    assert result.target is target and not result.target_moved


@pytest.mark.parametrize("move_target", [True, False])
def test_cca_brings_words_outside_the_dictionary_together(move_target):
    source, target = two_views(0.1)
    result = align(source, target, PAIRS[:100], move_target=move_target)
    assert (result.target is target) != move_target
    cosines = (unit(result.source.vectors) * unit(result.target.vectors)).sum(axis=1)
    assert cosines[100:].mean() > 0.97
    assert result.tested_on((a, b.title()) for a, b in PAIRS[100:]).precision() > 0.98
    assert result.translate("en300")[0][0] == "de300"


def test_growing_helps_a_small_dictionary():
    source, target = two_views(0.55)
    plain, grown = (
        align(source, target, PAIRS[:25], grow=grow).tested_on(PAIRS[25:]) for grow in (False, True)
    )
    assert grown.precision() > plain.precision() + 0.05
    assert (plain.n_grown, grown.n_grown > 200) == (0, True)


def test_held_out_pairs_are_unseen_so_unrelated_models_score_at_chance():
    rng = np.random.default_rng(0)
    source, target = (Embeddings(OURS, rng.normal(size=(N, 200))) for _ in range(2))
    with pytest.warns(InputWarning, match="alignment is poor"):
        result = align(source, target)
    assert result.precision() < 0.05
    assert result.tested_on(zip(OURS, OURS, strict=True)).precision() > 0.9


def test_any_translation_counts_and_all_are_held_out_together():
    source, target = two_views(0)
    wrong = [(a, THEIRS[(i + 7) % N]) for i, a in enumerate(OURS[:60])]
    result = align(source, target, PAIRS + wrong)
    doubled = result.frame[result.frame.source.isin(OURS[:60])]
    assert set(doubled.source.value_counts()) == {2}
    assert result.precision() == 1


def test_unseen_words_and_contexts_move_with_the_vectors(zipf_lines, tmp_path):
    model = SmoothedCCA(8, window=2, contextual=True).fit(zipf_lines(1500, 150)).embeddings_
    turned = model.transformed(ortho_group.rvs(8, random_state=0))
    result = align(turned, model)
    result.source.save(tmp_path / "moved.npz")
    moved = Embeddings.load(tmp_path / "moved.npz").lenient()
    np.testing.assert_allclose(moved["w1234"], result.target.lenient()["w1234"], atol=1e-3)
    ours, theirs = (e.embed_tokens("w1 w2 w3")[1] for e in (moved, result.target))
    np.testing.assert_allclose(ours, theirs, atol=1e-3)


def test_dimensions_may_differ():
    source, target = two_views(0)
    narrow = Embeddings(OURS, source.vectors[:, :9])
    assert align(narrow, target, PAIRS).source.dim == 9
    assert align(narrow, target, PAIRS, move_target=False).source.dim == K
    assert align(narrow, target, PAIRS, method="procrustes").precision(10) > 0.9
    with pytest.raises(InputError, match="No rotation takes 12 dimensions into 9"):
        align(source, narrow, method="procrustes")


@pytest.mark.parametrize(
    ("dictionary", "message"),
    [
        (None, "share 0 words.*Give a `dictionary`"),
        (PAIRS[:19], "pairs 19 words.*at least 20"),
        ([(a, "de0") for a in OURS], "pairs 1 words"),
        ([(b, a) for a, b in PAIRS], "columns swapped"),
    ],
)
def test_too_few_pairs_are_refused(dictionary, message):
    with pytest.raises(InputError, match=message):
        align(*two_views(0), dictionary)


def test_the_thread_count_and_the_seed_do_not_change_the_vectors():
    found = []
    for threads in (1, 3):
        with use_threads(threads):
            found.append(align(*two_views(0.3), PAIRS[:99], random_state=threads).source.vectors)
    assert found[0].tobytes() == found[1].tobytes()


def test_words_with_zero_rows_are_not_paired():
    words, vectors = [f"w{i}" for i in range(100)], np.random.default_rng(0).normal(size=(100, 6))
    early, late = vectors.copy(), vectors[:, ::-1].copy()
    early[:20], late[90:] = 0, 0
    result = align(Embeddings(words, early), Embeddings(words, late))
    assert (result.n_pairs, result.precision()) == (70, 1)
