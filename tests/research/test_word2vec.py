"""The wrappers give gensim the same tokens and settings."""

import os
import sys
import tempfile
from contextlib import contextmanager

import numpy as np
import pytest
from gensim.models import Word2Vec

from cca_embed import CBOW, InputError, SkipGram
from cca_embed.research.baselines import word2vec
from cca_embed.runtime import spill
from cca_embed.runtime.progress import report_progress
from cca_embed.text import tokenize, tokens


@pytest.mark.parametrize(("model", "sg"), [(CBOW, 0), (SkipGram, 1)])
def test_the_vectors_are_gensims(model, sg, tmp_path):
    words = np.repeat(list("abcdefghij"), np.arange(10, 0, -1) * 20)  # no ties, so one order
    lines = np.random.default_rng(0).permutation(words).reshape(-1, 10).tolist()
    path = tmp_path / "text.txt"
    path.write_text("".join(" ".join(line) + "\n" for line in lines))
    shared = {"window": 3, "epochs": 2, "negative": 4, "sample": 0.01}
    ours = model(6, **shared, learning_rate=0.04, random_state=7, n_jobs=1).fit(path).embeddings_
    theirs = Word2Vec(
        corpus_file=str(path), sg=sg, vector_size=6, **shared, alpha=0.04, seed=7, workers=1
    )
    np.testing.assert_allclose(ours.vectors, theirs.wv[ours.words], atol=1e-6)


@pytest.mark.parametrize("sample", [0, 0.03])  # gensim's two routes
def test_the_end_of_a_very_long_line_is_learnt(sample):
    random = np.random.default_rng(0)
    parts = [("abcd", 15_000), ("wx", 2000), ("yz", 2000)]
    line = [word for letters, n in parts for word in random.choice(list(letters), n).tolist()]
    embeddings = CBOW(8, sample=sample, epochs=2, n_jobs=1).fit([line]).embeddings_
    assert np.linalg.norm(embeddings.vectors, axis=1).min() > 1  # they start below 0.36
    assert embeddings.most_similar("z", 1)[0][0] == "y"


def test_lines_are_folded_across_blocks_and_lose_only_rare_words(monkeypatch, tmp_path):
    monkeypatch.setattr(word2vec, "LONGEST_LINE", 3)
    monkeypatch.setattr(tokens, "BLOCK_LENGTH", 4)
    text = tokenize(["a b a rare b a b a a", "b a b"])
    assert word2vec._write_ids(text, ["0", "1"], tmp_path / "ids") == 3
    written = ["".join(line.split()) for line in (tmp_path / "ids").read_text().splitlines()]
    assert list(filter(None, written)) == ["010", "101", "00", "101"]


def test_words_may_hold_spaces():
    lines = [["new york", "is", "large"]] * 5
    assert "new york" in SkipGram(2, preprocess="none").fit(lines).embeddings_.words


@pytest.mark.parametrize("name", ["epochs", "learning_rate", "negative", "sample"])
def test_bad_parameters(name):
    with pytest.raises(InputError, match=f"`{name}` must be"):
        CBOW(**{name: -1}).fit(["a b"])


@pytest.mark.parametrize("nameless", [True, False])
def test_no_file_outlasts_a_killed_run(tmp_path, monkeypatch, nameless):
    if nameless and sys.platform != "linux":
        pytest.skip("needs /proc")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    if not nameless:
        monkeypatch.setattr(spill, "_OPEN_FILES", tmp_path / "absent")
        (abandoned := tmp_path / ".cca-embed.0123abcd.partial").write_text("00 01")
        os.utime(abandoned, (0, 0))
    seen = []

    @contextmanager
    def reporter(stage, total):
        yield lambda amount: stage == "Training" and seen.append(len(list(tmp_path.iterdir())))

    with report_progress(reporter):
        SkipGram(2, min_count=1, epochs=1, n_jobs=1).fit(["red rose be red red"])
    assert (seen, list(tmp_path.iterdir())) == ([0 if nameless else 1], [])


def test_without_gensim_the_error_comes_before_any_reading(monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", None)
    with pytest.raises(InputError, match="needs gensim, which is not installed"):
        SkipGram().fit("no such file")
