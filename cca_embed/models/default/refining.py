"""Refine: linear maps, fitted on the frequent words, that take noise out of every word's vector."""

from collections.abc import Sequence

import numpy as np

from cca_embed.embeddings.cosine import inverse_norms
from cca_embed.linalg import dense
from cca_embed.linalg.operators import ScaledPart
from cca_embed.linalg.shifted import CACHED_ROWS
from cca_embed.linalg.spmm import PANEL_BYTES
from cca_embed.runtime.memory import release_freed
from cca_embed.runtime.threads import parallel_for, parallel_map, slices

FITTED_WORDS = 30_000  # rarer ones would add time and noise to a fit
RIDGE = 0.01  # beside the features' mean square
CONTEXT_COLUMNS = 192  # of a context's vector: three panels of a sparse product
CONTEXT_POWER = 0.1  # of a context's frequency: a common word's vector is the surer


def moments(parts: Sequence[np.ndarray], frequencies: np.ndarray) -> np.ndarray:
    """Σ log(1 + f) x xᵗ over the commonest words, where x is their rows of ``parts`` joined."""
    roots = np.sqrt(np.log1p(frequencies[:FITTED_WORDS], dtype=np.float32))

    def product(rows: slice) -> np.ndarray:
        block = np.hstack([part[rows] for part in parts])
        block *= roots[rows, None]
        return block.T @ block

    return sum(parallel_map(product, slices(len(roots), dense.BLOCK_ROWS)), np.zeros((1, 1)))


def regress(
    target: np.ndarray, features: Sequence[np.ndarray], frequencies: np.ndarray
) -> np.ndarray:
    """The ridge regression W for which the features, side by side, times W are near the target."""
    joint, n = moments([*features, target], frequencies), sum(x.shape[1] for x in features)
    own = joint[:n, :n]
    own += RIDGE * (own.trace() / n or 1) * np.eye(n)
    return np.linalg.solve(own, joint[:n, n:]).astype(np.float32)


def scale_columns(X: np.ndarray, scales: np.ndarray, *, unit_rows: bool = False) -> np.ndarray:
    """A float32 copy of X with its columns scaled, and then if asked its rows at unit length."""
    out, scales = np.empty(X.shape, np.float32), scales.astype(np.float32)

    def fill(rows: slice) -> None:
        block = np.multiply(X[rows], scales, out=out[rows])
        if unit_rows:
            block *= inverse_norms(block)[:, None]

    parallel_for(fill, slices(len(X), dense.BLOCK_ROWS))
    return out


def unit_rows(X: np.ndarray) -> np.ndarray:
    """Scale the rows to unit length, in place."""
    parallel_for(
        lambda rows: np.multiply(X[rows], inverse_norms(X[rows])[:, None], out=X[rows]),
        slices(len(X), dense.BLOCK_ROWS),
    )
    return X


def add_context_estimate(
    vectors: np.ndarray, parts: list[ScaledPart], frequencies: np.ndarray, strength: float
) -> None:
    """Add to each unit row what the vectors of its contexts predict for it, and scale it again.

    Each part of Ω gives a word one feature: the direction of the weighted sum of its contexts. The
    parts are taken off the list as they are used, to make room for the features.
    """
    if not strength:
        return
    f, leading = frequencies.astype(np.float32), vectors[:, :CONTEXT_COLUMNS]
    centred = leading - (np.sqrt(f) @ leading) / np.sqrt(f).sum()
    centred *= f[:, None] ** CONTEXT_POWER
    features = [*(np.empty_like(centred) for _ in parts[1:]), centred]  # its last use is in place
    for feature in features:
        parts.pop(0).multiply(centred, feature, halved=len(f) > CACHED_ROWS)
        release_freed()
        unit_rows(feature)
    W = np.float32(strength) * regress(vectors, features, frequencies)

    def add(rows: slice) -> None:
        vectors[rows] += np.hstack([feature[rows] for feature in features]) @ W

    parallel_for(add, slices(len(f), dense.BLOCK_ROWS))
    unit_rows(vectors)


def whiten(vectors: np.ndarray, frequencies: np.ndarray, power: float) -> None:
    """Multiply unit rows by their second moments to minus ``power``, and scale them again."""
    if not power:
        return
    values, axes = np.linalg.eigh(moments([vectors], frequencies))
    scales = np.maximum(values / values[-1], 1e-6) ** -power
    unit_rows(dense.matmul(vectors, (axes * scales) @ axes.T, out=vectors))


def context_columns(k: int, parts: int) -> int:
    """The float32 numbers for each word that :func:`add_context_estimate` holds."""
    return k + parts * min(k, CONTEXT_COLUMNS) + PANEL_BYTES // 4


def regression_bytes(k: int, parts: int, words: int) -> int:
    """The memory of one thread in the larger of the two regressions."""
    width = k + max(k, parts * min(k, CONTEXT_COLUMNS))
    return 4 * width * (6 * width + min(words, dense.BLOCK_ROWS))
