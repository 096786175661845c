"""``associate`` by groups: a case study, and its test under labels that mean nothing."""

import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from cca_embed import InputWarning, SmoothedCCA, datasets
from cca_embed.analysis import associate
from cca_embed.evaluation.store import settings_of
from study import Job

MILITARY = "army,navy,military,war,troops,forces"
ECONOMIC = "trade,commerce,business,industry,labor,prices"
WORDS = "security,protection,defense,terrorism"
MODEL = SmoothedCCA(100, subwords=False, where=["year>=1800", "year<2000"])
SMALL, SINCE, DRAWS, RESAMPLES, TESTED = SmoothedCCA(50, subwords=False), 1946, 2, 10, 300
NULLS = ("a coin for each president", "a fifth against the rest", "uneven over time")


def jobs() -> Iterator[Job]:
    lists = {"attributes": [MILITARY, ECONOMIC], "words": WORDS, "resamples": RESAMPLES}
    yield Job("sotu", {**lists, **settings_of(MODEL)}, _rows)
    for case in NULLS:
        settings = {"draws": DRAWS, "resamples": RESAMPLES, **settings_of(SMALL)}
        yield Job(case, settings, partial(_null, case), "association_null")


def _rows() -> pd.DataFrame:
    options = {"words": WORDS, "by": "year", "bins": 50, "resamples": RESAMPLES, "model": MODEL}
    result = associate(datasets.speeches("sotu"), (MILITARY, ECONOMIC), **options)
    table = result.frame[["group", "label", "word", "count", "estimate", "low", "high", "p", "q"]]
    return table.assign(military=MILITARY, economic=ECONOMIC)


def _null(case: str) -> Iterator[dict[str, object]]:
    """For each draw of the labels, the share of frequent words whose p-value is under 0.05."""
    speeches, rng = datasets.speeches("sotu").query(f"year >= {SINCE}"), np.random.default_rng(0)
    common = SMALL.tokenize(speeches).words[100 : 100 + TESTED]
    words = [word for word in common if word not in f"{MILITARY},{ECONOMIC}".split(",")]
    presidents, n = pd.factorize(speeches.name)[0], len(speeches)
    for draw in range(DRAWS):
        if case == NULLS[0]:
            corpus = speeches[["text", "name"]].assign(
                side=rng.permutation(presidents.max() + 1)[presidents] % 2
            )
        else:
            chance = 0.2 if case == NULLS[1] else np.linspace(0.1, 0.9, n)
            corpus = speeches[["text", "year"]].assign(side=1 * (rng.random(n) < chance))
        with warnings.catch_warnings(action="ignore", category=InputWarning):
            result = associate(
                corpus,
                (MILITARY, ECONOMIC),
                words=words,
                by="side",
                resamples=RESAMPLES,
                model=SMALL,
            )
        tested = result.frame.dropna(subset="p")
        found = {"small_p": (tested.p < 0.05).mean(), "discoveries": (tested.q <= 0.05).sum()}
        yield {"case": case, "draw": draw, "words": len(tested), **found}
