"""The algebra of TSCCA's second step, on the states S = [L Φl, R Φr]."""

from itertools import combinations

import numpy as np

from cca_embed.counts.context import Context
from cca_embed.counts.counts import Counts
from cca_embed.linalg import dense
from cca_embed.linalg.block_matrix import GridOperator
from cca_embed.models.weighting import raw_counts, scaled_counts

ROUNDING = 1e-6  # eigenvalues below this share of the largest are float32 noise


def assumed_covariance(singular_values: np.ndarray) -> np.ndarray:
    """[[I, Λ], [Λ, I]], which is SᵗS only if the first step whitened exactly.

    Examples
    --------
    >>> np.linalg.eigvalsh(assumed_covariance(np.array([3.0])))
    array([-2.,  4.])
    """
    identity, cross = np.eye(len(singular_values)), np.diag(singular_values)
    return np.block([[identity, cross], [cross, identity]])


def svd_inverse_sqrt(matrix: np.ndarray) -> np.ndarray:
    """U Λ^(-1/2) Vᵗ for a symmetric matrix U Λ Vᵗ: equation 4.6 of Ruan (2022).

    It keeps the sign of each eigenvalue, so its square is the inverse only if none is negative.

    Examples
    --------
    >>> svd_inverse_sqrt(np.diag([4.0, -4.0])).diagonal()
    array([ 0.5, -0.5])
    """
    values, vectors = np.linalg.eigh(matrix)
    kept = np.abs(values) > ROUNDING * np.abs(values).max()
    values, vectors = values[kept], vectors[:, kept]
    return (vectors * (np.sign(values) / np.sqrt(np.abs(values)))) @ vectors.T


def state_covariance(counts: Counts, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """SᵗS for projections Φl and Φr of shape (hv, k), from positional counts out to 2h.

    S has a row for every place that has a word in its window: each token, dropped or not, and the
    h empty places off each end of a line. The words at offsets a and b from such a place are then
    all the pairs at distance b - a, so no pass over the text is needed and S is never formed.
    """
    size, k = len(counts.words), left.shape[1]
    window, parts = len(left) // size, raw_counts(counts).parts
    pairs = {c.reach: part for c, part in zip(counts.context.channels, parts, strict=True)}
    views = sorted(
        (
            (sign * distance, side, block)
            for sign, side, whole in [(-1, slice(k), left), (1, slice(k, None), right)]
            for distance, block in enumerate(np.split(whole, window), 1)
        ),
        key=lambda view: view[0],
    )
    half, product = np.zeros((2 * k, 2 * k)), np.empty((size, k), np.float32)
    for _, side, block in views:
        np.multiply(block, counts.frequencies[:, None], out=product)
        half[side, side] += dense.gram(block, product) / 2
    for (a, row, first), (b, column, second) in combinations(views, 2):
        pairs[b - a].multiply(second, product)
        half[row, column] += dense.gram(first, product)
    return half + half.T


def word_state(counts: Counts, power: float, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Σww^(-1/2) Σws, of shape (v, 2k), with every count raised to ``power``."""
    window = len(left) // len(counts.words)
    scales = counts.frequencies ** (-power / 2), np.ones(len(counts.words))
    parts = scaled_counts(counts.select(Context.positional(window)), power, lambda *_: scales).parts
    sides = (parts[:window], left), (parts[window:], right)
    return np.hstack([GridOperator([side]).matmat(projection) for side, projection in sides])


def left_rotation(gram: np.ndarray, covariance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """T and s such that M Σ^(-1/2) has left singular vectors M T and values s, given MᵗM and Σ."""
    values, vectors = np.linalg.eigh(gram)
    kept = values > 1e-11 * values[-1]
    roots, vectors = np.sqrt(values[kept]), vectors[:, kept]
    U, s, _ = np.linalg.svd((vectors * roots).T @ svd_inverse_sqrt(covariance), full_matrices=False)
    kept = s > 1e-7 * s.max(initial=0)
    return (vectors / roots) @ U[:, kept], s[kept]
