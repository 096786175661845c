"""The names of the methods."""

from typing import TYPE_CHECKING

import cca_embed
from cca_embed.runtime.checks import check_choice

if TYPE_CHECKING:
    from cca_embed.models.base import EmbeddingModel

METHODS = {
    "smoothed-cca": "SmoothedCCA",
    "oscca": "OSCCA",
    "tscca": "TSCCA",
    "cbow": "CBOW",
    "skipgram": "SkipGram",
    "exact-cca": "ExactCCA",
    "sparse-cca": "SparseCCA",
    "deep-cca": "DeepCCA",
    "pca": "PCA",
    "pwe": "PWE",
    "hpca": "HPCA",
    "random-indexing": "RandomIndexing",
    "ppmi-svd": "PPMISVD",
    "glove": "GloVe",
}
"""The class of each ``--method``, by the name under which ``cca_embed`` exports it."""


def model_class(method: str) -> "type[EmbeddingModel]":
    """The estimator behind a ``--method`` name."""
    check_choice("The method", method, METHODS)
    return getattr(cca_embed, METHODS[method])
