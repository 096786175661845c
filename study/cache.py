"""The corpus, its tokens and trained models, each made once and kept under ``data/cache/``."""

import fcntl
import json
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from cca_embed.datasets.corpora import STUDY_SHA256, study_corpus
from cca_embed.embeddings import Embeddings
from cca_embed.evaluation.store import settings_of
from cca_embed.runtime.archive import pack_words, unpack_words
from cca_embed.runtime.files import atomic_write
from cca_embed.text import Tokens, tokenize
from cca_embed.text.preprocess import PreprocessSpec, get_preprocessor
from cca_embed.text.tokens import shelve
from study import DATA, key

CACHE = DATA / "cache"
STEPS = ("normalize", "keep-words", "lowercase")
"""The study's preprocessing, for a model that names none. Windows stop at the ends of lines.

It is fixed here so that the methods stay comparable when the package's default changes.
"""


def made_once(name: str, make: Callable[[Path], None]) -> Path:
    """The cached file ``name``. If it is absent ``make`` writes it, while other processes wait."""
    path = CACHE / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            make(path)
    return path


def corpus_file() -> Path:
    """The study corpus as one text file."""

    def make(path: Path) -> None:
        text = "".join(f"{line}\n" for line in study_corpus())
        with atomic_write(path) as file:
            file.write(text.encode())

    return made_once(f"corpus/study-{STUDY_SHA256[:16]}.txt", make)


@cache
def tokens(preprocess: PreprocessSpec = STEPS) -> Tokens:
    """The study corpus under a preprocessing scheme."""
    scheme = get_preprocessor(preprocess)

    def make(path: Path) -> None:
        made = tokenize(corpus_file(), preprocess=scheme, unit="line")
        ids = np.concatenate(list(made.blocks()))
        with atomic_write(path) as file:
            np.savez(file, words=pack_words(made.words), frequencies=made.frequencies, ids=ids)

    with np.load(made_once(f"tokens/{key([STUDY_SHA256, scheme.steps])}.npz", make)) as saved:
        words, blocks = unpack_words(saved["words"]), shelve([saved["ids"]])
        return Tokens(words, saved["frequencies"], scheme.spec, blocks)


def preprocessing(model: Any) -> PreprocessSpec:
    """The preprocessing with which the study trains a model."""
    return STEPS if model.preprocess == "default" else model.preprocess


def describe(model: Any) -> dict[str, Any]:
    """A model's class, all its parameters that affect the vectors, and the corpus."""
    reading = {"preprocess": get_preprocessor(preprocessing(model)).spec, "unit": "line"}
    return {"corpus": f"study-{STUDY_SHA256[:16]}", **settings_of(model), **reading}


def trained(model: Any) -> Embeddings:
    """The vectors of an unfitted model on the study corpus."""
    return Embeddings.load(model_file(model))


def processor_seconds(model: Any) -> dict[str, float]:
    """What ``scanning`` and ``reduction`` took, summed over threads, starting from tokens."""
    return json.loads(model_file(model).with_suffix(".json").read_text())


def model_file(model: Any) -> Path:
    """The file that holds :func:`trained`."""

    def make(path: Path) -> None:
        corpus = tokens(preprocessing(model))
        start = time.process_time()
        scanned = model.scan(corpus)
        middle = time.process_time()
        embeddings = type(model)(**model.get_params()).fit(scanned).embeddings_
        seconds = {"scanning": middle - start, "reduction": time.process_time() - middle}
        path.with_suffix(".json").write_text(json.dumps(seconds))
        embeddings.save(path)

    return made_once(f"models/{type(model).__name__}-{key(describe(model))}.npz", make)
