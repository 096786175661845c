"""Left singular vectors in as few passes as possible, for when three digits are enough."""

import numpy as np

from cca_embed.linalg import dense
from cca_embed.linalg.operators import WideOperator
from cca_embed.runtime.memory import release_freed
from cca_embed.runtime.progress import progress
from cca_embed.runtime.threads import parallel_for, slices

CACHED_ROWS = 2048  # A panel this short stays in cache, so halving it would only add error.
CORNERS, LARGE_CORNER = (4, 4, 8, 8, 16, 32), 48
"""The side of each pass's corner, in sketch sizes. The last is for a matrix thrice as large."""
ISLAND_COLUMNS, NOISE = 32, 0.01  # Rows that no corner reaches start from columns this faint.
PROBES, PROBED_ROWS = 32, 4096  # the singular values and the corner that ``strength`` looks at
RESOLUTION = 5e-4  # Singular values are found as squares, so those this far below the top are 0.


def shifted_svd(
    A: WideOperator, k: int, size: int, passes: int, seed: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Y, R and s, from a sketch of ``size`` columns: Y R and s estimate the top ``k`` of U and s.

    U is left as a product, because a caller who maps it further then needs only one tall one.

    Cheap passes over A's top left corner come first, and then ``passes`` over the whole of A. A
    pass is Y = A Aᵗ Q. U comes from the SVD of the last Y instead of a projection, so every product
    sharpens it. Between passes, half of the smallest eigenvalue of Qᵗ Y is taken off A Aᵗ, which
    widens the gaps in its spectrum. After few passes s is too low.

    A's parts must share their left scaling. Fewer than ``k`` columns mean that A has that rank.
    """
    rows = A.shape[0]
    halved, size = rows > CACHED_ROWS, min(size, rows)
    if size == rows:
        return _leading(A.power_step(np.eye(rows, dtype=A.dtype), halved), k, halved)
    corners = [*CORNERS, LARGE_CORNER] if 3 * LARGE_CORNER * size <= rows else CORNERS
    steps = [(side * size, min(side * size, rows)) for side in corners]
    steps += [(A.shape[1], rows)] * passes
    Y = dense.gaussian((steps[0][1], size), A.dtype, seed)
    with progress("Factorising", len(steps)) as advance:
        for done, (width, height) in enumerate(steps, 1):
            Q = dense.orthonormalize(Y, rough=True)
            Y = A.corner_step(Q, np.empty((height, size), A.dtype), width, halved)
            if len(Q) < height == rows:
                _reach_islands(A, Y, seed)
            elif len(Q) == height and done < len(steps):
                _shift(Y, Q)
            del Q
            advance(1)
    release_freed()
    return _leading(Y, k, halved)


def strength(A: WideOperator) -> float:
    """The sum of the leading singular values of A's corner but the first, roughly and cheaply."""
    side = min(PROBED_ROWS, A.shape[0])
    Y = dense.gaussian((side, min(PROBES, side)), A.dtype, 0)
    for _ in range(2):
        Q = dense.orthonormalize(Y, rough=True)
        Y = A.corner_step(Q, np.empty_like(Q), side, side > CACHED_ROWS)
    return float(np.sum(np.linalg.eigvalsh(dense.gram(Y, exact=True))[:-1].clip(0) ** 0.25))


def _reach_islands(A: WideOperator, Y: np.ndarray, seed: int) -> None:
    """Give the rows that have no path to the corner a faint pass of their own, from noise."""
    if (lost := np.flatnonzero(Y[:, 0] == 0)).size:
        noise = np.zeros((len(Y), min(Y.shape[1], ISLAND_COLUMNS)), Y.dtype)
        noise[lost] = dense.gaussian(noise[lost].shape, Y.dtype, seed) * (NOISE / len(Y) ** 0.5)
        Y[lost, : noise.shape[1]] += A.power_step(noise, halved=True)[lost]


def _shift(Y: np.ndarray, Q: np.ndarray) -> None:
    quotient = dense.gram(Q, Y)
    shift = Y.dtype.type(max(np.linalg.eigvalsh(quotient + quotient.T)[0] / 4, 0))
    parallel_for(
        lambda rows: np.subtract(Y[rows], shift * Q[rows], out=Y[rows]),
        slices(len(Y), dense.BLOCK_ROWS),
    )


def _leading(Y: np.ndarray, k: int, rough: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Y = U s² Wᵗ, the R for which U = Y R, and s. The first rows settle the columns' signs."""
    values, W = np.linalg.eigh(dense.gram(Y, exact=not rough))
    s = np.maximum(values[::-1][:k], 0) ** 0.25
    s = s[s > RESOLUTION * s[0]]
    R = W[:, ::-1][:, : len(s)] / s**2
    return Y, R * dense.fix_signs(dense.matmul(Y[: dense.BLOCK_ROWS], R)), s
