"""A vector for each use of a word, weighted to tell its kinds of use apart."""

from dataclasses import replace

import numpy as np

from cca_embed.analysis.terms import Term
from cca_embed.analysis.word_index import DAMPING, RARITY, WordIndex
from cca_embed.embeddings.cosine import unit
from cca_embed.text.tokens import LINE_END

REACH = 20  # context words on each side; the one j places away has the weight 1 / √j
ADJACENT = 0.25  # the weight of each adjacent word, beside 1 for the whole context
SENSE_DAMPING = 0.0003  # common words count for less than in a comparison


def sharpened(index: WordIndex, frequencies: np.ndarray) -> WordIndex:
    """The index with its context vectors weighted by ``SENSE_DAMPING``, and centred again."""
    f = frequencies[index.rows >= 0]
    shares = f / frequencies.sum()
    factors = SENSE_DAMPING / (SENSE_DAMPING + shares) * (DAMPING + shares) / DAMPING
    vectors = index.vectors * factors.astype(np.float32)[:, None]
    weights, f = np.linalg.norm(vectors, axis=1), f.astype(np.float32)
    vectors -= np.outer(weights / (weights @ f), f @ vectors)
    return replace(index, vectors=vectors)


def use_vectors(
    index: WordIndex, frequencies: np.ndarray, term: Term, places: np.ndarray
) -> np.ndarray:
    """A unit vector for each place, or zeros where the term has no context.

    It has three parts. The wide context gives the subject, and the word before and the word after
    give the construction, as in "climate of" and "climate change".
    """
    from scipy.sparse import csr_array

    words = index.around(places, REACH)
    rows = index.rows[words]
    usable = (words != LINE_END) & (rows >= 0) & ~np.isin(words, term.ids)
    nearness = np.tile(np.arange(1, REACH + 1, dtype=np.float32) ** -0.5, 2)
    starts = np.append(0, usable.sum(1).cumsum())
    entries = nearness[np.nonzero(usable)[1]], rows[usable], starts
    parts = [unit(csr_array(entries, (len(places), len(index.vectors))) @ index.vectors)]
    for column in (0, REACH):
        f = frequencies[words[:, column]]
        weights = (ADJACENT * usable[:, column] * f / (f + RARITY)).astype(np.float32)
        parts.append(weights[:, None] * unit(index.vectors[rows[:, column]]))
    return unit(np.hstack(parts))
