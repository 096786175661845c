"""GloVe's inner loop, and a schedule under which threads never meet.

Words are dealt into g groups, which cuts the counts into g by g cells. The g cells of one wrapped
diagonal share no row and no column, so they can be trained at once with the same result as in turn.
"""

import numpy as np

from cca_embed.counts.counts import most_entries
from cca_embed.linalg.blocks import Block, RowBlocks
from cca_embed.models.weighting import row_numbers
from cca_embed.runtime.jit import kernel
from cca_embed.runtime.spill import Shelf, Stored
from cca_embed.runtime.threads import parallel_map

GROUP_WORDS = 1024  # about as many as keep a cell's parameters in cache
FEWEST_GROUPS, MOST_GROUPS = 4, 32


def _n_groups(size: int) -> int:
    return int(np.clip(size // GROUP_WORDS, FEWEST_GROUPS, MOST_GROUPS))


def dealing_bytes(frequencies: np.ndarray, offsets: int) -> int:
    """The memory in which :func:`deal` shuffles one group's counts, of a bag of so many places."""
    return 64 * most_entries(frequencies, offsets) // _n_groups(len(frequencies))


def deal(matrix: RowBlocks, seed: int) -> list[list[Stored]]:
    """The (words, contexts, counts) of each cell, shuffled. They spill past the memory budget."""
    groups = _n_groups(matrix.shape[0])
    shelf = Shelf()

    def split(arrays: list[np.ndarray], keys: np.ndarray) -> list[list[np.ndarray]]:
        group = (keys % groups).astype(np.uint8)
        order, ends = np.argsort(group, kind="stable"), np.bincount(group, minlength=groups)
        return [[a[part] for a in arrays] for part in np.split(order, ends.cumsum()[:-1])]

    def by_word(block: Block, rows: slice) -> list[list[np.ndarray]]:
        words = row_numbers(block, rows)
        return split([words, block.indices, block.data.astype(np.float32)], words)

    stripes: list[list[Stored]] = [[] for _ in range(groups)]
    for pieces in matrix.collect(by_word):
        for stripe, piece in zip(stripes, pieces, strict=True):
            stripe.append(shelf.put(*piece))

    def by_context(group: int) -> list[Stored]:
        loaded = [piece.load() for piece in stripes[group]]
        stripes[group].clear()
        arrays = [np.concatenate(parts) for parts in zip(*loaded, strict=True)]
        order = np.random.default_rng([seed, group]).permutation(len(arrays[0]))
        arrays = [array[order] for array in arrays]
        return [shelf.put(*cell) for cell in split(arrays, arrays[1])]

    return list(parallel_map(by_context, range(groups)))


def run_epoch(
    cells: list[list[Stored]], shifts: np.ndarray, state: np.ndarray, *settings: float
) -> float:
    """Visit each diagonal of ``shifts`` with :func:`descend`, and return the summed loss."""
    loss = 0.0
    for shift in shifts:
        diagonal = [row[(i + shift) % len(row)] for i, row in enumerate(cells)]
        loss += sum(parallel_map(lambda cell: descend(*cell.load(), state, *settings), diagonal))
    return loss


# It allocates nothing, so it needs no reference counts, which threads would fight over.
@kernel(fastmath={"reassoc", "contract"}, _nrt=False)
def descend(
    words: np.ndarray,
    contexts: np.ndarray,
    counts: np.ndarray,
    state: np.ndarray,
    unit: float,
    x_max: float,
    alpha: float,
    rate: float,
) -> float:
    """One AdaGrad step on f(x) (w·c + b + b' - log x)² / 2 for each x = ``unit * count``.

    ``state`` has shape (2, v, 2, k + 1): words then contexts, and for each a vector ending in its
    bias, then those parameters' accumulators. As in the authors' code, an accumulator starts at 1
    and adds the square of the gradient times ``rate``. Returns the loss met on the way.
    """
    k, loss = state.shape[3] - 1, 0.0
    for entry in range(len(words)):
        w, c = state[0, words[entry]], state[1, contexts[entry]]
        logarithm = np.log(np.float32(unit * counts[entry]))
        weight = np.exp(np.float32(alpha * min(logarithm - np.log(x_max), 0.0)))
        error = w[0, k] + c[0, k] - logarithm
        for i in range(k):
            error += w[0, i] * c[0, i]
        loss += 0.5 * weight * error * error
        step = np.float32(rate) * weight * error
        for i in range(k):
            a, b, a_sum, b_sum = w[0, i], c[0, i], w[1, i], c[1, i]
            w[0, i], w[1, i] = a - step * b / np.sqrt(a_sum), a_sum + (step * b) ** 2
            c[0, i], c[1, i] = b - step * a / np.sqrt(b_sum), b_sum + (step * a) ** 2
        for side in (w, c):
            side[0, k] -= step / np.sqrt(side[1, k])
            side[1, k] += step * step
    return loss
