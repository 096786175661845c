"""Compiled loops of the counter.

The text is first indexed by word. One row of the matrix is then a walk over that word's
occurrences, adding into a dense accumulator: no hash table, and no row shared between threads.

The accumulator has one stretch of cells for each channel. A word's cell lies ``GROUP`` past the
start of the stretch, so that the id of a line end, which is -1, has a cell too. One flag for each
group of cells records whether a row has touched it.
"""

import numpy as np

from cca_embed.linalg.simd import bits_within, count_bits, lowest_bit, prefetch
from cca_embed.runtime.jit import kernel
from cca_embed.runtime.tally import tally

GROUP = 64  # cells that share a flag
SCAN = 64  # flags that are read at once
SLACK = 4  # columns that are listed at once, whether or not that many are left
USUAL_REACH, USUAL_POSITIONS = 20, 2  # the default model's context, whose loops are unrolled
_AHEAD = 8  # occurrences between asking for a stretch of text and reading it
_SOON = 2  # and between asking for a position's cell and adding to it
_LAST_BIT = -(2**63)


def histogram(ids: np.ndarray, size: int) -> np.ndarray:
    """How often each id from 0 to ``size - 1`` occurs, among ids from -1 to ``size``."""
    return tally(ids, -1, size + 1)[1:-1]


@kernel(allocates=False)
def scatter(
    ids: np.ndarray, start: int, stop: int, low: int, cursors: np.ndarray, places: np.ndarray
) -> None:
    """File each place from ``start`` to ``stop`` at ``cursors[id - low]``, if its id has a cursor.

    ``ids`` must go on for ``SCAN`` more.
    """
    for first in range(start, stop, SCAN):
        bits = bits_within(ids, first, SCAN, low, len(cursors))
        bits &= -1 if first + SCAN <= stop else (1 << (stop - first)) - 1
        while bits:
            place, bits = first + lowest_bit(bits), bits & (bits - 1)
            word = np.uint64(ids[np.uint64(place)] - low)
            places[np.uint64(cursors[word])] = place
            cursors[word] += 1


@kernel(allocates=False)
def pairs_by_distance(ids: np.ndarray, start: int, stop: int, size: int, pairs: np.ndarray) -> None:
    """Add to ``pairs[d]`` the places from ``start`` to ``stop`` at which two words lie d apart.

    Each integer holds a bit for ``SCAN`` places, for which ``ids`` must go on past the last pair.
    """
    for first in range(start, stop, SCAN):
        reaching = bits_within(ids, first, SCAN, 0, size)
        reaching &= -1 if first + SCAN <= stop else (1 << (stop - first)) - 1
        for d in range(1, len(pairs)):
            reaching &= bits_within(ids, first + d, SCAN, 0, size + 1)
            pairs[d] += count_bits(reaching & bits_within(ids, first + d, SCAN, 0, size))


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
    stride, (n_bags, reach) = len(groups) * GROUP, bags.shape
    for row in range(len(starts) - 1):
        # A common word touches most groups of a bag, so raising all their flags at once is cheaper.
        sparse = (starts[row + 1] - starts[row]) * reach < 2 * len(groups)
        for group in range(0 if sparse else n_bags * len(groups)):
            flags[np.uint64(group)] = 1
        work = ids, places, starts, row, bags, cells, flags, stride, sparse
        if n_bags == 1 and reach == USUAL_REACH and positions == USUAL_POSITIONS:
            _walk(work, 1, USUAL_REACH, USUAL_POSITIONS)
        else:
            _walk(work, n_bags, reach, positions)
        for channel in range(len(indptr)):
            first, base = indptr[channel, row], channel * stride + GROUP
            cells[np.uint64(base + size)] = 0
            stop = _list_columns(cells, flags, groups, channel * len(groups), indices, first)
            for n in range(np.uint64(first), np.uint64(stop)):
                cell = np.uint64(base + indices[n])
                data[n], cells[cell] = cells[cell], 0
            indptr[channel, row + 1] = stop


@kernel(allocates=False, forceinline=True)
def _walk(work: tuple, n_bags: int, reach: int, positions: int) -> None:
    """Add the context of each occurrence of one row's word to the cells."""
    ids, places, starts, row, bags, cells, flags, stride, sparse = work
    window, last = max(reach, positions), starts[-1] - 1
    for p in range(starts[row], starts[row + 1]):
        later = places[np.uint64(min(p + _AHEAD, last))]
        prefetch(ids, later - window)
        prefetch(ids, later - window // 3)
        prefetch(ids, later + window // 3)
        prefetch(ids, later + window)
        place = np.int64(places[np.uint64(p)])
        # Where a line ends cannot be predicted, so no branch asks. Its id stays in `ended`, whose
        # sign then turns the weights on that side to zero.
        for bag in range(n_bags):
            base, ended_left, ended_right = bag * stride + GROUP, 0, 0
            for d in range(reach):
                left, right = ids[np.uint64(place - 1 - d)], ids[np.uint64(place + 1 + d)]
                ended_left, ended_right = ended_left | left, ended_right | right
                weight = bags[np.uint64(bag), np.uint64(d)]
                _add(cells, flags, base + left, weight & ~(ended_left >> 63), sparse)
                _add(cells, flags, base + right, weight & ~(ended_right >> 63), sparse)
        soon, ended_left, ended_right = np.int64(places[np.uint64(min(p + _SOON, last))]), 0, 0
        for d in range(positions):
            base = (n_bags + 2 * d) * stride + GROUP
            prefetch(cells, base + ids[np.uint64(soon - 1 - d)])
            prefetch(cells, base + stride + ids[np.uint64(soon + 1 + d)])
            left, right = ids[np.uint64(place - 1 - d)], ids[np.uint64(place + 1 + d)]
            ended_left, ended_right = ended_left | left, ended_right | right
            _add(cells, flags, base + left, ended_left >= 0, True)
            _add(cells, flags, base + stride + right, ended_right >= 0, True)


@kernel(allocates=False)
def _add(cells: np.ndarray, flags: np.ndarray, cell: int, weight: int, flag: bool) -> None:
    cells[np.uint64(cell)] += weight
    if flag:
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
        bits = bits_within(flags, first + start, SCAN, 1, -1)
        while bits:
            groups[np.uint64(touched)] = start + lowest_bit(bits)
            touched, bits = touched + 1, bits & (bits - 1)
    for i in range(touched):
        group = groups[np.uint64(i)]
        flags[np.uint64(first + group)] = 0
        bits = bits_within(cells, (first + group) * GROUP, GROUP, 1, -1)
        at, n = n, n + count_bits(bits)
        while at < n:
            for j in range(SLACK):
                out[np.uint64(at + j)] = (group - 1) * GROUP + lowest_bit(bits | _LAST_BIT)
                bits &= bits - 1
            at += SLACK
    return n
