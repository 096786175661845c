"""Tables of vectors as R, pandas and spreadsheets save them: which column holds what."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice

import numpy as np

from cca_embed.embeddings.formats.rows import Rows, is_number, parse_numbers
from cca_embed.embeddings.formats.source import Layout, Source
from cca_embed.embeddings.lookup import quoted
from cca_embed.reading.tables import SAMPLED_ROWS, read_table
from cca_embed.runtime.errors import InputError, log
from cca_embed.runtime.files import StrPath

WORD_COLUMNS = ("word", "words", "token", "tokens", "term", "terms", "vocab", "key", "label")

_ROW_NUMBERS = re.compile(r"|index|unnamed: 0|\.\.\.1", re.IGNORECASE)
_NO_COMPONENT = re.compile(r"id|rank|count|freq|frequency", re.IGNORECASE)
_ENDS_IN_NUMBER = re.compile(r"[\s:;|,][-+]?\d*\.\d+$")
_TRAIN = "If it is a corpus, train a model on it first."


def read(source: Source, layout: Layout) -> tuple[list[str], np.ndarray]:
    """The words and vectors of a table."""
    path = source.path
    if not source.reopens:
        raise InputError(
            f"{path} is a pipe that holds no word2vec or GloVe vectors. If it is a table, "
            "save it to a file first."
        )
    table = read_table(path, source.encoding, fits=_could_be_vector)
    first = [row for row in table.title if not table.header and _could_be_vector(row.cells)]
    first += islice(table.rows, SAMPLED_ROWS)
    width = max(table.width, *(len(row.cells) for row in first[:1]), 0)
    sample = [row.cells for row in first if len(row.cells) == width]
    if 2 * sum(map(_could_be_vector, sample)) < max(len(first), 1):
        raise InputError(f"{path} is text, but its lines are not a word and numbers. {_TRAIN}")
    names = [*table.header, *[""] * (width - len(table.header))]
    if not names[0] and is_number(sample[0][0].encode()) and not sample[0][0].isdigit():
        names = [*names[1:], ""]  # The column without a name is the last, and holds the words.
    word, components = _choose_columns(names, list(zip(*sample, strict=True)), path)

    rows = Rows(source, Layout(layout.format, len(components)), "line")
    for line, cells, _ in chain(first, table.rows):
        if len(cells) != width:
            raise InputError(
                f"{path}, line {line}: expected {width} cells, but the count is {len(cells)}. "
                "Mend or remove the line."
            )
        numbers = parse_numbers([cells[i].encode() for i in components], f"{path}, line {line}")
        rows.words.append(cells[word].encode())
        rows.places.append(line)
        rows.numbers += numbers.astype("<f4", copy=False).tobytes()
    words, vectors = rows.finish()
    if words[-1].lower() in ("", "total", "sum") and np.allclose(
        vectors[-1], vectors[:-1].sum(axis=0), atol=0.01
    ):
        raise InputError(f"{rows.where(-1)} is the sum of the other rows, and no word. Remove it.")
    return words, vectors


def _choose_columns(
    names: list[str], columns: list[tuple[str, ...]], path: StrPath
) -> tuple[int, list[int]]:
    """The column of the words, and those of the vectors' components."""
    numeric = [i for i, cells in enumerate(columns) if 2 * _n_numbers(cells) > len(cells)]
    texts = [i for i, cells in enumerate(columns) if i not in numeric and any(cells)]
    named = [i for i, name in enumerate(names) if name.lower() in WORD_COLUMNS]
    if not named and texts[:1] == [0] and not names[0] and any(names):
        named = [0]  # R and pandas give the column of row names no heading.
    numbered = all(map(str.isdigit, columns[0]))
    if len(named) != 1 and len(texts) > 1:
        listed = ", ".join(quoted(names[i]) if names[i] else f"column {i + 1}" for i in texts[:5])
        raise InputError(
            f"{path} has several columns of text ({listed}). Call that of the words 'word'."
        )
    if not (named or texts or numbered):
        raise InputError(f"{path} holds numbers but no words. Add a column of them.")
    word = named[0] if len(named) == 1 else texts[0] if texts else 0
    if 2 * sum(bool(_ENDS_IN_NUMBER.search(cell)) for cell in columns[word]) > len(columns[word]):
        raise InputError(
            f"{path} has a number joined to each word, as in {quoted(columns[word][0])}. "
            "Put the same separator after the word as between the numbers."
        )
    ignored = {word, 0} if numbered and _ROW_NUMBERS.fullmatch(names[0]) else {word}
    components = [i for i in numeric if i not in ignored and not _NO_COMPONENT.fullmatch(names[i])]
    # Beside V1, V2 and V3, a column such as "weight" is no component, and V2 is one despite gaps.
    patterns = [re.sub(r"\d+", "#", name) for name in names]
    usual, n_usual = (Counter(patterns[i] for i in components).most_common(1) or [("", 0)])[0]
    if n_usual > 1:
        alike = range(len(names)) if usual else components
        components = [i for i in alike if patterns[i] == usual and i != word]
        components.sort(key=lambda i: (len(names[i]), names[i]))  # V2 comes before V10.
    elif len(components) < 2 or all(cell.isdigit() for i in components for cell in columns[i]):
        raise InputError(f"{path} is a table with no vectors in it. {_TRAIN}")
    if unused := [name for i, name in enumerate(names) if name and i not in (word, *components)]:
        log.info("Left out these columns of %s: %s.", path, ", ".join(map(quoted, unused)))
    return word, components


def _could_be_vector(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and 2 * _n_numbers(cells[:9]) >= len(cells[:9])


def _n_numbers(cells: Sequence[str]) -> int:
    return sum(is_number(cell.encode()) for cell in cells)
