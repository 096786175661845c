"""Agreement with people's ratings of how much words changed, on six sets in four languages.

Every model is trained on the set's own text. Beside ``compare`` as it is, the rows have the other
settings that were tried, and ``compare`` with the periods shuffled, which should agree with nobody.
"""

from collections.abc import Iterator
from functools import partial
from unittest.mock import patch

import numpy as np
import pandas as pd

from cca_embed import Embeddings, SkipGram, SmoothedCCA
from cca_embed.analysis import align, compare, word_index
from cca_embed.embeddings.cosine import unit
from cca_embed.evaluation.store import settings_of
from cca_embed.text import Tokens
from study import Job
from study.rated_sets import LANGUAGES, agreement, ratings, records

OURS = SmoothedCCA(min_count=2)
DAMPINGS = (0.01, 0.003, 0.001, 0.0003)
LARGE_SETS = ("english-semeval", "norwegian")  # two million tokens each, so fewer epochs serve


def jobs() -> Iterator[Job]:
    occurrences = {"damping": word_index.DAMPING, "reach": word_index.REACH, "tried": DAMPINGS}
    for name in LANGUAGES:
        yield Job(f"compare-{name}", settings_of(OURS) | occurrences, partial(_shared_space, name))
        model = SkipGram(
            100, window=10, min_count=2, epochs=5 if name in LARGE_SETS else 20, n_jobs=1
        )
        yield Job(f"skipgram-{name}", settings_of(model), partial(_aligned, name, model))


def distances(corpus: object, name: str, embeddings: Embeddings | None = None) -> pd.Series:
    """The ``distance`` of each rated word between the two periods."""
    words = ratings(name).index.tolist()
    result = compare(
        corpus, "period", words=words, embeddings=embeddings, permutations=19, explain=0
    )
    return result.frame.set_index("word").distance


def _shared_space(name: str) -> Iterator[dict[str, object]]:
    passages = pd.read_json(records("change", name), lines=True)
    tokens: Tokens = OURS.tokenize(passages)
    embeddings = SmoothedCCA(min_count=2).fit(tokens).embeddings_
    yield agreement(name, "compare", distances(tokens, name, embeddings))
    for damping in DAMPINGS:
        weighted = partial(word_index.context_vectors, damping=damping)
        with patch.object(word_index, "context_vectors", weighted):
            yield agreement(name, f"damping {damping}", distances(tokens, name, embeddings))
    small = SmoothedCCA(50, min_count=2).fit(tokens).embeddings_
    yield agreement(name, "50 dimensions", distances(tokens, name, small))
    shuffled = passages.assign(period=np.random.default_rng(0).permutation(passages.period))
    yield agreement(name, "shuffled", distances(shuffled, name, embeddings))


def _aligned(name: str, model: SkipGram) -> Iterator[dict[str, object]]:
    periods = model.tokenize(records("change", name)).groupby("period").values()
    both = align(*(model.fit(tokens).embeddings_ for tokens in periods), method="procrustes")
    words = sorted(set(ratings(name).index).intersection(both.source.words, both.target.words))
    first, second = (
        unit(np.array([e[word] for word in words])) for e in (both.source, both.target)
    )
    yield agreement(name, "skipgram", pd.Series(1 - (first * second).sum(1), words))
