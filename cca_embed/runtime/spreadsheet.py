"""Tables as CSV that a spreadsheet opens as they are: no cell of text runs as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from cca_embed.runtime.files import StrPath, atomic_write

if TYPE_CHECKING:
    import pandas as pd

# Text that already looks guarded gets another apostrophe, so that reading can undo it.
_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")


def guarded(value: object) -> object:
    """A cell, behind an apostrophe if it is text that a spreadsheet would run."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def unguarded(cell: str) -> str:
    """The inverse of :func:`guarded`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """Rows as CSV. ``None`` and NaN are empty cells, and a list is its items joined by commas."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def write_csv(frame: "pd.DataFrame", path: StrPath) -> None:
    """Save a data frame without its index, as :func:`write_rows` does."""
    cells = frame.astype(object).where(frame.notna(), None)
    write_rows([list(frame.columns), *cells.itertuples(index=False)], path)


def write_rows(rows: Iterable[Sequence[object]], path: StrPath) -> None:
    """Save rows as CSV, behind the mark by which Excel knows UTF-8."""
    with atomic_write(path) as file:
        file.write(csv_text(rows).encode("utf-8-sig", "backslashreplace"))


def _cell(value: object) -> object:
    if isinstance(value, list | tuple):
        value = ", ".join(map(str, value))
    if isinstance(value, str):  # The csv module leaves a lone \r unquoted, which ends a row.
        return guarded(value.replace("\r\n", "\n").replace("\r", "\n"))
    return None if value != value else value
