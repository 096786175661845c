"""Measure and test many words at once, with as many flips as their number calls for."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from cca_embed.analysis.comparison.choosing import Plan
from cca_embed.analysis.comparison.distance import Moments, moments
from cca_embed.analysis.comparison.drift import drift_direction, mean_occurrence
from cca_embed.analysis.comparison.regression import Sample, fit
from cca_embed.analysis.comparison.sign_flips import Outcome, flip_test
from cca_embed.analysis.designs.clusters import FEWEST_CLUSTERS
from cca_embed.analysis.designs.design import Design
from cca_embed.analysis.terms import Term
from cca_embed.analysis.word_index import WordIndex, evenly
from cca_embed.runtime.progress import progress
from cca_embed.runtime.threads import parallel_map

MOST_USES = 3000  # of a word in a group; an even sample stands for more
RESOLVED_Q = 0.01  # more is flipped while the number of flips holds a q-value above this
MOST_FLIPS = 2**24 - 1
_NEAR_THE_FLOOR = 8  # a test that so few flips reached is run again with more
_BATCH = 64


class Measurement(NamedTuple):
    """One word in a group and the baseline. ``unadjusted`` is ``None`` without covariates."""

    moments: Moments
    unadjusted: Moments | None
    outcome: Outcome | None


def gather(
    design: Design, index: WordIndex, term: Term, groups: list[int]
) -> tuple[np.ndarray, Sample]:
    """The documents of these groups that use a term, and its sample, whose x is left to be set."""
    places = index.places(term)
    documents = design.documents_at(places)
    codes = design.codes[documents]
    kept = np.sort(np.concatenate([evenly(np.flatnonzero(codes == g), MOST_USES) for g in groups]))
    documents, bins = np.unique(documents[kept], return_inverse=True)
    sums, counts = index.sums(term, places[kept], bins, len(documents))
    if not counts.all():
        documents, sums, counts = documents[counts > 0], sums[counts > 0], counts[counts > 0]
    held = design.covariates
    x = np.zeros(len(documents)) if design.scores is None else design.scores[documents]
    return documents, Sample.of(
        sums,
        counts,
        x,
        clusters=design.clusters[documents],
        strata=held.strata[documents] if held.names else None,
        columns=held.matrix(documents),
        fewest=held.fewest,
    )


def measure_words(
    design: Design, index: WordIndex, plan: Plan, flips: int, seed: int
) -> list[Measurement | None]:
    """A measurement for each cell of the plan that allows one.

    While the correction for the number of tests is held back by the smallest p-value that the
    flips allow, the tests that are near it get sixteen times as many.
    """
    (cells,) = np.nonzero(plan.tested | plan.reference)
    measurer = _Measurer(design, index, plan, _drifts(design, index, plan), seed)
    found: list[Measurement | None] = [None] * len(plan.term)
    stage = "Comparing"
    while len(cells):
        with progress(stage, len(cells)) as advance:
            for batch in parallel_map(partial(measurer.run, flips=flips), _batches(plan, cells)):
                for cell, measurement in batch:
                    found[cell] = measurement
                advance(len(batch))
        flips = 2 ** flips.bit_length() - 1
        cells, flips, stage = _unresolved(found, flips), 16 * flips + 15, "Flipping more"
    return found


def _drifts(design: Design, index: WordIndex, plan: Plan) -> dict[tuple[int, int], np.ndarray]:
    """The direction of the drift for each two groups that have enough words to show one."""
    pairs = np.unique(np.sort([plan.group, plan.baseline], 0).T[plan.reference], axis=0).tolist()
    groups = sorted({group for pair in pairs for group in pair})
    found = parallel_map(lambda group: mean_occurrence(design, index, group), groups)
    means = dict(zip(groups, found, strict=True))
    return {(a, b): drift_direction(means[b] - means[a]) for a, b in pairs}


def _unresolved(found: list[Measurement | None], flips: int) -> np.ndarray:
    """The cells whose tests need more than so many flips."""
    outcomes = {cell: one.outcome for cell, one in enumerate(found) if one and one.outcome}
    going = {
        cell: o.p * (flips + 1) for cell, o in outcomes.items() if o.flips == flips and not o.final
    }
    at_floor = sum(reached == 1 for reached in going.values())
    if (
        not at_floor
        or len(outcomes) / (at_floor * (flips + 1)) <= RESOLVED_Q
        or 16 * flips > MOST_FLIPS
    ):
        return np.empty(0, int)
    return np.array([cell for cell, reached in going.items() if reached <= _NEAR_THE_FLOOR])


def _batches(plan: Plan, cells: np.ndarray) -> Iterator[np.ndarray]:
    """Runs of cells that keep a term's cells together."""
    firsts = np.searchsorted(plan.term[cells], plan.term[cells[::_BATCH]])
    return iter(np.split(cells, np.unique(firsts)[1:]))


@dataclass(frozen=True)
class _Measurer:
    """A cell's result depends neither on the threads nor on the other cells."""

    design: Design
    index: WordIndex
    plan: Plan
    drifts: dict[tuple[int, int], np.ndarray]
    seed: int

    def run(self, cells: np.ndarray, flips: int) -> list[tuple[int, Measurement | None]]:
        plan, found = self.plan, []
        for term, run in groupby(cells.tolist(), plan.term.__getitem__):
            pairs = {cell: sorted((plan.group[cell], plan.baseline[cell])) for cell in run}
            groups = sorted({group for pair in pairs.values() for group in pair})
            documents, sample = gather(self.design, self.index, plan.terms[term], groups)
            codes = self.design.codes[documents]
            for cell, (first, second) in pairs.items():
                found.append(
                    (cell, self._measure(sample, codes, first, second, flips * plan.tested[cell]))
                )
        return found

    def _measure(
        self, sample: Sample, codes: np.ndarray, first: int, second: int, flips: int
    ) -> Measurement | None:
        """The groups come in their own order, so that either as the baseline gives one result."""
        in_first, in_second = codes == first, codes == second
        if min(np.count_nonzero(in_first), np.count_nonzero(in_second)) < FEWEST_CLUSTERS:
            return None
        if self.design.scores is None:
            sample = sample._replace(x=in_second.astype(float))
        (rows,) = np.nonzero(in_first | in_second)
        if not (fitted := fit(sample, rows)).identified:
            return None
        drift = self.drifts.get((first, second))
        plain = fit(sample.unadjusted(), rows) if self.design.covariates.names else None
        return Measurement(
            moments(fitted, drift),
            plain and moments(plain, drift),
            flip_test(fitted, flips, self.seed) if flips else None,
        )
