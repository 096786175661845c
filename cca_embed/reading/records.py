"""Records, as JSON and Parquet have them, as documents."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

from cca_embed.reading.document import Batch
from cca_embed.reading.fields import (
    DEFAULT_FIELD,
    FIELD_DEPTH,
    NO_TEXT,
    Request,
    as_field,
    by_column,
    matching,
    name_key,
    no_such_field,
    several_fields,
)
from cca_embed.reading.notes import listing
from cca_embed.runtime.errors import InputError

RECORDS_SEARCHED = 10_000
MAX_NESTING = 100

_MOST_RECORDS = 4096
_ABSENT = object()
_matching = lru_cache(maxsize=256)(matching)


def read_records(blocks: Iterable[list[Any]], request: Request) -> Iterator[Batch]:
    """A document for each object, string or list of tokens, given a list of them at a time."""
    name, wanted, blocks = request.name, request.text_fields, iter(blocks)
    first: list[Any] = []
    while len(first) < 2 and (block := next(blocks, None)) is not None:
        first += block
    if len(first) == 1 and isinstance(first[0], dict):
        first = _unwrapped(first[0], wanted, name)
    keys = {key for record in first[:2] for key in _paths(record)}
    if not wanted and len(keys) == 1 and not matching(list(keys), None):
        wanted = tuple(keys)
        request.notes.note(
            "field", f"Read the field {wanted[0]!r} of {name}, as there is no other."
        )

    seen: dict[str, None] = {}
    n_found = n_absent = 0
    for block in chain([first], blocks):
        for start in range(0, len(block), _MOST_RECORDS):
            records = block[start : start + _MOST_RECORDS]
            for batch in _batches(records, wanted, name):
                n_found, n_absent = n_found + len(batch.texts), n_absent - len(batch.texts)
                yield batch
            n_absent += len(records)
            if not n_found:
                seen |= dict.fromkeys(chain.from_iterable(map(_paths, records)))
        if not n_found and n_absent >= RECORDS_SEARCHED:
            break
    if n_absent and not n_found:
        raise no_such_field(name, seen, wanted, sample=next(by_column(first[:100]))[1])
    if n_absent:
        request.notes.warn(
            "missing field",
            f"Skipped {n_absent:,} of the {n_absent + n_found:,} records of {name}, which have no "
            f"field {listing(wanted or [DEFAULT_FIELD])}.",
        )


def _batches(records: list[Any], wanted: tuple[str, ...], name: str) -> Iterator[Batch]:
    """The records that have a text, by column."""
    used: dict[str, None] = {}
    if (key := _plain_text_key(records, wanted)) is not None:
        texts, used[key] = [record.pop(key) for record in records], None
    else:
        pairs = [(_text_of(record, wanted, name, used), record) for record in records]
        texts = [text for text, _ in pairs if text is not None]
        records = [r if isinstance(r, dict) else {} for text, r in pairs if text is not None]
    taken = {name_key(field) for field in used}
    for run, columns in by_column(records) if records else ():
        others = {key: values for key, values in columns.items() if name_key(key) not in taken}
        yield Batch(texts[run], others, text_fields=tuple(used))


def _plain_text_key(records: list[Any], wanted: tuple[str, ...]) -> str | None:
    """The key under which every record has its text as one string, as is usual."""
    if len(wanted) > 1 or set(map(type, records)) != {dict}:
        return None
    keys = tuple(records[0])
    if len(found := _matching(keys, wanted[0] if wanted else None)) != 1:
        return None
    key = keys[found[0]]
    return key if {type(record.get(key)) for record in records} == {str} else None


def _text_of(
    record: object, wanted: tuple[str, ...], name: str, used: dict[str, None]
) -> str | None:
    """A record's text, with a paragraph for each wanted field. None if it has none of them."""
    if not isinstance(record, dict):
        return _text(record, name)
    if wanted == (NO_TEXT,):
        return ""
    values = {field: _find(record, field, name) for field in wanted or (None,)}
    found = {field or DEFAULT_FIELD: v for field, v in values.items() if v is not _ABSENT}
    used |= dict.fromkeys(found)
    return "\n\n".join(filter(None, (_text(v, name) for v in found.values()))) if found else None


def is_records(value: object) -> bool:
    """Whether this is a list of objects."""
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _unwrapped(only: dict, wanted: tuple[str, ...], name: str) -> list:
    """The records inside a file's lone object: a list under one key, or pandas' columns."""
    values = (_find(only, field, name) for field in wanted or (None,))
    text = next((value for value in values if value is not _ABSENT), _ABSENT)
    lists = [value for value in only.values() if is_records(value)]
    if text is _ABSENT and len(lists) == 1:
        return lists[0]
    all_lists = all(isinstance(value, list) for value in only.values())
    if text is _ABSENT and only.keys() >= {"columns", "data"} and all_lists:
        rows = (row for row in only["data"] if isinstance(row, list))
        return [dict(zip(map(str, only["columns"]), row, strict=False)) for row in rows]
    if isinstance(text, dict) and _is_column(text):
        columns = {key: column for key, column in only.items() if isinstance(column, dict)}
        if any(column is text for column in columns.values()):
            return [{key: column.get(row) for key, column in columns.items()} for row in text]
    return [only]


def _is_column(value: dict) -> bool:
    """Whether this maps row numbers to cells, as pandas writes by default."""
    return all(map(str.isdigit, value))


def _find(record: dict, field: str | None, name: str) -> object:
    """The wanted value. Dots lead into nested objects, and lists of them."""
    keys = tuple(record)
    found = _matching(keys, field)
    if len(found) > 1:
        raise several_fields(name, keys, field)
    if found:
        return record[keys[found[0]]]
    outer, _, inner = (field or "").partition(".")
    nested = _find(record, outer, name) if inner else None
    if isinstance(nested, dict):
        return _find(nested, inner, name)
    if isinstance(nested, list):
        values = (_find(item, inner, name) for item in nested if isinstance(item, dict))
        return [[value] for value in values if value is not _ABSENT] or _ABSENT
    return _ABSENT


def _paths(record: object, depth: int = FIELD_DEPTH) -> Iterator[str]:
    for key, value in record.items() if isinstance(record, dict) else ():
        if isinstance(value, dict) and value and depth and not _is_column(value):
            yield from (f"{key}.{inner}" for inner in _paths(value, depth - 1))
        else:
            yield key


def _text(value: object, name: str, depth: int = 0) -> str:
    """A field's text. A list holds the tokens of one line, styled runs, or paragraphs."""
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):  # Older writers of Parquet do not mark their strings.
        return value.decode("utf-8", "replace")
    if isinstance(value, dict):
        if not _is_column(value):
            raise InputError(
                f"The text field of {name} holds objects with the fields {listing(value)}. "
                'Name one as `text_field="OUTER.INNER"`.'
            )
        value = list(value.values())
    if not isinstance(value, list):
        return "" if isinstance(value, bool) or as_field(value) is None else str(value)
    if depth == MAX_NESTING:
        raise InputError(
            f"The text field of {name} nests too deeply: {MAX_NESTING} levels are the limit. "
            "Mend or remove that record."
        )
    if any(map(_is_styled_run, value)):
        runs = (item["text"] if _is_styled_run(item) else item for item in value)
        return "".join(_text(run, name, depth + 1) for run in runs)
    if all(isinstance(item, str | int | float) and " " not in str(item) for item in value):
        return " ".join(map(str, value))
    return "\n\n".join(_text(item, name, depth + 1) for item in value)


def _is_styled_run(item: object) -> bool:
    """Telegram saves a message as a list of strings and of objects for its links and bold parts."""
    return isinstance(item, dict) and "type" in item and isinstance(item.get("text"), str)
