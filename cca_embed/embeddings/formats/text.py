"""word2vec text and GloVe text: a word and its numbers on each line. Only word2vec has a header."""

import re
from collections.abc import Iterator
from itertools import chain

import numpy as np

from cca_embed.embeddings.contents import Contents
from cca_embed.embeddings.formats.rows import (
    FIELD,
    Rows,
    check_words,
    float32_blocks,
    is_number,
    parse_numbers,
    warn,
)
from cca_embed.embeddings.formats.source import Layout, Source
from cca_embed.embeddings.lookup import quoted
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.files import StrPath, atomic_write

_NUMBER_IN_A_NAME = re.compile(rb"\d+[.,]?|[1-9]\d*\.\d\d?")


def write(model: Contents, path: StrPath, *, header: bool) -> None:
    """Save words and vectors, with enough digits to give back every float32 exactly."""
    check_words(model.words)
    with atomic_write(path) as file:
        if header:
            file.write(b"%d %d\n" % model.vectors.shape)
        for word, numbers in zip(model.words, number_lines(model.vectors, b" "), strict=True):
            file.write(b"%b %b\n" % (word.encode(), numbers))


def number_lines(vectors: np.ndarray, separator: bytes) -> Iterator[bytes]:
    """Yield each row's numbers as text. orjson prints the shortest exact form, and does it fast."""
    import orjson

    for row in chain.from_iterable(float32_blocks(vectors)):
        yield orjson.dumps(row, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].replace(b",", separator)


def read(source: Source, layout: Layout) -> tuple[list[str], np.ndarray]:
    """The words and vectors of a file."""
    rows = read_lines(source, layout, has_words=True)
    if spaced := [row for row, word in enumerate(rows.words) if b" " in word]:
        word = quoted(rows.words[spaced[0]].decode(errors="replace"))
        warn(f"{rows.where(spaced[0])}: read {word} as one word (such words: {len(spaced):,}).")
    return rows.finish()


def read_lines(source: Source, layout: Layout, *, has_words: bool) -> Rows:
    """The rows of a file, not yet checked against each other."""
    rows = Rows(source, layout, "line")
    for first, text in source.line_blocks(layout.start):
        lines = {n: line for n, line in enumerate(text.split(b"\n"), first) if line.strip()}
        try:
            words, vectors = _parse_regular(list(lines.values()), layout.dim, has_words)
        except ValueError:
            parsed = [
                _parse_line(line, layout.dim, has_words, f"{source.path}, line {number}")
                for number, line in lines.items()
            ]
            words, vectors = [word for word, _ in parsed], np.array([row for _, row in parsed])
        rows.words += words
        rows.places += lines
        rows.numbers += vectors.astype("<f4").tobytes()
        if not text[-1:].isspace():
            warn(
                f"{source.path}, line {first}: the last line has no line end. "
                "If the file was cut short, its last number may be incomplete."
            )
    return rows


def _parse_regular(lines: list[bytes], dim: int, has_words: bool) -> tuple[list[bytes], np.ndarray]:
    """Read many lines at once with NumPy. Raises ``ValueError`` if any of them is unusual."""
    split = (line.split(None, 1) if has_words else (b"", line) for line in lines)
    words, numbers = zip(*split, strict=True)
    vectors = np.loadtxt(numbers, np.float32, comments=None, ndmin=2, encoding="ascii")
    return list(words), vectors.reshape(len(lines), dim)


def _parse_line(line: bytes, dim: int, has_words: bool, where: str) -> tuple[bytes, np.ndarray]:
    """Read a line whose word may be empty or hold spaces, or say what is wrong with it."""
    fields = FIELD.findall(line)
    word, numbers = fields[:-dim], fields[-dim:]
    too_few = len(fields) < dim or (has_words and not word and not line[:1].isspace())
    too_many = len(word) > has_words and not (has_words and _ends_a_word(word[-1], numbers))
    if too_few or too_many:
        raise InputError(
            f"{where}: expected {'a word and ' * has_words}{dim} numbers, but the count is "
            f"{len(fields) - has_words}. Mend the line, or copy the file again if it was cut short."
        )
    return b" ".join(word), parse_numbers(numbers, where)


def _ends_a_word(field: bytes, numbers: list[bytes]) -> bool:
    """Whether a field is no component: the 11 of Apollo 11 has far fewer decimals than they do."""
    if not is_number(field):
        return True
    places = len(field.partition(b".")[2])
    finer = sum(len(number.partition(b".")[2]) > 2 * places for number in numbers)
    return _NUMBER_IN_A_NAME.fullmatch(field) is not None and 2 * finer > len(numbers)
