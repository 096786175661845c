"""What is held equal when groups are compared: categories, numbers and dates."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cca_embed.reading.column import Column
from cca_embed.runtime.errors import InputError

MOST_DUMMIES = 200
# A number enters as a line, and then with knots at its median, quartiles, eighths and sixteenths.
# Each step is taken only for a word that occurs in this many clusters.
KNOT_CLUSTERS = (10, 24, 60, 400)
_UNEVEN = 0.01  # the p-value below which groups are taken to be spread differently over time
_SHARED_TIME = 0.1  # the share of a period's documents that may lie within another period
_PERSONAL_DATE = re.compile(r"birth|born|dob\b|death|died", re.IGNORECASE)


@dataclass(frozen=True)
class Covariates:
    """Fields as the columns of a regression.

    The category with the most values gives the ``strata``, whose means are cheap to take out.
    Other categories become dummies, and numbers and dates become linear splines.

    Attributes
    ----------
    columns : sequence of Column
    used : bool array
        The documents that are compared, which set the knots.
    """

    columns: Sequence[Column]
    used: np.ndarray

    @property
    def names(self) -> list[str]:
        """The fields' names."""
        return [column.name for column in self.columns]

    @cached_property
    def strata(self) -> np.ndarray:
        """Each document's stratum. Without a category, all are in one."""
        largest = self._largest_category
        return np.zeros(len(self.used), np.int64) if largest is None else largest.codes.astype(int)

    @cached_property
    def fewest(self) -> np.ndarray:
        """For each column of :meth:`matrix`, the clusters that it takes to estimate it."""
        return np.concatenate([np.zeros(0, int), *(fewest for *_, fewest in self._tables)])

    def matrix(self, documents: np.ndarray) -> np.ndarray:
        """A row for each of these documents, without an intercept or the strata."""
        rows = (table[codes[documents]] for codes, table, _ in self._tables)
        return np.hstack([np.empty((len(documents), 0)), *rows])

    def unexplained(self, x: np.ndarray) -> float:
        """The share of the variance of ``x`` that is left once the covariates are taken out."""
        documents = np.flatnonzero(self.used)[:: 1 + self.used.sum() // 20_000]
        strata = np.unique(self.strata[documents], return_inverse=True)[1]
        table = np.column_stack([x[documents], self.matrix(documents)])
        for column in table.T:
            column -= (np.bincount(strata, column) / np.bincount(strata))[strata]
        fitted = table[:, 1:] @ np.linalg.lstsq(table[:, 1:], table[:, 0], rcond=None)[0]
        return float((table[:, 0] - fitted).var() / x[documents].var())

    @cached_property
    def _largest_category(self) -> Column | None:
        categories = [column for column in self.columns if not is_measure(column)]
        return max(categories, key=lambda column: len(column.values), default=None)

    @cached_property
    def _tables(self) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For each field: the documents' codes, a row for each code, and each column's need."""
        tables = []
        for column in self.columns:
            if is_measure(column):
                tables.append((column.codes, *_spline(column, self.used)))
            elif column is not self._largest_category:
                if (n := len(column.values)) > MOST_DUMMIES:
                    raise InputError(
                        f"{column.name!r} has {n:,} values. Only one field of `adjust` may have "
                        f"more than {MOST_DUMMIES}. Leave it out, or name it as `together`."
                    )
                tables.append((column.codes, np.eye(n)[:, 1:], np.zeros(n - 1, int)))
        return tables


def is_measure(column: Column) -> bool:
    """Whether a field's values lie on a scale."""
    return column.kind in ("number", "date")


def find_date(columns: Sequence[Column]) -> Column | None:
    """The field that dates the documents: one named for that, or else the first of the dates."""
    dates = [c for c in columns if c.is_time and not _PERSONAL_DATE.search(c.name)]
    return min(dates, key=lambda c: {"date": 0, "year": 1}.get(c.name.lower(), 2), default=None)


def overlaps(column: Column, groups: np.ndarray, n_groups: int) -> np.ndarray:
    """For each two groups, whether they share a category, or a stretch of a scale."""
    if is_measure(column):
        first, last = _ranges(column.numbers, groups, n_groups)
        return (first[:, None] <= last) & (first <= last[:, None])
    from scipy.sparse import csr_array

    used = (groups >= 0) & (column.codes >= 0)
    shape = n_groups, len(column.values)
    table = csr_array((np.ones(used.sum()), (groups[used], column.codes[used])), shape)
    return (table @ table.T).toarray() > 0


def are_periods(dates: np.ndarray, groups: np.ndarray, n_groups: int) -> bool:
    """Whether the groups follow each other in time, apart from a few documents."""
    used = (groups >= 0) & np.isfinite(dates)
    first, last = (np.sort(ends) for ends in _ranges(dates, groups, n_groups))
    last = last[np.isfinite(last)]
    covering = np.searchsorted(first, dates[used], "right") - np.searchsorted(last, dates[used])
    sizes = np.bincount(groups[used])
    shares = np.bincount(groups[used], covering > 1)[sizes > 0] / sizes[sizes > 0]
    return len(shares) > 1 and bool(shares.mean() < _SHARED_TIME)


def are_uneven(dates: np.ndarray, groups: np.ndarray) -> bool:
    """Whether the groups' shares of the halves or the eighths of the dates differ beyond chance."""
    from scipy.special import chdtrc

    used = (groups >= 0) & np.isfinite(dates)
    dates, rows = dates[used], np.unique(groups[used], return_inverse=True)[1]
    for parts in (2, 8):
        # A run of equal dates goes where its middle falls.
        _, codes, sizes = np.unique(dates, return_inverse=True, return_counts=True)
        part = ((sizes.cumsum() - sizes / 2) * parts // len(dates))[codes]
        part = np.unique(part, return_inverse=True)[1]
        table = np.zeros((rows.max() + 1, part.max() + 1))
        np.add.at(table, (rows, part), 1)
        expected = np.outer(table.sum(1), table.sum(0)) / len(dates)
        freedom = (table.shape[0] - 1) * (table.shape[1] - 1)
        if freedom and chdtrc(freedom, ((table - expected) ** 2 / expected).sum()) < _UNEVEN:
            return True
    return False


def _ranges(numbers: np.ndarray, groups: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
    used = (groups >= 0) & np.isfinite(numbers)
    first, last = np.full(n, np.inf), np.full(n, -np.inf)
    np.minimum.at(first, groups[used], numbers[used])
    np.maximum.at(last, groups[used], numbers[used])
    return first, last


def _spline(column: Column, used: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A row for each value, with the coarsest knots first, and the clusters that each needs."""
    numbers, known = column.numbers[used], column.codes >= 0
    values = np.zeros(len(column.values))
    values[column.codes[known]] = column.numbers[known]
    needs = {float(numbers.min()): 0}
    for level, clusters in enumerate(KNOT_CLUSTERS, 1):
        for knot in np.quantile(numbers, np.arange(1, 2**level) / 2**level, method="lower"):
            if knot < numbers.max():
                needs.setdefault(float(knot), clusters)
    hinges = np.maximum(values[:, None] - np.array([*needs]), 0)
    return hinges / np.ptp(numbers), np.array([*needs.values()])
