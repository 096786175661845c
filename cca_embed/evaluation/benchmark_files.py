"""Files of rated pairs, analogy questions, categories and relations.

The table reader finds the cells and the header. This module says which columns mean what.
"""

import re
import warnings
from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from cca_embed.embeddings.lookup import quoted
from cca_embed.evaluation.matching import fold
from cca_embed.reading.tables import Row, RowTest, read_table
from cca_embed.reading.values import as_number
from cca_embed.runtime.errors import InputError, InputWarning, log
from cca_embed.runtime.files import StrPath

_COMMENT = re.compile(r"^\s*#.*|\s#\s.*")
_NO_WORD = re.compile(r"|#?n/a|#\w+(/0)?[!?]|<na>", re.IGNORECASE)  # "nan" and "null" are words.
_NO_RATING = re.compile(rf"{_NO_WORD.pattern}|n\.?a\.?|nan|null|none|[-–—?.]+", re.IGNORECASE)
_WORD_NAME = re.compile(
    r"(word|wort|term|lemma|concept|item|token|w)[\W_]*([1-4a-d]|one|two)?|[a-d]|[ab][*']"
    r"|(first|second|third|fourth|left|right|source|target|cue|answer|expected)([\W_]*word)?",
    re.IGNORECASE,
)
_LABEL_NAME = re.compile(
    r"pos|part.of.speech|tag|type|kind|relation|category|class|label|section|group|cluster",
    re.IGNORECASE,
)
_RATING_NAME = re.compile(r"(?!sd|std|var).*(score|rating|sim|related|gold|human|mean|average)")
_TAG = re.compile(r"[A-Z]|[nvajr]|(?i:noun|verb|adj|adv|adjective|adverb|propn|nn|vb|jj)|[\w-]*\d")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_PAIR = "Each line needs two words and then a rating, as in: tiger cat 7.35"
_SUFFIXES = (".txt", ".tsv", ".csv", ".xlsx", "")


class _BenchmarkTable:
    """A file's rows, and those of them that ``fits`` takes for whole items."""

    def __init__(
        self, path: StrPath, encoding: str | None, fits: RowTest, is_header: RowTest
    ) -> None:
        table = read_table(
            path, encoding, is_header=is_header, fits=fits, comment=_COMMENT, ragged=True
        )
        self.path, self.header = path, [name.lower() for name in table.header]
        self.rows, self.skipped = list(table.rows), list[int]()
        self.items = [row for row in self.rows if fits(row.cells)]
        last = len(self.header) - 1
        if self.header[:1] == [""] and self._counts_rows(last) and not self._counts_rows(0):
            self.header = [*self.header[1:], ""]  # The column without a name is the last.

    def _counts_rows(self, column: int) -> bool:
        values = self.values(column)
        return len(values) == len(self.items) and all(map(str.isdigit, values))

    def values(self, column: int) -> set[str]:
        """The distinct cells that the items have in a column."""
        return {_cell(row.cells, column) for row in self.items}

    def columns(self) -> tuple[list[int], list[int]]:
        """The columns of text and those of numbers, among the columns that most items fill."""
        cells = [(i, text) for row in self.items for i, text in enumerate(row.cells) if text]
        filled = Counter(i for i, _ in cells)
        numeric = Counter(i for i, text in cells if _is_number(text))
        used = [i for i in sorted(filled) if 2 * filled[i] >= len(self.items)]
        texts = [i for i in used if 2 * numeric[i] < filled[i]]
        return texts, [i for i in used if i not in texts]

    def word_columns(self, among: list[int], n: int) -> list[int]:
        """The ``n`` columns of words: by their names, or else once columns of labels are gone."""
        ends = {i: name[-1] for i, name in enumerate(self.header) if _WORD_NAME.fullmatch(name)}
        if len(ends) == n:  # Names that give an order are followed, wherever their columns stand.
            lettered = set(ends.values()) == set("abcd")
            return sorted(ends, key=lambda i: ends[i] if lettered or ends[i].isdigit() else "last")
        among = [i for i in among if not _LABEL_NAME.fullmatch(_cell(self.header, i))]
        variety = min(sorted(len(self.values(i)) for i in among)[-n:], default=0)
        signs_of_labels: list[Callable[[int], object]] = [
            lambda i: all(map(_TAG.fullmatch, self.values(i))),
            lambda i: 3 * len(self.values(i)) <= variety,
        ]
        for is_label in signs_of_labels:
            if len(rest := [i for i in among if not is_label(i)]) >= n:
                among = rest
        if len(among) != n:
            names = self.header or self.items[0].cells
            shown = ", ".join(f"{i + 1} ({quoted(_cell(names, i))})" for i in among) or "none"
            raise InputError(
                f"{self.path}: cannot tell which {n} columns hold the words. The columns of text "
                f"are {shown}. Add a header that names them word1, word2 and so on."
            )
        return among

    def error(self, row: Row, problem: str) -> InputError:
        """The refusal of a row."""
        return InputError(f"{self.path}, line {row.line}: {problem}")

    def report_skipped(self) -> None:
        """Warn of the rows that were no items, and say where they are."""
        if n := len(self.skipped):
            lines = ", ".join(map(str, self.skipped[:5])) + (" and more" if n > 5 else "")
            rows = "1 row with gaps (line" if n == 1 else f"{n:,} rows with gaps (lines"
            warnings.warn(f"{self.path}: skipped {rows} {lines}).", InputWarning, stacklevel=4)


def _cell(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


@lru_cache(4096)
def _is_number(text: str) -> bool:
    return as_number(text, decimal_comma=True) is not None


def _n_word_names(cells: list[str]) -> int:
    return sum(bool(_WORD_NAME.fullmatch(cell)) for cell in cells)


def read_pairs(path: StrPath, encoding: str | None) -> list[tuple[str, str, float]]:
    """Two words and a rating from each row. A rating that could be read in two ways is refused."""
    table = _BenchmarkTable(path, encoding, _is_pair, _names_pairs)
    if not table.items:
        raise InputError(f"{path} holds no rated pairs. {_PAIR}")
    columns = _pair_columns(table)
    has_points = any("." in text for text in table.values(columns[2]))
    pairs: list[tuple[str, str, float]] = []
    for row in table.rows:
        a, b, text = (_cell(row.cells, column) for column in columns)
        rating, started = as_number(text, decimal_comma=True), bool(pairs or table.header)
        tail = ",".join(row.cells[2:]) if row.delimiter == "," and len(row.cells) == 4 else ""
        if len(table.header) < 4 and re.fullmatch(r"-?\d+,\d+", tail):
            fix = "Write it with a point, or add a header that names each column."
            raise table.error(row, f"{tail} could be one rating or two columns. {fix}")
        if _NO_WORD.fullmatch(a) or _NO_WORD.fullmatch(b) or _NO_RATING.fullmatch(text):
            table.skipped += [row.line] if started else []  # Before the first pair it is a title.
        elif rating is not None and not (has_points and _THOUSANDS.fullmatch(text)):
            pairs.append((a, b, float(rating)))
        elif started or text[0].isdigit():
            fix = "Write it as in 7.35, or start the line with #."
            raise table.error(row, f"the rating {quoted(text)} is not a plain number. {fix}")
    table.report_skipped()
    return pairs


def _is_pair(cells: list[str]) -> bool:
    numbers = [_is_number(text) for text in cells if text]
    return any(numbers) and (numbers.count(False) >= 2 or numbers[2:] == [True])


def _names_pairs(cells: list[str]) -> bool:
    named = _n_word_names(cells) >= 2 or any(_RATING_NAME.match(c.lower()) for c in cells[2:])
    rated = any(map(_is_number, cells)) or _NO_RATING.fullmatch(cells[-1])
    return len(cells) > 2 and named and not rated


def _pair_columns(table: _BenchmarkTable) -> tuple[int, int, int]:
    """The columns of the two words and of the rating."""
    texts, numbers = table.columns()
    if len(texts) < 2:  # The words are numerals.
        texts = sorted(texts + numbers)[:2]
    before = [i for i in texts if numbers and i < numbers[-1]]  # Any later text is a remark.
    first, second = table.word_columns(before if len(before) > 1 else texts, 2)
    if not (numbers := [i for i in numbers if i not in (first, second)]):
        raise InputError(f"{table.path} has no column of ratings. {_PAIR}")
    named = [i for i in numbers if _RATING_NAME.match(_cell(table.header, i))]
    choices = named or [i for i in numbers if i > max(first, second)] or numbers
    if len(choices) > 1:
        log.info("%s: taking the ratings from column %d.", table.path, choices[0] + 1)
    return first, second, choices[0]


def read_questions(path: StrPath, encoding: str | None) -> dict[str, list[list[str]]]:
    """Four words from each row, by section: the last line ``: name``, or a column of types."""
    table = _BenchmarkTable(path, encoding, _is_question, _names_questions)
    if not table.items:
        raise InputError(f"{path} holds no questions. Each line needs four words.")
    width = Counter(len(row.cells) for row in table.items).most_common(1)[0][0]
    table.items = [row for row in table.items if len(row.cells) == width]
    texts, _ = table.columns()
    columns = table.word_columns(texts if width > 4 else [0, 1, 2, 3], 4)
    types = [i for i in texts if i not in columns and 2 * len(table.values(i)) <= len(table.items)]
    sections: dict[str, list[list[str]]] = {}
    section = "unnamed"
    for row in table.rows:
        words = [_cell(row.cells, column) for column in columns]
        gaps = sum(bool(_NO_WORD.fullmatch(word)) for word in words)
        misfit = len(row.cells) > width or (row.delimiter == " " and len(row.cells) < width)
        if _starts_section(row.cells):
            section = " ".join(row.cells)[1:].strip()
        elif misfit and gaps < 3 and row.line > table.items[0].line:
            problem = f"a question needs four words and this has {len(row.cells) - width + 4}."
            raise table.error(row, f"{problem} Correct it, or start the line with #.")
        elif gaps or misfit:
            table.skipped.append(row.line)
        else:
            sections.setdefault(fold(row.cells[types[0]]) if types else section, []).append(words)
    table.report_skipped()
    return sections


def _is_question(cells: list[str]) -> bool:
    return len(cells) >= 4 and not cells[0].endswith((",", ";")) and not _starts_section(cells)


def _names_questions(cells: list[str]) -> bool:
    """Whether a row is the header. "first second third fourth" could be a question."""
    names = [cell.lower() for cell in cells if _WORD_NAME.fullmatch(cell)]
    unlike_words = sum(len(name) < 3 or name.startswith("w") for name in names)
    numbered = sum(name[-1].isdigit() for name in names)
    return (
        numbered > 1
        or unlike_words > 2
        or (len(names) > 3 and (len(cells) > 4 or "answer" in names))
    )


def _starts_section(cells: list[str]) -> bool:
    return cells[0] == ":" or (cells[0].startswith(":") and len(cells) != 4)


def read_categories(
    path: StrPath, encoding: str | None, *, quiet: bool = False
) -> list[tuple[str, str]]:
    """A word and its category from each row. Without a header, the words are the more varied."""
    table = _BenchmarkTable(path, encoding, lambda cells: len(cells) > 1, _names_categories)
    texts, numbers = table.columns()
    words = [i for i, name in enumerate(table.header) if _WORD_NAME.fullmatch(name)]
    labels = [i for i, name in enumerate(table.header) if _LABEL_NAME.fullmatch(name)]
    if len(words) == 1 and labels:
        word, label = words[0], min(labels, key=lambda i: table.header[i] != "category")
    elif len(pair := texts if len(texts) > 1 else texts + numbers[-1:]) == 2:
        word, label = sorted(pair, key=lambda i: -len(table.values(i)))
    else:
        raise InputError(
            f"{path} has {len(texts)} columns of text. Give each line a word and its category, "
            "or add a header that names those two: word, category."
        )
    items = []
    for row in table.rows:
        item = _cell(row.cells, word), _cell(row.cells, label)
        if row.delimiter == " " and len(row.cells) > len(texts + numbers):
            raise table.error(row, "there are too many cells. Use tabs if a word holds a space.")
        if any(map(_NO_WORD.fullmatch, item)):
            table.skipped.append(row.line)
        else:
            items.append(item)
    if not quiet:
        table.report_skipped()
    return items


def _names_categories(cells: list[str]) -> bool:
    return _n_word_names(cells) > 0 and any(map(_LABEL_NAME.fullmatch, cells))


def read_relations(path: StrPath, encoding: str | None) -> dict[str, list[tuple[str, list[str]]]]:
    """The relation in a file, or each of those in and below a folder, named by its path there."""
    root = Path(path)
    if not root.is_dir():
        return {root.stem: read_relation(root, encoding)}
    files = (file.relative_to(root) for file in sorted(root.rglob("*")) if file.is_file())
    relations = {
        file.with_suffix("").as_posix(): read_relation(root / file, encoding)
        for file in files
        if file.suffix.lower() in _SUFFIXES
        and not re.search(r"(^|/)([.~]|__|readme|licen[cs]e)", file.as_posix(), re.IGNORECASE)
    }
    if not relations:
        raise InputError(f"{path} holds no .txt, .tsv, .csv or .xlsx file. Check the path.")
    return relations


def read_relation(path: StrPath, encoding: str | None) -> list[tuple[str, list[str]]]:
    """A word and its answers from each row. Slashes separate the answers."""
    table = _BenchmarkTable(path, encoding, lambda cells: len(cells) == 2, _names_relation)
    pairs = []
    for row in table.rows:
        if len(row.cells) > 2:
            raise table.error(row, "expected a word and its answers, as in: wolf cub/pup")
        word, answers = row.cells[0], _cell(row.cells, 1)
        if _NO_WORD.fullmatch(word) or _NO_WORD.fullmatch(answers.strip("/")):
            table.skipped.append(row.line)
        else:
            pairs.append((word, [*filter(None, map(str.strip, answers.split("/")))]))
    table.report_skipped()
    return pairs


def _names_relation(cells: list[str]) -> bool:
    names = r"(word|term|source|a)\W?1? (?!\1s$)(word|term|target|answer|b)s?\W?2?"
    return bool(re.fullmatch(names, " ".join(cells).lower()))
