"""One-step CCA in which each dimension uses few contexts."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from scipy import sparse

from cca_embed.models.base import DefaultDimension, Fitted
from cca_embed.models.budget import Peak
from cca_embed.models.inputs import Data
from cca_embed.research.open_questions.weighted import WeightedModel
from cca_embed.research.solvers.penalized import penalized_cca
from cca_embed.runtime.checks import Allowed, Between, check_integer
from cca_embed.runtime.errors import InputError, log
from cca_embed.text.tokens import Tokens


class ContextWeight(NamedTuple):
    """A word at an offset from the token (-1 is just before it), and its weight in a dimension."""

    offset: int
    word: str
    weight: float


@dataclass(eq=False, repr=False, kw_only=True)
class SparseCCA(WeightedModel):
    """Sparse CCA (Mai and Zhang 2019) between words and their contexts, with the whole of Σcc.

    Each dimension alternates two lasso regressions, on centred views, and is then deflated away.
    A seed gives the same bytes at any thread count.

    Parameters
    ----------
    penalty : float
        The lasso's λ for the contexts. A higher one leaves each dimension fewer of them.
    word_penalty : float
        The same for the words. Above zero the vectors are sparse, and rare words' may be all zero.
    tolerance, max_iterations
        As for :func:`cca_embed.linalg.penalized_cca`.

    The shared parameters are those of ``EmbeddingModel`` and ``WeightedModel``.

    Attributes
    ----------
    correlations_ : array of shape (k,)
        In the order found, which need not be falling.
    context_projection_ : sparse array of shape (2hv, k)
        Φc, with a block of rows for each position: L1 to Lh, then R1 to Rh.

    Examples
    --------
    >>> model = SparseCCA(1, window=1, min_count=1).fit(["a cat", "a dog", "a cow"] * 2)
    >>> model.top_contexts(0, n=1)[0][:2]
    (-1, 'a')
    """

    method = "sparse-cca"
    _allowed: ClassVar[Allowed] = {
        "penalty": Between(0, 1),
        "word_penalty": Between(0, 1),
        "tolerance": Between(1e-6, 1),
        "max_iterations": Between(1),
    }

    penalty: float = 0.001
    word_penalty: float = 0.0
    tolerance: float = 2e-3
    max_iterations: int = 200

    def top_contexts(self, dimension: int, n: int | None = 10) -> list[ContextWeight]:
        """The ``n`` contexts that add most to a dimension, or with ``None`` all that it uses.

        Weights are for contexts scaled to unit variance, so that frequent and rare ones compare.
        """
        self._check_fitted()
        check_integer("dimension", dimension, 0, self.embeddings_.dim - 1)
        if n is not None:
            check_integer("n", n, 1)
        weights = self.context_projection_[:, [dimension]].toarray().ravel() * self._deviations
        used, words = np.flatnonzero(weights), self.embeddings_.words
        return [
            ContextWeight(self._offsets[i // len(words)], words[i % len(words)], float(weights[i]))
            for i in used[np.argsort(-np.abs(weights[used]), kind="stable")][:n]
        ]

    def _train(self, tokens: Tokens, seed: int) -> Fitted:
        views = self._views(tokens)
        covariances, root = views.covariances(self.ridge), views.weights.sum() ** 0.5
        k = self._dimension(min(views.size - 1, covariances.xy.nnz))
        context_totals = np.concatenate([views.totals(ids) for ids in views.contexts])
        vectors, self.correlations_, projection, converged = penalized_cca(
            covariances,
            k,
            penalties=(self.word_penalty, self.penalty),
            means=(views.totals(views.words) / root, context_totals / root),
            tolerance=self.tolerance,
            max_iterations=self.max_iterations,
            random_state=seed,
        )
        found = vectors.shape[1]
        if found < (1 if isinstance(self.n_components, DefaultDimension) else k):
            fewer = f"Use `n_components={found}`, lower" if found else "Lower"
            raise InputError(
                f"This text supports at most {found:,} dimensions at this penalty, not "
                f"{self.n_components:,}. {fewer} `penalty` or `word_penalty`, or add text."
            )
        if not converged:
            log.info("Some dimensions were still moving after %d rounds.", self.max_iterations)
        self.context_projection_ = sparse.csc_array(projection)
        self._deviations = np.sqrt(covariances.yy.diagonal())
        self._offsets = [channel.reach for channel in self._context().channels]
        return Fitted(vectors)

    def _peak(self, corpus: Data, size: int) -> Peak:
        return Peak(6 * (1 + 2 * self.window) * self.n_components, self._views_bytes(corpus, size))
