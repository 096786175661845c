"""How far a resample's SVD must converge, on the State of the Union addresses since 1934.

``width`` is the root mean square distance of the resamples' cosines from those of the converged
fit, ``kept`` the part of the neighbours that a resample keeps, and ``seed`` the part of that
squared distance which the whole corpus shows with no resampling. Spelling is off.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from cca_embed import SmoothedCCA, datasets
from cca_embed.analysis.bootstrap.intervals import squared_error
from cca_embed.analysis.bootstrap.neighbors import measure_pairs
from cca_embed.evaluation.store import settings_of
from study import Job

MODEL = SmoothedCCA(100, subwords=False, where=["year>=1934"])
ITERATIONS = [1, 2, 3, 10]
RESAMPLES, QUERIES, FEWEST = 2, 300, 100


def jobs() -> Iterator[Job]:
    yield Job("sotu", {"corpus": "sotu", "resamples": RESAMPLES, **settings_of(MODEL)}, _rows)


def _rows() -> Iterator[dict[str, object]]:
    tokens = MODEL.tokenize(datasets.speeches("sotu"))
    words = tokens.words[: np.sum(tokens.frequencies >= MODEL.min_count)]
    full = replace(MODEL, power_iterations=ITERATIONS[-1]).refit(tokens, words)
    asked = np.random.default_rng(0).choice(np.sum(tokens.frequencies >= FEWEST), QUERIES, False)
    found = [(words[row], *pair) for row in asked for pair in full.most_similar(words[row])]
    pairs = pd.DataFrame(found, columns=["query", "word", "cosine"])
    texts = [tokens, *(tokens.resample(seed, keep_vocabulary=True) for seed in range(RESAMPLES))]
    for q in ITERATIONS:
        models = (replace(MODEL, power_iterations=q, random_state=1 + i) for i in range(len(texts)))
        fits = (model.refit(text, words) for model, text in zip(models, texts, strict=True))
        cosines, kept = np.stack([measure_pairs(fit, pairs) for fit in fits], axis=1)
        reseeded, resampled = (
            squared_error(pairs.cosine.to_numpy(), draws).mean() for draws in np.split(cosines, [1])
        )
        yield {
            "iterations": q,
            "width": resampled**0.5,
            "kept": kept[1:].mean(),
            "seed": reseeded / resampled,
        }
