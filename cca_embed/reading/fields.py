"""Finding fields by name, choosing those that hold the text, and laying records out by column."""

import datetime
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import chain
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import numpy as np

from cca_embed.reading.document import PLACES, Columns, Field
from cca_embed.reading.notes import Notes, listing
from cca_embed.reading.sniffing import NoText
from cca_embed.reading.values import Unquoted, is_missing
from cca_embed.runtime.errors import InputError

TextField = str | Sequence[str] | None
"""The field that holds the text, or several, of which each file must have at least one."""

DEFAULT_FIELD = "text"
NO_TEXT = "(no text)"
"""A ``text_field`` that asks for a table's fields alone, as when it is a sheet of metadata."""

MAX_FIELD_CHARACTERS = 1000
FIELD_DEPTH = 3

_MAX_LISTED = 20
_MOST_GAPS = 8
_PROSE_WORDS = 3
_ABOUT_THE_DATA = re.compile(r"codebook|dictionary|meta|readme|variables|schema", re.IGNORECASE)


class Request(NamedTuple):
    """What a format's reader is asked for."""

    name: str
    """What messages call the file."""
    wanted: TextField
    notes: Notes

    @property
    def text_fields(self) -> tuple[str, ...]:
        """The fields that the user named as the text, if any."""
        return as_names(self.wanted)

    @property
    def text_field(self) -> str | None:
        """The first of those."""
        return next(iter(self.text_fields), None)


class NoSuchField(NoText):
    """Records without the text field."""

    prose = ""
    """The field that holds their prose, if one does, so that this is not lost unnoticed."""


def as_names(wanted: TextField) -> tuple[str, ...]:
    """None, one name or several as a tuple."""
    if isinstance(wanted, str) or not isinstance(wanted, Iterable):
        return () if wanted is None else (str(wanted),)
    return tuple(dict.fromkeys(map(str, wanted)))


def matching(fields: Sequence[str], wanted: str | None) -> list[int]:
    """Where the wanted field is. Letter case counts only to tell apart fields named alike."""
    key = name_key(wanted or DEFAULT_FIELD)
    found = [at for at, field in enumerate(fields) if len(field) < 1000 and name_key(field) == key]
    return [at for at in found if fields[at] == wanted] or found


def name_key(name: str) -> str:
    """A name without what people do not see or mind: letter case, outer spaces, invisible marks."""
    if not name.isascii():
        visible = "".join(c for c in name if unicodedata.category(c) != "Cf")
        name = unicodedata.normalize("NFC", visible)
    return name.strip().casefold()


def look_up_field(names: Sequence[str], wanted: str) -> str | None:
    """The field that has this name, or else the only one whose dotted path ends in it."""
    if found := matching(names, wanted) if wanted else []:
        return names[found[0]]
    paths = [name for name in names if name_key(name).endswith(f".{name_key(wanted)}")]
    if len(paths) > 1:
        raise InputError(f"The field {wanted!r} is ambiguous. Choose one of: {listing(paths)}.")
    return paths[0] if paths else None


def find_field(names: Iterable[str], wanted: str) -> str:
    """The field that ``wanted`` means, or an error that lists them all."""
    names = list(names)
    if (found := look_up_field(names, wanted)) is not None:
        return found
    if not names:
        raise InputError(
            f"The documents have no field {wanted!r}, nor any other. Give files, a table or a "
            "list of dicts."
        )
    more = ""
    if set(names) <= set(PLACES):
        more = " Add others from a sheet with `metadata`, or from the names with `name_fields`."
    raise InputError(
        f"The documents have no field {wanted!r}. Their fields are: {listing(names)}.{more}"
    )


def text_columns(names: Sequence[str], wanted: TextField, subject: str) -> list[int]:
    """Where the text is among these fields, in the order asked for. It may be nowhere."""
    places = []
    for field in as_names(wanted) or (None,):
        if len(found := matching(names, field)) > 1:
            raise several_fields(subject, names, field)
        places += found
    return list(dict.fromkeys(places))


def no_such_field(
    name: str,
    fields: Iterable[str],
    wanted: TextField,
    more: str = "",
    sample: Columns | None = None,
) -> NoText:
    """The error for records that lack the wanted field. ``sample`` holds the first of them."""
    asked = " or ".join(map(repr, as_names(wanted) or [DEFAULT_FIELD]))
    lack, known = f"has no field {asked}", listing(fields)
    error = NoSuchField(
        f"{name} {lack}. Choose one with `text_field`{more}. Its fields are: {known}."
    )
    if sample and not _ABOUT_THE_DATA.search(PurePosixPath(name).name):
        error.prose = _prose_field(sample)
    return error.because(f"it {lack} (`text_field`), only {known}")


def several_fields(name: str, fields: Iterable[str], wanted: str | None) -> InputError:
    """The error for records that have the wanted field more than once."""
    return InputError(
        f"{name} has more than one field {wanted or DEFAULT_FIELD!r}. Choose one with "
        f"`text_field`, or rename one. Its fields are: {listing(fields)}."
    )


def _prose_field(columns: Columns) -> str:
    lengths = {}
    for key, values in columns.items():
        if words := [len(value.split()) for value in values if isinstance(value, str) and value]:
            lengths[key] = sum(words) / len(words)
    longest = max(lengths, key=lengths.__getitem__, default="")
    return longest if longest and lengths[longest] >= _PROSE_WORDS else ""


def by_column(records: Sequence[Mapping[str, Any]]) -> Iterator[tuple[slice, dict[str, Any]]]:
    """Yield runs of records as columns. Runs are short where keys vary, so the work is linear."""
    columns = _columns(records, FIELD_DEPTH)
    if columns is not None:
        yield slice(0, len(records)), columns
        return
    half = len(records) // 2
    for start, part in ((0, records[:half]), (half, records[half:])):
        for run, columns in by_column(part):
            yield slice(start + run.start, start + run.stop), columns


def _columns(records: Sequence[Mapping[str, Any]], depth: int) -> dict[str, Any] | None:
    """The records' values by dotted path, or None if those columns would be nearly empty."""
    keys = dict.fromkeys(chain.from_iterable(records))
    if len(keys) * len(records) > _MOST_GAPS * (sum(map(len, records)) + len(records)):
        return None
    columns: dict[str, Any] = {}
    for key in keys:
        values = [record.get(key) for record in records]
        if depth and dict in set(map(type, values)):
            inner = _columns([v if type(v) is dict else {} for v in values], depth - 1)
            if inner is None:
                return None
            columns |= {f"{key}.{name}": column for name, column in inner.items()}
            if all(value is None or type(value) is dict for value in values):
                continue
        columns[str(key)] = as_fields(values)
    return columns


def as_fields(values: Sequence[Any]) -> Sequence[Field]:
    """A column of any values as fields. Most need no change."""
    types = set(map(type, values)) - {type(None)}
    if types == {str} and max(map(len, filter(None, values)), default=0) <= MAX_FIELD_CHARACTERS:
        return values
    if types <= {int} or types == {bool}:
        return values
    return [as_field(value) for value in values]


def as_field(value: object) -> Field:
    """A value of a typed format. A short list of names is joined, and other lists are dropped."""
    if isinstance(value, str):
        return str(value[:MAX_FIELD_CHARACTERS])
    if isinstance(value, float):
        return None if math.isnan(value) else float(value)
    if isinstance(value, int | Unquoted):
        return str(value) if isinstance(value, bool) else value
    if is_missing(value):
        return None
    if isinstance(value, np.generic):
        return as_field(value.item())
    if isinstance(value, Decimal):
        return str(value.normalize() if value % 1 else int(value)) if value.is_finite() else None
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, list) and len(value) <= _MAX_LISTED and set(map(type, value)) == {str}:
        return ", ".join(value)[:MAX_FIELD_CHARACTERS]
    return None
