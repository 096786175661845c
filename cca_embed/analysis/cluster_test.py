"""A permutation test for a regression of documents' vectors, in which documents come in clusters.

The part of the residuals that lies between clusters is permuted, and the part within them has its
sign flipped. Flips alone would take every residual to be symmetric, and those of a rare kind of
use are far from it: a few documents that all lack it would look like a finding.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cca_embed.analysis.designs.design import Design

LIKENESS = 0.1  # the assumed correlation of two uses in one cluster; it only sets the weights
MOST_POOLS = 200  # more clusters than this are pooled with their neighbours
MOST_STRATA = 200
PERMUTATIONS = 999
_BATCH, _ENOUGH = 111, 30  # drawing stops once this many permutations have reached the statistic


@dataclass(frozen=True)
class Regression:
    """The documents that use a word, with each row multiplied by the root of its weight.

    Attributes
    ----------
    roots : array of shape (n,)
    residuals : array of shape (n, k)
        The documents' mean vectors, less what ``basis`` explains.
    basis : array of shape (n, p)
        Orthonormal columns that span the intercept and the covariates.
    clusters : int array of shape (n,)
        Numbered from 0, without gaps.
    """

    roots: np.ndarray
    residuals: np.ndarray
    basis: np.ndarray
    clusters: np.ndarray

    @classmethod
    def of(
        cls, sums: np.ndarray, counts: np.ndarray, clusters: np.ndarray, covariates: np.ndarray
    ) -> "Regression":
        """From each document's sum of vectors, their number, its cluster and its covariates."""
        clusters = np.unique(clusters, return_inverse=True)[1]
        roots = np.sqrt(counts / (1 + LIKENESS * (np.bincount(clusters, counts)[clusters] - 1)))
        means = (sums * (roots / counts)[:, None]).astype(np.float32)
        empty = cls(roots, means, np.empty((len(roots), 0), np.float32), clusters)
        return empty.holding(np.column_stack([np.ones(len(roots)), covariates]))

    def holding(self, columns: np.ndarray) -> "Regression":
        """The same regression with these columns as further covariates."""
        added = self.directions(columns)
        residuals = self.residuals - added @ (added.T @ self.residuals)
        return Regression(self.roots, residuals, np.hstack([self.basis, added]), self.clusters)

    def unexplained(self, columns: np.ndarray) -> np.ndarray:
        """What the covariates leave of each column, at unit length. Zero if they leave nothing."""
        weighted = columns * self.roots[:, None]
        left = weighted - self.basis @ (self.basis.T @ weighted)
        lengths = np.linalg.norm(left, axis=0)
        usable = lengths > 1e-4 * np.linalg.norm(weighted, axis=0)
        return left / np.where(usable, lengths, np.inf)

    def directions(self, columns: np.ndarray) -> np.ndarray:
        """An orthonormal basis for what the covariates leave of these columns."""
        left = self.unexplained(columns)
        squares, axes = np.linalg.eigh(left.T @ left)
        kept = squares > 1e-6
        return (left @ (axes[:, kept] / np.sqrt(squares[kept]))).astype(np.float32)

    def p_value(
        self,
        columns: np.ndarray,
        combine: Callable[..., np.ndarray],
        order: np.ndarray,
        rng: np.random.Generator,
    ) -> float:
        """Test whether some columns explain the residuals.

        A column's statistic is the sum of squares that it explains, less each cluster's product
        with itself. Every permutation combines the columns' statistics anew, so with ``np.max``
        the p-value allows for the search.

        Parameters
        ----------
        columns : array of shape (n, m)
            From :meth:`unexplained` or :meth:`directions`.
        combine : {np.max, np.sum}
        order : array of shape (n,)
            The documents' dates or groups, by which neighbouring clusters are found.
        rng : Generator
        """
        loads, between, within = self._by_pool(columns.astype(np.float32), order)
        n, m, k = within.shape
        own, own_within = (between**2).sum(1), (within**2).sum((0, 2))

        def statistics(permutations: np.ndarray, signs: np.ndarray) -> np.ndarray:
            dealt = loads[permutations].transpose(0, 2, 1).reshape(-1, n)
            totals = (dealt @ between).reshape(-1, m * k) + signs @ within.reshape(n, -1)
            explained = (totals.reshape(-1, m, k) ** 2).sum(2) - (dealt**2 @ own).reshape(-1, m)
            return combine(explained - own_within, axis=1)

        observed = statistics(np.arange(n)[None], np.ones((1, n), np.float32))[0]
        threshold, drawn, reached = observed - 1e-4 * abs(observed) - 1e-6, 0, 0  # ties count
        while drawn < PERMUTATIONS and reached < _ENOUGH:
            permutations = rng.permuted(np.tile(np.arange(n), (_BATCH, 1)), axis=1)
            signs = rng.choice(np.array([-1, 1], np.float32), (_BATCH, n))
            reached += int((statistics(permutations, signs) >= threshold).sum())
            drawn += _BATCH
        return (reached + 1) / (drawn + 1)

    def _by_pool(self, columns: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, ...]:
        """For each pool of clusters: the columns' mean, the residuals' mean, and the products of
        the two within the pool. The means are multiplied by the root of the pool's weight.
        """
        places = np.bincount(self.clusters, order) / np.bincount(self.clusters)
        ranks = places.argsort(kind="stable").argsort()
        pools = (ranks * min(len(ranks), MOST_POOLS) // len(ranks))[self.clusters]
        table = np.hstack([self.residuals, self.basis])
        parts = []
        for rows in np.split(pools.argsort(kind="stable"), np.bincount(pools).cumsum()[:-1]):
            along = (self.roots[rows] / np.linalg.norm(self.roots[rows])).astype(np.float32)
            load, mean = along @ columns[rows], along @ table[rows]
            parts.append((load, mean, columns[rows].T @ table[rows] - np.outer(load, mean)))
        loads, between, within = map(np.array, zip(*parts, strict=True))

        # Residuals have no noise along the basis, so a permuted column would explain too little.
        # The basis, scaled to the noise, puts it back, and adds nothing to the observed sums.
        k = self.residuals.shape[1]
        freedom = max(len(between) - (between[:, k:] ** 2).sum(), 1)
        noise = np.sqrt((between[:, :k] ** 2).sum() / freedom)
        between[:, k:] *= noise
        within[:, :, k:] *= noise
        spread = _spread(between[:, :k], np.bincount(pools, self.roots**2))
        return loads * spread, between / spread, within


def _spread(means: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each pool's typical scale, from a line that relates its squared products to its weight.

    If uses are more alike than ``LIKENESS`` assumes, heavy pools have larger products with the
    others than light ones have, and must be scaled before they swap.
    """
    products = (means @ means.T) ** 2
    squares = products.sum(1) - np.diag(products)
    squares, centred = squares / max(squares.mean(), 1e-30), weights - weights.mean()
    slope = np.clip(centred @ squares / (centred @ centred + 1e-9), 0, 1 / weights.mean())
    return np.sqrt(1 + slope * centred).astype(np.float32)[:, None]


def covariate_columns(design: Design, documents: np.ndarray) -> np.ndarray | None:
    """The design's covariates for some documents, or ``None`` if they have too many values."""
    strata, codes = np.unique(design.covariates.strata[documents], return_inverse=True)
    if len(strata) > MOST_STRATA:
        return None
    affordable = design.covariates.fewest <= len(np.unique(design.clusters[documents]))
    dummies = codes[:, None] == np.arange(1, len(strata))
    return np.hstack([design.covariates.matrix(documents)[:, affordable], dummies])
