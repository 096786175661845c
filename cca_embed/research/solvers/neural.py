"""Deep CCA (Andrew et al. 2013): two networks, trained so that their outputs correlate."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from cca_embed.linalg import dense
from cca_embed.research.solvers.view_network import Network
from cca_embed.runtime.checks import check_integer, check_number, resolve_seed
from cca_embed.runtime.errors import InputError, import_extra
from cca_embed.runtime.progress import progress
from cca_embed.runtime.threads import use_threads

MAX_WIDTH = 8192
SAMPLE_ROWS = 1 << 16  # for the linear CCA before and after training
_JAX_BYTES = 280 * 10**6  # its libraries and its compiler


class Rows(Protocol):
    """A matrix, or anything that makes its rows on demand."""

    def __len__(self) -> int: ...

    def __getitem__(self, rows: np.ndarray, /) -> np.ndarray: ...


class NetworkPair(NamedTuple):
    """Two networks whose outputs are canonical variates, with their correlations in training.

    ``history`` is the total correlation of each batch, before the step that it led to.
    """

    x_network: Network
    correlations: np.ndarray
    y_network: Network
    history: np.ndarray


def neural_cca(
    X: Rows,
    Y: Rows,
    n_components: int,
    *,
    hidden: Sequence[int] = (256,),
    steps: int = 500,
    batch_size: int = 2048,
    learning_rate: float = 1e-3,
    ridge: float = 1e-3,
    weights: ArrayLike | None = None,
    random_state: int | None = 0,
) -> NetworkPair:
    """Maximise the total correlation, the trace norm of Σ11^(-1/2) Σ12 Σ22^(-1/2), of two networks.

    Each network starts as its view's linear CCA, so ``steps=0`` is that. Needs the ``deep`` extra.
    JAX chooses its own threads, and rounds differently from one processor to another: a seed
    gives the same bytes on one machine only.

    Parameters
    ----------
    X, Y : arrays of shapes (n, m1) and (n, m2)
        Or any objects with a length that give such rows for an array of row numbers.
    n_components : int
        The number of outputs k, at most the width of either view.
    hidden : sequence of int
        The widths of the hidden layers of each network.
    steps : int
        The number of Adam's steps.
    batch_size : int
        Covariances are estimated from one batch, so this should be many times k.
    learning_rate : float
        The first step's. It falls to zero along a cosine.
    ridge : float
        Added to the diagonals of Σ11 and Σ22. The outputs start at about unit variance.
    weights : array of shape (n,), optional
        Rows are drawn in proportion to these, with replacement.
    random_state : int or None
    """
    check_training(hidden, batch_size, learning_rate)
    check_integer("steps", steps, 0)
    check_number("ridge", ridge, 1e-6)
    if len(X) != len(Y) or len(X) < 2:
        raise InputError(f"The views have {len(X)} and {len(Y)} rows. Give the same, at least 2.")
    shares = np.ones(len(X)) if weights is None else np.asarray(weights, float)
    if shares.shape != (len(X),) or not (shares.min() >= 0 and 0 < shares.sum() < np.inf):
        raise InputError("`weights` must be one number for each row: none negative, not all zero.")
    cumulative, rng = np.cumsum(shares), np.random.default_rng(resolve_seed(random_state))

    def draw(size: int) -> list[np.ndarray]:
        rows = np.searchsorted(cumulative, np.sort(rng.random(size)) * cumulative[-1], "right")
        return _rows(X, Y, rows)

    whole = weights is None and len(X) <= SAMPLE_ROWS
    sample = _rows(X, Y, np.arange(len(X))) if whole else draw(min(SAMPLE_ROWS, 16 * len(X)))
    check_integer("n_components", n_components, 1, min(view.shape[1] for view in sample))
    check_integer("batch_size", batch_size, 2 * n_components)
    from cca_embed.research.solvers.descent import train

    with use_threads(None), progress("Training", steps) as advance:
        start = [_linear_start(view) for view in sample]
        (first, _, second) = _aligned(start, sample, n_components, ridge)
        networks = [_deepened(network, hidden, rng) for network in (first, second)]
        batches = (draw(batch_size) for _ in range(steps))
        networks, history = train(networks, batches, steps, learning_rate, ridge, advance)
        if not np.isfinite(history).all():
            raise InputError("Training diverged. Lower `learning_rate`, or raise `batch_size`.")
        if not whole:  # the start was fitted to the first sample, and would flatter itself there
            sample = draw(len(sample[0]))
        return NetworkPair(*_aligned(networks, sample, n_components, ridge), history)


def check_training(hidden: Sequence[int], batch_size: int, learning_rate: float) -> None:
    """Refuse settings that no data could use, or a missing extra."""
    if not isinstance(hidden, list | tuple) or not hidden:
        raise InputError(f"`hidden` must be a list of layer widths, such as [256], not {hidden!r}.")
    for width in hidden:
        check_integer("A hidden layer's width", width, 1, MAX_WIDTH)
    check_integer("batch_size", batch_size, 2, 1 << 20)
    check_number("learning_rate", learning_rate, 1e-9, 1)
    for module in ("jax", "optax"):
        import_extra(module, "deep")


def training_bytes(widths: Sequence[int], hidden: Sequence[int], batch_size: int, n: int) -> int:
    """The memory that :func:`neural_cca` needs for views of these widths and ``n`` rows."""
    sample, units = min(SAMPLE_ROWS, 16 * n), sum(widths) + 2 * sum(hidden)
    parameters = sum(a * b for width in widths for a, b in pairwise([width, *hidden, width]))
    return _JAX_BYTES + 12 * sample * sum(widths) + 16 * batch_size * units + 32 * parameters


def _rows(X: Rows, Y: Rows, rows: np.ndarray) -> list[np.ndarray]:
    views = [np.asarray(view[rows], np.float32) for view in (X, Y)]
    if not all(view.ndim == 2 and np.isfinite(view.sum()) for view in views):
        raise InputError("Each view must be a matrix of finite numbers, with a row to a sample.")
    return views


def _linear_start(view: np.ndarray) -> Network:
    """The network that only standardises its input."""
    width, spread = view.shape[1], view.std(axis=0, dtype=np.float64).astype(np.float32)
    mean = view.mean(axis=0, dtype=np.float64).astype(np.float32)
    nothing = np.zeros((width, width), np.float32), np.zeros(width, np.float32)
    return Network(mean, np.where(spread > 0, spread, 1), np.eye(width, dtype="f"), [nothing])


def _deepened(network: Network, hidden: Sequence[int], rng: np.random.Generator) -> Network:
    """The same function, with random hidden layers that feed a last layer of zeros."""
    layers = [
        (rng.standard_normal(shape, np.float32) * (2 / shape[0]) ** 0.5, np.zeros(shape[1], "f"))
        for shape in pairwise([len(network.mean), *map(int, hidden)])
    ]
    last = np.zeros((hidden[-1], network.linear.shape[1]), np.float32), network.layers[-1][1]
    return network._replace(layers=[*layers, last])


def _aligned(
    networks: Sequence[Network], sample: Sequence[np.ndarray], k: int, ridge: float
) -> tuple[Network, np.ndarray, Network]:
    """The networks followed by the linear CCA of their outputs, and its correlations."""
    outputs = [network(view) for network, view in zip(networks, sample, strict=True)]
    means = [output.mean(axis=0, dtype=np.float64) for output in outputs]
    for output, mean in zip(outputs, means, strict=True):
        output -= mean
    n = len(sample[0])
    left, right = (
        dense.inverse_sqrt(dense.gram(output) / n + ridge * np.eye(output.shape[1]))
        for output in outputs
    )
    U, rho, Vt = np.linalg.svd(left @ dense.gram(*outputs) @ right / n)
    a, b = left @ U[:, :k], right @ Vt[:k].T
    return networks[0].then(means[0], a), rho[:k], networks[1].then(means[1], b)
