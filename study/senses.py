"""How well the kinds of use of ``senses`` agree with the senses that people gave each use.

The settings were chosen on every second word in alphabetical order, from the first. Those are the
``development`` half. The baselines go through the same clustering, with their own vectors.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score

from cca_embed import SmoothedCCA
from cca_embed.analysis.designs.design import make_design
from cca_embed.analysis.terms import find_terms
from cca_embed.analysis.word_index import WordIndex
from cca_embed.analysis.word_senses.inducing import VERSION, WordSenses, induce_senses
from cca_embed.embeddings.cosine import unit
from cca_embed.evaluation.store import settings_of
from cca_embed.text import Tokens
from study import Job
from study.rated_sets import SENSE_SETS, records

MODEL = SmoothedCCA(min_count=2)
REACH, TFIDF_WORDS = 20, 1000


def jobs() -> Iterator[Job]:
    for name in SENSE_SETS:
        yield Job(name, settings_of(MODEL) | {"senses": VERSION}, partial(_rows, name))


def scored(name: str, method: str, found: WordSenses, tokens: Tokens) -> dict[str, object]:
    """The adjusted Rand index of a word's first use in each of its own labelled passages."""
    word, fields = found.term.name, tokens.fields
    documents = np.searchsorted(tokens.document_starts, found.places, "right") - 1
    uses = fields.iloc[documents].assign(label=found.labels, document=documents)
    uses = uses[(uses.word == word) & uses.gold.notna()].drop_duplicates("document")
    return {
        "set": name,
        "half": ("development", "test")[sorted(set(fields.word)).index(word) % 2],
        "word": word,
        "method": method,
        "kinds": len(found.kinds),
        "senses": uses.gold.nunique(),
        "ari": adjusted_rand_score(pd.factorize(uses.gold)[0], uses.label),
    }


def _rows(name: str) -> Iterator[dict[str, object]]:
    tokens = MODEL.tokenize(records("senses", name))
    embeddings = SmoothedCCA(min_count=2).fit(tokens).embeddings_
    design, index = make_design(tokens), WordIndex.of(tokens, embeddings)
    plain = unit(embeddings.vectors)
    plain -= plain.mean(0)
    for term in find_terms(sorted(set(tokens.fields.word)), tokens)[0]:
        places = index.places(term)
        around = index.around(places, REACH)
        contexts = [row[(row >= 0) & (row < len(plain)) & (row != term.ids[0])] for row in around]
        tfidf = TfidfVectorizer(analyzer=list, max_features=TFIDF_WORDS, sublinear_tf=True)
        means = np.array([plain[row].sum(0) for row in contexts])
        for method, uses in {
            "senses": index,
            "mean vectors": index.with_given(places, means),
            "tf-idf": index.with_given(places, tfidf.fit_transform(contexts).toarray()),
        }.items():
            yield scored(name, method, induce_senses(design, uses, term, resample=False), tokens)
