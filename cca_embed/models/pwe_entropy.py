"""The exponent θ that brings a matrix's entries nearest to a normal distribution."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from cca_embed.linalg.blocks import RowBlocks

BIN_WIDTH = 0.25  # in standard deviations
LOWEST, HIGHEST = 0.01, 0.99
STEPS = 1000
_DROPPED_BITS = 13  # of a float32, which leaves every count up to 2,048 exact


@dataclass(frozen=True, eq=False)
class Entries:
    """The distinct non-zero ``values`` of a matrix, and the share of the entries that each has.

    Examples
    --------
    >>> Entries(np.array([1.0, 9.0]), np.array([0.5, 0.5])).entropy(0.5)
    1.0
    """

    values: np.ndarray
    shares: np.ndarray

    @classmethod
    def of(cls, matrix: RowBlocks) -> "Entries":
        """Tally positive float32 entries, cut to 11 significant bits so that few are distinct."""
        cells = 1 << (31 - _DROPPED_BITS)
        tally = np.zeros(cells, np.int64)
        for part in matrix.collect(
            lambda block, rows: np.bincount(block.data.view(np.int32) >> _DROPPED_BITS)
        ):
            tally[: len(part)] += part
        found = np.flatnonzero(tally)
        values = (found.astype(np.int32) << _DROPPED_BITS).view(np.float32)
        return cls(values.astype(np.float64), tally[found] / tally.sum())

    def standardised(self, theta: float) -> np.ndarray:
        """``values ** theta``, shifted and scaled so that the entries have mean 0, variance 1."""
        powers = self.values**theta
        deviations = powers - np.sum(self.shares * powers)
        return deviations / (np.sqrt(np.sum(self.shares * deviations**2)) or 1)

    def entropy(self, theta: float) -> float:
        """H(θ), in bits, of a fixed-width histogram of the standardised entries.

        At a fixed variance the normal distribution has the most entropy. Without standardising,
        H would only reward spread.
        """
        bins = np.floor(self.standardised(theta) / BIN_WIDTH).astype(np.int64)
        mass = np.bincount(bins - bins.min(), self.shares)
        return float(np.sum(mass[mass > 0] * -np.log2(mass[mass > 0])))

    def curve(self, thetas: Iterable[float]) -> np.ndarray:
        """H at each θ, for plotting."""
        return np.array([self.entropy(theta) for theta in thetas])

    def anneal(self, seed: int) -> np.ndarray:
        """The (θ, H) that simulated annealing holds at each step, of shape (STEPS + 1, 2).

        H jumps whenever a common value changes bin, so it has no useful gradient.
        """
        random = np.random.default_rng(seed)
        path = [(0.5, self.entropy(0.5))]
        for heat in np.geomspace(1, 1e-3, STEPS):
            theta, entropy = path[-1]
            trial = theta + 0.5 * np.sqrt(heat) * random.standard_normal()
            trial = LOWEST + (trial - LOWEST) % (HIGHEST - LOWEST)
            value = self.entropy(trial)
            accepted = value > entropy - 0.3 * heat * random.exponential()  # Metropolis's rule
            path.append((trial, value) if accepted else path[-1])
        return np.array(path)
