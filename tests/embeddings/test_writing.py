import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors

from cca_embed.embeddings import Embeddings, check_output
from cca_embed.embeddings.formats import rows
from cca_embed.embeddings.subwords import Subwords
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.threads import use_threads

WORDS = ["2", "</s>", "nan", "1.5", "a\u00a0b", "a\u2009b", "a\u2028b", "नदी", "=A1", "'=A1", '"']
VECTORS = np.random.default_rng(0).standard_normal((len(WORDS), 7), np.float32)
SUFFIXES = [".npz", ".bin", ".vec", ".txt", ".glove", ".tsv"]


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("dim", [1, 7])
def test_round_trip(tmp_path, suffix, dim):
    Embeddings(WORDS, np.asfortranarray(VECTORS[:, :dim])).save(tmp_path / f"v{suffix}")
    loaded = Embeddings.load(tmp_path / f"v{suffix}")
    assert loaded.words == WORDS
    assert np.array_equal(loaded.vectors, VECTORS[:, :dim])


@pytest.mark.parametrize(
    ("suffix", "options"),
    [(".bin", {"binary": True}), (".vec", {}), (".glove", {"no_header": True})],
)
def test_gensim_reads_our_files(tmp_path, suffix, options):
    Embeddings(WORDS, VECTORS).save(tmp_path / f"v{suffix}")
    keyed = KeyedVectors.load_word2vec_format(str(tmp_path / f"v{suffix}"), **options)
    assert keyed.index_to_key == WORDS
    assert np.array_equal(keyed.vectors, VECTORS)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_bytes_ignore_threads_and_blocks(tmp_path, suffix, monkeypatch):
    with use_threads(1):
        Embeddings(WORDS, VECTORS).save(tmp_path / f"a{suffix}")
    monkeypatch.setattr(rows, "NUMBERS_IN_A_BLOCK", 14)
    with use_threads(3):
        Embeddings(WORDS, VECTORS).save(tmp_path / f"b{suffix}")
    assert (tmp_path / f"a{suffix}").read_bytes() == (tmp_path / f"b{suffix}").read_bytes()


def test_text_gives_back_any_float32_exactly(tmp_path):
    numbers = np.random.default_rng(0).integers(2**32, size=20_000, dtype="u4").view("f4")
    vectors = np.where(np.isfinite(numbers), numbers, 1).reshape(-1, 20)
    Embeddings([f"w{i}" for i in range(len(vectors))], vectors).save(tmp_path / "v.vec")
    assert np.array_equal(Embeddings.load(tmp_path / "v.vec").vectors, vectors)


def test_projector_files_are_plain_and_hold_no_formula(tmp_path):
    words = ["new york", "=SUM(A1)", "-1.5", "-", "@home", "-2+3"]
    Embeddings(words, VECTORS[:6]).save(tmp_path / "v.tsv")
    assert np.array_equal(np.loadtxt(tmp_path / "v.tsv", np.float32, delimiter="\t"), VECTORS[:6])
    labels = (tmp_path / "v_metadata.tsv").read_text().splitlines()
    assert labels == ["new york", "'=SUM(A1)", "-1.5", "-", "'@home", "'-2+3"]
    assert Embeddings.load(tmp_path / "v.tsv").words == words


@pytest.mark.parametrize("suffix", [".bin", ".vec", ".glove"])
@pytest.mark.parametrize("word", ["new york", "a\nb", "", "\ud800"])
def test_a_word_that_would_break_the_file_is_named(tmp_path, suffix, word):
    path = tmp_path / f"v{suffix}"
    path.write_text("old")
    embeddings = Embeddings(["a", word], np.eye(2))
    with pytest.raises(InputError) as error:
        embeddings.save(path)
    assert repr(word) in str(error.value)
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]
    embeddings.save(tmp_path / "v.npz")
    assert Embeddings.load(tmp_path / "v.npz").words == ["a", word]


@pytest.mark.parametrize("suffix", [".bin", ".vec", ".tsv"])
def test_a_failure_half_way_leaves_nothing(tmp_path, suffix):
    with pytest.raises(InputError, match="too large for float32"):
        Embeddings(["a", "b"], np.array([[1.0], [1e300]])).save(tmp_path / f"v{suffix}")
    assert not list(tmp_path.iterdir())


def test_check_output(tmp_path):
    assert check_output(tmp_path / "V.BIN") == "word2vec-binary"
    assert check_output(tmp_path / "v.txt", "glove") == "glove"
    (tmp_path / "v_metadata.tsv").mkdir()
    for name, message in [("v.csv", r"\.npz"), ("no/v.npz", "not exist"), ("v.tsv", "a folder")]:
        with pytest.raises(InputError, match=message):
            check_output(tmp_path / name)


def whole_model():
    words, frequencies = ["river", "café", "bank"], np.array([2**40, 7, 5])
    vectors = np.float32([[1, 0], [0.5, -2], [0, 3]])
    return Embeddings(
        words,
        vectors,
        frequencies=frequencies,
        preprocess="default",
        metadata={"method": "smoothed-cca", "parameters": {"window": 10}, "n_tokens": 2**40 + 12},
        subwords=Subwords(words, frequencies, vectors / 4, shortest=4, longest=4, prior=2.0),
        extras={"contexts": np.float32([[1, 2, 3]])},
    )


@pytest.mark.parametrize("written", ["now", "in format version 1"])
def test_npz_keeps_the_whole_model(tmp_path, written):
    """The committed file stands for those that users already have. Never write it again."""
    expected, path = whole_model(), Path(__file__).with_name("model-format-1.npz")
    if written == "now":
        expected.save(path := tmp_path / "m.npz")
    loaded = Embeddings.load(path)
    assert (loaded.words, loaded.metadata) == (expected.words, expected.metadata)
    assert loaded.frequencies.tolist() == [2**40, 7, 5]
    assert loaded["CAFÉ"].tolist() == [0.5, -2]
    assert loaded.extras["contexts"].tolist() == [[1, 2, 3]]
    # Two of the four 4-grams of <banks> are known, both from "bank" alone.
    share = np.log(6) / (np.log(6) + 2)
    assert loaded.lenient()["Banks"] == pytest.approx([0, 2 * share * 0.75 / np.sqrt(4)])


def test_npz_opens_in_plain_numpy_and_a_newer_version_is_refused(tmp_path):
    whole_model().save(tmp_path / "m.npz")
    with np.load(tmp_path / "m.npz") as file:
        arrays = dict(file)
    assert json.loads(arrays["words"].tobytes()) == ["river", "café", "bank"]
    header = json.loads(arrays["header"].tobytes()) | {"format_version": 99}
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    np.savez(tmp_path / "new.npz", **arrays)
    with pytest.raises(InputError, match="format version 99"):
        Embeddings.load(tmp_path / "new.npz")


def test_a_damaged_npz_is_refused(tmp_path):
    whole_model().save(path := tmp_path / "m.npz")
    data = path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        vectors = archive.read("vectors.npy")
    for damaged in (data[:-30], data.replace(vectors, vectors[:-1] + b"\x01")):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match=r"m\.npz is damaged"):
            Embeddings.load(path)
