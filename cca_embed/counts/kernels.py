"""Compiled loops of the counter.

The text is first indexed by word. One row of the matrix is then a walk over that word's
occurrences, adding into a dense accumulator: no hash table, and no row shared between threads.

The accumulator has one stretch of cells for each channel. A word's cell lies ``GROUP`` past the
start of the stretch, so that the id of a line end, which is -1, has a cell too. One flag for each
group of cells records whether a row has touched it.
"""

import numpy as np

from cca_embed.linalg.simd import count_bits, lowest_bit, nonzero_bits, prefetch
from cca_embed.runtime.jit import kernel
from cca_embed.runtime.tally import tally

GROUP = 32  # cells that share a flag
SCAN = 64  # flags that are read at once
SLACK = 4  # columns that are listed at once, whether or not that many are left
_AHEAD = 8  # occurrences between asking for a stretch of text and reading it


def histogram(ids: np.ndarray, size: int) -> np.ndarray:
    """How often each id from 0 to ``size - 1`` occurs, among ids from -1 to ``size``."""
    return tally(ids, -1, size + 1)[1:-1]


@kernel(allocates=False)
def scatter(
    ids: np.ndarray, first: int, cursors: np.ndarray, room: int, places: np.ndarray
) -> None:
    """File the place of each token, counted from ``first``, at ``cursors[id + 1]``.

    A cursor from ``room`` on does not move, so the words that are not wanted need no branch.
    """
    for i in range(len(ids)):
        word = np.uint64(ids[i] + 1)
        at = cursors[word]
        places[np.uint64(at)] = first + i
        cursors[word] = at + (at < room)


def accumulator(channels: int, size: int, dtype: type) -> tuple[np.ndarray, ...]:
    """The cells, flags and list of groups that :func:`count_rows` works in and leaves clear."""
    groups = ((GROUP + size) // (GROUP * SCAN) + 1) * SCAN
    cells: np.ndarray = np.zeros(channels * groups * GROUP, dtype)
    return cells, np.zeros(channels * groups, np.uint8), np.empty(groups, np.int32)


@kernel(allocates=False)
def count_rows(
    ids: np.ndarray,
    places: np.ndarray,
    starts: np.ndarray,
    size: int,
    bags: np.ndarray,
    positions: int,
    cells: np.ndarray,
    flags: np.ndarray,
    groups: np.ndarray,
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
) -> None:
    """Fill one CSR block per channel for the words whose places begin at ``starts``.

    ``ids`` holds ``size`` for a gap and -1 for a line end. The first channels are the rows of
    ``bags``, which give the weights of the distances 1, 2 and so on. Those that follow are the
    offsets -1, 1, -2, 2 and so on, out to ``positions``. Column 0 of ``indptr`` says where each
    channel begins in ``indices`` and ``data``.
    """
    stride, last = len(groups) * GROUP, starts[-1] - 1
    window = max(bags.shape[1], positions)
    for row in range(len(starts) - 1):
        for p in range(starts[row], starts[row + 1]):
            later = places[np.uint64(min(p + _AHEAD, last))]
            prefetch(ids, later - window)
            prefetch(ids, later - window // 3)
            prefetch(ids, later + window // 3)
            prefetch(ids, later + window)
            place = np.int64(places[np.uint64(p)])
            # Where a line ends cannot be predicted, so no branch asks. Its id stays in `ended`,
            # whose sign then turns the weights on that side to zero.
            for bag in range(len(bags)):
                base, ended_left, ended_right = bag * stride + GROUP, 0, 0
                for d in range(bags.shape[1]):
                    left, right = ids[np.uint64(place - 1 - d)], ids[np.uint64(place + 1 + d)]
                    ended_left, ended_right = ended_left | left, ended_right | right
                    weight = bags[np.uint64(bag), np.uint64(d)]
                    _add(cells, flags, base + left, weight & ~(ended_left >> 63))
                    _add(cells, flags, base + right, weight & ~(ended_right >> 63))
            base, ended_left, ended_right = len(bags) * stride + GROUP, 0, 0
            for d in range(positions):
                left, right = ids[np.uint64(place - 1 - d)], ids[np.uint64(place + 1 + d)]
                ended_left, ended_right = ended_left | left, ended_right | right
                _add(cells, flags, base + 2 * d * stride + left, ended_left >= 0)
                _add(cells, flags, base + (2 * d + 1) * stride + right, ended_right >= 0)
        for channel in range(len(indptr)):
            first, base = indptr[channel, row], channel * stride + GROUP
            cells[np.uint64(base + size)] = 0
            stop = _list_columns(cells, flags, groups, channel * len(groups), indices, first)
            for n in range(np.uint64(first), np.uint64(stop)):
                cell = np.uint64(base + indices[n])
                data[n], cells[cell] = cells[cell], 0
            indptr[channel, row + 1] = stop


@kernel(allocates=False)
def _add(cells: np.ndarray, flags: np.ndarray, cell: int, weight: int) -> None:
    cells[np.uint64(cell)] += weight
    flags[np.uint64(cell) // np.uint64(GROUP)] = 1


@kernel(allocates=False)
def _list_columns(
    cells: np.ndarray, flags: np.ndarray, groups: np.ndarray, first: int, out: np.ndarray, n: int
) -> int:
    """Write the columns of one channel's non-zero cells from ``out[n]`` on, and return the end.

    The channel's flags begin at ``first``, and are cleared. ``out`` needs ``SLACK`` spare places.
    """
    touched = 0
    for start in range(0, len(groups), SCAN):
        bits = nonzero_bits(flags, first + start, SCAN)
        while bits:
            groups[np.uint64(touched)] = start + lowest_bit(bits)
            touched, bits = touched + 1, bits & (bits - 1)
    for i in range(touched):
        group = groups[np.uint64(i)]
        flags[np.uint64(first + group)] = 0
        bits = nonzero_bits(cells, (first + group) * GROUP, GROUP)
        at, n = n, n + count_bits(bits)
        while at < n:
            for j in range(SLACK):
                out[np.uint64(at + j)] = (group - 1) * GROUP + lowest_bit(bits | 1 << GROUP)
                bits &= bits - 1
            at += SLACK
    return n
