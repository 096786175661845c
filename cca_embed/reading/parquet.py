"""Parquet and Arrow tables, read by pyarrow a few megabytes at a time."""

from collections.abc import Iterator
from typing import IO, TYPE_CHECKING

from cca_embed.reading.document import Batch
from cca_embed.reading.fields import DEFAULT_FIELD, Request, matching
from cca_embed.reading.records import read_records
from cca_embed.reading.streams import Stream, reading_errors

if TYPE_CHECKING:
    import pyarrow as pa

_BATCH_BYTES = 2**22
_BATCH_ROWS = 2048
_ARROW_FILE = b"ARROW1\0\0"


def is_parquet(head: bytes) -> bool:
    """Whether a file starts as Parquet does."""
    return head.startswith((b"PAR1\x15", b"PAR1\x19"))


def is_arrow(head: bytes) -> bool:
    """Whether a file starts as an Arrow file or stream does."""
    return head.startswith((_ARROW_FILE, b"\xff\xff\xff\xff"))


def row_group_sizes(file: IO[bytes], name: str) -> list[int]:
    """The bytes in each row group once it is decompressed."""
    from pyarrow.parquet import ParquetFile

    with reading_errors(name, "Parquet"):
        about = ParquetFile(file).metadata
        return [about.row_group(at).total_byte_size for at in range(about.num_row_groups)]


def read_parquet(
    stream: Stream, request: Request, row_groups: range | None = None
) -> Iterator[Batch]:
    """A document for each row, of some row groups or of all."""
    from pyarrow.parquet import ParquetFile

    with stream.random_access() as file, reading_errors(request.name, "Parquet"):
        table = ParquetFile(
            file, buffer_size=2**20, pre_buffer=False, page_checksum_verification=True
        )
        columns = _columns(table.schema_arrow, request)

        def rows() -> Iterator[list[dict]]:
            for at in row_groups or range(table.num_row_groups):
                group = table.metadata.row_group(at)
                size = _BATCH_BYTES * group.num_rows // max(1, group.total_byte_size)
                size = min(max(1, size), _BATCH_ROWS)
                for batch in table.iter_batches(size, [at], columns, use_threads=False):
                    yield batch.to_pylist()

        yield from read_records(rows(), request)


def read_arrow(stream: Stream, request: Request) -> Iterator[Batch]:
    """A document for each row."""
    from pyarrow import ipc

    with stream.random_access() as file, reading_errors(request.name, "Arrow"):
        if stream.head.startswith(_ARROW_FILE):
            table = ipc.open_file(file)
            batches = map(table.get_batch, range(table.num_record_batches))
        else:
            table = batches = ipc.open_stream(file)
        columns = _columns(table.schema, request)
        rows = (
            batch.select(columns).slice(start, _BATCH_ROWS).to_pylist()
            for batch in batches
            for start in range(0, len(batch), _BATCH_ROWS)
        )
        yield from read_records(rows, request)


def _columns(schema: "pa.Schema", request: Request) -> list[str]:
    """The text's column and those that can be fields: no images, sound or lists of numbers."""
    names, wanted = schema.names, request.text_fields
    outer = [*wanted, *(field.partition(".")[0] for field in wanted)] or [DEFAULT_FIELD]
    text = [at for field in outer for at in matching(names, field)] if len(names) > 1 else [0]
    return [c.name for at, c in enumerate(schema) if at in text or _is_light(c.type)]


def _is_light(kind: "pa.DataType") -> bool:
    from pyarrow import types

    if types.is_struct(kind):
        return all(_is_light(field.type) for field in kind)
    if types.is_list(kind) or types.is_large_list(kind):
        return types.is_string(kind.value_type) or types.is_large_string(kind.value_type)
    return not (types.is_nested(kind) or "binary" in str(kind))
