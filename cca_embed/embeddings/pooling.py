"""Document vectors: word vectors pooled with weights, centred and whitened."""

import math
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Protocol, Self, runtime_checkable

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from cca_embed.embeddings.cosine import unit
from cca_embed.embeddings.documents import Documents, WordCounts, check_documents, count_words
from cca_embed.embeddings.embeddings import Embeddings
from cca_embed.embeddings.query import Query
from cca_embed.embeddings.space_map import SpaceMap
from cca_embed.runtime.checks import check_choice, check_number
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.files import StrPath

WEIGHTINGS = ("sif", "idf", "none")
SIF_SHARE = 0.001  # A word with this share of the text has half the weight of a rare one.


@runtime_checkable
class Trainable(Protocol):
    """A model, which has ``embeddings_`` once it is fitted."""

    def fit(self, X: Documents) -> Self: ...


class DocumentVectors(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A scikit-learn transformer from documents to vectors of unit length.

    A document is the sum of its words' unit vectors, each times (1 + log tf) and the word's weight,
    at unit length. The training documents' mean is then taken off, and each of their principal
    components is divided by a power of its standard deviation, so that no few directions rule every
    cosine. A document with no known word, ``None`` and NaN give zeros.

    Parameters
    ----------
    model : Embeddings, path or model
        Ready vectors or their file. Or a model such as ``SmoothedCCA()``, of which ``fit`` trains
        a copy on its documents.
    weighting : {"sif", "idf", "none"}
        A word's weight. ``"sif"`` is a / (a + p), where a = 0.001 and p is the word's share of the
        model's corpus, or of the training documents if the vectors came without counts. ``"idf"``
        is 1 + log((1 + n) / (1 + df)) over the n training documents.
    center : bool
        Subtract the mean.
    whiten : float
        The power of the standard deviations: 0 leaves them, and 1 makes them all equal.

    Attributes
    ----------
    embeddings_ : Embeddings
    weights_ : dict
        The weight of each word that was counted.
    new_word_weight_ : float
        That of any other word.
    map_ : SpaceMap
        The ``center`` and the whitening ``matrix``.

    Examples
    --------
    >>> words = Embeddings(["river", "stream", "bank"], [[1, 0], [4, 3], [0, 1]])
    >>> DocumentVectors(words).fit_transform(["river bank", "stream", "bank", None]).shape
    (4, 2)
    """

    def __init__(
        self,
        model: Embeddings | StrPath | Trainable,
        *,
        weighting: str = "sif",
        center: bool = True,
        whiten: float = 0.5,
    ) -> None:
        self.model = model
        self.weighting = weighting
        self.center = center
        self.whiten = whiten

    def fit(self, X: Documents, y: object = None) -> Self:
        """Learn the weights, the mean and the whitening from documents. ``y`` is ignored."""
        self._fit(X)
        return self

    def fit_transform(self, X: Documents, y: object = None) -> np.ndarray:
        """Fit to the documents, and give their vectors."""
        pooled = self._fit(X)
        return unit(self.map_.apply(pooled))

    def transform(self, X: Documents) -> np.ndarray:
        """The vector of each string or list of tokens, as an array of shape (n, k)."""
        check_is_fitted(self, "map_")
        with self.embeddings_._query() as query:
            pooled = self._pool(count_words(X, query.lookup), query)
        return unit(self.map_.apply(pooled))

    def _fit(self, X: Documents) -> np.ndarray:
        check_choice("weighting", self.weighting, WEIGHTINGS)
        check_choice("center", self.center, [False, True])
        check_number("whiten", self.whiten, 0, 1)
        check_documents(X)
        documents = list(X) if isinstance(X, Iterator) else X
        self.embeddings_ = self._word_vectors(documents)
        self._n_features_out = self.embeddings_.dim

        with self.embeddings_._query() as query:
            batches = list(count_words(documents, query.lookup))
            self.weights_, self.new_word_weight_ = self._weights(batches)
            pooled = self._pool(batches, query)
        self.map_ = _whitening(pooled[pooled.any(axis=1)], self.center, self.whiten)
        return pooled

    def _word_vectors(self, documents: Documents) -> Embeddings:
        if isinstance(self.model, Embeddings):
            return self.model
        if isinstance(self.model, str | os.PathLike):
            return Embeddings.load(self.model)
        if not isinstance(self.model, Trainable):
            raise InputError(
                f"`model` is of type {type(self.model).__name__}. Give Embeddings, the path of "
                "a file of vectors, or a model to train, such as SmoothedCCA()."
            )
        return clone(self.model).fit(documents).embeddings_

    def _weights(self, batches: list[WordCounts]) -> tuple[dict[str, float], float]:
        if self.weighting == "none":
            return {}, 1.0
        if self.weighting == "idf":
            n = sum(counts.shape[0] for _, counts in batches)
            holders = _column_sums(WordCounts(words, counts > 0) for words, counts in batches)
            idf = {word: 1 + math.log((1 + n) / (1 + df)) for word, df in holders.items()}
            return idf, 1 + math.log(1 + n)
        words, frequencies = self.embeddings_.words, self.embeddings_.frequencies
        if frequencies is None:
            uses: dict[str, int] = _column_sums(batches)
        else:
            uses = dict(zip(words, frequencies.tolist(), strict=True))
        a = SIF_SHARE * max(1, sum(uses.values()))
        return {word: a / (a + count) for word, count in uses.items()}, 1.0

    def _pool(self, batches: Iterable[WordCounts], query: Query) -> np.ndarray:
        sums = []
        for words, counts in batches:
            table, _ = query.table(words)
            own = np.array([self.weights_.get(word, self.new_word_weight_) for word in words])
            weights = counts.copy()
            weights.data = (1 + np.log(counts.data, dtype=float)) * own[counts.indices]
            sums.append(unit(weights @ unit(table)).astype(table.dtype))
        return np.concatenate(sums)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.string = False, True
        tags.transformer_tags.preserves_dtype = []
        return tags


def _column_sums(batches: Iterable[WordCounts]) -> Counter[str]:
    totals = Counter[str]()
    for words, counts in batches:
        totals.update(dict(zip(words, counts.astype(int).sum(axis=0).tolist(), strict=True)))
    return totals


def _whitening(pooled: np.ndarray, center: bool, power: float) -> SpaceMap:
    """The map to V (Λ + ρ)^(-power / 2) Vᵀ, where V Λ Vᵀ is the rows' covariance.

    With few documents the small variances are too small, or zero. The ridge ρ, k / n times the
    mean variance, keeps their directions from swamping a new document.
    """
    n, k = pooled.shape
    mean = pooled.mean(axis=0, dtype=np.float64) if n and center else np.zeros(k)
    deviations = pooled - mean
    variances, axes = np.linalg.eigh(deviations.T @ deviations / max(n, 1))
    if variances.sum() < 1e-10:
        raise InputError(
            "Fewer than two different documents have a word with a vector. Give more, and check "
            "that the vectors are of their language."
        )
    scales = (variances.clip(0) + variances.sum() / n) ** (-power / 2)
    return SpaceMap(axes * scales @ axes.T, mean, normalize=False)
