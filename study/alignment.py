"""English to German on the ELTeC novels, with the dictionaries of Glavaš et al. (2019).

The ridge and the growing of the dictionary were chosen on held-out training pairs. Every row is
scored on the test pairs whose two words occur five times, by cosine among all German words.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from cca_embed import Embeddings, SmoothedCCA, datasets
from cca_embed.analysis import align
from cca_embed.analysis.word_lists import read_pairs
from cca_embed.evaluation.store import settings_of
from cca_embed.text import tokenize
from study import Job, cache, key
from study.fasttext import FastText

MODELS = {
    "default": SmoothedCCA(),
    "default-100": SmoothedCCA(100),
    "fasttext-100": FastText(n_components=100),
}
METHODS = {
    "cca": {},
    "cca-one-way": {"move_target": False},
    "procrustes": {"method": "procrustes"},
}
SMALL_DICTIONARY = 500


def jobs() -> Iterator[Job]:
    for name, model in MODELS.items():
        runs = [
            (method, None) for method in METHODS if name == "default" or method != "cca-one-way"
        ]
        for method, size in runs + [("cca", SMALL_DICTIONARY)] * (name == "default"):
            settings = {"align": METHODS[method], "pairs": size, **settings_of(model)}
            yield Job(
                f"{name}-{method}-{size or 'all'}", settings, partial(_rows, name, method, size)
            )


def model_file(name: str, language: str) -> Path:
    """The vectors of one language's novels, trained once."""
    model = MODELS[name]

    def make(path: Path) -> None:
        tokens = tokenize(datasets.novels(language), preprocess=cache.STEPS, unit="line")
        type(model)(**model.get_params()).fit(tokens).embeddings_.save(path)

    return cache.made_once(f"models/novels-{language}-{key(settings_of(model))}.npz", make)


def _rows(name: str, method: str, size: int | None) -> Iterator[dict[str, object]]:
    english, german = (Embeddings.load(model_file(name, language)) for language in ("en", "de"))
    pairs = read_pairs(datasets.fetch("en-de-train"))[:size]
    for grow in (False, True):
        result = align(english, german, pairs, grow=grow, **METHODS[method])
        test = result.tested_on(datasets.fetch("en-de-test"))
        low, high = test.interval()
        yield {
            "vectors": name,
            "method": method,
            "grown": grow,
            "pairs": result.n_pairs,
            "tested": test.frame["source"].nunique(),
            "candidates": len(german),
            "at_1": 100 * test.precision(),
            "low": 100 * low,
            "high": 100 * high,
            "at_10": 100 * test.precision(10),
            "held_out": 100 * result.precision(),
        }
