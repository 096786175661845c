import numpy as np
import pytest
from model2vec import StaticModel

from cca_embed.cli import main
from cca_embed.embeddings import Embeddings
from cca_embed.runtime.errors import InputError
from cca_embed.text import tokenize

PIECES = [
    *["The", "rule", "of", "LAW", "law's", "New", "York", "york.", "city", "new_york", "_new_"],
    *["Café", "cafe\u0301", "ﬁrst", "soft\u00adware", "İstanbul", "IŞIK", "ΟΔΟΣ", "नदी", "河流"],
    *["x²", "３", "re-read", "\u0301a", "😀", "c++", "a\u00a0b", "a\x1fb", "\t", "rule of law"],
    *["Won’t", "they're", "It's", "l'homme", "'tis", "O'Brien’s", "https://t.co/Law", "a@law.org"],
]
RNG = np.random.default_rng(0)
TEXTS = [" ".join(RNG.choice(PIECES, n)) for n in RNG.integers(0, 30, 200)]


@pytest.mark.parametrize(
    "preprocess",
    ["default", "none", ["nfkc", "turkish-lowercase", "keep-alphanumeric"], ["keep-words"]],
    ids=str,
)
@pytest.mark.parametrize("phrases", [[], ["rule of", "rule of law", "New York", "New York city"]])
def test_model2vec_embeds_documents_as_the_model_does(tmp_path, preprocess, phrases):
    texts = [*TEXTS, "the New York city rule of lawyers, unheard of", " ".join(TEXTS)]
    tokens = tokenize([*TEXTS, *phrases], preprocess=preprocess, phrase_list=phrases or None)
    vectors = RNG.standard_normal((len(tokens.words), 8), np.float32)
    embeddings = Embeddings(tokens.words, vectors, preprocess=preprocess, phrases=tokens.phrases)
    embeddings.save(tmp_path / "folder", "model2vec")
    theirs = StaticModel.from_pretrained(tmp_path / "folder").encode(texts)
    np.testing.assert_allclose(theirs, embeddings.embed_documents(texts), atol=1e-5)


@pytest.mark.parametrize("words", [["congress", "law"], ["Congress", "congress"]])
def test_vectors_of_unknown_origin_keep_their_case_if_they_have_any(tmp_path, words):
    Embeddings(words, np.eye(2), preprocess=None).save(tmp_path / "folder", "model2vec")
    assert StaticModel.from_pretrained(tmp_path / "folder").encode("Congress!").tolist() == [1, 0]


def test_preprocessing_that_no_tokenizer_can_follow_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"cannot follow .*lemmatize"):
        Embeddings(["law"], [[1]], preprocess="heavy").save(tmp_path / "folder", "model2vec")
    assert not list(tmp_path.iterdir())


def test_the_command_replaces_only_its_own_files(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    export = ["export", "m.npz", "--format", "model2vec", "-o"]
    for value in (1, 2):
        Embeddings(["law"], [[value]]).save("m.npz")
        assert main([*export, "folder"]) == 0
        assert StaticModel.from_pretrained("folder").encode("law").tolist() == [value]
    (tmp_path / "config.json").write_text("mine")
    assert main([*export, "."]) == main([*export, "m.npz"]) == 1
    assert "config.json" in capsys.readouterr().err
    assert (tmp_path / "config.json").read_text() == "mine"


def test_a_model_of_segmented_words_is_refused(tmp_path):
    embeddings = Embeddings(["北京", "天气", "law"], np.eye(3), preprocess="default")
    with pytest.raises(InputError, match="cannot split Chinese"):
        embeddings.save(tmp_path / "folder", "model2vec")
