"""The steps after the SVD: linear maps, fitted on common words, that take noise out of them all."""

from collections.abc import Sequence

import numpy as np

from cca_embed.embeddings.cosine import inverse_norms
from cca_embed.embeddings.space_map import SpaceMap
from cca_embed.embeddings.subwords import Affixes
from cca_embed.linalg import dense
from cca_embed.linalg.operators import ScaledPart
from cca_embed.linalg.shifted import CACHED_ROWS
from cca_embed.linalg.spmm import PANEL_BYTES
from cca_embed.runtime.memory import release_freed
from cca_embed.runtime.threads import parallel_for, parallel_map, slices

FITTED_WORDS = 16_384  # Rarer words would add time and noise to a fit.
RIDGE = 0.01  # This is relative to the features' mean square.
CONTEXT_COLUMNS = 192  # This many columns of a context's vector fill three panels of a product.
CONTEXT_POWER = 0.1  # A context counts by this power of its frequency, as its vector is surer.
AFFIXES = {"shortest": 3, "longest": 8, "longest_ending": 6, "prior": 2}
SPELLING_FREQUENCY = 50  # Past this frequency, the weight of a word's spelling falls.
AGREEMENT = 0.2  # Spelling counts in full from this cosine with a word's own vector.
_BYTES_TO_SORT = 400  # A word takes this much while it is marked, reversed and sorted.


def add_context_estimate(
    vectors: np.ndarray, parts: list[ScaledPart], frequencies: np.ndarray, strength: float
) -> None:
    """Add to each unit row what the vectors of its contexts predict for it, and scale it again.

    Each part of Ω gives a word one feature: the direction of the weighted sum of its contexts. The
    parts are taken off the list as they are used, to make room for the features.
    """
    if not strength:
        return
    f, features = frequencies.astype(np.float32), []
    mean = (np.sqrt(f) @ vectors) / np.sqrt(f).sum()
    vectors -= mean  # This is undone below, and saves a copy while all of Ω is held.
    while parts:
        release_freed()
        part = parts.pop(0)
        part = part._replace(right=part.right * f**CONTEXT_POWER)
        features.append(np.empty((len(f), min(vectors.shape[1], CONTEXT_COLUMNS)), np.float32))
        part.multiply(vectors, features[-1], halved=len(f) > CACHED_ROWS)
        del part
        unit_rows(features[-1])
    release_freed()
    vectors += mean
    W = np.float32(strength) * regress(vectors, features, frequencies)

    def add(rows: slice) -> None:
        for feature, own in zip(features, np.split(W, len(features)), strict=True):
            vectors[rows] += feature[rows] @ own

    parallel_for(add, slices(len(f), dense.BLOCK_ROWS))
    unit_rows(vectors)


def whiten(vectors: np.ndarray, frequencies: np.ndarray, power: float) -> None:
    """Multiply unit rows by their second moments to minus ``power``, and scale them again."""
    if not power:
        return
    values, axes = np.linalg.eigh(moments([vectors], frequencies))
    scales = np.maximum(values / values[-1], 1e-6) ** -power
    unit_rows(dense.matmul(vectors, (axes * scales) @ axes.T, out=vectors))


def add_spelling(
    vectors: np.ndarray, words: list[str], frequencies: np.ndarray, strength: float
) -> Affixes:
    """Add to each unit row what its spelling predicts for it, as far as the two agree.

    Returns the object that makes the same prediction for an unseen word.
    """
    affixes = Affixes(words, frequencies, vectors.copy(), **AFFIXES)
    sums = affixes.sums()
    B = regress(vectors, [sums], frequencies)
    rarity = (SPELLING_FREQUENCY / (SPELLING_FREQUENCY + frequencies)) ** 0.25
    weights = (strength * rarity).astype(np.float32)

    def add(rows: slice) -> None:
        u, p = vectors[rows], sums[rows] @ B
        length = np.sqrt(np.einsum("ij,ij->i", p, p)).clip(1e-12)
        trust = (np.einsum("ij,ij->i", p, u) / length / AGREEMENT).clip(0, 1)
        trust[~u.any(axis=1)] = 1  # A word with no context has nothing to disagree with.
        p *= (weights[rows] * trust / np.sqrt(length))[:, None]
        u += p

    parallel_for(add, slices(len(vectors), dense.BLOCK_ROWS))
    affixes.maps = (SpaceMap(B, np.zeros(len(B)), normalize=False),)
    return affixes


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


def unit_rows(X: np.ndarray) -> np.ndarray:
    """Scale the rows to unit length, in place."""
    parallel_for(
        lambda rows: np.multiply(X[rows], inverse_norms(X[rows])[:, None], out=X[rows]),
        slices(len(X), dense.BLOCK_ROWS),
    )
    return X


def refining_columns(k: int, parts: int) -> int:
    """The most float32 numbers for each word that these steps hold, for Ω of this many parts."""
    contexts = k + parts * min(k, CONTEXT_COLUMNS) + PANEL_BYTES // 4
    return max(contexts, 4 * k + _BYTES_TO_SORT // 4)


def regression_bytes(k: int, parts: int, words: int) -> int:
    """The memory of one thread in the larger of the two regressions."""
    width = k + max(2 * k, parts * min(k, CONTEXT_COLUMNS))
    return 4 * width * (6 * width + min(words, dense.BLOCK_ROWS))
