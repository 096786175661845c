"""The SVD of the raw counts."""

from dataclasses import dataclass

import numpy as np

from cca_embed.counts.counts import Counts
from cca_embed.models.base import CountModel, Fitted
from cca_embed.models.factorising import (
    factorise,
)
from cca_embed.models.weighting import raw_counts


@dataclass(eq=False, repr=False, kw_only=True)
class PCA(CountModel):
    """The baseline of Dhillon et al. (2015): the rows of U Λ, where Σwc = U Λ Vᵗ.

    It is OSCCA without square roots or whitening, so frequent words dominate it. As in that paper,
    nothing is centred. A seed gives the same bytes at any thread count. The parameters are those
    of ``EmbeddingModel`` and ``CountModel``.

    Examples
    --------
    >>> PCA(2, min_count=1).fit(["red rose be red red"]).embeddings_
    <Embeddings: 3 words, 2 dimensions, pca>
    """

    method = "pca"

    oversampling: int = 50
    power_iterations: int = 5

    def _train(self, counts: Counts, seed: int) -> Fitted:
        A = raw_counts(counts)
        U, s = factorise(A, self.n_components, self.oversampling, self.power_iterations, seed)
        return Fitted(U * s.astype(np.float32), s)
