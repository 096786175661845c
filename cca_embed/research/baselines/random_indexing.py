"""Random Indexing."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from cca_embed.counts.context import Context
from cca_embed.counts.counts import Counts
from cca_embed.linalg.dense import BLOCK_ROWS
from cca_embed.models.base import CountModel, Fitted
from cca_embed.models.budget import Peak
from cca_embed.models.inputs import Data
from cca_embed.models.weighting import raw_counts
from cca_embed.runtime.checks import Allowed, Between
from cca_embed.runtime.threads import parallel_for, slices


@dataclass(eq=False, repr=False, kw_only=True)
class RandomIndexing(CountModel):
    """Each word is the sum of its contexts' sparse random index vectors (Sahlgren 2005).

    That is the flat bag of counts times a random matrix, which roughly keeps the angles between
    rows. A seed gives the same bytes at any thread count.

    Parameters
    ----------
    nonzeros : int
        Entries of an index vector that are ±1, half of each sign; at most all of them.

    The shared parameters are those of ``EmbeddingModel``.

    Examples
    --------
    >>> RandomIndexing(2, min_count=1).fit(["red rose be red red"]).embeddings_
    <Embeddings: 3 words, 2 dimensions, random-indexing>
    """

    method = "random-indexing"
    _allowed: ClassVar[Allowed] = {"nonzeros": Between(1)}

    nonzeros: int = 8

    def _train(self, counts: Counts, seed: int) -> Fitted:
        k = self._dimension(int(np.count_nonzero(counts.matrices[0].row_sums())))
        index = index_vectors(len(counts.words), k, self.nonzeros, seed)
        return Fitted(raw_counts(counts).matmat(index))

    def _peak(self, corpus: Data, size: int) -> Peak:
        return Peak(3 * self.n_components)

    def _context(self) -> Context:
        return Context.bag(self.window, "flat")


def index_vectors(size: int, dimension: int, nonzeros: int, seed: int) -> np.ndarray:
    """``size`` rows, each with ``nonzeros`` entries of alternating sign in random places."""
    out = np.zeros((size, dimension), np.float32)
    out[:, :nonzeros] = (-1.0) ** np.arange(min(nonzeros, dimension))

    def shuffle(rows: slice) -> None:
        random = np.random.default_rng([seed, rows.start])
        random.permuted(out[rows], axis=1, out=out[rows])
        out[rows] *= random.choice([-1, 1], (rows.stop - rows.start, 1))  # for an odd number

    parallel_for(shuffle, slices(size, BLOCK_ROWS))
    return out
