"""The one table reader: the separator, header and rows of a CSV or TSV file or a workbook.

Corpora, sheets of metadata, tables of vectors, benchmarks and word lists all come through here.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from cca_embed.reading.chunks import split_lines
from cca_embed.reading.decoding import decode
from cca_embed.reading.sniffing import VECTORS, check_signature
from cca_embed.reading.spreadsheets import is_spreadsheet, read_sheets
from cca_embed.reading.streams import Stream, open_bytes
from cca_embed.reading.values import as_number
from cca_embed.runtime.errors import InputError, log
from cca_embed.runtime.files import StrPath

MAX_CELL_CHARACTERS = 100_000_000
MAX_TITLE_ROWS = 50
SAMPLED_ROWS = 200
DELIMITERS = "\t;|,"
"""Of two that fit a table equally well, the earlier wins."""

RowTest = Callable[[list[str]], bool]
Block = tuple[list[int], list[tuple[str, ...]]]
"""Consecutive rows, and the line on which each starts. The garbage collector skips such tuples."""

_BLOCK_CHARACTERS = 2**18
_LINES_TRIED = 50
_INVISIBLE = re.compile("[\ufeff\u200b]")


class Row(NamedTuple):
    """A line's number, counted from 1, its cells, and what separated them: "" in a workbook."""

    line: int
    cells: list[str]
    delimiter: str


class Table(NamedTuple):
    """A table that has been opened. Its rows are read as they are asked for."""

    name: str
    header: list[str]
    """The columns' names, or an empty list if there are none."""
    rows: Iterator[Row]
    delimiter: str
    width: int
    title: list[Row]
    """The rows above the table."""


class TableLayout(NamedTuple):
    """Where a table starts and what separates its cells, as far as its first rows tell."""

    first: Row
    """The header, or the first row if there is none."""
    named: bool
    """Whether the caller recognised ``first`` as the header."""
    title: list[Row]
    below: list[Row]

    @property
    def even_rows(self) -> list[list[str]]:
        """The rows below that are as wide as the first."""
        return [row.cells for row in self.below if len(row.cells) == len(self.first.cells)]


def read_table(
    path: StrPath,
    encoding: str | None = None,
    *,
    is_header: RowTest | None = None,
    fits: RowTest | None = None,
    comment: re.Pattern[str] | None = None,
    ragged: bool = False,
) -> Table:
    """Open a table that has a row on each line, or the first sheet of a workbook.

    Cells are stripped. Empty rows, trailing empty cells and repeats of the header are dropped.

    Parameters
    ----------
    is_header
        Whether a row is the header that the caller expects. If no row is, the first full row is
        the header if it has names above columns of numbers.
    fits
        Whether a row's cells are as expected. By default, whether there are several. The delimiter
        is the one under which most of the first lines fit.
    comment
        What to remove from each line.
    ragged
        Whether rows may differ in width, so that a short first row is not a title.
    """
    rows = read_rows(path, encoding, fits=fits, comment=comment)
    sample = list(islice(rows, SAMPLED_ROWS))
    # One row that fits may be a title. After two, a row that looks like the header is an item.
    fitting = [row for row in sample if fits and fits(row.cells)]
    early = [row.cells for row in sample if len(fitting) < 2 or row.line <= fitting[1].line]
    first, named, title, below = find_layout(
        [sample], lambda cells: cells in early and bool(is_header and is_header(cells))
    )
    if ragged and not named:
        return Table(str(path), [], chain(sample, rows), first.delimiter, len(first.cells), [])
    if title:
        log.info("Skipped lines 1 to %d of %s, above its table.", title[-1].line, path)
    body: Iterator[Row] = chain(below, rows)
    if header := first.cells if named or _has_names([first, *below]) else []:
        body = (row for row in body if row.cells != header)
    elif sample:
        body = chain([first], body)
    return Table(str(path), header, body, first.delimiter, len(first.cells), title)


def read_rows(
    path: StrPath,
    encoding: str | None = None,
    *,
    fits: RowTest | None = None,
    comment: re.Pattern[str] | None = None,
) -> Iterator[Row]:
    """Every row that :func:`read_table` sees, the header and any title included."""
    fits = fits or (lambda cells: len(cells) > 1)
    with open_bytes(path) as stream:
        if is_spreadsheet(stream):
            _, sheet = next(read_sheets(stream), ("", ()))
            rows = (Row(number, _trimmed(cells), "") for number, cells in enumerate(sheet, 1))
            yield from (r for r in rows if r.cells and not (comment and comment.match(r.cells[0])))
            return
        lines = (_INVISIBLE.sub("", line) for line in _lines(stream, encoding))
        kept = (comment.sub("", line) for line in lines) if comment else lines
        numbered = ((number, line) for number, line in enumerate(kept, 1) if line.strip())
        sample = list(islice(numbered, SAMPLED_ROWS))
        try:
            delimiter = max(
                DELIMITERS + " ", key=lambda d: sum(fits(split_line(line, d)) for _, line in sample)
            )
            for number, line in chain(sample, numbered):
                if cells := split_line(line, delimiter):
                    yield Row(number, cells, delimiter)
        except csv.Error as error:
            raise InputError(f"{path} is not a table ({error}). Check the path.") from error


def read_lines(path: StrPath, encoding: str | None = None) -> Iterator[str]:
    """One file's lines without their ends, decompressed and decoded. Blank ones are included."""
    with open_bytes(path) as stream:
        yield from _lines(stream, encoding)


def _lines(stream: Stream, encoding: str | None) -> Iterator[str]:
    check_signature(stream.head, stream.name, but=VECTORS)
    chunks = decode(stream.blocks(), stream.name, encoding)
    return (line.rstrip("\r\n") for line in split_lines(map(bytes.decode, chunks)))


def split_line(line: str, delimiter: str) -> list[str]:
    """A line's cells, stripped and without quotes. A space stands for any run of white space."""
    if delimiter == " ":
        line = " ".join(line.split())
    quote = None if line.count('"') % 2 else '"'  # A lone quote is a word, or part of one.
    rows = csv.reader([line], delimiter=delimiter, quotechar=quote, skipinitialspace=True)
    return _trimmed(next(rows, []))


def _trimmed(row: list[str]) -> list[str]:
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def find_layout(samples: Iterable[list[Row]], is_header: RowTest) -> TableLayout:
    """The best reading of a table's first rows, given those rows under each possible delimiter."""
    layouts = (layout for rows in samples for layout in _layouts(rows, is_header))
    return max(layouts, key=_merit, default=TableLayout(Row(0, [], "\t"), False, [], []))


def _layouts(rows: list[Row], is_header: RowTest) -> Iterator[TableLayout]:
    """A layout for each row that may be the header, and one that starts at the first full row."""
    if not (rows := [row for row in rows if any(map(str.strip, row.cells))]):
        return
    widths = Counter(len(row.cells) for row in rows)
    width = max(reversed(widths), key=widths.__getitem__)
    usual = [at for at, row in enumerate(rows) if len(row.cells) == width]
    # A spreadsheet pads a title to the table's width, but leaves the other cells empty.
    full = next((at for at in usual if 2 * sum(map(bool, rows[at].cells)) > width), usual[0])
    if full and _lacks_a_heading(rows, full - 1) and not _has_names(rows[full:]):
        full -= 1
    named = [at for at, row in enumerate(rows[:MAX_TITLE_ROWS]) if is_header(row.cells)]
    named = [at for at in named if not _is_data(rows, at)]
    for at in [*named, full]:
        first = rows[at]
        if _lacks_a_heading(rows, at):
            first = first._replace(cells=["", *first.cells])
        yield TableLayout(first, at in named, rows[:at], rows[at + 1 :])


def _lacks_a_heading(rows: list[Row], at: int) -> bool:
    """Whether this is a header as R's ``write.table`` writes it, with none over the rows' names."""
    names, below = rows[at].cells, [row.cells for row in rows[at + 1 :]]
    if len(names) < 2 or len(below) < 2 or any(len(cells) != len(names) + 1 for cells in below):
        return False
    if rows[at].delimiter == "," and any(" " in cells[-2] for cells in below):
        return False  # The extra cell is the rest of a sentence, after a comma without quotes.
    distinct = len({cells[0] for cells in below}) == len(below)
    return distinct and any(cells[-1] for cells in below) and _are_names(names)


def _is_data(rows: list[Row], at: int) -> bool:
    """Whether a row that looks like the header is data, such as a message whose type is "text"."""
    cells, above = rows[at].cells, rows[at - 1].cells if at else []
    if len(above) != len(cells) or sum(map(bool, above)) < sum(map(bool, cells)):
        return False
    if len(cells) == 1:
        return at > 1 and rows[at].line == rows[at - 2].line + 2
    rest = (row.cells for row in rows[: at - 1] + rows[at + 1 :])
    alike = [other for other in rest if len(other) == len(cells) and other != cells]
    return any(
        cell and (not any(map(str.isalpha, cell)) or cell in others)
        for cell, *others in zip(cells, *alike, strict=True)
    )


def _merit(layout: TableLayout) -> tuple[bool, bool, int]:
    """Of equals the first wins: the earlier row, and a tab, which suits a lone column of prose."""
    several = sum(map(bool, layout.first.cells)) > 1
    n_even = len(layout.even_rows)
    fits = 2 * n_even > len(layout.below) or not (layout.below or layout.title)
    if layout.named:
        return True, several, fits
    return False, several and fits, n_even * fits


def _has_names(rows: list[Row]) -> bool:
    """Whether the first row names the columns below it, by words or as 0, 1, 2 and so on."""
    names, *below = (row.cells for row in rows)
    columns = zip(*(cells for cells in below if len(cells) == len(names)), strict=True)
    pairs = zip(names, columns, strict=False)
    numeric = [(name, cells) for name, cells in pairs if 2 * _n_numbers(cells) > len(cells)]
    headings = [name for name, _ in numeric if name]
    if _are_names(headings) and not _count_up(headings):
        return bool(headings)
    # A row of numbers that count up is a header only above fractions.
    fractions = any(not cell.lstrip("-").isdigit() for _, cells in numeric for cell in cells)
    return fractions and _count_up([name for name in headings if _n_numbers([name])])


def _are_names(cells: list[str]) -> bool:
    return not _n_numbers(cells) or _count_up(cells)


def _count_up(cells: list[str]) -> bool:
    counting = ([str(start + at) for at in range(len(cells))] for start in (0, 1))
    return len(cells) > 1 and cells in counting


def _n_numbers(cells: Iterable[str]) -> int:
    return sum(as_number(cell, decimal_comma=True) is not None for cell in cells)


def sample_rows(head: str, delimiter: str) -> list[Row]:
    """The first rows of a file that starts with ``head``, if this is its delimiter."""
    lines = list(islice(io.StringIO(head, newline=""), 10 * SAMPLED_ROWS))
    numbers, rows, _ = _parse(lines, delimiter, 1, None, last=False)
    if len(rows) > 2 and not lines[-1].endswith(("\n", "\r")):
        rows.pop()  # The head may end inside it.
    pairs = zip(numbers, rows[:SAMPLED_ROWS], strict=False)
    return [Row(number, list(cells), delimiter) for number, cells in pairs]


def parse_blocks(chunks: Iterable[str], delimiter: str, name: str) -> Iterator[Block]:
    """Rows whose quoted cells may span lines, a block at a time.

    Cells are not stripped. A quoted "NA" gains a space, which tells it from R's missing value.
    """
    edge = f"[^{delimiter}\r\n]"
    quoted_na = re.compile(f'"NA"(?<!{edge}"NA")(?!{edge})')
    unread, number, wanted = "", 1, 0
    step = _BLOCK_CHARACTERS
    pieces = (chunk[at : at + step] for chunk in chunks for at in range(0, len(chunk), step))
    for chunk in chain(pieces, [""]):
        unread += chunk
        if chunk and len(unread) < wanted:
            continue
        lines = io.StringIO(quoted_na.sub('"NA "', unread), newline="").readlines()
        unfinished = [lines.pop()] if chunk and not chunk.endswith("\n") else []
        numbers, rows, n_read = _parse(lines, delimiter, number, name, last=not chunk)
        unread, number = "".join(lines[n_read:] + unfinished), number + n_read
        wanted = 2 * len(unread)  # A long cell is parsed only a few times.
        yield numbers, rows


def _parse(
    lines: list[str], delimiter: str, number: int, name: str | None, last: bool
) -> tuple[list[int], list[tuple[str, ...]], int]:
    """The line numbers and cells of the complete rows, and how many lines they take.

    Broken quoting is an error that names the file, or is passed over if there is no ``name``.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    read = partial(csv.reader, delimiter=delimiter, strict=True, skipinitialspace=True)
    with suppress(csv.Error):  # Most tables have a row on each line, so lines need no counting.
        if len(rows := list(map(tuple, read(lines[:_LINES_TRIED])))) == len(lines[:_LINES_TRIED]):
            rows += map(tuple, read(lines[_LINES_TRIED:]))
            if len(rows) == len(lines):
                return list(range(number, number + len(rows))), rows, len(rows)
    numbers, rows, done = [], [], 0
    while done < len(lines):
        start = done
        rest = map(lines.__getitem__, range(done, len(lines))) if done else lines
        reader = read(rest)
        try:
            for row in reader:
                end = start + reader.line_num
                if end > done + 1 and delimiter == "\t" and _are_rows(lines[done:end], row):
                    break
                numbers.append(number + done)
                rows.append(tuple(row))
                done = end
            else:
                break
        except csv.Error as error:
            if "end of data" in str(error) and not last and (name or rows):
                break
        # Many TSV files do not quote at all, so there a cell may just start with a quote.
        line = lines[done].rstrip("\r\n")
        if delimiter != "\t" and line.count('"') % 2 and name:
            raise InputError(
                f"{name}, line {number + done}: a quoted cell is not closed properly, or the file "
                'is truncated. Close the cell, and write a quote inside it twice ("").'
            )
        numbers.append(number + done)
        quote = None if delimiter == "\t" else '"'
        rows.append(tuple(next(csv.reader([line], delimiter=delimiter, quotechar=quote))))
        done += 1
    return numbers, rows, done


def _are_rows(lines: list[str], row: list[str]) -> bool:
    """Whether a supposed cell of several lines is TSV rows between two unrelated quotes."""
    return len({line.count("\t") for line in lines}) == 1 and any("\t" in cell for cell in row)
