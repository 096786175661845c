"""Train the default model and its peers on one text, each as a whole process, and score them.

python -m benchmarks.compare CORPUS [--peers NAME...] [--previous FOLDER] [--details]
                                    [--only times|scores] [--german FOLDER]

CORPUS is words between spaces, so that every tool sees the same tokens. CBOW is run whenever times
are taken, so that the speed ratio comes from one run, and so is the checkout of an earlier release
in --previous. The slower peers are kept under _bench/, and an empty --peers leaves them out. For
--german, see benchmarks.panel.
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
from benchmarks.record import PREVIOUS, ROOT, SCRATCH, corpus_name, record
from cca_embed.research.baselines.word2vec import LONGEST_LINE
from cca_embed.runtime.threads import available_cores, slices
from cca_embed.text import tokenize

ONE_THREAD = "cca-embed, one thread"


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


def train(corpus: Path, output: Path, threads: int, *options: object) -> list[object]:
    """The command that trains the default. It ignores any package in the current folder."""
    python, *command = cca_embed("train", corpus, "--preprocess=none", "--threads", threads)
    return [python, "-P", *command, "-o", output, *options]


def run_in_turns(
    runs: dict[str, tuple[Path, int]], corpus: Path, folder: Path, repeats: int
) -> dict[str, Cost]:
    """The median cost of the default for each checkout and number of threads, which take turns.

    A shared machine's speed drifts within a minute, and would otherwise favour one of them.
    """
    costs: dict[str, list[Cost]] = {name: [] for name in runs}
    for name, (checkout, threads) in [*runs.items()] * repeats:
        # The first run of each fills this cache of bytecode, as installing a wheel would.
        cache = {"PYTHONPYCACHEPREFIX": str(SCRATCH / "bytecode"), "PYTHONDONTWRITEBYTECODE": ""}
        env = {"PYTHONPATH": str(checkout), **cache}
        costs[name].append(measure(train(corpus, folder / f"{name}.bin", threads), env))
    return {name: sorted(found)[repeats // 2] for name, found in costs.items()}


def run_details(corpus: Path, folder: Path, threads: int) -> Iterator[tuple[str, Cost]]:
    """The first run, a copy on each core, and the commands that train nothing."""
    ours, again = folder / "cca-embed.bin", folder / "again.bin"
    if (folder / f"{ONE_THREAD}.bin").read_bytes() != ours.read_bytes():
        sys.exit("The thread count changed the output.")
    compileall.compile_dir(ROOT / "cca_embed", quiet=1)
    # Cores that share a cache and memory slow each other, which caps what threads can gain.
    copies = [train(corpus, folder / f"again-{i}.bin", 1) for i in range(threads)]
    with ThreadPoolExecutor(threads) as pool:
        yield "a copy on each core", sorted(max(pool.map(measure, copies)) for _ in range(5))[2]
    with tempfile.TemporaryDirectory() as empty:
        first = measure(train(corpus, again, threads), {"NUMBA_CACHE_DIR": empty})
    yield "cca-embed, first run", first
    yield "--help", median_cost(cca_embed("--help"), 5)
    word = ours.read_bytes().split(b"\n", 1)[1].split(b" ", 1)[0].decode()
    yield "neighbors", median_cost(cca_embed("neighbors", ours, word), 5)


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


def record_times(options: argparse.Namespace, folder: Path) -> None:
    """Time the default, CBOW and whatever else the options ask for."""
    corpus, threads = options.corpus, options.threads
    n_tokens = write_tokens(corpus, folder)
    turns = {"cca-embed": (ROOT, threads)}
    turns |= {PREVIOUS: (options.previous, threads)} if options.previous else {}
    turns |= {ONE_THREAD: (ROOT, 1)} if options.details else {}
    ours = run_in_turns(turns, corpus, folder, options.repeats)
    ours |= run_details(corpus, folder, threads) if options.details else {}
    runs = {tool: (cost, True) for tool, cost in ours.items()}
    for peer in dict.fromkeys(["cbow", *options.peers]):
        runs[peer] = run_peer(peer, folder, threads)
    rows = []
    for tool, (cost, fresh) in runs.items():
        timed = fresh and tool not in ("--help", "neighbors", "a copy on each core")
        ratio = round(runs["cbow"][0].seconds / cost.seconds, 2) if timed else None
        kept = cost._asdict() | ({} if fresh else {"seconds": None})
        rows.append(
            {"corpus": folder.name, "tokens": n_tokens, "tool": tool, **kept, "speed": ratio}
        )
    record("bench", rows, ["corpus", "tool"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    installed = [name for name in PEERS if name != "fasttext-program" or shutil.which("fasttext")]
    parser.add_argument("--peers", nargs="*", choices=installed, default=installed)
    parser.add_argument("--previous", type=Path, metavar="FOLDER", help="time this checkout too")
    parser.add_argument("--details", action="store_true", help="time a first run, one thread, ...")
    parser.add_argument(
        "--only", choices=["times", "scores"], help="scores are the default's alone"
    )
    parser.add_argument("--threads", type=int, default=available_cores())
    parser.add_argument("--repeats", type=int, default=7, help="of cca-embed; the median is kept")
    parser.add_argument("--german", type=Path, metavar="FOLDER", help="score on German benchmarks")
    options = parser.parse_args()
    folder = SCRATCH / corpus_name(options.corpus)
    folder.mkdir(parents=True, exist_ok=True)
    if options.only == "scores":
        run_in_turns({"cca-embed": (ROOT, options.threads)}, options.corpus, folder, 1)
    else:
        record_times(options, folder)
    if options.only != "times":
        peers = [] if options.only else dict.fromkeys(["cbow", *options.peers])
        record_scores(folder, ["cca-embed", *peers], options.german)


if __name__ == "__main__":
    main()
