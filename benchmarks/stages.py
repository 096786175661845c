"""Time each stage of the default model beside a plain operation that bounds it on this machine.

python -m benchmarks.stages CORPUS [--threads N]

CORPUS is a plain text file. The bounds are floors that no implementation of the stage is likely to
reach, measured on as many threads: see BOUNDS.
"""

import argparse
import os
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.measure import measure, median_cost
from benchmarks.record import SCRATCH, corpus_name, record
from cca_embed import SmoothedCCA
from cca_embed.counts.kernels import histogram
from cca_embed.linalg import dense
from cca_embed.models import base, smoothed_cca
from cca_embed.models.default.refining import BAG_COLUMNS, feature_columns, fitted_words
from cca_embed.runtime.threads import available_cores, parallel_for, use_threads
from cca_embed.text import tokenize

BOUNDS = {
    "start-up": "importing NumPy",
    "reading": "a histogram of the file's bytes",
    "counting": "as many additions to a table in cache",
    "the SVD": "the whole pass's operations at dense speed",
    "the contexts again": "its products at dense speed",
    "whitening": None,
    "spelling": "copying one vector for each affix, twice",
    "writing": "writing as many bytes",
}


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


@contextmanager
def clocked(owner: Any, name: str, clock: dict[str, float], stage: str) -> Iterator[None]:
    """Add the time spent in one function to ``clock[stage]``."""
    original = getattr(owner, name)

    def timed(*arguments: Any, **options: Any) -> Any:
        clock[stage] -= time.perf_counter()
        result = original(*arguments, **options)
        clock[stage] += time.perf_counter()
        return result

    with patch.object(owner, name, timed):
        yield


def profile(corpus: Path, output: Path) -> tuple[dict[str, float], SmoothedCCA]:
    """Seconds in each stage, and the fitted model."""
    warm_up = "import cca_embed; cca_embed.SmoothedCCA(1, min_count=1).fit(['a b c'])"
    clock: dict[str, float] = defaultdict(float)
    clock["start-up"] = median_cost([sys.executable, "-c", warm_up], 3).seconds
    model = SmoothedCCA(preprocess="none")
    SmoothedCCA().fit(tokenize(corpus, preprocess="none").head(200_000))  # loads every kernel
    with (
        clocked(base, "read", clock, "reading"),
        clocked(SmoothedCCA, "_count", clock, "counting"),
        clocked(smoothed_cca, "balance", clock, "the SVD"),
        clocked(smoothed_cca, "shifted_svd", clock, "the SVD"),
        clocked(smoothed_cca, "add_context_estimate", clock, "the contexts again"),
        clocked(smoothed_cca, "whiten", clock, "whitening"),
        clocked(smoothed_cca, "add_spelling", clock, "spelling"),
    ):
        model.fit(corpus, keep_text=False)
    clock["writing"] = seconds(lambda: model.embeddings_.save(output))
    return clock, model


def bounds(corpus: Path, output: Path, model: SmoothedCCA, threads: int) -> dict[str, float]:
    """The seconds that each entry of ``BOUNDS`` takes for a job of this size."""

    def rate(work: Callable[[], object], units: float) -> float:
        runs = (seconds(lambda: parallel_for(lambda _: work(), range(threads))) for _ in range(5))
        return threads * units / min(runs)

    def write(data: bytes) -> None:
        with output.open("wb") as file:
            file.write(data)
            os.fsync(file.fileno())

    words, n_tokens = model.embeddings_.words, model.embeddings_.metadata["n_tokens"]
    ids = np.random.default_rng(0).integers(256, size=10**7, dtype=np.int32)
    tall, square = np.ones((16 * dense.BLOCK_ROWS, 256), np.float32), np.eye(256, dtype=np.float32)
    additions = rate(lambda: histogram(ids, 256), len(ids))
    flops = rate(lambda: tall @ square, 2 * tall.size * 256)
    copied = rate(tall.copy, tall.nbytes)
    affixes = sum(min(len(word), 8) + min(len(word), 4) for word in words)
    channels = model._context().channels
    written, features = output.read_bytes(), sum(feature_columns(c, 200) for c in channels)
    regression = fitted_words(len(words)) * (features + 200) ** 2 + len(words) * features * 400
    return {
        "start-up": measure([sys.executable, "-c", "import numpy"]).seconds,
        "reading": corpus.stat().st_size / additions,
        "counting": sum(len(c.weights) for c in channels) * n_tokens / additions,
        "the SVD": 2 * 2 * model.n_entries_ * 256 / flops,
        "the contexts again": (2 * model.n_entries_ * BAG_COLUMNS + regression) / flops,
        "spelling": 2 * affixes * 200 * 4 / copied,
        "writing": seconds(lambda: write(written)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--threads", type=int, default=available_cores())
    options = parser.parse_args()
    SCRATCH.mkdir(exist_ok=True)
    output = SCRATCH / "stages.bin"
    with use_threads(1):
        single, _ = profile(options.corpus, output)
    with use_threads(options.threads):
        clock, model = profile(options.corpus, output)
        floors = bounds(options.corpus, output, model, options.threads)
    rows = [
        {
            "corpus": corpus_name(options.corpus),
            "stage": stage,
            "one_thread": round(single[stage], 3),
            "seconds": round(clock[stage], 3),
            "bound_seconds": round(floors[stage], 3) if bound else None,
            "bound": bound,
        }
        for stage, bound in BOUNDS.items()
    ]
    record("bench_stages", rows, ["corpus", "stage"])


if __name__ == "__main__":
    main()
