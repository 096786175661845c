"""Loading a sheet of metadata, and noticing one that lies among the texts that it describes."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias
from zipfile import BadZipFile, ZipFile

from cca_embed.reading.archives import Expansion
from cca_embed.reading.document import Batch, Field
from cca_embed.reading.fields import NO_TEXT, TextField, as_fields, text_columns
from cca_embed.reading.files import Part, find_files
from cca_embed.reading.formats import read_documents
from cca_embed.reading.metadata import Sheet, path_key
from cca_embed.reading.naming import name_parts
from cca_embed.reading.notes import Notes, listing
from cca_embed.reading.values import as_text
from cca_embed.runtime.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

Metadata: TypeAlias = "str | os.PathLike[str] | pd.DataFrame | None"
"""A table with more fields for the documents."""

_TABLE = re.compile(r"\.(?:[ct]sv|xls[xm]?|ods|dta|sav|jsonl?|parquet)(?:\.gz)?$", re.IGNORECASE)
_SHEET_NAME = re.compile(r"meta|index|docvars|catalog", re.IGNORECASE)
_FILE_HEADING = re.compile(r"file|path|doc|datei|fichier|archivo", re.IGNORECASE)
_ONLY_FILES = re.compile(r"file[\W_]?(?:name|path)?", re.IGNORECASE)
_MOST_TRIED = 10


def load_sheet(metadata: Metadata, files: Sequence[str], encoding: str | None) -> Sheet:
    """The sheet that the user named, keyed by the files' names if a column holds those."""
    if hasattr(metadata, "iloc"):
        frame = metadata.reset_index(drop=not any(metadata.index.names))  # type: ignore[union-attr]
        columns = {str(name): as_fields(values.tolist()) for name, values in frame.items()}
        sheet = Sheet("the metadata", columns)
    elif isinstance(metadata, str | os.PathLike) and len(found := find_files(metadata)) == 1:
        sheet = _read(replace(found[0], optional=False), encoding)
    else:
        raise InputError("`metadata` is the path of one table, or a DataFrame.")
    if not sheet.n_rows:
        raise InputError(f"{sheet.name} has no rows below its header. Check `metadata`.")
    # The members of an archive are not known yet, so there the heading has to tell.
    headed = filter(_ONLY_FILES.fullmatch, sheet.columns if files else ())
    return replace(sheet, file_column=_file_column(sheet, files) or next(headed, ""))


def sheets_among(
    parts: Sequence[Part], encoding: str | None, text_field: TextField
) -> dict[Part, Sheet]:
    """The tables among some files that name the others, each with the files below its folder."""
    tables = [
        at for at, part in enumerate(parts) if _TABLE.search(part.file or part.name) and part.size
    ]
    if len(tables) > _MOST_TRIED:
        tables = [
            at for at in tables if _SHEET_NAME.search(Path(parts[at].file or parts[at].name).name)
        ]
    if not tables or len(parts) < 2:
        return {}
    named, found = name_parts(parts, Notes()), {}
    for at in tables:
        name = parts[at].name.partition("::")[0]
        home = name[: max(name.rfind("/"), name.rfind(os.sep)) + 1]
        others = [part for part in named if part is not named[at]]
        files = [part.file for part in others if part.name.startswith(home)]
        files = files or [part.file for part in others]
        with suppress(InputError):  # Reading the corpus will tell of a fault in it.
            sample = _read(parts[at], encoding, n_batches=1)
            names = list(sample.columns)
            text = [names[place] for place in text_columns(names, text_field, sample.name)]
            if (column := _file_column(sample, files, strict=False)) and text in ([], [column]):
                found[parts[at]] = files
    sheets = {part: _read(part, encoding) for part in found}
    return {
        part: replace(
            sheet, file_column=_file_column(sheet, found[part]), files=frozenset(found[part])
        )
        for part, sheet in sheets.items()
    }


def zipped_files(parts: Sequence[Part]) -> list[Part]:
    """The files in a corpus that is one zip archive, if a table is among them."""
    if len(parts) > 1 or not parts or not parts[0].name.lower().endswith(".zip"):
        return []
    archive, members = Path(parts[0].name).absolute(), []
    with suppress(OSError, BadZipFile), ZipFile(archive) as opened:
        if any(map(_TABLE.search, opened.namelist())):
            expansion = Expansion(parts[0].label, parts[0].size or 0)
            for member in opened.infolist():
                expansion.add(member.file_size)
            members = find_files(f"zip://::{archive}", quiet=True)
    files = [part.file.removeprefix(f"{archive.stem}/") for part in members]
    return [
        replace(part, file=file, folder=file.rpartition("/")[0] or archive.stem)
        for part, file in zip(members, files, strict=True)
    ]


def _read(part: Part, encoding: str | None, n_batches: int | None = None) -> Sheet:
    columns: dict[str, list[Field]] = {}
    n_rows, decimal_comma = 0, False
    unfit = InputError(f"{part.label} is not a table. Give `metadata` a CSV file or a workbook.")
    try:
        for batch in islice(read_documents([part], encoding, NO_TEXT, quiet=True), n_batches):
            if not isinstance(batch, Batch):
                raise unfit
            for name, values in batch.columns.items():
                column = columns.setdefault(name, [])
                column += [None] * (n_rows - len(column)) + list(values)
            n_rows, decimal_comma = n_rows + len(batch.texts), batch.decimal_comma
    except InputError as error:
        raise unfit if NO_TEXT in str(error) else error from None
    padded = {name: values + [None] * (n_rows - len(values)) for name, values in columns.items()}
    return Sheet(part.label, padded, decimal_comma)


def _file_column(sheet: Sheet, files: Sequence[str], strict: bool = True) -> str:
    """The column that names half of the files, or of which half names files, if there is one."""
    stems = {path_key(file)[-1] for file in files}
    if all(map(_TABLE.search, files)):  # The ids in one table are not names of other tables.
        named = list(filter(_ONLY_FILES.fullmatch, sheet.columns))
    else:
        named = list(sheet.columns)
    keys = {name: _stems(sheet.columns[name]) for name in named}
    merits = {
        name: (len(stems.intersection(own)), bool(_FILE_HEADING.search(name)))
        for name, own in keys.items()
        if 2 * len(stems.intersection(own)) >= max(1, min(len(stems), len(set(own))))
        and 2 * len(set(sheet.columns[name])) > sheet.n_rows
    }
    best = [name for name, merit in merits.items() if merit == max(merits.values())]
    if strict and any(keys[name] != keys[best[0]] for name in best):
        raise InputError(
            f"In {sheet.name}, each of {listing(best)} could hold the files' names. Call the one "
            "that does 'file'."
        )
    return best[0] if best else ""


def _stems(values: Iterable[Field]) -> list[str]:
    return [path_key(as_text(value))[-1] for value in values]
