"""Where a window stops: at the end of each line, paragraph or document.

With the unit "auto", lines are joined where text was wrapped to a fixed width. Wrapping shows in
lines that stop in mid-sentence just where the next word would not have fitted. Each line end is
judged by the lines within ``REACH`` bytes of it in the same document. So the result does not depend
on the chunks or on other documents, and a file may be wrapped in some stretches only.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from cca_embed.reading.chunks import DOCUMENT_END, WHITE_SPACE
from cca_embed.runtime.jit import kernel
from cca_embed.text.raw_bytes import blank_wide_spaces, bytes_between

UNITS = ("auto", "line", "paragraph", "document")

REACH = 2048
MIN_WIDTH, MAX_WIDTH = 25, 260  # characters in a wrapped line
FULL_SHARE = 0.85  # of the widest line nearby, which allows for proportional fonts
BROKEN_OF_UNFINISHED, BROKEN_OF_ALL, STOPS_OF_ALL = 0.75, 0.25, 0.08
MIN_BROKEN_CHARACTERS, BROKEN_PER_LONG_LINE = 50, 4

_MAX_LINE_BYTES, _MAX_WORD = 600, 20
_MARGIN = REACH + 6 * _MAX_LINE_BYTES  # no byte further away has a say in a line end
_LF, _CR, _SPACE, _END = b"\n\r " + DOCUMENT_END
_NEXT_LINE = re.compile(rb"[\r\n](?=[^\r\n])")
_ONE_LINE = bytes.maketrans(b"\r\n", b"  ")
_BLANK = np.isin(np.arange(256), list(WHITE_SPACE))
_STOP, _CLOSER = 2, 1
_PUNCTUATION = np.zeros(2**16, np.uint8)
_PUNCTUATION[[*map(ord, ".?!…。？！।؟۔")]] = _STOP
_PUNCTUATION[[*map(ord, ":\"')]>}”“’»«」』）")]] = _CLOSER


def join_lines(chunks: Iterable[bytes], unit: str) -> Iterable[bytes]:
    """The same text with each unit on one line."""
    if unit == "auto":
        return _unwrapped(chunks)
    if unit == "paragraph":
        return _paragraphs(chunks)
    return (chunk.translate(_ONE_LINE) for chunk in chunks) if unit == "document" else chunks


def find_cut(sample: bytes) -> int | None:
    """Find a line end at which a file can be cut in two without changing what "auto" joins.

    ``sample`` is a stretch of the file. The result is the offset after that line end, if any.
    """
    for end in _NEXT_LINE.finditer(sample, 2 * _MARGIN, len(sample) - 2 * _MARGIN):
        cut = end.end()
        left, right = sample[cut - 2 * _MARGIN : cut], sample[cut : cut + 2 * _MARGIN]
        if _unwrap(left + right) == _unwrap(left) + _unwrap(right):
            return cut
    return None


def _paragraphs(chunks: Iterable[bytes]) -> Iterator[bytes]:
    blank, before = True, _END
    for chunk in chunks:
        data = np.frombuffer(chunk, np.uint8).copy()
        spaced = data.copy()
        blank_wide_spaces(spaced)
        blank, before = _join_paragraphs(spaced, blank, before, data)
        yield data.tobytes()


@kernel(allocates=False)
def _join_paragraphs(
    data: np.ndarray, blank: bool, before: int, out: np.ndarray
) -> tuple[bool, int]:
    """Put a space in ``out`` at the end of each line that is not blank.

    Takes and returns whether the open line is blank so far, and the last byte.
    """
    for at in range(len(data)):
        byte = data[at]
        if byte in (_LF, _CR):
            if not blank or (byte == _LF and before == _CR):
                out[at] = _SPACE
            blank = True
        elif byte == _END:
            blank = True
        elif not _BLANK[byte]:
            blank = False
        before = byte
    return blank, before


def _unwrapped(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Unwrap each chunk between margins of the text before and after it."""
    before, waiting = b"", list[bytes]()
    for chunk in chain(chunks, [None]):
        waiting += [chunk] if chunk else []
        while waiting and (chunk is None or sum(map(len, waiting[1:])) >= _MARGIN):
            own = waiting.pop(0)
            after = b"".join(later[:_MARGIN] for later in waiting)
            text = b"".join((before, own, after))
            joined = _unwrap(text)
            yield own if joined is text else joined[len(before) : len(before) + len(own)]
            before = (before + own[-_MARGIN:])[-_MARGIN:]


def _unwrap(text: bytes) -> bytes:
    """Replace the line ends that wrapping made with spaces."""
    data = np.frombuffer(text, np.uint8)
    lines = np.empty((len(data) // 2 + 2, 9), np.int32)  # only the rows that are used take memory
    lines = lines[: _measure_lines(data, lines)].T.astype(np.int64)
    starts, stops, documents, widths, first_words, gaps, small, closed, has_stop = lines
    if len(starts) < 2:
        return text

    def following(values: np.ndarray, step: int = 1) -> np.ndarray:
        """The value of the line ``step`` further on, or 0 if the document has none."""
        same = np.roll(documents, -step) == documents
        same[slice(-step, None) if step > 0 else slice(-step)] = False
        return np.roll(values, -step) * same

    # A long line has width 0, and so is neither joined nor compared with.
    goes_on = (widths > 0) & (following(widths) > 0)
    widest = np.max([widths, *(following(widths, step) for step in (-2, -1, 1, 2))], axis=0)
    full = goes_on & (widths + 1 + following(first_words) >= FULL_SHARE * widest)
    full &= widest >= MIN_WIDTH
    unfinished = goes_on & (closed == 0) & (following(small) > 0)
    broken = full & unfinished
    if not broken.any():
        return text

    places = stops + (documents << 40)
    low, high = places.searchsorted(places - REACH), places.searchsorted(places + REACH)

    def nearby(values: np.ndarray) -> np.ndarray:
        totals = np.append(0, np.cumsum(values))
        return totals[high] - totals[low]

    n_broken, gaps = nearby(broken), following(gaps)
    wrapped = (
        (n_broken >= BROKEN_OF_UNFINISHED * nearby(unfinished))
        & (n_broken >= BROKEN_OF_ALL * nearby(goes_on & (gaps == 0)))
        & (n_broken >= BROKEN_PER_LONG_LINE * nearby(widths == 0))
        & (nearby(broken * widths) >= MIN_BROKEN_CHARACTERS)
        & (nearby(has_stop) >= STOPS_OF_ALL * (high - low))  # lists and bare tokens have none
    )
    double_spaced = 2 * nearby(broken & (gaps == 1)) > np.maximum(n_broken, 4)
    joined = np.flatnonzero(wrapped & (full | unfinished) & (gaps <= double_spaced))
    if not len(joined):
        return text
    lengths = starts[joined + 1] - stops[joined]
    out = data.copy()
    out[np.repeat(starts[joined + 1] - np.cumsum(lengths), lengths) + np.arange(lengths.sum())] = 32
    return out.tobytes()


@kernel(allocates=False)
def _measure_lines(data: np.ndarray, lines: np.ndarray) -> int:
    """Fill a row of ``lines`` for each line that is not blank, and return their number.

    A row holds the offsets between which the line has text, its document, its width, the length of
    its first word and the blank lines before it. Then it tells whether the line starts with a
    letter that is no capital, ends with closing punctuation, and holds the end of a sentence.
    """
    n_lines = document = gap = previous = end = 0
    while end < len(data):
        begin = end
        while end + 64 <= len(data) and not (
            bytes_between(data, end, _LF, _CR) | bytes_between(data, end, _END, _END)
        ):
            end += 64
        while end < len(data) and data[end] not in (_LF, _CR, _END):
            end += 1
        start, stop = begin, end
        while start < stop and _BLANK[data[start]]:
            start += 1
        while start < stop and _BLANK[data[stop - 1]]:
            stop -= 1

        if start < stop:
            width = first_word = kind = 0
            has_stop: np.bool_ = np.False_
            at = start if stop - previous <= _MAX_LINE_BYTES else stop
            while at < stop and first_word < _MAX_WORD and data[at] != _SPACE:
                first_word, at = first_word + (data[at] & 0xC0 != 0x80), at + 1
            at = start if stop - previous <= _MAX_LINE_BYTES else stop
            # ASCII goes 64 bytes at a time. The rest, and the last character, is decoded.
            while at < stop - 1 and at + 65 <= len(data):
                step = min(64, stop - 1 - at)
                own = ~np.uint64(0) >> np.uint64(64 - step)
                if own & bytes_between(data, at, 0x80, 0xFF):
                    break
                marks = bytes_between(data, at, 0x2E, 0x2E) | bytes_between(data, at, 0x21, 0x21)
                marks |= bytes_between(data, at, 0x3F, 0x3F)
                has_stop |= own & marks & bytes_between(data, at + 1, _SPACE, _SPACE) != 0
                width, at = width + step, at + step
            while at < stop:
                code, at = np.int64(data[at]), at + 1
                if 0xC0 <= code < 0xF0:
                    code &= 0x1F
                while at < stop and data[at] & 0xC0 == 0x80:
                    code, at = (code << 6 | data[at] & 0x3F) & 0xFFFF, at + 1
                kind, width = _PUNCTUATION[code], width + 1
                has_stop |= kind == _STOP and (code > 0x7F or at == stop or data[at] == _SPACE)
            small = data[start] >= 0xC3 or 0x61 <= data[start] <= 0x7A
            width = width + start - begin if 0 < width <= MAX_WIDTH else 0
            row = lines[n_lines]
            row[0], row[1], row[2], row[3], row[4] = start, stop, document, width, first_word
            row[5], row[6], row[7], row[8] = gap, small, kind, has_stop
            n_lines, gap, previous = n_lines + 1, 0, stop
        else:
            gap += 1
        if end < len(data) and data[end] == _END:
            document, previous = document + 1, end
        end += 2 if end + 1 < len(data) and data[end] == _CR and data[end + 1] == _LF else 1
    return n_lines
