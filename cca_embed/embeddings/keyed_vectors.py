"""gensim's ``KeyedVectors``: its form of query, its other names, and the way to a real one."""

from collections.abc import Iterable
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from cca_embed.runtime.errors import import_extra

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

Term = str | ArrayLike
Terms = Term | Iterable[Term | tuple[Term, float]]
"""A word or a vector, or a list of them, each perhaps with a weight."""

# The attributes of KeyedVectors that Embeddings lacks, each with its counterpart if it has one.
COUNTERPARTS = {
    "wv": "the object itself",
    "vocab": "key_to_index",
    "index2word": "words",
    "index2entity": "words",
    "get_vector": "embeddings[word]",
    "word_vec": "embeddings[word]",
    "get_index": "index(word)",
    "has_index_for": "word in embeddings",
    "get_vecattr": "count(word)",
    "get_mean_vector": "embed_documents([words])",
    "get_normed_vectors": "transformed(normalize=True).vectors",
    "vectors_for_all": "subset(words)",
    "similar_by_key": "most_similar(word)",
    "similar_by_word": "most_similar(word)",
    "similar_by_vector": "most_similar(vector)",
    "most_similar_cosmul": 'analogy(a, b, c, method="3cosmul")',
    "distance": "1 - similarity(first, second)",
    "save_word2vec_format": 'save("vectors.bin")',
    "load_word2vec_format": "Embeddings.load(path)",
    "evaluate_word_pairs": "cca_embed.evaluation.evaluate",
    "evaluate_word_analogies": "cca_embed.evaluation.evaluate",
} | dict.fromkeys(
    """add_vector add_vectors allocate_vecattrs closer_than log_accuracy log_evaluate_word_pairs
    resize_vectors cosine_similarities distances fill_norms init_sims intersect_word2vec_format
    most_similar_to_given norms rank rank_by_centrality relative_cosine_similarity set_vecattr
    similarity_unseen_docs sort_by_descending_frequency unit_normalize_all vectors_norm wmdistance
    words_closer_than""".split()  # noqa: SIM905
)


def weighted_terms(
    terms: Terms | None, sign: float, words: list[str], dim: int
) -> list[tuple[Term, float]]:
    """Each word or vector with its weight, which is ``sign`` unless it has its own.

    An integer stands for the word in that row, as in gensim. A list of ``dim`` numbers is a vector.
    """
    if terms is None:
        return []
    items: list[Any]
    items = [terms] if isinstance(terms, str) or not isinstance(terms, Iterable) else list(terms)
    if items and all(isinstance(item, Real) for item in items):
        are_rows = len(items) != dim and all(isinstance(item, Integral) for item in items)
        items = items if are_rows else [np.array(items)]
    pairs = [item if _has_weight(item) else (item, sign) for item in items]
    return [(words[term] if _is_row(term, words) else term, weight) for term, weight in pairs]


def _is_row(term: object, words: list[str]) -> bool:
    return isinstance(term, int | np.integer) and 0 <= int(term) < len(words)


def _has_weight(item: object) -> bool:
    return isinstance(item, tuple | list) and [isinstance(x, Real) for x in item] == [False, True]


def missing_attribute(name: str) -> str:
    """The message for an attribute that ``Embeddings`` does not have."""
    message = f"'Embeddings' object has no attribute {name!r}"
    if name not in COUNTERPARTS:
        return message
    own = f"Use {COUNTERPARTS[name]}, or call" if COUNTERPARTS[name] else "Call"
    return f"{message}, which is gensim's. {own} to_gensim() for a KeyedVectors of these vectors."


def keyed_vectors(
    words: list[str], rows: dict[str, int], vectors: np.ndarray, frequencies: np.ndarray | None
) -> "KeyedVectors":
    """A copy of the vocabulary and its vectors, in the order of the rows."""
    keyed = import_extra("gensim", "gensim").models.KeyedVectors(vectors.shape[1])
    keyed.index_to_key, keyed.key_to_index = list(words), dict(rows)
    keyed.vectors = np.array(vectors, np.float32, order="C")
    keyed.next_index = len(words)
    if frequencies is not None:
        keyed.expandos["count"] = frequencies.copy()
    return keyed
