import pickle
import unicodedata

import numpy as np
import pytest

from cca_embed.embeddings import Embeddings, UnknownWordError
from cca_embed.embeddings.subwords import Subwords
from cca_embed.runtime.errors import InputError

WORDS = ["river", "stream", "café", "bank", "alone"]
VECTORS = np.array([[1, 0], [4, 3], [-1, 0], [0, 2], [0, 0]], np.float32)


def small(preprocess="default", subwords=False):
    frequencies = np.array([9, 7, 5, 3, 1])
    parts = Subwords(WORDS, frequencies, VECTORS) if subwords else None
    return Embeddings(
        WORDS, VECTORS, frequencies=frequencies, preprocess=preprocess, subwords=parts
    )


def test_vectors_are_shared_but_a_look_up_cannot_change_them():
    embeddings = small()
    assert embeddings.vectors is VECTORS
    embeddings["river"][:] = 7
    assert embeddings["river"].tolist() == [1, 0]
    assert (len(embeddings), embeddings.dim, list(embeddings)) == (5, 2, WORDS)


def test_neighbours_match_gensim():
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(300, 12)) * rng.uniform(0.1, 9, (300, 1))
    embeddings = Embeddings([f"w{i}" for i in range(300)], vectors, frequencies=range(300, 0, -1))
    keyed = embeddings.to_gensim()
    for word in ("w0", "w17", "w299"):
        ours, theirs = embeddings.most_similar(word, 7), keyed.most_similar(word, topn=7)
        assert [word for word, _ in ours] == [word for word, _ in theirs]
        assert dict(ours) == pytest.approx(dict(theirs), abs=1e-5)
    assert embeddings.similarity("w1", "w2") == pytest.approx(keyed.similarity("w1", "w2"), 1e-4)
    assert keyed.get_vecattr("w1", "count") == 299


def test_a_zero_row_is_no_neighbour():
    assert small().most_similar("river", 99) == [
        ("stream", pytest.approx(0.8)),
        ("bank", 0),
        ("café", -1),
    ]
    assert small().most_similar([0, 5], 1) == [("bank", 1)]


@pytest.mark.parametrize("preprocess", ["default", None])
@pytest.mark.parametrize("query", ["CAFÉ", unicodedata.normalize("NFD", "Café"), " café!"])
def test_a_query_goes_through_the_preprocessing(preprocess, query):
    assert small(preprocess).index(query) == 2
    assert "café" not in dict(small(preprocess).most_similar(query))


def test_letter_case_counts_where_the_model_kept_it():
    assert Embeddings(["us", "US"], np.eye(2), preprocess=None).index("US") == 1
    with pytest.raises(UnknownWordError, match="Near spellings: 'river'"):
        small("none")["RIVER"]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("rivver", "^'rivver' is not in the vocabulary. Near spellings: 'river'"),
        ("cafe", "'café'"),
        ("xylophone", "no word is spelled like it"),
        ("river bank", "reads it as 2 words"),
        ("?!", "leaves nothing"),
    ],
)
def test_an_unknown_word_is_explained(query, message):
    assert query not in small() and small().get(query) is None
    with pytest.raises(KeyError, match=message):
        small().most_similar(query)


def test_an_unseen_word_gets_its_subwords_vector():
    embeddings = small(subwords=True).lenient()
    assert "Rivers" not in embeddings
    assert np.array_equal(embeddings["Rivers"], embeddings.subwords.vector("rivers"))
    assert embeddings.most_similar("Rivers", 1) == [("river", pytest.approx(1))]
    assert embeddings.analogy("stream", "bank", "rivers", 1) == [
        ("river", pytest.approx(0.2 / 0.2**0.5))
    ]
    with pytest.raises(UnknownWordError):
        embeddings["qqq"]


def test_a_document_is_the_mean_of_its_words():
    documents = iter(["River, river; BANK qqq", ["Stream", "qqq", "bank"], "", "qqq"])
    assert small().embed_documents(documents) == pytest.approx(
        np.array([[2 / 3, 2 / 3], [2, 2.5], [0, 0], [0, 0]])
    )
    embeddings = small(subwords=True).lenient()
    expected = (2 * embeddings["rivers"] + embeddings["bank"]) / 3
    assert embeddings.embed_documents(["rivers bank rivers"])[0] == pytest.approx(expected)
    assert embeddings.embed_documents([]).shape == (0, 2)


def test_tokens_that_preprocessing_splits_count_as_they_did_in_training():
    as_tokens, as_text = small().embed_documents([["river-bank", "Stream"], "river bank stream"])
    assert as_tokens == pytest.approx(as_text)


def test_a_used_object_survives_pickling_as_joblib_needs():
    embeddings = small(subwords=True).lenient()
    before = embeddings.most_similar("Rivers")
    assert pickle.loads(pickle.dumps(embeddings)).most_similar("Rivers") == before


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Embeddings(["a"], np.eye(2)), "one row for each word"),
        (lambda: Embeddings([1, 2], np.eye(2)), "not strings"),
        (lambda: Embeddings(["a", "b"], [[1], [np.nan]]), "'b' holds NaN"),
        (lambda: Embeddings(["a"], [[1]], frequencies=[1, 2]), "one for each word"),
        (lambda: small().most_similar("river", 0), "at least 1"),
        (lambda: small().most_similar([1.0, 2.0, 3.0]), "2 finite numbers"),
        (lambda: small().most_similar([]), "query is empty"),
        (lambda: small().doesnt_match(["river", "bank"]), "fewer than three"),
        (lambda: Embeddings(["a"], [[1]]).most_similar("a", min_count=2), "without counts"),
        (lambda: small().embed_documents("river"), "in a list"),
        (lambda: small().embed_documents(["river", 1.5]), "Document 2"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(InputError, match=message):
        call()
