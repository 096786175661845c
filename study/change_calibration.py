"""compare on real speeches, where the truth is known by construction.

``change_calibration`` gives the speeches labels that mean nothing, in the ways that make a naive
test fail, and runs compare with no options. It then swaps some words in one group, to see them
found. ``change_coverage`` resamples presidents, whose own distance is then the truth.
``change_power`` deals independent speeches at random, and swaps a share of two words in one group.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np
import pandas as pd

from cca_embed import Embeddings, InputError, SmoothedCCA
from cca_embed.analysis import compare
from cca_embed.analysis.comparison.distance import estimate, moments
from cca_embed.analysis.comparison.measuring import gather
from cca_embed.analysis.comparison.regression import CORRELATION, Sample, fit
from cca_embed.analysis.designs.covariates import Covariates
from cca_embed.analysis.designs.design import make_design
from cca_embed.analysis.terms import Term
from cca_embed.analysis.word_index import WordIndex
from cca_embed.datasets import speeches
from cca_embed.evaluation.store import settings_of
from cca_embed.text import tokenize
from study import Job
from study.change_simulation import LEVEL, VERSION, true_distance

DRAWS = {"copies": 20, "years": 20}  # the cheaper designs get 30
NAIVE_DRAWS, PLANTED_DRAWS = 5, 6
SWAPS = {"peace": "tax", "people": "year", "world": "program", "economic": "free"}
SWAPS |= {second: first for first, second in SWAPS.items()}
SWAPPED_SHARE = 0.75
UN_YEARS = {1971: 0.2, 1974: 0.2, 2013: 0.8, 2016: 0.8}  # the chance of the second group
SHARES = (0.0, 0.25, 0.5, 0.75)
COUNTS = (10, 20, 40, 80, 160, 320, 640)  # of a planted word in the changed group
PLANTED_A_COUNT = 96

Rng = np.random.Generator


def jobs() -> Iterator[Job]:
    # The level and the coverage hold for any vectors that were made without the labels.
    shared = {"analysis": VERSION}
    for name in DESIGNS:
        yield Job(name, shared | {"draws": DRAWS.get(name, 30)}, partial(_calibration, name))
    for cluster, size in [("name", 14), ("name", 40), ("speech", 30), ("speech", 200)]:
        run = partial(_coverage, cluster, size)
        yield Job(f"{cluster}-{size}", shared | {"clusters": size}, run, "change_coverage")
    for seed in range(3):
        settings = settings_of(SmoothedCCA()) | shared | {"seed": seed, "shares": SHARES}
        yield Job(f"planted-{seed}", settings, partial(_power, seed), "change_power", seed)


@cache
def _speeches(source: str) -> pd.DataFrame:
    rows = speeches(source)
    return rows[rows.year.isin(UN_YEARS)] if source == "un" else rows


@cache
def _embeddings(source: str) -> Embeddings:
    return SmoothedCCA().fit(_speeches(source)).embeddings_


def _since(year: int) -> pd.DataFrame:
    return _speeches("sotu").query(f"year >= {year}")[["year", "name", "text"]]


@cache
def _sentences() -> pd.DataFrame:
    rows = _since(1946).text.str.split(r"(?<=[.!?])\s+", regex=True).explode()
    return pd.DataFrame({"speech": rows.index, "text": rows.to_numpy()})


def _coin_for_each(rows: pd.DataFrame, field: str, rng: Rng, rising: bool = False) -> pd.DataFrame:
    values = rows[field].unique()
    chances = np.linspace(0.15, 0.85, len(values)) if rising else 0.5
    return rows.assign(side=rows[field].isin(values[rng.random(len(values)) < chances]))


def _four_and_four(rng: Rng) -> pd.DataFrame:
    names = rng.permutation(_since(1946).name.unique())
    rows = _since(1946)[_since(1946).name.isin(names[:8])]
    return rows.assign(side=rows.name.isin(names[:4]))


def _copies(rng: Rng) -> pd.DataFrame:
    rows = _sentences()[["text"]].assign(side=rng.random(len(_sentences())) < 0.5)
    return rows.loc[rows.index.repeat(np.where(rng.random(len(rows)) < 0.01, 10, 1))]


def _few_speeches(n: int, rng: Rng) -> pd.DataFrame:
    return _since(1946).assign(side=rng.permutation(len(_since(1946))) < n)


def _uneven_years(rng: Rng) -> pd.DataFrame:
    rows = _speeches("un")
    return rows.assign(side=rng.random(len(rows)) < rows.year.map(UN_YEARS))


DESIGNS: dict[str, Callable[[Rng], pd.DataFrame]] = {
    "presidents": lambda rng: _coin_for_each(_since(1946), "name", rng),
    "rising": lambda rng: _coin_for_each(_since(1913), "name", rng, rising=True),
    "eight-presidents": _four_and_four,
    "sentences": lambda rng: _coin_for_each(_sentences(), "speech", rng),
    "copies": _copies,
    "two-speeches": partial(_few_speeches, 2),
    "five-speeches": partial(_few_speeches, 5),
    "twelve-speeches": partial(_few_speeches, 12),
    "years": _uneven_years,
}


def _swapped(rows: pd.DataFrame, rng: Rng) -> pd.DataFrame:
    def swap(found: re.Match[str]) -> str:
        return SWAPS[found[0].lower()] if rng.random() < SWAPPED_SHARE else found[0]

    pattern = re.compile(rf"\b({'|'.join(SWAPS)})\b", re.IGNORECASE)
    changed = {text: pattern.sub(swap, text) for text in rows.text[rows.side].unique()}
    return rows.assign(text=np.where(rows.side, rows.text.map(changed), rows.text))


def _calibration(name: str) -> Iterator[dict[str, object]]:
    """``margin`` is half the width of a 95% interval for ``rejected``, over the draws."""
    embeddings = _embeddings("un" if name == "years" else "sotu")
    arms = {
        "default": (DRAWS.get(name, 30), {}),
        "naive": (NAIVE_DRAWS, {"together": "none", "adjust": "none"}),
        "planted": (PLANTED_DRAWS, {"words": list(SWAPS)}),
    }
    for arm, (draws, options) in arms.items():
        runs = []
        for draw in range(draws):
            rng = np.random.default_rng(draw)
            rows = DESIGNS[name](rng)
            rows = _swapped(rows, rng) if arm == "planted" else rows
            try:
                result = compare(rows, "side", embeddings=embeddings, explain=0, **options)
            except InputError:
                continue
            tests = result.table.dropna(subset="p")
            hits = (tests.p <= LEVEL).sum(), (tests.low == 0).sum(), result.n_discoveries
            runs += [(len(tests), *hits)] * (len(tests) > 0)
        row: dict[str, object] = {
            "design": name,
            "arm": arm,
            "draws": draws,
            "refused": draws - len(runs),
        }
        if runs:
            n, rejected, covered, discoveries = np.array(runs).T
            share = rejected.sum() / n.sum()
            row |= {
                "tests": round(n.mean()),
                "rejected": round(share, 4),
                "margin": round(1.96 * np.linalg.norm(rejected - share * n) / n.sum(), 4),
                "covered": round(covered.sum() / n.sum(), 4),
                "discoveries": round(discoveries.mean(), 1),
                "any_discovery": np.count_nonzero(discoveries),
            }
        yield row


def _coverage(cluster: str, size: int) -> Iterator[dict[str, object]]:
    """In the second group, which is commoner in later years, a word takes on another's uses too."""
    tokens, rng = tokenize(_speeches("sotu")), np.random.default_rng(size)
    together = "name" if cluster == "name" else "none"
    design = make_design(tokens, "year", split=1900, together=together)
    index, dates = WordIndex.of(tokens, _embeddings("sotu")), _speeches("sotu").year.to_numpy(float)
    members = [np.flatnonzero(design.clusters == c) for c in range(design.clusters.max() + 1)]
    chances = np.array([0.2 + 0.6 * (dates[m].mean() - 1790) / 230 for m in members])
    (words,) = np.nonzero((tokens.frequencies >= 300) & (tokens.frequencies < 3000))
    held = Covariates([tokens.column("year")], np.ones(len(dates), bool))
    found, truths = [], []
    for pair in rng.permutation(words)[: len(words) // 2 * 2].reshape(-1, 2):
        sums, counts = np.zeros((2, len(dates), index.vectors.shape[1])), np.zeros((2, len(dates)))
        for side, word in enumerate(pair):
            documents, sample = gather(design, index, Term.of_word(tokens, word), [0, 1])
            sums[side, documents], counts[side, documents] = sample.sums, sample.counts
        # The counts stay the same, so that both groups' usages are of the same documents.
        means = sums / np.maximum(counts, 1)[..., None]
        means[1] = np.where(counts[1, :, None] > 0, (means[0] + means[1]) / 2, means[0])
        n = counts[0]
        w = n / (1 + CORRELATION * (np.bincount(design.clusters, n)[design.clusters] - 1))
        truth = true_distance(*(w @ means / w.sum()))
        for _ in range(4):
            drawn = rng.integers(len(members), size=size)
            clusters = np.repeat(np.arange(size), [len(members[c]) for c in drawn])
            rows = np.concatenate([members[c] for c in drawn])
            rows, clusters = rows[n[rows] > 0], clusters[n[rows] > 0]
            x = (rng.random(size) < chances[drawn]).astype(int)[clusters]
            if min(len(set(clusters[x == side])) for side in (0, 1)) >= 3:
                spline = {"columns": held.matrix(rows), "fewest": held.fewest}
                fitted = fit(
                    Sample.of(n[rows, None] * means[x, rows], n[rows], x, clusters, **spline)
                )
                if fitted.identified:
                    found.append(moments(fitted))
                    truths.append(truth)
    _, low, high, *_ = estimate(found)
    covered = round(np.mean((low <= truths) & (truths <= high)), 4)
    yield {
        "cluster": cluster,
        "clusters": size,
        "tests": len(truths),
        "truth": round(np.median(truths), 4),
        "covered": covered,
    }


def _power(seed: int) -> pd.DataFrame:
    tokens, rng = tokenize(speeches("sotu")), np.random.default_rng(seed)
    changed = rng.permutation(tokens.n_documents) % 2 == 1
    ids = np.concatenate([*tokens.blocks()])
    (places,) = np.nonzero(np.repeat(changed, np.diff(tokens.document_starts)) & (ids >= 0))
    places = places[np.argsort(ids[places], kind="stable")]
    counts = np.bincount(ids[places], minlength=len(tokens.words))
    own, plan = np.split(places, counts.cumsum()), {}
    for fewest in COUNTS[:-1]:
        (band,) = np.nonzero((counts >= fewest) & (counts < 2 * fewest))
        chosen = rng.permutation(band)[:PLANTED_A_COUNT]
        for number, pair in enumerate(chosen[np.argsort(counts[chosen])].reshape(-1, 2)):
            share = SHARES[number % len(SHARES)]
            for word, other in (pair, pair[::-1]):
                ids[rng.permutation(own[word])[: round(share * counts[pair].min())]] = other
                plan[tokens.words[word]] = fewest, share
    words = np.array([*tokens.words, "\n"], object)
    texts = map(" ".join, np.split(words[ids], tokens.document_starts[1:-1]))
    corpus = pd.DataFrame({"text": texts, "changed": changed})
    model = SmoothedCCA(preprocess="none")
    rows = compare(corpus, "changed", words=[*plan], explain=0, model=model).frame.dropna(
        subset="p"
    )
    rows = pd.DataFrame([plan[word] for word in rows.word], columns=["fewest", "share"]).assign(
        rejected=(rows.p <= LEVEL).to_numpy(), distance=rows.distance.to_numpy()
    )
    means = rows.groupby(["fewest", "share"])
    return means.mean().round(4).assign(tests=means.size(), seed=seed).reset_index()
