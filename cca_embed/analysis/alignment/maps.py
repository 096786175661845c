"""Maps between two spaces, learned from paired rows. Nothing here knows about words.

X and Y hold a row for each word, and ``pairs`` is an (n, 2) array of a row of X and a row of Y.
"""

from collections.abc import Callable

import numpy as np

from cca_embed.embeddings.cosine import unit
from cca_embed.linalg import dense
from cca_embed.runtime.threads import parallel_map, slices

RIDGE = 0.5  # The unit is the mean variance of a coordinate.
CSLS_NEIGHBOURS = 10
_ROWS_AT_ONCE = 256

Solver = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]
"""From paired rows of X and Y to the two matrices that take them to a shared space."""


def standardised(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows at unit length, centred, and at unit length again; and the centre."""
    rows = unit(vectors.astype(np.float32, copy=False))
    centre = rows.mean(axis=0, dtype=np.float64).astype(np.float32)
    rows -= centre
    return unit(rows), centre


def procrustes(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rotation W that minimises ‖xW - y‖ (Schönemann 1966), and the identity."""
    U, _, Vt = np.linalg.svd(dense.gram(x, y), full_matrices=False)
    return U @ Vt, np.eye(y.shape[1])


def canonical(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The canonical directions of each side, each weighted by its correlation ρ."""
    white_x, U, rho, Vt, white_y = _cca(x, y)
    return white_x @ U * rho, white_y @ Vt.T * rho


def canonical_one_way(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """To the canonical variates of x, weighted by √ρ, and from there back to y; and the identity.

    Weighting by ρ itself would be ridge regression, which crowds the words at the centre.
    """
    white_x, U, rho, Vt, white_y = _cca(x, y)
    return white_x @ U * np.sqrt(rho) @ Vt @ np.linalg.inv(white_y), np.eye(y.shape[1])


def _cca(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, ...]:
    """Σxx^(-1/2), then U, ρ and Vᵗ of Σxx^(-1/2) Σxy Σyy^(-1/2), then Σyy^(-1/2)."""
    white_x, white_y = (
        dense.inverse_sqrt(dense.gram(v) / len(v) + RIDGE / v.shape[1] * np.eye(v.shape[1]))
        for v in (x, y)
    )
    U, rho, Vt = np.linalg.svd(white_x @ dense.gram(x, y) @ white_y / len(x), full_matrices=False)
    return white_x, U, rho, Vt, white_y


def mutual_neighbours(X: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """The pairs of rows that are each other's nearest by CSLS (Conneau et al. 2018).

    That is the cosine, less half of each row's mean cosine with its nearest rows on the other side.
    It keeps a hub, which is near to everything, from being everything's match.
    """
    X, Y = unit(X), unit(Y)

    def crowding(cosines: np.ndarray, rows: slice) -> np.ndarray:
        k = min(CSLS_NEIGHBOURS, cosines.shape[1])
        return np.partition(cosines, -k, axis=1)[:, -k:].mean(axis=1)

    def nearest(A: np.ndarray, B: np.ndarray) -> np.ndarray:
        penalty = _by_rows(B, A, crowding) / 2
        return _by_rows(A, B, lambda cosines, rows: (cosines - penalty).argmax(axis=1))

    forward, back = nearest(X, Y), nearest(Y, X)
    rows = np.flatnonzero(back[forward] == np.arange(len(X)))
    return np.column_stack([rows, forward[rows]])


def ranks(X: np.ndarray, Y: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """For each pair, the place of its row of Y among all of Y's by cosine: 1 for the nearest.

    A tie counts against the pair.
    """

    def place(cosines: np.ndarray, rows: slice) -> np.ndarray:
        return (cosines >= np.take_along_axis(cosines, pairs[rows, 1:], axis=1)).sum(axis=1)

    return _by_rows(unit(X[pairs[:, 0]]), unit(Y), place)


def _by_rows(
    A: np.ndarray, B: np.ndarray, reduce: Callable[[np.ndarray, slice], np.ndarray]
) -> np.ndarray:
    """One number for each row of A Bᵗ, which is never held whole."""
    step = max(1, min(_ROWS_AT_ONCE, 2**24 // len(B)))
    parts = parallel_map(lambda rows: reduce(A[rows] @ B.T, rows), slices(len(A), step))
    return np.concatenate(list(parts))
