"""The steps after the SVD: linear maps, fitted on common words, that take noise out of them all."""

from collections.abc import Sequence
from functools import reduce
from operator import iadd

import numpy as np

from cca_embed.counts.context import Channel, Context
from cca_embed.embeddings.cosine import inverse_norms
from cca_embed.embeddings.space_map import SpaceMap
from cca_embed.embeddings.subwords import Affixes
from cca_embed.linalg import dense
from cca_embed.linalg.operators import ScaledPart
from cca_embed.linalg.shifted import CACHED_ROWS
from cca_embed.linalg.spmm import PANEL_BYTES
from cca_embed.runtime.memory import release_freed
from cca_embed.runtime.threads import parallel_for, parallel_map, slices

FITTED_WORDS = 8192, 16_384  # A fit takes the commonest quarter of the words, within these limits.
CONTEXT_RIDGE, SPELLING_RIDGE = 0.1, 0.3  # These are relative to the features' mean square.
BAG_COLUMNS, NEIGHBOR_COLUMNS = 192, 128  # A position at distance d uses 1/d of the latter.
CONTEXT_POWER = 0.15  # A context counts by this power of its frequency, as its vector is surer.
AFFIXES = {"shortest": 3, "longest": 10, "longest_ending": 6, "prior": 4}
BEGINNING_GAIN = 2  # Beginnings carry a word's meaning, and endings mostly its grammar.
SPELLING_FREQUENCY = 200  # Past this frequency, the weight of a word's spelling falls.
AGREEMENT = 0.15  # Spelling counts in full from this cosine with a word's own vector.
_CACHED_ROWS = 512  # The features of this many words stay in the cache while they are mapped.
_BYTES_TO_SORT = 400  # A word takes this much while it is marked, reversed and sorted.


def add_context_estimate(
    vectors: np.ndarray, parts: dict[Channel, ScaledPart], frequencies: np.ndarray, strength: float
) -> None:
    """Add to each unit row what the vectors of its contexts predict for it, and scale it again.

    Each part of Ω gives a word one feature: the direction of the weighted sum of its contexts. The
    parts are taken out as they are used, to make room for the features.
    """
    if not strength:
        return
    f, features = frequencies.astype(np.float32), []
    mean = (np.sqrt(f) @ vectors) / np.sqrt(f).sum()
    vectors -= mean  # This is undone below, and saves a copy while all of Ω is held.
    for channel in list(parts):
        release_freed()
        part = parts.pop(channel)
        part = part._replace(right=part.right * f[: len(part.right)] ** CONTEXT_POWER)
        features.append(np.empty((len(f), feature_columns(channel, vectors.shape[1])), np.float32))
        part.multiply(vectors, features[-1], halved=len(f) > CACHED_ROWS)
        del part
        unit_rows(features[-1])
    release_freed()
    vectors += mean
    W = np.float32(strength) * regress(vectors, features, frequencies, CONTEXT_RIDGE)

    def add(rows: slice) -> None:
        vectors[rows] += np.hstack([feature[rows] for feature in features]) @ W
        unit_rows(vectors[rows])

    parallel_for(add, slices(len(f), _CACHED_ROWS))


def feature_columns(channel: Channel, k: int) -> int:
    """How many of the first columns of its contexts' vectors a channel adds up."""
    return min(
        k, NEIGHBOR_COLUMNS // abs(channel.reach) if channel.kind == "position" else BAG_COLUMNS
    )


def whiten(vectors: np.ndarray, frequencies: np.ndarray, power: float) -> None:
    """Multiply unit rows by their second moments to minus ``power``, and scale them again."""
    if not power:
        return
    values, axes = np.linalg.eigh(moments([vectors], frequencies))
    scales = np.maximum(values / values[-1], 1e-6) ** -power
    unit_rows(dense.matmul(vectors, (axes * scales) @ axes.T, out=vectors))


def add_spelling(
    vectors: np.ndarray, words: list[str], frequencies: np.ndarray, strength: float
) -> tuple[np.ndarray, Affixes]:
    """Each unit row plus what its spelling predicts for it, as far as the two agree.

    With them comes the object that makes the same prediction for an unseen word.
    """
    affixes = Affixes(words, frequencies, vectors, **AFFIXES)
    beginnings, endings = affixes.sums()
    B = regress(vectors, [beginnings, endings], frequencies, SPELLING_RIDGE)
    B[: len(B) // 2] *= BEGINNING_GAIN
    rarity = (SPELLING_FREQUENCY / (SPELLING_FREQUENCY + frequencies)) ** 0.5
    weights = (strength * rarity).astype(np.float32)

    def add(rows: slice) -> None:
        u, p = vectors[rows], np.hstack([beginnings[rows], endings[rows]]) @ B
        length = np.sqrt(np.einsum("ij,ij->i", p, p)).clip(1e-12)
        trust = (np.einsum("ij,ij->i", p, u) / length / AGREEMENT).clip(0, 1)
        trust[~u.any(axis=1)] = 1  # A word with no context has nothing to disagree with.
        p *= (weights[rows] * trust / np.sqrt(length))[:, None]
        np.add(u, p, out=beginnings[rows])  # These rows are done with, and new ones cost time.

    parallel_for(add, slices(len(vectors), _CACHED_ROWS))
    affixes.maps = (SpaceMap(B, np.zeros(len(B)), normalize=False),)
    return beginnings, affixes


def fitted_words(size: int) -> int:
    """How many of a vocabulary's commonest words a fit takes."""
    return min(size, int(np.clip(size // 4, *FITTED_WORDS)))


def moments(parts: Sequence[np.ndarray], frequencies: np.ndarray) -> np.ndarray:
    """Σ log(1 + f) x xᵗ over the commonest words, where x is their rows of ``parts`` joined."""
    roots = np.sqrt(np.log1p(frequencies[: fitted_words(len(frequencies))], dtype=np.float32))

    def product(rows: slice) -> np.ndarray:
        block = np.hstack([part[rows] for part in parts])
        block *= roots[rows, None]
        return block.T @ block

    return reduce(iadd, parallel_map(product, slices(len(roots), dense.BLOCK_ROWS))).astype(float)


def regress(
    target: np.ndarray, features: Sequence[np.ndarray], frequencies: np.ndarray, ridge: float
) -> np.ndarray:
    """The ridge regression W for which the features, side by side, times W are near the target."""
    joint, n = moments([*features, target], frequencies), sum(x.shape[1] for x in features)
    own = joint[:n, :n]
    own += ridge * (own.trace() / n or 1) * np.eye(n)
    return np.linalg.solve(own, joint[:n, n:]).astype(np.float32)


def unit_rows(X: np.ndarray) -> np.ndarray:
    """Scale the rows to unit length, in place."""
    parallel_for(
        lambda rows: np.multiply(X[rows], inverse_norms(X[rows])[:, None], out=X[rows]),
        slices(len(X), dense.BLOCK_ROWS),
    )
    return X


def refining_columns(k: int, context: Context) -> int:
    """The most float32 numbers for each word that these steps hold."""
    contexts = k + sum(feature_columns(c, k) for c in context.channels) + PANEL_BYTES // 4
    return max(contexts, 3 * k + _BYTES_TO_SORT // 4)


def regression_bytes(k: int, context: Context, words: int) -> int:
    """The memory of one thread in the larger of the two regressions."""
    width = k + max(2 * k, sum(feature_columns(c, k) for c in context.channels))
    return 4 * width * (6 * width + min(words, dense.BLOCK_ROWS))
