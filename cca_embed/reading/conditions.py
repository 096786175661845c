"""Conditions on documents' fields, such as ``year>=1990``."""

import operator
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from cca_embed.reading.dates import (
    DAY_NUMBERS,
    Date,
    as_date,
    date_order,
    digits_as_date,
    digits_notation,
)
from cca_embed.reading.document import PLACES
from cca_embed.reading.field_types import FieldType, names_a_date
from cca_embed.reading.values import Number, Unquoted, as_number, as_text, decimal_mark, text_key
from cca_embed.runtime.errors import InputError

Where = str | Sequence[str] | None
"""One condition, or several that must all hold."""

PLAINLY = "Write numbers as 1234.5 and dates as 2020-03-31."

_OPERATORS: dict[str, Callable[[int, int], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}
_EQUALITIES = ("=", "==", "!=")
_QUOTED = r""""[^"]*"|'[^']*'|`[^`]*`|“[^”]*”|‘[^’]*’"""
_CONDITION = re.compile(
    rf"({_QUOTED}|[^<>=!\"]+?)\s*({'|'.join(_OPERATORS)})\s*(?:({_QUOTED})|([^<>=\"'][^<>=]*|))"
)
_FIGURES = re.compile(r"[-+$€£]*\d[-\d,.'/\s]*[%€]?")


@dataclass(frozen=True)
class Condition:
    """A comparison of one field with one value, whose spelling says what is compared."""

    text: str
    name: str
    sign: str
    value: str
    number: Number | None
    date: Date | None
    exact: bool
    """Whether letter case counts, as it does in quoted text and in the names of files."""

    @classmethod
    def parse(cls, text: object) -> "Condition":
        """Read ``FIELD SIGN VALUE``. Either side may be quoted."""
        found = _CONDITION.fullmatch(text.strip()) if isinstance(text, str) else None
        if not found or not (found[3] or found[4]):
            raise InputError(
                f"Cannot read the condition {text!r}. Write a field, one of = != < <= > >= and a "
                'value, as in year>=1990 or party="New Labour", and give each condition apart.'
            )
        name = found[1][1:-1] if re.fullmatch(_QUOTED, found[1]) else found[1]
        sign, value = found[2], as_text(found[3][1:-1] if found[3] else found[4])
        ordered = sign not in _EQUALITIES
        number = as_number(value) if ordered or not found[3] else None  # "007" is not 7.
        date = as_date(value) if number is None else None
        if date and len(date) == 1:
            date = None  # It is not known whether 01/02/2020 starts with its day.
        unclear = number is None and date is None and _FIGURES.fullmatch(value)
        if unclear and not found[3] and (ordered or as_date(value) or decimal_mark(value) == "?"):
            raise InputError(
                f"In the condition {text!r}, {value!r} is no plain number or date. {PLAINLY} To "
                "compare it as text, put it in quotes."
            )
        return cls(
            found[0], name, sign, value, number, date, bool(found[3]) or name.lower() in PLACES
        )

    def holds(self, value: object, field: FieldType) -> bool | None:
        """Whether a value of this field meets the condition. None if that has no answer."""
        if not self.value:
            return _OPERATORS[self.sign](field.read(value) is not None, 0)
        if not (text := field.text(value)):
            return None
        if self.number is not None:
            order = self._compare_number(self.number, value, field)
        elif self.date:
            order = self._compare_date(self.date, value, field)
        else:
            return self._holds_as_text(text)
        if order is not None:
            return _OPERATORS[self.sign](order, 0)
        return self.sign == "!=" if self.sign in _EQUALITIES and field.kind == "text" else None

    def depends_on_column(self, value: object, field: FieldType, few_seen: bool) -> bool:
        """Whether the field's later values could change this one's verdict."""
        text = as_text(value)
        if value is Unquoted.NA:
            return field.na_is_text or few_seen
        if not text or (self.value and self.number is None and self.date is None):
            return False
        number = as_number(value, decimal_comma=True)
        if number is None and as_date(text):
            return bool(self.date and field.day_first is None and date_order(text) == "?")
        if number is None:
            return few_seen and (self.sign == "!=" or not self.value)
        if isinstance(value, str) and field.decimal_comma is None and decimal_mark(text) == "?":
            return True
        return number == self.number and text != self.value and isinstance(number, float)

    def _holds_as_text(self, text: str) -> bool | None:
        wanted = self.value
        if wanted.lower() in ("true", "false") or (self.sign in _EQUALITIES and not self.exact):
            text, wanted = text_key(text), text_key(wanted)
        if self.sign not in _EQUALITIES and (as_number(text) is not None or as_date(text)):
            return None
        return _OPERATORS[self.sign](_order(text, wanted), 0)

    def _compare_number(self, wanted: Number, value: object, field: FieldType) -> int | None:
        """-1, 0 or 1 as ``value`` is less, equal or more. None if it is of another type."""
        number = as_number(value, field.decimal_comma)
        is_year = isinstance(wanted, int) and abs(wanted) <= 9999
        if number is None and as_number(value, decimal_comma=True) is not None:
            raise InputError(field.doubt or self._cannot_tell(value))
        if number is not None and field.kind != "date":
            if is_year and wanted >= 1000 and number > 9999 and names_a_date(self.name):
                raise InputError(field.doubt or self._cannot_tell(value))
            is_version = field.kind == "text" and isinstance(number, float) and number == wanted
            if is_version and self.sign in _EQUALITIES:
                return _order(as_text(value), self.value)
            return _order(number, wanted)
        if is_year:
            return self._compare_date((int(wanted),), value, field)
        notation = digits_notation(wanted)
        if number is not None and notation in ("", field.digits):
            return _order(number, wanted)
        if date := digits_as_date(wanted, notation):
            return self._compare_date(date, value, field)
        if field.date(value):
            raise InputError(self._cannot_tell(value))
        return None

    def _compare_date(self, wanted: Date, value: object, field: FieldType) -> int | None:
        """To the condition's precision, so that ``date<=2020-03`` takes in all of March."""
        date = field.date(value)
        if date is None and field.digits == DAY_NUMBERS:
            raise InputError(field.doubt)
        if date is None:
            return None
        date = (*date, 0, 0, 0)[:6] if len(date) >= 3 else date
        order = _order(date[: len(wanted)], wanted[: len(date)])
        if order or len(date) >= len(wanted):
            return order
        if date_order(as_text(value)):
            raise InputError(field.doubt or self._cannot_tell(value))
        # A whole year or month is on or after its first day, and not before it.
        starts_there = set(wanted[len(date) :]) == {1}
        return 0 if starts_there and self.sign in (">=", "<") else None

    def _cannot_tell(self, value: object) -> str:
        return f"Cannot tell whether {as_text(value)!r} meets {self.text!r}. {PLAINLY}"


def _order(one: object, other: object) -> int:
    return (one > other) - (one < other)  # type: ignore[operator]


def parse_conditions(where: Where) -> tuple[Condition, ...]:
    """The conditions in one string or several."""
    if where is None:
        return ()
    several = isinstance(where, Iterable) and not isinstance(where, str | Mapping)
    return tuple(map(Condition.parse, where if several else [where]))
