"""The square roots of counts, at four bytes an entry.

An entry is a uint32. Its low bits are the column, as few as the matrix's width needs. The rest are
a positive float with five bits of exponent. That leaves ten bits of fraction at 130,000 columns
and seven at a million, so the rounding is far below the noise of any count.
"""

import numpy as np

from cca_embed.linalg.simd import OFFSET, SHIFT
from cca_embed.runtime.jit import kernel


def column_mask(columns: int) -> int:
    """The bits of an entry that are its column."""
    return (1 << (columns - 1).bit_length()) - 1


@kernel(allocates=False)
def pack_roots(
    indptr: np.ndarray,
    indices: np.ndarray,
    counts: np.ndarray,
    unit: np.float32,
    left: np.ndarray,
    right: np.ndarray,
    least: np.float32,
    mask: int,
    out_indptr: np.ndarray,
    out: np.ndarray,
) -> None:
    """Pack the roots ``sqrt(unit * counts)`` of a CSR block that are high enough.

    A root is kept if it passes ``left[row] * right[column]`` by more than ``least``. It must lie
    between 1/16 and 2 ** 27.
    """
    kept = np.uint64(0)
    for row in range(len(left)):
        for i in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            root, column = np.float32(np.sqrt(np.float32(counts[i]) * unit)), np.uint32(indices[i])
            out[kept] = (((root.view(np.uint32) - OFFSET) << SHIFT) + (mask >> 1)) & ~mask | column
            kept += np.uint64(root - left[row] * right[column] > least)
        out_indptr[row + 1] = kept
