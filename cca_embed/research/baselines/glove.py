"""GloVe."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from cca_embed.counts.context import Context
from cca_embed.counts.counts import Counts
from cca_embed.models.base import CountModel, Fitted
from cca_embed.models.budget import Peak
from cca_embed.models.inputs import Data
from cca_embed.research.baselines.glove_training import deal, dealing_bytes, run_epoch
from cca_embed.runtime.checks import Allowed, Between
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.progress import progress


@dataclass(eq=False, repr=False, kw_only=True)
class GloVe(CountModel):
    """Weighted least squares on the log counts (Pennington, Socher and Manning 2014).

    AdaGrad minimises Σ f(x) (w·c + b + b' - log x)² / 2 over the non-zero counts x of a bag
    weighted by 1/distance, where f(x) = min(1, x / x_max)^α. A word's vector is w + c. Unlike the
    authors' trainer, a seed gives the same bytes at any thread count.

    Parameters
    ----------
    epochs : int
        Passes over the counts.
    learning_rate : float
        AdaGrad's first step size.
    x_max : float
        The count from which f is 1.
    alpha : float
        The exponent α of f.

    The shared parameters are those of ``EmbeddingModel``.

    Attributes
    ----------
    loss_curve_ : list of float
        The mean loss of a non-zero count during each epoch.

    Examples
    --------
    >>> GloVe(2, min_count=1).fit(["red rose be red red"]).embeddings_
    <Embeddings: 3 words, 2 dimensions, glove>
    """

    method = "glove"
    _allowed: ClassVar[Allowed] = {
        "epochs": Between(1),
        "learning_rate": Between(1e-6, 10),
        "x_max": Between(1e-3),
        "alpha": Between(0, 1),
    }

    window: int = 10
    epochs: int = 25
    learning_rate: float = 0.05
    x_max: float = 100.0
    alpha: float = 0.75

    def _train(self, counts: Counts, seed: int) -> Fitted:
        (bag,), (channel,) = counts.matrices, counts.context.channels
        k = self._dimension(int(np.count_nonzero(bag.row_sums())))
        entries = sum(bag.collect(lambda block, rows: len(block.data)))
        cells, random = deal(bag, seed), np.random.default_rng(seed)
        state = np.ones((2, len(counts.words), 2, k + 1), np.float32)
        for side in state:
            side[:, 0] = (random.random((len(side), k + 1), np.float32) - 0.5) / k
        settings = 1 / channel.scale, *map(float, (self.x_max, self.alpha, self.learning_rate))
        self.loss_curve_: list[float] = []
        with progress("Training", self.epochs) as advance:
            for _ in range(self.epochs):
                loss = run_epoch(cells, random.permutation(len(cells)), state, *settings)
                if not np.isfinite(loss + state.sum()):
                    raise InputError("Training diverged. Lower `learning_rate`.")
                self.loss_curve_.append(loss / entries)
                advance(1)
        return Fitted(state[0, :, 0, :k] + state[1, :, 0, :k])

    def _peak(self, corpus: Data, size: int) -> Peak:
        dealing = dealing_bytes(corpus.frequencies[:size], 2 * self.window)
        return Peak(6 * self.n_components, dealing)

    def _context(self) -> Context:
        return Context.bag(self.window)
