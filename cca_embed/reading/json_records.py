"""JSON Lines and JSON arrays, read a few records at a time.

``json`` parses each record. A streaming parser would refuse the NaN and the raw control codes that
real files hold, and could not give the line of a fault.
"""

import json
import re
from collections.abc import Iterator
from itertools import chain

from cca_embed.reading.document import Batch
from cca_embed.reading.fields import Request
from cca_embed.reading.records import is_records, read_records
from cca_embed.runtime.errors import InputError

_HELD_CHARACTERS = 2**24
_BLOCK_CHARACTERS = 2**18
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_OPENING = re.compile(rf"\s*(?:(?:\[\s*)?\{{\s*{_STRING}\s*:|(?:\[\s*){{1,2}}{_STRING}\s*,\s*\")")
_CONTENT = re.compile(r"[^\s\ufeff]")
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_LINES_DECODER = json.JSONDecoder(parse_constant=lambda _: None)


def looks_like_json(head: str) -> bool:
    """Whether text starts as a file of records does, and not as prose that quotes one."""
    if not _OPENING.match(head):
        return False
    return _after_first_value(head)[:1] in ("", "{", "[")


def _after_first_value(head: str) -> str:
    head = head.lstrip()
    try:
        return head[_DECODER.raw_decode(head)[1] :].lstrip()
    except (ValueError, RecursionError):
        return ""


class _Cursor:
    """A position in JSON text that arrives in chunks, each ending at white space."""

    def __init__(self, chunks: Iterator[str], name: str) -> None:
        self._chunks, self._name = chunks, name
        self._text, self._at, self._lines = "", 0, 1
        self._n_passed = self._lines_from = 0

    @property
    def position(self) -> int:
        """How many characters have been read."""
        return self._n_passed + self._at

    def objects_on_lines(self) -> list[object]:
        """Parse the next lines in one call if each is an object, and otherwise parse nothing."""
        if self.position < self._lines_from:
            return []
        end = self._text.rfind("\n", self._at, self._at + _BLOCK_CHARACTERS)
        # If these lines fail, their values are parsed singly before the next try.
        reach = min(len(self._text), self._at + _BLOCK_CHARACTERS)
        self._lines_from = self._n_passed + (end if end > 0 else reach)
        lines = self._text[self._at : max(0, end)].split("\n")
        try:
            records = _LINES_DECODER.decode("[" + ",\n".join(lines) + "]")
        except (ValueError, RecursionError):
            return []
        if len(records) != len(lines) or set(map(type, records)) != {dict}:
            return []
        self._at = end
        return records

    def peek(self) -> str:
        """The next character that is not white space, or nothing at the end."""
        while not (found := _CONTENT.search(self._text, self._at)):
            if not self._extend():
                return ""
        self._at = found.start()
        return found[0]

    def take(self, character: str) -> bool:
        """Pass over ``character`` if it comes next."""
        found = self.peek() == character
        self._at += found
        return found

    def value(self) -> object:
        """Parse the next value."""
        self.peek()
        while True:
            try:
                value, self._at = _DECODER.raw_decode(self._text, self._at)
                return value
            except json.JSONDecodeError as error:
                cut = "Unterminated" in error.msg or not _CONTENT.search(self._text, error.pos)
                if not cut:
                    raise self.error(error.msg.removesuffix(" at").lower()) from None
                if not self._extend():
                    raise self.error("the file is truncated") from None
            except RecursionError:
                raise self.error("it nests too deeply") from None
            except ValueError:
                raise self.error("a number has thousands of digits") from None

    def error(self, cause: str) -> InputError:
        """An error at the present position."""
        line = self._lines + self._text.count("\n", 0, self._at)
        return InputError(
            f"{self._name} is not valid JSON in the record that starts at line {line}: {cause}. "
            "Mend or remove that record."
        )

    def _extend(self) -> bool:
        """At least double the unread text, so that a long value is parsed only a few times."""
        self._lines += self._text.count("\n", 0, self._at)
        unread, self._n_passed = self._text[self._at :], self.position
        more, size = [], 0
        for chunk in self._chunks:
            more.append(chunk)
            if (size := size + len(chunk)) > len(unread):
                break
        self._text, self._at = "".join([unread, *more]), 0
        return bool(more)


def read_json(head: str, rest: Iterator[str], request: Request) -> Iterator[Batch]:
    """The documents of a JSON file, given its first chunk and the others."""
    return read_records(_blocks(_Cursor(chain([head], rest), request.name)), request)


def _blocks(cursor: _Cursor) -> Iterator[list[object]]:
    block, start = list[object](), 0
    for values in _values(cursor):
        block += values
        if cursor.position - start >= _BLOCK_CHARACTERS // 2:
            yield block
            block, start = [], cursor.position
    yield block


def _values(cursor: _Cursor) -> Iterator[list[object]]:
    """The file's values. One array around them all is opened, without holding it whole."""
    if cursor.take("["):
        items, held, size = _items(cursor), [], 0
        # Until it ends, an array of strings may be the first of many lines of tokens.
        for item in items:
            held.append(item)
            size += 0 if isinstance(item, str) and " " not in item else len(str(item))
            if isinstance(item, dict) or size > _HELD_CHARACTERS:
                break
        else:
            held = [held] if cursor.peek() else held
        yield held
        yield from ([item] for item in items)
    while cursor.peek():
        if records := cursor.objects_on_lines():
            yield records
        else:
            value = cursor.value()
            yield value if isinstance(value, list) and is_records(value) else [value]


def _items(cursor: _Cursor) -> Iterator[object]:
    while not cursor.take("]"):
        yield cursor.value()
        if not cursor.take(",") and cursor.peek() != "]":
            raise cursor.error("expecting ','" if cursor.peek() else "the file is truncated")
