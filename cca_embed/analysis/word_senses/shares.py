"""The shares of a word's kinds of use: intervals, and a test of whether groups differ in them."""

import numpy as np

from cca_embed.analysis.cluster_test import LIKENESS, Regression, covariate_columns
from cca_embed.analysis.designs.clusters import FEWEST_CLUSTERS, clusters_by_group
from cca_embed.analysis.designs.design import Design

MOST_CONTRASTS = 40  # more groups than this are tested in runs of neighbours


def share_intervals(
    counts: np.ndarray, groups: np.ndarray, clusters: np.ndarray, n_groups: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each group's counts of the kinds, and 95% limits for their shares.

    It is Wilson's interval, with the number of independent uses that would be as precise as these
    (Korn and Graubard 1998). That number is the smaller of two: what the group's own clusters
    show, and what follows from the correlation within clusters in all the groups. The second
    serves where a group has few clusters, or where they all agree.

    Parameters
    ----------
    counts : array of shape (n, k)
        Each document's uses of each kind.
    groups, clusters : int arrays of shape (n,)
    n_groups : int

    Returns
    -------
    totals, low, high : arrays of shape (n_groups, k)
        The limits are NaN for a group without uses.
    """
    from scipy.special import stdtrit

    cells, rows = np.unique(clusters * n_groups + groups, return_inverse=True)
    counts, groups = add_rows(counts, rows, len(cells)), cells % n_groups
    sizes, totals = counts.sum(1, keepdims=True), add_rows(counts, groups, n_groups)
    n = totals.sum(1, keepdims=True)
    with np.errstate(invalid="ignore", divide="ignore"):
        shares = totals / n
        spread = shares * (1 - shares)
        typical = add_rows(sizes**2, groups, n_groups) / n  # the size of a use's cluster
        squares = add_rows((counts - sizes * shares[groups]) ** 2, groups, n_groups)
        freedom = np.maximum(n[:, 0] / typical[:, 0] - 1, 0)[:, None]
        own = np.nan_to_num(squares / (spread * (n - typical)), posinf=0)
        inflation = np.maximum(own, 1 + _correlation(counts, groups) * (typical - 1))
        t = stdtrit(np.nansum(freedom).clip(min=1), 0.975)
        extra = t**2 * np.minimum(inflation, n) / n
        margin = np.sqrt(extra * spread + extra**2 / 4)
        low, high = ((shares + extra / 2 + sign * margin) / (1 + extra) for sign in (-1, 1))
    return totals, np.clip(low, 0, shares), np.clip(high, shares, 1)


def _correlation(counts: np.ndarray, groups: np.ndarray) -> float:
    """How much likelier two uses are to be of one kind if they share a cluster, from 0 to 1.

    It sets pairs within a cluster against pairs from different clusters of the same group.
    """
    totals, sizes = add_rows(counts, groups, groups.max() + 1)[groups], counts.sum(1)
    others = totals.sum(1) - sizes
    usable = (sizes > 1) & (others > 0)
    counts, totals, sizes, others = (a[usable] for a in (counts, totals, sizes, others))
    within = (counts * (sizes[:, None] - counts)).sum(1) / (sizes * (sizes - 1))
    between = 1 - (counts * (totals - counts)).sum(1) / (sizes * others)
    weights = (sizes - 1) / (1 + LIKENESS * (sizes - 1))
    # One made-up pair that always agrees keeps the interval wide when nothing else is known.
    return float(np.clip(1 - weights @ within / (weights @ between + 1), 0, 1))


def shares_p_value(
    design: Design, documents: np.ndarray, counts: np.ndarray, rng: np.random.Generator
) -> float | None:
    """Test whether all groups have the same shares, at equal covariates.

    It gives ``None`` unless enough clusters use the word, in all and outside the largest group.
    """
    present, groups = np.unique(design.codes[documents], return_inverse=True)
    clusters = design.clusters[documents]
    largest = clusters_by_group(clusters, groups, len(present)).argmax()
    outside = len(np.unique(clusters[groups != largest]))
    if outside < FEWEST_CLUSTERS or len(np.unique(clusters)) < 2 * FEWEST_CLUSTERS:
        return None
    if (covariates := covariate_columns(design, documents)) is None:
        return None
    regression = Regression.of(counts, counts.sum(1), clusters, covariates)
    runs = groups * min(len(present), MOST_CONTRASTS) // len(present)
    contrasts = regression.directions(runs[:, None] == np.arange(1, runs.max() + 1))
    return regression.p_value(contrasts, np.sum, groups, rng) if contrasts.size else None


def add_rows(table: np.ndarray, bins: np.ndarray, n: int) -> np.ndarray:
    """Add each row of a table to one of n bins."""
    return np.column_stack([np.bincount(bins, column, n) for column in table.T])
