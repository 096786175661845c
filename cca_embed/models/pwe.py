"""Principal Word Embeddings."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from cca_embed.counts.context import Context
from cca_embed.counts.counts import Counts
from cca_embed.linalg.blocks import RowBlocks
from cca_embed.linalg.centred import ROUTES, centred_svd
from cca_embed.models.base import CountModel, DefaultDimension, Fitted
from cca_embed.models.budget import Peak, square_bytes
from cca_embed.models.factorising import (
    check_not_empty,
)
from cca_embed.models.inputs import Data
from cca_embed.models.pwe_entropy import Entries
from cca_embed.models.weighting import bag_operator, reweight
from cca_embed.runtime.checks import Allowed, Between


@dataclass(eq=False, repr=False, kw_only=True)
class PWE(CountModel):
    """PCA of power-transformed counts, from the poster "Principal Word Embeddings".

    The flat bag of counts X becomes X^θ, whose centred form U Σ Vᵗ is factorised without being
    formed. The vectors are the rows of V. The poster's exact form is ``scaled=True``,
    ``power_iterations=0`` and ``route="qr-update"``. A seed gives the same bytes at any thread
    count.

    Parameters
    ----------
    theta : float or None
        The exponent; by default the one of most entropy, found by simulated annealing.
    weighting : {"counts", "pmi"}
        ``"pmi"`` first maps each count to log(1 + n(w,c) N / (n(w) n(c))), as in Ali Basirat's
        principal_word_vectors. It does best with ``theta=1``.
    scaled : bool
        Give V Σ, the principal components themselves.
    oversampling : int or None
        Extra columns of the sketch. By default k, so that it has K = 2k.
    power_iterations, route
        As in :func:`cca_embed.linalg.centred_svd`.

    The shared parameters are those of ``EmbeddingModel``, with 50 dimensions by default.

    Attributes
    ----------
    theta_ : float
    entries_ : Entries
        The entries before the power. ``entries_.curve(thetas)`` is the entropy curve.
    annealing_path_ : array of shape (steps, 2)
        θ and its entropy at each step; empty if ``theta`` was given.

    Examples
    --------
    >>> PWE(2, min_count=1, theta=0.5).fit(["red rose be red red"]).embeddings_
    <Embeddings: 3 words, 2 dimensions, pwe>
    """

    method = "pwe"
    _allowed: ClassVar[Allowed] = {
        "theta": Between(0.001, 1),
        "weighting": ("counts", "pmi"),
        "route": ROUTES,
    }

    n_components: int = field(default=DefaultDimension(50), kw_only=False)
    window: int = 5
    theta: float | None = None
    weighting: str = "counts"
    scaled: bool = False
    oversampling: int | None = None
    power_iterations: int = 2
    route: str = "direct"

    def _train(self, counts: Counts, seed: int) -> Fitted:
        X = weight(counts, self.weighting)
        entries = Entries.of(X)
        path = entries.anneal(seed) if self.theta is None else np.empty((0, 2))
        theta = float(path[path[:, 1].argmax(), 0] if self.theta is None else self.theta)
        _, s, Vt = centred_svd(
            bag_operator(X, lambda x, w, c: x**theta, symmetric=True),
            min(self.n_components, len(counts.words)),
            oversampling=self.oversampling,
            power_iterations=self.power_iterations,
            route=self.route,
            random_state=seed,
        )
        largest_entry = entries.values[-1] ** theta  # centring leaves noise on this scale
        k = self._dimension(int(np.sum(s > 1e-5 * max(s[0], largest_entry))))
        self.entries_, self.annealing_path_, self.theta_ = entries, path, theta
        return Fitted(Vt[:k].T * s[:k] if self.scaled else Vt[:k].T, s[:k])

    def _context(self) -> Context:
        return Context.bag(self.window, "flat")

    def _peak(self, corpus: Data, size: int) -> Peak:
        k = self.n_components
        sketch = k + (k if self.oversampling is None else self.oversampling)
        return Peak(2 * k + 4 * sketch, 2 * square_bytes(sketch, size))  # U and V are both formed


def weight(counts: Counts, weighting: str) -> RowBlocks:
    """X, before the power."""
    (bag,) = counts.matrices
    sums = bag.row_sums().astype(np.float64)
    check_not_empty(int(np.count_nonzero(sums)))
    if weighting == "counts":
        return reweight(bag, lambda n, w, c: n)
    total = sums.sum()
    return reweight(bag, lambda n, w, c: np.log1p(n * total / (sums[w] * sums[c])))
