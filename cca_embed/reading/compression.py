"""gzip, bzip2, xz and zstd, told by their first bytes."""

import bz2
import gzip
import lzma
import re
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

_READ_BYTES = 2**20
_ZSTD_WINDOW_BITS = 31  # Reddit's dumps are written with --long=31


class Readable(Protocol):
    """A source of bytes, which gives none only at its end."""

    def read(self, size: int, /) -> bytes: ...


class _ConcatenatedStreams:
    """Concatenated bzip2, xz or zstd streams.

    The standard library's readers, and xopen's, take a damaged later stream for the file's end.
    """

    def __init__(self, decompressor: Callable[[], Any], file: Readable) -> None:
        self._new, self._file, self._stream = decompressor, file, decompressor()

    def read(self, size: int) -> bytes:
        pieces: list[bytes] = []
        while size:
            if self._stream.eof:
                data = self._stream.unused_data
                while not (data := data.lstrip(b"\0")):  # padding
                    if not (data := self._file.read(_READ_BYTES)):
                        return b"".join(pieces)
                self._stream = self._new()
            elif not self._stream.needs_input:
                data = b""
            elif not (data := self._file.read(_READ_BYTES)):
                raise EOFError
            pieces.append(self._stream.decompress(data, size))
            size -= len(pieces[-1])
        return b"".join(pieces)


def _zstd() -> object:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    window: dict[int, int] = {zstd.DecompressionParameter.window_log_max: _ZSTD_WINDOW_BITS}
    return zstd.ZstdDecompressor(options=window)


_COMPRESSIONS: dict[str, tuple[re.Pattern[bytes], Callable[..., Readable]]] = {
    "gzip": (re.compile(b"\x1f\x8b"), gzip.open),
    "bzip2": (
        re.compile(b"BZh[1-9](?:1AY&SY|\x17rE8P\x90)"),
        partial(_ConcatenatedStreams, bz2.BZ2Decompressor),
    ),
    "xz": (re.compile(b"\xfd7zXZ\0|]\0\0"), partial(_ConcatenatedStreams, lzma.LZMADecompressor)),
    "zstd": (re.compile(rb"\x28\xb5\x2f\xfd|[P-_]\*M\x18"), partial(_ConcatenatedStreams, _zstd)),
}


def compression_of(head: bytes) -> str | None:
    """Name the compression that a file's first bytes announce."""
    return next((name for name, (magic, _) in _COMPRESSIONS.items() if magic.match(head)), None)


def decompressed(file: Readable, compression: str) -> Readable:
    """Return a reader of what ``file`` holds, for a name from :func:`compression_of`."""
    return _COMPRESSIONS[compression][1](file)
