"""Case studies for compare: the UN's General Debate by decade, and two parties' presidents."""

from collections.abc import Iterator

import pandas as pd

from cca_embed import SmoothedCCA
from cca_embed.analysis import Comparison, compare
from cca_embed.datasets import speeches
from cca_embed.evaluation.store import settings_of
from study import Job
from study.change_simulation import VERSION

PATHS = ["climate", "security", "sovereignty"]
TOP = 10
_KEPT = [
    *(
        "word",
        "group",
        "label",
        "baseline_label",
        "distance",
        "low",
        "high",
        "unadjusted",
        "p",
        "q",
    ),
    *("drift", "contexts_group", "contexts_baseline"),
]
PARTY_DESIGNS = {
    "naive": {"together": "none", "adjust": "none"},
    "dates": {"together": "none"},
    "presidents": {"adjust": "none"},
    "default": {},
}


def jobs() -> Iterator[Job]:
    settings = settings_of(SmoothedCCA()) | {"analysis": VERSION}
    yield Job("un", settings | {"words": PATHS}, _decades)
    yield Job("parties", settings, _parties)


def _table(case: str, result: Comparison) -> pd.DataFrame:
    """Without the examples, which quote the source."""
    rows = result.frame[_KEPT].map(lambda cell: ", ".join(cell) if isinstance(cell, list) else cell)
    return rows.round(5).assign(case=case, tests=result.n_tests, discoveries=result.n_discoveries)


def _decades() -> pd.DataFrame:
    tokens = SmoothedCCA().tokenize(speeches("un"))
    paths = compare(tokens, "year", bins=10, baseline=1950, words=PATHS)
    ends = tokens.take(pd.Series(tokens.labels("year", 10)).isin([1970, 2010]).to_numpy())
    ranking = compare(ends, "year", bins=10, top=TOP, embeddings=paths.embeddings)
    return pd.concat([_table("paths", paths), _table("ranking", ranking)])


def _parties() -> pd.DataFrame:
    tokens = SmoothedCCA().tokenize(speeches("sotu"))
    embeddings = SmoothedCCA().fit(tokens).embeddings_
    return pd.concat(
        _table(case, compare(tokens, "party", top=TOP, embeddings=embeddings, **options))
        for case, options in PARTY_DESIGNS.items()
    )
