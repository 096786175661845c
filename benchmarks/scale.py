"""Check that a memory cap holds, on real text and on a long generated one.

python -m benchmarks.scale memory CORPUS [--memory 1GB]   the text, and the text as one line
python -m benchmarks.scale zipf [--millions 25 100 400] [--memory 4GB]
"""

import argparse
import filecmp
import re
from pathlib import Path

from benchmarks import zipf
from benchmarks.measure import Cost, cca_embed, measure
from benchmarks.record import SCRATCH, corpus_name, record


def train(corpus: Path, name: str, *options: object) -> tuple[Path, Cost]:
    output = SCRATCH / f"{name}.bin"
    return output, measure(cca_embed("train", corpus, "-o", output, "--force", *options))


def beside_plain_run(
    corpus: Path, *options: object, shared: tuple[object, ...] = ()
) -> dict[str, object]:
    """A run with ``options``, against one without. Both take the ``shared`` options."""
    plain, before = train(corpus, "plain", *shared)
    other, after = train(corpus, "other", *options, *shared)
    return {
        "corpus": corpus_name(corpus),
        "options": " ".join(map(str, (*options, *shared))),
        "plain_seconds": before.seconds,
        "plain_peak_gb": before.peak_gb,
        "seconds": after.seconds,
        "peak_gb": after.peak_gb,
        "time_ratio": round(after.seconds / before.seconds, 2),
        "same_bytes": filecmp.cmp(plain, other, shallow=False),
    }


def memory(options: argparse.Namespace) -> None:
    joined = SCRATCH / f"{corpus_name(options.corpus)}-one-line.txt"
    joined.write_bytes(options.corpus.read_bytes().replace(b"\n", b" "))
    rows = [beside_plain_run(path, "--memory", options.memory) for path in (options.corpus, joined)]
    joined.unlink()
    record("scale", rows, ["corpus", "options"])


def long_text(options: argparse.Namespace) -> None:
    text, written = SCRATCH / "zipf.txt", 0
    for tokens in sorted(10**6 * millions for millions in options.millions):
        zipf.extend(text, written, tokens)
        written = tokens
        log = SCRATCH / "zipf.log"
        command = cca_embed(
            "train", text, "-o", SCRATCH / "zipf.bin", "--memory", options.memory, "--force"
        )
        with log.open("wb") as file:
            cost = measure(command, stderr=file)
        sizes = re.search(r"([\d,]+) words.* ([\d,]+) non-zero counts", log.read_text(), re.DOTALL)
        words, entries = (int(size.replace(",", "")) for size in sizes.groups())
        row = {"tokens": tokens, "words": words, "entries": entries, "memory": options.memory}
        record("scale_zipf", [row | cost._asdict()], ["tokens", "memory"])
    text.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    commands = parser.add_subparsers(required=True)
    for name, run in [
        ("memory", memory),
        ("zipf", long_text),
    ]:
        command = commands.add_parser(name)
        command.set_defaults(run=run)
        if name == "memory":
            command.add_argument("corpus", type=Path)
        command.add_argument("--memory", default="1GB" if name == "memory" else "4GB")
        if name == "zipf":
            command.add_argument("--millions", nargs="+", type=int, default=[25, 100, 400])
    options = parser.parse_args()
    SCRATCH.mkdir(exist_ok=True)
    options.run(options)


if __name__ == "__main__":
    main()
