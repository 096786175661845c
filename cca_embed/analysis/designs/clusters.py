"""Which documents are not independent: copies, and those that share a speaker or the like."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cca_embed.reading.column import Column
from cca_embed.text.repeats import document_hashes
from cca_embed.text.tokens import Tokens

FEWEST_CLUSTERS = 3  # on each side of a test
SHORTEST_COPY = 8  # tokens; two people may well give the same shorter answer
AMPLE_CLUSTERS = 5  # in the typical group
FEWEST_PAIRS = 30
_MOSTLY_LONG = 2 / 3
_NESTED = 0.5  # the share of the groups' variation that a field must explain to lie within them
_IDENTIFIER = re.compile(r"(\b|_)id$|^id(\b|_)|[a-z]I[Dd]$|^(user|author|speaker|doc)id$")


class Clustering(NamedTuple):
    """The field whose values count as one, and a field that had too few values to serve."""

    column: Column | None
    passed_over: Column | None = None


def find_copies(tokens: Tokens, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Mark the long documents that repeat an earlier one of their group, and cluster short ones.

    Among survey answers and the like, which are mostly short, equal ones are independent. Among
    longer documents they all count, but may be copies too, so each set of them is one cluster.
    """
    hashes, long = document_hashes(tokens), tokens.document_lengths >= SHORTEST_COPY
    copies, clusters = long & (groups >= 0), np.arange(len(hashes))
    copies[np.unique(hashes + groups.astype(np.uint64), return_index=True)[1]] = False
    if long[groups >= 0].mean() >= _MOSTLY_LONG:
        _, firsts, which = np.unique(hashes, return_index=True, return_inverse=True)
        clusters = np.where(long, clusters, firsts[which])
    return copies, clusters


def choose_clustering(
    columns: Sequence[Column], groups: np.ndarray, scores: np.ndarray | None, periods: bool
) -> Clustering:
    """Choose the field, if any, by which documents resemble each other.

    The first choice is a field whose values each lie mostly in one group, as a speaker lies in one
    party. Of several it takes the coarsest that leaves the typical group five values. Groups that
    are not periods make do with three, since a weak test is better than a wrong one. Failing that,
    a field of many values that crosses the groups pairs them.
    """
    nested, crossing, several = [], [], groups.max() > 0
    for column in columns:
        present = (groups >= 0) & (column.codes >= 0)
        values, codes = np.unique(column.codes[present], return_inverse=True)[1], groups[present]
        sizes = np.bincount(values)
        if column.is_time or not 2 <= len(sizes) <= 0.9 * len(values):
            continue
        typical = _values_in_typical_group(values, codes)
        if (
            several
            and _explained(values, codes, None if scores is None else scores[present]) >= _NESTED
        ):
            nested.append((len(sizes), typical, column))
        elif (
            len(sizes) >= FEWEST_PAIRS
            and typical >= AMPLE_CLUSTERS
            and sizes.max() <= len(values) / 2
            and _names_things(column, values)
        ):
            crossing.append((len(sizes), typical, column))
    nested.sort(key=lambda candidate: candidate[0])
    crossing.sort(key=lambda candidate: candidate[0])

    ample = [column for _, typical, column in nested if typical >= AMPLE_CLUSTERS]
    scant = [
        column
        for _, typical, column in nested
        if FEWEST_CLUSTERS <= typical < AMPLE_CLUSTERS
        and not periods
        and column.name != "file"  # a few files are more often parts of an export than authors
    ]
    chosen = next(iter([*ample, *scant, *(column for *_, column in crossing)]), None)
    n_groups = len(np.unique(groups[groups >= 0]))
    too_few = [c for n, typical, c in nested if n > n_groups and typical < AMPLE_CLUSTERS]
    return Clustering(chosen, next((c for c in reversed(too_few) if c is not chosen), None))


def cluster_codes(column: Column | None, own: np.ndarray) -> np.ndarray:
    """Each document's cluster, numbered from 0. One without a value keeps its ``own``."""
    if column is not None:
        own = np.where(column.codes < 0, len(column.values) + own, column.codes)
    return np.unique(own, return_inverse=True)[1]


def clusters_by_group(clusters: np.ndarray, groups: np.ndarray, n_groups: int) -> np.ndarray:
    """The number of clusters that have documents in each group."""
    cells = np.unique((clusters.astype(np.int64) * n_groups + groups)[groups >= 0])
    return np.bincount(cells % n_groups, minlength=n_groups)


def _values_in_typical_group(values: np.ndarray, groups: np.ndarray) -> float:
    """The median is taken over documents, so that a few tiny groups do not decide it."""
    return float(np.median(clusters_by_group(values, groups, groups.max() + 1)[groups]))


def _explained(values: np.ndarray, groups: np.ndarray, scores: np.ndarray | None) -> float:
    """The adjusted R² of the groups, or of a trend's scores, on the values. Chance gives 0."""
    n, sizes = len(values), np.bincount(values)
    if scores is None:
        width = groups.max() + 1
        cells, counts = np.unique(values * width + groups, return_counts=True)
        within = n - (counts**2 / sizes[cells // width]).sum()
        total = n - (np.bincount(groups) ** 2).sum() / n
    else:
        within = ((scores - (np.bincount(values, scores) / sizes)[values]) ** 2).sum()
        total = n * scores.var()
    return float(1 - within / (n - len(sizes)) * (n - 1) / total) if total > 0 else 0.0


def _names_things(column: Column, values: np.ndarray) -> bool:
    """Whether a field is no measure, such as an age. Numbers that name things come in runs."""
    if column.kind != "number" or _IDENTIFIER.search(column.name):
        return True
    return bool(np.count_nonzero(np.diff(values)) < 1.1 * values.max())
