"""A test of whether groups differ, by training again on groups that were dealt at random.

A small group's vectors are noisier, which pulls its figures towards zero, and a group may differ
only in its dates. Shuffled groups keep their sizes and covariates, so they show both effects too.
"""

from collections.abc import Iterator

import numpy as np

from cca_embed.analysis.designs.covariates import is_measure
from cca_embed.analysis.designs.design import Design

SMALLEST_BLOCK = 3  # clusters that swap their groups


class Shuffler:
    """Deals the groups of a design anew, among clusters that have similar covariates.

    A cluster with documents in several groups has a part for each. If that is the rule, and
    nothing else is held equal, parts swap only within their cluster.
    """

    def __init__(self, design: Design, groups: list[int]) -> None:
        self._used, n = np.isin(design.codes, groups), len(design.labels)
        cells = (design.clusters * n + design.codes)[self._used]
        cells, self._parts = np.unique(cells, return_inverse=True)
        self._groups, self._blocks = cells % n, cells // n * design.paired
        if columns := design.covariates.columns:
            values = ((c.numbers if is_measure(c) else c.codes)[self._used] for c in columns)
            sums = np.column_stack([np.bincount(self._parts, v) for v in values])
            table = sums / np.bincount(self._parts)[:, None]
            table /= np.maximum(table.std(0), 1e-12)
            for number, rows in enumerate(_similar_rows(table, np.arange(len(table)))):
                self._blocks[rows] = number

    def deal(self, rng: np.random.Generator) -> np.ndarray:
        """Each document's group in one shuffle, or -1 if it takes no part."""
        groups, codes = self._groups.copy(), np.full(len(self._used), -1)
        shuffled = np.lexsort([rng.random(len(groups)), self._blocks])
        groups[np.argsort(self._blocks, kind="stable")] = self._groups[shuffled]
        codes[self._used] = groups[self._parts]
        return codes


def _similar_rows(table: np.ndarray, rows: np.ndarray) -> Iterator[np.ndarray]:
    """Halve the rows again and again along the column that varies most. Ties stay together."""
    for column in table[rows].T[np.argsort(-table[rows].std(0), kind="stable")]:
        middle = np.median(column)
        lower = min(column < middle, column <= middle, key=lambda side: abs(side.mean() - 0.5))
        if SMALLEST_BLOCK <= lower.sum() <= len(rows) - SMALLEST_BLOCK:
            yield from _similar_rows(table, rows[lower])
            yield from _similar_rows(table, rows[~lower])
            return
    yield rows


def shuffle_p_values(observed: np.ndarray, shuffled: np.ndarray) -> np.ndarray:
    """Two-sided p-values from Student's t, since the shuffles are too few to be counted.

    ``shuffled`` has a row for each shuffle, with NaN where it gave no value.
    """
    from scipy.special import stdtr

    draws = np.ma.masked_invalid(shuffled)
    n, spread = draws.count(0), draws.std(0, ddof=1)
    t = (observed - draws.mean(0)) / (spread * np.ma.sqrt(1 + 1 / np.ma.masked_equal(n, 0)))
    return 2 * stdtr(n - 1, -np.abs(t.filled(np.nan)))
