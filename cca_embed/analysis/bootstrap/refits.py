"""The bootstrap over documents: one converged fit, and one more for each resample."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace

import numpy as np

from cca_embed.counts.vocabulary import vocabulary_size
from cca_embed.embeddings import Embeddings
from cca_embed.models.base import EmbeddingModel
from cca_embed.runtime.checks import check_integer, resolve_seed
from cca_embed.runtime.errors import InputError, InputWarning, log
from cca_embed.runtime.memory import memory_budget
from cca_embed.runtime.progress import progress, report_progress
from cca_embed.runtime.threads import parallel_map, thread_count
from cca_embed.text import Tokens

FEWEST_RESAMPLES, MOST_RESAMPLES = 2, 10_000
FEWEST_DOCUMENTS = 10
BLOCKS = 100
FULL_ITERATIONS, RESAMPLE_ITERATIONS = 8, 3  # the fewest power iterations
LARGE = 10**7  # tokens: a larger corpus varies less, so the seed needs one iteration more
NOISY_SEED = 0.25

Measure = Callable[[Embeddings], np.ndarray]


def check_resamples(resamples: int) -> None:
    """Refuse a number of resamples before any text is read."""
    check_integer("resamples", resamples, FEWEST_RESAMPLES, MOST_RESAMPLES)


class Bootstrap:
    """A corpus and a model, to be trained on the corpus and on its resamples.

    Attributes
    ----------
    tokens : Tokens
        The corpus. Its documents are what is drawn, and are blocks of lines if it had too few.
    unit : {"documents", "blocks of lines"}
    words : list of str
        The vocabulary, which every fit shares.
    """

    def __init__(self, tokens: Tokens, model: EmbeddingModel, name: str = "The corpus") -> None:
        self.words = tokens.words[
            : vocabulary_size(tokens.frequencies, model.min_count, model.max_vocab)
        ]
        self.tokens, self.unit = tokens, "documents"
        if (effective := self.effective_size()) < FEWEST_DOCUMENTS:
            self.tokens = tokens.split_documents(max(1, tokens.n_tokens // BLOCKS))
            self.unit = "blocks of lines"
            n = int(np.count_nonzero(tokens.document_lengths))
            has = f"has {n:,} document{'s' * (n > 1)}"
            if n >= FEWEST_DOCUMENTS:
                has = f"has most of its text in about {effective:.0f} of its {n:,} documents"
            log.info(
                "%s %s, so %s blocks of consecutive lines are resampled instead. The intervals "
                "speak of this text, and leave out how other documents would differ.",
                *(name, has, f"{self.tokens.n_documents:,}"),
            )
        self._model, self._seed = model, resolve_seed(model.random_state)

    def describe(self) -> str:
        """What a resample draws, such as "233 documents"."""
        return f"{self.tokens.n_documents:,} {self.unit}"

    def effective_size(self) -> float:
        """The number of equal documents that would weigh as these do: (Σn)² / Σn²."""
        lengths = self.tokens.document_lengths.astype(np.float64)
        return float(lengths.sum() ** 2 / (lengths @ lengths))

    def documents_with(self, rows: Sequence[int]) -> np.ndarray:
        """For each of these words, the number of documents that hold it."""
        distinct, place = np.unique(np.array(rows, np.int64), return_inverse=True)
        number = np.full(len(self.tokens.words) + 1, -1)  # a line's end takes the last entry
        number[distinct] = np.arange(len(distinct))
        starts, done, seen = self.tokens.document_starts, 0, []
        for block in self.tokens.blocks():
            at = np.flatnonzero(number[block] >= 0)
            documents = np.searchsorted(starts, done + at, "right")
            seen.append(np.unique(documents * len(distinct) + number[block[at]]))
            done += len(block)
        owners = np.unique(np.concatenate(seen)) % len(distinct)
        return np.bincount(owners, minlength=len(distinct))[place]

    def fit(self) -> Embeddings:
        """The vectors of the whole corpus, with a randomized SVD run until it has converged."""
        return self._train(self.tokens, self._seed, FULL_ITERATIONS)

    def repeat(self, measure: Measure, resamples: int) -> tuple[np.ndarray, np.ndarray]:
        """``measure`` for each resample, stacked, and for the whole corpus trained likewise.

        The latter differs from :meth:`fit` only by the seed's noise. Each fit starts afresh: one
        that starts from the full fit's subspace stays too near to it.
        """
        iterations = RESAMPLE_ITERATIONS + (self.tokens.n_tokens >= LARGE)

        def run(number: int) -> np.ndarray:
            draw, seed = np.random.SeedSequence([self._seed, number]).generate_state(2).tolist()
            tokens = self.tokens.resample(draw, keep_vocabulary=True) if number else self.tokens
            with report_progress(lambda stage, total: nullcontext(lambda amount: None)):
                try:
                    return measure(self._train(tokens, seed, iterations))
                except InputError as error:
                    raise InputError(f"A resample could not be trained. {error}") from error

        found = []
        with progress("Resampling", resamples + 1) as advance:
            for values in (parallel_map if self._fits_side_by_side() else map)(
                run, range(resamples + 1)
            ):
                found.append(values)
                advance(1)
        return np.array(found[1:]), found[0]

    def _train(self, tokens: Tokens, seed: int, iterations: int) -> Embeddings:
        model = replace(self._model, random_state=seed, n_jobs=None)
        if not model._repeats_on_threads:
            model.n_jobs = 1
        if (own := getattr(model, "power_iterations", None)) is not None:
            model.set_params(power_iterations=max(own, iterations))
        return model.refit(tokens, self.words)

    def _fits_side_by_side(self) -> bool:
        """Whether there is ample memory for a fit on each thread, which beats sharing one fit."""
        model = self._model
        if model.memory is not None or getattr(model, "scheduler", None) is not None:
            return False
        one = 200 * self.tokens.n_tokens + 64 * len(self.words) * model.n_components
        return thread_count() * one < memory_budget() / 2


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
