"""One-step CCA."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from cca_embed.cluster.connection import Scheduler
from cca_embed.counts.counts import Counts
from cca_embed.models.base import CountModel, Fitted
from cca_embed.models.budget import Peak
from cca_embed.models.factorising import (
    context_side,
    factorise,
)
from cca_embed.models.inputs import Data
from cca_embed.models.weighting import whitened_counts
from cca_embed.runtime.checks import Allowed, Between


@dataclass(eq=False, repr=False, kw_only=True)
class OSCCA(CountModel):
    """CCA between each word and the words at each position around it (Dhillon et al. 2015).

    With Σww^(-1/2) Σwc Σcc^(-1/2) = U Λ Vᵗ, the vectors are the rows of Σww^(-1/2) U. As in Ruan
    (2022), Σcc is replaced by its diagonal plus ε, and the defaults are h=2, k=200, p=50, q=5.
    A seed gives the same bytes at any thread count.

    Parameters
    ----------
    square_root : bool
        Take the square root of every count first, which evens out their variance.
    epsilon : float
        Added to the diagonal of Σcc.

    The shared parameters are those of ``EmbeddingModel`` and ``CountModel``.

    Examples
    --------
    >>> OSCCA(2, min_count=1).fit(["red rose be red red"]).embeddings_
    <Embeddings: 3 words, 2 dimensions, oscca>
    """

    method = "oscca"
    _allowed: ClassVar[Allowed] = {"epsilon": Between(1e-30)}

    oversampling: int = 50
    power_iterations: int = 5
    square_root: bool = True
    epsilon: float = 1e-8
    contextual: bool = False
    scheduler: Scheduler = None

    def _train(self, counts: Counts, seed: int) -> Fitted:
        power = 0.5 if self.square_root else 1.0
        A = whitened_counts(counts, power, self.epsilon)
        U, s = factorise(A, self.n_components, self.oversampling, self.power_iterations, seed)
        contexts = context_side(A, U, s, counts.context) if self.contextual else None
        vectors = U * ((counts.frequencies**power) ** -0.5).astype(np.float32)[:, None]
        return Fitted(vectors, s, contexts=contexts)

    def _peak(self, corpus: Data, size: int) -> Peak:
        columns, other_bytes = super()._peak(corpus, size)
        projections = 2 * self.window * self.n_components if self.contextual else 0
        return Peak(columns + projections, other_bytes)
