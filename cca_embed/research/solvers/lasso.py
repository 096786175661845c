"""Coordinate descent for a lasso that is given by a sparse covariance of unit diagonal."""

import numpy as np

from cca_embed.runtime.jit import kernel


@kernel
def sweep(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    mean: np.ndarray,
    target: np.ndarray,
    penalty: float,
    weights: np.ndarray,
    image: np.ndarray,
) -> None:
    """Minimise ½ βᵗ Σ β - βᵗ ``target`` + ``penalty`` ‖β‖₁ over each coordinate in turn.

    Σ is M - ``mean`` ``mean``ᵗ, for a symmetric CSR matrix M of unit diagonal. β is ``weights``
    and M β is ``image``, and both are updated in place. A weight that stays at zero costs nothing
    but its test, so a sparse solution reads few rows of M.
    """
    shift = 0.0
    for j in range(len(weights)):
        shift += mean[j] * weights[j]
    for j in range(len(weights)):
        variance = 1 - mean[j] * mean[j]
        pull = target[j] - image[j] + mean[j] * shift + variance * weights[j]
        excess = abs(pull) - penalty
        best = np.sign(pull) * excess / variance if excess > 0 and variance > 1e-6 else 0.0
        step = best - weights[j]
        if step != 0:
            weights[j] = best
            shift += mean[j] * step
            for entry in range(np.uint64(indptr[j]), np.uint64(indptr[j + 1])):
                image[np.uint64(indices[entry])] += step * data[entry]


@kernel
def combine_rows(
    indptr: np.ndarray, indices: np.ndarray, data: np.ndarray, weights: np.ndarray, size: int
) -> np.ndarray:
    """Mᵗ ``weights`` for a CSR matrix M of ``size`` columns, reading only the rows in use."""
    out = np.zeros(size)
    for j in range(len(weights)):
        weight = weights[j]
        if weight != 0:
            for entry in range(np.uint64(indptr[j]), np.uint64(indptr[j + 1])):
                out[np.uint64(indices[entry])] += weight * data[entry]
    return out
