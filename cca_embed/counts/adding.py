"""Exact sums of blocks of counts."""

from collections.abc import Iterable
from functools import reduce

import numpy as np

from cca_embed.linalg.blocks import Block
from cca_embed.runtime.jit import kernel


def narrow(data: np.ndarray) -> np.ndarray:
    """A copy of integer counts, in 32 bits if they all fit and 64 otherwise."""
    return data.astype(np.uint32 if data.max(initial=0) < 2**32 else np.int64)


def add_blocks(blocks: Iterable[Block]) -> Block:
    """The sum of blocks of equal shape.

    They are added in pairs, then pairs of pairs, like the carries of a binary counter. So each of
    n blocks is read log n times, where a running total would be read n times.
    """
    sums: list[Block] = []
    for seen, block in enumerate(blocks, 1):
        sums.append(block)
        while len(sums) > seen.bit_count():
            sums.append(_add(sums.pop(), sums.pop()))
    indptr, indices, data = reduce(_add, reversed(sums))
    if seen > 1 and data.dtype == np.uint32:  # The arrays are new, and already narrow.
        return Block(indptr, indices, data)
    return Block(indptr.copy(), indices.copy(), narrow(data))


def _add(a: Block, b: Block) -> Block:
    room = len(a.data) + len(b.data)
    indptr = np.zeros(len(a.indptr), np.int64)
    largest = int(a.data.max(initial=0)) + int(b.data.max(initial=0))
    indices = np.empty(room, np.int32)
    data = np.empty(room, np.uint32 if largest < 2**32 else np.int64)
    _merge_rows(*a, *b, indptr, indices, data)
    for array in (indices, data):
        array.resize(indptr[-1], refcheck=False)
    return Block(indptr, indices, data)


@kernel
def _merge_rows(
    a_indptr: np.ndarray,
    a_indices: np.ndarray,
    a_data: np.ndarray,
    b_indptr: np.ndarray,
    b_indices: np.ndarray,
    b_data: np.ndarray,
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
) -> None:
    """Merge sorted rows. Which side comes next cannot be predicted, so no branch asks."""
    i = j = n = np.uint64(0)
    one = np.uint64(1)
    for row in range(1, len(indptr)):
        a_end, b_end = np.uint64(a_indptr[row]), np.uint64(b_indptr[row])
        while i < a_end and j < b_end:
            x, y = a_indices[i], b_indices[j]
            from_a, from_b = np.int64(x <= y), np.int64(y <= x)
            indices[n] = min(x, y)
            data[n] = from_a * a_data[i] + from_b * b_data[j]
            i, j, n = i + np.uint64(from_a), j + np.uint64(from_b), n + one
        while i < a_end:
            indices[n], data[n] = a_indices[i], a_data[i]
            i, n = i + one, n + one
        while j < b_end:
            indices[n], data[n] = b_indices[j], b_data[j]
            j, n = j + one, n + one
        indptr[row] = n
