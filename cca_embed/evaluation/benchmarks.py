"""The published benchmarks, by name."""

from collections.abc import Iterable
from pathlib import Path

from cca_embed.datasets.downloads import BATS_GROUPS, MissingData, bats_files, fetch
from cca_embed.evaluation.benchmark_files import read_categories, read_relation
from cca_embed.evaluation.benchmark_type import Benchmark
from cca_embed.evaluation.categories import Categories
from cca_embed.evaluation.questions import N_CANDIDATES, Analogies
from cca_embed.evaluation.relations import Relations
from cca_embed.evaluation.word_pairs import WordPairs
from cca_embed.runtime.errors import InputError, log

SIMILARITY_BENCHMARKS = ("men", "simlex999", "wordsim353", "rare-words")
BENCHMARKS = (*SIMILARITY_BENCHMARKS, "google-analogies")
_CATEGORIES = ("ap", "bless", "battig")
MORE_BENCHMARKS = ("simverb3500", *_CATEGORIES, "bats", *(f"bats-{g}" for g in BATS_GROUPS))


def load_benchmark(
    name: str,
    *,
    method: str = "3cosadd",
    n_candidates: int = N_CANDIDATES,
    any_answer: bool = False,
) -> Benchmark:
    """One of ``BENCHMARKS`` or ``MORE_BENCHMARKS``. The options are those of :class:`Relations`."""
    if name not in (names := BENCHMARKS + MORE_BENCHMARKS):
        raise InputError(f"There is no benchmark {name!r}. Choose from {', '.join(names)}.")
    if name == "google-analogies":
        return Analogies.read(fetch(name), name, method=method, n_candidates=n_candidates)
    if name in _CATEGORIES:
        return Categories(read_categories(fetch(name), None, quiet=True), name)
    if name.startswith("bats"):
        relations = {
            f"{group}/" * (name == "bats") + Path(data.file).stem: read_relation(fetch(data), None)
            for group in BATS_GROUPS
            if name in ("bats", f"bats-{group}")
            for data in bats_files(group)
        }
        return Relations(
            relations, name, method=method, n_candidates=n_candidates, any_answer=any_answer
        )
    return WordPairs.read(fetch(name), name)


def load_available(
    names: Iterable[str], *, method: str = "3cosadd", n_candidates: int = N_CANDIDATES
) -> tuple[list[Benchmark], list[str]]:
    """The benchmarks that can be had, and the names of the others, each noted in the log."""
    found, skipped = [], []
    for name in names:
        try:
            found.append(load_benchmark(name, method=method, n_candidates=n_candidates))
        except MissingData as error:
            log.info("Skipped %s. %s", name, error)
            skipped.append(name)
    return found, skipped


def resolve(benchmarks: str | Benchmark | Iterable[str | Benchmark]) -> list[Benchmark]:
    """Load those that are given by name, and refuse two of one name."""
    given = [benchmarks] if isinstance(benchmarks, str | Benchmark) else list(benchmarks)
    found = [item if isinstance(item, Benchmark) else load_benchmark(item) for item in given]
    names = [benchmark.name for benchmark in found]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"Two benchmarks are called {name!r}. Rename one or leave it out.")
    return found
