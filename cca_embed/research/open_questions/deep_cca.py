"""One-step CCA with a neural network on each view."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from cca_embed.linalg.svd import randomized_svd
from cca_embed.models.base import Fitted
from cca_embed.models.budget import Peak
from cca_embed.models.inputs import Data
from cca_embed.research.open_questions.token_views import TokenViews, views_bytes
from cca_embed.research.open_questions.weighted import WeightedModel
from cca_embed.research.solvers.neural import check_training, neural_cca, training_bytes
from cca_embed.runtime.checks import Allowed, Between, check_integer
from cca_embed.text.tokens import Tokens

INPUTS_PER_COMPONENT = 2


@dataclass(eq=False, repr=False, kw_only=True)
class DeepCCA(WeightedModel):
    """Deep CCA (Andrew et al. 2013) between words and their contexts. Needs the ``deep`` extra.

    The first layer is pretrained and fixed: linear CCA with diagonal whitening gives each word,
    and each word at each position, 2k numbers. One network takes the token's, the other those of
    its 2h contexts side by side, and both are trained for total correlation. A word's vector is
    the output of the first.

    JAX chooses its own threads whatever ``n_jobs`` is, and a seed gives the same bytes on one
    machine only.

    Parameters
    ----------
    hidden : sequence of int
        The widths of the hidden layers of each network.
    epochs : float
        The tokens drawn for training, as a multiple of the corpus. 0 gives linear CCA between
        the same inputs.
    batch_size, learning_rate
        As for :func:`cca_embed.linalg.neural_cca`.

    The shared parameters are those of ``EmbeddingModel`` and ``WeightedModel``. ``ridge`` is for
    the first layer.

    Attributes
    ----------
    correlations_ : array of shape (k,)
        Between the two networks' outputs, on a sample of the training tokens.
    history_ : array
        The total correlation of each batch.
    """

    method = "deep-cca"
    _allowed: ClassVar[Allowed] = {"epochs": Between(0, 10_000)}

    hidden: Sequence[int] = (256,)
    epochs: float = 0.5
    batch_size: int = 2048
    learning_rate: float = 1e-3

    def _train(self, tokens: Tokens, seed: int) -> Fitted:
        views = self._views(tokens)
        k, word_table, context_tables = self._first_layer(views, seed)
        word_network, self.correlations_, _, self.history_ = neural_cca(
            _LookedUp(word_table[None], views.words[None]),
            _LookedUp(context_tables, views.contexts),
            k,
            hidden=self.hidden,
            steps=math.ceil(self.epochs * len(views.words) / self.batch_size),
            batch_size=self.batch_size,
            learning_rate=self.learning_rate,
            weights=views.weights,
            random_state=seed,
        )
        return Fitted(word_network(word_table))

    def _validate(self) -> None:
        super()._validate()
        check_training(self.hidden, self.batch_size, self.learning_rate)
        check_integer("batch_size", self.batch_size, 2 * self.n_components)

    def _peak(self, corpus: Data, size: int) -> Peak:
        inputs = INPUTS_PER_COMPONENT * self.n_components
        widths = inputs, 2 * self.window * inputs
        networks = training_bytes(widths, self.hidden, self.batch_size, corpus.n_tokens)
        views = views_bytes(corpus.frequencies, size, self.window, diagonal=True)
        return Peak(4 * (1 + 2 * self.window) * inputs, views + networks)

    def _first_layer(self, views: TokenViews, seed: int) -> tuple[int, np.ndarray, np.ndarray]:
        """k, Φw of shape (v, m), and Φc of shape (2h, v + 1, m) with a row of zeros for gaps."""
        scaled, word_scale, context_scale = views.covariances(
            self.ridge, diagonal=True
        ).standardized()
        size = min(INPUTS_PER_COMPONENT * self.n_components, views.size)
        U, s, Vt = randomized_svd(scaled.xy, size, random_state=seed)
        rank = int(np.count_nonzero(s > 1e-5 * s[0]))
        k = self._dimension(min(rank, views.size - 1))  # centring costs a dimension
        contexts = (context_scale[:, None] * Vt[:rank].T).reshape(-1, views.size, rank)
        return k, word_scale[:, None] * U[:, :rank], np.pad(contexts, ((0, 0), (0, 1), (0, 0)))


@dataclass(frozen=True, eq=False)
class _LookedUp:
    """The matrix whose row t joins ``tables[j, ids[j, t]]`` over j. Rows are made on demand."""

    tables: np.ndarray
    ids: np.ndarray

    def __len__(self) -> int:
        return self.ids.shape[1]

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        return self.tables[np.arange(len(self.ids)), self.ids[:, rows].T].reshape(len(rows), -1)
