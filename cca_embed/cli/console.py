"""Printing. Results go to standard output, messages to standard error, and text stays text."""

import json
import sys
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

from cca_embed.runtime.printable import printable
from cca_embed.runtime.spreadsheet import csv_text
from cca_embed.runtime.text_table import table_lines


def _safe_lines(text: str) -> str:
    return "".join(f"{printable(line)}\n" for line in text.split("\n"))


def show(text: str = "") -> None:
    """Print a result."""
    print(_safe_lines(text), end="")


def tell(text: str) -> None:
    """Print a message. It is no reason to fail if nobody is listening."""
    if sys.stderr is not None:
        with suppress(OSError):
            print(_safe_lines(text), end="", file=sys.stderr, flush=True)


def show_json(value: object) -> None:
    """Print a result as JSON, in ASCII so that it is the same in every locale."""
    if isinstance(value, list) and len(value) > 1000:  # indenting is five times slower
        print("[", ",\n".join(json.dumps(row, allow_nan=False) for row in value), "]", sep="\n")
    else:
        print(json.dumps(value, indent=2, allow_nan=False))


def show_csv(rows: Iterable[Sequence[object]]) -> None:
    """Print a result as CSV, in which neither a spreadsheet nor a terminal finds a command."""
    cells = ([printable(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    print(csv_text(cells), end="")


def show_table(
    rows: Iterable[Sequence[object]], *, right: Collection[int] = (), indent: int = 0
) -> None:
    """Print aligned columns, those in ``right`` flush right. No cell is ever cut or wrapped."""
    for line in table_lines(rows, right=right, indent=indent):
        print(line)


def typed(argument: str) -> str:
    """A word from the command line. Bytes that the locale could not decode are tried as UTF-8."""
    try:
        return argument.encode("utf-8", "surrogateescape").decode("utf-8")
    except UnicodeError:
        return argument
