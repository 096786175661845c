"""What every entry of ``METHODS`` must do."""

import json
import pickle
import re
from importlib.util import find_spec

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import cca_embed
from cca_embed import Embeddings, InputError
from cca_embed.cli.options import build_model
from cca_embed.counts import Context, count
from cca_embed.models import METHODS, model_class
from cca_embed.models.base import CountModel
from cca_embed.text import tokenize

GENSIM = ("cbow", "skipgram")
# Defaults suit millions of tokens. These let the iterative models learn from a few thousand.
SMALL_TEXT = {
    "cbow": {"sample": 0},
    "skipgram": {"sample": 0},
    "glove": {"x_max": 10},
}
# Four topics span three dimensions once centred. A random projection needs many more.
PLANTED_DIMENSION = {
    "smoothed-cca": 3,
    "pwe": 3,
    "hpca": 3,
    "sparse-cca": 3,
    "deep-cca": 3,
    "random-indexing": 24,
}
N_TOPICS, TOPIC_WORDS = 4, 8


def planted(n_lines=400, seed=0):
    """Lines that each draw on one topic's words, and the topics. Spelling gives nothing away."""
    random = np.random.default_rng(seed)
    words = np.array([chr(0x561 + i) for i in range(N_TOPICS * TOPIC_WORDS)])
    groups = random.permutation(words).reshape(N_TOPICS, TOPIC_WORDS)
    topics = random.integers(N_TOPICS, size=n_lines)
    return [" ".join(random.choice(groups[t], 10)) for t in topics], topics, groups


LINES, TOPICS, GROUPS = planted()


def make(method, **parameters):
    if method == "deep-cca" and not find_spec("jax"):
        pytest.skip("needs the deep extra")
    settings = {"n_components": N_TOPICS, "n_jobs": 1} | SMALL_TEXT.get(method, {}) | parameters
    return model_class(method)(**settings)


@pytest.fixture(scope="module", params=METHODS)
def method(request):
    return request.param


@pytest.fixture(scope="module")
def fitted(method):
    return make(method).fit(LINES)


def assert_same(first, second):
    assert first.words == second.words
    assert first.vectors.tobytes() == second.vectors.tobytes()


def test_the_class_is_public_and_knows_its_name(method):
    assert getattr(cca_embed, METHODS[method]).method == method
    assert METHODS[method] in cca_embed.__all__


def test_the_result_is_labelled(fitted):
    embeddings, tokens = fitted.embeddings_, tokenize(LINES)
    assert embeddings.words == tokens.words
    assert embeddings.frequencies.tolist() == tokens.frequencies.tolist()
    assert (embeddings.vectors.shape, embeddings.vectors.dtype) == ((32, N_TOPICS), np.float32)
    assert (embeddings.metadata["method"], embeddings.metadata["n_tokens"]) == (fitted.method, 4000)
    assert list(fitted.timings_) == ["scanning", "reduction"]


@pytest.mark.parametrize("seed", [1, 2])
def test_the_planted_topics_are_recovered(method, seed):
    lines, _, groups = planted(seed=seed)
    if method == "glove":  # It ignores pairs that never occur, so the topics must meet a little.
        lines += map(" ".join, np.random.default_rng(seed).choice(groups.ravel(), (60, 10)))
    k = PLANTED_DIMENSION.get(method, N_TOPICS)
    embeddings = make(method, n_components=k, random_state=seed).fit(lines).embeddings_
    cosines = cosine_similarity([embeddings[word] for word in groups.ravel()])
    same = np.kron(np.eye(N_TOPICS), np.ones((TOPIC_WORDS, TOPIC_WORDS))) > 0
    # Every word is nearer to all of its topic than to any other word, by far more than rounding.
    margins = np.where(same, cosines, 1).min(axis=1) - np.where(same, -1, cosines).max(axis=1)
    assert margins.min() > 0.2


def test_a_clone_is_unfitted_and_equal(fitted):
    copy = clone(fitted)
    assert copy.get_params() == fitted.get_params()
    with pytest.raises(NotFittedError):
        copy.transform(LINES)


def test_in_a_pipeline(fitted):
    pipeline = make_pipeline(clone(fitted), StandardScaler(), LogisticRegression())
    assert pipeline.fit(LINES[:300], TOPICS[:300]).score(LINES[300:], TOPICS[300:]) > 0.95


def test_save_load_and_pickle(fitted, tmp_path):
    fitted.embeddings_.save(tmp_path / "model.npz")
    loaded = Embeddings.load(tmp_path / "model.npz")
    assert_same(loaded, fitted.embeddings_)
    assert loaded.metadata == json.loads(json.dumps(fitted.embeddings_.metadata))
    restored = pickle.loads(pickle.dumps(fitted))
    np.testing.assert_array_equal(restored.transform(LINES[:3]), fitted.transform(LINES[:3]))


def test_the_saved_parameters_and_a_scan_repeat_the_fit_at_any_thread_count(method, fitted):
    model = make(method, **fitted.embeddings_.metadata["parameters"])
    model.set_params(n_jobs=1 if method in GENSIM else 3)
    assert_same(model.fit(model.scan(LINES)).embeddings_, fitted.embeddings_)


@pytest.mark.parametrize(
    "name", ["tscca", "pca", "pwe", "hpca", "ppmi-svd", "random-indexing", "glove"]
)
def test_threads_do_not_matter_when_the_work_is_really_split(name):
    ids = np.random.default_rng(0).zipf(1.1, (1500, 20)) % 5000
    lines = ids.astype(str).tolist()
    short = {"epochs": 2} if name == "glove" else {}
    first, second, reseeded = (
        make(name, min_count=1, n_jobs=n, random_state=seed, **short).fit(lines).embeddings_
        for n, seed in [(1, 0), (3, 0), (1, 1)]
    )
    assert len(first) > 4096  # several blocks of rows
    assert_same(first, second)
    assert not np.array_equal(first.vectors, reseeded.vectors)


def test_counts_serve_in_place_of_text_or_are_refused(method, fitted, tmp_path):
    model = make(method)
    if not isinstance(model, CountModel):
        with pytest.raises(InputError, match="needs the text itself"):
            model.fit(count(LINES, Context.positional(2)))
        return
    model.count(LINES[:150]).save(tmp_path / "counts.npz")
    model.fit(tmp_path / "counts.npz").partial_fit(LINES[150:])
    assert_same(model.embeddings_, fitted.embeddings_)


def test_the_vocabulary_limits(method):
    embeddings = make(method, max_vocab=20).fit([*LINES, "once"]).embeddings_
    assert embeddings.words == tokenize(LINES).words[:20]


@pytest.mark.parametrize(
    "lines",
    [
        ["red rose be red red"],
        ["the cat sat on the mat", "the dog sat on the mat", "alone", "a b", "b a"],
    ],
)
def test_a_tiny_corpus_names_the_largest_dimension_that_works(method, lines):
    model = make(method, n_components=200, min_count=1)
    with pytest.raises(InputError, match=r"`n_components=\d+`") as error:
        model.fit(lines)
    largest = int(re.findall(r"n_components=(\d+)", str(error.value))[0])
    vectors = model.set_params(n_components=largest).fit(lines).embeddings_.vectors
    assert vectors.shape[1] == largest <= len(vectors)
    assert np.isfinite(vectors).all()
    assert vectors.any(axis=0).all()
    with pytest.raises(InputError, match=f"`n_components={largest}`"):
        model.set_params(n_components=largest + 1).fit(lines)


def test_a_dimension_that_nobody_chose_shrinks_to_the_text(method, caplog):
    model, usual = make(method, max_vocab=12), model_class(method)().n_components
    with pytest.raises(InputError, match=r"at most \d+ dimensions") as error:
        clone(model).set_params(n_components=int(usual)).fit(LINES[:100])
    with caplog.at_level("INFO", "cca_embed"):
        found = clone(model.set_params(n_components=usual)).fit(LINES[:100]).embeddings_
    assert 1 <= found.dim <= int(re.search(r"at most (\d+)", str(error.value))[1]) <= 12
    assert found.metadata["parameters"]["n_components"] == found.dim
    assert np.isfinite(found.vectors).all()
    assert f"only {found.dim} dimensions" in caplog.text


def test_words_that_never_meet_are_refused(method):
    with pytest.raises(InputError, match="share a line"):
        make(method, n_components=1).fit(["one", "two", "three"] * 5)


@pytest.mark.parametrize("name", ["n_components", "window", "min_count", "random_state"])
def test_bad_values_are_refused_before_the_text_is_read(method, name):
    with pytest.raises(InputError, match=f"`{name}` must be"):
        make(method, **{name: -1}).fit("no such file")


def test_unknown_parameters_are_refused(method):
    with pytest.raises(InputError, match="has no parameter 'colour'"):
        make(method).set_params(colour=1)
    with pytest.raises(InputError, match=f"does not apply to --method {method}"):
        build_model(method, ["colour=1"], {})


@pytest.mark.parametrize(
    ("name", "option"),
    [
        *((name, "subwords") for name in METHODS if name != "smoothed-cca"),
        *(
            (name, option)
            for name in ("random-indexing", "glove", *GENSIM)
            for option in ("oversampling", "power_iterations")
        ),
    ],
)
def test_options_that_do_not_apply_are_refused(name, option):
    with pytest.raises(InputError, match=f"does not apply to --method {name}"):
        build_model(name, [], {option: 0})
