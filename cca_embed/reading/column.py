"""One field of every document, read as its settled type."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cca_embed.reading.dates import DAY_NUMBERS, decimal_year, iso_text
from cca_embed.reading.document import PLACES
from cca_embed.reading.field_types import FieldType, Value, names_a_date, names_a_time, settle_type
from cca_embed.reading.notes import listing
from cca_embed.reading.values import as_text, is_missing, text_key

Label = int | float | str

_RUNS_OF_DIGITS = re.compile(r"([0-9]{1,18})")


@dataclass(frozen=True, eq=False)
class Column:
    """A field's value for each document.

    Attributes
    ----------
    name : str
    type : FieldType
    raw : list
        The distinct values, as they were read.
    raw_codes : int array of shape (n_documents,)
        Each document's place in ``raw``.

    Examples
    --------
    >>> column = Column.of("day", ["31/12/1999", "unknown", "01/07/1985"])
    >>> column.kind, column.values, column.codes.tolist()
    ('date', ['1985-07-01', '1999-12-31'], [1, -1, 0])
    """

    name: str
    type: FieldType
    raw: list[object]
    raw_codes: np.ndarray

    @classmethod
    def of(cls, name: str, values: Iterable[object], usual: FieldType | None = None) -> "Column":
        """Settle the type of these values."""
        raw, codes = distinct_values(values)
        counts = np.bincount(codes, minlength=len(raw)).tolist()
        return cls(name, settle_type(name, zip(raw, counts, strict=True), usual), raw, codes)

    def __len__(self) -> int:
        return len(self.raw_codes)

    def take(self, rows: np.ndarray) -> "Column":
        """The values of some documents, with the type of all."""
        used, codes = np.unique(self.raw_codes[rows], return_inverse=True)
        return replace(self, raw=[self.raw[at] for at in used.tolist()], raw_codes=codes)

    def read_as(self, kind: str) -> "Column":
        """The same values as another type, because a command asks for numbers or dates."""
        return self if kind == self.kind else replace(self, type=replace(self.type, kind=kind))

    @property
    def kind(self) -> str:
        """One of "number", "date", "truth" and "text"."""
        return self.type.kind

    @property
    def codes(self) -> np.ndarray:
        """Each document's place in :attr:`values`, or -1 if it has no value."""
        return self._ranked[0]

    @property
    def parsed(self) -> list[Value]:
        """The distinct values in their natural order. A date is a tuple, from its year on."""
        return self._ranked[1]

    @property
    def values(self) -> list[Label]:
        """The distinct values in their natural order. Dates and truth values are text."""
        return self._ranked[2]

    @property
    def labels(self) -> list[str]:
        """The :attr:`values` as text."""
        return [str(value) for value in self.values]

    @cached_property
    def numbers(self) -> np.ndarray:
        """Each document's value as a float. Dates are decimal years, and text is NaN."""
        numbers = [
            decimal_year(v) if isinstance(v, tuple) else np.nan if isinstance(v, str) else v
            for v in self.parsed
        ]
        return np.array([*numbers, np.nan], float)[self.codes]

    @property
    def is_time(self) -> bool:
        """Whether these are dates, or years under a name such as ``year``."""
        if self.kind != "number" or not names_a_time(self.name) or not self.values:
            return self.kind == "date"
        return bool(1000 <= np.nanmedian(self.numbers) <= 2100)

    @property
    def n_missing(self) -> int:
        """How many documents have no value, or one of another type."""
        return int(np.count_nonzero(self.codes < 0))

    @property
    def odd_values(self) -> list[str]:
        """The values that count as missing because they are of another type, such as "unknown"."""
        lost = np.unique(self.raw_codes[self.codes < 0]).tolist()
        return [text for at in lost if (text := self.type.text(self.raw[at]))]

    @property
    def interpretation(self) -> str:
        """A note for the user to check, if numbers were read as dates or spellings were joined."""
        if pairs := [
            f"{listing([str(a)])} as {listing([b])}" for a, b in self._respellings.items()
        ]:
            more = f", and likewise {len(pairs) - 3:,} more" if len(pairs) > 3 else ""
            return f"In {self.name!r}, read {', '.join(pairs[:3])}{more}."
        notes = (self.type.explain(self.name, value) for value in self.raw if self.type.digits)
        return next(filter(None, notes), "")

    @property
    def doubt(self) -> str:
        """What the values leave open, and how to settle it. Small counts are no doubtful dates."""
        plain = self.type.digits == DAY_NUMBERS and not names_a_date(self.name)
        return "" if plain else self.type.doubt

    @cached_property
    def _respellings(self) -> dict[object, str]:
        """The commonest spelling of each text that has others, such as "Labour" for "labour"."""
        if self.kind != "text" or self.name in PLACES:
            return {}
        counts, first = Counter[str](), dict[str, str]()
        for value, count in zip(self.raw, np.bincount(self.raw_codes).tolist(), strict=True):
            counts[self.type.text(value)] += count
        texts = sorted(counts, key=lambda text: (-counts[text], text))
        usual = ((text, first.setdefault(text_key(text), text)) for text in texts)
        return {text: spelling for text, spelling in usual if text != spelling}

    @cached_property
    def _ranked(self) -> tuple[np.ndarray, list[Value], list[Label]]:
        parsed = [self.type.read(value) for value in self.raw]
        parsed = [self._respellings.get(value, value) for value in parsed]
        labels = [self._label(*pair) for pair in zip(parsed, self.raw, strict=True)]
        distinct = {label: v for label, v in zip(labels, parsed, strict=True) if v is not None}
        order = sorted(distinct, key=lambda label: (_natural_order(distinct[label]), label))
        places = {label: place for place, label in enumerate(order)}
        codes = np.array([places.get(label, -1) for label in labels], np.int64)[self.raw_codes]
        return codes, [distinct[label] for label in order], order

    def _label(self, value: Value | None, raw: object) -> Label:
        if isinstance(value, tuple):  # Dates whose order is unknown stay apart, as written.
            return as_text(raw) if self.type.doubt else iso_text(value)
        return "" if value is None else str(value) if isinstance(value, bool) else value


def _natural_order(value: Value) -> Sequence[object]:
    """Text sorts with its numbers by size, so that part2 comes before part10."""
    if not isinstance(value, str):
        return (value,)
    runs = _RUNS_OF_DIGITS.split(value.casefold())
    return [int(run) if at % 2 else run for at, run in enumerate(runs)]


def distinct_values(values: Iterable[object]) -> tuple[list[object], np.ndarray]:
    """The distinct values in order of appearance, and each value's place among them."""
    places: dict[object, int] = {}
    keys = (v if v is None or type(v) in (str, int) else _hashable(v) for v in values)
    codes = np.fromiter((places.setdefault(key, len(places)) for key in keys), np.int64)
    return list(places), codes


def _hashable(value: object) -> object:
    """A dict would take ``True`` for 1 and each NaN for a new value, and cannot hold a list."""
    if isinstance(value, bool | np.bool_ | list | dict | set | np.ndarray):
        return str(value)
    return None if is_missing(value) else value
