"""Where the benchmarks keep their files and their tables."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from benchmarks.peers import PEERS
from cca_embed import SmoothedCCA
from cca_embed.evaluation.store import Method, Store, method_of

ROOT = Path(__file__).resolve().parent.parent
SCRATCH = ROOT / "_bench"
PREVIOUS = "previous release"


def corpus_name(path: Path) -> str:
    """A file's name without its suffixes."""
    return path.resolve().name.split(".")[0]


def record(
    table: str, rows: Iterable[Mapping[str, object]], key: list[str], model: Method | None = None
) -> None:
    """Add rows to ``data/results/TABLE.csv``, in place of earlier ones with the same ``key``.

    They are stamped with the version of the method of ``model``, or else of the default. A
    row whose ``tool`` is not ours is stamped with that name, so that it outlasts our versions.
    """
    new = pd.DataFrame(list(rows))
    print(new.to_string(index=False), flush=True)
    store = Store(ROOT / "data" / "results" / f"{table}.csv", key)
    tools = new["tool"] if "tool" in new else pd.Series("", new.index)
    for peer, part in new.groupby(tools.where(tools.isin([*PEERS, PREVIOUS]), ""), sort=False):
        store.put(part, {"method": peer} if peer else method_of(model or SmoothedCCA()))
