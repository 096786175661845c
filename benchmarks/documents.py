"""What documents, fields and the reading options cost: ``python -m benchmarks.documents CORPUS``.

Times are ratios to tokenising the same words as one plain file, in the same run. Peaks of memory
are those of a whole process, beside the budget that it was given.
"""

import argparse
import json
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.measure import measure
from benchmarks.record import corpus_name, record
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.memory import parse_size, use_memory
from cca_embed.runtime.threads import slices, use_threads
from cca_embed.text import tokenize

WORDS_PER_RECORD = 10
BUDGET = "500MB"
_READ = """
import sys
from cca_embed.runtime.memory import use_memory
from cca_embed.text import tokenize
with use_memory(sys.argv[2]):
    tokenize(sys.argv[1])
"""


def speeds(corpus: Path, folder: Path, repeats: int) -> Iterator[dict[str, object]]:
    """The least processor time of each way to read or rearrange the corpus, on one thread."""
    words = corpus.read_text(encoding="utf-8").split()
    texts = [" ".join(words[part]) for part in slices(len(words), WORDS_PER_RECORD)]
    records = folder / "records.jsonl"
    with records.open("w") as file:
        for number, text in enumerate(texts):
            print(json.dumps({"id": number, "year": 1950 + number % 70, "text": text}), file=file)
    tokens = tokenize(records)
    jobs: dict[str, Callable[[], object]] = {
        "plain file": partial(tokenize, corpus),
        "unit=paragraph": partial(tokenize, corpus, unit="paragraph"),
        "unit=document": partial(tokenize, corpus, unit="document"),
        "dedupe": partial(tokenize, corpus, dedupe=True),
        "ten-word strings": partial(tokenize, texts),
        "ten-word JSON records": partial(tokenize, records),
        "ten-word JSON records, where": partial(tokenize, records, where="year>=1950"),
        "resample": partial(tokens.resample, 0),
        "groupby": partial(tokens.groupby, "year", 10),
    }
    seconds = {name: min(_seconds(job) for _ in range(repeats)) for name, job in jobs.items()}
    for name, taken in seconds.items():
        ratio = round(taken / seconds["plain file"], 2)
        yield {
            "corpus": corpus_name(corpus),
            "job": name,
            "seconds": round(taken, 2),
            "ratio": ratio,
        }


def _seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def _fits(path: Path, budget: str) -> bool:
    try:
        with use_memory(budget):
            tokenize(path)
    except InputError:
        return False
    return True


def peaks(folder: Path, scale: float) -> Iterator[dict[str, object]]:
    """Hard cases under ``BUDGET`` or, if that is refused, under the least that is not."""
    wide = {f"field{number}": "x" * 40 for number in range(10)}
    cases: dict[str, tuple[int, Callable[[int], str]]] = {
        "records of 11 fields": (2_000_000, lambda n: json.dumps({"id": n, **wide, "text": "a b"})),
        "distinct short tokens": (3_000_000, "w{:x} a".format),
        "distinct tokens of 64 letters": (1_000_000, "{:z<64x} a".format),
        "distinct tokens to preprocess": (1_500_000, "É{:x} a".format),
    }
    for name, (size, line) in cases.items():
        path, budget, size = folder / "case.txt", BUDGET, int(scale * size)
        with path.open("w", encoding="utf-8") as file:
            file.writelines(f"{line(number)}\n" for number in range(size))
        while not _fits(path, budget):
            budget = f"{parse_size(budget) // 10**6 + 100}MB"
        peak = measure([sys.executable, "-W", "ignore", "-c", _READ, path, budget]).peak_gb
        budget_mb, peak_mb = parse_size(budget) // 10**6, round(1000 * peak)
        yield {"case": name, "size": size, "budget_mb": budget_mb, "peak_mb": peak_mb}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a plain UTF-8 text file")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="of the cases for memory")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder, use_threads(1):
        record(
            "documents_speed",
            speeds(options.corpus, Path(folder), options.repeats),
            ["corpus", "job"],
        )
        record("documents_memory", peaks(Path(folder), options.scale), ["case"])


if __name__ == "__main__":
    main()
