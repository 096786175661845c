"""What a measurement returns."""

from dataclasses import dataclass

import numpy as np

N_RESAMPLES = 1000


@dataclass(frozen=True)
class Score:
    """One model on one benchmark.

    Attributes
    ----------
    model, benchmark : str
    score : float or None
        Times 100. ``None`` if the covered items are too few to define it.
    low, high : float or None
        The ends of its 95% interval.
    covered, total : int
        How many of the benchmark's items were scored, and how many it has.
    """

    model: str
    benchmark: str
    score: float | None
    low: float | None
    high: float | None
    covered: int
    total: int


@dataclass(frozen=True)
class Difference(Score):
    """The score of ``model`` minus that of ``other``, on the same items and the same resamples."""

    other: str


@dataclass(frozen=True)
class Estimate:
    """A statistic, and its value on each bootstrap resample. NaN stands for undefined.

    The interval is widened until it contains ``at_least``.
    """

    value: float
    draws: np.ndarray
    at_least: tuple[float, float] = (np.inf, -np.inf)

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value - other.value, self.draws - other.draws)

    def percent(self) -> tuple[float | None, float | None, float | None]:
        """The value and its 95% percentile interval, times 100."""
        if np.isnan(self.value):
            return None, None, None
        draws = self.draws[~np.isnan(self.draws)]
        if not len(draws):
            return 100 * float(self.value), None, None
        low, high = np.percentile(draws, [2.5, 97.5])
        low, high = min(low, self.at_least[0]), max(high, self.at_least[1])
        return 100 * float(self.value), 100 * float(low), 100 * float(high)
