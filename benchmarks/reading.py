"""How fast JSON Lines and CSV are read, beside plain text: ``python -m benchmarks.reading CORPUS``.

The corpus's words are written as records of two lengths, with three fields each. Every file is
tokenised without preprocessing, and the least processor time is kept. ``--against COMMIT`` times
that commit's package on the same files, in the same run.
"""

import argparse
import csv
import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.record import ROOT, corpus_name, record

RECORD_WORDS = (20, 400)
_TIME = """
import json, sys, time, warnings
from cca_embed.text import tokenize
warnings.simplefilter("ignore")
def seconds(path):
    start = time.process_time()
    tokenize(path, preprocess="none")
    return time.process_time() - start
paths = sys.argv[2:]
rounds = [[seconds(path) for path in paths] for _ in range(int(sys.argv[1]))]
print(json.dumps([min(times) for times in zip(*rounds)]))
"""


def write_files(corpus: Path, folder: Path) -> Iterator[tuple[str, int, Path]]:
    """Write the same words in each format, and yield the format, a record's words and the file."""
    words = corpus.read_text(encoding="utf-8").split()
    for length in RECORD_WORDS:
        records = [
            {
                "id": number,
                "date": f"{1950 + number % 70}-{1 + number % 12:02}-{1 + number % 28:02}",
                "party": ("Labour", "Green", "Liberal")[number % 3],
                "text": " ".join(words[start : start + length]) + ", they said.",
            }
            for number, start in enumerate(range(0, len(words), length))
        ]
        plain, lines, table = (folder / f"{length}.{end}" for end in ("txt", "jsonl", "csv"))
        plain.write_text("".join(f"{one['text']}\n" for one in records), encoding="utf-8")
        lines.write_text("".join(f"{json.dumps(one)}\n" for one in records), encoding="utf-8")
        with table.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([records[0], *(one.values() for one in records)])
        yield from [("plain text", length, plain), ("JSON Lines", length, lines)]
        yield "CSV", length, table


def least_seconds(package: Path, paths: list[Path], repeats: int) -> list[float]:
    """The least processor time for each file, with the package that lies in this folder."""
    command = [sys.executable, "-c", _TIME, str(repeats), *map(str, paths)]
    settings = os.environ | {"PYTHONPATH": str(package)}
    return json.loads(subprocess.check_output(command, cwd=package, env=settings))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--against", metavar="COMMIT")
    parser.add_argument("--repeats", type=int, default=4)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        files = list(write_files(args.corpus, folder := Path(name)))
        paths = [path for *_, path in files]
        times = {"now": least_seconds(ROOT, paths, args.repeats)}
        if args.against:
            packed = subprocess.check_output(
                ["git", "archive", args.against, "cca_embed"], cwd=ROOT
            )
            with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
                archive.extractall(folder, filter="data")
            times[args.against] = least_seconds(folder, paths, args.repeats)
    rows = [
        {
            "corpus": corpus_name(args.corpus),
            "code": code,
            "format": format,
            "record_words": length,
            "cpu_seconds": round(seconds[at], 3),
            "times_plain_text": round(seconds[at] / seconds[at - at % 3], 2),
            "times_now": round(seconds[at] / times["now"][at], 2),
        }
        for code, seconds in times.items()
        for at, (format, length, _) in enumerate(files)
    ]
    record("reading", rows, ["corpus", "code", "format", "record_words"])


if __name__ == "__main__":
    main()
