"""Exact, sparse and deep CCA at 50 dimensions, each beside the model that it should improve on.

The corpus is the file that ``CCA_EMBED_STUDY_TEXT`` names, or else the study corpus. Every row
records which. Each model is trained once, with seed 0 and ``n_jobs=1``, in its own process.
"""

import json
import multiprocessing
import os
import resource
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from cca_embed import OSCCA, DeepCCA, ExactCCA, InputError, SparseCCA
from cca_embed.evaluation import BENCHMARKS, evaluate
from study import Job, cache, key

DIMENSIONS = 50
CONTEXTS_SHOWN = 8
RAW = {"weighting": "uniform", "ridge": 100.0}

MODELS = {
    "oscca": OSCCA(DIMENSIONS),
    "exact": ExactCCA(DIMENSIONS),
    "diagonal": ExactCCA(DIMENSIONS, whitening="diagonal"),
    "exact-raw": ExactCCA(DIMENSIONS, **RAW),
    "diagonal-raw": ExactCCA(DIMENSIONS, whitening="diagonal", **RAW),
    "sparse": SparseCCA(DIMENSIONS),
    "sparser": SparseCCA(DIMENSIONS, penalty=0.004),
    "deep": DeepCCA(DIMENSIONS),
    "deep-untrained": DeepCCA(DIMENSIONS, epochs=0),
}
COMPARISONS = {
    "whitening": ["exact", "diagonal", "oscca"],
    "whitening-raw": ["exact-raw", "diagonal-raw"],
    "sparsity": ["sparse", "sparser", "exact"],
    "depth": ["deep", "deep-untrained", "oscca"],
}


def given_text() -> Path | None:
    """The caller's corpus, if there is one."""
    name = os.environ.get("CCA_EMBED_STUDY_TEXT")
    if name and not Path(name).is_file():
        raise InputError(f"CCA_EMBED_STUDY_TEXT is {name}, which is not a file. Name a text file.")
    return Path(name) if name else None


def corpus_name() -> str:
    """What the recorded rows call their corpus."""
    return path.stem if (path := given_text()) else "the study corpus"


def describe(model: Any) -> dict[str, Any]:
    """``cache.describe``, for the corpus in force."""
    path = given_text()
    given = {"corpus": f"{path.name}, {path.stat().st_size} bytes"} if path else {}
    return cache.describe(model) | given


def jobs() -> Iterator[Job]:
    for name, group in COMPARISONS.items():
        yield Job(name, {model: describe(MODELS[model]) for model in group}, partial(_rows, group))
    yield Job("sparse", describe(MODELS["sparse"]), _contexts, table="sparse_contexts")


def _rows(group: list[str]) -> Iterator[dict[str, Any]]:
    """Each model's scores and cost, where ``other`` is empty, then the paired differences."""
    report = evaluate({name: _trained(name) for name in group}, BENCHMARKS)
    n_tokens = _facts(group[0])["figures"]["n_tokens"]
    start = {"corpus": corpus_name(), "n_tokens": n_tokens, "model": "", "other": ""}
    for score in report.scores:
        yield start | asdict(score) | _facts(score.model)["figures"]
    yield from (start | asdict(difference) for difference in report.differences)


def _contexts() -> list[dict[str, Any]]:
    return [{"corpus": corpus_name()} | row for row in _facts("sparse")["contexts"]]


def _facts(name: str) -> dict[str, Any]:
    return json.loads(_trained(name).with_suffix(".json").read_text())


def _trained(name: str) -> Path:
    def make(path: Path) -> None:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            pool.submit(_train, MODELS[name], given_text() or cache.corpus_file(), path).result()

    return cache.made_once(f"models/{name}-{key(describe(MODELS[name]))}.npz", make)


def _train(model: Any, text: Path, path: Path) -> None:
    start = time.process_time()
    model.set_params(n_jobs=1, preprocess=cache.STEPS, unit="line").fit(text)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    figures = {
        "n_tokens": model.embeddings_.metadata["n_tokens"],
        "n_words": len(model.embeddings_),
        "processor_seconds": time.process_time() - start,
        "peak_gigabytes": peak * (1e-9 if sys.platform == "darwin" else 1024e-9),
    }
    if hasattr(model, "correlations_"):
        figures["first_correlation"] = float(model.correlations_[0])
        figures["total_correlation"] = float(model.correlations_.sum())
    contexts = []
    if isinstance(model, SparseCCA):
        used = [model.top_contexts(dimension, None) for dimension in range(DIMENSIONS)]
        figures["median_contexts"] = float(np.median([len(column) for column in used]))
        contexts = [
            {"dimension": dimension, "contexts": len(column), **context._asdict()}
            for dimension, column in enumerate(used)
            for context in column[:CONTEXTS_SHOWN]
        ]
    path.with_suffix(".json").write_text(json.dumps({"figures": figures, "contexts": contexts}))
    model.embeddings_.save(path)
