"""A sparse matrix held as blocks of rows, in memory or on disk."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from cca_embed.linalg.spmm import multiply_block, product_row
from cca_embed.runtime.spill import Shelf, Stored
from cca_embed.runtime.threads import parallel_for, parallel_map, slices, thread_count

if TYPE_CHECKING:
    from scipy.sparse import csr_array

BLOCK_ENTRIES, FEW_ENTRIES = 1 << 19, 1 << 17
TASKS = 10  # of a product, for each thread

Result = TypeVar("Result")


class Block(NamedTuple):
    """Rows in CSR form: int64 ``indptr`` from zero, and int32 ``indices`` sorted within a row.

    In a *packed* block, ``indices`` is uint32 and holds the values too (see ``linalg.packed``).
    Its ``data`` is what its rows summed to before. It serves for products alone.
    """

    indptr: np.ndarray
    indices: np.ndarray
    data: np.ndarray

    @classmethod
    def from_scipy(cls, matrix: "csr_array") -> "Block":
        """The arrays of a SciPy CSR matrix in canonical form."""
        indices = matrix.indices.astype(np.int32, copy=False)
        return cls(matrix.indptr.astype(np.int64), indices, matrix.data)

    def to_scipy(self, columns: int, dtype: DTypeLike | None = None) -> "csr_array":
        """A SciPy CSR array that may share this block's memory."""
        from scipy.sparse import csr_array

        arrays = self.data, self.indices, self.indptr.astype(np.int32)
        return csr_array(arrays, shape=(len(self.indptr) - 1, columns), dtype=dtype)

    def row_sums(self) -> np.ndarray:
        """The sum of each row, in 64 bits."""
        if self.indices.dtype == np.uint32:
            return self.data
        sums = np.zeros(
            len(self.indptr) - 1, np.float64 if self.data.dtype.kind == "f" else np.int64
        )
        filled = np.diff(self.indptr) > 0
        sums[filled] = np.add.reduceat(self.data, self.indptr[:-1][filled], dtype=sums.dtype)
        return sums

    def product(self, rows: slice, panel: np.ndarray, columns: int) -> np.ndarray:
        """As many of its first rows as ``rows`` spans, times a panel."""
        row = product_row(panel)
        out = np.empty((rows.stop - rows.start, len(row)), row.dtype)
        multiply_block(self, columns, panel, np.ones(len(out), out.dtype), out, 0, add=False)
        return out


def cut(costs: np.ndarray, target: int) -> np.ndarray:
    """Bounds that cut rows into runs whose ``costs`` sum to about ``target``."""
    starts = np.flatnonzero(np.diff((np.cumsum(costs) - costs) // target, prepend=-1))
    return np.append(starts, len(costs))


class _View(NamedTuple):
    function: Callable[[Block, slice], Block]
    handle: "Stored | _View"
    rows: slice

    def load(self) -> Block:
        return self.function(Block(*self.handle.load()), self.rows)


class RowBlocks:
    """A sparse matrix whose block i holds rows ``bounds[i]`` to ``bounds[i + 1]``.

    Everything that reads the entries goes through :meth:`collect`, :meth:`map`, :meth:`view` and
    :meth:`multiply`, so a subclass can keep the blocks on other machines.
    """

    def __init__(self, bounds: np.ndarray, columns: int, handles: Iterable[Any]) -> None:
        self.bounds = bounds
        self.shape = int(bounds[-1]), columns
        self.handles = list(handles)

    @classmethod
    def store(cls, bounds: np.ndarray, columns: int, blocks: Iterable[Block]) -> "RowBlocks":
        """Keep ``blocks`` as they arrive, spilling what the memory budget cannot hold."""
        shelf = Shelf()
        return cls(bounds, columns, (shelf.put(*block) for block in blocks))

    @classmethod
    def split(cls, whole: Block, columns: int) -> "RowBlocks":
        """Views on one large block."""
        indptr, indices, data = whole
        bounds = cut(np.diff(indptr) + 16, BLOCK_ENTRIES)
        views = (
            Stored((indptr[a : b + 1] - indptr[a], indices[part], data[part]))
            for a, b in pairwise(bounds)
            for part in [slice(indptr[a], indptr[b])]
        )
        return cls(bounds, columns, views)

    @property
    def rows(self) -> list[slice]:
        """The rows of each block."""
        return [slice(int(start), int(stop)) for start, stop in pairwise(self.bounds)]

    def collect(self, function: Callable[[Block, slice], Result]) -> Iterator[Result]:
        """``function(block, rows)`` for each block, in order."""
        return parallel_map(
            lambda item: function(Block(*item[0].load()), item[1]),
            zip(self.handles, self.rows, strict=True),
        )

    def blocks(self) -> Iterator[Block]:
        """The blocks themselves, in order."""
        return self.collect(lambda block, rows: block)

    def map(self, function: Callable[[Block, slice], Block]) -> "RowBlocks":
        """The matrix whose blocks are ``function(block, rows)``."""
        return RowBlocks.store(self.bounds, self.shape[1], self.collect(function))

    def view(self, function: Callable[[Block, slice], Block]) -> "RowBlocks":
        """Like :meth:`map`, for a function so cheap that repeating it beats storing its result."""
        pairs = zip(self.handles, self.rows, strict=True)
        return RowBlocks(self.bounds, self.shape[1], (_View(function, *pair) for pair in pairs))

    def multiply(
        self,
        panel: np.ndarray,
        scale: np.ndarray,
        out: np.ndarray,
        first: int = 0,
        add: bool = False,
    ) -> None:
        """Write, or ``add``, ``diag(scale) @ self @ panel`` to ``out`` from column ``first`` on.

        A short ``out`` takes only the first rows.
        """
        head = self._head(len(out), self.shape[1])
        pairs = list(zip(head.handles, head.rows, strict=True))

        def run(group: slice) -> None:
            for handle, rows in pairs[group]:
                block = handle.load()
                multiply_block(block, self.shape[1], panel, scale[rows], out[rows], first, add)

        # A block's share of a corner is less work than handing it to a thread.
        parallel_for(run, slices(len(pairs), len(pairs) // (TASKS * thread_count()) + 1))

    def _head(self, size: int, columns: int) -> Self:
        """The blocks that hold the first ``size`` rows. The last may hold more than its bounds."""
        bounds = np.append(self.bounds[self.bounds < size], size)
        return type(self)(bounds, columns, self.handles[: len(bounds) - 1])

    def joined(self) -> "RowBlocks":
        """The same matrix with runs of small blocks joined, since each costs a product a call."""
        costs = np.array([len(block.indices) + 1 for block in self.blocks()])
        edges, shelf = cut(costs, FEW_ENTRIES), Shelf()

        def join(run: tuple[int, int]) -> Stored:
            handles = self.handles[slice(*run)]
            if len(handles) == 1:
                return handles[0]
            indptrs, indices, data = zip(*(handle.load() for handle in handles), strict=True)
            indptr = np.cumsum(np.concatenate([[0], *map(np.diff, indptrs)]))
            return shelf.put(indptr, np.concatenate(indices), np.concatenate(data))

        return RowBlocks(self.bounds[edges], self.shape[1], parallel_map(join, pairwise(edges)))

    def corner(self, size: int) -> "RowBlocks":
        """The first ``size`` rows and columns."""

        def crop(block: Block, rows: slice) -> Block:
            indptr = block.indptr[: rows.stop - rows.start + 1]
            kept = np.flatnonzero(block.indices[: indptr[-1]] < size)
            return Block(np.searchsorted(kept, indptr), block.indices[kept], block.data[kept])

        return self._head(size, size).map(crop)

    def row_sums(self) -> np.ndarray:
        """The sum of each row: exact for integers."""
        return np.concatenate(list(self.collect(lambda block, rows: block.row_sums())))

    def to_scipy(self, dtype: DTypeLike | None = None) -> "csr_array":
        """The whole matrix in memory, as a SciPy CSR array."""
        from scipy.sparse import vstack

        columns = self.shape[1]
        return vstack(list(self.collect(lambda b, rows: b.to_scipy(columns, dtype))), format="csr")
