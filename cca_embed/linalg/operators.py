"""Matrices known only by their products with dense blocks."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from cca_embed.linalg import dense
from cca_embed.linalg.blocks import Block, RowBlocks
from cca_embed.linalg.spmm import empty_panel, pack, panel_columns
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.threads import parallel_for, thread_count, use_threads

if TYPE_CHECKING:
    from scipy.sparse import sparray, spmatrix
    from scipy.sparse.linalg import LinearOperator

_SMALL_CORNER = 1 << 14  # rows

MatrixLike: TypeAlias = "ArrayLike | sparray | spmatrix | LinearOperator | Operator"


class Operator(ABC):
    """An n-by-m matrix A. Subclasses give the two products, and may shorten the rest."""

    shape: tuple[int, int]
    dtype: np.dtype

    @abstractmethod
    def matmat(self, X: np.ndarray) -> np.ndarray:
        """A X, as a new array, for a C-contiguous m-by-l array of the operator's type."""

    @abstractmethod
    def rmatmat(self, X: np.ndarray) -> np.ndarray:
        """Aᵗ X, likewise, for an n-by-l array."""

    def sketch(self, size: int, seed: int) -> np.ndarray:
        """A Ω for a Gaussian Ω of ``size`` columns."""
        return self.matmat(dense.gaussian((self.shape[1], size), self.dtype, seed))

    def power_step(self, Q: np.ndarray) -> np.ndarray:
        """Columns that span A Aᵗ Q. May overwrite Q."""
        return self.matmat(dense.orthonormalize(self.rmatmat(Q), rough=True))

    def projected_gram(self, Q: np.ndarray) -> np.ndarray:
        """Qᵗ A Aᵗ Q."""
        return dense.gram(self.rmatmat(Q))

    @property
    def T(self) -> "Operator":
        """The transpose."""
        return FunctionOperator(self.shape[::-1], self.dtype, self.rmatmat, self.matmat)

    def __matmul__(self, X: ArrayLike) -> np.ndarray:
        X = np.ascontiguousarray(X, self.dtype)
        if X.ndim not in (1, 2) or len(X) != self.shape[1]:
            raise InputError(f"Cannot multiply shapes {self.shape} and {X.shape}.")
        with use_threads(None):
            return self.matmat(X) if X.ndim == 2 else self.matmat(X[:, None])[:, 0]


class FunctionOperator(Operator):
    """An operator given by two functions."""

    def __init__(
        self,
        shape: tuple[int, int],
        dtype: DTypeLike,
        matmat: Callable[[np.ndarray], np.ndarray],
        rmatmat: Callable[[np.ndarray], np.ndarray],
    ) -> None:
        self.shape, self.dtype = shape, np.dtype(dtype)
        self._matmat, self._rmatmat = matmat, rmatmat

    def matmat(self, X: np.ndarray) -> np.ndarray:
        return self._own(self._matmat(X), X)

    def rmatmat(self, X: np.ndarray) -> np.ndarray:
        return self._own(self._rmatmat(X), X)

    def _own(self, product: np.ndarray, X: np.ndarray) -> np.ndarray:
        product = np.ascontiguousarray(product, self.dtype)
        return product.copy() if np.may_share_memory(product, X) else product


class ScaledPart(NamedTuple):
    """``diag(left) @ matrix @ diag(right)``, with the matrix's transpose at hand.

    A short ``right`` leaves out the matrix's last columns.
    """

    left: np.ndarray
    matrix: RowBlocks
    transpose: RowBlocks
    right: np.ndarray

    @property
    def T(self) -> "ScaledPart":
        """The transpose."""
        return ScaledPart(self.right, self.transpose, self.matrix, self.left)

    def multiply(
        self, X: np.ndarray, out: np.ndarray, add: bool = False, halved: bool = False
    ) -> None:
        """Write, or ``add``, the product with as many of X's columns as ``out`` has."""
        for columns in panel_columns(out, halved):
            panel = pack(X, columns, self.right, halved)
            self.matrix.multiply(panel, self.left, out, columns.start, add)
            del panel  # The next one needs the room.


class SparseOperator(Operator):
    """Scaled sparse matrices side by side. Every product runs on the compiled kernel."""

    def __init__(self, parts: Sequence[ScaledPart], dtype: DTypeLike = np.float32) -> None:
        self.dtype = np.dtype(dtype)
        self.parts = [
            part._replace(left=part.left.astype(dtype), right=part.right.astype(dtype))
            for part in parts
        ]
        ends = np.cumsum([len(part.right) for part in parts])
        self._columns = [slice(end - len(p.right), end) for p, end in zip(parts, ends, strict=True)]
        self.shape = len(parts[0].left), int(ends[-1])

    def matmat(self, X: np.ndarray) -> np.ndarray:
        out = np.empty((self.shape[0], X.shape[1]), self.dtype)
        for i, (part, columns) in enumerate(zip(self.parts, self._columns, strict=True)):
            part.multiply(X[columns], out, add=i > 0)
        return out

    def rmatmat(self, X: np.ndarray) -> np.ndarray:
        out = np.empty((self.shape[1], X.shape[1]), self.dtype)
        for part, columns in zip(self.parts, self._columns, strict=True):
            part.T.multiply(X, out[columns])
        return out


class WideOperator(SparseOperator):
    """A :class:`SparseOperator` that takes the SVD's steps part by part.

    It never holds a dense block as tall as A is wide, so a power step skips the QR factorisation
    between its two products. Q's columns are graded by size, which keeps that step accurate.
    """

    def sketch(self, size: int, seed: int) -> np.ndarray:
        out = np.empty((self.shape[0], size), self.dtype)
        for i, part in enumerate(self.parts):
            part.multiply(dense.gaussian((len(part.right), size), self.dtype, seed, i), out, i > 0)
        return out

    def power_step(self, Q: np.ndarray, halved: bool = False) -> np.ndarray:
        """A Aᵗ Q itself. With ``halved`` panels it is faster, and good to about three digits."""
        return self.corner_step(Q, np.empty_like(Q), self.shape[1], halved)

    def corner_step(self, Q: np.ndarray, out: np.ndarray, width: int, halved: bool) -> np.ndarray:
        """:meth:`power_step` through the first ``width`` columns of each part alone.

        Q and ``out`` may be short too, for the first rows alone.
        """

        def step(columns: slice) -> None:
            panel, packed_with, room = Q, np.empty(0), np.empty(0)
            for i, (left, matrix, transpose, right) in enumerate(self.parts):
                if not np.array_equal(left, packed_with):
                    panel, packed_with = pack(Q, columns, left, halved), left
                shape = min(len(right), width), panel.shape[1]
                if room.size < shape[0] * shape[1]:
                    room = empty_panel(*shape, panel.dtype).ravel()
                middle = room[: shape[0] * shape[1]].reshape(shape)
                transpose.multiply(panel, right * right, middle)
                matrix.multiply(middle, left, out, columns.start, i > 0)

        # A small corner's products are too short to share, so each thread takes whole panels.
        panels = panel_columns(Q, halved)
        if len(out) <= _SMALL_CORNER and Q.shape[1] % (panels[0].stop * thread_count()) == 0:
            parallel_for(step, panels)
        else:
            for columns in panels:
                step(columns)
        return out

    def projected_gram(self, Q: np.ndarray) -> np.ndarray:
        grams = (dense.gram(SparseOperator([part], Q.dtype).rmatmat(Q)) for part in self.parts)
        return reduce(np.add, grams)


def as_operator(matrix: MatrixLike) -> Operator:
    """Wrap a matrix so that ``op @ X`` and ``op.T @ X`` run on every core.

    Parameters
    ----------
    matrix : array, SciPy sparse matrix or SciPy ``LinearOperator``
        float32 stays float32; anything else is computed in float64. A sparse matrix is also
        stored transposed, so that each output row belongs to one thread in both products.

    Examples
    --------
    >>> from scipy.sparse import eye_array
    >>> as_operator(2 * eye_array(2)) @ [1.0, 3.0]
    array([2., 6.])
    """
    if isinstance(matrix, Operator):
        return matrix
    if not hasattr(matrix, "tocsr") and not hasattr(matrix, "rmatmat"):
        return _wrap(np.asarray(matrix))
    return _wrap(matrix)


def _wrap(matrix: "sparray | LinearOperator") -> Operator:
    """The operator of a matrix, which may be an array too."""
    if len(matrix.shape) != 2 or 0 in matrix.shape or np.dtype(matrix.dtype).kind == "c":
        raise InputError(f"Expected a real matrix, not {matrix.dtype} of shape {matrix.shape}.")
    dtype = np.float32 if matrix.dtype == np.float32 else np.float64
    if hasattr(matrix, "rmatmat"):
        return FunctionOperator(matrix.shape, dtype, matrix.matmat, matrix.rmatmat)
    if isinstance(matrix, np.ndarray):
        array = matrix.astype(dtype, copy=False)
        return FunctionOperator(
            array.shape, dtype, lambda X: dense.matmul(array, X), lambda X: dense.matmul(array.T, X)
        )
    matrix = matrix.tocsr().astype(dtype, copy=False)
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    left, right = (np.ones(size) for size in matrix.shape)
    forward, back = (
        RowBlocks.split(Block.from_scipy(side), side.shape[1])
        for side in (matrix, matrix.T.tocsr())
    )
    return SparseOperator([ScaledPart(left, forward, back, right)], dtype)
