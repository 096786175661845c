"""The one date parser. The standard library reads ISO 8601, and dateutil the other spellings."""

import calendar
import datetime
import re
from functools import lru_cache

from cca_embed.reading.values import Number

Date = tuple[int, ...]
"""Year, month, day, hour, minute and second, as far as they are known. Time zones are ignored."""

COMPACT = "yyyymmdd"
EXCEL = "Excel's day numbers"
DAY_NUMBERS = "day numbers"
"""Digits that count days from a start that cannot be told: R's 1970, Stata's 1960 or Excel's."""

_UNIX, _EXCEL = datetime.datetime(1970, 1, 1), datetime.datetime(1899, 12, 30)
_CLOCKS = {
    # The start, the seconds in one step, and the sizes of the numbers that are read this way.
    EXCEL: (_EXCEL, 86_400, 26_000, 60_000),
    "Unix seconds": (_UNIX, 1, 10**8, 10**10),
    "Unix milliseconds": (_UNIX, 1e-3, 10**10, 3 * 10**13),
    "Unix microseconds": (_UNIX, 1e-6, 3 * 10**13, 10**16),
    "Unix nanoseconds": (_UNIX, 1e-9, 10**16, 10**19),
}
_ISO = re.compile(r"\d{4}-\d\d-\d\d")
_TIME = re.compile(
    r"(?:T|,?\s+(?:at\s+)?)(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s*([ap]\.?m\.?)?"
    r"(?:\s*(?:(?-i:[A-Z]{1,5})\b|[-+]\d\d:?(?:\d\d)?))*",
    re.IGNORECASE,
)
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/](\d\d?)|([-/.])(\d\d?)\3(\d\d?))")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_MONTH_AND_YEAR = re.compile(r"(\d\d?)/(\d{4})")
_MONTH_NAME = re.compile(r"(?<![a-z])(?:jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)", re.I)
_SHORT_YEAR = re.compile(r"^(\d\d?-[A-Za-z]{3}-)(\d\d)$")
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
_LONGEST_DATE = 60


def as_date(text: str, day_first: bool | None = None) -> Date | None:
    """The date that ``text`` spells. Of 01/02/2020 only the year is known without ``day_first``.

    Examples
    --------
    >>> as_date("5 March 2020"), as_date("01/02/2020"), as_date("01/02/2020 3:30 PM", True)
    ((2020, 3, 5), (2020,), (2020, 2, 1, 15, 30))
    """
    if len(text) > _LONGEST_DATE:
        return None
    if _ISO.match(text):
        try:
            moment = datetime.datetime.fromisoformat(text)
            return _parts(moment)[: {10: 3, 16: 5}.get(len(text), 6)]
        except ValueError:
            pass
    if not (time := _TIME.search(text)):
        return _day(text, day_first)
    day = _day(f"{text[: time.start()]} {text[time.end() :]}".strip(), day_first)
    if day is None or len(day) < 3:
        return day
    hour, *rest = (int(part) for part in time.groups()[:3] if part)
    if time[4]:
        hour = hour % 12 + 12 * (time[4][0] in "pP")
    return (*day, hour, *rest) if hour <= 24 else None


@lru_cache(maxsize=2**16)
def _day(text: str, day_first: bool | None) -> Date | None:
    if found := _YEAR_FIRST.fullmatch(text):
        return _checked(*(int(part) for part in found.group(1, 2, 4, 5) if part))
    if found := _MONTH_AND_YEAR.fullmatch(text):
        return _checked(int(found[2]), int(found[1]))
    if found := _YEAR_LAST.fullmatch(text):
        one, other, year = int(found[1]), int(found[3]), _full_year(found[4])
        if found[2] == "." and len(found[4]) == 2 and len(text) < len("01.02.20"):
            return None  # This is a version, such as 1.2.10.
        if day_first is None and one != other and max(one, other) <= 12:
            return (year,)
        first = one > 12 if day_first is None else day_first
        return _checked(year, other, one) if first else _checked(year, one, other)
    text = _SHORT_YEAR.sub(lambda short: f"{short[1]}{_full_year(short[2])}", text)
    if not (_MONTH_NAME.search(text) and _YEAR.search(text)):
        return None
    from dateutil import parser

    try:  # The day is known if it does not follow the default.
        one_day, other_day = (
            parser.parse(text, default=datetime.datetime(1, 1, day), ignoretz=True)
            for day in (1, 20)
        )
    except (ValueError, OverflowError):
        return None
    return _parts(one_day)[: 3 if one_day == other_day else 2]


def _full_year(digits: str) -> int:
    """Two digits are read as spreadsheets read them, from 1930 to 2029."""
    return int(digits) if len(digits) > 2 else 1930 + (int(digits) - 30) % 100


def _checked(*date: int) -> Date | None:
    try:
        first_moment(date)
    except ValueError:
        return None
    return date


def _parts(moment: datetime.datetime) -> Date:
    return moment.year, moment.month, moment.day, moment.hour, moment.minute, moment.second


def date_order(text: str) -> str:
    """What a date shows of its order: "day" or "month" first, "dotted", "?" for 1/2/20, or ""."""
    found = _YEAR_LAST.match(text)
    if not found or int(found[1]) == int(found[3]):
        return ""
    if max(int(found[1]), int(found[3])) > 12:
        return "day" if int(found[1]) > 12 else "month"
    return "dotted" if found[2] == "." else "?"


def digits_notation(number: Number) -> str:
    """The notation in which this number is a likely date, or an empty string if there is none."""
    if digits_as_date(number, COMPACT):
        return COMPACT
    for notation, (start, _, low, high) in _CLOCKS.items():
        if low <= (abs(number) if start is _UNIX else number) < high:
            return notation
    return DAY_NUMBERS if 10_000 <= number < 26_000 else ""


def digits_as_date(number: Number, notation: str) -> Date | None:
    """The date that a number stands for in one of the notations of :func:`digits_notation`."""
    if notation in _CLOCKS:
        start, seconds, *_ = _CLOCKS[notation]
        try:
            date = _parts(start + datetime.timedelta(seconds=round(number * seconds, 3)))
        except OverflowError:
            return None
        if not 1000 <= date[0] <= 2300:
            return None
        return date[:3] if start is _EXCEL and isinstance(number, int) else date
    digits = str(number)
    # Ten digits are left to Unix times, which are far commoner than dates with an hour.
    if notation != COMPACT or not digits.isdigit() or len(digits) not in (6, 8, 12, 14):
        return None
    year, *rest = int(digits[:4]), *(int(digits[at : at + 2]) for at in range(4, len(digits), 2))
    while len(digits) == 8 and rest and not rest[-1]:  # Catalogues write an unknown day as 00.
        rest.pop()
    return _checked(year, *rest) if 1000 <= year <= 2100 else None


def first_moment(date: Date) -> datetime.datetime:
    """The start of a year, month, day or minute."""
    return datetime.datetime(*(*date, 1, 1)[: max(3, len(date))])  # type: ignore[arg-type]


def decimal_year(date: Date) -> float:
    """The start of a date as a number, such as 2020.5."""
    try:
        elapsed = first_moment(date) - datetime.datetime(date[0], 1, 1)
    except ValueError:  # A clock showed 24:00 or a leap second.
        return decimal_year(date[:3])
    return date[0] + elapsed.total_seconds() / (86_400 * (365 + calendar.isleap(date[0])))


def iso_text(date: Date) -> str:
    """A date in ISO 8601, as far as it is known. Midnight is left out."""
    date = date if any(date[3:]) else date[:3]
    parts = zip("--T::", date[1:], strict=False)
    return f"{date[0]:04}" + "".join(f"{mark}{part:02}" for mark, part in parts)
