"""Scoring models on benchmarks, alone and against each other."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from cca_embed.embeddings import Embeddings
from cca_embed.embeddings.lookup import quoted
from cca_embed.evaluation.benchmark_type import Benchmark
from cca_embed.evaluation.benchmarks import BENCHMARKS, load_available, resolve
from cca_embed.evaluation.matching import Matcher, why_not_by_frequency
from cca_embed.evaluation.questions import Analogies
from cca_embed.evaluation.scores import N_RESAMPLES, Difference, Estimate, Score
from cca_embed.evaluation.word_pairs import WordPairs
from cca_embed.runtime.checks import check_integer
from cca_embed.runtime.errors import InputError, InputWarning
from cca_embed.runtime.files import StrPath

Model = Embeddings | StrPath


@dataclass(frozen=True)
class Report:
    """The result of :func:`evaluate`. ``pandas.DataFrame`` takes each of its lists of scores.

    Attributes
    ----------
    scores : list of Score
        Each model on the items that it covers.
    sections : list of Score
        The same for each section of an analogy set, named ``benchmark/section``.
    shared : list of Score
        With several models, each on the items that all of them cover.
    differences : list of Difference
        On those items, each model minus each later one.
    skipped : list of str
        The benchmarks whose data could not be had.
    """

    scores: list[Score] = field(default_factory=list)
    sections: list[Score] = field(default_factory=list)
    shared: list[Score] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)


def evaluate(
    models: Model | Mapping[str, Model],
    benchmarks: str | Benchmark | Iterable[str | Benchmark] | None = None,
    *,
    subwords: bool = False,
    n_resamples: int = N_RESAMPLES,
    random_state: int = 0,
) -> Report:
    """Score one model or compare several, with coverage and bootstrap 95% intervals.

    Similarity resamples the covered pairs. Analogies resample word pairs within each section, and
    categories resample whole categories, since the items of either succeed or fail together. Both
    are widened to Wilson's interval wherever that reaches further.

    Parameters
    ----------
    models : Embeddings, path, or a mapping from names to either
        Files are loaded one at a time.
    benchmarks : str or Benchmark, or several, optional
        Names come from ``BENCHMARKS`` and ``MORE_BENCHMARKS``.
        By default all of ``BENCHMARKS`` that are on this machine or can be downloaded.
    subwords : bool
        Also score pairs and categories whose words only have vectors from their subwords.
    n_resamples : int
        0 leaves out the intervals.
    random_state : int
        The seed of the resamples.

    Examples
    --------
    >>> model = Embeddings(["river", "stream", "bank"], [[1, 0], [4, 3], [0, 1]])
    >>> pairs = WordPairs([("river", "stream", 9), ("river", "bank", 4), ("river", "tax", 1)])
    >>> evaluate({"toy": model}, pairs).scores
    [Score(model='toy', benchmark='pairs', score=100.0, low=None, high=None, covered=2, total=3)]
    """
    check_integer("n_resamples", n_resamples, 0)
    check_integer("random_state", random_state, 0)
    tests, skipped = load_available(BENCHMARKS) if benchmarks is None else (resolve(benchmarks), [])
    named = models if isinstance(models, Mapping) else {model_name(models): models}
    outcomes: list[dict[str, np.ndarray]] = [{} for _ in tests]
    for name, model in named.items():
        matcher = Matcher(load_model(model), subwords=subwords)
        for test, by_model in zip(tests, outcomes, strict=True):
            by_model[name] = test._outcomes(matcher)
        covers = [_covered(by_model[name]).any() for by_model in outcomes]
        for caveat in _caveats(name, matcher.embeddings, tests, covers):
            warnings.warn(caveat, InputWarning, stacklevel=2)
        del matcher  # This frees the model before the next file is loaded.
    report = Report(skipped=skipped)
    for test, by_model in zip(tests, outcomes, strict=True):
        _add_scores(report, test, by_model, n_resamples, random_state)
    return report


def _covered(outcomes: np.ndarray) -> np.ndarray:
    return ~np.isnan(outcomes.reshape(len(outcomes), -1)[:, 0])


def _caveats(
    name: str, model: Embeddings, tests: list[Benchmark], covers: list[np.bool_]
) -> Iterator[str]:
    """What makes a model's scores mean less than they seem to."""
    for n in {test.n_candidates for test in tests if isinstance(test, Analogies)}:
        if reason := why_not_by_frequency(model, n):
            yield (
                f"Analogies are scored among the first {n:,} words of {name}, which should be the "
                f"most frequent, but its words {reason}. Sort them by frequency, or use them all "
                f"with `n_candidates={len(model)}`."
            )
    if missed := [test for test, some in zip(tests, covers, strict=True) if not some]:
        asked, held = (", ".join(map(quoted, w[:4])) for w in (missed[-1].words, model.words))
        yield (
            f"{name} covers nothing of {', '.join(test.name for test in missed)}. The words were "
            f"read as {asked}, and the model's are like {held}. Check the language, the columns, "
            "and tags such as the -n of sun-n."
        )


def _add_scores(
    report: Report, test: Benchmark, outcomes: dict[str, np.ndarray], n_resamples: int, seed: int
) -> None:
    known: dict[tuple[str, bytes], Estimate] = {}  # Models often cover the very same items.

    def estimate(model: str, chosen: np.ndarray) -> Estimate:
        if (key := (model, chosen.tobytes())) not in known:
            known[key] = test._estimate(outcomes[model], chosen, n_resamples, seed)
        return known[key]

    def score(model: str, name: str, chosen: np.ndarray, total: int) -> Score:
        return Score(model, name, *estimate(model, chosen).percent(), int(chosen.sum()), total)

    covered = {model: _covered(values) for model, values in outcomes.items()}
    for model, chosen in covered.items():
        report.scores.append(score(model, test.name, chosen, len(test)))
        for part, mask in test._parts().items():
            name = f"{test.name}/{part}"
            report.sections.append(score(model, name, chosen & mask, int(mask.sum())))
    if len(outcomes) > 1:
        shared = np.logical_and.reduce(list(covered.values()))
        report.shared.extend(score(model, test.name, shared, len(test)) for model in outcomes)
        for model, other in combinations(outcomes, 2):
            gap = (estimate(model, shared) - estimate(other, shared)).percent()
            report.differences.append(
                Difference(model, test.name, *gap, int(shared.sum()), len(test), other)
            )


def similarity(model: Model, pairs: str | WordPairs = "men", *, subwords: bool = False) -> Score:
    """Spearman's correlation between a model's cosines and people's ratings, times 100.

    ``pairs`` is ``"men"``, ``"simlex999"``, ``"wordsim353"``, ``"rare-words"``,
    ``"simverb3500"`` or your own.
    """
    return evaluate(model, pairs, subwords=subwords).scores[0]


def analogy(model: Model, questions: str | Analogies = "google-analogies") -> Score:
    """The percentage of analogy questions that a model answers. :func:`evaluate` adds sections."""
    return evaluate(model, questions).scores[0]


def model_name(model: Model) -> str:
    """What to call a model that came without a name."""
    return str(model.metadata.get("method", "model") if isinstance(model, Embeddings) else model)


def load_model(model: Model) -> Embeddings:
    """The model itself, or the one in a file."""
    if isinstance(model, str | os.PathLike):
        return Embeddings.load(model)
    if not isinstance(model, Embeddings):
        raise InputError(
            f"Cannot score a {type(model).__name__}. Give a fitted model's embeddings_, a file, "
            "or a dictionary of them by name."
        )
    return model
