"""A table as documents: its text columns, and its other columns as fields."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from operator import itemgetter

from cca_embed.reading.document import Batch, Field
from cca_embed.reading.fields import (
    NO_TEXT,
    NoSuchField,
    Request,
    TextField,
    as_fields,
    as_names,
    matching,
    no_such_field,
    text_columns,
)
from cca_embed.reading.spreadsheets import read_sheets
from cca_embed.reading.streams import Stream
from cca_embed.reading.tables import (
    DELIMITERS,
    SAMPLED_ROWS,
    Block,
    Row,
    TableLayout,
    find_layout,
    parse_blocks,
    sample_rows,
)
from cca_embed.reading.values import Unquoted
from cca_embed.runtime.errors import InputError

_HEADINGS = re.compile(r"[^\t]*+\t.*|[^,;|]{0,80}+(?:[,;|](?! )[^,;|]{0,80}+)+")
_TEXT_CELL = re.compile(r"(?:^|[\t,;|])[^\w\t,;|]*text[^\w\t,;|]*(?:[\t,;|]|$)", re.IGNORECASE)
_FIGURES = re.compile(r"[-+]?\d[\d\s.,:/TZ+-]*")
_SURVEY_COLUMNS = {"startdate", "enddate", "recordeddate", "responseid", "finished", "progress"}
_MAX_HEADING_WORDS = 4
_FIRST_LINES = 11
_FITS = 0.9


def read_table(head: str, rest: Iterator[str], request: Request) -> Iterator[Batch]:
    """The documents of a CSV or TSV file, given its first chunk and the others."""
    layout = _layout(head, request.text_fields)
    blocks = parse_blocks(chain([head], rest), layout.first.delimiter, request.name)
    return _batches(blocks, layout, request)


def read_workbook(stream: Stream, request: Request) -> Iterator[Batch]:
    """The documents of every sheet that has the text column."""
    sheets = []
    for title, rows in read_sheets(stream):
        first = list(islice(rows, SAMPLED_ROWS))
        sample = [Row(number, cells, "") for number, cells in enumerate(first, 1)]
        layout = find_layout([sample], partial(_names_text, request.text_fields))
        sheets.append((title, chain(first, rows), layout))
    has_table = any(layout.named or len(layout.first.cells) > 1 for *_, layout in sheets)
    lacking, found = dict[NoSuchField, int](), False
    for title, rows, layout in sheets:
        sheet = request._replace(name=f"{request.name} (sheet {title!r})")
        try:
            if has_table and len(layout.first.cells) == 1 and not layout.named:  # These are notes.
                raise no_such_field(sheet.name, layout.first.cells, request.wanted)
            for batch in _batches(_in_blocks(rows), layout, sheet):
                found = True
                yield batch._replace(fields={"sheet": title})
        except NoSuchField as error:
            lacking[error] = len(layout.first.cells)
        if found and request.text_field == NO_TEXT:
            return
    if lacking and not found:
        raise max(lacking, key=lacking.__getitem__)
    for lack in lacking:
        request.notes.note("sheet", f"Skipped a sheet: {lack}")


def _in_blocks(rows: Iterator[list[str]]) -> Iterator[Block]:
    number = 1
    while block := list(map(tuple, islice(rows, 1024))):
        yield list(range(number, number := number + len(block))), block


def _layout(head: str, wanted: tuple[str, ...]) -> TableLayout:
    samples = (sample_rows(head, d) for d in DELIMITERS if d == "\t" or d in head)
    return find_layout(samples, partial(_names_text, wanted))


def _names_text(wanted: tuple[str, ...], cells: list[str]) -> bool:
    """Whether a row holds the text column's name. A column's number is not a name."""
    names = [cell for cell in cells if cell]
    counts_up = names == [str(number) for number in range(len(names))]  # So does pandas' header.
    return any(
        matching(cells, field)
        for field in wanted or (None,)
        if counts_up or not (field and _column_number(field, len(cells)))
    )


def _column_number(field: str, width: int) -> int:
    """The column that a field such as "2" stands for, counted from 1, or else 0."""
    return int(field) if field.isdecimal() and len(field) < 9 and int(field) <= width else 0


def _batches(blocks: Iterable[Block], layout: TableLayout, request: Request) -> Iterator[Batch]:
    if not (header := tuple(layout.first.cells)):
        return
    text_at, has_header = _choose_columns(layout, request)
    if layout.title:
        skipped = f"Skipped what precedes row {layout.first.line} of {request.name}."
        request.notes.note("title", skipped)
    names = [name.strip() if has_header else str(at + 1) for at, name in enumerate(header)]
    others = _field_names(names, text_at)
    start = _last_heading(layout).line + 1 if has_header else layout.first.line
    warned: set[str] = set()
    for lines, rows in blocks:
        if lines and lines[0] < start:
            skip = sum(line < start for line in lines)
            lines, rows = lines[skip:], rows[skip:]
        if {*map(len, rows)} != {len(header)} or not all(map(any, rows)) or header in rows:
            pairs = zip(lines, rows, strict=True)
            filled = [(n, row) for n, row in pairs if any(map(str.strip, row))]
            data = [(n, row) for n, row in filled if not (has_header and row == header)]
            rows = [_evened(*pair, layout, text_at, request, warned) for pair in data]
        if rows:
            cells = [list(map(itemgetter(at), rows)) for at in range(len(header))]
            yield Batch(
                _texts([cells[at] for at in text_at], len(rows)),
                {name: _fields(cells[at]) for name, at in others.items()},
                text_fields=tuple(names[at] for at in text_at),
                decimal_comma=layout.first.delimiter == ";",
            )


def _choose_columns(layout: TableLayout, request: Request) -> tuple[list[int], bool]:
    """The text's columns, and whether the first row is a header."""
    header, name, wanted = layout.first.cells, request.name, request.text_fields
    if wanted == (NO_TEXT,):
        return [], True
    if layout.named:
        return text_columns(header, wanted, name), True
    if wanted and all(numbers := [_column_number(field, len(header)) for field in wanted]):
        return [number - 1 for number in numbers], False
    if not wanted and len(header) == 1:
        if has_header := len(header[0].split()) == 1:
            only = f"Read the column {header[0]!r} of {name}, as there is no other."
            request.notes.note("field", only)
        return [0], has_header
    sample = dict(zip(header, zip(*layout.even_rows, strict=True), strict=False))
    raise no_such_field(name, header, wanted, " (by number from 1, if there is no header)", sample)


def _field_names(names: list[str], text_at: list[int]) -> dict[str, int]:
    """The places of the named columns beside the text. A repeated name is numbered."""
    places: dict[str, int] = {}
    for at, name in enumerate(names):
        if name and at not in text_at:
            places[f"{name} ({at + 1})" if name in places else name] = at
    return places


def _last_heading(layout: TableLayout) -> Row:
    """Qualtrics puts two more rows under its header: the questions' wording, and their ids."""
    last, squeezed = layout.first, lambda cell: cell.replace(" ", "").casefold()
    for row in layout.below[:2]:
        pairs = zip(map(squeezed, layout.first.cells), map(squeezed, row.cells), strict=False)
        repeats = any(name == cell and name in _SURVEY_COLUMNS for name, cell in pairs)
        if (repeats and row is layout.below[0]) or row.cells[0].startswith('{"ImportId":'):
            last = row
    return last


def _evened(
    line: int,
    row: tuple[str, ...],
    layout: TableLayout,
    text_at: list[int],
    request: Request,
    warned: set[str],
) -> tuple[str, ...]:
    """A row with a cell for each heading."""
    width, delimiter, where = len(layout.first.cells), layout.first.delimiter, f"line {line}"
    problem = ""
    if any(map(str.strip, row[width:])):
        if width - 1 not in text_at:
            raise InputError(
                f"{request.name}, {where}: there are {len(row)} cells under {width} headings. "
                f"Put quotes around cells that hold {delimiter!r}."
            )
        row = (*row[: width - 1], delimiter.join(row[width - 1 :]))
        problem = (width > 1) * (
            "there are more cells than headings. Here and below, the extra cells were read as "
            "part of the text."
        )
    elif len(row) < width and any(text_at):
        problem = (
            "there are fewer cells than headings, so text may be lost here and below. Put quotes "
            "around cells that hold a line end."
        )
    if problem and problem not in warned:
        warned.add(problem)
        request.notes.warn(problem, f"{request.name}, {where}: {problem}")
    return row[:width] + ("",) * (width - len(row))


def _texts(columns: list[list[str]], n_rows: int) -> Sequence[str]:
    """Each row's text, in which every column is a paragraph."""
    texts = [
        ["" if c == "NA" else c for c in cells] if "NA" in cells else cells for cells in columns
    ]
    if len(texts) == 1:
        return texts[0]
    return ["\n\n".join(filter(None, cells)) for cells in zip(*texts, strict=True)] or [""] * n_rows


def _fields(cells: list[str]) -> Sequence[Field]:
    return as_fields([Unquoted.NA if c == "NA" else c for c in cells] if "NA" in cells else cells)


def looks_like_table(head: str, wanted: TextField) -> bool:
    """Whether a file without a table's name has a header, and rows to match."""
    lines = [line[:10_000] for line in head.lstrip().splitlines()[:_FIRST_LINES]]
    if not (fields := as_names(wanted)) and not any(map(_may_be_header, lines)):
        return False
    layout = _layout(head, fields)
    header, rows = layout.first.cells, layout.even_rows
    unnamed = len(header) > 1 and any(field.isdecimal() or field == NO_TEXT for field in fields)
    if fields and (layout.named or unnamed):
        return True
    if (
        len(header) < 2
        or len(rows) < _FITS * len(layout.below)
        or len(layout.title) >= len(lines) - 1
    ):
        return False
    if layout.named:
        return all(len(name.split()) <= _MAX_HEADING_WORDS for name in header)
    return len(rows) > 1 and any(map(_HEADINGS.fullmatch, lines)) and _are_headings(header, rows)


def _may_be_header(line: str) -> bool:
    return bool(_HEADINGS.fullmatch(line) or ("text" in line.lower() and _TEXT_CELL.search(line)))


def _are_headings(header: list[str], rows: list[list[str]]) -> bool:
    """Whether the first row is names, unlike the numbers, dates or sentences of some column."""
    pairs = list(zip(header, zip(*rows, strict=True), strict=True))
    if any(name and (name in cells or not any(map(str.isalpha, name))) for name, cells in pairs):
        return False

    def differs(name: str, cells: tuple[str, ...]) -> bool:
        figures = sum(bool(_FIGURES.fullmatch(cell)) for cell in cells)
        words = sum(len(cell.split()) for cell in cells) / len(cells)
        return figures > _FITS * len(cells) or (len(name.split()) <= 2 and words > 4)

    return any(differs(name, cells) for name, cells in pairs)


def has_bare_columns(head: str) -> bool:
    """Whether plain text is tab-separated columns without a header."""
    lines = head.strip().splitlines()[:50] if "\t" in head else []
    tabs = {line.strip().count("\t") for line in lines[:-1] if line.strip()}
    return len(lines) > 3 and len(tabs) == 1 and tabs != {0}
