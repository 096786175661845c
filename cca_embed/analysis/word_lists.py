"""Lists of words and of word pairs, as people type and save them."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from cca_embed.embeddings.lookup import quoted
from cca_embed.reading.tables import Row, RowTest, read_table
from cca_embed.runtime.errors import InputError, log
from cca_embed.runtime.files import StrPath

WordList = StrPath | Iterable[str]
"""A file of one word a line, words joined by commas, or the words themselves."""

Dictionary = StrPath | Mapping[str, str | Iterable[str]] | Iterable[tuple[str, str]]
"""A file of two columns, each word's translations, or pairs. A data frame serves too."""

_SHOWN = 10
_COMMENT = re.compile(r"^\s*#\s.*")
_COMMAS = re.compile("[,;，、]")
_FILE_NAME = re.compile(r"\.(txt|csv|tsv|xlsx?|ods|lst|gz)$", re.IGNORECASE)
_HEADING = re.compile(r"(source|src|target|tgt|trg|word|term|translation)[ _]?(word|s|\d)?", re.I)


def read_words(words: WordList, encoding: str | None = None) -> list[str]:
    """The distinct words of a list, in order. A string is a file if one has that name.

    Examples
    --------
    >>> read_words("she, her,human rights,her")
    ['she', 'her', 'human rights']
    """
    if names_file(words):
        rows = _rows(words, encoding, fits=bool)  # type: ignore[arg-type]
        cells = (cell.strip('" ') for row in rows for cell in row.cells)
        entries = [entry.strip('" ') for cell in cells for entry in _COMMAS.split(cell)]
    else:
        entries = _COMMAS.split(words) if isinstance(words, str) else list(words)  # type: ignore[arg-type]
    for entry in entries:
        if not isinstance(entry, str):
            raise InputError(f"A list of words holds {entry!r}. Give only strings.")
    if not (found := list(dict.fromkeys(filter(None, map(str.strip, entries))))):
        raise InputError(
            f"The list {quoted(str(words))} holds no words. "
            "Give a file of one word a line, or words joined by commas."
        )
    return found


def names_file(words: WordList) -> bool:
    """Whether a list is to be read from a file. A mistyped path must not pass for a word."""
    if not isinstance(words, str):
        return isinstance(words, os.PathLike)
    return os.path.isfile(words) or ("," not in words and bool(_FILE_NAME.search(words)))  # noqa: PTH113


def read_pairs(dictionary: Dictionary, encoding: str | None = None) -> list[tuple[str, str]]:
    """The distinct pairs of a dictionary: a file, a mapping, a table of two columns, or pairs.

    Examples
    --------
    >>> read_pairs({"river": ["Fluss", "Strom"], "bank": "Ufer"})
    [('river', 'Fluss'), ('river', 'Strom'), ('bank', 'Ufer')]
    """
    if isinstance(dictionary, str | os.PathLike):
        pairs = list(_file_pairs(dictionary, encoding))
    elif hasattr(dictionary, "iloc"):
        pairs = list(dictionary.iloc[:, :2].dropna().itertuples(index=False, name=None))
    elif isinstance(dictionary, Mapping):
        pairs = [
            (a, b) for a, bs in dictionary.items() for b in ([bs] if isinstance(bs, str) else bs)
        ]
    else:
        pairs = list(dictionary)
    for pair in pairs:
        if not isinstance(pair, tuple | list) or [isinstance(w, str) for w in pair] != [True, True]:
            raise InputError(f"`dictionary` holds {pair!r}. Give pairs of two strings.")
    if not pairs:
        raise InputError(
            "`dictionary` holds no pairs. Put a word of the source and its translation on each "
            "line, with a tab, comma or space between them."
        )
    return list(dict.fromkeys((a, b) for a, b in pairs))


def _file_pairs(path: StrPath, encoding: str | None) -> Iterator[tuple[str, str]]:
    """Beside the two words a row may hold numbers, a sign such as "=", or later columns."""
    rows, unclear = _rows(path, encoding), []
    for row in rows:
        cells = row.cells if len(row.cells) == 2 else _words_among(row.cells)
        if len(cells) < 2 or (len(cells) > 2 and row.delimiter == " "):
            unclear.append(row.line)
        else:
            yield from ((cells[0], other.strip()) for other in _COMMAS.split(cells[1]))
    if unclear and len(unclear) < len(rows):
        log.info(
            "Left out %s of the lines of %s, which are not one pair each. The first is line %s.",
            *(f"{len(unclear):,}", path, unclear[0]),
        )


def _words_among(cells: list[str]) -> list[str]:
    return [cell for cell in cells if any(map(str.isalpha, cell))]


def _rows(path: StrPath, encoding: str | None, fits: RowTest | None = None) -> list[Row]:
    """A table may start with the names of its columns. A plain list's first word is a word."""
    plain = Path(path).suffix.lower() in ("", ".txt")

    def is_header(cells: list[str]) -> bool:
        names = _words_among(cells)
        return len(names) > plain and all(map(_HEADING.fullmatch, names))

    table = read_table(
        path, encoding, is_header=is_header, fits=fits, comment=_COMMENT, ragged=True
    )
    if table.header:
        log.info("Took a row of %s for a heading: %s.", path, ", ".join(table.header))
    return list(table.rows)


def listed(words: Iterable[str]) -> str:
    """Words as a message names them: in quotes, and only the first few."""
    words = list(words)
    more = f" and {len(words) - _SHOWN:,} more" if len(words) > _SHOWN else ""
    return ", ".join(map(quoted, words[:_SHOWN])) + more
