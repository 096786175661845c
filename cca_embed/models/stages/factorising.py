"""Factorise: from a weighted matrix to its leading singular vectors."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from cca_embed.linalg.operators import Operator
from cca_embed.models.run import PowerPath, Run
from cca_embed.runtime.checks import check_integer
from cca_embed.runtime.errors import InputError

MAX_POWER_ITERATIONS = 100

Matrix = TypeVar("Matrix", bound=Operator)
Solver = Callable[[Matrix, int, int, Sequence[int], int], Iterator[tuple[np.ndarray, np.ndarray]]]
"""From A, k, the sketch's size, numbers of power iterations and a seed, to U and s after each."""


class Factors(NamedTuple):
    """U of shape (v, k) and the falling singular values s of a matrix A. V is Aᵗ U / s."""

    U: np.ndarray
    s: np.ndarray


def factorise(
    A: Matrix,
    k: int,
    oversampling: int,
    power_iterations: int,
    run: Run,
    *,
    skip: int = 0,
    solver: Solver[Matrix],
    or_fewer: bool = False,
) -> Factors:
    """The ``k`` singular vectors after the first ``skip``, by a randomized SVD.

    A matrix of lower rank is refused, unless ``or_fewer`` is set. In a run along a path, each
    call takes up the iterations where the last one left them.
    """
    path = run.path or PowerPath([power_iterations])
    if path.paused is None:
        path.paused = solver(A, k + skip, k + skip + oversampling, path.stops, run.seed)
    U, s = next(path.paused)
    check_rank(len(s) - skip, 1 if or_fewer else k)
    return Factors(U[:, skip:], s[skip:])


def check_iterations(q: int) -> int:
    """Require a number of power iterations."""
    check_integer("power_iterations", q, 0, MAX_POWER_ITERATIONS)
    return int(q)


def check_rank(largest: int, n_components: int) -> None:
    """Refuse a dimension above the ``largest`` that the data can fill."""
    if largest < 1:
        raise InputError(
            "Too few different words share a line to learn from. Add text, lower `min_count`, "
            "or put whole sentences on each line."
        )
    if n_components > largest:
        raise InputError(
            f"This text supports at most {largest:,} dimensions, not {n_components:,}. "
            f"Use `n_components={largest}`, lower `min_count`, or add text."
        )
