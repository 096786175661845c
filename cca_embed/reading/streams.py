"""A file's bytes, decompressed."""

import io
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import IO, TYPE_CHECKING, cast

from cca_embed.reading import chunks
from cca_embed.reading.compression import Readable, compression_of, decompressed
from cca_embed.reading.files import STDIN, Part, file_system, is_hidden, is_url, unreadable
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.files import StrPath
from cca_embed.runtime.progress import Advance

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

    from fsspec import AbstractFileSystem

HEAD_BYTES = 2**16
MAX_COPY_BYTES = 2_000_000_000
ZIP_MAGIC = (b"PK\x03\x04", b"PK\x05\x06")


class Stream(io.RawIOBase):
    """Bytes whose start can be looked at, though they may come from a pipe.

    Any failure to read them is an ``InputError`` that names the file.

    Attributes
    ----------
    head : bytes
        The first ``HEAD_BYTES``. They are still to be read.
    plain : bool
        Whether these are the bytes of a file as stored, in which one can seek.
    """

    def __init__(
        self,
        file: Readable,
        name: str,
        packing: str | None = None,
        *,
        limit: int | None = None,
        advance: Advance | None = None,
    ) -> None:
        self.name, self._packing, self._left, self._advance = name, packing, limit, advance
        self._file = cast(IO[bytes], file)
        self.plain = packing is None and self._file.seekable()
        self.head = self._unread = self._take(HEAD_BYTES)

    def read(self, size: int = -1) -> bytes:
        """Return that many bytes, unless the file ends first."""
        if size < 0:
            return b"".join(self.blocks())
        data, self._unread = self._unread[:size], self._unread[size:]
        return data + self._take(size - len(data))

    def blocks(self) -> Iterator[bytes]:
        """Yield the head, and then the rest in larger blocks."""
        size = HEAD_BYTES
        while block := self.read(size):
            yield block
            size = chunks.CHUNK_BYTES

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self.plain

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        offset -= len(self._unread) if whence == os.SEEK_CUR else 0
        self._unread, self._left = b"", None
        return self._file.seek(offset, whence)

    @contextmanager
    def random_access(self) -> Iterator[IO[bytes]]:
        """Give the bytes as a file in which one can seek, which may be a temporary copy."""
        if self.plain:
            yield cast(IO[bytes], self)
            return
        with tempfile.TemporaryFile() as copy:
            for block in self.blocks():
                copy.write(block)
                if self._packing and copy.tell() > MAX_COPY_BYTES:
                    raise InputError(
                        f"{self.name} is over {MAX_COPY_BYTES // 10**9} GB, which is the limit for "
                        "such a file inside a compressed one. Unpack it first."
                    )
            copy.seek(0)
            yield copy

    def _take(self, size: int) -> bytes:
        size, pieces = size if self._left is None else min(size, self._left), []
        if not size:
            return b""
        with reading_errors(self.name, self._packing):
            while size and (piece := self._file.read(size)):
                pieces.append(piece)
                size -= len(piece)
        data = b"".join(pieces)
        if size or self._left is not None:
            self._left = 0 if size else (self._left or 0) - len(data)
        if self._advance:
            self._advance(len(data))
        return data


@contextmanager
def reading_errors(name: str, kind: str | None = None) -> Iterator[None]:
    """Turn a library's failure to read a file of this ``kind`` into an ``InputError``."""
    try:
        yield
    except (InputError, MemoryError, Warning):
        raise
    except Exception as error:
        if kind is None or isinstance(error, ImportError) or getattr(error, "errno", None):
            raise unreadable(name, error) from error
        detail = " ".join(str(error).split())[:200] or type(error).__name__
        fault = "truncated" if isinstance(error, EOFError) else f"damaged ({detail})"
        raise InputError(
            f"The {kind} file {name} is {fault}. Download or write it again."
        ) from error


def open_raw(
    name: str, system: "AbstractFileSystem | None" = None, *, seek: bool = False
) -> AbstractContextManager[IO[bytes]]:
    """Open a path, an fsspec URL or standard input as bytes. Only ``seek`` asks for HTTP ranges."""
    if name == STDIN:
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("Nothing is piped to standard input. Pipe text in, or name a file.")
        buffer = getattr(sys.stdin, "buffer", None)
        return nullcontext(buffer or io.BytesIO(sys.stdin.read().encode()))
    if not is_url(name):
        return open(name, "rb")  # noqa: PTH123
    # Unlike fsspec.open, this takes no bracket in the name for a wildcard.
    if system is None or "://" not in name.split("::")[0]:
        system, path = file_system(name)
    else:
        path = system._strip_protocol(name.split("::")[0])
    if name.startswith(("http://", "https://")) and not seek:
        file = system.open(path, block_size=0)
        file.seekable = lambda: False
        return file
    return system.open(path)


def unpacked(stream: Stream) -> Stream:
    """Return the stream decompressed, if it is compressed."""
    found = compression_of(stream.head)
    return Stream(decompressed(stream, found), stream.name, found) if found else stream


@contextmanager
def open_part(part: Part, advance: Advance | None = None) -> Iterator[Stream]:
    """Open a part, decompressed. ``advance`` is told the number of stored bytes read."""
    with ExitStack() as stack:
        with reading_errors(part.label):
            seek = bool(part.start or part.row_groups)
            file = stack.enter_context(open_raw(part.name, part.system, seek=seek))
            if part.start:
                file.seek(part.start)
        limit = None if part.start is None else part.size
        stream = Stream(file, part.label, limit=limit, advance=advance)
        yield unpacked(stream) if part.start is None else stream


@contextmanager
def open_bytes(path: StrPath, advance: Advance | None = None) -> Iterator[Stream]:
    """Open one file, URL or pipe, decompressed. A zip of one file counts as a compression."""
    with open_part(Part(os.fspath(path)), advance) as stream, ExitStack() as stack:
        if stream.plain and stream.head.startswith(ZIP_MAGIC):
            archive = stack.enter_context(open_zip(stream))
            members = [m for m in archive.infolist() if not (m.is_dir() or is_hidden(m.filename))]
            if len(members) == 1 and not members[0].filename.endswith((".npy", ".pkl")):
                yield unpacked(open_member(archive, members[0], stream.name))
                return
            stream.seek(0)
        yield stream


@contextmanager
def open_zip(stream: Stream) -> Iterator["ZipFile"]:
    """Open a stream as a zip archive."""
    from zipfile import ZipFile

    with stream.random_access() as file:
        with reading_errors(stream.name, "zip"):
            archive = ZipFile(file)
        with archive:
            yield archive


def open_member(archive: "ZipFile", member: "ZipInfo", name: str) -> Stream:
    """Open a file in a zip archive."""
    if member.flag_bits & 1:
        raise InputError(f"{name} is locked with a password. Unpack it first.")
    with reading_errors(name, "zip"):
        try:
            return Stream(archive.open(member), name, "zip")
        except NotImplementedError as error:  # Windows packs large files with Deflate64
            raise InputError(f"Cannot read {name}: {error}. Unpack it first.") from error
