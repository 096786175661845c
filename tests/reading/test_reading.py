import bz2
import gzip
import importlib
import io
import logging
import lzma
import os
import pickle
import re
import sys
import threading
import zipfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import fsspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cca_embed.reading import chunks
from cca_embed.reading.files import find_files
from cca_embed.reading.ranges import list_parts
from cca_embed.reading.tables import read_lines
from cca_embed.runtime.errors import InputError, InputWarning
from cca_embed.runtime.progress import report_progress
from cca_embed.text import tokenize

SEEDED = settings.get_profile("text")
LINES = [f"line {number * 7919 % 10007} of text" for number in range(400)]
TEXT = "\n".join(LINES).encode()
zstd = importlib.import_module(
    ("compression" if sys.version_info >= (3, 14) else "backports") + ".zstd"
)
CHECKED = {zstd.CompressionParameter.checksum_flag: 1}
COMPRESSORS = [gzip.compress, bz2.compress, lzma.compress, partial(zstd.compress, options=CHECKED)]
PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256))


def lines(source, **options):
    return [" ".join(line) for line in tokenize(source, **options).lines()]


def written(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def write_zip(file, member="a.txt"):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(member, TEXT)


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_compression_is_told_by_content(read, compress):
    assert read(compress(TEXT), "misnamed.txt") == LINES
    assert read(compress(TEXT[:999]) + compress(TEXT[999:]), "two-streams") == LINES
    assert read(compress(TEXT.decode().encode("utf-16"))) == LINES


def test_zstd_with_a_window_of_2_gb(read):
    frame = b"\x28\xb5\x2f\xfd\0" + bytes([(31 - 10) << 3])  # RFC 8878: no size, window 2**31
    block = (len(TEXT) << 3 | 1).to_bytes(3, "little") + TEXT  # the last block, stored raw
    assert read(frame + block, "RC_2020-01.zst") == LINES


def test_plain_text_with_a_compressed_name(read):
    assert read(TEXT, "unpacked.gz") == LINES


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_broken_archives_are_named(read, compress):
    data = compress(TEXT)
    for end in (12, len(data) // 2, len(data) - 1):
        with pytest.raises(InputError, match=r"cut\.bin is truncated"):
            read(data[:end], "cut.bin")
    with pytest.raises(InputError, match=r"bad\.bin is damaged"):
        read(data[:100] + bytes(20) + data[120:], "bad.bin")


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_damage_to_a_later_stream_is_not_taken_for_the_end(read, compress):
    data = compress(TEXT)
    with pytest.raises(InputError, match=r"bad\.bin is (damaged|truncated)"):
        read(data + data[:100] + bytes(20) + data[120:], "bad.bin")


NOT_TEXT = [
    (b"%PDF-1.7\n1 0 obj\n<< /Type /Catalog >>", "PDF"),
    (PNG, "image"),
    (b'<?xml version="1.0"?>\n<svg width="1"/>', "image"),
    (b"{\\rtf1\\ansi words}", "RTF"),
    *((pickle.dumps(LINES, protocol), "pickle") for protocol in range(6)),
    (pickle.dumps(Path("a"), 0), "pickle"),
    (gzip.compress(gzip.compress(TEXT)), "compressed twice"),
    (gzip.compress(pickle.dumps(LINES)), "pickle"),
    (written(lambda file: np.savez(file, header=[1])), "NumPy archive"),
    (written(lambda file: write_zip(file, "[Content_Types].xml")), "office document"),
    (b"2 3\nthe 0.1 -0.2 3.0e-05\nof 0.5 0.25 1.0\n", "word vectors"),
    (np.random.default_rng(0).bytes(2000), "binary"),
    (np.arange(200, dtype="<i2").tobytes(), "binary"),
]


@pytest.mark.parametrize(("content", "kind"), NOT_TEXT, ids=[kind for _, kind in NOT_TEXT])
def test_files_that_are_not_text(read, content, kind):
    with pytest.raises(InputError, match=f"corpus.txt is not text: .*{kind}"):
        read(content)


@pytest.mark.parametrize(
    "start",
    [
        "BZh is",
        "PK was",
        "[1] A note",
        '{"a": 1} is JSON',
        '["sic"] he said',
        "a\0b",
        "Intro, text, end",
    ],
)
def test_prose_that_starts_like_something_else(read, start):
    assert read(f"{start}\nmore of it\nand more, too", preprocess="none")[0] == start


def test_terminal_colours_are_not_words(read):
    with pytest.raises(InputError, match="colour codes"):
        read("\x1b[1;32mgreen\x1b[0m text")


@pytest.fixture
def folder(tmp_path):
    files = {
        "b.txt": b"bee",
        "Z.txt": b"zed",
        "a/inner.gz": gzip.compress(b"inner"),
        "c.jsonl": b'{"text": "sea"}',
        "empty.txt": b"",
        "logo.png": PNG,
        ".DS_Store": b"hidden",
        ".git/config": b"hidden",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    return tmp_path


@pytest.mark.parametrize("prefix", ["", "file://"])
def test_a_folder_is_read_in_order_and_says_what_it_skipped(folder, caplog, prefix):
    with (
        caplog.at_level(logging.INFO),
        pytest.warns(InputWarning, match="Skipped.*png: it is an image"),
    ):
        assert lines(f"{prefix}{folder}") == ["zed", "inner", "bee", "sea"]
    assert ".DS_Store" in caplog.text


def test_links_and_pipes_in_a_folder_do_not_hang(folder):
    (folder / "a" / "loop").symlink_to(folder / "a")
    (folder / "a" / "broken").symlink_to("nowhere")
    os.mkfifo(folder / "a" / "pipe")
    assert lines(folder / "a") == ["inner"]


def test_many_skipped_files_give_few_warnings(tmp_path):
    for number in range(12):
        (tmp_path / f"{number}.png").write_bytes(PNG)
    with pytest.warns(InputWarning) as caught, pytest.raises(InputError, match="0 words"):
        tokenize(tmp_path)
    assert len(caught) == 5
    assert "7 more files" in str(caught[-1].message)


def test_globs_and_lists_of_files(folder):
    assert lines(f"{folder}/*.txt") == lines(f"file://{folder}/*.txt") == ["zed", "bee"]
    assert lines(f"{folder}/**/*.gz") == ["inner"]
    assert lines([folder / "b.txt", folder / "a"]) == ["bee", "inner"]
    assert lines(find_files(f"file://{folder}/b.txt", folder / "Z.txt")) == ["bee", "zed"]
    (folder / "notes [1].txt").write_text("literal")
    assert lines(folder / "notes [1].txt") == ["literal"]


def test_an_archive_is_read_through_a_url(tmp_path):
    write_zip(tmp_path / "corpus.zip")
    assert lines(f"zip://*.txt::{tmp_path}/corpus.zip") == LINES
    (tmp_path / "broken.zip").write_bytes(TEXT)
    with pytest.raises(InputError, match=r"Cannot read .*broken\.zip"):
        tokenize(f"zip://*.txt::{tmp_path}/broken.zip")


def test_missing_things(tmp_path):
    for name in ("absent.txt", "*.txt"):
        for prefix in ("", "file://"):
            with pytest.raises(InputError, match="no such file"):
                tokenize(f"{prefix}{tmp_path}/{name}")
    with pytest.raises(InputError, match="0 files"):
        tokenize(tmp_path)
    with pytest.raises(InputError, match="Cannot open nonesuch://"):
        tokenize("nonesuch://corpus")


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf", b"\n \n", gzip.compress(b"", mtime=0)])
@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.json"])
def test_empty_files(read, content, name):
    with pytest.raises(InputError, match=f"0 words in .*{name}"):
        read(content, name)


def test_standard_input_and_named_pipes(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(TEXT))))
    assert lines("-") == LINES
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=[TEXT], daemon=True).start()
    assert lines(tmp_path / "pipe") == LINES


@pytest.mark.parametrize("size", range(1, 6))
def test_lines_come_as_written(tmp_path, cut_every, size):
    cut_every(size)
    expected = ["id\ttext", "", "1\té ", "", "", '{"a": "b"}']
    (tmp_path / "a.tsv").write_bytes(gzip.compress("\r\n".join(expected).encode("utf-16")))
    assert list(read_lines(tmp_path / "a.tsv")) == expected


def test_the_limit_on_a_token(read, monkeypatch, cut_every):
    cut_every(30)
    monkeypatch.setattr(chunks, "MAX_RUN_BYTES", 100)
    assert read(f"a {'x' * 100} b") == [f"a {'x' * 100} b"]
    assert read("ab\xa0" * 200) == [" ".join(["ab"] * 200)]
    with pytest.raises(InputError, match="without white space"):
        read(f"a {'x' * 101} b")


def test_progress_counts_the_stored_bytes(read):
    stages = {}

    @contextmanager
    def reporter(stage, total):
        stages[stage] = total, (steps := [])
        yield steps.append

    with report_progress(reporter):
        read(content := gzip.compress(TEXT))
    assert stages["Reading"][0] == sum(stages["Reading"][1]) == len(content)


@SEEDED
@given(
    st.lists(st.sampled_from(["é", "word", " ", "\n", "\r\n", "\r", "BZh", '{"a":'])),
    st.integers(1, 30),
)
def test_parts_hold_the_lines_of_the_whole(tmp_path, pieces, part_bytes):
    path = tmp_path / "corpus"
    path.write_bytes("".join(["\ufefffirst ", *pieces]).encode())
    parts = pickle.loads(pickle.dumps(list_parts(path, part_bytes=part_bytes)))
    assert sum(part.size for part in parts) == path.stat().st_size
    assert [line for part in parts for line in lines(part)] == lines(path)


def test_only_plain_utf8_is_cut_into_ranges(request):
    system, root = fsspec.filesystem("memory"), "memory://parts"
    request.addfinalizer(lambda: system.rm(root, recursive=True))
    whole = {
        "b": gzip.compress(TEXT),
        "c": TEXT.decode().encode("utf-16"),
        "d.csv": b"text\n" + TEXT,
    }
    system.pipe({f"{root}/{name}": data for name, data in ({"a": TEXT} | whole).items()})
    parts = list_parts(root, part_bytes=500)
    assert [part.start for part in parts[-3:]] == [None] * 3
    assert len(parts) > 10
    assert [line for part in parts for line in lines(part)] == LINES * 4
    with pytest.raises(InputError, match="standard input"):
        list_parts("-")


@SEEDED
@given(
    st.lists(st.sampled_from(["word", " ", "\n", "\n\n", "\n \n"])),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.integers(1, 30),
)
def test_parts_end_only_where_the_unit_does(tmp_path, pieces, end, part_bytes):
    def paragraphs(text):
        return [found for block in re.split(f"{end} *{end}", text) if (found := block.split())]

    text = "".join(["first", *pieces]).replace("\n", end)
    (path := tmp_path / "corpus").write_bytes(text.encode())
    parts = list_parts(path, part_bytes=part_bytes, unit="paragraph")
    cut = [text[part.start or 0 :][: part.size] for part in parts]
    assert "".join(cut) == text
    assert [found for piece in cut for found in paragraphs(piece)] == paragraphs(text)
    assert len(list_parts(path, part_bytes=part_bytes, unit="document")) == 1


def test_paragraphs_are_dealt_out(tmp_path):
    (tmp_path / "a").write_bytes(b"one\r\ntwo\r\n\r\n" * 3)
    assert [part.start for part in list_parts(tmp_path, part_bytes=2, unit="paragraph")] == [
        0,
        12,
        24,
    ]
