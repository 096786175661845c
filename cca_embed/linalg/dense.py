"""Dense algebra on tall matrices, threaded over fixed blocks of rows.

Each block goes to single-threaded BLAS, and sums over blocks run in order, so results are the
same at any thread count. Call these inside ``use_threads``.
"""

import numpy as np

from cca_embed.runtime.threads import parallel_for, parallel_map, slices

BLOCK_ROWS = 2048


def matmul(tall: np.ndarray, small: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """``tall @ small`` in the type of ``tall``. ``out`` may be ``tall`` itself."""
    small = np.ascontiguousarray(small, tall.dtype)
    result = np.empty((len(tall), small.shape[1]), tall.dtype) if out is None else out
    parallel_for(
        lambda rows: np.matmul(tall[rows], small, out=result[rows]), slices(len(tall), BLOCK_ROWS)
    )
    return result


def gram(left: np.ndarray, right: np.ndarray | None = None, *, exact: bool = False) -> np.ndarray:
    """``left.T @ right`` (``right`` defaults to ``left``), summed over blocks in float64.

    With ``exact``, the products inside a block are in float64 too.
    """

    def product(rows: slice) -> np.ndarray:
        block = left[rows].astype(np.float64, copy=False) if exact else left[rows]
        return block.T @ (block if right is None else right[rows])

    total = np.zeros((left.shape[1], (left if right is None else right).shape[1]))
    for part in parallel_map(product, slices(len(left), BLOCK_ROWS)):
        total += part
    return total


def gaussian(shape: tuple[int, int], dtype: np.dtype, *seed: int) -> np.ndarray:
    """Standard normal entries, from one stream for each block of rows."""
    out = np.empty(shape, dtype)
    parallel_for(
        lambda rows: np.random.default_rng([*seed, rows.start]).standard_normal(
            dtype=out.dtype, out=out[rows]
        ),
        slices(len(out), BLOCK_ROWS),
    )
    return out


def orthonormalize(tall: np.ndarray, *, rough: bool = False) -> np.ndarray:
    """Overwrite ``tall`` with the Q of its thin QR factorisation, and return it.

    Cholesky QR is two matrix products, and loses orthogonality as the squared condition number.
    So it is repeated until that loss is negligible, moves to float64 sums when it must, and gives
    way to Householder QR when even those cannot tell the columns apart. ``rough`` accepts a basis
    that is merely well conditioned, which is all that a power iteration needs.
    """
    epsilon = float(np.finfo(tall.dtype).eps)
    for _ in range(3):
        inverse, condition = _inverse_factor(gram(tall))
        loss = epsilon * condition**2
        if loss > 0.1 and tall.dtype != np.float64:
            inverse, condition = _inverse_factor(gram(tall, exact=True))
            loss = epsilon * condition
        if loss > 0.1:
            break
        matmul(tall, inverse, out=tall)
        if rough or loss < 100 * epsilon:
            return tall
    tall[:] = np.linalg.qr(tall)[0]
    return tall


def _inverse_factor(gram_matrix: np.ndarray) -> tuple[np.ndarray, float]:
    """R⁻¹ for the Cholesky factor R, and about the condition number of R with unit columns."""
    norms = np.sqrt(np.diag(gram_matrix))
    if not (np.isfinite(norms).all() and norms.all()):
        return gram_matrix, np.inf
    try:
        inverse = np.linalg.inv(np.linalg.cholesky(gram_matrix / np.outer(norms, norms)).T)
    except np.linalg.LinAlgError:
        return gram_matrix, np.inf
    return inverse / norms[:, None], float(np.linalg.norm(inverse, axis=1).max())


def inverse_sqrt(matrix: np.ndarray, tolerance: float = 1e-12) -> np.ndarray:
    """The pseudo-inverse square root of a symmetric positive semi-definite matrix.

    Eigenvalues below ``tolerance`` times the largest count as zero.
    """
    values, vectors = np.linalg.eigh(matrix)
    kept = values > tolerance * values[-1]
    return (vectors[:, kept] / np.sqrt(values[kept])) @ vectors[:, kept].T


def fix_signs(tall: np.ndarray) -> np.ndarray:
    """Flip columns in place so that each one's largest entry is positive. Returns the signs."""
    blocks = slices(len(tall), BLOCK_ROWS)
    ends = np.array(
        list(parallel_map(lambda r: (tall[r].min(axis=0), tall[r].max(axis=0)), blocks))
    )
    signs = np.where(ends[:, 1].max(axis=0) < -ends[:, 0].min(axis=0), -1, 1).astype(tall.dtype)
    parallel_for(lambda rows: np.multiply(tall[rows], signs, out=tall[rows]), blocks)
    return signs
