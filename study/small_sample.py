"""Dhillon's small-sample experiment on UD English EWT, in place of the Wall Street Journal.

Words are lower-cased and carry the 17 universal tags. Each seed draws another text and splits.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

from cca_embed import OSCCA, PCA, TSCCA
from cca_embed.datasets import fetch
from cca_embed.evaluation.downstream import small_sample_curve
from cca_embed.evaluation.downstream.conll import read_treebank
from cca_embed.evaluation.store import settings_of
from study import Job

MODELS = {
    "pca": PCA,
    "oscca": OSCCA,
    "tscca": TSCCA,
    "tscca-published": partial(TSCCA, variant="published"),
    "tscca-small-sample": partial(TSCCA, variant="small-sample"),
}
SIZES = (5_000, 10_000, 20_000, 50_000, 100_000)
SHARED = {"n_components": 50, "window": 2, "min_count": 1, "preprocess": "none"}
N_SEEDS = 5


def jobs() -> Iterator[Job]:
    for seed in range(N_SEEDS):
        models = {name: make(**SHARED, random_state=seed) for name, make in MODELS.items()}
        described = {name: settings_of(model) for name, model in models.items()}
        settings = {"data": "ewt-train", "sizes": list(SIZES), "models": described}
        yield Job(f"seed={seed}", settings, partial(_curve, models, seed), round=seed)


def _curve(models: dict[str, Any], seed: int) -> pd.DataFrame:
    sentences = read_treebank(fetch("ewt-train"))
    lines = [[word.lower() for word in sentence.words] for sentence in sentences]
    tags = [
        pair
        for line, s in zip(lines, sentences, strict=True)
        for pair in zip(line, s.tags, strict=True)
    ]
    return small_sample_curve(models, lines, tags, SIZES, random_state=seed).assign(seed=seed)
