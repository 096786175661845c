"""Scoring models on the downstream tasks, beside the random floor."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np

from cca_embed.evaluation.bootstrap import ratio
from cca_embed.evaluation.downstream.features import Source, WordFeatures, source_of
from cca_embed.evaluation.downstream.tasks import Task, load_tasks
from cca_embed.evaluation.report import Model, Report, load_model, model_name
from cca_embed.evaluation.scores import N_RESAMPLES, Difference, Estimate, Score
from cca_embed.runtime.checks import check_integer
from cca_embed.runtime.errors import InputError, log
from cca_embed.runtime.progress import progress
from cca_embed.runtime.threads import use_threads

FLOOR = "random vectors"
FLOOR_DIM = 200


def evaluate_downstream(
    models: Model | Mapping[str, Model],
    tasks: Sequence[Task] | None = None,
    *,
    floor: bool = True,
    n_resamples: int = N_RESAMPLES,
    random_state: int = 0,
) -> Report:
    """Train a small fixed learner for each task over frozen vectors, and score it.

    The floor is a model with no vocabulary: every word that the training set repeats gets a random
    vector. Intervals resample the test sentences, and leave out the learner's own randomness and
    the likeness of sentences within an article. Another processor acts like another seed.

    Parameters
    ----------
    models : Embeddings, path, or a mapping from names to either
        A word outside the vocabulary gets a vector from its subwords, if the model has them.
    tasks : list of Task, optional
        From :func:`load_tasks`. By default, all three on UD English EWT and WikiGold.
    floor : bool
        Also score random vectors of 200 dimensions, as the last model, ``"random vectors"``.
    n_resamples : int
        Bootstrap resamples of the test sentences. 0 leaves out the intervals.
    random_state : int
        The seed of the learners, the random vectors and the resamples.

    Returns
    -------
    Report
        ``scores`` holds ``pos``, ``ner``, ``uas`` and ``las``, and ``differences`` each model minus
        each later one. Every test token is scored; ``covered`` counts those that had a vector.
    """
    check_integer("n_resamples", n_resamples, 0)
    check_integer("random_state", random_state, 0)
    named = dict(models) if isinstance(models, Mapping) else {model_name(models): models}
    if floor and FLOOR in named:
        raise InputError(f"The name {FLOOR!r} is taken by the floor. Rename that model.")
    tasks = load_tasks() if tasks is None else tasks

    results: dict[str, list[tuple[Score, Estimate]]] = {}
    names = [*named, FLOOR] if floor else [*named]
    with use_threads(1), progress("Downstream tasks", len(names) * len(tasks)) as advance:
        for name in names:
            embeddings = load_model(named[name]) if name in named else None
            if embeddings is not None and embeddings.subwords is not None:
                log.info("%s gives unseen words a vector from their subwords.", name)
            source, dim = source_of(embeddings), FLOOR_DIM if embeddings is None else embeddings.dim
            for task in tasks:
                for score, estimate in _run(name, source, dim, task, n_resamples, random_state):
                    results.setdefault(score.benchmark, []).append((score, estimate))
                advance(1)

    report = Report()
    for benchmark, found in results.items():
        report.scores.extend(score for score, _ in found)
        for (a, first), (b, second) in combinations(found, 2):
            gap = (first - second).percent()
            report.differences.append(
                Difference(a.model, benchmark, *gap, a.total, a.total, b.model)
            )
    return report


def _run(
    name: str, source: Source, dim: int, task: Task, n_resamples: int, random_state: int
) -> Iterator[tuple[Score, Estimate]]:
    rng = np.random.default_rng(random_state)
    pairs, covered = [], 0
    for train, test in task.folds:
        features = WordFeatures(source, dim, train, test, rng)
        pairs += list(zip(test, task.learner(features, train, test, rng), strict=True))
        covered += int(features.has_vector[features.rows(test)].sum())
    total = sum(len(gold.words) for gold, _ in pairs)
    for benchmark, metric in task.metrics.items():
        estimate = ratio(np.array([metric(*pair) for pair in pairs]), n_resamples, random_state)
        yield Score(name, benchmark, *estimate.percent(), covered, total), estimate
