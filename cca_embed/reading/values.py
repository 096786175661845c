"""Single values of fields: which are missing, and which numbers they spell."""

import datetime
import enum
import math
import re
import unicodedata
from decimal import Decimal
from numbers import Integral, Real

Number = int | float

MISSING_WORDS = frozenset(["", "NaN", "nan", "NaT", "N/A", "n/a", "#N/A", "NULL", "null", "<NA>"])

_PLAIN = re.compile(
    r"[-+]?(?:[0-9]{1,100}|([0-9]{0,99}\.[0-9]*|[0-9](?=.[-+]))([eE][-+]?\d{1,3})?)"
)
_COMMA = re.compile(r"[-+]?[0-9]{0,99},[0-9]+(?:[eE][-+]?[0-9]{1,3})?")
_GROUPED = re.compile(
    r"([-+]?[1-9][0-9]{0,2}([,.'’\s])[0-9]{3}(?:\2[0-9]{3}){0,5})(?:(?!\2)[,.]([0-9]+))?"
)
_EITHER = re.compile(r"[-+]?[1-9][0-9]{0,2}[,.][0-9]{3}")
_DIGIT = re.compile(r"\d")
_UNIT = re.compile(r"(?:^|(?<=^-))[$€£]\s?|\s?[%€]$")


class Unquoted(enum.Enum):
    """A table's cell that says NA without quotes. It is R's missing value, or else Namibia."""

    NA = "NA"

    def __str__(self) -> str:
        return self.value


def is_missing(value: object) -> bool:
    """Whether ``value`` is ``None``, NaN, ``pd.NA`` or ``pd.NaT``."""
    if isinstance(value, float | Real):
        return bool(value != value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def as_text(value: object) -> str:
    """The value as it would be typed. A missing one is empty, however it was spelled."""
    if isinstance(value, str):
        text = unicodedata.normalize("NFC", value.strip())
        return "" if text in MISSING_WORDS else text
    if is_missing(value):
        return ""
    if isinstance(value, datetime.date):
        return value.isoformat().removesuffix("T00:00:00")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def text_key(text: str) -> str:
    """A label without the slips of typing, so that "Labour" and "labour." are one value.

    A value with a digit may be an id, in which every character counts, so it stays as it is.
    """
    if _DIGIT.search(text):
        return text
    words = unicodedata.normalize("NFKC", text).casefold().replace("\0", "").split()
    return " ".join(words).removesuffix(".") or text


def as_number(value: object, decimal_comma: bool | None = None) -> Number | None:
    """The finite number that ``value`` is or spells. A whole one is an ``int``.

    ``decimal_comma`` settles what 1,234 and 1.234 mean. Without it, the first gives ``None``.

    Examples
    --------
    >>> as_number("2,5"), as_number("1,234.5"), as_number("1,234"), as_number("1,234", False)
    (2.5, 1234.5, None, 1234)
    """
    if isinstance(value, str):
        value = _parse(_bare(value), decimal_comma)
    if isinstance(value, int | Integral):
        return None if isinstance(value, bool) or abs(int(value)) > 10**300 else int(value)
    if isinstance(value, float | Real | Decimal) and math.isfinite(number := float(value)):
        return int(number) if number.is_integer() else number
    return None


def _bare(text: str) -> str:
    """A number without the sign of a currency or of per cent."""
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    return text if text[:1].isdigit() and text[-1].isdigit() else _UNIT.sub("", text)


def _parse(text: str, decimal_comma: bool | None) -> Number | None:
    if _EITHER.fullmatch(text):
        if ("," in text) == bool(decimal_comma):
            return float(text.replace(",", "."))
        return None if decimal_comma is None else int(text[:-4] + text[-3:])
    if (plain := _PLAIN.fullmatch(text)) and plain[1] != ".":
        return float(text) if plain[1] else int(text)
    if _COMMA.fullmatch(text):
        return float(text.replace(",", "."))
    if grouped := _GROUPED.fullmatch(text):
        whole = grouped[1].replace(grouped[2], "")
        return float(f"{whole}.{grouped[3]}") if grouped[3] else int(whole)
    return None


def decimal_mark(text: str) -> str:
    """The decimal mark that a number shows its writer to use: ",", ".", "?" for 1,234, or ""."""
    if "," not in text and "." not in text:
        return ""
    if _EITHER.fullmatch(_bare(text)):
        return "?"
    last = "," if text.rfind(",") > text.rfind(".") else "."
    return last if text.count(last) == 1 else ",.".replace(last, "")
