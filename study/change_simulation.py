"""The level of compare's test and the coverage of its interval, where the truth is known.

A document has a geometric number of occurrences. Each is its group's usage, plus noise of its own,
plus noise that the whole document shares. An author's documents may share more, and usage may
drift with time while one group becomes the commoner.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from cca_embed.analysis.comparison.distance import RIDGE, estimate, moments
from cca_embed.analysis.comparison.regression import Sample, fit
from cca_embed.analysis.comparison.sign_flips import flip_test
from study import Job

VERSION = 3  # of the method of compare
DIMENSIONS, LENGTH, LEVEL, REPEATS = 60, 0.3, 0.05, 2000
_AXES = (np.arange(DIMENSIONS) + 4.0) ** -0.5
SPREADS = _AXES / np.linalg.norm(_AXES)


class Scenario(NamedTuple):
    """Two groups of authors. The first has the larger ``spread``, and the ``earlier`` dates."""

    small: int
    large: int
    angle: float = 0.0
    spread: float = 1.0
    documents: int = 1
    earlier: bool = False


SCENARIOS = [
    *(Scenario(small, large) for small, large in [(4, 4), (6, 6), (5, 100), (30, 30)]),
    *(Scenario(small, large, spread=3.0) for small, large in [(5, 100), (10, 100), (20, 200)]),
    *(
        Scenario(small, large, angle, documents=documents, earlier=earlier)
        for angle in (0.0, 0.7, 1.2)
        for small, large, documents, earlier in [
            (10, 100, 1, False),
            (7, 7, 6, False),
            (7, 7, 6, True),
            (50, 50, 1, True),
            (20, 100, 3, True),
        ]
    ),
]


def jobs() -> Iterator[Job]:
    for scenario in SCENARIOS:
        settings = scenario._asdict() | {"repeats": REPEATS, "version": VERSION}
        yield Job("-".join(map(str, scenario)), settings, partial(_rows, scenario))


def true_distance(a: np.ndarray, b: np.ndarray) -> float:
    """What compare estimates, for two usages in a corpus with no drift."""
    cosine = (a @ b + RIDGE) / np.sqrt((a @ a + RIDGE) * (b @ b + RIDGE))
    return max(0.0, round(float(1 - cosine), 9))


def usages(angle: float) -> np.ndarray:
    """Two usages that differ most where the noise is largest, as senses do."""
    first = np.full(DIMENSIONS, DIMENSIONS**-0.5)
    turn = SPREADS * (-1) ** np.arange(DIMENSIONS)
    turn -= first * (first @ turn)
    second = np.cos(angle) * first + np.sin(angle) * turn / np.linalg.norm(turn)
    return LENGTH * np.array([first, second])


def draw(scenario: Scenario, rng: np.random.Generator) -> Sample:
    """One word's documents in the two groups."""
    sides = np.repeat([0, 1], scenario[:2])
    authors = np.repeat(np.arange(len(sides)), scenario.documents)
    dates = (rng.normal(size=len(sides)) + sides)[authors, None]
    dates -= sides.mean()
    n = rng.geometric(0.5, (len(authors), 1)).astype(float)
    own, shared = SPREADS * rng.normal(size=(2, len(authors), DIMENSIONS))
    noise = 0.8 * np.sqrt(n) * own + 0.35 * n * shared
    if scenario.documents > 1:
        noise += 0.25 * n * (SPREADS * rng.normal(size=(len(sides), DIMENSIONS)))[authors]
    noise[sides[authors] == 0] *= scenario.spread
    means = usages(scenario.angle)[sides[authors]]
    if scenario.earlier:
        means += 0.15 * dates * SPREADS * (-1) ** (np.arange(DIMENSIONS) // 2)
    columns = dates if scenario.earlier else None
    return Sample.of(n * means + noise, n[:, 0], sides[authors], authors, columns=columns)


def simulate(scenario: Scenario, repeats: int) -> dict[str, float]:
    """The shares of samples that the test rejects, and whose interval holds the truth.

    ``naive`` is the share rejected when documents count as independent and dates are ignored.
    """
    rng, truth = np.random.default_rng(0), true_distance(*usages(scenario.angle))
    found, p = [], []
    for _ in range(repeats):
        sample = draw(scenario, rng)
        fitted, naive = fit(sample), fit(Sample.of(*sample[:3]))
        found.append(moments(fitted))
        p.append((flip_test(fitted).p, flip_test(naive).p))
    distance, low, high, *_ = estimate(found)
    rejected, naive_rejected = np.mean(np.array(p) <= LEVEL, 0)
    return {
        "truth": truth,
        "distance": np.median(distance),
        "covered": np.mean((low <= truth) & (truth <= high)),
        "rejected": rejected,
        "naive": naive_rejected,
    }


def _rows(scenario: Scenario) -> list[dict[str, object]]:
    shares = {name: round(value, 4) for name, value in simulate(scenario, REPEATS).items()}
    return [scenario._asdict() | {"repeats": REPEATS} | shares]
