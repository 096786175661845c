"""Fields from outside the text: a sheet, a file's name, or a partition's folder."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from urllib.parse import unquote

from cca_embed.reading.document import PLACES, Batch, Columns, Document, Field, Item, columns_of
from cca_embed.reading.field_types import names_a_time
from cca_embed.reading.fields import matching, name_key
from cca_embed.reading.notes import listing
from cca_embed.reading.values import as_text
from cca_embed.runtime.errors import InputError, InputWarning, log

_SUFFIXES = re.compile(
    r"(?:\.(?:txt|text|md|rtf|pdf|docx?|odt|epub|x?html?|xml|tei|jsonl?|ndjson|[ct]sv|parquet|srt"
    r"|vtt|ass|conllu?|vert|vrt|gz|bz2|xz|zstd?))+$",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}|\*")
_ID_NAME = re.compile(r"(?i:^|.*[\W_])(?i:id|key|code)|.*[a-z]I[Dd]")
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_MEND_SHEET = "Give it the files' names under 'file', or an id that the records have too."
_EXAMPLES = 3


@dataclass(frozen=True)
class Sheet:
    """A table that describes documents.

    Attributes
    ----------
    name : str
    columns : dict of lists
    file_column : str
        The column of the files' names. It is empty if the sheet is joined by a shared id.
    files : frozenset of str or None
        The only files that it can describe, if it was found among them.
    """

    name: str
    columns: Columns
    decimal_comma: bool = False
    file_column: str = ""
    files: frozenset[str] | None = None

    @property
    def n_rows(self) -> int:
        """The number of rows below its header."""
        return len(next(iter(self.columns.values()), ()))

    def row_of_file(self, file: str) -> int | None:
        """The row that names a file, with or without its suffix and folders."""
        path = path_key(file)
        rows = [
            (min(len(named), len(path)), row)
            for named, row in self._by_stem.get(path[-1], ())
            if named[-len(path) :] == path[-len(named) :]
        ]
        rows = [pair for pair in rows if pair[0] == max(rows)[0]]
        if len(rows) > 1:  # Letter case and suffixes count only to tell rows apart.
            names = self.columns[self.file_column]
            rows = [pair for pair in rows if file.endswith(as_text(names[pair[1]]))] or rows
        return self.only([row for _, row in rows], file)

    def only(self, rows: Sequence[int], key: object) -> int | None:
        """The first of the rows for one key, which must agree."""
        others = (values for name, values in self.columns.items() if name != self.file_column)
        if len(rows) > 1 and any(len({as_text(v[row]) for row in rows}) > 1 for v in others):
            raise InputError(f"{self.name} has rows that differ for {key!r}. Keep only one.")
        return rows[0] if rows else None

    def rows_by(self, names: Sequence[str]) -> dict[tuple[str, ...], list[int]]:
        """The rows that have each combination of values in these columns."""
        rows = defaultdict(list)
        for row, key in enumerate(_id_keys(self.columns[name] for name in names)):
            if all(key):
                rows[key].append(row)
        return dict(rows)

    @cached_property
    def _by_stem(self) -> dict[str, list[tuple[tuple[str, ...], int]]]:
        rows = defaultdict(list)
        for row, value in enumerate(self.columns[self.file_column]):
            if text := as_text(value):
                rows[path_key(text)[-1]].append((path_key(text), row))
        return dict(rows)


def path_key(name: str) -> tuple[str, ...]:
    """A file's name as folders and a stem, in lower case and without the zeros that Excel drops."""
    steps = _SUFFIXES.sub("", name_key(name)).replace("\\", "/").split("/")
    return tuple(_id_key(step) for step in steps if step not in ("", ".", "..")) or ("",)


def _id_key(text: str) -> str:
    number = text.removesuffix(".0")
    return number.lstrip("0") or "0" if number.isdecimal() else text


def _id_keys(columns: Iterable[Sequence[Field]]) -> Iterable[tuple[str, ...]]:
    return zip(*([_id_key(as_text(v)) for v in values] for values in columns), strict=True)


@dataclass
class Coverage:
    """How many documents found their fields in one sheet, or by one pattern."""

    source: str
    how: str = ""
    n_rows: int = 0
    rows: set[int] = field(default_factory=set)
    n_found: int = 0
    n_lost: int = 0
    lost: list[str] = field(default_factory=list)

    def __add__(self, other: "Coverage") -> "Coverage":
        return replace(
            self,
            how=self.how or other.how,
            rows=self.rows | other.rows,
            n_found=self.n_found + other.n_found,
            n_lost=self.n_lost + other.n_lost,
            lost=sorted(self.lost + other.lost)[:_EXAMPLES],
        )

    def count(self, found: bool, key: str, n_documents: int) -> None:
        """Count the documents that share one key."""
        self.n_found += n_documents * found
        self.n_lost += n_documents * (not found)
        if not found and len(self.lost) < _EXAMPLES and key not in self.lost:
            self.lost.append(key)

    def report(self) -> None:
        """Say what was joined, and count the documents and rows that have no partner."""
        lost, total = listing(self.lost), self.n_found + self.n_lost
        if total and not self.n_found:
            raise InputError(
                f"{self.source} fits none of the documents{self.how}, such as {lost}. "
                + (_MEND_SHEET if self.n_rows else "Change `name_fields`.")
            )
        unused = self.n_rows - len(self.rows)
        rows = f" {unused:,} of its {self.n_rows:,} rows match no document." if unused else ""
        if self.n_rows and total:
            log.info(f"Joined %s to {self.n_found:,} documents%s.{rows}", self.source, self.how)
        if self.n_lost:
            warnings.warn(
                f"{self.n_lost:,} of {total:,} documents get no fields from {self.source}, such "
                f"as {lost}.",
                InputWarning,
                stacklevel=4,
            )


class NamePattern:
    """A pattern such as ``{party}_{year}``, in which ``*`` stands for anything."""

    def __init__(self, pattern: str) -> None:
        pieces = _PLACEHOLDER.split(pattern) if isinstance(pattern, str) else [""]
        literals, names = pieces[::2], [(name or "").strip() for name in pieces[1::2]]
        named = [name for name in names if name]
        stray = not all(literals[1:-1]) or set("{}") & set("".join(literals))
        if not named or len(set(named)) < len(named) or stray:
            raise InputError(
                f"Cannot read `name_fields` {pattern!r}. Put each field's name between braces, "
                "once, with what parts them in between, as in '{party}_{year}'."
            )
        self._names, self._patterns = names, []
        # A date takes digits if it can, so that New_Labour_1997 divides before its year.
        for date in (r"(\d(?:[\d._-]*\d)?)", None):
            groups = [date if date and names_a_time(name) else "([^/]+?)" for name in names]
            pairs = zip(map(re.escape, literals), [*groups, ""], strict=True)
            self._patterns.append(re.compile("".join(map("".join, pairs)), re.IGNORECASE))
        self._depth = pattern.count("/") + 1

    def fields(self, path: str) -> dict[str, Field] | None:
        """The fields in a file's name, or None if it does not fit."""
        name = "/".join(path.split("/")[-self._depth :])
        for pattern in self._patterns:
            if found := pattern.fullmatch(_SUFFIXES.sub("", name)) or pattern.fullmatch(name):
                return {k: v for k, v in zip(self._names, found.groups(), strict=True) if k}
        return None


@lru_cache(maxsize=64)
def partition_fields(folder: str) -> dict[str, Field]:
    """The fields in folders such as ``year=2020/party=Green``, as Hive, Spark and Arrow write."""
    pairs = (step.partition("=") for step in folder.split("/"))
    return {
        unquote(name): None if value == _NULL_PARTITION else unquote(value)
        for name, equals, value in pairs
        if name and equals
    }


class Join:
    """Adds the fields from outside to each document, and counts those that have none."""

    def __init__(
        self, sheets: Sequence[Sheet], name_fields: str | None, tallies: dict[str, Coverage]
    ) -> None:
        self._sheets, self._tallies = sheets, tallies
        self._pattern = None if name_fields is None else NamePattern(name_fields)
        self._title = f"The pattern {name_fields!r}"
        self._indexes: dict[tuple[str, ...], list[tuple[list[str], dict]]] = {}
        for sheet in sheets:
            how = f" by the files' names in {sheet.file_column!r}" if sheet.file_column else ""
            tallies[sheet.name] = Coverage(sheet.name, how, sheet.n_rows)
        if self._pattern:
            tallies[self._title] = Coverage(f"the pattern {name_fields!r}")

    def __call__(self, item: Item) -> Item:
        file, folder = (str(item.fields.get(name, "")) for name in PLACES)
        if not (self._sheets or self._pattern or "=" in folder):
            return item
        size = 1 if isinstance(item, Document) else len(item.texts)
        more = dict(partition_fields(folder))
        if self._pattern:
            named = self._pattern.fields(file if "/" in file else f"{folder}/{file}")
            self._tallies[self._title].count(named is not None, file, size)
            more |= named or {}
        for sheet in self._sheets:
            if not sheet.file_column:
                item = self._by_id(sheet, item, size)
            elif sheet.files is None or file in sheet.files:
                more |= self._by_file(sheet, file, size)
        return item._replace(fields=_overlaid(item.fields, more))

    def _by_file(self, sheet: Sheet, file: str, size: int) -> dict[str, Field]:
        row, tally = sheet.row_of_file(file), self._tallies[sheet.name]
        tally.count(row is not None, file, size)
        if row is None:
            return {}
        tally.rows.add(row)
        return {name: values[row] for name, values in sheet.columns.items()}

    def _by_id(self, sheet: Sheet, item: Item, size: int) -> Item:
        more = self.columns_by_id(sheet, columns_of(item), size)
        if isinstance(item, Batch):
            return item._replace(columns={**item.columns, **more})
        return item._replace(fields={**item.fields, **{k: v[0] for k, v in more.items()}})

    def columns_by_id(self, sheet: Sheet, columns: Columns, size: int) -> dict[str, list[Field]]:
        """The sheet's columns for some records. One that they also have is ``metadata.NAME``."""
        own, tally = list(columns), self._tallies[sheet.name]
        shared = {name: own[found[0]] for name in sheet.columns if (found := matching(own, name))}
        if not shared:
            tally.how = tally.how or (
                f": no column of it ({listing(sheet.columns)}) holds the files' names or is one "
                f"of their fields ({listing(own)})"
            )
            tally.count(False, str(columns.get("file", ["document 1"])[0]), size)
            return {}
        (names, index), *rivals = self._keys(sheet, tuple(shared))
        keys = list(_id_keys(columns[shared[name]] for name in names))
        rows = [sheet.only(index.get(key, ()), ", ".join(key)) for key in keys]
        for other, other_index in rivals:
            pairs = zip(rows, _id_keys(columns[shared[name]] for name in other), strict=True)
            if any(row is not None and row not in other_index.get(k, [row]) for row, k in pairs):
                raise InputError(
                    f"{sheet.name} shares {listing(names + other)} with the documents, and they "
                    "lead to different rows. Rename the column that is not the key."
                )
        tally.how = f" by {listing(names)}"
        tally.rows.update(row for row in rows if row is not None)
        for row, key in zip(rows, keys, strict=True):
            tally.count(row is not None, ", ".join(key), 1)
        return {
            f"metadata.{name}" if name in shared else name: [
                None if row is None else values[row] for row in rows
            ]
            for name, values in sheet.columns.items()
            if name not in names
        }

    def _keys(self, sheet: Sheet, shared: tuple[str, ...]) -> list[tuple[list[str], dict]]:
        """The shared columns that tell the sheet's rows apart, ids first, or else all together.

        A time is no id: in a sheet of elections, each may happen to have its own year.
        """
        if shared not in self._indexes:
            ranked = sorted(
                shared, key=lambda name: (not _ID_NAME.fullmatch(name), names_a_time(name))
            )
            singles = [([name], sheet.rows_by([name])) for name in ranked]
            unique = [pair for pair in singles if {*map(len, pair[1].values())} == {1}]
            has_id = any(not names_a_time(name) for (name,), _ in unique)
            self._indexes[shared] = unique if has_id else [(ranked, sheet.rows_by(ranked))]
        return self._indexes[shared]


def _overlaid(own: Mapping[str, Field], more: dict[str, Field]) -> dict[str, Field]:
    """A value from outside takes the place of a file's own, such as the author that Word saved."""
    more = {name: value for name, value in more.items() if name_key(name) not in PLACES}
    taken = set(map(name_key, more))
    return {name: value for name, value in own.items() if name_key(name) not in taken} | more
