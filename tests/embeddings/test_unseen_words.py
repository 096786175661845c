import numpy as np
import pandas as pd
import pytest

from cca_embed.embeddings import Embeddings, UnknownWordError, UnseenWordWarning, documents
from cca_embed.embeddings.contexts import ContextProjections
from cca_embed.embeddings.subwords import TOGETHER_FROM, Subwords

pytestmark = pytest.mark.filterwarnings("error::cca_embed.embeddings.UnseenWordWarning")

WORDS = ["security", "peace", "war", "army"]
VECTORS = np.random.default_rng(0).standard_normal((4, 3), np.float32)
MODEL = Embeddings(
    WORDS,
    VECTORS,
    subwords=Subwords(WORDS, np.arange(4, 0, -1), VECTORS),
    contexts=ContextProjections(VECTORS[None], np.float32([[1, 0, 1]]), np.array([0])),
)
ABOUT_THE_CORPUS = {
    "similarity": lambda e, word, **asked: e.similarity(word, "war", **asked),
    "n_similarity": lambda e, word, **asked: e.n_similarity(["peace"], ["war", word], **asked),
    "most_similar": lambda e, word, **asked: e.most_similar(word, **asked),
    "negative": lambda e, word, **asked: e.most_similar("war", negative=[word], **asked),
    "analogy": lambda e, word, **asked: e.analogy("war", "peace", word, **asked),
    "doesnt_match": lambda e, word, **asked: e.doesnt_match(["war", "peace", word], **asked),
}
RAISING = {"item": lambda e, word: e[word], "items": lambda e, word: e[["war", word]]}
FORGIVING = {
    "get": lambda e, word: e.get(word),
    "documents": lambda e, word: e.embed_documents([f"war {word}", word]),
    "tokens": lambda e, word: e.embed_tokens(f"war {word}\n{word}").vectors,
}


@pytest.mark.parametrize("query", ABOUT_THE_CORPUS.values(), ids=ABOUT_THE_CORPUS)
def test_a_query_about_the_corpus_refuses_a_word_that_it_lacks(query):
    with pytest.raises(UnknownWordError, match=r"Near spellings: 'security'\. `from_spelling"):
        query(MODEL, "securty")
    spelled = Embeddings([*WORDS, "securty"], [*VECTORS, MODEL.lenient()["securty"]])
    asked = query(MODEL, "securty", from_spelling=True)
    assert asked == query(MODEL.lenient(), "securty")
    assert np.ravel(asked)[0] == np.ravel(query(spelled, "securty"))[0]


@pytest.mark.parametrize("query", ABOUT_THE_CORPUS.values(), ids=ABOUT_THE_CORPUS)
def test_a_zero_row_is_a_missing_word(query):
    padded = Embeddings(["absent", *WORDS], np.vstack([np.zeros(3, "f4"), VECTORS]))
    with pytest.raises(UnknownWordError, match="all zeros"):
        query(padded, "absent")
    assert "absent" not in padded and "absent" not in str(query(padded, "army"))
    assert np.array_equal(padded.embed_documents(["war absent"])[0], padded["war"])


def test_zero_rows_of_another_tools_file_are_left_out(tmp_path):
    (tmp_path / "v.vec").write_text("3 2\nwar 1.0 0.5\nabsent 0.0 0.0\npeace 0.0 1.0\n")
    assert Embeddings.load(tmp_path / "v.vec").words == ["war", "peace"]


@pytest.mark.parametrize("name", RAISING | FORGIVING)
def test_building_a_vector_warns_once_at_the_callers_line(name):
    query = (RAISING | FORGIVING)[name]
    with pytest.warns(UnseenWordWarning, match=r"vocabulary: 'cybersecurity'\. ") as caught:
        query(MODEL, "cybersecurity")
    assert [warning.filename for warning in caught] == [__file__]
    query(MODEL, "security")
    query(MODEL.lenient(), "cybersecurity")


@pytest.mark.parametrize("name", RAISING)
def test_the_strict_view_raises(name):
    with pytest.raises(UnknownWordError, match="cybersecurity"):
        RAISING[name](MODEL.strict().transformed(np.eye(3)), "cybersecurity")


@pytest.mark.parametrize("name", FORGIVING)
def test_elsewhere_the_strict_view_is_a_model_without_subwords(name):
    models = MODEL.strict(), MODEL.replace(subwords=None)
    assert np.array_equal(*(FORGIVING[name](model, "cybersecurity") for model in models))


@pytest.mark.parametrize("sizes", [(3, 6), (2, 2), (5, 9)])
def test_many_words_at_once_get_the_vectors_that_each_gets_alone(sizes):
    rng = np.random.default_rng(1)
    spelled = ["".join(rng.choice(list("abcé河😀"), n)) for n in rng.integers(1, 12, 800)]
    known = list(dict.fromkeys(spelled[:400]))
    asked = [*spelled[400:], "", "zzz", "a" * 500, "\ud800ab"]
    units = rng.standard_normal((len(known), 5), np.float32)
    frequencies = rng.integers(1, 99, len(known))
    subwords = Subwords(known, frequencies, units, shortest=sizes[0], longest=sizes[1])
    alone = [np.zeros(5) if (v := subwords.vector(word)) is None else v for word in asked]
    assert len(asked) >= TOGETHER_FROM
    assert subwords.vectors(asked) == pytest.approx(np.array(alone), abs=1e-6)
    assert not subwords.vectors(["zzz"] * TOGETHER_FROM).any()


def test_batches_do_not_change_documents(monkeypatch):
    texts = ["war warp peace", "", "army armed armed qqq", "peace", "war war", "secure"]
    whole = MODEL.lenient().embed_documents(texts)
    monkeypatch.setattr(documents, "TOKENS_IN_A_BATCH", 4)
    monkeypatch.setattr(documents, "DOCUMENTS_IN_A_BATCH", 2)
    assert MODEL.lenient().embed_documents(iter(texts)) == pytest.approx(whole)


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_a_missing_document_is_a_row_of_zeros(dtype):
    column = pd.Series([None, "war", np.nan, pd.NA], dtype=dtype)
    assert np.array_equal(MODEL.embed_documents(column), np.outer([0, 1, 0, 0], MODEL["war"]))
