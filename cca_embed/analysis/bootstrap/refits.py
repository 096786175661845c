"""Training again and again: on a group's text, and on resamples of its clusters."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace

import numpy as np

from cca_embed.analysis.designs.clusters import FEWEST_CLUSTERS
from cca_embed.analysis.designs.design import Design
from cca_embed.embeddings import Embeddings
from cca_embed.models.base import EmbeddingModel
from cca_embed.runtime.checks import check_integer, resolve_seed
from cca_embed.runtime.errors import InputError, InputWarning
from cca_embed.runtime.memory import memory_budget
from cca_embed.runtime.progress import progress, report_progress
from cca_embed.runtime.threads import parallel_map, thread_count
from cca_embed.text import Tokens
from cca_embed.text.repeats import limit_repeats

FEWEST_RESAMPLES, MOST_RESAMPLES = 2, 10_000
FULL_ITERATIONS, RESAMPLE_ITERATIONS = 8, 3  # the fewest power iterations
LARGE = 10**7  # tokens: a larger corpus varies less, so the seed needs one iteration more
NOISY_SEED = 0.25

Measure = Callable[[Embeddings], np.ndarray]


def check_resamples(resamples: int) -> None:
    """Refuse a number of resamples before any text is read."""
    check_integer("resamples", resamples, FEWEST_RESAMPLES, MOST_RESAMPLES)


class Bootstrap:
    """One group of a design, and a model to be trained on its text and on resamples of it.

    Attributes
    ----------
    tokens : Tokens
        The group's documents.
    clusters : int array
        Each document's cluster, numbered from 0. Clusters are what is drawn.
    units : str
        What the clusters are, in the plural.
    words : list of str
        The vocabulary, which every fit shares.
    """

    def __init__(self, design: Design, model: EmbeddingModel, group: int = 0) -> None:
        chosen = design.codes == group
        self.tokens = training_text(design, chosen, model)
        self.clusters = np.unique(design.clusters[chosen], return_inverse=True)[1]
        self.units = design.units
        self.words = self.tokens.words[: vocabulary_size(self.tokens, model)]
        self._model, self._seed = model, resolve_seed(model.random_state)
        self._lengths = np.bincount(self.clusters, self.tokens.document_lengths)

    def describe(self) -> str:
        """What a resample draws, such as "233 documents"."""
        return f"{len(self._lengths):,} {self.units}"

    def effective_size(self) -> float:
        """The number of equal clusters that would weigh as these do: (Σn)² / Σn²."""
        return float(self._lengths.sum() ** 2 / (self._lengths @ self._lengths))

    def clusters_with(self, rows: Sequence[int]) -> np.ndarray:
        """For each of these words, the number of clusters that hold it."""
        distinct, place = np.unique(np.array(rows, np.int64), return_inverse=True)
        number = np.full(len(self.tokens.words) + 1, -1)  # a line's end takes the last entry
        number[distinct] = np.arange(len(distinct))
        starts, done, seen = self.tokens.document_starts, 0, []
        for block in self.tokens.blocks():
            at = np.flatnonzero(number[block] >= 0)
            clusters = self.clusters[np.searchsorted(starts, done + at, "right") - 1]
            seen.append(np.unique(clusters * len(distinct) + number[block[at]]))
            done += len(block)
        owners = np.unique(np.concatenate(seen)) % len(distinct)
        return np.bincount(owners, minlength=len(distinct))[place]

    def fit(self) -> Embeddings:
        """The vectors of the whole text, with a randomized SVD that is run until it converges."""
        if len(self._lengths) < FEWEST_CLUSTERS:
            raise InputError(
                f"Resampling takes {FEWEST_CLUSTERS} independent {self.units}, and there are "
                f'{len(self._lengths)}. Add text, or give `together="none"` to draw parts of it.'
            )
        return self.train(self.tokens, self.words, self._seed, FULL_ITERATIONS)

    def resample(self, measure: Measure, resamples: int) -> tuple[np.ndarray, np.ndarray]:
        """Measure each resample, and then the whole text once more, trained as they were.

        The last differs from :meth:`fit` only by the seed's noise. Each fit starts afresh, since
        one that starts from the full fit's subspace stays too near to it.
        """

        def run(number: int) -> np.ndarray:
            rng, n, tokens = (
                np.random.default_rng([self._seed, number]),
                len(self._lengths),
                self.tokens,
            )
            if number < resamples:
                times = np.bincount(rng.integers(n, size=n), minlength=n)[self.clusters]
                tokens = tokens.take(np.repeat(np.arange(len(times)), times), keep_vocabulary=True)
            try:
                return measure(self.train(tokens, self.words, int(rng.integers(2**31))))
            except InputError as error:
                raise InputError(f"A resample could not be trained. {error}") from error

        found = self.repeat(run, resamples + 1, "Resampling")
        return found[:-1], found[-1]

    def repeat(self, run: Callable[[int], np.ndarray], times: int, stage: str) -> np.ndarray:
        """Stack the results of many fits, which share one progress bar.

        With ample memory each thread takes a fit of its own, which beats sharing one.
        """

        def quietly(number: int) -> np.ndarray:
            with report_progress(lambda stage, total: nullcontext(lambda amount: None)):
                return run(number)

        model, found = self._model, []
        one = 200 * self.tokens.n_tokens + 64 * len(self.words) * model.n_components
        free = model.memory is None and getattr(model, "scheduler", None) is None
        side_by_side = free and thread_count() * one < memory_budget() / 2
        with progress(stage, times) as advance:
            for values in (parallel_map if side_by_side else map)(quietly, range(times)):
                found.append(values)
                advance(1)
        return np.array(found)

    def train(
        self, tokens: Tokens, words: Sequence[str], seed: int, iterations: int = 0
    ) -> Embeddings:
        """One fit on a fixed vocabulary, with enough iterations to keep the seed's noise small."""
        threads = None if self._model._repeats_on_threads else 1
        model = replace(self._model, random_state=seed, n_jobs=threads)
        if (own := getattr(model, "power_iterations", None)) is not None:
            fewest = RESAMPLE_ITERATIONS + (self.tokens.n_tokens >= LARGE)
            model.set_params(power_iterations=max(own, iterations, fewest))
        return model.refit(tokens, words)


def training_text(design: Design, chosen: np.ndarray, model: EmbeddingModel) -> Tokens:
    """The marked documents, with repeated lines limited as they are for any training."""
    tokens = design.tokens if chosen.all() else design.tokens.take(chosen)
    return tokens if model.keep_repeats else limit_repeats(tokens)


def vocabulary_size(tokens: Tokens, model: EmbeddingModel) -> int:
    """How many words the model's limits leave. It may be none."""
    size = int(np.count_nonzero(tokens.frequencies >= model.min_count))
    return min(size, model.max_vocab or size)


def warn_of_seed(part: float, model: EmbeddingModel) -> None:
    """Say so if much of the intervals' width would be there with no resampling at all."""
    if part > NOISY_SEED:
        fix = (
            "Raise `power_iterations`"
            if hasattr(model, "power_iterations")
            else "The default `method` has far less"
        )
        warnings.warn(
            f"About {part:.0%} of the variation between resamples is the noise of {model.method}'s "
            f"own seed, and not the corpus's. The intervals include it. {fix}.",
            InputWarning,
            stacklevel=3,
        )
