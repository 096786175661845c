import numpy as np
import pytest

from cca_embed.embeddings import Embeddings
from cca_embed.embeddings.keyed_vectors import COUNTERPARTS

RNG = np.random.default_rng(0)
WORDS = [f"w{i}" for i in range(300)]
VECTORS = np.float32(RNG.normal(size=(300, 12)) * RNG.uniform(0.1, 9, (300, 1)))
OURS = Embeddings(WORDS, VECTORS)
THEIRS = OURS.to_gensim()

RANKINGS = {
    "analogy": lambda m: m.most_similar(positive=["w1", "w2"], negative=["w3"], topn=5),
    "by position": lambda m: m.most_similar(["w1", "w2"], ["w3"]),
    "by position, with topn": lambda m: m.most_similar(["w1", "w2"], ["w3"], topn=3),
    "all by position": lambda m: m.most_similar(["w1", "w2"], ["w3"], 3, 5, 90, None),
    "two words": lambda m: m.most_similar("w1", "w3"),
    "no negative": lambda m: m.most_similar("w1", None, 4),
    "empty negative": lambda m: m.most_similar(["w1"], [], 4),
    "negative vector": lambda m: m.most_similar(m["w1"], m["w3"]),
    "matrix": lambda m: m.most_similar(m[["w1", "w2"]], m[["w3", "w4"]]),
    "rows": lambda m: m.most_similar([1, 2], [3]),
    "one row": lambda m: m.most_similar(7),
    "weighted negative": lambda m: m.most_similar(["w1"], [("w2", 0.5)]),
    "clipped": lambda m: m.most_similar("w1", clip_start=100, clip_end=120),
    "no answers": lambda m: m.most_similar("w1", topn=0),
    "every cosine": lambda m: enumerate(m.most_similar("w1", topn=None, restrict_vocab=40)),
    "one word": lambda m: m.most_similar(positive="w1", topn=30),
    "negative only": lambda m: m.most_similar(negative="w1"),
    "weights": lambda m: m.most_similar([("w1", 2.0), ("w2", -0.5), "w3"]),
    "a vector": lambda m: m.most_similar([m["w1"] - m["w2"]]),
    "a vector and a word": lambda m: m.most_similar(positive=[m["w1"], "w2"]),
    "restricted": lambda m: m.most_similar("w200", topn=3, restrict_vocab=50),
}


@pytest.mark.parametrize("name", RANKINGS)
def test_rankings_agree_with_gensim(name):
    ours, theirs = (dict(RANKINGS[name](model)) for model in (OURS, THEIRS))
    assert list(ours) == list(theirs) and ours == pytest.approx(theirs, abs=1e-5)


def test_lists_of_words_agree_with_gensim():
    for words in RNG.choice(WORDS, (30, 5)).tolist():
        assert OURS.doesnt_match(words) == THEIRS.doesnt_match(words)
        assert np.array_equal(OURS[words], THEIRS[words])
        sides = words[:2], words[2:]
        assert OURS.n_similarity(*sides) == pytest.approx(THEIRS.n_similarity(*sides), abs=1e-5)


def test_the_vocabulary_is_in_the_order_of_the_rows():
    for model in (OURS, THEIRS):
        assert list(model.key_to_index.items()) == [(word, i) for i, word in enumerate(WORDS)]
        assert (model.index_to_key, model.vector_size) == (WORDS, 12)
    frame = OURS.to_frame()
    assert frame.index.tolist() == WORDS and np.array_equal(frame, VECTORS)
    assert not np.shares_memory(frame.to_numpy(), VECTORS)


def test_gensims_other_methods_point_the_way():
    public = {name for name in vars(type(THEIRS)) if not name.startswith("_")}
    for name in public - set(dir(OURS)) | set(COUNTERPARTS):
        with pytest.raises(AttributeError, match=r"to_gensim\(\)"):
            getattr(OURS, name)
    with pytest.raises(AttributeError, match=r"no attribute 'wordz'$"):
        _ = OURS.wordz
