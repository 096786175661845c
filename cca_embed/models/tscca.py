"""Two-step CCA."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from cca_embed.counts.context import MAX_POSITIONS, Context
from cca_embed.counts.counts import Counts
from cca_embed.linalg import dense
from cca_embed.linalg.block_matrix import GridOperator
from cca_embed.models import tscca_states as states
from cca_embed.models.base import CountModel, Fitted
from cca_embed.models.budget import Peak, square_bytes
from cca_embed.models.factorising import (
    check_not_empty,
    context_projections,
    factorise,
)
from cca_embed.models.inputs import Data
from cca_embed.models.weighting import whitened_counts
from cca_embed.runtime.checks import Allowed, Between
from cca_embed.runtime.errors import InputError

VARIANTS = ("repaired", "published", "large-epsilon", "small-sample")


@dataclass(eq=False, repr=False, kw_only=True)
class TSCCA(CountModel):
    """CCA between left and right contexts, then between words and states (Dhillon et al. 2015).

    The first step factorises Σll^(-1/2) Σlr Σrr^(-1/2) = U Λ Vᵗ, with diagonals for Σll and Σrr,
    and gives each token the state S = [L Φl, R Φr]. The second is an exact SVD of
    Σww^(-1/2) Σws Σss^(-1/2). A seed gives the same bytes at any thread count.

    Parameters
    ----------
    window : int
        Positions on each side, up to 10. The text is counted out to twice that distance.
    variant : {"repaired", "published", "large-epsilon", "small-sample"}
        What stands for Σss. ``"repaired"`` uses the Gram matrix SᵗS. The next two, from Ruan
        (2022), assume [[I, Λ], [Λ, I]], which is indefinite once Λ passes 1. ``"published"``
        takes the root of its singular values, and ``"large-epsilon"`` adds σ₁I to it.
        ``"small-sample"`` is the repair with three times the states and an exact second CCA on
        raw counts. It drops the first direction and weights the rest by their correlations.
    square_root : bool
        Take the square root of the counts first, except in the repaired Σss.
    epsilon : float
        Added to the diagonals of Σll and Σrr.

    The shared parameters are those of ``EmbeddingModel`` and ``CountModel``.

    Attributes
    ----------
    singular_values_ : array of shape (k,)
        Λ, from the first step. Here and below, the small-sample variant has 3k for k.
    left_projection_ : array of shape (hv, k)
        Φl, with a block of rows for each position, the nearest first.
    right_projection_ : array of shape (hv, k)
        Φr, likewise.
    state_covariance_ : array of shape (2k, 2k)
        The variant's Σss.

    Examples
    --------
    >>> TSCCA(2, min_count=1).fit(["red rose be red red"]).embeddings_
    <Embeddings: 3 words, 2 dimensions, tscca>
    """

    method = "tscca"
    _allowed: ClassVar[Allowed] = {
        "window": Between(1, MAX_POSITIONS // 2),
        "variant": VARIANTS,
        "epsilon": Between(1e-30),
    }

    oversampling: int = 50
    power_iterations: int = 5
    variant: str = "repaired"
    square_root: bool = True
    epsilon: float = 1e-8
    contextual: bool = False

    def _train(self, counts: Counts, seed: int) -> Fitted:
        A, scales = weight(counts, self.window, 0.5 if self.square_root else 1.0, self.epsilon)
        sizes = self._n_states(self.n_components), self.oversampling, self.power_iterations
        U, s = factorise(A, *sizes, seed)
        self.left_projection_ = U * scales[0]
        self.right_projection_ = A.rmatmat(U) * scales[1] / s.astype(np.float32)
        del U
        vectors, contexts = self._second_step(counts, s), None
        if self.contextual:
            channels = Context.positional(self.window).channels
            both = np.concatenate([self.left_projection_, self.right_projection_])
            matrices = both.reshape(len(channels), len(vectors), -1)[:, :, : vectors.shape[1]]
            contexts = context_projections(matrices, channels, [int(c.reach > 0) for c in channels])
        return Fitted(vectors, s, contexts=contexts)

    def _second_step(self, counts: Counts, s: np.ndarray) -> np.ndarray:
        """Φw, from the leading left singular vectors of Σww^(-1/2) Σws Σss^(-1/2)."""
        projections = self.left_projection_, self.right_projection_
        exact = self.variant == "small-sample"
        if self.variant in ("published", "large-epsilon"):
            shift = s[0] if self.variant == "large-epsilon" else 0
            whole = states.assumed_covariance(s) + shift * np.eye(2 * len(s))
        else:
            whole = states.state_covariance(counts, *projections)
        self.state_covariance_ = whole
        power = 0.5 if self.square_root and not exact else 1.0
        word_state = states.word_state(counts, power, *projections)
        gram, k = dense.gram(word_state, exact=True), min(self.n_components, len(s))
        while k:  # fewer states may support fewer dimensions still, so go down until they fit
            n = min(self._n_states(k), len(s))
            used = np.r_[:n, len(s) : len(s) + n]
            block = np.ix_(used, used)
            rotation, correlations = states.left_rotation(gram[block], whole[block])
            if exact:
                rotation = (rotation * correlations)[:, 1:]
            if rotation.shape[1] >= k:
                break
            k = rotation.shape[1]
        check_not_empty(k)
        word_state = word_state if n == len(s) else word_state[:, used]
        vectors = dense.matmul(word_state, rotation[:, :k])
        dense.fix_signs(vectors)
        vectors *= counts.frequencies[:, None] ** (-power / 2)
        return vectors

    def _n_states(self, n_components: int) -> int:
        return n_components * (3 if self.variant == "small-sample" else 1)

    def _context(self) -> Context:
        return Context.positional(2 * self.window)

    def _validate(self) -> None:
        super()._validate()
        if self.contextual and self.variant == "small-sample":
            raise InputError('`contextual` does not apply to "small-sample". Use "repaired".')

    def _peak(self, corpus: Data, size: int) -> Peak:
        n_states = self._n_states(self.n_components)
        sketch = n_states + self.oversampling
        squares = max(square_bytes(sketch, size), 2 * square_bytes(2 * n_states, 2 * size))
        return Peak((4 * self.window + 5) * sketch, squares)


def weight(
    counts: Counts, window: int, power: float, epsilon: float
) -> tuple[GridOperator, list[np.ndarray]]:
    """Σll^(-1/2) Σlr Σrr^(-1/2), and as columns the diagonals of its two outer factors."""
    parts = whitened_counts(counts, power, epsilon).parts
    at = {c.reach: part for c, part in zip(counts.context.channels, parts, strict=True)}
    near = range(1, window + 1)
    # The words i to the left and j to the right of a token are a pair at distance i + j.
    grid = [[at[i + j]._replace(left=at[-i].right, right=at[j].right) for j in near] for i in near]
    scales = [np.concatenate([at[side * i].right for i in near])[:, None] for side in (-1, 1)]
    return GridOperator(grid), scales
