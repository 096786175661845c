"""Randomized SVD (Halko, Martinsson and Tropp 2011; Algorithms 1 and 2 of Ruan 2022)."""

from typing import NamedTuple

import numpy as np

from cca_embed.linalg import dense
from cca_embed.linalg.operators import MatrixLike, Operator, as_operator
from cca_embed.runtime.checks import check_integer, resolve_seed
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.progress import progress
from cca_embed.runtime.threads import use_threads


class SVD(NamedTuple):
    """A ≈ U diag(s) Vt, with U of shape (n, k), s falling, and Vt of shape (k, m)."""

    U: np.ndarray
    s: np.ndarray
    Vt: np.ndarray


def subspace(A: Operator, size: int, power_iterations: int, seed: int) -> np.ndarray:
    """An orthonormal basis of (A Aᵗ)^q A G, where G is Gaussian with ``size`` columns."""
    with progress("Factorising", power_iterations + 1) as advance:
        Y = A.sketch(min(size, *A.shape), seed)
        if not np.isfinite(Y.sum()):
            raise InputError("The matrix holds NaN or infinite entries. Remove them first.")
        for _ in range(power_iterations):
            advance(1)
            Y = A.power_step(dense.orthonormalize(Y, rough=True))
        advance(1)
    return dense.orthonormalize(Y)


def left_vectors(A: Operator, Q: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The top ``k`` left singular vectors and values of Q Qᵗ A, without forming the right ones.

    Those are Aᵗ U / s. Directions that rounding cannot tell from zero are left out, so fewer than
    ``k`` columns mean that the matrix has that rank.
    """
    values, rotation = np.linalg.eigh(A.projected_gram(Q))
    s = np.sqrt(np.maximum(values[::-1][:k], 0))
    s = s[s > max(30 * np.finfo(A.dtype).eps, 1e-7) * s[0]]
    U = dense.matmul(Q, rotation[:, ::-1][:, : len(s)])
    dense.fix_signs(U)
    return U, s


def range_finder(
    A: MatrixLike,
    size: int,
    *,
    power_iterations: int = 0,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> np.ndarray:
    """An orthonormal Q of shape (n, size) with A ≈ Q Qᵗ A.

    With no power iteration this is Algorithm 1 of Ruan (2022), the randomized range finder, and
    otherwise Algorithm 2. ``size`` is capped at the smaller side of A. The other parameters are
    those of :func:`randomized_svd`.
    """
    check_integer("size", size, 1)
    check_integer("power_iterations", power_iterations, 0)
    with use_threads(n_jobs):
        return subspace(as_operator(A), size, power_iterations, resolve_seed(random_state))


def randomized_svd(
    A: MatrixLike,
    n_components: int,
    *,
    oversampling: int = 10,
    power_iterations: int = 5,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> SVD:
    """The leading singular triplets of A, from a few products with it.

    Parameters
    ----------
    A : array, sparse matrix or ``LinearOperator`` of shape (n, m)
        float32 input is factorised in float32, at about twice the speed.
    n_components : int
        The target rank k.
    oversampling : int
        Extra columns p in the sketch. They matter most when ``power_iterations`` is small.
    power_iterations : int
        The number q of passes through A Aᵗ. A slowly falling spectrum needs 2 to 5.
    random_state : int or None
        The seed. A given seed gives the same bytes at any ``n_jobs``.
    n_jobs : int or None
        Threads; every core by default.

    Returns
    -------
    SVD
        The largest entry of each column of U is positive.

    References
    ----------
    Halko, Martinsson and Tropp (2011), "Finding structure with randomness", SIAM Review 53(2).

    Examples
    --------
    >>> randomized_svd(np.diag([1.0, 3.0, 2.0]), 2).s.round(6)
    array([3., 2.])
    """
    A = as_operator(A)
    check_integer("n_components", n_components, 1, min(A.shape))
    check_integer("oversampling", oversampling, 0)
    with use_threads(n_jobs):
        Q = range_finder(
            A,
            n_components + oversampling,
            power_iterations=power_iterations,
            random_state=random_state,
        )
        return svd_from_basis(A, Q, n_components)


def svd_from_basis(A: Operator, Q: np.ndarray, k: int) -> SVD:
    """The top ``k`` triplets of Q Qᵗ A, by the QR factorisation Aᵗ Q = P R and the SVD of R."""
    Bt = A.rmatmat(Q)
    P = dense.orthonormalize(Bt.copy())
    left, s, right = np.linalg.svd(dense.gram(Bt, P))
    U = dense.matmul(Q, left[:, :k])
    V = dense.matmul(P, right[:k].T * dense.fix_signs(U))
    return SVD(U, s[:k].astype(A.dtype), V.T)
