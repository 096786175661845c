"""Dividing a corpus into parts that separate workers can read."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO

from cca_embed.reading.compression import compression_of
from cca_embed.reading.decoding import check_encoding, detect_encoding
from cca_embed.reading.fields import TextField
from cca_embed.reading.files import STDIN, Part, find_files, is_url
from cca_embed.reading.formats import find_text_format
from cca_embed.reading.naming import name_parts
from cca_embed.reading.notes import Notes
from cca_embed.reading.parquet import is_parquet, row_group_sizes
from cca_embed.reading.sniffing import is_binary, kind_of
from cca_embed.reading.streams import HEAD_BYTES, ZIP_MAGIC, open_raw, reading_errors
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.files import StrPath

PART_BYTES = 64_000_000

_ENDS = {
    "line": re.compile(rb"[\r\n]"),
    "paragraph": re.compile(rb"\n[ \t]*\r?\n|\r[ \t]*\r"),
}
_OVERLAP = 256


def list_parts(
    *names: StrPath | Part,
    part_bytes: int = PART_BYTES,
    encoding: str | None = None,
    text_field: TextField = None,
    unit: str = "line",
    find_cut: Callable[[bytes], int | None] | None = None,
) -> list[Part]:
    """List parts whose lines, in order, are those of the named files, folders, globs or URLs.

    A plain UTF-8 file is cut at the first end of a ``unit`` after every ``part_bytes``, and a
    Parquet file between its row groups. Any other file is one part. Local paths become absolute.
    Tokenise each part with the same ``encoding``, ``text_field`` and ``unit``; one that has no
    words, or is a folder's stray image, gives empty ``Tokens``. ``find_cut`` takes the place of
    the ``unit``: given a stretch of a file, it returns an offset at which to cut, if there is one.
    """
    encoding, notes, parts = check_encoding(encoding), Notes(), list[Part]()
    files = [p for name in names for p in ([name] if isinstance(name, Part) else find_files(name))]
    if find_cut is None and unit in _ENDS:
        find_cut = partial(_after_first, _ENDS[unit])
    for part in name_parts(files, notes):
        if part.name == STDIN:
            raise InputError("Workers cannot share standard input. Save the text to a file first.")
        name = part.name if is_url(part.name) else str(Path(part.name).absolute())
        part, system = replace(part, name=name, dealt=True, system=None), part.system
        if (part.size or 0) <= part_bytes:
            parts.append(part)
            continue
        with reading_errors(name), open_raw(name, system, seek=True) as file:
            head = file.read(HEAD_BYTES) if _serves_ranges(file, part) else None
            if head and is_parquet(head):
                parts += _row_groups(file, part, part_bytes)
            elif head and find_cut and not text_field and _is_plain(head, name, encoding):
                part = replace(part, encoding=None if head.isascii() else "utf-8")
                parts += _ranges(file, part, part_bytes, find_cut)
            else:
                parts.append(part)
    notes.publish()
    return parts


def _serves_ranges(file: IO[bytes], whole: Part) -> bool:
    try:
        file.seek((whole.size or 1) - 1)
        file.read(1)
        file.seek(0)
    except ValueError:  # from fsspec, for an HTTP server that can only send a whole file
        return False
    return True


def _is_plain(head: bytes, name: str, encoding: str | None) -> bool:
    if compression_of(head) or head.startswith(ZIP_MAGIC) or kind_of(head) or is_binary(head):
        return False
    if encoding not in (None, "utf-8") or 0x1B in head:
        return False
    if not (head.isascii() or detect_encoding(head)[0].startswith("utf-8")):
        return False
    return find_text_format(name, head.decode("utf-8-sig", "replace"), None) is None


def _after_first(end: re.Pattern[bytes], data: bytes) -> int | None:
    return found.end() if (found := end.search(data)) else None


def _ranges(
    file: IO[bytes], whole: Part, length: int, find_cut: Callable[[bytes], int | None]
) -> Iterator[Part]:
    start, size = 0, whole.size or 0
    while start < size:
        stop = min(start + length, size) - 1
        while stop < size:
            file.seek(stop)
            if cut := find_cut(file.read(HEAD_BYTES + _OVERLAP)):
                stop += cut
                break
            stop = min(stop + HEAD_BYTES, size)
        yield replace(whole, size=stop - start, start=start, optional=False)
        start = stop


def _row_groups(file: IO[bytes], whole: Part, length: int) -> Iterator[Part]:
    sizes, start, size = row_group_sizes(file, whole.name), 0, 0
    for stop, more in enumerate(sizes, 1):
        if (size := size + more) >= length or stop == len(sizes):
            yield replace(whole, size=None, row_groups=range(start, stop))
            start, size = stop, 0
