"""Every method at its defaults, beside tuned word2vec and fastText.

Each is trained once, with 200 dimensions, seed 0 and the steps ``cache.STEPS``. The intervals
reflect the size of the benchmarks, not the seed.
"""

from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from typing import Any

from cca_embed import CBOW, SkipGram
from cca_embed.evaluation import BENCHMARKS, Difference, WordPairs, evaluate, load_benchmark
from cca_embed.evaluation.benchmarks import Benchmark
from cca_embed.models import METHODS, model_class
from study import Job, cache
from study.fasttext import FastText
from study.grids import LATE

SIMLEX_VERBS = 222  # its last pairs
DEFAULT = "smoothed-cca"
SLOWEST = "skipgram-tuned"  # the other models' rows do not wait for it
ELSEWHERE = ("exact-cca", "sparse-cca", "deep-cca")  # smaller by default; see open_questions


def models() -> dict[str, Any]:
    """The unfitted models by name. ``cache.trained`` gives the vectors of one."""
    defaults = {method: model_class(method)(200) for method in METHODS if method not in ELSEWHERE}
    tuned = {"window": 10, "sample": 1e-4, "epochs": 20, "n_jobs": 1}
    return defaults | {
        "cbow": CBOW(n_jobs=1),  # word2vec repeats only on one thread
        "skipgram": SkipGram(n_jobs=1),
        "tscca-published": model_class("tscca")(variant="published"),
        "fasttext": FastText(),
        "cbow-tuned": CBOW(**tuned, learning_rate=0.05),
        "skipgram-tuned": SkipGram(**tuned),
    }


def jobs() -> Iterator[Job]:
    chosen = models()
    for name, model in chosen.items():
        late = LATE if name == SLOWEST else 0
        yield Job(name, cache.describe(model), partial(_scores, name, model), round=late)
    groups = {  # the default changes most often, so its differences have a job of their own
        "paired": ([name for name in chosen if name not in (DEFAULT, SLOWEST)], None),
        f"paired-{SLOWEST}": (["oscca", "skipgram", "fasttext", SLOWEST], SLOWEST),
        f"paired-{DEFAULT}": (["oscca", "fasttext", "cbow-tuned", SLOWEST, DEFAULT], DEFAULT),
    }
    for job, (names, other) in groups.items():
        group = {name: chosen[name] for name in names}
        settings = {name: cache.describe(model) for name, model in group.items()}
        run = partial(_paired, group, other)
        yield Job(job, settings, run, table="comparison_paired", round=LATE if other else 0)


def benchmarks() -> list[Benchmark]:
    found = [load_benchmark(name) for name in BENCHMARKS]
    simlex = found[BENCHMARKS.index("simlex999")]
    return [*found, WordPairs(simlex.rows[-SIMLEX_VERBS:], "simlex-verbs")]


def _scores(name: str, model: Any) -> list[dict[str, Any]]:
    report = evaluate({name: cache.model_file(model)}, benchmarks())
    seconds = {f"{stage}_seconds": s for stage, s in cache.processor_seconds(model).items()}
    return [asdict(score) | seconds for score in report.scores + report.sections]


def _paired(chosen: dict[str, Any], other: str | None) -> list[Difference]:
    """Each model minus each later one, or only minus ``other``."""
    files = {name: cache.model_file(model) for name, model in chosen.items()}
    return [gap for gap in evaluate(files, benchmarks()).differences if other in (None, gap.other)]
