"""Sweeps over a model's parameters and seeds."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, product
from typing import Any

import numpy as np
import pandas as pd

from cca_embed.counts.counts import Counts, is_counts_file
from cca_embed.embeddings import Embeddings
from cca_embed.evaluation.benchmarks import (
    SIMILARITY_BENCHMARKS,
    Benchmark,
    load_available,
    resolve,
)
from cca_embed.evaluation.journal import MEASURED, Journal, cell
from cca_embed.evaluation.report import evaluate
from cca_embed.evaluation.store import digest, settings_of
from cca_embed.models.base import READING, EmbeddingModel
from cca_embed.runtime.checks import resolve_seed
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.files import StrPath
from cca_embed.runtime.progress import progress
from cca_embed.runtime.threads import use_threads
from cca_embed.text import Corpus, Tokens, tokenize

Grid = Mapping[str, Iterable[Any]]


def sweep(
    model: EmbeddingModel,
    X: Corpus | Counts,
    grid: Grid | Sequence[Grid],
    *,
    seeds: Iterable[int] = range(5),
    benchmarks: str | Benchmark | Iterable[str | Benchmark] | None = None,
    n_resamples: int = 0,
    path: StrPath | None = None,
) -> pd.DataFrame:
    """Train and score a model at every point of a grid, with every seed.

    The text is tokenised once for each preprocessing and counted once for each context.

    Parameters
    ----------
    model : estimator
        Gives the parameters that the grid does not. It is left unchanged.
    X : corpus
        Whatever ``model.fit`` takes.
    grid : mapping of parameter name to values, or a list of such mappings
    seeds : iterable of int
    benchmarks : names, WordPairs or Analogies, optional
        By default the similarity benchmarks that are on this machine or can be downloaded.
    n_resamples : int
        Resamples for each run's own interval. By default there is none.
    path : path, optional
        A CSV file that gains each run as it finishes. A run that it already holds, with the same
        parameters, tokens and benchmarks, is not repeated.

    Returns
    -------
    DataFrame
        A row for each run and benchmark: ``method``, the grid's parameters, ``seed``,
        ``benchmark``, ``score``, ``low``, ``high``, ``covered`` and ``total``.
        :func:`summarize` reduces it to means and spreads.
    """
    grids = [grid] if isinstance(grid, Mapping) else list(grid)
    runs = _runs(model, grids, seeds)
    swept = ["method", *dict.fromkeys(name for grid in grids for name in grid)]
    tests = load_available(SIMILARITY_BENCHMARKS)[0] if benchmarks is None else resolve(benchmarks)
    if not tests:
        raise InputError("There is no benchmark to score. Name at least one.")
    benchmarks_key = digest([n_resamples, *([repr(test), test.rows] for test in tests)])
    journal = Journal(path)
    keys: dict[int, str] = {}
    with use_threads(model.n_jobs), progress("Sweeping", len(runs)) as advance:
        for corpus, readers in _corpora(X, runs):
            text = _fingerprint(corpus)
            keys |= {id(run): digest([text, benchmarks_key, settings_of(run)]) for run in readers}
            waiting = [run for run in readers if keys[id(run)] not in journal.rows]
            advance(len(readers) - len(waiting))
            for run, embeddings in _fit_all(corpus, waiting):
                scores = evaluate(embeddings, tests, n_resamples=n_resamples).scores
                journal.add(keys[id(run)], settings_of(run), scores)
                advance(1)
    rows = []
    for run in runs:
        labels = {name: cell(settings_of(run)[name]) for name in swept}
        rows += [labels | {"seed": run.random_state} | row for row in journal.rows[keys[id(run)]]]
    return pd.DataFrame(rows).astype(dict.fromkeys(("score", "low", "high"), float))


def summarize(runs: pd.DataFrame) -> pd.DataFrame:
    """Reduce the table of :func:`sweep` to a row for each setting and benchmark.

    ``mean`` and ``std`` are taken over the seeds that have a score, and ``seeds`` is their number.
    ``low`` and ``high``, if the runs have intervals, are the means of their ends.
    """
    by = [column for column in runs if column not in (*MEASURED, "seed", "job")]
    ends = {end: (end, "mean") for end in ("low", "high") if runs[end].notna().any()}
    return (
        runs.groupby(by, sort=False, dropna=False)
        .agg(
            mean=("score", "mean"),
            std=("score", "std"),
            seeds=("score", "count"),
            **ends,
            covered=("covered", "min"),
            total=("total", "first"),
        )
        .reset_index()
    )


def _runs(model: EmbeddingModel, grids: list[Grid], seeds: Iterable[int]) -> list[EmbeddingModel]:
    """An unfitted model for each distinct point and seed."""
    base, points = model.get_params(), []
    for grid in grids:
        for name, values in grid.items():
            if name == "random_state":
                raise InputError("The grid holds random_state. Give the seeds as seeds=[...].")
            if name not in base:
                raise InputError(
                    f"{type(model).__name__} has no parameter {name!r}. It has {', '.join(base)}."
                )
            if isinstance(values, str) or not isinstance(values, Iterable):
                raise InputError(f"The grid needs a list of values for {name}: [{values!r}].")
        points += [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    if not isinstance(seeds, Iterable):
        raise InputError(f"seeds must be a list of seeds, such as range({seeds!r}).")
    seeds = [resolve_seed(seed) for seed in seeds]
    runs = [type(model)(**base).set_params(**p, random_state=s) for s in seeds for p in points]
    if not runs:
        raise InputError("The sweep is empty. Give at least one seed and one value of each kind.")
    for run in runs:
        run._validate()
    return list({digest(settings_of(run)): run for run in runs}.values())


def _corpora(
    X: Corpus | Counts, runs: list[EmbeddingModel]
) -> Iterator[tuple[Counts | Tokens, list[EmbeddingModel]]]:
    """The corpus under each way of reading it, with the runs that read it so."""
    groups = _grouped(runs, lambda run: digest([settings_of(run)[name] for name in READING]))
    if isinstance(X, str | os.PathLike) and is_counts_file(X):
        X = Counts.load(X)
    if len(groups) > 1 and isinstance(X, Counts | Tokens):
        raise InputError("Counts and tokens are already preprocessed. Sweep over the text itself.")
    if len(groups) > 1 and isinstance(X, Iterator):
        X = list(X)
    for group in groups:
        options = {name: getattr(group[0], name) for name in READING}
        yield X if isinstance(X, Counts) else tokenize(X, **options), group


def _fit_all(
    corpus: Counts | Tokens, runs: list[EmbeddingModel]
) -> Iterator[tuple[EmbeddingModel, Embeddings]]:
    for scanners in _grouped(runs, lambda run: run.scan_key()):
        scanned = scanners[0].scan(corpus)
        for run in scanners:  # A copy is fitted, so that no vectors pile up.
            yield run, type(run)(**run.get_params()).fit(scanned).embeddings_


def _grouped(
    runs: list[EmbeddingModel], key: Callable[[EmbeddingModel], str]
) -> list[list[EmbeddingModel]]:
    groups: dict[str, list[EmbeddingModel]] = {}
    for run in runs:
        groups.setdefault(key(run), []).append(run)
    return list(groups.values())


def _fingerprint(corpus: Counts | Tokens) -> str:
    running = hashlib.sha256(json.dumps([corpus.words, corpus.preprocess]).encode())
    if isinstance(corpus, Tokens):
        arrays = corpus.blocks()
    else:
        running.update(repr(corpus).encode())
        matrices = (matrix.to_scipy(np.int64) for matrix in corpus.matrices)
        arrays = (array for m in matrices for array in (m.indptr, m.indices, m.data))
    for array in chain([corpus.frequencies], arrays):
        running.update(array.tobytes())
    return running.hexdigest()
