"""The date at which a word's use changed most, if it did not merely drift."""

from typing import NamedTuple

import numpy as np

from cca_embed.analysis.cluster_test import MOST_STRATA, Regression, covariate_columns
from cca_embed.analysis.designs.design import Design
from cca_embed.analysis.terms import Term
from cca_embed.analysis.word_index import WordIndex
from cca_embed.embeddings.cosine import unit
from cca_embed.reading.column import Column
from cca_embed.runtime.printable import printable
from cca_embed.text.groups import Label

LEVEL = 0.05
FEWEST_CLUSTERS = 8
FEWEST_ON_A_SIDE, SMALLEST_SIDE = 3, 0.05  # clusters, and the share of the weight
MOST_TESTED = 24  # dates; the estimate and its interval look at all
# Twice the log-likelihood that the true date loses to the best one in 95% of samples (Hansen 2000).
CRITICAL = 7.35
# A step must explain this part of what a line does. In a steady drift it explains three quarters.
RIVAL_FIT = 0.9


class Change(NamedTuple):
    """When a word's use changed most.

    Attributes
    ----------
    date : number, str or None
        The first date of the new use, as its field gives it.
    low, high : number, str or None
        The 95% interval.
    p : float or None
        Tests a step at any date against a steady drift or no change.
    reason : str or None
        Why there is no date.
    """

    date: Label | None = None
    low: Label | None = None
    high: Label | None = None
    p: float | None = None
    reason: str | None = None

    def describe(self) -> str:
        """The finding as a sentence."""
        p = "" if self.p is None else f"p = {self.p:.3f}"
        if self.reason is not None:
            return f"No date of change: {self.reason}{p and f' ({p})'}."
        interval = f"95% interval {self.low} to {self.high}"
        return printable(f"It changed most at {self.date} ({interval}; {p}).")


def timeline(design: Design) -> Column | None:
    """The field that puts the documents in order, or ``None`` if the groups have no order."""
    if design.field is None or not design.ordered:
        return None
    return design.date if design.periods and design.date else design.tokens.column(design.field)


def date_term(design: Design, index: WordIndex, term: Term, seed: int) -> Change | None:
    """Date the change in a term's occurrence vectors. See :func:`date_change`."""
    if timeline(design) is None:
        return None
    places = index.places(term)
    documents, bins = np.unique(design.documents_at(places), return_inverse=True)
    return date_change(design, documents, *index.sums(term, places, bins, len(documents)), seed)


def date_change(
    design: Design, documents: np.ndarray, sums: np.ndarray, counts: np.ndarray, seed: int
) -> Change | None:
    """Date a change by the documents' own dates, or give ``None`` if the groups have no order.

    Parameters
    ----------
    design : Design
    documents : int array of shape (n,)
        The distinct documents that use the word.
    sums, counts : arrays of shapes (n, k) and (n,)
        The sum of each one's occurrence vectors, and their number.
    seed : int
    """
    if (column := timeline(design)) is None:
        return None
    times = column.numbers[documents]
    kept = (design.codes[documents] >= 0) & np.isfinite(times) & (counts > 0)
    documents = documents[kept]
    if len(np.unique(design.clusters[documents])) < FEWEST_CLUSTERS:
        return Change(reason=f"it takes {FEWEST_CLUSTERS} {design.units} that use the word")
    if (covariates := covariate_columns(design, documents)) is None:
        return Change(reason=f"a field that is held equal has over {MOST_STRATA} values")
    regression = Regression.of(sums[kept], counts[kept], design.clusters[documents], covariates)
    found = find_step(regression, times[kept], np.random.default_rng(seed), design.paired)
    values = dict(zip(times[kept].tolist(), column.codes[documents].tolist(), strict=True))
    if found.reason is None:
        date, low, high = (column.values[values[time]] for time in found[:3])
        return Change(date, low, high, found.p)
    return found


def find_step(
    regression: Regression, times: np.ndarray, rng: np.random.Generator, paired: bool = False
) -> Change:
    """Test for a step, and locate it among ``times``.

    A date needs both a step that a line does not explain, and one that fits about as well.
    The second condition keeps a drift that merely speeds up from getting a date.
    """
    dates, codes = np.unique(times, return_inverse=True)
    cuts = _candidates(regression, codes)
    if len(dates) < 3 or not len(cuts):
        return Change(reason="the uses have too few different dates to tell a step from a drift")
    line = (times - times.mean())[:, None]
    drifting = regression.holding(line)
    tested = cuts[np.unique(np.linspace(0, len(cuts) - 1, MOST_TESTED).round().astype(int))]
    p = drifting.p_value(drifting.unexplained(codes[:, None] >= tested), np.max, codes, rng)
    if p > LEVEL:
        return Change(p=p, reason="the uses fit a steady drift or no change")
    steps = _steps(regression, regression.residuals, codes)
    fits = (steps**2).sum(1)
    line_fit = ((regression.unexplained(line).T @ regression.residuals) ** 2).sum()
    if fits[cuts].max() < RIVAL_FIT * line_fit:
        return Change(p=p, reason="the change is gradual, and a line fits it better than a step")

    # Along the direction of the change there is far less noise, so that locates it best.
    rough = cuts[fits[cuts].argmax()]
    step = regression.unexplained((codes >= rough)[:, None])
    along = _along_change(regression, step[:, 0])
    sharp = _steps(regression, along[:, None], codes)[:, 0] ** 2
    best = cuts[sharp[cuts].argmax()]
    margin = CRITICAL * _noise(regression, along, codes >= best, paired)
    # A change in another direction is a rival if it falls short by no more than chance allows. The
    # variance of that shortfall grows with the squared distance between the two fits.
    apart = fits + fits[rough] - 2 * _steps(regression, step, codes)[:, 0] * (steps @ steps[rough])
    rivals = fits[rough] - fits <= np.sqrt(margin * np.maximum(apart, 0))
    plausible = 1 + np.flatnonzero((rivals | (sharp >= sharp[best] - margin))[1:])
    # The change may have come at any time after the last date of the old use.
    date, low, high = dates[[best, plausible[0] - 1, plausible[-1]]].tolist()
    return Change(date, low, high, p)


def _candidates(regression: Regression, codes: np.ndarray) -> np.ndarray:
    """The dates that leave enough on both sides, as indices of the first date after the cut."""
    cuts, n = np.arange(codes.max() + 1), regression.clusters.max() + 1
    first, last = np.full(n, codes.max()), np.zeros(n, int)
    np.minimum.at(first, regression.clusters, codes)
    np.maximum.at(last, regression.clusters, codes)
    before, after = np.searchsorted(np.sort(first), cuts), n - np.searchsorted(np.sort(last), cuts)
    later = _from_each_date(regression.roots[:, None] ** 2, codes)[:, 0]
    share = np.minimum(later, later[0] - later) / later[0]
    return cuts[(np.minimum(before, after) >= FEWEST_ON_A_SIDE) & (share >= SMALLEST_SIDE)]


def _from_each_date(rows: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """For each date, the sum of the rows from that date on."""
    order = codes.argsort(kind="stable")
    sums = np.add.reduceat(rows[order], np.searchsorted(codes[order], np.arange(codes.max() + 1)))
    return sums[::-1].cumsum(0, dtype=np.float64)[::-1]


def _steps(regression: Regression, residuals: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """For each date, the product of the residuals with a step there that has unit length."""
    roots = regression.roots[:, None].astype(np.float32)
    weight, known, product = (
        _from_each_date(roots * table, codes) for table in (roots, regression.basis, residuals)
    )
    left = weight[:, 0] - (known**2).sum(1)
    return product / np.sqrt(np.where(left > 1e-4 * weight[:, 0], left, np.inf))[:, None]


def _along_change(regression: Regression, step: np.ndarray) -> np.ndarray:
    """Each document's place along the change, as the other clusters show that change.

    With its own cluster's help, a document would lean to whichever side it had been put on.
    """
    from scipy.sparse import csr_array

    clusters = regression.clusters
    parts = csr_array((step.astype(np.float32), (clusters, np.arange(len(step)))))
    parts = parts @ regression.residuals
    along = np.einsum("ij,ij->i", regression.residuals, unit(parts.sum(0) - parts)[clusters])
    return along - regression.basis @ (regression.basis.T @ along)


def _noise(regression: Regression, along: np.ndarray, later: np.ndarray, paired: bool) -> float:
    """The variance for a unit of weight, on the side of the step where it is larger."""
    step = regression.unexplained(later[:, None])[:, 0]
    errors = (along - step * (step @ along)) * regression.roots
    weights = regression.roots**2
    size = (step @ along) / (step * regression.roots)[later].sum()
    variances = []
    for side in (later, ~later):
        units = np.flatnonzero(side) if paired else regression.clusters[side]
        n = len(np.unique(units))
        # One made-up use of the other kind keeps a side that shows no variation from being exact.
        squares = (np.bincount(units, errors[side]) ** 2).sum() + size**2
        variances.append(squares / weights[side].sum() * n / max(n - 2, 1))
    return max(variances)
