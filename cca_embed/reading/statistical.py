"""Stata and SPSS files, read by pyreadstat with their value labels."""

import io
import re
from collections.abc import Iterator
from itertools import islice

from cca_embed.reading.document import Batch
from cca_embed.reading.fields import Request
from cca_embed.reading.office import MAX_DOCUMENT_BYTES, check_document_size
from cca_embed.reading.records import read_records
from cca_embed.reading.streams import Stream, reading_errors
from cca_embed.reading.values import is_missing

_SPSS = (b"$FL2", b"$FL3")
# Before Stata 13, a file starts with its version, its byte order, a 1 and a 0.
_STATA = re.compile(rb"<stata_dta>|[\x6e-\x73][\x01\x02]\x01\0")
_BATCH_ROWS = 256


def is_statistical(head: bytes) -> bool:
    """Whether a file starts as those of Stata or SPSS do."""
    return head.startswith(_SPSS) or bool(_STATA.match(head))


def read_statistical(stream: Stream, request: Request) -> Iterator[Batch]:
    """A document for each observation. The file is held whole."""
    import pyreadstat

    content = stream.read(MAX_DOCUMENT_BYTES + 1)
    check_document_size(len(content), request.name)
    is_spss = content.startswith(_SPSS)
    with reading_errors(request.name, "SPSS" if is_spss else "Stata"):
        read = pyreadstat.read_sav if is_spss else pyreadstat.read_dta
        data, about = read(io.BytesIO(content), output_format="dict")
    columns = {}
    for name, values in data.items():
        columns[name] = values = [None if is_missing(value) else value for value in values]
        if labels := about.variable_value_labels.get(name):
            # A scale that has labels only at its ends stays a number.
            whole = all(value is None or value in labels for value in values)
            columns[name if whole else f"{name}.label"] = list(map(labels.get, values))
    records = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    blocks = iter(lambda: list(islice(records, _BATCH_ROWS)), [])
    return read_records(blocks, request)
