"""A word's occurrence vectors, regressed on the group and the covariates.

Document i has the mean vector y, the weight w, the group or score x, and the covariates z. The
model is y = a + b x + G z + e, with errors that are independent between clusters only. A tilde
marks what is left of x or y after the weighted regression on z, so that b = Σ w x̃ ỹ / Σ w x̃².
"""

from typing import NamedTuple

import numpy as np

from cca_embed.runtime.jit import kernel

CORRELATION = 0.05  # assumed between two uses in one cluster; it sets the weights, not the level
# Clusters are dealt into at most this many pools on each side, and as many that span both. Pools
# are independent too, and pooling into m of them adds only a share of 1/m to the test's variance.
MOST_POOLS = 32
_NOTHING_LEFT = 1e-9


class Sample(NamedTuple):
    """One word's occurrences, with a row for each document that has any.

    Attributes
    ----------
    sums : float32 array of shape (n, k)
        The sum of the document's occurrence vectors.
    counts, x : float arrays
        Their number, and 0 or 1 for the document's group, or else its score.
    clusters, strata : int arrays
        Small whole numbers. Those of the clusters are in a scrambled order. The strata are the
        values of one categorical covariate.
    columns : float array of shape (n, p)
        The other covariates.
    fewest : int array of shape (p,)
        A column is used only if the word occurs in so many clusters.
    """

    sums: np.ndarray
    counts: np.ndarray
    x: np.ndarray
    clusters: np.ndarray
    strata: np.ndarray
    columns: np.ndarray
    fewest: np.ndarray

    @classmethod
    def of(
        cls,
        sums: np.ndarray,
        counts: np.ndarray,
        x: np.ndarray,
        clusters: np.ndarray | None = None,
        strata: np.ndarray | None = None,
        columns: np.ndarray | None = None,
        fewest: np.ndarray | None = None,
    ) -> "Sample":
        """From arrays of any type. By default rows are independent, with no covariates."""
        n = len(counts)
        columns = np.empty((n, 0)) if columns is None else np.ascontiguousarray(columns, float)
        return cls(
            np.ascontiguousarray(sums, np.float32),
            np.ascontiguousarray(counts, float),
            np.ascontiguousarray(x, float),
            _scrambled(np.arange(n) if clusters is None else clusters),
            np.zeros(n, int) if strata is None else np.unique(strata, return_inverse=True)[1],
            columns,
            np.zeros(columns.shape[1], int) if fewest is None else fewest,
        )

    def unadjusted(self) -> "Sample":
        """The same without its covariates."""
        n = len(self.counts)
        return self._replace(
            strata=np.zeros(n, int), columns=np.empty((n, 0)), fewest=self.fewest[:0]
        )


class Fit(NamedTuple):
    """A regression, with a row for each pool of clusters.

    Attributes
    ----------
    centre : float
        The weighted mean of x.
    mean, slope : arrays of shape (k,)
        The weighted mean of y, which is the usage at the mean x and z, and the coefficient b.
    scores, deviations : arrays of shape (pools, k)
        The pool's sums of w x̃ ỹ, and of w (y - mean).
    weights, offsets, information : arrays of shape (pools,)
        Its sums of w, of w (x - centre), and of w x̃².
    spread : float
        The sum of w (x - centre)² over all documents.
    products, overlaps : arrays of shape (pools, pools)
        The inner products of the scores, and of the pools' parts of x̃ once those are projected
        on the covariates.
    """

    centre: float
    mean: np.ndarray
    slope: np.ndarray
    scores: np.ndarray
    deviations: np.ndarray
    weights: np.ndarray
    offsets: np.ndarray
    information: np.ndarray
    spread: float
    products: np.ndarray
    overlaps: np.ndarray

    @property
    def identified(self) -> bool:
        """Whether the covariates leave some of x's variation, and some freedom to judge it by."""
        total = self.information.sum()
        if total <= 0.02 * self.spread:
            return False
        return bool(
            self.overlaps.trace() + self.information @ self.information / total < 0.75 * total
        )


def fit(
    sample: Sample,
    rows: np.ndarray | None = None,
    *,
    correlation: float = CORRELATION,
    most_pools: int = MOST_POOLS,
) -> Fit:
    """The weighted least squares fit to these rows of a sample, or to all.

    A document with n of its cluster's m uses has the weight n / (1 + correlation (m - 1)).
    """
    sums, counts, x, clusters, strata, columns, fewest = sample
    if rows is None:
        rows = np.arange(len(counts))
    counts, x, clusters, strata = counts[rows], x[rows], clusters[rows], strata[rows]
    uses = np.bincount(clusters, counts)
    w, pools = counts / (1 - correlation + correlation * uses[clusters]), np.empty_like(clusters)
    space = np.zeros((2, len(uses)), np.int64), np.zeros((4, most_pools + 1), np.int64)
    n_pools = _deal(x, clusters, pools, *space)

    estimable = fewest <= np.count_nonzero(uses)
    table = np.vstack([columns[rows].T[estimable], x]) if len(fewest) else x[None].copy()
    totals = np.bincount(strata, w)
    _orthogonalise(table, w, strata, totals, np.empty_like(totals))

    n_axes = len(table) - 1 + len(totals)
    vectors = np.zeros((2 * n_pools + 2 + n_axes, sums.shape[1]), np.float32)
    scores, deviations = vectors[:n_pools], vectors[n_pools : 2 * n_pools]
    mean, slope, coordinates = vectors[2 * n_pools], vectors[2 * n_pools + 1], vectors[-n_axes:]
    by_pool, projections = np.zeros((3, n_pools)), np.zeros((n_pools, n_axes))
    weights, offsets, information = by_pool
    centre, spread = _add_up_x(x, table[-1], w, pools, weights, offsets, information)
    _add_up_y(
        sums,
        rows,
        counts,
        w,
        pools,
        strata,
        totals,
        table,
        scores,
        deviations,
        coordinates,
        projections,
    )
    _take_out_fit(scores, deviations, coordinates, projections, weights, information, mean, slope)
    products, overlaps = scores @ scores.T, projections @ projections.T
    return Fit(
        centre,
        mean,
        slope,
        scores,
        deviations,
        weights,
        offsets,
        information,
        spread,
        products,
        overlaps,
    )


def _scrambled(clusters: np.ndarray) -> np.ndarray:
    """The clusters numbered from 0, in the order of a hash.

    Dealt in the order of the corpus, every pool would be an even sample of its side. A chance
    imbalance between the sides, as in their dates, would then show in all pools alike.
    """
    keys = np.asarray(clusters).astype(np.uint64)
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        keys = (keys ^ (keys >> np.uint64(29))) * np.uint64(multiplier)
    return np.unique(keys, return_inverse=True)[1]


@kernel(allocates=False)
def _deal(
    x: np.ndarray,
    clusters: np.ndarray,
    pools: np.ndarray,
    by_cluster: np.ndarray,
    by_side: np.ndarray,
) -> int:
    """Fill in each row's pool, and return their number. The last two arrays start as zeros.

    A cluster's side is 1 or 2, or 3 if it spans both. Each side deals its clusters round its own
    pools in the order of their numbers, and counts them at the end of its row of ``by_side``.
    """
    sides, turns, n_pools = by_cluster[0], by_cluster[1], 0
    for i, cluster in enumerate(clusters):
        sides[cluster] |= 1 if x[i] > 0.5 else 2
    for cluster, side in enumerate(sides):
        turns[cluster] = by_side[side, -1] % (by_side.shape[1] - 1)
        by_side[side, -1] += 1
    for i, cluster in enumerate(clusters):
        if not by_side[sides[cluster], turns[cluster]]:
            n_pools += 1
            by_side[sides[cluster], turns[cluster]] = n_pools
        pools[i] = by_side[sides[cluster], turns[cluster]] - 1
    return n_pools


@kernel(fastmath=True, allocates=False)
def _orthogonalise(
    table: np.ndarray, w: np.ndarray, strata: np.ndarray, totals: np.ndarray, means: np.ndarray
) -> None:
    """Weighted Gram-Schmidt within strata. The covariates become orthonormal, and the last row x̃.

    A covariate that the earlier ones determine becomes zero. ``means`` is working space.
    """
    n = len(w)
    for j in range(len(table)):
        column, before = table[j], 0.0
        for stratum in range(len(means)):
            means[stratum] = 0
        for i in range(n):
            means[strata[i]] += w[i] * column[i] / totals[strata[i]]
            before += w[i] * column[i] * column[i]
        for i in range(n):
            column[i] -= means[strata[i]]
        for earlier in range(j):
            along = 0.0
            for i in range(n):
                along += w[i] * column[i] * table[earlier, i]
            for i in range(n):
                column[i] -= along * table[earlier, i]
        if j < len(table) - 1:
            square = 0.0
            for i in range(n):
                square += w[i] * column[i] * column[i]
            scale = 1 / np.sqrt(square) if square > _NOTHING_LEFT * before else 0.0
            for i in range(n):
                column[i] *= scale


@kernel(allocates=False)
def _add_up_x(
    x: np.ndarray,
    residual: np.ndarray,
    w: np.ndarray,
    pools: np.ndarray,
    weights: np.ndarray,
    offsets: np.ndarray,
    information: np.ndarray,
) -> tuple[float, float]:
    """Fill in the last three, and return the centre and the spread."""
    total = moment = spread = 0.0
    for i in range(len(x)):
        total, moment = total + w[i], moment + w[i] * x[i]
    for i, pool in enumerate(pools):
        offset = x[i] - moment / total
        weights[pool] += w[i]
        offsets[pool] += w[i] * offset
        information[pool] += w[i] * residual[i] * residual[i]
        spread += w[i] * offset * offset
    return moment / total, spread


@kernel(fastmath=True, allocates=False)
def _add_up_y(
    sums: np.ndarray,
    rows: np.ndarray,
    counts: np.ndarray,
    w: np.ndarray,
    pools: np.ndarray,
    strata: np.ndarray,
    totals: np.ndarray,
    table: np.ndarray,
    scores: np.ndarray,
    deviations: np.ndarray,
    coordinates: np.ndarray,
    projections: np.ndarray,
) -> None:
    """Each pool's sums of w x̃ y and w y, and y and its x̃ projected on the covariates."""
    p = len(table) - 1
    for i, pool in enumerate(pools):
        y, weight, residual = sums[rows[i]], w[i] / counts[i], table[p, i]
        _add(scores[pool], weight * residual, y)
        _add(deviations[pool], weight, y)
        for j in range(p + 1):
            axis = j if j < p else p + strata[i]
            basis = table[j, i] if j < p else 1 / np.sqrt(totals[strata[i]])
            _add(coordinates[axis], weight * basis, y)
            projections[pool, axis] += w[i] * basis * residual


@kernel(fastmath=True, allocates=False)
def _take_out_fit(
    scores: np.ndarray,
    deviations: np.ndarray,
    coordinates: np.ndarray,
    projections: np.ndarray,
    weights: np.ndarray,
    information: np.ndarray,
    mean: np.ndarray,
    slope: np.ndarray,
) -> None:
    """Turn the sums of y into those of its residuals, which are never formed one by one."""
    weight, total = 0.0, 1e-30
    for pool in range(len(scores)):
        weight, total = weight + weights[pool], total + information[pool]
    for pool in range(len(scores)):
        _add(mean, 1 / weight, deviations[pool])
    for pool in range(len(scores)):
        _add(deviations[pool], -weights[pool], mean)
        for axis in range(len(coordinates)):
            if projections[pool, axis]:
                _add(scores[pool], -projections[pool, axis], coordinates[axis])
        _add(slope, 1 / total, scores[pool])


@kernel(fastmath=True, allocates=False)
def _add(total: np.ndarray, scale: float, vector: np.ndarray) -> None:
    factor = np.float32(scale)
    for j in range(len(total)):
        total[j] += factor * vector[j]
