"""The SVD of positive pointwise mutual information."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from cca_embed.counts.context import Context
from cca_embed.counts.counts import Counts
from cca_embed.linalg.operators import Operator
from cca_embed.models.base import CountModel, Fitted
from cca_embed.models.factorising import (
    check_not_empty,
    factorise,
)
from cca_embed.models.weighting import bag_operator
from cca_embed.runtime.checks import Allowed, Between


@dataclass(eq=False, repr=False, kw_only=True)
class PPMISVD(CountModel):
    """The rows of U Λ^(1/2), where max(0, PMI) = U Λ Vᵗ (Levy, Goldberg and Dagan 2015).

    PMI(w, c) = log(P(c | w) / P(c)) over a flat bag of words. A seed gives the same bytes at any
    thread count.

    Parameters
    ----------
    context_exponent : float
        P(c) is proportional to n(c) to this power. Below 1, it stops rare contexts from standing
        out.
    shift : float
        Its logarithm is subtracted from PMI, as skip-gram does with that many negative samples.

    The shared parameters are those of ``EmbeddingModel`` and ``CountModel``.

    Examples
    --------
    >>> PPMISVD(2, window=1, min_count=1).fit(["red rose be red red"]).embeddings_
    <Embeddings: 3 words, 2 dimensions, ppmi-svd>
    """

    method = "ppmi-svd"
    _allowed: ClassVar[Allowed] = {"context_exponent": Between(0, 1), "shift": Between(1)}

    window: int = 5
    oversampling: int = 50
    power_iterations: int = 5
    context_exponent: float = 0.75
    shift: float = 1.0

    def _train(self, counts: Counts, seed: int) -> Fitted:
        ppmi = weight(counts, self.context_exponent, self.shift)
        U, s = factorise(ppmi, self.n_components, self.oversampling, self.power_iterations, seed)
        return Fitted(U * np.sqrt(s, dtype=np.float32), s)

    def _context(self) -> Context:
        return Context.bag(self.window, "flat")


def weight(counts: Counts, context_exponent: float, shift: float) -> Operator:
    """max(0, PMI(w, c) - log shift)."""
    (bag,) = counts.matrices
    sums = bag.row_sums().astype(np.float64)
    check_not_empty(int(np.count_nonzero(sums)))
    smoothed = (sums > 0) * sums**context_exponent
    chance = shift * smoothed / smoothed.sum()
    return bag_operator(bag, lambda n, w, c: np.log(np.maximum(n / (sums[w] * chance[c]), 1)))
