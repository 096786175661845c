"""Powers of counts, at four bytes an entry.

An entry is a uint32. Its low bits are the column, as few as the matrix's width needs. The rest are
a positive float with five bits of exponent. That leaves ten bits of fraction at 130,000 columns
and seven at a million, so the rounding is far below the noise of any count.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from cca_embed.linalg.simd import OFFSET, SHIFT
from cca_embed.runtime.jit import kernel

_SMALL_COUNTS = 1 << 16


def column_mask(columns: int) -> int:
    """The bits of an entry that are its column."""
    return (1 << (columns - 1).bit_length()) - 1


def pack_powers(
    block: tuple[np.ndarray, np.ndarray, np.ndarray],
    unit: float,
    power: float,
    left: np.ndarray,
    right: np.ndarray,
    least: float,
    diagonal: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The packed block of ``(unit * counts) ** power``, for the counts that are high enough.

    A count stays if the root of ``unit`` times it passes ``left[row] * right[column]`` by more than
    ``least``, and its column is not ``diagonal + row``. Powers must lie between 1/16 and 2 ** 27.
    """
    indptr, indices, counts = block
    found = np.zeros_like(indptr), np.empty(len(indices), np.uint32), np.empty(len(left), np.int64)
    scaling = unit, power, column_mask(len(right))
    test = left, right, np.float32(least), diagonal
    _pack(indptr, indices, counts, *scaling, *_tables(*scaling), *test, *found)
    found[1].resize(found[0][-1], refcheck=False)
    return found


@lru_cache(8)
def _tables(unit: float, power: float, mask: int) -> tuple[np.ndarray, np.ndarray]:
    """The roots of the small counts, which nearly all are, and the bits of their powers."""
    counts = np.arange(_SMALL_COUNTS) * unit
    bits = _rounded.py_func((counts**power).astype(np.float32).view(np.uint32), np.uint32(mask))
    return np.sqrt(counts).astype(np.float32), bits


@kernel(allocates=False)
def _rounded(bits: Any, mask: Any) -> Any:
    return (((bits - OFFSET) << SHIFT) + (mask >> 1)) & ~mask


@kernel(allocates=False)
def _pack(
    indptr: np.ndarray,
    indices: np.ndarray,
    counts: np.ndarray,
    unit: float,
    power: float,
    mask: int,
    roots: np.ndarray,
    powers: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    least: np.float32,
    diagonal: int,
    out_indptr: np.ndarray,
    out: np.ndarray,
    sums: np.ndarray,
) -> None:
    kept = np.uint64(0)
    for row in range(len(left)):
        total, own, itself = np.uint64(0), left[row], np.uint32(diagonal + row)
        for i in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            n, column = np.uint64(counts[i]), np.uint32(indices[i])
            if n < np.uint64(_SMALL_COUNTS):
                root, bits = roots[n], powers[n]
            else:
                root = np.float32(np.sqrt(n * unit))
                bits = np.uint32(_rounded(np.float32((n * unit) ** power).view(np.uint32), mask))
            out[kept] = bits | column
            kept += np.uint64((root > own * right[column] + least) & (column != itself))
            total += n
        out_indptr[row + 1], sums[row] = kept, total
