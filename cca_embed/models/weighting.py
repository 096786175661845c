"""From counts to the matrix that a model factorises."""

from collections.abc import Callable
from functools import partial

import numpy as np

from cca_embed.counts.context import Channel
from cca_embed.counts.counts import Counts
from cca_embed.linalg.blocks import Block, RowBlocks
from cca_embed.linalg.operators import ScaledPart, WideOperator
from cca_embed.runtime.jit import kernel

Diagonals = tuple[np.ndarray, np.ndarray]
Scalings = Callable[[Channel, np.ndarray, np.ndarray], Diagonals]
Weighting = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""New values from the entries' values, row numbers and column numbers."""


def scaled_counts(counts: Counts, power: float, scalings: Scalings) -> WideOperator:
    """``diag(left) @ N**power @ diag(right)`` for each channel N, side by side.

    ``power`` is 1/2 or 1, and is applied to each block as it is read.
    ``scalings(channel, row_sums, column_sums)`` gives ``left`` and ``right`` from the raw counts.
    A channel's transpose is another channel, so nothing is stored twice.
    """
    powered: dict[Channel, RowBlocks] = {
        c: counts.matrix(c).view(partial(_power, scale=c.scale, power=power))
        for c in counts.context.channels
    }
    return side_by_side(counts, powered, scalings)


def side_by_side(
    counts: Counts, powered: dict[Channel, RowBlocks], scalings: Scalings
) -> WideOperator:
    """:func:`scaled_counts`, for matrices that have already been raised to their power."""
    sums, parts = {c: counts.matrix(c).row_sums() / c.scale for c in powered}, []
    for c in powered:
        left, right = scalings(c, sums[c], sums[c.mirror])
        parts.append(ScaledPart(left, powered[c], powered[c.mirror], right))
    return WideOperator(parts)


def raw_counts(counts: Counts) -> WideOperator:
    """The channels side by side, as they are."""
    ones = np.ones(len(counts.words))
    return scaled_counts(counts, 1.0, lambda *sums: (ones, ones))


def whitened_counts(counts: Counts, power: float, epsilon: float) -> WideOperator:
    """Σww^(-1/2) Σwc (diag(Σcc) + ε)^(-1/2), with every count first raised to ``power``."""
    by_word = (counts.frequencies**power) ** -0.5

    def scalings(channel: Channel, rows: np.ndarray, columns: np.ndarray) -> Diagonals:
        return by_word, (columns > 0) * (columns**power + epsilon) ** -0.5

    return scaled_counts(counts, power, scalings)


def _power(block: Block, rows: slice, scale: int, power: float) -> Block:
    data = np.empty(len(block.data), np.float32)
    _weigh(block.data, np.float32(1 / scale), power == 0.5, data)
    return block._replace(data=data)


@kernel
def _weigh(counts: np.ndarray, unit: np.float32, root: bool, out: np.ndarray) -> None:
    for i in range(len(out)):
        weight = np.float32(counts[i]) * unit
        out[i] = np.sqrt(weight) if root else weight


def inverse_power(totals: np.ndarray, power: float) -> np.ndarray:
    """``totals ** -power``, and zero where the total is."""
    return np.power(totals, -power, out=np.zeros(len(totals)), where=totals > 0)


def row_numbers(block: Block, rows: slice) -> np.ndarray:
    """The row of each entry."""
    return np.repeat(np.arange(rows.start, rows.stop, dtype=np.int32), np.diff(block.indptr))


def reweight(matrix: RowBlocks, weighting: Weighting) -> RowBlocks:
    """The float32 matrix of the new values, without those that are zero."""

    def apply(block: Block, rows: slice) -> Block:
        values = block.data.astype(np.float64)
        data = weighting(values, row_numbers(block, rows), block.indices).astype(np.float32)
        if data.all():
            return block._replace(data=data)
        kept = np.flatnonzero(data)
        return Block(np.searchsorted(kept, block.indptr), block.indices[kept], data[kept])

    return matrix.map(apply)


def bag_operator(bag: RowBlocks, weighting: Weighting, *, symmetric: bool = False) -> WideOperator:
    """A reweighted bag of words. Bags are symmetric, so swapping the indices gives the transpose.

    A ``symmetric`` weighting is stored once.
    """
    matrix, ones = reweight(bag, weighting), np.ones(bag.shape[0])
    transpose = matrix if symmetric else reweight(bag, lambda n, c, w: weighting(n, w, c))
    return WideOperator([ScaledPart(ones, matrix, transpose, ones)])
