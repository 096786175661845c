"""What vector files share: rows of a word and float32 numbers."""

import re
import warnings
from collections.abc import Iterator, Sequence

import numpy as np

from cca_embed.embeddings.formats.source import Layout, Source
from cca_embed.embeddings.lookup import quoted
from cca_embed.reading.decoding import decode
from cca_embed.runtime.errors import InputError, InputWarning
from cca_embed.runtime.threads import slices

NUMBERS_IN_A_BLOCK = 2**18

FIELD = re.compile(rb"[^ \t\r\n]+")
_MINUS = "\N{MINUS SIGN}".encode()
_NUMBER = re.compile(rb"[-+]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|nan|inf|infinity)", re.IGNORECASE)


def float32_blocks(vectors: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the rows in blocks, so that writing needs no second copy of them all."""
    for rows in slices(len(vectors), max(1, NUMBERS_IN_A_BLOCK // vectors.shape[1])):
        yield as_float32(vectors[rows])


def as_float32(block: np.ndarray) -> np.ndarray:
    """A block in the precision that these formats have."""
    try:
        with np.errstate(over="raise"):
            return np.ascontiguousarray(block, np.float32)
    except FloatingPointError as error:
        raise InputError("Some numbers are too large for float32. Save as .npz instead.") from error


def check_words(words: Sequence[str], separators: str = " \t\r\n") -> None:
    """Refuse a word that a reader would take apart, or that has no UTF-8 form."""
    search = re.compile(f"[{separators}\0\ud800-\udfff]").search
    if not search("".join(words)) and all(word.strip(" ") for word in words):
        return
    for word in words:
        if not word.strip(" ") or search(word):
            raise InputError(
                f"This format cannot hold the word {quoted(word)}: it is empty, or has white space "
                "or a broken character in it. Save as .npz, or join its parts with _."
            )


def is_number(field: bytes) -> bool:
    """Whether a field is a number, with a decimal point or a decimal comma."""
    return len(field) < 400 and _NUMBER.fullmatch(field.replace(_MINUS, b"-")) is not None


def parse_numbers(fields: list[bytes], where: str) -> np.ndarray:
    """The components of a vector, or an error that starts with ``where``."""
    try:
        values = list(map(float, fields))
    except ValueError:
        for field in fields:
            if not is_number(field):
                shown = quoted(field.decode(errors="replace"))
                raise InputError(f"{where}: {shown} is not a number. Mend the line.") from None
        values = [float(field.replace(b",", b".").replace(_MINUS, b"-")) for field in fields]
    with np.errstate(over="ignore"):  # Rows.finish reports any number that is not finite.
        return np.array(values, np.float32)


def warn(message: str) -> None:
    """Warn about a file that could be read all the same."""
    warnings.warn(message, InputWarning, stacklevel=2)


class Rows:
    """Collects a file's rows. Memory grows with what is read, never with what a header promises."""

    def __init__(self, source: Source, layout: Layout, unit: str) -> None:
        self.path, self.layout, self.unit = source.path, layout, unit
        # The table reader has decoded its cells already.
        self.encoding = None if layout.format == "table" else source.encoding
        self.words: list[bytes] = []
        self.places: list[int] = []  # Each row has a line, or in a binary file a number.
        self.numbers = bytearray()

    def where(self, row: int) -> str:
        """The file and the place of a row, to start a message with."""
        return f"{self.path}, {self.unit} {self.places[row]}"

    def finish(self) -> tuple[list[str], np.ndarray]:
        """The checked words and vectors."""
        self._check_count()
        words = self._decode()
        vectors = np.frombuffer(self.numbers, "<f4").reshape(-1, self.layout.dim)
        vectors = vectors.astype(np.float32, copy=False)
        if not np.isfinite([vectors.min(), vectors.max()]).all():
            row = int(np.isfinite(vectors).all(axis=1).argmin())
            raise InputError(
                f"{self.where(row)}: the vector of {quoted(words[row])} holds NaN, infinity or a "
                "number too large for float32. Remove that row, or train the vectors again."
            )
        if len(set(words)) == len(words):
            return words, vectors
        first: dict[str, int] = {}
        repeats = [row for row, word in enumerate(words) if first.setdefault(word, row) != row]
        warn(
            f"{self.where(repeats[0])}: {quoted(words[repeats[0]])} is listed again. Kept the "
            f"first vector of each word (rows left out: {len(repeats):,})."
        )
        return list(first), vectors[list(first.values())]

    def _check_count(self) -> None:
        promised, found = self.layout.n_words, len(self.words)
        if not found:
            raise InputError(f"{self.path} has no rows after line 1. Copy or write it again.")
        if promised is not None and found < promised:
            raise InputError(
                f"{self.where(-1)}: the file ends after {found:,} of the {promised:,} words that "
                "line 1 promises. Copy it again if it was cut short, or else correct the header."
            )
        if promised is not None and found > promised:
            warn(
                f"{self.where(promised)}: the file goes on past the {promised:,} words that line 1 "
                f"promises. Read all {found:,}."
            )

    def _decode(self) -> list[str]:
        """The words. word2vec cuts long ones inside a letter, so a few may be invalid in UTF-8."""
        words = [word.decode(errors="backslashreplace") for word in self.words]
        foreign = [row for row, word in enumerate(self.words) if not word.isascii()]
        broken = [row for row in foreign if words[row].encode() != self.words[row]]
        if self.encoding != "utf-8" and (self.encoding or 2 * len(broken) > max(2, len(foreign))):
            lines = b"".join(word + b"\n" for word in self.words)
            text = b"".join(decode([lines], str(self.path), self.encoding)).decode()
            if text.count("\n") != len(words):
                raise InputError(f"The words of {self.path} do not decode. Check `encoding`.")
            return text.split("\n")[:-1]
        if broken:
            warn(
                f"{self.where(broken[0])}: the word {words[broken[0]]} is not UTF-8 (such words: "
                f"{len(broken):,}). Bad bytes are kept as escapes. If the file has another "
                "encoding, set `encoding`."
            )
        return words
