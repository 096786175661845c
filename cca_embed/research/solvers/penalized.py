"""Sparse CCA by iterative penalised least squares (Mai and Zhang 2019)."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from cca_embed.linalg import dense
from cca_embed.linalg.operators import FunctionOperator, as_operator
from cca_embed.linalg.svd import SVD, randomized_svd
from cca_embed.research.solvers.covariances import CanonicalPairs, Covariances
from cca_embed.research.solvers.lasso import combine_rows, sweep
from cca_embed.runtime.checks import check_integer, check_number
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.progress import progress
from cca_embed.runtime.threads import use_threads

SPARE_STARTS = 8
NOISE = 1e-5  # a correlation below this is rounding error


def penalized_cca(
    covariances: Covariances,
    n_components: int,
    *,
    penalties: tuple[float, float],
    means: tuple[ArrayLike, ArrayLike] | None = None,
    tolerance: float = 1e-3,
    max_iterations: int = 200,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> CanonicalPairs:
    """Canonical pairs in which most weights are exactly zero.

    Given a, a lasso regression of Xa on Y gives b, which is rescaled to unit variance; then the
    views change places, until neither moves. Each finished pair is deflated out of Σxy, which
    loses ρ Σxx a bᵗ Σyy. Nothing is assumed of Σxx and Σyy, and neither is inverted. With no
    penalty this is ordinary CCA.

    Parameters
    ----------
    covariances : Covariances
    n_components : int
        The number of pairs. Fewer come back if the penalties leave nothing of a later one.
    penalties : pair of float
        The lasso's λ for each view, from 0 to 1, on features of unit variance. A feature is used
        only if its covariance with what the others leave unexplained reaches λ.
    means : pair of arrays, optional
        μx and μy, if the matrices are second moments. Σxy is then the given one less μx μyᵗ, and
        so on, which keeps sparse matrices sparse.
    tolerance : float
        A pair is finished when a round moves both variates by less than this deviation.
    max_iterations : int
        The most rounds for one pair.
    random_state, n_jobs : int or None
        For the SVD that gives the starting points. The rest is serial and uses no chance.

    Examples
    --------
    >>> covariances = Covariances([[1.0]], [[0.6, 0.05]], np.eye(2))
    >>> penalized_cca(covariances, 1, penalties=(0, 0.1)).y_weights.ravel()
    array([1., 0.])
    """
    check_integer("n_components", n_components, 1)
    check_number("tolerance", tolerance, 0)
    check_integer("max_iterations", max_iterations, 1)
    if np.shape(penalties) != (2,):
        raise InputError(f"penalties must be two numbers, one for each view, not {penalties!r}.")
    for penalty in penalties:
        check_number("A penalty", penalty, 0, 1)
    (xx, xy, yy), x_scale, y_scale = Covariances(*covariances).standardized()
    del covariances
    if means is not None and [np.shape(mean) for mean in means] != [(m,) for m in xy.shape]:
        raise InputError(f"means must be two vectors, of lengths {xy.shape[0]} and {xy.shape[1]}.")
    x_mean, y_mean = (0, 0) if means is None else means
    wanted = min(n_components, *xy.shape)
    x = _View(xx, xy, x_scale * np.asarray(x_mean, float), penalties[0], wanted)
    y = _View(yy, xy.T.tocsr(), y_scale * np.asarray(y_mean, float), penalties[1], wanted)

    strengths: list[float] = []
    correlations, converged = [], True
    with use_threads(n_jobs), progress("Finding sparse pairs", wanted) as advance:
        U, s, Vt = _starts(x, y, min(wanted + SPARE_STARTS, *xy.shape), random_state)
        left = np.diag(s.astype(float))  # what the pairs so far leave of Σxy, between U and V
        for k in range(wanted):
            x.start(U @ np.linalg.svd(left)[0][:, 0])
            y.start(np.zeros(len(y.mean)))
            for _ in range(max_iterations):
                moved = y.regress(x, strengths), x.regress(y, strengths)
                if settled := max(moved) <= tolerance:
                    break
            if x.strength < NOISE:
                break
            converged &= settled
            correlations.append(x.direction @ x.covariance_with(y))
            strengths.append(x.strength)
            for view in (x, y):
                view.directions[k], view.images[k] = view.direction, view.image
            left -= x.strength * np.outer(x.image @ U, Vt @ y.image)
            advance(1)
        a, b = (v.directions[: len(strengths)].T for v in (x, y))
        a, b = x_scale[:, None] * a, y_scale[:, None] * b
        signs = dense.fix_signs(a)
        return CanonicalPairs(a + 0, np.array(correlations), b * signs + 0, converged)  # no -0.0


def _starts(x: "_View", y: "_View", size: int, random_state: int | None) -> SVD:
    """CCA as if both covariances were diagonal, which is safe with more features than samples."""
    xy = as_operator(x.cross)
    centred = FunctionOperator(
        xy.shape,
        xy.dtype,
        lambda B: xy.matmat(B) - np.outer(x.mean, y.mean @ B),
        lambda A: xy.rmatmat(A) - np.outer(y.mean, x.mean @ A),
    )
    return randomized_svd(centred, size, power_iterations=4, random_state=random_state)


class _View:
    """One view: its lasso, its current ``direction`` a with ``image`` Σa, and those finished."""

    def __init__(
        self, own: csr_array, cross: csr_array, mean: np.ndarray, penalty: float, room: int
    ) -> None:
        self.own, self.cross, self.mean, self.penalty = own, cross, mean, float(penalty)
        self.directions, self.images = np.zeros((2, room, len(mean)), own.dtype)
        self.strength = 0.0

    def start(self, direction: np.ndarray) -> None:
        """Begin a pair at ``direction``. The lasso starts from zero, and then from where it was."""
        self._weights, self._product = np.zeros((2, len(self.mean)))
        self._rescale(direction, _times(self.own, direction))

    def covariance_with(self, other: "_View") -> np.ndarray:
        """The covariance of each feature with the other view's variate."""
        return _times(other.cross, other.direction) - self.mean * (other.mean @ other.direction)

    def regress(self, other: "_View", strengths: list[float]) -> float:
        """Take one sweep towards the other's deflated variate. Returns how far this one moved."""
        k, own = len(strengths), self.own
        shares = strengths * (other.images[:k] @ other.direction.astype(own.dtype))
        target = self.covariance_with(other) - shares.astype(own.dtype) @ self.images[:k]
        lasso = self.mean, target, self.penalty, self._weights, self._product
        sweep(own.indptr, own.indices, own.data, *lasso)
        direction, image = self.direction, self.image
        self._rescale(self._weights, self._product)
        self.strength = float(target @ self.direction)
        return abs((self.direction - direction) @ (self.image - image)) ** 0.5

    def _rescale(self, weights: np.ndarray, product: np.ndarray) -> None:
        image = product - self.mean * (self.mean @ weights)
        variance = weights @ image
        scale = variance**-0.5 if variance > NOISE**2 else 0.0
        self.direction, self.image = scale * weights, scale * image


def _times(matrix: csr_array, weights: np.ndarray) -> np.ndarray:
    return combine_rows(matrix.indptr, matrix.indices, matrix.data, weights, matrix.shape[1])
