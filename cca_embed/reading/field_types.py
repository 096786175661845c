"""A field's one type, settled for its whole column: number, date, truth value or text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from cca_embed.reading.dates import (
    COMPACT,
    DAY_NUMBERS,
    EXCEL,
    Date,
    as_date,
    date_order,
    digits_as_date,
    digits_notation,
    iso_text,
)
from cca_embed.reading.values import Number, Unquoted, as_number, as_text, decimal_mark

NEARLY_ALL = 0.9
MIXED = "dates in several notations"

Value = Number | Date | bool | str

_PLACEHOLDERS = {
    "unknown",
    "missing",
    "undated",
    "none",
    "0000-00-00",
    "na",
    "n.a.",
    "n.d.",
    "-",
    "–",
    "?",
    ".",
}
_TRUTHS = {"true": True, "false": False}
_CODE = re.compile(r"0\d+|[A-Z]{2}")
_FRACTION = re.compile(r"\d+\.\d*[1-9](0*)")
_NAME_PARTS = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])")
_DATE_NAME = re.compile(r"(pub|start|end|birth|post)?date(time)?|datum|fecha")
_PERIOD_NAME = re.compile(r"(pub)?year|yr|jahr|año|année|decade|month|day")
_TIME_NAME = re.compile(
    r"time|timestamp|ts|epoch|utc|unix(time)?|when|at"
    r"|created|published|posted|updated|modified|sent"
)
_MOST_FRACTIONS = 100_000


@dataclass(frozen=True)
class FieldType:
    """How to read the values of one field. :func:`settle_type` makes one."""

    kind: str = "text"
    decimal_comma: bool | None = None
    day_first: bool | None = None
    digits: str = ""
    """The notation in which the field's numbers would be dates, such as Unix seconds."""
    na_is_text: bool = False
    doubt: str = ""
    """What the column leaves open, and how to settle it. It is told to whoever needs to know."""

    def text(self, value: object) -> str:
        """The value as text. A missing one is empty."""
        return "" if value is Unquoted.NA and not self.na_is_text else as_text(value)

    def read(self, value: object) -> Value | None:
        """The value as this type. It is ``None`` if it is missing or of another type."""
        if self.kind == "number":
            return as_number(value, self.decimal_comma)
        if self.kind == "date":
            return self.date(value)
        text = self.text(value)
        return _TRUTHS.get(text.lower()) if self.kind == "truth" else text or None

    def date(self, value: object) -> Date | None:
        """The value as a date, which may be a year alone."""
        number = as_number(value, self.decimal_comma)
        if number is None:
            return as_date(as_text(value), self.day_first)
        if isinstance(number, int) and 1000 <= number <= 9999:
            return (number,)
        notation = digits_notation(number) if self.digits in ("", MIXED) else self.digits
        return digits_as_date(number, notation) if number else None  # Exports write 0 for no date.

    def explain(self, name: str, value: object) -> str:
        """A note on how this value's digits are read as a date, or nothing if they are not."""
        date = self.date(value) if self.kind == "date" and as_number(value) else None
        if not (date and len(date) > 1):
            return ""
        return f"Read {name!r} as {self.digits}: {as_text(value)} is {iso_text(date)}."


def names_a_date(name: str) -> bool:
    """Whether a field's name says that it holds dates, as ``StartDate`` does."""
    return _names(name, _DATE_NAME)


def names_a_time(name: str) -> bool:
    """Whether a field's name says that it holds dates, years or times, as ``created_utc`` does."""
    return any(_names(name, pattern) for pattern in (_DATE_NAME, _TIME_NAME, _PERIOD_NAME))


def _names(name: str, pattern: re.Pattern[str]) -> bool:
    words = [word.lower() for word in _NAME_PARTS.findall(name)]
    return any(map(pattern.fullmatch, words)) and words[-1] != "id"


def settle_type(
    name: str, counts: Iterable[tuple[object, int]], usual: FieldType | None = None
) -> FieldType:
    """The type of a field, given its values and how often each occurs.

    A field is numbers, dates or truth values if nearly all its values are, leaving aside words such
    as "unknown". ``usual`` supplies the decimal mark or order of dates that the values do not show.
    """
    evidence = Evidence()
    for value, count in counts:
        evidence.add(value, count)
    return evidence.settle(name, usual or FieldType())


class Evidence:
    """A tally of what the values of a column show of its type."""

    def __init__(self) -> None:
        self.tally, self.n_values = Counter[str](), 0
        self._examples: defaultdict[str, list[str]] = defaultdict(list)
        self._fractions: dict[Number, int] = {}

    def add(self, value: object, count: int) -> None:
        """Count the documents that have one value."""
        text = as_text(value)
        if not text or value is Unquoted.NA or text.lower() in _PLACEHOLDERS:
            return
        self.n_values += 1
        for sign in ("all", *self._signs(value, text)):
            self.tally[sign] += count
            if len(self._examples[sign]) < 2:
                self._examples[sign].append(text)

    def settle(self, name: str, usual: FieldType) -> FieldType:
        """The type that the values so far give."""
        tally = self.tally
        comma, point = tally["mark ,"] > 0, tally["mark ."] > 0
        month = tally["order month"] > 0
        day = tally["order day"] > 0 or (tally["order dotted"] > 0 and not month)
        found = FieldType(
            decimal_comma=comma if comma != point else None,
            day_first=day if day != month else None if day else usual.day_first,
            digits=self._notation(),
            na_is_text=tally["capitals"] == tally["all"] > 0 or (usual.na_is_text and not tally),
        )
        if found.decimal_comma is None and tally["mark ?"] and not point:
            # With no sign of a decimal comma anywhere in the column, 1.234 is a fraction.
            found = replace(found, decimal_comma=usual.decimal_comma if tally["comma ?"] else None)
        found = replace(found, doubt=self._doubt(name, found))
        return replace(found, kind=self._kind(name, found))

    def _kind(self, name: str, found: FieldType) -> str:
        tally, enough = self.tally, max(1, NEARLY_ALL * self.tally["all"])
        # The name must suit the notation, so that neither salary_year nor race_time is a date.
        named = names_a_time(name) if found.digits == COMPACT else names_a_date(name)
        named = named or (found.digits != EXCEL and _names(name, _TIME_NAME))
        digits_are_dates = named and found.digits not in ("", DAY_NUMBERS)
        n_dates = tally["date"] + tally["large"] * digits_are_dates
        if tally["truth"] >= enough:
            return "truth"
        if n_dates and n_dates + tally["year"] + tally["zero"] >= enough:
            return "date"
        unclear = found.decimal_comma is None and tally["comma ?"]
        return "number" if tally["number"] >= enough and not (tally["code"] or unclear) else "text"

    def _notation(self) -> str:
        """How the numbers would spell dates, if most of them can."""
        counts = {key[7:]: n for key, n in self.tally.items() if key.startswith("digits ")}
        counts.pop("", None)
        if not counts or 2 * sum(counts.values()) < self.tally["large"]:
            return ""
        commonest = max(sorted(counts), key=counts.__getitem__)
        if commonest == COMPACT and sum(counts.values()) < NEARLY_ALL * self.tally["large"]:
            return ""
        return commonest if counts[commonest] >= NEARLY_ALL * sum(counts.values()) else MIXED

    def _doubt(self, name: str, found: FieldType) -> str:
        tally, fix = self.tally, "Save the dates as 2020-03-31."
        if found.decimal_comma is None and tally["comma ?"]:
            return (
                f"In {name!r}, the comma of {self._shown('comma ?')} may mark thousands or "
                "decimals. Save the numbers as 1234.5."
            )
        if found.digits == DAY_NUMBERS:
            return (
                f"{name!r} holds {self._shown('large')}, which may count days from 1900 as Excel "
                f"does, from 1960 as Stata does, or from 1970 as R does. {fix}"
            )
        if found.day_first is not None or not (tally["order ?"] or tally["order day"]):
            return ""
        if tally["order day"]:
            return f"{name!r} mixes two orders: {self._shown('order day', 'order month')}. {fix}"
        return f"In {name!r}, {self._shown('order ?')} may start with the day or the month. {fix}"

    def _shown(self, *signs: str) -> str:
        """Two values that showed these signs."""
        values = (text for sign in signs for text in self._examples[sign][: 2 // len(signs)])
        return " and ".join(map(repr, values))

    def _signs(self, value: object, text: str) -> list[str]:
        number = as_number(value, decimal_comma="," in text)
        if number is None:
            if text.lower() in _TRUTHS:
                return ["truth"]
            if as_date(text):
                return ["date", f"order {date_order(text)}"]
            return ["capitals"] if _CODE.fullmatch(text) else []
        signs = ["number"]
        if isinstance(value, str):
            signs.append(f"mark {(mark := decimal_mark(text))}")
            signs += ["comma ?"] if mark == "?" and "," in text else []
            signs += ["code"] if _CODE.fullmatch(text) or self._is_version(text, number) else []
        if not number or (isinstance(number, int) and 1000 <= number <= 9999):
            return [*signs, "year" if number else "zero"]
        return [*signs, "large", f"digits {digits_notation(number)}"]

    def _is_version(self, text: str, number: Number) -> bool:
        """Whether reading numbers would make one value of two, such as 1.1 and 1.10."""
        found = _FRACTION.fullmatch(text)
        if not found or len(self._fractions) > _MOST_FRACTIONS:
            return False
        return self._fractions.setdefault(number, len(found[1])) != len(found[1])
