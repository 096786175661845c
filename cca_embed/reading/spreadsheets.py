"""The cells of Excel and OpenDocument spreadsheets, by calamine."""

import io
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from cca_embed.reading.fields import as_field
from cca_embed.reading.office import MAX_DOCUMENT_BYTES, check_document_size, office_kind
from cca_embed.reading.sniffing import not_text
from cca_embed.reading.streams import ZIP_MAGIC, Stream, open_zip, reading_errors
from cca_embed.runtime.errors import InputError

if TYPE_CHECKING:
    from zipfile import ZipFile

MAX_CELLS = 20_000_000
OLE_MAGIC = b"\xd0\xcf\x11\xe0\xa1\xb1"

_FIX = "Clear the stray cells, or save it as CSV."
_FILLED_CELL = re.compile(rb"""\sr=["']([A-Z]{1,7})(\d{1,10})["'][^<>/]*>(?!</)""")


def is_spreadsheet(stream: Stream) -> bool:
    """Whether a stream starts as a workbook does. It is left unread."""
    if not (stream.plain and stream.head.startswith(ZIP_MAGIC)):
        return stream.head.startswith(OLE_MAGIC)
    with open_zip(stream) as archive, reading_errors(stream.name, "zip"):
        kind = office_kind(archive)
    stream.seek(0)
    return kind == "spreadsheet"


def read_sheets(stream: Stream) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """Each visible sheet's title and rows. Numbers and dates are spelled as in a CSV file."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    name, content = stream.name, stream.read(MAX_DOCUMENT_BYTES + 1)
    check_document_size(len(content), name)
    with reading_errors(name, "spreadsheet"):
        if content.startswith(ZIP_MAGIC):
            with open_zip(Stream(io.BytesIO(content), name)) as archive:
                _check_extent(archive, name)
        try:
            book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        except CalamineError as error:
            if not content.startswith(OLE_MAGIC):  # calamine does not say which
                raise InputError(
                    f"The spreadsheet {name} is damaged, or a sheet reaches past the limit of 100 "
                    f"million cells. {_FIX}"
                ) from error
            kind = "an Office document of before 2007, or one that is locked or damaged"
            raise not_text(name, kind, "Save it as .docx, .xlsx or plain text.") from error
        for about in book.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet:
                sheet = book.get_sheet_by_name(about.name)
                rows = sheet.iter_rows() if sheet.height else ()
                yield about.name, (list(map(_spelled, row)) for row in rows)


def _check_extent(archive: "ZipFile", name: str) -> None:
    """calamine keeps every cell of a sheet's rectangle, so one far cell would take all memory."""
    members = [member for member in archive.infolist() if "media/" not in member.filename]
    check_document_size(sum(member.file_size for member in members), name)
    for member in members:
        if "worksheets/" not in member.filename:
            continue
        height, columns = 0, {b"A"}
        for cell in _FILLED_CELL.finditer(archive.read(member)):
            height = max(height, int(cell[2]))
            columns.add(cell[1])
        last = max(columns, key=lambda letters: (len(letters), letters))
        width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last)))
        if height * width > MAX_CELLS:
            raise InputError(
                f"A sheet of {name} reaches to {last.decode()}{height}, past the limit of "
                f"{MAX_CELLS:,} cells. {_FIX}"
            )


def _spelled(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell if isinstance(cell, str) else str(as_field(cell) or cell)
