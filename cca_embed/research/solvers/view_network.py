"""The network of one view in Deep CCA. Once trained it needs only NumPy."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cca_embed.runtime.errors import InputError
from cca_embed.runtime.threads import parallel_map, slices, use_threads

CHUNK_ROWS = 4096


class Network(NamedTuple):
    """``(x - mean) / scale``, then a linear map plus a ReLU network, side by side."""

    mean: np.ndarray
    scale: np.ndarray
    linear: np.ndarray
    layers: list[tuple[np.ndarray, np.ndarray]]

    def __call__(self, X: ArrayLike) -> np.ndarray:
        """The outputs for rows X of shape (n, m), as an array of shape (n, k)."""
        X = np.asarray(X, np.float32)
        if X.ndim != 2 or X.shape[1] != len(self.mean):
            raise InputError(f"Give rows of {len(self.mean)} numbers, not shape {X.shape}.")
        parts = parallel_map(
            lambda rows: forward(self.linear, self.layers, (X[rows] - self.mean) / self.scale),
            slices(len(X), CHUNK_ROWS),
        )
        with use_threads(None):
            return np.concatenate([self.linear[:0], *parts])

    def then(self, shift: np.ndarray, matrix: np.ndarray) -> "Network":
        """The network whose outputs are ``(self(X) - shift) @ matrix``."""
        shift, matrix = shift.astype(np.float32), matrix.astype(np.float32)
        *hidden, (weights, bias) = self.layers
        last = weights @ matrix, (bias - shift) @ matrix
        return self._replace(linear=self.linear @ matrix, layers=[*hidden, last])


def forward(
    linear: np.ndarray, layers: Sequence[tuple[np.ndarray, np.ndarray]], inputs: np.ndarray
) -> np.ndarray:
    """One pass, over NumPy or JAX arrays."""
    hidden = inputs
    for weights, bias in layers[:-1]:
        hidden = hidden @ weights + bias
        hidden = hidden * (hidden > 0)
    return inputs @ linear + hidden @ layers[-1][0] + layers[-1][1]
