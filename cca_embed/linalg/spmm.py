"""The sparse-by-dense product, one panel of dense columns at a time.

A panel is a contiguous copy of as many columns as fill half of a core's vector registers. Each
output row is summed in the order of its column indices, so the result depends neither on the
panel's width nor on how rows are dealt to threads.

The product waits on the caches more than on arithmetic. So a panel may be *halved*: rounded to 16
bits, two columns to a uint32. In each cache line, the low bits hold the last 16 columns as
bfloat16. The high bits are chosen so that the whole word, read as a float32, is nearest to one of
the first 16 columns, which therefore need no unpacking. Sums are still taken in float32.
"""

import numpy as np
from llvmlite.binding import get_host_cpu_features

from cca_embed.linalg.packed import column_mask
from cca_embed.linalg.simd import PAIRS, add_rows
from cca_embed.runtime.jit import kernel
from cca_embed.runtime.threads import parallel_for, slices

LINE_BYTES = 64
PANEL_BYTES = 256
HALVED_COLUMNS = 128 if get_host_cpu_features().get("avx512f") else 64
_COPY_ROWS = 8192
_CACHED_PRODUCTS = 512  # rows of a product that wait in the cache to be halved
_ONES = np.ones(_CACHED_PRODUCTS, np.float32)


def empty_panel(rows: int, columns: int, dtype: np.dtype) -> np.ndarray:
    """Room for ``columns`` columns, padded so that every row is whole, aligned cache lines."""
    row_bytes = -(-columns * dtype.itemsize // LINE_BYTES) * LINE_BYTES
    raw = np.empty(rows * row_bytes + LINE_BYTES, np.uint8)
    start = -raw.ctypes.data % LINE_BYTES
    aligned = raw[start : start + rows * row_bytes]
    return aligned.view(dtype).reshape(rows, row_bytes // dtype.itemsize)


def panel_columns(X: np.ndarray, halved: bool = False) -> list[slice]:
    """The columns of X, a panel's width at a time."""
    return slices(X.shape[1], HALVED_COLUMNS if halved else PANEL_BYTES // X.itemsize)


def pack(X: np.ndarray, columns: slice, scale: np.ndarray, halved: bool = False) -> np.ndarray:
    """A panel that holds ``scale[:, None] * X[:, columns]``, for the rows that both have.

    Only float32 can be ``halved``.
    """
    width, height = columns.stop - columns.start, min(len(X), len(scale))
    if halved:
        panel, fill = empty_panel(height, -(-width // 2), np.dtype(np.uint32)), _fill_halved
    else:
        panel, fill = empty_panel(height, width, X.dtype), _fill
    parallel_for(
        lambda rows: fill(panel[rows], X[rows], columns.start, scale[rows]),
        slices(height, _COPY_ROWS),
    )
    return panel


@kernel(allocates=False)
def _fill(panel: np.ndarray, source: np.ndarray, first: int, scale: np.ndarray) -> None:
    width = min(panel.shape[1], source.shape[1] - first)
    for i in range(len(panel)):
        row, target, factor = source[i, first:], panel[i], scale[i]
        for j in range(width):
            target[j] = factor * row[j]
        for j in range(width, len(target)):
            target[j] = 0


@kernel(allocates=False)
def _fill_halved(panel: np.ndarray, source: np.ndarray, first: int, scale: np.ndarray) -> None:
    for i in range(len(panel)):
        row, out, factor = source[i], panel[i], scale[i]
        for line in range(0, len(out), PAIRS):
            start = first + 2 * line
            whole = max(0, min(PAIRS, len(row) - start - PAIRS))  # pairs that have both columns
            for j in range(whole):
                high, low = row[np.uint64(start + j)], row[np.uint64(start + PAIRS + j)]
                out[np.uint64(line + j)] = _pair(factor * high, factor * low)
            for j in range(whole, PAIRS):
                high = row[start + j] if start + j < len(row) else np.float32(0)
                out[line + j] = _pair(factor * high, np.float32(0))


@kernel(allocates=False)
def _pair(high: np.float32, low: np.float32) -> np.uint32:
    tail = np.uint32(np.float32(low).view(np.uint32) + 0x8000) >> 16
    bits = np.float32(high).view(np.uint32)
    magnitude = max(np.int32(np.int32(bits & 0x7FFFFFFF) + 0x8000 - np.int32(tail)), np.int32(0))
    return np.uint32(bits & 0x80000000 | magnitude & 0x7FFF0000 | tail)


def drain_panel(
    panel: np.ndarray, target: np.ndarray, first: int, scale: np.ndarray, add: bool
) -> None:
    """Write, or ``add``, a panel's scaled rows to ``target`` from column ``first`` on.

    The target may be a halved panel, which can only be written whole.
    """
    if target.dtype == np.uint32:
        _fill_halved(target, panel, 0, scale)
    else:
        _drain_rows(panel, target, first, scale, add)


@kernel(allocates=False)
def _drain_rows(
    panel: np.ndarray, target: np.ndarray, first: int, scale: np.ndarray, add: bool
) -> None:
    for i in range(len(panel)):
        _drain(panel[i], target[i], first, scale[i], add)


@kernel(allocates=False)
def _drain(row: np.ndarray, out: np.ndarray, first: int, factor: float, add: bool) -> None:
    for j in range(np.uint64(min(len(row), len(out) - first))):
        at = np.uint64(first) + j
        out[at] = factor * row[j] + out[at] if add else factor * row[j]


def product_row(panel: np.ndarray) -> np.ndarray:
    """Room for one row of a product with this panel."""
    halved = panel.dtype == np.uint32
    return np.empty(panel.shape[1] << halved, np.float32 if halved else panel.dtype)


def multiply_block(
    block: tuple[np.ndarray, np.ndarray, np.ndarray],
    columns: int,
    panel: np.ndarray,
    scale: np.ndarray,
    out: np.ndarray,
    first: int,
    add: bool,
) -> None:
    """Write, or ``add``, ``diag(scale) @ block @ panel`` to ``out`` from column ``first`` on.

    The CSR block has this many ``columns``. A shorter panel leaves out its last columns, and a
    shorter ``out`` its last rows. ``out`` may be a halved panel, as for :func:`drain_panel`.
    """
    indptr, indices, data = block
    values = column_mask(columns) if indices.dtype == np.uint32 else data
    row = product_row(panel)
    operands = indices, values, panel, row
    if out.dtype != np.uint32:
        _multiply(indptr, *operands, scale, out, first, add)
        return
    few = np.empty((min(len(out), _CACHED_PRODUCTS), len(row)), row.dtype)
    for rows in slices(len(out), _CACHED_PRODUCTS):
        product = few[: rows.stop - rows.start]
        _multiply(indptr[rows.start :], *operands, _ONES, product, 0, False)
        drain_panel(product, out[rows], 0, scale[rows], False)


@kernel(allocates=False)
def _multiply(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray | int,
    panel: np.ndarray,
    row: np.ndarray,
    scale: np.ndarray,
    out: np.ndarray,
    first: int,
    add: bool,
) -> None:
    size = panel.shape[1] * panel.itemsize
    for i in range(len(out)):
        start, stop = indptr[i], indptr[i + 1]
        if size == 256:
            add_rows(row, panel, indices, data, start, stop, 256)
        elif size == 192:
            add_rows(row, panel, indices, data, start, stop, 192)
        elif size == 128:
            add_rows(row, panel, indices, data, start, stop, 128)
        else:
            add_rows(row, panel, indices, data, start, stop, 64)
        _drain(row, out[i], first, scale[i], add)
