"""Hellinger PCA."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from cca_embed.counts.context import Context
from cca_embed.counts.counts import Counts
from cca_embed.linalg.centred import CentredOperator
from cca_embed.linalg.operators import Operator
from cca_embed.models.base import CountModel, Fitted
from cca_embed.models.budget import Peak
from cca_embed.models.factorising import (
    factorise,
)
from cca_embed.models.inputs import Data
from cca_embed.models.weighting import bag_operator, inverse_power, reweight
from cca_embed.runtime.checks import Allowed, Between


@dataclass(eq=False, repr=False, kw_only=True)
class HPCA(CountModel):
    """PCA of √P(context | word) (Lebret and Collobert 2014).

    The Euclidean distance between two such rows is, up to √2, the Hellinger distance between the
    words' distributions. The vectors are the rows of U from the centred matrix, which is never
    formed. A seed gives the same bytes at any thread count.

    Parameters
    ----------
    n_contexts : int
        Only this many of the most frequent words count as context.

    The shared parameters are those of ``EmbeddingModel`` and ``CountModel``.

    Examples
    --------
    >>> HPCA(2, min_count=1).fit(["red rose be red red"]).embeddings_
    <Embeddings: 3 words, 2 dimensions, hpca>
    """

    method = "hpca"
    _allowed: ClassVar[Allowed] = {"n_contexts": Between(1)}

    window: int = 5
    oversampling: int = 50
    power_iterations: int = 5
    n_contexts: int = 10_000

    def _train(self, counts: Counts, seed: int) -> Fitted:
        A = weight(counts, self.n_contexts)
        U, s = factorise(A, self.n_components, self.oversampling, self.power_iterations, seed)
        return Fitted(U, s)

    def _context(self) -> Context:
        return Context.bag(self.window, "flat")

    def _peak(self, corpus: Data, size: int) -> Peak:
        columns, other_bytes = super()._peak(corpus, size)
        return Peak(max(columns, 4 * (self.n_components + self.oversampling)), other_bytes)


def weight(counts: Counts, n_contexts: int) -> Operator:
    """√P(c | w) over the most frequent contexts, with each column centred."""
    (bag,), limit = counts.matrices, min(n_contexts, len(counts.words))
    scale = inverse_power(reweight(bag, lambda n, w, c: n * (c < limit)).row_sums(), 0.5)
    by_context = bag_operator(bag, lambda n, c, w: np.sqrt(n) * scale[w] * (c < limit))
    return CentredOperator(by_context).T
