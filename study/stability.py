"""Whether the intervals of ``stability`` and ``associate`` are honest.

The UN speeches are dealt at random into independent corpora. The truth for a cosine, a place on an
axis or an effect size is its mean over the corpora other than the one that was resampled. The form
of the interval was chosen on Wikipedia text, and is only tested here. ``share`` is
tested on these corpora and on two halves of the English novels, neither of which it was fitted on.
"""

import warnings
from collections.abc import Callable, Iterator
from functools import cache as once
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

from cca_embed import Embeddings, InputWarning, SmoothedCCA, datasets
from cca_embed.analysis import Stability, stability
from cca_embed.analysis.bootstrap.association_statistics import measure
from cca_embed.analysis.bootstrap.intervals import interval
from cca_embed.analysis.bootstrap.neighbors import measure_pairs
from cca_embed.analysis.bootstrap.refits import Bootstrap
from cca_embed.analysis.designs.design import make_design
from cca_embed.embeddings.cosine import unit
from cca_embed.evaluation.store import settings_of
from cca_embed.text import Tokens, tokenize
from study import Job

PARTS, USED, RESAMPLED = 30, 9, 1
RESAMPLES = 25
BANDS = {"10 to 29": (10, 30), "30 to 299": (30, 300), "300 or more": (300, np.inf)}
QUERIES = 160  # in each band of each resampled corpus
TESTS, LIST_LENGTH = 300, 8
NOVEL_LETTERS = 40_000  # taken from the start of each


def jobs() -> Iterator[Job]:
    shared = {"corpus": "un", "parts": [PARTS, USED, RESAMPLED], "draws": RESAMPLES}
    for name, rows, subwords in [("neighbours", _neighbours, True), ("tests", _tests, False)]:
        model = SmoothedCCA(100, subwords=subwords)
        yield Job(name, shared | settings_of(model), partial(rows, model))
    model = SmoothedCCA(100)
    yield Job("novels", {"letters": NOVEL_LETTERS, **settings_of(model)}, partial(_novels, model))


def _bootstrap(tokens: Tokens, model: SmoothedCCA) -> Bootstrap:
    return Bootstrap(make_design(tokens, together="none"), model)


@once
def _corpora() -> list[Tokens]:
    tokens = tokenize(datasets.speeches("un"), unit="document")
    order = np.random.default_rng(0).permutation(tokens.n_documents)
    return [tokens.take(order[part::PARTS]) for part in range(USED)]


def _coverage(
    estimate: np.ndarray, draws: np.ndarray, others: np.ndarray, units: float
) -> pd.DataFrame:
    """A row for each quantity that most of the other corpora can estimate."""
    usable = (2 * np.isfinite(others).sum(axis=0) > len(others)) & (
        np.isfinite(draws).sum(axis=0) > 1
    )
    estimate, draws, truth = (
        estimate[usable],
        draws[:, usable],
        np.nanmean(others[:, usable], axis=0),
    )
    z, zs = (np.arctanh(np.clip(values, -0.999999, 0.999999)) for values in (estimate, draws))
    margin = stats.t.ppf(0.975, np.isfinite(zs).sum(axis=0) - 1) * np.nanstd(zs, axis=0, ddof=1)
    recipes = {
        "percentile": np.nanquantile(draws, [0.025, 0.975], axis=0),
        "standard": np.tanh([z - margin, z + margin]),
        "ours": interval(estimate, draws, units),
    }
    columns = {name: (low <= truth) & (truth <= high) for name, (low, high) in recipes.items()}
    columns |= {
        "width": recipes["ours"][1] - recipes["ours"][0],
        "estimate": estimate,
        "resampled": np.nanmean(draws, axis=0),
        "truth": truth,
    }
    return pd.DataFrame(columns, np.flatnonzero(usable))


def _means(rows: pd.DataFrame, quantity: str, by: str) -> pd.DataFrame:
    groups = rows.groupby(by, observed=True)
    table = groups.mean(numeric_only=True).assign(n=groups.size()).rename_axis("band").reset_index()
    return table.assign(quantity=quantity, tokens=round(np.mean([c.n_tokens for c in _corpora()])))


def _resampled(tokens: Tokens, model: SmoothedCCA) -> tuple[Stability, dict[str, str]]:
    """The neighbours of some words from each band of frequency, and each word's band."""
    rng, counts = np.random.default_rng(0), tokens.frequencies
    band_of = {
        tokens.words[row]: band
        for band, (low, high) in BANDS.items()
        for row in rng.permutation(np.flatnonzero((low <= counts) & (counts < high)))[:QUERIES]
    }
    with warnings.catch_warnings(action="ignore", category=InputWarning):
        return stability(tokens, list(band_of), together="none", model=model), band_of


def _calibration(rows: pd.DataFrame, corpus: str) -> pd.DataFrame:
    """How often neighbours recur, by fifths of their ``share`` and of the part ``kept``."""
    tables = []
    for quantity in ("share", "kept"):
        groups = rows.groupby(pd.cut(rows[quantity], [-1, 0.2, 0.4, 0.6, 0.8, 1], labels=False))
        table = groups.agg(
            claimed=(quantity, "mean"), recurs=("recurs", "mean"), n=("recurs", "size")
        )
        tables.append(table.rename_axis("band").reset_index().assign(quantity=quantity))
    return pd.concat(tables).assign(corpus=corpus)


def _neighbours(model: SmoothedCCA) -> pd.DataFrame:
    fits = [_bootstrap(tokens, model).fit() for tokens in _corpora()]
    covered, pairs = [], []
    for part, tokens in enumerate(_corpora()[:RESAMPLED]):
        result, band_of = _resampled(tokens, model)
        frame, units = result.frame, _bootstrap(tokens, model).effective_size()
        elsewhere = np.array([measure_pairs(fit, frame) for fit in fits if fit is not fits[part]])
        rows = _coverage(frame.cosine.to_numpy(), result.draws, elsewhere[:, 0], units)
        covered.append(rows.assign(band=frame["query"].map(band_of)))
        pairs.append(frame.assign(recurs=elsewhere[:, 1].mean(axis=0)))
    covered, pairs = (pd.concat(tables, ignore_index=True) for tables in (covered, pairs))
    return pd.concat([_means(covered, "cosine", "band"), _calibration(pairs, "UN speeches")])


def _novels(model: SmoothedCCA) -> pd.DataFrame:
    texts = datasets.novels("en").text.str[:NOVEL_LETTERS].sample(frac=1, random_state=0).tolist()
    frame = _resampled(tokenize(texts[::2]), model)[0].frame
    other = model.fit(texts[1::2]).embeddings_
    return _calibration(frame.assign(recurs=measure_pairs(other, frame)[1]), "English novels")


def _tests(model: SmoothedCCA) -> pd.DataFrame:
    """Each list is a word and its neighbours in the last corpus, which plays no other part."""
    *fits, source = (_bootstrap(tokens, model).fit() for tokens in _corpora())
    rng, found = np.random.default_rng(0), []
    for part, tokens in enumerate(_corpora()[:RESAMPLED]):
        tests = list(_lists(source, fits[part], rng))
        statistics = _measuring(tests)
        bootstrap = _bootstrap(tokens, model)
        draws, _ = bootstrap.resample(statistics, RESAMPLES)
        others = np.array([statistics(fit) for fit in fits if fit is not fits[part]])
        rows = _coverage(statistics(fits[part]), draws, others, bootstrap.effective_size())
        found.append(rows.assign(band=np.where(rows.index % 2, "effect size", "place on an axis")))
    return _means(pd.concat(found, ignore_index=True), "association", "band")


def _lists(
    source: Embeddings, fit: Embeddings, rng: np.random.Generator
) -> Iterator[dict[str, list[str]]]:
    pool = [
        w
        for w, n in zip(source.words, source.frequencies, strict=True)
        if 10 <= n < 1000 and w in fit
    ]
    vectors = unit(source.subset(pool).vectors)
    for _ in range(TESTS):
        taken, lists = np.zeros(len(pool), bool), {}
        for key in "XYAB":
            cosines = np.where(taken, -2, vectors @ vectors[rng.integers(len(pool))])
            rows = np.argsort(-cosines)[:LIST_LENGTH]
            taken[rows], lists[key] = True, [pool[row] for row in rows]
        yield lists


def _measuring(tests: list[dict[str, list[str]]]) -> Callable[[Embeddings], np.ndarray]:
    """For each test, its first target's place on the axis, and then its scaled effect size."""

    def place(fit: Embeddings, lists: dict[str, list[str]]) -> np.ndarray:
        return measure(fit, lists | {"W": lists["X"][:1]})

    return lambda fit: np.concatenate(
        [np.r_[place(fit, lists), measure(fit, lists)[1]] for lists in tests]
    )
