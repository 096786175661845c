"""One-step CCA without the diagonal approximation."""

import warnings
from dataclasses import dataclass
from typing import ClassVar

from cca_embed.models.base import Fitted
from cca_embed.models.budget import Peak
from cca_embed.models.inputs import Data
from cca_embed.research.open_questions.weighted import WeightedModel
from cca_embed.research.solvers.iterative import block_width, iterative_cca
from cca_embed.runtime.checks import Allowed, Between
from cca_embed.runtime.errors import InputWarning
from cca_embed.text.tokens import Tokens


@dataclass(eq=False, repr=False, kw_only=True)
class ExactCCA(WeightedModel):
    """Regularised CCA between words and their contexts, with the whole of Σcc.

    The vectors are the rows of Φw, which with Φc maximises the trace of Φwᵗ Σwc Φc under
    Φwᵗ (Σww + ridge I) Φw = Φcᵗ (Σcc + ridge I) Φc = I. The solver only multiplies by the sparse
    covariances. A seed gives the same bytes at any thread count.

    Parameters
    ----------
    whitening : {"full", "diagonal"}
        ``"diagonal"`` keeps only the diagonal of Σcc, as OSCCA does, and changes nothing else.
    tolerance, max_iterations
        As for :func:`cca_embed.linalg.iterative_cca`.

    The shared parameters are those of ``EmbeddingModel`` and ``WeightedModel``.

    Attributes
    ----------
    correlations_ : array of shape (k,)
        The diagonal of Φwᵗ Σwc Φc. It passes 1 only under diagonal whitening.
    context_projection_ : array of shape (2hv, k)
        Φc, with a block of rows for each position: L1 to Lh, then R1 to Rh.

    Examples
    --------
    >>> ExactCCA(2, min_count=1).fit(["red rose be red red"]).embeddings_
    <Embeddings: 3 words, 2 dimensions, exact-cca>
    """

    method = "exact-cca"
    _allowed: ClassVar[Allowed] = {
        "whitening": ("full", "diagonal"),
        "tolerance": Between(1e-5, 1),
        "max_iterations": Between(1),
    }

    whitening: str = "full"
    tolerance: float = 1e-3
    max_iterations: int = 200

    def _train(self, tokens: Tokens, seed: int) -> Fitted:
        vectors, self.correlations_, self.context_projection_, converged = iterative_cca(
            self._views(tokens).covariances(self.ridge, diagonal=self.whitening == "diagonal"),
            self.n_components,
            tolerance=self.tolerance,
            max_iterations=self.max_iterations,
            random_state=seed,
        )
        self._dimension(vectors.shape[1])
        if not converged:
            warnings.warn(
                f"exact-cca stopped short of its tolerance after {self.max_iterations:,} "
                "iterations. Raise `max_iterations` or `ridge`.",
                InputWarning,
                stacklevel=4,
            )
        return Fitted(vectors)

    def _peak(self, corpus: Data, size: int) -> Peak:
        columns = 12 * (1 + 2 * self.window) * block_width(self.n_components)
        return Peak(columns, self._views_bytes(corpus, size))
