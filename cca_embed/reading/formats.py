"""Files as documents, whatever their compression, encoding and format.

A new format is a module with a test and a reader, and one entry in a table of formats below.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain

from cca_embed.reading import streams
from cca_embed.reading.annotated import is_conll, is_vertical, read_conll, read_vertical
from cca_embed.reading.archives import Expansion, tar_members, zip_members
from cca_embed.reading.decoding import check_encoding, decode
from cca_embed.reading.document import Batch, Document, Item
from cca_embed.reading.fields import NoSuchField, Request, TextField
from cca_embed.reading.files import Part
from cca_embed.reading.inputs_read import check_not_labels
from cca_embed.reading.json_records import looks_like_json, read_json
from cca_embed.reading.markup import is_xml, read_xml
from cca_embed.reading.naming import name_parts
from cca_embed.reading.notes import Notes
from cca_embed.reading.office import office_kind
from cca_embed.reading.parquet import is_arrow, is_parquet, read_arrow, read_parquet
from cca_embed.reading.sniffing import NoText, check_signature, is_tar, not_text
from cca_embed.reading.spreadsheets import OLE_MAGIC
from cca_embed.reading.statistical import is_statistical, read_statistical
from cca_embed.reading.streams import ZIP_MAGIC, Stream, open_part, open_zip, reading_errors
from cca_embed.reading.subtitles import read_subtitles, subtitle_format
from cca_embed.reading.table_records import (
    has_bare_columns,
    looks_like_table,
    read_table,
    read_workbook,
)
from cca_embed.reading.webpages import is_html, read_epub, read_html
from cca_embed.reading.wikiextractor import is_wikiextractor, read_articles
from cca_embed.reading.word import read_docx, read_odt
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.memory import memory_budget
from cca_embed.runtime.progress import Advance, progress
from cca_embed.runtime.threads import parallel_map, thread_count

READ_AHEAD_BYTES = 2**25
READ_AHEAD_SHARE = 0.05

_FIELD_BYTES = 200
_SUFFIX = re.compile(r"\.(\w+)(?:\.(?:gz|bz2|xz|lzma|zstd?))*(?:\?.*|::.*)?$", re.IGNORECASE)


TextReader = Callable[[str, Iterator[str], Request], Iterable[Item]]

BINARY_FORMATS = (
    (is_parquet, read_parquet),
    (is_arrow, read_arrow),
    (lambda head: head.startswith(OLE_MAGIC), read_workbook),
    (is_statistical, read_statistical),
)
"""A test of a file's first bytes, and a reader of its stream."""

ZIPPED_FORMATS = {"docx": read_docx, "odt": read_odt, "epub": read_epub}
"""A reader for each kind of zip archive that ``office_kind`` names."""

TEXT_FORMATS: tuple[tuple[Callable[[str], object], TextReader, tuple[str, ...]], ...] = (
    (looks_like_json, read_json, ("json", "jsonl", "ndjson")),
    (is_conll, read_conll, ("conllu", "conllx")),
    (is_vertical, read_vertical, ("vert", "vrt")),
    (is_wikiextractor, read_articles, ()),
    (subtitle_format, read_subtitles, ()),
    (is_html, read_html, ("html", "htm", "xhtml")),
    (is_xml, read_xml, ("xml", "tei")),
)
"""A test of a file's first lines, a reader of its decoded chunks, and the suffixes that settle it.

The first entry that fits a file reads it. Text that fits none is a table or plain text.
"""


def read_documents(
    parts: Sequence[Part],
    encoding: str | None = None,
    text_field: TextField = None,
    quiet: bool = False,
) -> Iterator[Item]:
    """Yield the documents of each part in turn, with ``file`` and ``folder`` among their fields.

    Notes and warnings are given after the last, unless ``quiet``.
    """
    reader = _Reader(check_encoding(encoding), text_field, Notes())
    parts = name_parts(parts, reader.notes)
    sizes = [part.size for part in parts if part.size is not None]
    # Several files are decompressed side by side, unless they share one connection or archive.
    together = len(parts) > 1 and all(_is_independent(part) for part in parts)
    ahead = min(READ_AHEAD_BYTES, READ_AHEAD_SHARE * memory_budget() / (2 * thread_count() + 1))

    with progress("Reading", sum(sizes) if len(sizes) == len(parts) else None) as advance:
        files = (reader.open(part, advance) for part in parts)
        started = parallel_map(partial(_read_ahead, limit=ahead), files) if together else files
        yield from chain.from_iterable(started)
    if reader.lacking and not reader.found and not any(part.dealt for part in parts):
        raise NoSuchField(min(reader.lacking))
    if not quiet:
        reader.notes.publish()


def find_text_format(name: str, head: str, text_field: TextField) -> TextReader | None:
    """Find the reader for a file that starts with ``head``. Plain text has none."""
    suffix = found[1].lower() if (found := _SUFFIX.search(name)) else None
    for matches, read, suffixes in TEXT_FORMATS:
        if suffix in suffixes or matches(head):
            return read
    return read_table if suffix in ("csv", "tsv") or looks_like_table(head, text_field) else None


def _is_independent(part: Part) -> bool:
    return part.system is None or part.system.async_impl or part.name.startswith("file://")


def _read_ahead(documents: Iterator[Item], limit: float) -> Iterator[Item]:
    """Read the first ``limit`` bytes at once, on the calling thread."""
    ready, size = list[Item](), 0
    for item in documents:
        if isinstance(item, Batch):
            ready.append(item)
            if (size := size + item.n_bytes) >= limit:
                break
            continue
        text, fields = item
        rest, chunks = iter(text), list[bytes]()
        ready.append(Document(chain(chunks, rest), fields))
        size += _FIELD_BYTES * len(fields)
        for chunk in rest:
            chunks.append(chunk)
            if (size := size + len(chunk)) >= limit:
                break
        if size >= limit:
            break
    return chain(ready, documents)


@dataclass
class _Reader:
    """The settings of one reading, and what it has met."""

    encoding: str | None
    text_field: TextField
    notes: Notes
    found: bool = False
    lacking: list[str] = field(default_factory=list)

    def open(self, part: Part, advance: Advance) -> Iterator[Item]:
        """Yield the documents of a file on disk or at a URL."""
        expansion = Expansion(part.label, part.size or 0)

        def count(size: float) -> None:
            advance(size)
            expansion.stored += 0 if part.size else size

        with open_part(part, count) as stream:
            yield from self._read_or_skip(part, stream, expansion)

    def _read_or_skip(self, part: Part, stream: Stream, expansion: Expansion) -> Iterator[Item]:
        """Yield a file's documents, or warn if it has none and came with a folder or archive."""
        place = {"file": part.file, "folder": part.folder}
        try:
            for document in self._read(part, stream, expansion):
                self.found = True
                yield document._replace(fields={**place, **document.fields})
        except NoText as error:
            if not part.optional:
                raise
            self.notes.warn("skipped", f"Skipped {part.label}: {error.cause}.")
            if isinstance(error, NoSuchField):
                self.lacking.append(str(error))
                if error.prose:
                    yield Batch([], {}, place, unread=error.prose)

    def _read(self, part: Part, stream: Stream, expansion: Expansion) -> Iterable[Item]:
        head, request = stream.head, Request(part.label, self.text_field, self.notes)
        if part.start is not None:  # This is a range of a file that is known to be plain text.
            encoding = self.encoding or part.encoding
            return [Document(decode(stream.blocks(), part.label, encoding, self.notes), {})]
        if part.row_groups:
            return read_parquet(stream, request, part.row_groups)
        if is_tar(head):
            return self._members(tar_members(stream, part, expansion, self.notes), expansion)
        if head.startswith(ZIP_MAGIC):
            return self._zip(part, stream, request, expansion)
        for matches, read in BINARY_FORMATS:
            if matches(head):
                return read(stream, request)
        check_signature(head, part.label)
        check_not_labels(part)
        return self._text(part, stream, request)

    def _members(
        self, members: Iterable[tuple[Part, Stream]], expansion: Expansion
    ) -> Iterator[Item]:
        expansion.depth += 1
        for part, stream in members:
            yield from self._read_or_skip(part, streams.unpacked(stream), expansion)
        expansion.depth -= 1

    def _zip(
        self, part: Part, packed: Stream, request: Request, expansion: Expansion
    ) -> Iterator[Item]:
        name = part.label
        with packed.random_access() as file, open_zip(Stream(file, name)) as archive:
            with reading_errors(name, "zip"):
                kind = office_kind(archive)
            if (paths := archive.namelist()) and all(path.endswith(".npy") for path in paths):
                raise not_text(name, "a NumPy archive (a model or counts)")
            if kind is None:
                members = zip_members(archive, part, expansion, self.notes)
                yield from self._members(members, expansion)
            elif kind == "spreadsheet":
                file.seek(0)
                yield from read_workbook(Stream(file, name), request)
            elif kind in ZIPPED_FORMATS:
                expansion.add(sum(member.file_size for member in archive.infolist()))
                yield from ZIPPED_FORMATS[kind](archive, request)
            else:
                raise not_text(name, "an office document", "Save it as .docx, .xlsx or text.")

    def _text(self, part: Part, stream: Stream, request: Request) -> Iterable[Item]:
        name, opening = part.label, b""
        chunks = filter(None, decode(stream.blocks(), name, self.encoding, self.notes))
        while 2 * len(opening) < streams.HEAD_BYTES and (chunk := next(chunks, None)):
            opening += chunk
        cut = opening.find(b" ", 2 * streams.HEAD_BYTES) + 1 or len(opening)
        head, chunks = opening[:cut].decode(), filter(None, chain([opening[cut:]], chunks))
        if read := find_text_format(part.name, head, self.text_field):
            return read(head, map(bytes.decode, chunks), request)
        if part.optional and part.file.endswith("README.md") and head.startswith("---"):
            raise NoText(f"{name} describes a data set.").because("it describes a data set")
        if request.text_field and opening and not part.optional:
            raise InputError(
                f"{name} has no field {request.text_field!r}: it reads as plain text. Leave out "
                "`text_field`, or name a table or a file of records."
            )
        if has_bare_columns(head):
            self.notes.warn(
                "columns",
                f"{name} has columns but no header, so all of them count as text. To read only "
                "one, give `text_field` its number, from 1.",
            )
        return [Document(chain([opening[:cut]], chunks), {})]
