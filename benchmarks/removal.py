"""What each step of the default is worth: its scores with that one left out.

python -m benchmarks.removal CORPUS [--german FOLDER]

Scores are those of benchmarks.panel. ``opposites`` is the share of pairs such as *fortunate* and
*unfortunate* in which the second is among the first's ten nearest neighbours. ``agreement`` is the
share of those ten that a word keeps under another seed, over the 5,000 commonest words.
"""

import argparse
from contextlib import nullcontext
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks import panel
from benchmarks.record import corpus_name, record
from cca_embed import Embeddings, SmoothedCCA
from cca_embed.runtime.threads import slices

VARIANTS: dict[str, dict[str, Any]] = {
    "nothing": {},
    "pruning": {"pruning": None},
    "the lower power": {"bag_power": 0.5},
    "the second positions": {"neighbor_window": 1},
    "damping": {"damping": 0},
    "the balance": {},
    "the contexts again": {"context_weight": 0},
    "whitening": {"whitening": 0},
    "the gain on beginnings": {},
    "spelling": {"subwords": False},
}
CONSTANTS = {  # These steps have no parameter, and are off when their constant is 1.
    "the balance": "cca_embed.models.smoothed_cca.LEAST_BALANCE",
    "the gain on beginnings": "cca_embed.models.default.refining.BEGINNING_GAIN",
}
COMMONEST, NEAREST = 5000, 10


def nearest(embeddings: Embeddings, asked: np.ndarray) -> np.ndarray:
    """The rows of the nearest neighbours of the rows that are asked for."""
    units = embeddings.vectors / np.linalg.norm(embeddings.vectors, axis=1)[:, None].clip(1e-12)
    found = []
    for part in slices(len(asked), 500):
        cosines = units[asked[part]] @ units.T
        np.put_along_axis(cosines, asked[part, None], -np.inf, axis=1)
        found.append(np.argpartition(cosines, -NEAREST, axis=1)[:, -NEAREST:].copy())
    return np.vstack(found)


def agreement(first: Embeddings, second: Embeddings) -> float:
    """The share of neighbours that two models of one vocabulary have in common."""
    a, b = (nearest(model, np.arange(min(COMMONEST, len(model)))) for model in (first, second))
    return float((a[:, :, None] == b[:, None]).sum() / a.size)


def opposites(embeddings: Embeddings) -> float:
    """The share of words of five letters or more whose form with *un* is a near neighbour."""
    rows = {word: row for row, word in enumerate(embeddings.words)}
    words = [word for word in rows if len(word) >= 5 and f"un{word}" in rows]
    plain, negated = (np.array([rows[prefix + word] for word in words]) for prefix in ("", "un"))
    return float((nearest(embeddings, plain) == negated[:, None]).any(axis=1).mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--german", type=Path, metavar="FOLDER", help="score on German benchmarks")
    options = parser.parse_args()
    counts, tests = SmoothedCCA(preprocess="none").scan(options.corpus), panel.panel(options.german)
    rows = []
    for removed, settings in VARIANTS.items():
        with patch(CONSTANTS[removed], 1) if removed in CONSTANTS else nullcontext():
            model = SmoothedCCA(**settings).fit(counts)
        row = {"corpus": corpus_name(options.corpus), "removed": removed}
        for items in ("all", "held-out"):
            found = panel.scores(model.embeddings_, tests, items)
            row |= {f"{name}, {items}": f"{found[name]:.2f}" for name in ("meaning", "form")}
        row |= {
            "entries": str(model.n_entries_),
            "opposites": f"{opposites(model.embeddings_):.3f}",
        }
        if removed == "nothing":
            other = SmoothedCCA(random_state=1).fit(counts).embeddings_
            row["agreement"] = f"{agreement(model.embeddings_, other):.3f}"
        rows.append(row)
    record("bench_removal", rows, ["corpus", "removed"])


if __name__ == "__main__":
    main()
