import bz2
import gzip
import io
import lzma
import os
import pickle
import struct
import warnings
import zipfile

import numpy as np
import pytest

from cca_embed.embeddings import Embeddings
from cca_embed.embeddings.formats import source
from cca_embed.runtime.errors import InputError, InputWarning

pytestmark = pytest.mark.filterwarnings("error::cca_embed.runtime.errors.InputWarning")

WORDS = ["the", "10\u00a0000", "a\u2009b", "nan", "7"]
VECTORS = np.float32([[0.5, -1, 2], [0.25, 3, 0.001], [4, 5, 6], [0, 0, 1], [-7, 8.5, 9]])
GLOVE = "the 0.5 -1 2\n10\u00a0000 .25 3 1e-3\na\u2009b 4 5 6\nnan 0 0 1\n7 -7 8.5 9\n".encode()
TEXT = b"5 3\n" + GLOVE


def binary(end, words=WORDS, vectors=VECTORS):
    rows = [
        b"%b %b%b" % (w.encode(), v.tobytes(), end) for w, v in zip(words, vectors, strict=True)
    ]
    return b"%d %d\n" % vectors.shape + b"".join(rows)


def zipped(*names, content="x"):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, content)
    return file.getvalue()


@pytest.fixture
def load(tmp_path):
    def load(content):
        (tmp_path / "vectors.txt").write_bytes(content)
        return Embeddings.load(tmp_path / "vectors.txt")

    return load


SAME = {
    "word2vec text": TEXT,
    "glove": GLOVE,
    "binary": binary(b"\n"),
    "binary without line ends": binary(b""),
    "crlf": TEXT.replace(b"\n", b"\r\n"),
    "glove crlf": GLOVE.replace(b"\n", b"\r\n"),
    "cr": TEXT.replace(b"\n", b"\r"),
    "bom": b"\xef\xbb\xbf" + TEXT,
    "glove bom": b"\xef\xbb\xbf" + GLOVE,
    "utf-16": TEXT.decode().encode("utf-16"),
    "tabs": TEXT.replace(b" ", b"\t"),
    "trailing spaces and blank lines": b"\n" + TEXT.replace(b"\n", b" \n\n"),
    "decimal commas": TEXT.replace(b".", b","),
    "gzip": gzip.compress(TEXT),
    "gzip glove": gzip.compress(GLOVE),
    "gzip binary": gzip.compress(binary(b"")),
    "zip": zipped("wiki.vec", content=TEXT),
    "zip from a Mac": zipped("wiki.bin", "__MACOSX/._wiki.bin", content=binary(b"")),
    "bzip2": bz2.compress(TEXT),
    "xz": lzma.compress(binary(b"\n")),
}


@pytest.mark.parametrize("name", SAME)
def test_every_form_gives_the_same_vectors(load, name):
    embeddings = load(SAME[name])
    assert embeddings.words == WORDS
    assert np.array_equal(embeddings.vectors, VECTORS)


@pytest.mark.parametrize("as_binary", [False, True])
def test_gensims_files_across_many_chunks(load, tmp_path, monkeypatch, as_binary):
    monkeypatch.setattr(source, "CHUNK", 1009)
    vectors = np.random.default_rng(0).standard_normal((400, 6), np.float32)
    vectors.view(np.uint8)[::3, :2] = list(b"\n ")  # bytes that also separate things
    words = [f"wörd{i}" for i in range(400)]
    Embeddings(words, vectors).to_gensim().save_word2vec_format(tmp_path / "g", binary=as_binary)
    content = (tmp_path / "g").read_bytes()
    embeddings = load(content)
    assert embeddings.words == words and np.array_equal(embeddings.vectors, vectors)
    with pytest.raises(InputError, match="row 400" if as_binary else "line 401"):
        load(content[:-15])
    if as_binary:  # copied in text mode
        with pytest.raises(InputError, match="damaged"):
            load(content.replace(b"\n", b"\r\n"))


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="needs /dev/fd")  # noqa: PTH112
def test_a_pipe():
    reading, writing = os.pipe()
    os.write(writing, gzip.compress(TEXT))
    os.close(writing)
    try:
        assert Embeddings.load(f"/dev/fd/{reading}").words == WORDS
    finally:
        os.close(reading)


def test_projector_labels_in_several_columns(load, tmp_path):
    (tmp_path / "metadata.tsv").write_text("Count\tWord\n9\tthe\n4\tof\n")
    assert load(b"1.5\t2\n3\t4\n").words == ["the", "of"]
    with pytest.raises(InputError, match=r"3 vectors, but .* 2 words"):
        load(b"1.5\t2\n3\t4\n5\t6\n")


@pytest.mark.parametrize("word", ["United States", "Apollo 11", "Web 2.0", "1 000", ""])
def test_words_with_spaces_and_the_empty_word(load, word):
    warnings.simplefilter("ignore", InputWarning)
    content = f"3 2\n{word} 0.125 -1.500\nriver 0.250 2.000\nbank 1.000 0.500\n".encode()
    embeddings = load(content)
    assert embeddings.words == [word, "river", "bank"]
    assert embeddings[word].tolist() == [0.125, -1.5]


def test_words_in_another_encoding(load, tmp_path, caplog):
    words = [
        "и",
        "что",
        "он",
        "река",
        "город",
        "вода",
        "берег",
        "человек",
        "время",
        "жизнь",
        "дело",
    ]
    with caplog.at_level("INFO", "cca_embed"):
        assert load("".join(f"{w} 0.5 1.5\n" for w in words).encode("cp1251")).words == words
    assert "set `encoding`" in caplog.text
    named = Embeddings.load(tmp_path / "vectors.txt", encoding="cp1252")
    assert named.words[3] == "река".encode("cp1251").decode("cp1252")


WARNED = {
    "line 1: read '. . .' as one word": (GLOVE.replace(b"the", b". . ."), [". . .", *WORDS[1:]]),
    "line 6: the file goes on past the 4 words": (b"4 3\n" + GLOVE, WORDS),
    "row 5: the file goes on": (b"4" + binary(b"")[1:], WORDS),
    "line 6: 'the' is listed again": (GLOVE + b"the 9 9 9\n", WORDS),
    "line 5: the last line has no line end": (GLOVE[:-1], WORDS),
    "line 2: .* is not UTF-8": (TEXT.replace(b"the", b"th\xe9"), ["th\\xe9", *WORDS[1:]]),
}


@pytest.mark.parametrize("message", WARNED)
def test_a_usable_file_with_a_flaw_gets_a_warning(load, message):
    content, words = WARNED[message]
    with pytest.warns(InputWarning, match=message):
        embeddings = load(content)
    assert embeddings.words == words and np.array_equal(embeddings.vectors, VECTORS)


REFUSED = [
    (b"6 3\n" + GLOVE, "line 6: the file ends after 5 of the 6 words"),
    (b"6" + binary(b"\n")[1:], "row 5: the file ends after 5 of the 6"),
    (b"5 4\n" + GLOVE, "line 2: expected a word and 4 numbers, but the count is 3"),
    (b"5 2\n" + GLOVE, "line 2: expected a word and 2 numbers, but the count is 3"),
    (b"5 2" + binary(b"\n")[3:], "header is wrong"),
    (TEXT[:-6], "line 6: expected a word and 3"),
    (GLOVE.replace(b"-1 2", b"-1"), "line 1: expected a word and 3"),
    (GLOVE.replace(b" -1 2", b""), "line 1: expected a word and 3"),
    (binary(b"\n")[:-3], "row 5: .*cut short"),
    (gzip.compress(TEXT)[:-9], "truncated"),
    (bz2.compress(TEXT)[:20] + bytes(60), "damaged"),
    (TEXT.replace(b"4 5", b"4 NaN"), "line 4: .*NaN"),
    (TEXT.replace(b"4 5", b"4 1e60"), "line 4: .*too large"),
    (binary(b"", vectors=np.where(VECTORS == 5, np.float32("nan"), VECTORS)), "row 3: .*NaN"),
    (TEXT.replace(b"-1 2", b"-1 two"), "line 2: 'two' is not a number"),
    (b"1000000000000 3\n" + GLOVE, "line 1: .*1,000,000,000,000 words"),
    (gzip.compress(b"1000000000000 3\n" + GLOVE), "line 1: .*1,000,000,000,000 words"),
    (b"2000000000 3\n" + GLOVE, "line 1: .*bytes can hold"),
    (gzip.compress(b"2000000000 3\n" + GLOVE), "5 of the 2,000,000,000"),
    (b"5 1000000000000\n" + GLOVE, "line 1: .*dimensions"),
    (b"0 3\n", "line 1"),
    (b"1 1\n", "no rows"),
    (b" \n", "is empty"),
    (b"0.5 1.5\n2.5 3.5\n", "numbers but no words"),
    (b"The river rose in 1927\nand fell again.\n", "train a model"),
    (struct.pack("<ii", 793712314, 12) + bytes(99), "a fastText model"),
    *[(pickle.dumps({"a": 1}, protocol), "a pickle") for protocol in range(6)],
    (gzip.compress(pickle.dumps(VECTORS)), "a pickle"),
    (zipped("model/data.pkl"), "a pickle"),
    (zipped("glove.50d.txt", "glove.100d.txt"), "Unpack it"),
    (zipped("arr_0.npy"), "did not write"),
    (b"<!DOCTYPE html>\n<html>", "a web page"),
    (bytes(range(256)), "not a vector file"),
]


@pytest.mark.parametrize(("content", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_a_bad_file_is_refused_with_its_name_and_the_cause(load, content, message):
    with pytest.raises(InputError, match=rf"vectors\.txt.*{message}"):
        load(content)


def test_a_missing_file_and_a_folder(tmp_path):
    for path in (tmp_path / "none.vec", tmp_path):
        with pytest.raises(InputError, match="Cannot read"):
            Embeddings.load(path)


def test_random_damage_never_escapes_as_another_exception(load):
    warnings.simplefilter("ignore", InputWarning)
    rng, refused = np.random.default_rng(0), 0
    for content in SAME.values():
        for _ in range(10):
            at = rng.integers(len(content))
            try:
                loaded = load(content[:at] + rng.bytes(1) + content[at + rng.integers(9) :])
                assert np.isfinite(loaded.vectors).all()
            except InputError:
                refused += 1
    assert refused > 50


def test_damage_in_a_later_bzip2_stream_is_not_taken_for_the_end(tmp_path):
    first, second = bz2.compress(b"a 0.5 1.5\n"), bz2.compress(b"b 2.5 3.5\n")
    (tmp_path / "v").write_bytes(first + second)
    assert Embeddings.load(tmp_path / "v").words == ["a", "b"]
    (tmp_path / "v").write_bytes(first + b"X" + second[1:])
    with pytest.raises(InputError, match="damaged"):
        Embeddings.load(tmp_path / "v")
