"""A vector file's bytes, read once from start to end, and how they are laid out."""

import codecs
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from cca_embed.reading.decoding import check_encoding, decode
from cca_embed.reading.files import is_url
from cca_embed.reading.spreadsheets import is_spreadsheet
from cca_embed.reading.streams import open_bytes
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.files import StrPath
from cca_embed.runtime.progress import progress

CHUNK = 2**21
LONGEST_LINE = 2**23


@dataclass(frozen=True)
class Layout:
    """A file's format, its header's promise if it has one, and the byte at which its rows start."""

    format: str
    dim: int = 0
    n_words: int | None = None
    start: int = 0


@dataclass
class Source:
    """An open file. ``head`` is its first chunk, and ``rest`` yields the others.

    ``size`` is the size on disk, or 0 for a pipe. It is the content's size too if the file is
    ``plain``, that is neither compressed nor in UTF-16. ``encoding`` is that of the words.
    """

    path: StrPath
    head: bytes
    rest: Iterator[bytes]
    size: int
    plain: bool
    encoding: str | None
    spreadsheet: bool

    @property
    def reopens(self) -> bool:
        """Whether the file can be read again, as a pipe cannot."""
        return bool(self.size) or is_url(str(self.path))

    def chunks(self, start: int = 0) -> Iterator[bytes]:
        """The content from byte ``start`` of the head."""
        yield self.head[start:]
        yield from self.rest

    def line_blocks(self, start: int = 0) -> Iterator[tuple[int, bytes]]:
        """Runs of whole lines, each with its first line's number. Only the last may lack a LF."""
        end = line_end(self.head)
        number, pending = 1 + self.head.count(end, 0, start), b""
        for chunk in self.chunks(start):
            pending += chunk.replace(b"\r", b"\n") if end == b"\r" else chunk
            if cut := pending.rfind(b"\n") + 1:
                yield number, pending[:cut]
                number += pending.count(b"\n")
                pending = pending[cut:]
            if len(pending) > LONGEST_LINE:
                raise InputError(
                    f"{self.path}, line {number}: too long to be a word and its vector. "
                    "Name a file with one word to a line."
                )
        if pending:
            yield number, pending


def line_end(head: bytes) -> bytes:
    """The byte that ends a file's lines: LF, unless it has only CR."""
    return b"\r" if b"\r" in head and b"\n" not in head else b"\n"


@contextmanager
def open_source(path: StrPath, encoding: str | None = None) -> Iterator[Source]:
    """Open a file or a pipe, decompressed, with a byte for each digit and space."""
    encoding = check_encoding(encoding)
    size = Path(path).stat().st_size if os.path.isfile(path) else 0  # noqa: PTH113
    with progress("Reading vectors", size or None) as advance, open_bytes(path, advance) as stream:
        spreadsheet, plain = is_spreadsheet(stream), stream.plain and bool(size)
        rest = iter(partial(stream.read, CHUNK), b"")
        if stream.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            rest, plain, encoding = decode(rest, stream.name), False, None
        head = b""
        while len(head) < CHUNK and (chunk := next(rest, b"")):
            head += chunk
        yield Source(path, head, rest, size, plain, encoding, spreadsheet)
