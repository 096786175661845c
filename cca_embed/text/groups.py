"""Groups of documents: by the values of one field, by ranges of equal width, or between points."""

import calendar
import datetime
import warnings
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, cast

import numpy as np

from cca_embed.reading.column import Column, Label
from cca_embed.reading.dates import DAY_NUMBERS, Date, as_date, decimal_year, first_moment, iso_text
from cca_embed.reading.field_types import FieldType
from cca_embed.reading.notes import listing
from cca_embed.reading.values import Number, as_number, as_text, text_key
from cca_embed.runtime.errors import InputError, InputWarning, log

__all__ = ["Bins", "Groups", "Label", "Split", "make_groups"]

Bins = float | str | None
"""A width, or one of year, quarter, month, week and day."""

Split = Label | datetime.date | Iterable[Label | datetime.date] | None
"""The numbers or dates at which a new group starts."""

_PARTS_NEEDED = {"year": 1, "quarter": 2, "month": 2, "week": 3, "day": 3}


class _Group(NamedTuple):
    start: float
    end: float
    value: Label
    label: str


@dataclass(frozen=True, eq=False)
class Groups:
    """Each document's group. The groups are in order, and none is empty.

    Attributes
    ----------
    name : str
        The field.
    codes : int array of shape (n_documents,)
        Each document's group, or -1 if it has no value.
    values : list
        Each group's value, or the start of its range, such as 1850 or "2021-03-01".
    labels : list of str
        Each group spelled out, such as "1850–1899" or "March 2021".
    starts, ends : float arrays, or None for text and truth values
        The bounds of each range, without its end. Dates are decimal years.
    """

    name: str
    codes: np.ndarray
    values: list[Label]
    labels: list[str]
    starts: np.ndarray | None = None
    ends: np.ndarray | None = None

    def find(self, wanted: object) -> int:
        """The group that has this value or label, or whose range holds it."""
        text = as_text(wanted)
        for spell in (str, lambda name: text_key(str(name).casefold()).replace("–", "-")):
            for names in (self.values, self.labels):
                if spell(text) in (spelled := [*map(spell, names)]):
                    return spelled.index(spell(text))
        date = as_date(text)
        place = decimal_year(date) if date else as_number(text)
        if place is not None and self.starts is not None and self.ends is not None:
            inside = (self.starts == place) | ((self.starts < place) & (place < self.ends))
            if inside.any():
                return int(inside.argmax())
        raise InputError(
            f"There is no group {text!r} in {self.name!r}. Its groups are: {listing(self.labels)}."
        )


def make_groups(column: Column, bins: Bins = None, split: Split = None) -> Groups:
    """Group documents by value, by ``bins`` or between the points of ``split``.

    A document without a value is in no group, and a warning counts those.

    Examples
    --------
    >>> years = Column.of("year", [1861, 1899, 1900, 1987])
    >>> make_groups(years, bins=50).labels, make_groups(years, split=1900).labels
    (['1850–1899', '1900–1949', '1950–1999'], ['1861–1899', '1900–1987'])
    """
    several = isinstance(split, Iterable) and not isinstance(split, str)
    points: list[object] = (
        list(cast(Iterable[object], split)) if several else [] if split is None else [split]
    )
    if bins is not None and points:
        raise InputError("`bins` and `split` both say where groups start. Give only one.")
    if not any(map(column.type.text, column.raw)):
        raise InputError(f"No document has a value for {column.name!r}. Choose another field.")
    if points:
        column, groups = _between(column, points)
    elif bins is None:
        groups = None
    elif (period := str(bins).strip().lower().removesuffix("s")) in _PARTS_NEEDED:
        column = _as_dates(column, "bins", _PARTS_NEEDED[period])
        groups = [_period(cast(Date, date)[:3], period) for date in column.parsed]
    else:
        column, groups = _of_width(column, bins)
    found = _by_value(column) if groups is None else _by_range(column, groups)
    if note := column.interpretation:
        log.info("%s", note)
    if n_lost := np.count_nonzero(found.codes < 0):
        vague = [column.labels[at] for at, group in enumerate(groups or []) if group is None][:3]
        odd = column.odd_values + vague
        warnings.warn(
            f"{n_lost:,} of {len(column):,} documents are in no group: they have no value for "
            f"{column.name!r}{f', or one such as {listing(odd[:3])}' if odd else ''}.",
            InputWarning,
            stacklevel=3,
        )
    return found


def _by_value(column: Column) -> Groups:
    if column.kind == "date" and column.type.doubt:
        raise InputError(column.type.doubt)
    places = None
    if column.kind in ("number", "date"):
        places = np.array([decimal_year(v) if isinstance(v, tuple) else v for v in column.parsed])
        places = places.astype(float)
    return Groups(column.name, column.codes, column.values, column.labels, places, places)


def _by_range(column: Column, groups: Sequence[_Group | None]) -> Groups:
    """Join the column's values, given the group of each."""
    order = sorted(set(filter(None, groups)))
    places = {group: place for place, group in enumerate(order)}
    codes = np.array([*(places[group] if group else -1 for group in groups), -1])[column.codes]
    starts, ends, values, labels = zip(*order, strict=True)
    return Groups(column.name, codes, [*values], [*labels], np.array(starts), np.array(ends))


def _as_dates(column: Column, option: str, n_parts: int) -> Column:
    """The column as dates, of which most must be known to this many parts."""
    dates = column.read_as("date")
    if dates.type.doubt and (n_parts > 1 or dates.type.digits == DAY_NUMBERS):
        raise InputError(dates.type.doubt)
    known = np.array([*(len(cast(Date, date)) >= n_parts for date in dates.parsed), False])
    _check_most(column, known[dates.codes], f"`{option}` needs dates such as 2020-03-31 here")
    return dates


def _as_numbers(column: Column, option: str) -> tuple[Column, list[Number]]:
    """The column as numbers or dates, and its distinct numbers or years."""
    if column.kind != "date" and column.doubt:
        raise InputError(column.doubt)
    if column.kind in ("text", "truth"):
        readings = column.read_as("number"), column.read_as("date")
        best = min(readings, key=lambda reading: reading.n_missing)
        _check_most(column, best.codes >= 0, f"`{option}` groups numbers and dates")
        column = best
    return column, [v[0] if isinstance(v, tuple) else cast(Number, v) for v in column.parsed]


def _check_most(column: Column, usable: np.ndarray, need: str) -> None:
    text = column.read_as("text")
    if 2 * np.count_nonzero(usable) < np.count_nonzero(text.codes >= 0):
        others = np.unique(text.codes[~usable & (text.codes >= 0)])[:3]
        shown = listing(str(text.values[at]) for at in others)
        raise InputError(
            f"{need}, but {column.name!r} holds values such as {shown}. Leave it out, or choose "
            "another field."
        )


def _of_width(column: Column, bins: object) -> tuple[Column, Sequence[_Group | None]]:
    if (size := as_number(bins)) is None or size <= 0:
        raise InputError(
            f"`bins` is the width of a group, so it must be above 0, or one of "
            f"{', '.join(_PARTS_NEEDED)}. It cannot be {bins!r}."
        )
    column, numbers = _as_numbers(column, "bins")
    if column.kind == "date" and not isinstance(size, int):
        raise InputError("For dates, `bins` is a whole number of years, or a word such as month.")
    width = Fraction(str(size))  # In decimals, 0.3 lies in the bin that starts at 0.3.
    whole = all(isinstance(number, int) for number in [size, *numbers])
    steps = {number: Fraction(str(number)) // width for number in set(numbers)}
    groups = {step: _range(step * width, (step + 1) * width, whole) for step in {*steps.values()}}
    return column, [groups[steps[number]] for number in numbers]


def _range(start: Fraction | Number, end: Fraction | Number, whole: bool) -> _Group:
    low, high = cast(Number, as_number(start)), cast(Number, as_number(end))
    label = _span(low, high - 1) if whole else f"{low} to under {high}"
    return _Group(float(low), float(high), low, label)


def _span(low: Label, high: Label) -> str:
    joint = " to " if "-" in str(low) else "–"
    return str(low) if low == high else f"{low}{joint}{high}"


@lru_cache(maxsize=64)
def _period(date: Date, period: str) -> _Group | None:
    """The year, quarter, month, week or day in which a date lies, if it is known that closely."""
    if len(date) < _PARTS_NEEDED[period]:
        return None
    if period == "year":
        return _range(date[0], date[0] + 1, True)
    if period in ("quarter", "month"):
        length = 3 if period == "quarter" else 1
        year, before = date[0], (date[1] - 1) // length * length
        start, after = (year, before + 1, 1), before + length
        end = min(year + after // 12, datetime.MAXYEAR), after % 12 + 1, 1
        name = f"Q{after // 3}" if period == "quarter" else calendar.month_name[after]
        label = f"{name} {year}"
    else:
        length, day = 7 if period == "week" else 1, first_moment(date[:3])
        first = day.toordinal() - day.weekday() % length
        start, last, end = (_day(first + days) for days in (0, length - 1, length))
        label = _span(iso_text(start), iso_text(last))
    return _Group(decimal_year(start), decimal_year(end), iso_text(start), label)


def _day(ordinal: int) -> tuple[int, int, int]:
    day = datetime.date.fromordinal(min(ordinal, datetime.date.max.toordinal()))
    return day.year, day.month, day.day


def _between(column: Column, points: list[object]) -> tuple[Column, Sequence[_Group | None]]:
    """Groups that start at each point. The outer ones reach as far as the values do."""
    cuts = [as_number(point) for point in points]
    years = all(isinstance(cut, int) and cut <= 9999 for cut in cuts)
    if None in cuts or (column.kind == "date" and not years):
        return _between_dates(column, points)
    column, numbers = _as_numbers(column, "split")
    low, high = min(numbers), max(numbers)
    _check_inside(column, points, [low < cast(Number, cut) <= high for cut in cuts])
    starts = sorted({low, *cast(list[Number], cuts)})
    whole = all(isinstance(number, int) for number in [*starts, *numbers])
    groups = [_range(*pair, whole) for pair in zip(starts, [*starts[1:], high + 1], strict=True)]
    if not whole:
        end = float(np.nextafter(high, np.inf))
        groups[-1] = groups[-1]._replace(end=end, label=_span(starts[-1], high))
    return column, [groups[bisect_right(starts, number) - 1] for number in numbers]


def _between_dates(column: Column, points: list[object]) -> tuple[Column, Sequence[_Group | None]]:
    cuts = []
    for point in points:
        cut = FieldType().date(point)
        if cut is None or (len(cut) == 1 and as_number(point) is None) or any(cut[3:]):
            raise InputError(f"`split` takes a number, or a day such as 2020-03-31, not {point!r}.")
        cuts.append(first_moment(cut[:3]).toordinal())
    column = _as_dates(column, "split", 2)
    dates = cast(list[Date], column.parsed)
    days = [first_moment(date[:3]).toordinal() for date in dates]
    _check_inside(column, points, [min(days) < cut <= max(days) for cut in cuts])
    starts = sorted({min(days), *cuts})
    groups = []
    for start, end in zip(starts, [*starts[1:], max(days) + 1], strict=True):
        value = iso_text(_day(start))
        label = _span(value, iso_text(_day(end - 1)))
        groups.append(_Group(decimal_year(_day(start)), decimal_year(_day(end)), value, label))
    # A year or a month that a point divides belongs to neither side.
    divided = {_day(cut)[:n] for cut in cuts for n in (1, 2) if set(_day(cut)[n:]) != {1}}
    pairs = zip(dates, days, strict=True)
    return column, [None if d in divided else groups[bisect_right(starts, n) - 1] for d, n in pairs]


def _check_inside(column: Column, points: list[object], inside: list[bool]) -> None:
    if not all(inside):
        raise InputError(
            f"`split` at {points[inside.index(False)]} divides nothing: {column.name!r} runs from "
            f"{column.values[0]} to {column.values[-1]}. Choose a point between those."
        )
