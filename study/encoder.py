"""A pretrained encoder's occurrence vectors in ``compare`` and ``senses``, on the DWUG sets.

It needs ``pip install torch transformers``, which the package does not depend on, and downloads
the model. :func:`encode` is the manual's recipe, in 16-bit numbers and with a cache.
"""

import pickle
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec

import numpy as np
import pandas as pd

from cca_embed import InputError
from cca_embed.analysis import Concordance, concordance, senses
from study import Job, key
from study.cache import CACHE
from study.change_graded import distances
from study.rated_sets import MARK, agreement, ratings, records
from study.senses import scored

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
BATCH = 32


def jobs() -> Iterator[Job]:
    for name in ("english-dwug", "german-dwug"):
        yield Job(name, {"model": MODEL}, partial(_change, name), "encoder_change")
    yield Job("english-dwug", {"model": MODEL}, _senses, "encoder_senses")


def encode(passages: list[tuple[str, str, str]]) -> Iterator[np.ndarray]:
    """For each passage, the mean of the last layer over the pieces of its middle part."""
    if not (find_spec("torch") and find_spec("transformers")):
        raise InputError("This experiment needs `pip install torch transformers`.")
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModel.from_pretrained(MODEL, dtype=torch.bfloat16)
    for start in range(0, len(passages), BATCH):
        rows = [[part.replace(MARK, "") for part in row] for row in passages[start : start + BATCH]]
        batch = tokenizer(
            rows, is_split_into_words=True, padding=True, truncation=True, return_tensors="pt"
        )
        with torch.inference_mode():
            states = model(**batch).last_hidden_state.float().numpy()
        for row, state in enumerate(states):
            yield state[[part == 1 for part in batch.word_ids(row)]].mean(0)


def _encoded(uses: Concordance) -> Concordance:
    path = CACHE / f"encoder-{key(MODEL)}.pickle"
    known = pickle.loads(path.read_bytes()) if path.exists() else {}
    passages = list(uses.frame[["before", "word", "after"]].itertuples(index=False, name=None))
    if new := sorted(set(passages) - known.keys(), key=lambda row: (len("".join(row)), row)):
        known |= zip(new, encode(new), strict=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(known))
    return uses.with_vectors([known[passage] for passage in passages])


def _change(name: str) -> Iterator[dict[str, object]]:
    uses = concordance(records("change", name), ratings(name).index.tolist())
    yield agreement(name, "encoder", distances(_encoded(uses), name))


def _senses() -> Iterator[dict[str, object]]:
    passages = pd.read_json(records("senses", "english-dwug"), lines=True)
    uses = _encoded(concordance(passages, sorted(set(passages.word))))
    for found in senses(uses).words.values():
        yield scored("english-dwug", "encoder", found, uses.tokens)
