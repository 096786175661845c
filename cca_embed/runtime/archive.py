"""The container of models and counts: an ``.npz`` with a JSON header, no pickle and no dates."""

import json
import math
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib import format as npy

from cca_embed import __version__
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.files import StrPath, atomic_write

FORMAT_VERSIONS = {"model": 3, "counts": 3}
"""The versions that are written. Every earlier one is still read."""

# zipfile raises RuntimeError for a flipped flag, and NumPy's parser TokenError for a lost bracket.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    RuntimeError,
    SyntaxError,
    TokenError,
    TypeError,
    ValueError,
)


def save_archive(
    path: StrPath,
    kind: str,
    header: dict[str, Any],
    arrays: Iterable[tuple[str, np.ndarray]],
    version: int | None = None,
) -> None:
    """Write named arrays one at a time. Equal content gives equal bytes."""
    version = FORMAT_VERSIONS[kind]
    stamp = {"kind": kind, "format_version": version, "library_version": __version__}
    text = json.dumps(header | stamp, sort_keys=True)
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:

        def add(name: str, array: np.ndarray) -> None:
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                npy.write_array(member, np.ascontiguousarray(array), allow_pickle=False)

        add("header", np.frombuffer(text.encode(), np.uint8))
        for name, array in arrays:
            add(name, array)


class Archive:
    """An open model or counts file: ``header`` is a dictionary, and ``archive[name]`` an array."""

    def __init__(self, file: zipfile.ZipFile) -> None:
        self._file = file
        self.header: dict[str, Any] = json.loads(self["header"].tobytes())

    def __contains__(self, name: str) -> bool:
        return f"{name}.npy" in self._file.NameToInfo

    def __getitem__(self, name: str) -> np.ndarray:
        info = self._file.getinfo(f"{name}.npy")
        with self._file.open(info) as member:
            npy.read_magic(member)
            shape, _, dtype = npy.read_array_header_1_0(member)
            # zipfile checks the CRC only on reaching the member's end, so the array must end there.
            if member.tell() + math.prod(shape) * dtype.itemsize != info.file_size:
                raise ValueError(f"{name} does not have the size of its shape")
            member.seek(0)
            return npy.read_array(member, allow_pickle=False)


@contextmanager
def open_archive(path: StrPath, kind: str | None = None) -> Iterator[Archive]:
    """Open a file of ours. Damage met inside the block becomes an error that names the file."""
    try:
        with zipfile.ZipFile(path) as file:
            archive = Archive(file)
            found, version = archive.header["kind"], archive.header["format_version"]
            if kind not in (None, found):
                fix = (
                    "Train a model from it first." if found == "counts" else "Name text or counts."
                )
                raise InputError(f"{path} is a {found} file, not a {kind} file. {fix}")
            if version > FORMAT_VERSIONS[found]:
                raise InputError(
                    f"{path} has {found} format version {version}, and this release reads up to "
                    f"version {FORMAT_VERSIONS[found]}. Upgrade cca-embed."
                )
            yield archive
    except InputError:
        raise
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror or error}. Check the path."
        ) from error
    except _DAMAGE as error:
        raise InputError(
            f"{path} is damaged, cut short or not a cca-embed file ({error}). Get a new copy."
        ) from error


def pack_words(words: Sequence[str]) -> np.ndarray:
    """Words as one array of JSON text, which holds any character and needs no pickle."""
    text = json.dumps(list(words), ensure_ascii=False, separators=(",", ":"))
    return np.frombuffer(text.encode("utf-8", "surrogatepass"), np.uint8)


def unpack_words(packed: np.ndarray) -> list[str]:
    """The inverse of :func:`pack_words`."""
    return json.loads(packed.tobytes().decode("utf-8", "surrogatepass"))
