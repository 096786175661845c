import logging
import os
import sys
import zipfile

import numpy as np
import pytest

from cca_embed import Embeddings
from cca_embed.reading.files import find_files
from cca_embed.reading.formats import read_documents
from cca_embed.reading.inputs_read import read_as_text
from cca_embed.reading.ranges import list_parts
from cca_embed.runtime.errors import InputError, InputWarning

pytestmark = pytest.mark.filterwarnings("error::cca_embed.runtime.errors.InputWarning")

RUSSIAN = "съешь ещё этих мягких французских булок"


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)


def places(parts):
    return [(fields["file"], fields["folder"]) for _, fields in read_documents(parts)]


def test_a_metadata_table_and_an_odd_encoding(documents, tmp_path, caplog):
    table = b"file,author,year\na.txt,Chekhov,1890\n"
    write(tmp_path, {"a.txt": RUSSIAN.encode(), "b.txt": RUSSIAN.encode("cp1251"), "i.csv": table})
    with (
        caplog.at_level(logging.INFO),
        pytest.warns(InputWarning, match=r"Skipped .*i\.csv: .*'file', 'author', 'year'"),
    ):
        assert documents(".") == [([RUSSIAN], {})] * 2
    assert "b.txt as cp1251" in caplog.text
    assert "a.txt" not in caplog.text


def test_a_folder_of_nothing_but_such_tables_is_an_error(documents, tmp_path):
    write(tmp_path, {"a.csv": b"id,body\n1,words\n", "README.md": b"About the data"})
    with pytest.raises(InputError, match=r"`text_field`.*'id', 'body'"):
        documents(".")
    with pytest.warns(InputWarning, match="Skipped"):  # another worker may have found text
        assert places(list_parts(tmp_path)) == []


def test_a_readme_among_plain_texts_is_text_unless_it_is_a_data_card(documents, tmp_path):
    write(tmp_path, {"README.md": b"about", "train.txt": b"words"})
    assert documents(".") == [(["about"], {}), (["words"], {})]
    write(tmp_path, {"README.md": b"---\nlicense: mit\n---\nabout"})
    with pytest.warns(InputWarning, match="describes a data set"):
        assert documents(".") == [(["words"], {})]


def test_file_and_folder_tell_documents_apart(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, dict.fromkeys(["c/new/a.txt", "c/old/a.txt", "c/top.txt"], b"some\nwords\n"))
    below = [("new/a.txt", "new"), ("old/a.txt", "old"), ("top.txt", "c")]
    for name in ("c", "./c/", "c/**/*.txt", f"file://{tmp_path}/c"):
        assert places(find_files(name)) == below
    assert places(list_parts(*find_files("c"))) == below
    names = ["c/new/a.txt", "c/old/a.txt", "c/top.txt"]
    named = [("new/a.txt", "new"), ("old/a.txt", "old"), ("top.txt", "c")]
    assert places(find_files(*names)) == named
    ranges = list_parts(*names, part_bytes=5)
    assert [places([part])[0] for part in ranges] == [place for place in named for _ in "12"]


def test_folders_of_one_name_are_kept_apart(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, dict.fromkeys(["old/data/a", "new/data/b"], b"words"))
    assert places(find_files("old", "new")) == [("data/a", "old/data"), ("data/b", "new/data")]
    for year in ("1990", "2000"):
        with zipfile.ZipFile(f"old/{year}.zip", "w") as archive:
            archive.writestr("a", "words")
    assert places(find_files("old"))[:2] == [("1990/a", "1990"), ("2000/a", "2000")]


def test_no_absolute_path_becomes_a_field(tmp_path):
    write(tmp_path, dict.fromkeys(["A/data/a.txt", "B/data/a.txt"], b"words"))
    expected = [("A/data/a.txt", "A/data"), ("B/data/a.txt", "B/data")]
    for prefix in ("", "file://"):
        assert places(find_files(*(f"{prefix}{tmp_path}/{n}/data" for n in "AB"))) == expected


def test_the_bookkeeping_of_a_parquet_folder_is_left_out(tmp_path):
    kept = ["year=1/a.parquet", "year=2/a_b.parquet"]
    write(tmp_path, dict.fromkeys([*kept, "_metadata", "_temporary/0/a.parquet"], b"PAR1"))
    assert [part.file for part in find_files(tmp_path)] == kept


def test_a_file_named_twice_gets_a_warning(tmp_path):
    write(tmp_path, {"c/a.txt": b"words"})
    os.link(file := tmp_path / "c/a.txt", tmp_path / "link")
    for again in (file, tmp_path / "c", tmp_path / "link", f"file://{file}"):
        with pytest.warns(InputWarning, match=r"named twice.*counts twice") as caught:
            assert len(places(find_files(file, again))) == 2
        assert "a.txt" in str(caught[0].message)
    with pytest.warns(InputWarning, match="named twice"):
        list_parts(file, file)


def test_a_zip_named_by_a_glob_is_opened_once(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "q.zip", "w") as archive:
        for number in range(20):
            archive.writestr(f"{number}.txt", "words")
    opened, original = [], zipfile.ZipFile
    monkeypatch.setattr(zipfile, "ZipFile", lambda *a, **k: opened.append(a) or original(*a, **k))
    assert len(places(find_files(f"zip://*.txt::{tmp_path}/q.zip"))) == 20
    assert len(opened) == 1


@pytest.mark.parametrize("suffix", [".npz", ".vec", ".txt", ".bin", ".glove", ".tsv"])
@pytest.mark.parametrize("dim", [1, 2, 200])
def test_our_own_output_in_the_folder_is_skipped(documents, tmp_path, suffix, dim):
    vectors = np.random.default_rng(0).normal(size=(4, dim)).astype(np.float32)
    vectors[:3, 0] = [0, 1e-9, -2]
    Embeddings(["the", "1990", "é", "of"], vectors).save(tmp_path / f"out{suffix}")
    outputs = sorted(tmp_path.iterdir())
    write(tmp_path, {"a.txt": b"words"})
    with pytest.warns(InputWarning, match="Skipped .*out"):
        assert documents(".") == [(["words"], {})]
    assert read_as_text([tmp_path], [*outputs, tmp_path / "a.txt"]) == [tmp_path / "a.txt"]
    assert read_as_text(outputs, outputs) == outputs


def test_every_way_to_name_an_input_is_seen(tmp_path, monkeypatch):
    write(tmp_path, {"d/news_metadata.tsv": b"text\nwords\n", "other": b"words"})
    file, absent = tmp_path / "d/news_metadata.tsv", tmp_path / "d/news.tsv"
    (tmp_path / "link").symlink_to(file)
    names = [file, file.parent, f"{tmp_path}/*/*.tsv", f"file://{file}", f"file://{file.parent}"]
    with file.open() as redirected:
        monkeypatch.setattr(sys, "stdin", redirected)
        for name in [*names, tmp_path / "link", f"zip://*::{file}", "-"]:
            assert read_as_text([name], [tmp_path / "other", file, absent]) == [file]
    assert read_as_text([tmp_path / "missing", "memory://nowhere"], [file]) == []
