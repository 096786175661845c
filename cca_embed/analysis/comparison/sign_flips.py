"""Whether a regression's slope could be chance: the standardised sign-flip score test.

If the group makes no difference, each cluster's score is as likely to point one way as the other.
So the squared length of the scores' sum is set against that of sums with flipped signs, each
divided by the variance that the covariates leave it (De Santis et al. 2025).
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cca_embed.analysis.comparison.regression import MOST_POOLS, Fit
from cca_embed.runtime.jit import kernel

BITS_A_POOL = 1.5  # the most evidence that a pool can give; chosen on simulated small groups
_TIE = 1e-5  # sums in float32 that differ by less than this share are equal


class Outcome(NamedTuple):
    """A p-value, the number of flips behind it, and whether more of them could not lower it."""

    p: float
    flips: int
    final: bool


def flip_test(fit: Fit, flips: int = 999, seed: int = 0) -> Outcome:
    """The test with at least so many flips, or with all that there are.

    With signs f, the statistic f'Af / (1 - f'Kf) reaches the observed T when f'(A + TK)f does.
    The flips form a random subgroup (Koning and Hemerik 2024): each pool has a code of bits, and
    flip number b turns those whose code shares an odd number of bits with b. One Walsh-Hadamard
    transform then gives that quadratic form for every flip.

    Where a few pools hold most of the information, as those of a small group do, their effective
    number sets a floor for p. Flips of the others would give a smaller one, but it holds only if
    the small group varies no more than the large one.
    """
    n, total = len(fit.information), fit.information.sum()
    bits = min(int(flips).bit_length(), n - 1)
    observed = float(fit.products.sum(dtype=float))
    form = fit.products + observed / total * fit.overlaps
    level = observed - _TIE * form.trace() - 1e-10 * total**2  # copies leave only rounding
    p = _count_reaching(form, _codes(bits, seed), np.zeros(2**bits), level) / 2**bits
    floor = 2.0 ** -float(BITS_A_POOL * total**2 / (fit.information @ fit.information))
    return Outcome(max(p, floor), 2**bits - 1, bits == n - 1 or floor >= p)


@lru_cache(64)
def _codes(bits: int, seed: int) -> np.ndarray:
    """The first codes are single bits, so that a few pools are flipped in every possible way."""
    drawn = np.random.default_rng([seed, bits]).choice(2**bits, 3 * MOST_POOLS, 2**bits < 1000)
    first = [0, *2 ** np.arange(bits)]
    return np.resize([*first, *drawn[~np.isin(drawn, first)]], 3 * MOST_POOLS)


@kernel(fastmath=True, allocates=False)
def _count_reaching(form: np.ndarray, codes: np.ndarray, values: np.ndarray, level: float) -> int:
    """``values`` starts as a zero for each flip, and ends as the form's value for it."""
    for c in range(len(form)):
        values[0] += form[c, c]
        for d in range(c):
            values[codes[c] ^ codes[d]] += 2 * form[c, d]
    half = 1
    while half < len(values):
        for start in range(0, len(values), 2 * half):
            for i in range(start, start + half):
                a, b = values[np.uint64(i)], values[np.uint64(i + half)]
                values[np.uint64(i)], values[np.uint64(i + half)] = a + b, a - b
        half *= 2
    reached = 0
    for value in values:
        reached += value >= level
    return max(reached, 1)
