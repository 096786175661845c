import errno
import subprocess
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from cca_embed import InputError
from cca_embed.runtime import archive, files
from cca_embed.runtime.files import atomic_write, check_writable


@pytest.mark.parametrize(
    ("failure", "seen"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space"), InputError)],
)
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, failure, seen):
    target = tmp_path / "out.bin"
    target.write_bytes(b"old")
    with pytest.raises(seen), atomic_write(target) as file:
        file.write(b"new")
        raise failure
    assert target.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [target]


def test_a_write_goes_through_a_link_and_keeps_the_mode(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    with atomic_write(link) as file:
        file.write(b"new")
    assert (link.is_symlink(), target.read_bytes()) == (True, b"new")
    assert target.stat().st_mode & 0o777 == 0o600


def test_a_read_only_folder_is_refused_except_on_windows(tmp_path, monkeypatch):
    # Windows marks Documents and Downloads read-only, and lets everyone write there.
    mode = SimpleNamespace(st_mode=0o40555)
    real = Path.stat
    with monkeypatch.context() as patch:
        patch.setattr(Path, "stat", lambda p, **k: mode if p == tmp_path else real(p, **k))
        patch.setattr(files, "sys", SimpleNamespace(platform="linux"))
        with pytest.raises(InputError, match="read-only"):
            check_writable(tmp_path / "out")
        patch.setattr(files, "sys", SimpleNamespace(platform="win32"))
        check_writable(tmp_path / "out")


def test_unwritable_targets_are_named(tmp_path):
    (tmp_path / "locked").touch(0o444)
    for name, cause in [("no/out", "does not exist"), ("locked", "read-only"), (".", "folder")]:
        with pytest.raises(InputError, match=cause):
            check_writable(tmp_path / name)


def test_an_archive_is_a_plain_npz_without_dates(tmp_path):
    words = ["a b", "\n", "é\ud800", ""]
    archive.save_archive(tmp_path / "a.npz", "model", {}, [("words", archive.pack_words(words))])
    with np.load(tmp_path / "a.npz", allow_pickle=False) as plain:
        assert archive.unpack_words(plain["words"]) == words
    with zipfile.ZipFile(tmp_path / "a.npz") as file:
        assert {info.date_time[0] for info in file.infolist()} == {1980}


def test_newer_other_and_damaged_archives_are_refused(tmp_path, monkeypatch):
    path = tmp_path / "a.npz"
    with monkeypatch.context() as patch:
        patch.setitem(archive.FORMAT_VERSIONS, "counts", 7)
        archive.save_archive(path, "counts", {}, [])
    for kind, cause in [("counts", "version 7"), ("model", "is a counts file")]:
        with pytest.raises(InputError, match=cause), archive.open_archive(path, kind):
            pass
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="cut short"), archive.open_archive(path):
        pass


@pytest.mark.parametrize("member", ["header", "numbers"])
def test_no_flipped_bit_of_a_member_goes_unnoticed(tmp_path, member):
    path, numbers = tmp_path / "a.npz", np.arange(3000, dtype=np.float32)
    archive.save_archive(path, "model", {}, [("numbers", numbers)])
    whole = path.read_bytes()
    start = whole.index(b"\x93NUMPY", whole.index(f"{member}.npy".encode()))
    for at in range(start, start + 140):
        for bit in range(8):
            path.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << bit]) + whole[at + 1 :])
            with pytest.raises(InputError, match="damaged"), archive.open_archive(path) as opened:
                opened["numbers"]


def test_the_next_write_clears_what_a_killed_one_left_but_not_a_live_one(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_UNLOCKED_SECONDS", -1)
    target = tmp_path / "out[1].bin"
    script = (
        "import os, sys; from cca_embed.runtime.files import atomic_write\n"
        "with atomic_write(sys.argv[1]): os.kill(os.getpid(), 9)"
    )
    subprocess.run([sys.executable, "-c", script, target], check=False)
    (abandoned,) = tmp_path.iterdir()
    with atomic_write(target) as slow:
        assert not abandoned.exists()
        with atomic_write(target) as quick:
            quick.write(b"quick")
        slow.write(b"slow")
    assert (list(tmp_path.iterdir()), target.read_bytes()) == ([target], b"slow")
