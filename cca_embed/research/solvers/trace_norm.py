"""The objective of Deep CCA."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    from jax import Array


def total_correlation(
    first: "Array | np.ndarray", second: "Array | np.ndarray", ridge: float
) -> "Array":
    """The sum of the canonical correlations between two batches of outputs.

    Whitening by Cholesky factors gives the same singular values as by inverse square roots, and
    a gradient that stays finite when eigenvalues repeat. Needs the ``deep`` extra.
    """
    import jax.numpy as jnp
    from jax.scipy.linalg import solve_triangular

    first, second = ((view - view.mean(axis=0)) / len(view) ** 0.5 for view in (first, second))
    left, right = (
        jnp.linalg.cholesky(view.T @ view + ridge * jnp.eye(view.shape[1]))
        for view in (first, second)
    )
    half = solve_triangular(left, first.T @ second, lower=True)
    return jnp.linalg.svd(solve_triangular(right, half.T, lower=True), compute_uv=False).sum()
