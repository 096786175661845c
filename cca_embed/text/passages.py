"""The user's own text again: whole documents, and the passages around single tokens.

Tokens keep no offsets. To quote one, its document is read again and each piece of the text is
spelt as tokens. The token is then found by the tokens around it.
"""

import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cca_embed.reading.chunks import DOCUMENT_END, PIECE_END
from cca_embed.runtime.errors import InputError, InputWarning
from cca_embed.text.preprocess import SPLIT_SENTENCES, Preprocessor
from cca_embed.text.sentence_ends import split_sentences
from cca_embed.text.steps import UNSPACED, fix_mojibake, segment

if TYPE_CHECKING:
    from cca_embed.reading.sources import Text

LINE_MARK = "\x01"
"""Stands for a line end among pieces and among spelt words."""

_GLUE = "\0"  # starts a piece that had no space before it
_GLUED_PIECE = re.compile("\0?[^\\s\0]+")
_PLAIN_WORD = re.compile(r'["(]?([a-zA-Z0-9]+)[.,;:!?")]*')
_MOST_PIECES = 2**18
_PIECES_AT_ONCE = 2**12
_FEW_NEEDLES = 32
_KEY_WORDS = 3
_PIECES_PER_WORD = 8  # allows for those that the preprocessing drops


class Passage(NamedTuple):
    """One use of a word, with the text on either side."""

    before: str
    word: str
    after: str


class Sought(NamedTuple):
    """A token in its line, and the number as read of the document that holds it.

    The words on each side include a ``LINE_MARK`` if they reach a line end inside the document.
    """

    document: int
    before: tuple[str, ...]
    word: str
    after: tuple[str, ...]


def read_again(
    reopen: "Callable[[], Text]",
    wanted: Collection[int],
    prepare: Callable[[Iterable[bytes]], Iterable[bytes]] = iter,
) -> Iterator[tuple[int, str]]:
    """Yield the text of the wanted documents in chunks, each with its document's number."""
    number, last = 0, max(wanted, default=-1)
    if not wanted:
        return
    try:
        text = reopen()
        chunks = _emptied(text.chunks, wanted)
        for chunk in chunks if text.verbatim else prepare(chunks):
            for step, part in enumerate(chunk.split(DOCUMENT_END)):
                number += step > 0
                if number > last:
                    return
                if number in wanted:
                    yield number, part.replace(PIECE_END, b" ").decode("utf-8", "surrogatepass")
    except InputError as error:
        warnings.warn(f"The original text is not available. {error}", InputWarning, stacklevel=3)


def _emptied(chunks: Iterable[bytes], wanted: Collection[int]) -> Iterator[bytes]:
    """The same documents with the text of only the wanted ones, as the rest need no preparing."""
    first = 0
    for chunk in chunks:
        parts = chunk.split(DOCUMENT_END)
        yield DOCUMENT_END.join(p if n in wanted else b"" for n, p in enumerate(parts, first))
        first += len(parts) - 1


def find_passages(
    sought: Sequence[Sought],
    texts: Iterable[tuple[int, str]],
    preprocessor: Preprocessor,
    vocabulary: Sequence[str],
    width: int,
) -> list[Passage]:
    """Look for each run of tokens in its document's text. Failing that, give the tokens.

    Runs that are alike are given the matches in turn, so ``sought`` should be in order.
    """
    needles: defaultdict[int, _Needles] = defaultdict(_Needles)
    for number, one in enumerate(sought):
        needles[one.document].add(number, one)
    spelling, found = _Spelling(preprocessor, vocabulary), dict[int, Passage]()
    overlap, current, offset = 2 * _PIECES_PER_WORD * width, -1, 0
    pieces: list[str] = []
    for document, text in texts:
        if not needles[document]:
            continue
        kept = pieces[-overlap:] if document == current else []
        offset, current = offset + len(pieces) - len(kept), document
        pieces = kept + _pieces(text, preprocessor)
        for first in range(0, len(pieces), _PIECES_AT_ONCE):
            spelt = [*map(spelling.__getitem__, pieces[first : first + _PIECES_AT_ONCE + overlap])]
            for number, low, high in needles[document].pop_found(spelt, offset + first):
                found[number] = _quote(pieces, low - offset, high - offset, width)
            if not needles[document]:
                break
        if len(found) == len(sought):
            break
    return _completed(sought, found)


def _completed(sought: Sequence[Sought], found: dict[int, Passage]) -> list[Passage]:
    """Give each run that has no match of its own that of an equal run, or else its tokens."""
    alike = {sought[number]: passage for number, passage in found.items()}
    return [
        found.get(number)
        or alike.get(one)
        or Passage(_join(one.before), one.word, _join(one.after))
        for number, one in enumerate(sought)
    ]


def _pieces(text: str, preprocessor: Preprocessor) -> list[str]:
    """Cut text at its spaces and between unspaced words, with a ``LINE_MARK`` between lines."""
    if preprocessor.fixes_mojibake and not text.isascii():
        text = fix_mojibake(text)
    text = text.replace("\r", "\n").replace(LINE_MARK, " ")
    if SPLIT_SENTENCES in preprocessor.steps:
        text = "\n".join(split_sentences(text)) + "\n" * text.endswith("\n")
    text = text.replace("\n", f" {LINE_MARK} ")
    if "segment" in preprocessor.steps and not text.isascii() and UNSPACED.search(text):
        return _GLUED_PIECE.findall(segment(text, _GLUE).replace(f" {_GLUE}", " "))
    return text.split()


def _quote(pieces: list[str], low: int, high: int, width: int) -> Passage:
    """The pieces from ``low`` to ``high``, with ``width`` more on each side."""
    before = [piece for piece in pieces[max(0, low - 3 * width) : low] if piece != LINE_MARK]
    after = [piece for piece in pieces[high + 1 : high + 1 + 3 * width] if piece != LINE_MARK]
    return Passage(_join(before[-width:]), _join(pieces[low : high + 1]), _join(after[:width]))


def _join(pieces: Sequence[str]) -> str:
    return " ".join(pieces).replace(f" {_GLUE}", "").strip(f" {_GLUE}{LINE_MARK}")


class _Spelling(dict[str, str]):
    """The words of each piece of text, a space before each, as they stand among the tokens."""

    def __init__(self, preprocessor: Preprocessor, vocabulary: Sequence[str]) -> None:
        self._words = Preprocessor(tuple(s for s in preprocessor.steps if s != "segment")).words
        self._simple = preprocessor.splits_at_punctuation
        self._kept = set(_spell(vocabulary).split()) if preprocessor.depends_on_corpus else None

    def __missing__(self, piece: str) -> str:
        if len(self) > _MOST_PIECES:
            self.clear()
        if self._simple and (plain := _PLAIN_WORD.fullmatch(piece)):
            words = [plain[1].lower()]
        else:
            words = _spell(self._words(piece.lstrip(_GLUE))).split()
        words = [word for word in words if self._kept is None or word in self._kept]
        self[piece] = _spell([piece] if piece == LINE_MARK else words)
        return self[piece]


def _spell(words: Sequence[str]) -> str:
    """Put a space before each word, and split phrases, so that joining them changes nothing."""
    parts = " ".join(words).replace("_", " ").split()
    return " ".join(["", *parts])


class _Needles:
    """The runs of tokens still sought in one document."""

    def __init__(self) -> None:
        # Under a run's first words stand its spelling, and under that the numbers that seek it.
        self._runs: dict[tuple[str, ...], dict[tuple[str, ...], list[int]]] = {}
        self._last_match: dict[tuple[str, ...], tuple[int, int]] = {}

    def __bool__(self) -> bool:
        return bool(self._runs)

    def add(self, number: int, one: Sought) -> None:
        run = _spell(one.before), _spell([one.word]), _spell(one.after)
        words = "".join(run).split(maxsplit=_KEY_WORDS)
        if run[1]:
            key = words[: _KEY_WORDS if len(words) >= _KEY_WORDS else 1]
            self._runs.setdefault(tuple(key), {}).setdefault(run, []).append(number)

    def pop_found(self, spelt: list[str], offset: int) -> Iterator[tuple[int, int, int]]:
        """Yield the runs in these pieces, each with the first and the last piece of its token.

        The pieces are numbered from ``offset``.
        """
        text, keys = "".join(spelt) + " ", list(self._runs)
        ends = np.cumsum([*map(len, spelt)])
        if len(keys) > _FEW_NEEDLES:
            words = text.split()
            openings = zip(*(words[at:] for at in range(_KEY_WORDS)), strict=False)
            keys = list(set(filter(self._runs.__contains__, chain(zip(words), openings))))
        for key in keys:
            for run, numbers in list(self._runs[key].items()):
                needle, start = "".join(run) + " ", -1
                while numbers and (start := text.find(needle, start + 1)) >= 0:
                    word = start + len(run[0])
                    low, high = ends.searchsorted([word, word + len(run[1]) - 1], "right").tolist()
                    match = offset + low, word - (ends[low - 1] if low else 0)
                    if match > self._last_match.get(run, (-1, 0)):  # the windows overlap
                        self._last_match[run] = match
                        yield numbers.pop(0), offset + low, offset + high
                if not numbers:
                    del self._runs[key][run]
            if not self._runs[key]:
                del self._runs[key]
