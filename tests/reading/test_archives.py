import gzip
import io
import logging
import tarfile
import zipfile

import pytest

from cca_embed.reading import archives
from cca_embed.reading.streams import open_bytes
from cca_embed.runtime.errors import InputError, InputWarning

pytestmark = pytest.mark.filterwarnings("error::cca_embed.runtime.errors.InputWarning")

FILES = {
    "1990/a.txt": "the café\r\nis shut".encode("utf-16"),
    "1990/b.jsonl.gz": gzip.compress(b'{"text": "a record", "n": 1}'),
    "c.txt": b"no line end",
}
NUMBERS = b" ".join(b"%d" % (n * 7919 % 10007) for n in range(3000))


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files, mode="w"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


PACKERS = {
    "texts.zip": zipped,
    "texts.zip.gz": lambda files: gzip.compress(zipped(files)),
    "texts.tar": tarred,
    "texts.tgz": lambda files: tarred(files, "w:gz"),
    "texts.tar.xz": lambda files: tarred(files, "w:xz"),
}


@pytest.mark.parametrize("name", PACKERS)
@pytest.mark.parametrize("top", ["", "./", "texts/"])
def test_an_archive_reads_as_its_folder(documents, tmp_path, name, top):
    for path, content in FILES.items():
        (tmp_path / "texts" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "texts" / path).write_bytes(content)
    from_a_mac = FILES | {"__MACOSX/._c.txt": b"\0\5\26\7", ".DS_Store": b"hidden"}
    packed = PACKERS[name]({top + path: content for path, content in from_a_mac.items()})
    expected = [
        (["the café", "is shut"], {"file": "1990/a.txt", "folder": "1990"}),
        (["a record"], {"file": "1990/b.jsonl.gz", "folder": "1990", "n": 1}),
        (["no line end"], {"file": "c.txt", "folder": "texts"}),
    ]
    assert documents(name, packed, places=True) == documents("texts", places=True) == expected


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_what_is_not_text_is_skipped_by_name(read, caplog, pack):
    files = {"a.txt": b"words", "logo.png": b"\x89PNG\r\n", "info.csv": b"id,year\n1,2\n"}
    with pytest.warns(InputWarning) as caught, caplog.at_level(logging.INFO):
        assert read(pack(files | {".hidden": b"no"}), "pack") == ["words"]
    assert "pack/info.csv: it has no field 'text'" in str(caught[0].message)
    assert "pack/logo.png: it is an image" in str(caught[1].message)
    assert "'.hidden'" in caplog.text


@pytest.mark.parametrize("name", PACKERS)
def test_a_cut_archive_is_refused(read, name):
    whole = PACKERS[name]({"a.txt": NUMBERS, "b.txt": NUMBERS})
    for end in (len(whole) // 3, 3 * len(whole) // 5):
        with pytest.raises(InputError, match=r"truncated|damaged"):
            read(whole[:end], name)


def test_a_tar_that_breaks_between_members_is_refused(read):
    whole = tarred({"a.txt": b"first", "b.txt": b"second"})
    with pytest.raises(InputError, match="truncated"):
        read(whole[:1024])
    with pytest.raises(InputError, match="damaged"):
        read(whole[:1024] + b"x" + whole[1025:])


def test_a_flipped_bit_in_a_zip_is_refused(read):
    whole = bytearray(zipped({"a.txt": NUMBERS}))
    whole[500] ^= 4
    with pytest.raises(InputError, match=r"a\.txt is damaged"):
        read(bytes(whole))


def test_a_locked_zip_is_refused(read):
    whole = bytearray(zipped({"a.txt": b"words"}))
    whole[whole.index(b"PK\1\2") + 8] |= 1
    with pytest.raises(InputError, match="password"):
        read(bytes(whole))


def test_the_limit_on_nesting(read):
    two = zipped({"a.tar": tarred({"b.txt": b"deep"}), "c.zip": zipped({"d.txt": b"too"})})
    assert read(two) == ["deep", "too"]
    with pytest.raises(InputError, match="more than 2 deep"):
        read(zipped({"e.zip": two}))


@pytest.mark.parametrize("name", ["texts.zip", "texts.tgz"])
def test_the_limit_on_expansion(read, monkeypatch, name):
    monkeypatch.setattr(archives, "FREE_BYTES", 10_000)
    assert read(PACKERS[name]({"a.txt": NUMBERS})) == [NUMBERS.decode()]
    with pytest.raises(InputError, match="200 times its size"):
        read(PACKERS[name]({"a.txt": b"a " * 10**6}))


def test_a_zip_of_one_file_is_a_compression(tmp_path):
    (tmp_path / "one.zip").write_bytes(zipped({"v.vec": NUMBERS, "__MACOSX/._v.vec": b"\0"}))
    (tmp_path / "two.zip").write_bytes(two := zipped({"a": b"1", "b": b"2"}))
    with open_bytes(tmp_path / "one.zip") as one, open_bytes(tmp_path / "two.zip") as other:
        assert (one.read(), one.plain) == (NUMBERS, False)
        assert (other.read(), other.plain) == (two, True)


@pytest.mark.parametrize("top", ["", "texts/"])
def test_a_sheet_in_a_zip_describes_the_texts_beside_it(read, top):
    files = {"a.txt": b"one", "b.txt": b"two", "about.csv": b"file,party\na,Red\nb,Green\n"}
    packed = zipped({top + path: content for path, content in files.items()})
    assert read(packed, "texts.zip", where="party=Green") == ["two"]
    assert read(packed, "texts.zip", where="file=a.txt") == ["one"]
