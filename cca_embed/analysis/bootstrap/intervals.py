"""Intervals for cosines and correlations, from few resamples that are biased."""

import numpy as np
from scipy.special import stdtrit

_EDGE = 1 - 1e-6


def interval(
    estimate: np.ndarray, draws: np.ndarray, units: float
) -> tuple[np.ndarray, np.ndarray]:
    """95% limits for values from -1 to 1: z ± t·s on Fisher's scale.

    s is the draws' root mean square distance from the estimate, not from their own mean. A
    resample lacks a third of the documents, so its cosines are off to one side; the estimate is
    off too if it was picked for being large. Counting that shift as error widens the interval
    where both are large. The limits are NaN where fewer than two draws have a value.

    Parameters
    ----------
    estimate : array
    draws : array of shape (resamples, *estimate.shape)
        NaN where a resample has no value.
    units : float
        The number of documents. With the number of draws it sets t's degrees of freedom.
    """
    n = np.isfinite(draws).sum(axis=0)
    freedom = 1 / (1 / np.maximum(n, 1) + 1 / max(units - 1, 1))
    margin = np.where(
        n > 1, stdtrit(freedom, 0.975) * np.sqrt(squared_error(estimate, draws)), np.nan
    )
    z = _fisher(estimate)
    return np.minimum(np.tanh(z - margin), estimate), np.maximum(np.tanh(z + margin), estimate)


def seed_part(estimate: np.ndarray, draws: np.ndarray, reseeded: np.ndarray) -> float:
    """The part of the draws' squared error that another seed has with no resampling, on average."""
    whole = squared_error(estimate, draws)
    usable = whole > 0
    parts = squared_error(estimate, reseeded[None])[usable] / whole[usable]
    return min(1.0, float(parts.mean())) if usable.any() else 0.0


def span(low: float, high: float) -> str:
    """An interval as text."""
    return "none" if np.isnan(low) else f"{low:z.2f} to {high:z.2f}"


def squared_error(estimate: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """The draws' mean squared distance from the estimate, on Fisher's scale."""
    squares = (_fisher(draws) - _fisher(estimate)) ** 2
    return np.nansum(squares, axis=0) / np.maximum(np.isfinite(squares).sum(axis=0), 1)


def _fisher(values: np.ndarray) -> np.ndarray:
    return np.arctanh(np.clip(np.asarray(values, np.float64), -_EDGE, _EDGE))
