"""Time this checkout beside another one, on raw text with the default preprocessing.

python -m benchmarks.raw_text OTHER_CHECKOUT CORPUS... [--preprocess default] [--repeats 3]

Reading is timed inside a process whose kernels are loaded, on one thread and on two. Training is a
whole process. The two checkouts take turns, and each figure is the best of its runs. The column
reading_adds is the change in reading time as a share of the other checkout's training time, so it
shows what the preprocessing costs apart from any change in the later stages.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import cca_embed, measure
from benchmarks.record import ROOT, corpus_name, record

_READ = """
import sys, time
from cca_embed.runtime.threads import use_threads
from cca_embed.text import tokenize
corpus, preprocess, threads = sys.argv[1:]
tokenize(["Load the kernels first, as a café's text would need."] * 9, preprocess=preprocess)
with use_threads(int(threads)):
    start = time.perf_counter()
    tokenize(corpus, preprocess=preprocess)
    print(time.perf_counter() - start)
"""


def run_once(checkout: Path, corpus: Path, preprocess: str, folder: str) -> dict[str, float]:
    """Read the corpus twice and train on it once, with the package in ``checkout``."""
    env = {"PYTHONPATH": str(checkout), "PYTHONSAFEPATH": "1"}
    figures = {}
    for threads in (1, 2):
        command = [sys.executable, "-c", _READ, str(corpus), preprocess, str(threads)]
        printed = subprocess.check_output(command, env=os.environ | env)
        figures[f"reading_{threads}"] = float(printed)
    output = Path(folder, "vectors.npz")
    output.unlink(missing_ok=True)
    options = "--preprocess", preprocess, "--threads", 2, "-o", output
    cost = measure(cca_embed("train", corpus, *options), env)
    return figures | {"training": cost.seconds, "peak_gb": cost.peak_gb}


def main() -> None:
    """Record a row for each corpus."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("other", type=Path, help="the root of another checkout")
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--preprocess", default="default")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    checkouts, rows = {"before": options.other.resolve(), "after": ROOT}, []
    for corpus in options.corpora:
        best: dict[str, float] = {}
        with tempfile.TemporaryDirectory() as folder:
            for side, checkout in [*checkouts.items()] * options.repeats:
                for name, value in run_once(checkout, corpus, options.preprocess, folder).items():
                    key = f"{name}_{side}"
                    best[key] = min(round(value, 2), best.get(key, value + 1))
        added = (best["reading_2_after"] - best["reading_2_before"]) / best["training_before"]
        row = {"corpus": corpus_name(corpus), "preprocess": options.preprocess}
        rows.append(row | dict(sorted(best.items())) | {"reading_adds": round(added, 3)})
    record("raw_text", rows, ["corpus", "preprocess"])


if __name__ == "__main__":
    main()
