"""Train the default model and its peers on one text, each as a whole process, and score them.

python -m benchmarks.compare CORPUS [--peers NAME...] [--german FOLDER] [--threads N] [--repeats N]

CORPUS is words between spaces, so that every tool sees the same tokens. CBOW is run every time, so
that the speed ratio is taken within one run. The slower peers are kept under _bench/. For FOLDER,
see benchmarks.panel.
"""

import argparse
import compileall
import hashlib
import json
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import panel
from benchmarks.measure import Cost, cca_embed, measure, median_cost
from benchmarks.peers import PEERS
from benchmarks.record import ROOT, SCRATCH, corpus_name, record
from cca_embed.research.baselines.word2vec import LONGEST_LINE
from cca_embed.runtime.threads import available_cores, slices
from cca_embed.text import tokenize


def write_tokens(corpus: Path, folder: Path, preprocess: str = "none") -> int:
    """Write the peers' input, and forget their vectors if it has changed."""
    tokens = tokenize(corpus, preprocess=preprocess)
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "tokens.txt").open("w", encoding="utf-8") as file:
        for line in tokens.lines():  # gensim drops the words that overflow its buffer
            file.writelines(" ".join(line[part]) + "\n" for part in slices(len(line), LONGEST_LINE))
    with (folder / "tokens.txt").open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    stamp = folder / "tokens.sha256"
    if stamp.exists() and stamp.read_text() != digest:
        for path in folder.glob("*.json"):
            path.unlink()
    stamp.write_text(digest)
    return tokens.n_tokens


def run_ours(corpus: Path, folder: Path, threads: int, repeats: int) -> Iterator[tuple[str, Cost]]:
    """The default model, and the variations that the performance page reports."""

    def train(name: str, *options: object) -> list[object]:
        return cca_embed(
            "train", corpus, "--preprocess=none", "-o", folder / f"{name}.bin", *options
        )

    compileall.compile_dir(ROOT / "cca_embed", quiet=1)  # as installing a wheel does
    with tempfile.TemporaryDirectory() as empty:
        first = measure(train("again", "--threads", threads), {"NUMBA_CACHE_DIR": empty})
    yield "cca-embed, first run", first
    yield "cca-embed", median_cost(train("cca-embed", "--threads", threads), repeats)
    yield "cca-embed, one thread", measure(train("again", "--threads", 1))
    if (folder / "again.bin").read_bytes() != (folder / "cca-embed.bin").read_bytes():
        sys.exit("The thread count changed the output.")
    # Cores that share a cache and memory slow each other, which caps what threads can gain.
    copies = [train(f"again-{i}", "--threads", 1) for i in range(threads)]
    with ThreadPoolExecutor(threads) as pool:
        yield "a copy on each core", max(pool.map(measure, copies))
    plain = train("cca-embed, no subwords", "--threads", threads, "--no-subwords")
    yield "cca-embed, no subwords", measure(plain)
    yield "--help", median_cost(cca_embed("--help"), 5)
    word = (folder / "cca-embed.bin").read_bytes().split(b"\n", 1)[1].split(b" ", 1)[0].decode()
    yield "neighbors", median_cost(cca_embed("neighbors", folder / "cca-embed.bin", word), 5)


def run_peer(name: str, folder: Path, threads: int) -> tuple[Cost, bool]:
    """A peer's cost, and whether it was measured just now."""
    kept = folder / f"{name}.json"
    if name != "cbow" and kept.exists():
        return Cost(**json.loads(kept.read_text())), False
    files = folder / "tokens.txt", folder / f"{name}.bin"
    cost = measure([sys.executable, "-m", "benchmarks.peers", name, *files, threads])
    kept.write_text(json.dumps(cost._asdict()))
    return cost, True


def record_scores(folder: Path, tools: Iterable[str], german: Path | None) -> None:
    """Score those of the tools that left vectors in a corpus's folder."""
    tests = panel.panel(german)
    files = {file.stem: file for file in folder.iterdir() if file.suffix in (".bin", ".vec")}
    rows = [
        {"corpus": folder.name, "tool": tool, **row}
        for tool in tools
        if tool in files
        for row in panel.rows(files[tool], tests)
    ]
    record("bench_scores", rows, ["corpus", "tool", "items", "benchmark"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    installed = [name for name in PEERS if name != "fasttext-program" or shutil.which("fasttext")]
    parser.add_argument("--peers", nargs="*", choices=installed, default=installed)
    parser.add_argument("--threads", type=int, default=available_cores())
    parser.add_argument("--repeats", type=int, default=3, help="of cca-embed; the median is kept")
    parser.add_argument("--german", type=Path, metavar="FOLDER", help="score on German benchmarks")
    options = parser.parse_args()
    name = corpus_name(options.corpus)
    folder = SCRATCH / name
    n_tokens = write_tokens(options.corpus, folder)

    ours = run_ours(options.corpus, folder, options.threads, options.repeats)
    runs = {tool: (cost, True) for tool, cost in ours}
    for peer in dict.fromkeys(["cbow", *options.peers]):
        runs[peer] = run_peer(peer, folder, options.threads)
    record_scores(folder, runs, options.german)
    rows = []
    for tool, (cost, fresh) in runs.items():
        timed = fresh and tool not in ("--help", "neighbors", "a copy on each core")
        ratio = round(runs["cbow"][0].seconds / cost.seconds, 2) if timed else None
        kept = cost._asdict() | ({} if fresh else {"seconds": None})
        rows.append({"corpus": name, "tokens": n_tokens, "tool": tool, **kept, "speed": ratio})
    record("bench", rows, ["corpus", "tool"])


if __name__ == "__main__":
    main()
