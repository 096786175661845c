"""The training of Deep CCA's networks. Importing this imports JAX."""

from collections.abc import Iterable, Sequence

import jax
import numpy as np
import optax

from cca_embed.research.solvers.trace_norm import total_correlation
from cca_embed.research.solvers.view_network import Network, forward
from cca_embed.runtime.progress import Advance

_ADAM = optax.scale_by_adam()


def train(
    networks: Sequence[Network],
    batches: Iterable[Sequence[np.ndarray]],
    steps: int,
    learning_rate: float,
    ridge: float,
    advance: Advance,
) -> tuple[list[Network], np.ndarray]:
    """The networks after one step of Adam for each batch, and each batch's total correlation."""
    fixed = [(network.mean, network.scale) for network in networks]
    learned = [(network.linear, network.layers) for network in networks]
    state, history = _start(learned), []
    for step, batch in enumerate(batches):
        rate = learning_rate * (1 + np.cos(np.pi * step / steps)) / 2
        learned, state, value = _step(learned, state, fixed, batch, np.float32(rate), ridge)
        history.append(float(value))
        advance(1)
        if not np.isfinite(history[-1]):
            break
    learned = jax.tree.map(np.asarray, learned)
    return [Network(*a, *b) for a, b in zip(fixed, learned, strict=True)], np.array(history)


_start = jax.jit(_ADAM.init)


@jax.jit
def _step(
    learned: list,
    state: optax.OptState,
    fixed: list,
    batch: Sequence[jax.Array],
    rate: float,
    ridge: float,
) -> tuple[list, optax.OptState, jax.Array]:
    def objective(learned: list) -> jax.Array:
        first, second = (
            forward(linear, layers, (rows - mean) / scale)
            for (linear, layers), (mean, scale), rows in zip(learned, fixed, batch, strict=True)
        )
        return total_correlation(first, second, ridge)

    value, gradient = jax.value_and_grad(objective)(learned)
    ascent, state = _ADAM.update(gradient, state)
    return jax.tree.map(lambda old, up: old + rate * up, learned, ascent), state, value
