"""Whatever a caller passes as a corpus, as one stream of chunks and a table of fields."""

import os
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from cca_embed.reading.chunks import (
    CHUNK_BYTES,
    DOCUMENT_END,
    PIECE_END,
    coalesce,
    encode_document,
)
from cca_embed.reading.conditions import Condition
from cca_embed.reading.document import Batch, Document, Item, columns_of
from cca_embed.reading.field_store import FieldStore, FieldWriter, FrameFields
from cca_embed.reading.field_types import Evidence, FieldType
from cca_embed.reading.fields import (
    TextField,
    as_fields,
    as_names,
    by_column,
    find_field,
    matching,
    no_such_field,
    text_columns,
)
from cca_embed.reading.files import Part, find_files, is_url
from cca_embed.reading.formats import read_documents
from cca_embed.reading.metadata import Join, Sheet
from cca_embed.reading.naming import name_parts
from cca_embed.reading.notes import Notes
from cca_embed.reading.selection import ConditionTest, Selection
from cca_embed.reading.sheets import Metadata, load_sheet, sheets_among, zipped_files
from cca_embed.reading.values import is_missing
from cca_embed.runtime.errors import InputError, InputWarning

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = (
    str
    | os.PathLike[str]
    | Part
    | Iterable[os.PathLike[str] | Part]
    | Iterable[str | None]
    | Iterable[Iterable[str] | None]
    | Iterable[Mapping[str, object]]
)
"""A path, paths, documents, token lists or records. A DataFrame counts as the last."""

_KINDS = (
    "Give a path, a DataFrame, or a list of documents (str), of token lists or of pathlib.Path."
)
_TOKENS_AT_ONCE = CHUNK_BYTES // 8
_RECORDS_AT_ONCE = 256

Items = Iterable[Item]


@dataclass(frozen=True)
class Reading:
    """How to read a source."""

    encoding: str | None = None
    text_field: TextField = None
    conditions: tuple[Condition, ...] = ()
    keep_tokens: bool = False
    """Whether token lists are taken exactly as they are."""
    metadata: Metadata = None
    name_fields: str | None = None
    sheets: tuple[Sheet, ...] | None = None
    """The sheets to join, once :func:`find_sheets` has loaded them."""

    def new_selection(self) -> Selection:
        """An empty tally for one reading."""
        return Selection(self.conditions, as_names(self.text_field))


@dataclass
class Text:
    """A corpus on its way to the tokeniser. Its fields and counts fill as the chunks are read."""

    name: str
    selection: Selection
    chunks: Iterable[bytes] = ()
    """With ``DOCUMENT_END`` after each document."""
    fields: FieldStore | FrameFields = field(default_factory=FieldStore)
    verbatim: bool = False
    """Whether ``PIECE_END`` delimits the tokens, not white space."""
    n_missing: int = 0
    """Documents that were ``None``, NaN or ``pd.NA``. They stay, without words."""
    reopen: "Callable[[], Text] | None" = None
    """Starts again, where the source allows it."""

    @property
    def text_fields(self) -> tuple[str, ...]:
        """The columns that have been read as the text."""
        return tuple(self.selection.text_fields)


def open_source(source: Source, reading: Reading) -> Text:
    """Tell what kind of corpus ``source`` is, from its type and its first item."""
    if isinstance(source, str | os.PathLike | Part):
        return _open_files([source], reading)
    if hasattr(source, "columns") and hasattr(source, "to_pandas"):
        import pyarrow

        # This is a table of Arrow's or Polars'. As floats, its long ids would run together.
        source = pyarrow.table(source).to_pandas(integer_object_nulls=True)
    if hasattr(source, "iloc"):
        text = _open_table(cast("pd.DataFrame | pd.Series", source), reading)
    elif isinstance(source, bytes | bytearray | Mapping) or not isinstance(source, Iterable):
        raise InputError(f"Cannot read an object of type {type(source).__name__}. {_KINDS}")
    else:
        text = _open_items(source, reading)
    if text.reopen is None and (isinstance(source, list | tuple) or hasattr(source, "iloc")):
        text.reopen = partial(open_source, source, reading)
    return text


def find_sheets(parts: Sequence[Part], reading: Reading) -> tuple[list[Part], Reading]:
    """The files without the sheets that describe them, and a ``reading`` that has those loaded.

    It is called once for a whole corpus, before its parts are dealt to workers.
    """
    if reading.sheets is not None:
        return list(parts), reading
    if reading.metadata is None:
        members = zipped_files(parts)
        found = sheets_among(members or parts, reading.encoding, reading.text_field)
        texts = [part for part in (found and members) or parts if part not in found]
        sheets = tuple(found.values())
    else:
        own = reading.metadata if isinstance(reading.metadata, str | os.PathLike) else ""
        texts = [p for p in parts if os.path.realpath(p.name) != os.path.realpath(own)] or [*parts]
        files = [part.file for part in name_parts(texts, Notes())]
        sheets = (load_sheet(reading.metadata, files, reading.encoding),)
    return texts, replace(reading, metadata=None, sheets=sheets)


def _open_files(names: Iterable[object], reading: Reading) -> Text:
    parts: list[Part] = []
    labels: list[str] = []
    for number, name in enumerate(names):
        if not isinstance(name, str | os.PathLike | Part):
            raise _misfit(number, name, "a path")
        parts += [name] if isinstance(name, Part) else find_files(name)
        labels.append(name.name if isinstance(name, Part) else os.fspath(name))
    first = "standard input" if labels[0] == "-" else labels[0]
    label = first if len(labels) == 1 else f"{first} and the other files"
    parts, reading = find_sheets(parts, reading)
    text = Text(label, reading.new_selection())
    read = partial(read_documents, parts, reading.encoding, reading.text_field)
    repeatable = all(part.size is not None or is_url(part.name) for part in parts)  # No pipe is.
    reread = partial(read, quiet=True) if repeatable else None
    text.chunks = coalesce(_encoded(_kept(read(), reread, reading, text)))
    text.reopen = partial(_open_files, parts, reading) if repeatable else None
    return text


def _kept(items: Items, reread: Callable[[], Items] | None, reading: Reading, text: Text) -> Items:
    """Join the fields from outside, apply the conditions, and store the fields of what is kept."""
    selection, store = text.selection, cast(FieldStore, text.fields)
    sheets, writer = reading.sheets or (), FieldWriter(store)

    def look_ahead(name: str) -> Iterator[tuple[object, int]]:
        join = Join(sheets, reading.name_fields, {})
        for columns in map(columns_of, map(join, reread() if reread else ())):
            for at in matching(names := list(columns), name)[:1]:
                yield from Counter(columns[names[at]]).items()

    for sheet in (sheet for sheet in sheets if sheet.decimal_comma):
        store.usual |= dict.fromkeys(sheet.columns, FieldType(decimal_comma=True))
    tests = [
        ConditionTest(one, evidence=Evidence(), look_ahead=reread and look_ahead, usual=store.usual)
        for one in reading.conditions
    ]
    for item in map(Join(sheets, reading.name_fields, selection.joins), items):
        if isinstance(item, Batch):
            selection.text_fields |= dict.fromkeys(item.text_fields)
            if item.unread:
                selection.unread[str(item.fields["file"])] = item.unread
                continue
            if item.decimal_comma:
                store.usual |= dict.fromkeys(item.columns, FieldType(decimal_comma=True))
        if tests:
            first, size = selection.n_seen, len(item.texts) if isinstance(item, Batch) else 1
            if not (rows := selection.keep(tests, columns_of(item), size)):
                continue
            store.input_numbers.extend(first + row for row in rows)
            item = item.take(rows) if isinstance(item, Batch) and len(rows) < size else item
        writer.add(item)
        yield item
    writer.flush()
    for test in tests:
        test.confirm()
        store.usual[test.name] = test.type


def _encoded(items: Items) -> Iterator[bytes]:
    end = b"\n" + DOCUMENT_END
    for item in items:
        if isinstance(item, Batch) and sum(map(len, item.texts)) < CHUNK_BYTES:
            yield end.join([text.encode("utf-8", "surrogatepass") for text in item.texts]) + end
            continue
        texts = [item.text] if isinstance(item, Document) else item.texts
        for text in texts:
            yield from encode_document(text, "A document") if isinstance(text, str) else text
            yield DOCUMENT_END


def _without_files(reading: Reading) -> Reading:
    """The ``reading`` for documents that come from no file."""
    if reading.name_fields is not None:
        raise InputError("`name_fields` reads files' names, but no files were given. Leave it out.")
    return find_sheets([], reading)[1]


def _open_table(table: "pd.DataFrame | pd.Series", reading: Reading) -> Text:
    """The caller's own columns serve as the fields. A named index is one of them."""
    selection = reading.new_selection()
    if table.ndim == 1:
        items, fields = table.tolist(), table.to_frame().iloc[:, :0]
    else:
        names = [str(name) for name in table.columns]
        places = _text_columns(names, reading.text_field, "The table")
        selection.text_fields = dict.fromkeys(names[at] for at in places)
        items = _joined_texts([table.iloc[:, at].tolist() for at in places])
        fields = table.set_axis(names, axis=1).drop(columns=[*selection.text_fields])
        fields = fields.loc[:, ~fields.columns.duplicated()]
    if items and isinstance(items[0], os.PathLike | Mapping):
        return _open_items(items, reading)
    named = [name for name in fields.index.names if isinstance(name, str) and name not in fields]
    fields = (fields.reset_index(named) if named else fields).reset_index(drop=True)
    for sheet in _without_files(reading).sheets or ():
        columns = {name: as_fields(values.tolist()) for name, values in fields.items()}
        more = Join([sheet], None, selection.joins).columns_by_id(sheet, columns, len(items))
        fields = fields.join(type(fields)(more, dtype=object))
    store = FrameFields(fields)
    if reading.conditions:
        rows = selection.rows(lambda name: store.column(find_field(fields, name)), len(items))
        items, store = [items[row] for row in rows], replace(store, rows=rows)
    return _fill(Text("the documents", selection, fields=store), iter(items), reading)


def _text_columns(names: Sequence[str], wanted: TextField, subject: str) -> list[int]:
    if not (places := text_columns(names, wanted, subject)):
        raise no_such_field(subject, names, wanted)
    return places


def _joined_texts(columns: list[list[Any]]) -> list[Any]:
    """The text of each record, in which each of several fields is a paragraph."""
    if len(columns) == 1:
        return columns[0]
    rows = zip(*columns, strict=True)
    return ["\n\n".join(str(cell) for cell in row if not is_missing(cell)) or None for row in rows]


def _open_items(source: Iterable[object], reading: Reading) -> Text:
    text, rest = Text("the documents", reading.new_selection()), iter(source)
    used = " (an iterator can be read only once)" if rest is source else ""
    first, items = _peek(rest)
    if isinstance(first, os.PathLike | Part):
        return _open_files(items, reading)
    reading = _without_files(reading)
    if isinstance(first, Mapping):
        read = partial(_records, wanted=reading.text_field)
        reread = partial(read, source) if isinstance(source, list | tuple) else None
        batches = cast(Iterable[Batch], _kept(read(items), reread, reading, text))
        return _fill(text, chain.from_iterable(batch.texts for batch in batches), reading)
    if first is None:
        text.name = f"the input{used}"
    elif reading.sheets:
        raise InputError("`metadata` is joined to files or records, and these are bare texts.")
    elif reading.conditions:
        Selection(reading.conditions, n_seen=1).check()  # there are no fields
    elif isinstance(source, list | tuple) and all(map(_names_a_file, source[:10])):
        warnings.warn(
            f"{first!r} names a file, but the strings in a list are the documents themselves. "
            "To read files, give pathlib.Path objects.",
            InputWarning,
            stacklevel=4,
        )
    return _fill(text, items, reading)


def _peek(items: Iterator[object]) -> tuple[object, Iterator[object]]:
    """The first item that is not missing, and all the items."""
    opening = []
    for item in items:
        opening.append(item)
        if not is_missing(item):
            return item, chain(opening, items)
    return None, iter(opening)


def _names_a_file(item: object) -> bool:
    return isinstance(item, str) and "." in item and os.path.isfile(item)  # noqa: PTH113


def _records(items: Iterable[object], wanted: TextField) -> Iterator[Batch]:
    """A caller's dicts in batches."""
    numbered, keys, size = enumerate(items), list[Any](), 8
    while block := list(islice(numbered, size)):
        for number, item in block:
            if not isinstance(item, Mapping) and not is_missing(item):
                raise _misfit(number, item, "a dict")
        records = [item if isinstance(item, Mapping) else {} for _, item in block]
        if len(keys) < max(1, len(as_names(wanted))) and any(records):
            own = list(dict.fromkeys(chain(keys, *records)))
            keys = [own[at] for at in _text_columns([*map(str, own)], wanted, "The record")]
        texts = _joined_texts([[record.get(key) for record in records] for key in keys or [None]])
        others = [{k: v for k, v in record.items() if k not in keys} for record in records]
        for run, columns in by_column(others):
            yield Batch(texts[run], columns, text_fields=tuple(map(str, keys)))
        length = sum(len(text) for text in texts if isinstance(text, str | list))
        size = min(1 + size * CHUNK_BYTES // (8 * length + 1), 2 * size, _RECORDS_AT_ONCE)


def _fill(text: Text, items: Iterator[object], reading: Reading) -> Text:
    first, items = _peek(items)
    if first is None or isinstance(first, str):
        text.chunks = coalesce(_strings(items, text))
    else:
        text.name, text.verbatim = "the token lists", reading.keep_tokens
        text.chunks = coalesce(_token_lists(items, text))
    return text


def _strings(items: Iterable[object], text: Text) -> Iterator[bytes]:
    for number, item in enumerate(items):
        if not isinstance(item, str):
            if not is_missing(item):
                raise _misfit(number, item, "a string")
            text.n_missing += 1
            yield DOCUMENT_END
        elif len(item) < CHUNK_BYTES:
            yield item.removeprefix("\ufeff").encode("utf-8", "surrogatepass") + DOCUMENT_END
        else:
            yield from encode_document(item.removeprefix("\ufeff"), "A document")
            yield DOCUMENT_END


def _token_lists(items: Iterable[object], text: Text) -> Iterator[bytes]:
    for number, item in enumerate(items):
        if isinstance(item, list):
            tokens = item
        elif isinstance(item, Iterable) and not isinstance(item, str | bytes | Mapping):
            tokens = list(item)
        elif is_missing(item):
            tokens, text.n_missing = [], text.n_missing + 1
        else:
            raise _misfit(number, item, "a list of tokens")
        try:
            for at in range(0, len(tokens), _TOKENS_AT_ONCE):
                yield _join(tokens[at : at + _TOKENS_AT_ONCE], text.verbatim)
        except TypeError:
            odd = next(token for token in tokens if not isinstance(token, str))
            raise InputError(
                f"Item {number} of the corpus holds a token of type {type(odd).__name__}. "
                "Make every token a string."
            ) from None
        yield DOCUMENT_END


def _join(tokens: list[str], verbatim: bool) -> bytes:
    """Tokens with a separator after each. A line end inside a token does not end the line."""
    text = "\n".join(tokens) + "\n"
    data = text.encode("utf-8", "surrogatepass")
    if not verbatim:
        return data.replace(b"\n", b" ").replace(b"\r", b" ")
    if text.count("\n") == len(tokens):
        return data.replace(b"\n", PIECE_END)
    return b"".join(token.encode("utf-8", "surrogatepass") + PIECE_END for token in tokens)


def _misfit(number: int, item: object, expected: str) -> InputError:
    found = f"Item {number} of the corpus is of type {type(item).__name__}"
    if number == 0:
        return InputError(f"{found}. {_KINDS}")
    return InputError(f"{found}, where the first is {expected}. Drop it or convert it.")
