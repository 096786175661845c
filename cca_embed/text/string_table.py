"""A compiled hash table that cuts bytes into pieces and numbers the distinct ones.

A piece is a run of bytes between separators. The cutting works on bitmaps, 64 bytes at a time, and
a piece of up to twelve bytes is its own key. So most tokens cost one probe and no loop over bytes.
"""

from typing import Any, NamedTuple

import numpy as np

from cca_embed.linalg.simd import lowest_bit, prefetch
from cca_embed.reading.chunks import DOCUMENT_END, PIECE_END, WHITE_SPACE
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.jit import kernel
from cca_embed.text.raw_bytes import blank_wide_spaces, bytes_between, eight_bytes
from cca_embed.text.tokens import LINE_END

MAX_PIECES = 2**30

BOUNDARY = -3
"""Stands for the end of a document, and so of its last line."""

_TERMINATOR, _DOCUMENT_END = PIECE_END + DOCUMENT_END
_SPARE_BYTES = 192
_KEY_BYTES = 12
_BATCH = 1024  # bytes, whose slots are all asked for before the first is read
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_HASHED = np.uint64(0xFEFEFEFE)  # UTF-8 never has these bytes, so no short piece has this key
_LOW_HALF, _HALF = np.uint64(2**32 - 1), np.uint64(32)
# Row n fills the bytes of a key that a piece of n bytes does not use with 0xFF.
_FILLING = np.array([divmod(2**96 - 256**n, 2**64)[::-1] for n in range(_KEY_BYTES + 1)], np.uint64)


class Alphabet(NamedTuple):
    """How bytes are cut. The arrays have a row for each range of bytes: its first and last."""

    separators: np.ndarray
    ends: np.ndarray
    """The separators that end a line or a document."""
    wide_spaces: bool = False
    """Whether white space beyond ASCII separates pieces too."""


def _ranges(members: bytes) -> np.ndarray:
    edges = np.flatnonzero(np.diff(np.isin(np.arange(-1, 257), list(members))))
    return (edges.reshape(-1, 2) - [0, 1]).astype(np.uint8)


_NOT_IN_WORDS = bytes(b for b in range(128) if not chr(b).isalnum() and chr(b) not in "_'")
_NOT_UTF8 = bytes(range(0xF8, 0x100))
_LINE_ENDS = _ranges(b"\r\n" + DOCUMENT_END)
WORD_RUNS = Alphabet(_ranges(_NOT_IN_WORDS + _NOT_UTF8), _LINE_ENDS)
ASCII_SPACED = Alphabet(_ranges(WHITE_SPACE + _NOT_UTF8), _LINE_ENDS)
SPACED = ASCII_SPACED._replace(wide_spaces=True)
VERBATIM = Alphabet(_ranges(_NOT_UTF8), _ranges(DOCUMENT_END))


class PieceTable:
    """Distinct byte strings, numbered in order of first appearance.

    They lie end to end in ``text``, each followed by ``PIECE_END``. One table's ``text`` is thus
    ``VERBATIM`` input for another, and that is how tables are merged.
    """

    def __init__(self, capacity: int = 2**15) -> None:
        capacity = 1 << max(capacity, _BATCH).bit_length()
        self._size = 0
        # A slot holds a key of twelve bytes and then the piece's number plus one, or 0 if free.
        self._slots = np.zeros((2 * capacity, 2), np.uint64)
        self._starts = np.zeros(capacity + 1, np.int64)
        self._text = np.empty(0, np.uint8)

    def __len__(self) -> int:
        return self._size

    @property
    def starts(self) -> np.ndarray:
        """Where each piece starts in ``text``, and where the last one ends."""
        return self._starts[: self._size + 1]

    @property
    def text(self) -> np.ndarray:
        """The bytes of every piece, in order."""
        return self._text[: self._starts[self._size]]

    def add(self, source: bytes | np.ndarray, alphabet: Alphabet) -> np.ndarray:
        """The number of each piece in ``source``, among ``LINE_END`` and ``BOUNDARY`` marks."""
        data = np.empty(len(source) + _SPARE_BYTES, np.uint8)
        data[: len(source)], data[len(source) :] = np.frombuffer(source, np.uint8), _TERMINATOR
        if alphabet.wide_spaces:
            blank_wide_spaces(data)
        breaks, events = np.empty((2, len(data) // 64), np.uint64)
        n_events = _find_pieces(data, alphabet.separators, alphabet.ends, breaks, events)

        used = len(self.text)
        if len(self._text) < used + len(data):
            text = np.empty(2 * used + len(data), np.uint8)
            text[:used] = self.text
            self._text = text
        ids, keys = np.empty(n_events, np.int32), np.empty((_BATCH, 5), np.uint64)
        block = written = 0
        while True:
            table = self._slots, self._starts, self._text, self._size
            block, written, self._size = _number_pieces(
                data, breaks, events, block, keys, ids, written, *table
            )
            if block >= len(events):
                return ids
            self._grow()

    def _grow(self) -> None:
        if len(self._starts) > MAX_PIECES:
            raise InputError(
                f"The corpus has over {MAX_PIECES:,} distinct tokens, which is the limit. "
                "Remove identifiers and numbers from it first."
            )
        larger = np.zeros((2 * len(self._slots), 2), np.uint64)
        _rehash(self._slots, larger)
        self._slots = larger
        self._starts = np.pad(self._starts, (0, len(self._starts) - 1))

    def close(self) -> None:
        """Free the memory that only :meth:`add` needs."""
        del self._slots

    def joined(self, numbers: np.ndarray) -> bytes:
        """The pieces with these numbers, each followed by ``PIECE_END``."""
        lengths = self._starts[numbers + 1] - self._starts[numbers]
        gathered = np.empty(lengths.sum(), np.uint8)
        _gather(self._text, self._starts, numbers.astype(np.int64), gathered)
        return gathered.tobytes()

    def strings(self, numbers: np.ndarray) -> list[str]:
        """The pieces with these numbers, decoded."""
        text = self.joined(numbers)
        if b"\n" in text:
            return [piece.decode("utf-8", "surrogatepass") for piece in text.split(PIECE_END)[:-1]]
        return text.replace(PIECE_END, b"\n").decode("utf-8", "surrogatepass").split("\n")[:-1]


@kernel(allocates=False)
def _find_pieces(
    data: np.ndarray,
    separators: np.ndarray,
    ends: np.ndarray,
    breaks: np.ndarray,
    events: np.ndarray,
) -> int:
    """Fill two bitmaps with a bit for each byte, and return the number of events.

    ``breaks`` marks the separators. ``events`` marks each piece's first byte and each line end.
    """
    carry, n_events = np.uint64(1), 0
    for block in range(len(breaks)):
        between = marks = np.uint64(0)
        for row in range(len(separators)):
            between |= bytes_between(data, 64 * block, separators[row, 0], separators[row, 1])
        for row in range(len(ends)):
            marks |= bytes_between(data, 64 * block, ends[row, 0], ends[row, 1])
        marks |= ~between & (between << np.uint64(1) | carry)
        breaks[block], events[block], carry = between, marks, between >> np.uint64(63)
        while marks:  # compiles to one instruction that counts the bits
            marks &= marks - np.uint64(1)
            n_events += 1
    return n_events


@kernel(inline="always")
def _home(head: np.uint64, tail: np.uint64, n_slots: int) -> np.uint64:
    mixed = (head ^ (head >> np.uint64(29)) ^ (tail << np.uint64(17))) * _GOLDEN
    return ((mixed >> _HALF) * np.uint64(n_slots)) >> _HALF


@kernel(allocates=False)
def _make_keys(
    data: np.ndarray,
    breaks: np.ndarray,
    events: np.ndarray,
    first: int,
    slots: np.ndarray,
    keys: np.ndarray,
) -> int:
    """Describe each event of the batch that starts at block ``first``, and return their number.

    A row of ``keys`` holds the two parts of the key, its slot, and the piece's start and length.
    """
    n_keys = np.uint64(0)
    for block in range(first, min(first + _BATCH // 64, len(events))):
        pending = events[block]
        while pending:
            at, length = 64 * block + lowest_bit(pending), 0
            pending &= pending - np.uint64(1)
            ahead = eight_bytes(breaks, at >> 3) >> np.uint64(at & 7)
            while not ahead:
                length += 56
                ahead = eight_bytes(breaks, (at + length) >> 3) >> np.uint64(at & 7)
            length += lowest_bit(ahead)
            if length <= _KEY_BYTES:
                head = eight_bytes(data, at) | _FILLING[np.uint64(length), 0]
                tail = (eight_bytes(data, at + 8) | _FILLING[np.uint64(length), 1]) & _LOW_HALF
            else:
                head, tail = eight_bytes(data, at + length - 8) + np.uint64(length), _HASHED
                for offset in range(at, at + length - 8, 8):
                    head = (head ^ (head >> np.uint64(29))) * _GOLDEN ^ eight_bytes(data, offset)
            slot = _home(head, tail, len(slots))
            prefetch(slots, 2 * np.int64(slot))
            keys[n_keys, 0], keys[n_keys, 1], keys[n_keys, 2] = head, tail, slot
            keys[n_keys, 3], keys[n_keys, 4] = at, length
            n_keys += np.uint64(1)
    return np.int64(n_keys)  # type: ignore[return-value]


@kernel(allocates=False)
def _number_pieces(
    data: np.ndarray,
    breaks: np.ndarray,
    events: np.ndarray,
    block: int,
    keys: np.ndarray,
    ids: np.ndarray,
    written: int,
    slots: np.ndarray,
    starts: np.ndarray,
    text: np.ndarray,
    size: int,
) -> tuple[int, int, int]:
    """Write an id for each event from ``block`` on, until the table may have no room for a batch.

    Returns the next block, the number of ids written and the size of the table. Indices are
    unsigned, which spares every access numba's test for a negative one.
    """
    one, mask = np.uint64(1), np.uint64(len(slots) - 1)
    while block < len(events) and size + _BATCH // 2 < len(starts):
        for row in range(_make_keys(data, breaks, events, block, slots, keys)):
            head, tail, slot = keys[row, 0], keys[row, 1], keys[row, 2]
            at, length = keys[row, 3], keys[row, 4]
            number: Any = np.int64(slots[slot, 1] >> _HALF) - 1
            while number >= 0:
                if slots[slot, 0] == head and slots[slot, 1] & _LOW_HALF == tail:
                    if tail != _HASHED:
                        break
                    known, same = np.uint64(starts[number]), np.uint64(0)
                    while same < length and text[known + same] == data[at + same]:
                        same += one
                    if same == length and text[known + same] == _TERMINATOR:
                        break
                slot = (slot + one) & mask
                number = np.int64(slots[slot, 1] >> _HALF) - 1
            if number < 0 and not length:
                number = BOUNDARY if data[at] == _DOCUMENT_END else LINE_END
            elif number < 0:
                number, size, free = size, size + 1, np.uint64(starts[size])
                slots[slot, 0], slots[slot, 1] = head, tail | np.uint64(size) << _HALF
                for offset in range(max(length, np.uint64(16))):  # a fixed count is predictable
                    text[free + offset] = data[at + offset]
                text[free + length], starts[size] = _TERMINATOR, free + length + one
            ids[np.uint64(written)] = number
            written += 1
        block += _BATCH // 64
    return block, written, size


@kernel(allocates=False)
def _rehash(slots: np.ndarray, larger: np.ndarray) -> None:
    for old in range(len(slots)):
        if slots[old, 1]:
            slot = _home(slots[old, 0], slots[old, 1] & _LOW_HALF, len(larger))
            while larger[slot, 1]:
                slot = (slot + np.uint64(1)) & np.uint64(len(larger) - 1)
            larger[slot, 0], larger[slot, 1] = slots[old, 0], slots[old, 1]


@kernel(allocates=False)
def _gather(text: np.ndarray, starts: np.ndarray, numbers: np.ndarray, out: np.ndarray) -> None:
    written = 0
    for number in numbers:
        for at in range(starts[number], starts[number + 1]):
            out[written] = text[at]
            written += 1
