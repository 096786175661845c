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
        Small whole numbers. The strata are the values of one categorical covariate.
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
            np.arange(n) if clusters is None else np.unique(clusters, return_inverse=True)[1],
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


def fit(sample: Sample, rows: np.ndarray | None = None, correlation: float = CORRELATION) -> Fit:
    """The weighted least squares fit to these rows of a sample, or to all.

    A document with n of its cluster's m uses has the weight n / (1 + correlation (m - 1)).
    """
    sums, counts, x, clusters, strata, columns, fewest = sample
    if rows is None:
        rows = np.arange(len(counts))
    w, pools, n_clusters = _weigh_and_pool(rows, counts, x, clusters, correlation)
    x, strata = x[rows], strata[rows]
    table = np.empty((1 + np.count_nonzero(fewest <= n_clusters), len(rows)))
    table[:-1], table[-1] = columns[rows].T[fewest <= n_clusters], x
    _orthogonalise(table, w, strata)
    mean, scores, deviations, projections = _pool_sums(sums, counts, rows, w, pools, strata, table)
    centre = float(w @ x / w.sum())
    information = np.bincount(pools, w * table[-1] ** 2)
    return Fit(
        centre=centre,
        mean=mean,
        slope=scores.sum(0) / np.float32(max(information.sum(), 1e-30)),
        scores=scores,
        deviations=deviations,
        weights=np.bincount(pools, w),
        offsets=np.bincount(pools, w * (x - centre)),
        information=information,
        spread=float(w @ (x - centre) ** 2),
        products=scores @ scores.T,
        overlaps=projections @ projections.T,
    )


@kernel
def _weigh_and_pool(
    rows: np.ndarray, counts: np.ndarray, x: np.ndarray, clusters: np.ndarray, correlation: float
) -> tuple[np.ndarray, np.ndarray, int]:
    """Each row's weight and pool, and the number of clusters."""
    size = 0
    for row in rows:
        size = max(size, clusters[row] + 1)
    uses, sides, pool_of = np.zeros(size), np.zeros(size, np.int64), np.full(size, -1)
    first = x[rows[0]] > 0.5
    for row in rows:
        uses[clusters[row]] += counts[row]
        sides[clusters[row]] |= 1 if (x[row] > 0.5) == first else 2
    dealt, numbers = np.zeros(4, np.int64), np.full((4, MOST_POOLS), -1)
    w, pools, n_pools, n_clusters = np.empty(len(rows)), np.empty(len(rows), np.int64), 0, 0
    for i, row in enumerate(rows):
        cluster = clusters[row]
        if pool_of[cluster] < 0:
            side, turn = sides[cluster], dealt[sides[cluster]] % MOST_POOLS
            if numbers[side, turn] < 0:
                numbers[side, turn] = n_pools
                n_pools += 1
            pool_of[cluster] = numbers[side, turn]
            dealt[side] += 1
            n_clusters += 1
        w[i], pools[i] = counts[row] / (1 + correlation * (uses[cluster] - 1)), pool_of[cluster]
    return w, pools, n_clusters


@kernel(fastmath=True)
def _orthogonalise(table: np.ndarray, w: np.ndarray, strata: np.ndarray) -> None:
    """Weighted Gram-Schmidt within strata. The covariates become orthonormal, and the last row x̃.

    A covariate that the earlier ones determine becomes zero.
    """
    n, n_strata = len(w), 0
    for i in range(n):
        n_strata = max(n_strata, strata[i] + 1)
    totals = np.zeros(n_strata)
    for i in range(n):
        totals[strata[i]] += w[i]
    for j in range(len(table)):
        column, means, before = table[j], np.zeros(n_strata), 0.0
        for i in range(n):
            means[strata[i]] += w[i] * column[i] / totals[strata[i]]
            before += w[i] * column[i] ** 2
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
                square += w[i] * column[i] ** 2
            scale = 1 / np.sqrt(square) if square > _NOTHING_LEFT * before else 0.0
            for i in range(n):
                column[i] *= scale


@kernel(fastmath=True)
def _pool_sums(
    sums: np.ndarray,
    counts: np.ndarray,
    rows: np.ndarray,
    w: np.ndarray,
    pools: np.ndarray,
    strata: np.ndarray,
    table: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The mean, and each pool's score, deviation and projection of x̃ on the covariates' basis.

    The residuals ỹ are never formed: a score is Σ w x̃ y, less its projection times y's coordinates.
    """
    p, k, n_pools, n_strata, total = len(table) - 1, sums.shape[1], 0, 0, 0.0
    for i in range(len(rows)):
        n_pools, n_strata = max(n_pools, pools[i] + 1), max(n_strata, strata[i] + 1)
        total += w[i]
    totals, shares = np.zeros(n_strata), np.zeros(n_pools)
    for i in range(len(rows)):
        totals[strata[i]] += w[i]
        shares[pools[i]] += w[i]
    scores, deviations = np.zeros((n_pools, k), np.float32), np.zeros((n_pools, k), np.float32)
    coordinates = np.zeros((p + n_strata, k), np.float32)
    projections, mean = np.zeros((n_pools, p + n_strata)), np.zeros(k, np.float32)
    for i, row in enumerate(rows):
        y, weight, pool, residual = sums[row], w[i] / counts[row], pools[i], table[p, i]
        _add(scores[pool], weight * residual, y)
        _add(deviations[pool], weight, y)
        for j in range(p + 1):
            axis = j if j < p else p + strata[i]
            basis = table[j, i] if j < p else 1 / np.sqrt(totals[strata[i]])
            _add(coordinates[axis], weight * basis, y)
            projections[pool, axis] += w[i] * basis * residual
    for pool in range(n_pools):
        _add(mean, 1 / total, deviations[pool])
    for pool in range(n_pools):
        _add(deviations[pool], -shares[pool], mean)
        for axis in range(p + n_strata):
            if projections[pool, axis]:
                _add(scores[pool], -projections[pool, axis], coordinates[axis])
    return mean, scores, deviations, projections


@kernel(fastmath=True, allocates=False, inline="always")
def _add(total: np.ndarray, scale: float, vector: np.ndarray) -> None:
    factor = np.float32(scale)
    for j in range(len(total)):
        total[j] += factor * vector[j]
