"""Each token beside its context, for the models that need more than word-by-context counts."""

from dataclasses import dataclass
from functools import reduce
from itertools import combinations

import numpy as np
from scipy import sparse

from cca_embed.counts.context import Context
from cca_embed.counts.counts import most_entries
from cca_embed.research.solvers.covariances import Covariances
from cca_embed.runtime.checks import check_choice
from cca_embed.runtime.threads import parallel_map
from cca_embed.text.tokens import LINE_END, Tokens

WEIGHTINGS: tuple[str, ...] = ("balanced", "uniform")
_TOKEN_BYTES, _ENTRY_BYTES = 100, 28


@dataclass(frozen=True, eq=False)
class TokenViews:
    """The rows of W and C as word ids, for the n tokens that are in a vocabulary of v words.

    Attributes
    ----------
    size : int
        v. As an id it marks a gap: a word outside the vocabulary, or a place outside the line.
    words : int32 array of shape (n,)
    contexts : int32 array of shape (2h, n)
        The positions run L1 to Lh, then R1 to Rh.
    weights : array of shape (n,)
        The diagonal of D in Σww = WᵗDW, Σwc = WᵗDC and Σcc = CᵗDC.
    """

    size: int
    words: np.ndarray
    contexts: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, tokens: Tokens, size: int, window: int, weighting: str) -> "TokenViews":
        """The views of a corpus, under one of ``WEIGHTINGS``."""
        check_choice("weighting", weighting, WEIGHTINGS)
        edge = np.full(window, LINE_END, np.int32)
        stream = np.concatenate([edge, *tokens.blocks(), edge])
        lines = np.cumsum(stream == LINE_END)
        stream[(stream == LINE_END) | (stream > size)] = size
        places = np.flatnonzero(stream < size)
        words, line = stream[places], lines[places]
        around = (places + channel.reach for channel in Context.positional(window).channels)
        contexts = np.array([np.where(lines[at] == line, stream[at], size) for at in around])
        uniform = weighting == "uniform"
        weights = np.ones(len(words)) if uniform else _balanced(words, contexts, size)
        return cls(size, words, contexts, weights)

    def pairs(self, first: np.ndarray, second: np.ndarray) -> sparse.csr_array:
        """The v-by-v matrix that sums the weights of the tokens at which two ids meet."""
        both = (first < self.size) & (second < self.size)
        entries = self.weights[both], (first[both], second[both])
        return sparse.csr_array(entries, shape=(self.size, self.size)).astype(np.float32)

    def totals(self, ids: np.ndarray) -> np.ndarray:
        """The summed weight of the tokens at which each word is the id."""
        return np.bincount(ids, self.weights, self.size + 1)[:-1]

    def covariances(self, ridge: float, *, diagonal: bool = False) -> Covariances:
        """Σww + ridge I, Σwc and Σcc + ridge I, as sums. ``diagonal`` drops the rest of Σcc."""

        def square(ids: np.ndarray) -> sparse.csr_array:
            return sparse.diags_array(self.totals(ids) + ridge, format="csr", dtype=np.float32)

        contexts, positions = self.contexts, range(len(self.contexts))
        cross = list(parallel_map(lambda ids: self.pairs(self.words, ids), contexts))
        empty = sparse.csr_array(cross[0].shape, dtype=np.float32)
        blocks = [[square(contexts[i]) if i == j else empty for j in positions] for i in positions]
        between = [] if diagonal else list(combinations(positions, 2))
        found = parallel_map(lambda pair: self.pairs(contexts[pair[0]], contexts[pair[1]]), between)
        for (i, j), block in zip(between, found, strict=True):
            blocks[i][j], blocks[j][i] = block, block.T.tocsr()
        return Covariances(
            square(self.words),
            sparse.hstack(cross, format="csr"),
            sparse.block_array(blocks, format="csr"),
        )


def views_bytes(frequencies: np.ndarray, size: int, window: int, diagonal: bool = False) -> int:
    """The memory of a corpus's views and of their covariances, as a solver copies them."""
    positions = 2 * window
    blocks = positions if diagonal else positions**2
    entries = blocks * most_entries(frequencies[:size], 1)
    return int(frequencies.sum()) * (_TOKEN_BYTES + 8 * positions) + _ENTRY_BYTES * entries


def _balanced(words: np.ndarray, contexts: np.ndarray, size: int) -> np.ndarray:
    """One over the mean count n(w, c) of the pairs that each token forms with its contexts."""

    def pair_counts(ids: np.ndarray) -> np.ndarray:
        keys = words.astype(np.int64) * (size + 1) + ids
        _, pair, counts = np.unique(keys, return_inverse=True, return_counts=True)
        return counts[pair]

    return len(contexts) / reduce(np.add, parallel_map(pair_counts, contexts))
