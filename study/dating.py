"""Whether the dates of ``compare`` and ``senses``, and the shares of ``senses``, are honest.

A made-up word pools two words of the State of the Union addresses that are about equally frequent.
At each date it takes a set share of its uses from the second, so its change is known. Shuffling
the dates first removes whatever change the two words had of their own.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd

from cca_embed import SmoothedCCA, datasets
from cca_embed.analysis.dating import date_change
from cca_embed.analysis.designs.design import Design, make_design
from cca_embed.analysis.terms import Term
from cca_embed.analysis.word_index import WordIndex
from cca_embed.analysis.word_senses.inducing import VERSION, WordSenses, induce_senses
from cca_embed.evaluation.store import settings_of
from study import Job

DRAWS, FEWEST, MOST = 200, 100, 500  # the last two bound each word's count
CASES = {  # what is shuffled, and the second word's share before and after the change
    "shuffled dates": ("speeches", 0, 0),
    "shuffled presidents": ("presidents", 0, 0),
    "steady drift": ("speeches", 0, 1),
    "whole step": ("speeches", 0, 1),
    "half step": ("speeches", 0, 0.5),
    "whole step, presidents": ("presidents", 0, 1),
    "whole step, real dates": (None, 0, 1),
}


def jobs() -> Iterator[Job]:
    settings = settings_of(SmoothedCCA()) | {"senses": VERSION, "draws": DRAWS}
    for case in CASES:
        yield Job(case, settings, partial(_rows, case))


@cache
def _corpus() -> tuple[Design, Design, WordIndex]:
    tokens = SmoothedCCA().tokenize(datasets.speeches("sotu"))
    designs = (make_design(tokens, "year", bins=20, together=name) for name in ("none", "name"))
    return *designs, WordIndex.of(tokens, SmoothedCCA().fit(tokens).embeddings_)


def _shuffled(units: str | None, rng: np.random.Generator) -> Design:
    """The design with other dates. Shuffled presidents keep their speeches in one run."""
    design = _corpus()[units == "presidents"]
    if units is None:
        return design
    keys = rng.permutation(design.clusters.max() + 1)[design.clusters]
    order = np.lexsort([rng.random(len(keys)), keys]).argsort()
    return replace(design, date=design.date.take(order), codes=design.codes[order])


def _rows(case: str) -> pd.DataFrame:
    (units, before, after), index, rng = CASES[case], _corpus()[2], np.random.default_rng(0)
    rows = []
    for seed in range(DRAWS):
        design, truth = _shuffled(units, rng), rng.integers(1840, 1970)
        tokens, years = design.tokens, design.dates
        first = rng.choice(
            np.flatnonzero((tokens.frequencies >= FEWEST) & (tokens.frequencies <= MOST))
        )
        term = Term("made up", np.array([first, first + 1]), {})
        progress = (years - years.min()) / np.ptp(years) if "drift" in case else years >= truth
        places = index.places(term)
        share = (before + (after - before) * progress)[design.documents_at(places)]
        kept = rng.random(len(places)) < np.where(index.ids[places] == first, 1 - share, share)

        documents, bins = np.unique(design.documents_at(places[kept]), return_inverse=True)
        sums, counts = index.sums(term, places[kept], bins, len(documents))
        change = date_change(design, documents, sums, counts, seed)
        row = {"dated": change.date is not None}
        if "step" in case and change.date is not None:
            row |= {
                "covered": change.low <= truth <= change.high,
                "width": change.high - change.low,
            }
        if before == after and seed % 2:
            real = Term.of_word(tokens, first)
            row |= _shares(induce_senses(design, index, real, seed, n_senses=3, resample=False))
        rows.append(row)
    table = pd.DataFrame(rows).astype(float)
    means = table.mean().to_dict() | ({"width": table.width.median()} if "width" in table else {})
    return pd.DataFrame([{"case": case, "draws": DRAWS, **means}])


def _shares(found: WordSenses) -> dict[str, float]:
    """With no real change, each period's interval should hold the share of all the others."""
    others = found.counts.sum(0) - found.counts
    truth, used = others / others.sum(1, keepdims=True), found.counts.any(1)
    covered = ((found.low <= truth) & (truth <= found.high))[used].mean()
    return {
        "shares_covered": covered,
        "shares_differ": np.nan if found.p is None else found.p <= 0.05,
    }
