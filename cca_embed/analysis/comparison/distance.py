"""One minus the cosine of two usages, corrected for sample size, with an interval.

The usages are those that a regression predicts for the two groups at the same covariates. Noise
lengthens an estimated usage, which makes the cosine too small. The clusters' residuals show how
large that noise is, so it can be taken off.
"""

from typing import NamedTuple

import numpy as np

from cca_embed.analysis.comparison.regression import Fit
from cca_embed.runtime.jit import kernel

LEVEL = 0.95
PRIOR_SPREAD = 0.1  # of distances around the corpus's drift; chosen on planted changes
# A word that goes with anything, such as "and", has a usage near zero, whose direction the least
# drift would turn round. Every usage gets one more coordinate, with this as its square.
RIDGE = 0.003
_LEAST_LENGTH = 0.25  # a squared length is taken to be at least this part of its noise


class Moments(NamedTuple):
    """What a fit says of the usages a and b. Each is a number, or an array over many fits.

    Attributes
    ----------
    length_a, length_b, product
        a·a, b·b and a·b, each without its noise.
    noise_a, noise_b, noise_ab
        That noise: the traces of the two estimates' covariance matrices, and of the one between.
    jackknife
        The variance of the cosine, from each cluster's influence on it.
    shape
        tr V² / (tr V)² for the noise's covariance V: one over its effective dimension.
    freedom
        The degrees of freedom of the clusters' residuals (Bell and McCaffrey 2002).
    """

    length_a: np.ndarray
    length_b: np.ndarray
    product: np.ndarray
    noise_a: np.ndarray
    noise_b: np.ndarray
    noise_ab: np.ndarray
    jackknife: np.ndarray
    shape: np.ndarray
    freedom: np.ndarray


class Estimates(NamedTuple):
    """Distances with their intervals.

    ``noise`` is the variance that high dimension alone adds. ``plain`` is the cosine of the two
    estimated usages, and ``correction`` the factor by which their lengths are too large.
    """

    distance: np.ndarray
    low: np.ndarray
    high: np.ndarray
    noise: np.ndarray
    plain: np.ndarray
    correction: np.ndarray


def moments(fit: Fit, drift: np.ndarray | None = None) -> Moments:
    """The moments of the usages at x = 0 and x = 1, in the metric I - vv' of a ``drift`` v."""
    drift = np.zeros_like(fit.mean) if drift is None else drift
    n, k = fit.scores.shape
    shares, left, mean_scales, slope_scales = scales = np.empty((4, n))
    total = _leverage(fit.weights, fit.offsets, fit.information, fit.spread, fit.overlaps, scales)
    sums = fit.centre, fit.mean, fit.slope, fit.scores, fit.deviations, fit.offsets, fit.information
    space = np.empty((4, k), np.float32), np.empty((3, n))
    return Moments(
        *_usage_moments(*sums, mean_scales, slope_scales, drift, *space),
        *_noise_shape(fit.products, fit.overlaps, shares, left, total, space[1]),
    )


def estimate(found: list[Moments]) -> Estimates:
    """The corrected distances of many fits.

    The interval holds each cosine c from which the estimate is within t standard errors, the error
    being that which c itself implies (as in Fieller's interval). The variance has a part that is
    linear in the noise, ``slope * (1 - c²)``, which vanishes where the usages agree, and a
    quadratic part, ``across - 2 c * shared + c² * within``, which does not.
    """
    from scipy.special import stdtrit

    m = Moments(*np.array(found, float).reshape(-1, len(Moments._fields)).T)
    scale = np.sqrt(m.length_a * m.length_b)
    cosine, a, b, ab = (
        m.product / scale,
        m.noise_a / m.length_a,
        m.noise_b / m.length_b,
        m.noise_ab / scale,
    )
    across, shared = m.shape * (a * b + ab**2), m.shape * ab * (a + b)
    within = m.shape * (a**2 + b**2 + 2 * ab**2) / 2
    c = cosine.clip(-1, 1)
    quadratic = np.maximum(across - 2 * c * shared + c**2 * within, 0)

    # The jackknife counts the quadratic part twice. Near c = 1 the rest is too small to give a
    # slope, and that of a change in a typical direction of the noise takes over.
    linear = (m.jackknife - 2 * quadratic) / (1 - c**2 + 2 * np.sqrt(quadratic) + 1e-9)
    slope = np.maximum(linear, m.shape * (a + b - 2 * ab))

    # The freedom is doubled, as the variance draws on pairs of clusters as well as on clusters.
    t2 = stdtrit(2 * m.freedom, (1 + LEVEL) / 2) ** 2
    lead, middle = 1 - t2 * (within - slope), cosine - t2 * shared
    bounded = lead > 0
    lead = np.where(bounded, lead, 1)
    root = np.sqrt(np.maximum(middle**2 - lead * (cosine**2 - t2 * (slope + across)), 0))
    low = np.where(bounded, 1 - (middle + root) / lead, 0).clip(0, 2)
    high = np.where(bounded, 1 - (middle - root) / lead, 2).clip(0, 2)
    correction = np.sqrt((1 + a) * (1 + b))
    noise = across - 2 * shared + within
    return Estimates(
        (1 - cosine).clip(low, high), low, high, noise, cosine / correction, correction
    )


def shrink(estimates: Estimates, drift: np.ndarray, usual_correction: np.ndarray) -> np.ndarray:
    """Steady each distance by those of words as frequent, within its own interval.

    This is the mean of two ways, which ranks planted changes better than either. One moves the
    distance towards the ``drift``, the further the noisier it is. The other corrects the plain
    cosine by the usual factor, as a word's own factor is the noisiest part of its estimate.
    """
    distance, low, high, noise, plain, _ = estimates
    pulled = distance + (drift - distance) * noise / (noise + PRIOR_SPREAD**2)
    return ((pulled.clip(low, high) + 1 - plain * usual_correction) / 2).clip(low, high)


@kernel(allocates=False)
def _leverage(
    weights: np.ndarray,
    offsets: np.ndarray,
    information: np.ndarray,
    spread: float,
    overlaps: np.ndarray,
    out: np.ndarray,
) -> float:
    """Residuals are smaller than errors, by a factor that each pool's leverage gives.

    The rows of ``out`` get the pool's share of the information, the part of that which its residual
    keeps, and the factors from its sums to its influences on the mean and the slope. The total
    information is returned.
    """
    weight = total = 0.0
    for c in range(len(weights)):
        weight, total = weight + weights[c], total + information[c]
    for c in range(len(weights)):
        share = information[c] / total
        left = max(share - overlaps[c, c] / total - share * share, 1e-3 * share + 1e-12)
        kept = max(1 - weights[c] / weight - offsets[c] * offsets[c] / weights[c] / spread, 1e-3)
        out[0, c], out[1, c] = share, left
        out[2, c], out[3, c] = 1 / (np.sqrt(kept) * weight), np.sqrt(share / left) / total
    return total


@kernel(fastmath=True, allocates=False)
def _usage_moments(
    centre: float,
    mean: np.ndarray,
    slope: np.ndarray,
    scores: np.ndarray,
    deviations: np.ndarray,
    offsets: np.ndarray,
    information: np.ndarray,
    mean_scales: np.ndarray,
    slope_scales: np.ndarray,
    drift: np.ndarray,
    vectors: np.ndarray,
    pulls: np.ndarray,
) -> tuple[float, float, float, float, float, float, float]:
    """The first seven moments. The last two arrays are working space.

    A pool's influences on the usages a and b are u and v. Its ``pulls`` are those on a·b, and on
    half of a·a and of b·b.
    """
    a, b, u, v = vectors[0], vectors[1], vectors[2], vectors[3]
    to_a, to_b = np.float32(-centre), np.float32(1 - centre)
    for j in range(len(mean)):
        a[j], b[j] = mean[j] + to_a * slope[j], mean[j] + to_b * slope[j]
    noise_a = noise_b = noise_ab = 0.0
    a_drift, b_drift = _dot(a, drift), _dot(b, drift)
    for c in range(len(scores)):
        offset, mean_scale = np.float32(offsets[c]), np.float32(mean_scales[c])
        share, slope_scale = np.float32(information[c]), np.float32(slope_scales[c])
        for j in range(len(mean)):
            on_mean = mean_scale * (deviations[c, j] - offset * slope[j])
            on_slope = slope_scale * (scores[c, j] - share * slope[j])
            u[j], v[j] = on_mean + to_a * on_slope, on_mean + to_b * on_slope
        u_drift, v_drift = _dot(u, drift), _dot(v, drift)
        noise_a += _dot(u, u) - u_drift * u_drift
        noise_b += _dot(v, v) - v_drift * v_drift
        noise_ab += _dot(u, v) - u_drift * v_drift
        pulls[0, c] = _dot(u, b) + _dot(v, a) - u_drift * b_drift - v_drift * a_drift
        pulls[1, c], pulls[2, c] = _dot(u, a) - u_drift * a_drift, _dot(v, b) - v_drift * b_drift
    length_a = max(_dot(a, a) - a_drift * a_drift - noise_a + RIDGE, _LEAST_LENGTH * noise_a)
    length_b = max(_dot(b, b) - b_drift * b_drift - noise_b + RIDGE, _LEAST_LENGTH * noise_b)
    product, scale = _dot(a, b) - a_drift * b_drift - noise_ab + RIDGE, np.sqrt(length_a * length_b)
    cosine, jackknife = min(max(product / scale, -1.0), 1.0), 0.0
    for c in range(len(scores)):
        influence = pulls[0, c] / scale - cosine * (pulls[1, c] / length_a + pulls[2, c] / length_b)
        jackknife += influence * influence
    return length_a, length_b, product, noise_a, noise_b, noise_ab, jackknife


@kernel(fastmath=True, allocates=False)
def _noise_shape(
    products: np.ndarray,
    overlaps: np.ndarray,
    shares: np.ndarray,
    left: np.ndarray,
    total: float,
    space: np.ndarray,
) -> tuple[float, float]:
    """The moments ``shape`` and ``freedom``.

    The shape is the mean squared cosine of two pools' residuals, once the correlation that the fit
    itself gives them is taken off.
    """
    n, whole = len(shares), 0.0
    rows, norms, scales = space[0], space[1], space[2]
    for c in range(n):
        rows[c] = 0
        for d in range(n):
            rows[c] += products[c, d]
        whole += rows[c]
    for c in range(n):
        norms[c] = np.sqrt(
            max(products[c, c] - 2 * shares[c] * rows[c] + shares[c] ** 2 * whole, 0.0)
        )
        scales[c] = 1 / np.sqrt(left[c])
    excess = room = squares = 0.0
    for c in range(n):
        squares += shares[c] ** 2
        for d in range(c):
            product = (
                products[c, d] - shares[c] * rows[d] - shares[d] * (rows[c] - shares[c] * whole)
            )
            fitted = -(overlaps[c, d] / total + shares[c] * shares[d]) * scales[c] * scales[d]
            excess += (product - fitted * norms[c] * norms[d]) ** 2
            room += ((1 - fitted**2) * norms[c] * norms[d]) ** 2
            squares += 2 * fitted**2 * shares[c] * shares[d]
    return min(excess / (room + 1e-60), 1.0), 1 / squares


@kernel(fastmath=True, allocates=False)
def _dot(first: np.ndarray, second: np.ndarray) -> float:
    total = np.float32(0)
    for j in range(len(first)):
        total += first[j] * second[j]
    return float(total)
