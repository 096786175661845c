"""From a weighted matrix to its leading singular vectors, and to the projections of contexts."""

from collections.abc import Sequence

import numpy as np

from cca_embed.counts.context import Channel, Context
from cca_embed.embeddings.contexts import ContextProjections
from cca_embed.linalg.operators import Operator, SparseOperator
from cca_embed.linalg.svd import left_vectors, subspace
from cca_embed.runtime.errors import InputError


def factorise(
    A: Operator, k: int, oversampling: int, power_iterations: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """U of shape (v, k) and the falling singular values s, by a randomized SVD of A.

    V is Aᵗ U / s. A matrix whose rank is below ``k`` gives fewer columns.
    """
    U, s = left_vectors(A, subspace(A, k + oversampling, power_iterations, seed), k)
    check_not_empty(len(s))
    return U, s


def check_not_empty(rank: int) -> None:
    """Refuse a text that supports no dimension at all."""
    if rank < 1:
        raise InputError(
            "Too few different words share a line to learn from. Add text, lower `min_count`, "
            "or put whole sentences on each line."
        )


def context_side(
    A: SparseOperator, U: np.ndarray, s: np.ndarray, context: Context
) -> ContextProjections:
    """Φc = diag(right) V, for a matrix with one part to each channel of ``context``."""
    channels, U = context.channels, np.ascontiguousarray(U)
    matrices = np.zeros((len(channels), *U.shape), A.dtype)
    for part, matrix in zip(A.parts, matrices, strict=True):
        used = matrix[: len(part.right)]
        part.T.multiply(U, used)
        used /= s.astype(np.float32)
        used *= part.right[:, None]
    return context_projections(matrices, channels, [0] * len(channels))


def context_projections(
    matrices: np.ndarray, channels: Sequence[Channel], parts: Sequence[int]
) -> ContextProjections:
    """A projection of shape (v, k) for each channel, with its window and the part it adds to."""
    reach = max(abs(channel.reach) for channel in channels)
    offsets = range(-reach, reach + 1)
    windows = [[c.weights.get(offset, 0) / c.scale for offset in offsets] for c in channels]
    return ContextProjections(matrices, np.array(windows, np.float32), np.array(parts))
