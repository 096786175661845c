"""CCA from products with the covariances alone: nothing is inverted, and nothing large is dense."""

import numpy as np

from cca_embed.linalg import dense
from cca_embed.linalg.operators import Operator, as_operator
from cca_embed.research.solvers.covariances import CanonicalPairs, Covariances
from cca_embed.runtime.checks import check_integer, check_number, resolve_seed
from cca_embed.runtime.progress import progress
from cca_embed.runtime.threads import use_threads

SPARE_COLUMNS = 8  # at least: the last pair converges at a rate set by the gap beyond the block
PANEL = 16  # the sparse product costs the same up to each multiple of this width


def iterative_cca(
    covariances: Covariances,
    n_components: int,
    *,
    tolerance: float = 1e-3,
    max_iterations: int = 200,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> CanonicalPairs:
    """The leading solutions of Σxy b = ρ Σxx a and Σyx a = ρ Σyy b.

    Each view keeps a small basis: its current directions, their last step, and their residuals
    scaled by the diagonal of its covariance. Dense CCA between the two bases gives the next
    directions. This is the locally optimal block iteration (LOBPCG) with a basis for each view.

    Parameters
    ----------
    covariances : Covariances
        Σxx and Σyy may be singular.
    n_components : int
        The number of pairs. Fewer come back if fewer correlations are above zero.
    tolerance : float
        The largest residual of either equation, with features and directions of unit variance.
        float32 covariances can reach about 1e-5.
    max_iterations : int
    random_state : int or None
        A given seed gives the same bytes at any ``n_jobs``.
    n_jobs : int or None
        The number of threads.

    Examples
    --------
    >>> yy = np.array([[1, 0.5], [0.5, 1]])
    >>> iterative_cca(Covariances([[1.0]], [[0.6, 0.6]], yy), 1).correlations.round(4)
    array([0.6928])
    """
    check_integer("n_components", n_components, 1)
    check_number("tolerance", tolerance, 0)
    check_integer("max_iterations", max_iterations, 1)
    seed = resolve_seed(random_state)
    standard, x_scale, y_scale = Covariances(*covariances).standardized()
    xx, xy, yy = map(as_operator, standard)
    del covariances, standard
    block = block_width(n_components)
    noise = max(30 * float(np.finfo(xy.dtype).eps), 1e-7)
    x, y = _Basis(xx), _Basis(yy)
    with use_threads(n_jobs), progress("Iterating", max_iterations) as advance:
        # One pass through Σxy and back leaves only directions that correlate with something.
        new_x = dense.orthonormalize(xy.sketch(min(block, *xy.shape), seed), rough=True)
        new_y, unsettled = xy.rmatmat(new_x), np.zeros(0, bool)  # no step has been taken yet
        for _ in range(max_iterations):
            left, right = x.extend(new_x), y.extend(new_y)
            cross = dense.gram(x.columns, xy.matmat(y.columns))
            U, rho, Vt = np.linalg.svd(left.T @ cross @ right, full_matrices=False)
            rho = rho[:block][rho[:block] > noise * rho.max(initial=0)]
            if not len(rho):
                return CanonicalPairs(x.columns[:, :0], rho, y.columns[:, :0], True)
            x.move(left, U[:, : len(rho)], unsettled)
            y.move(right, Vt[: len(rho)].T, unsettled)
            a, b, factor = x.directions, y.directions, rho.astype(xy.dtype)
            new_x, new_y = xy.matmat(b) - factor * x.image, xy.rmatmat(a) - factor * y.image
            unsettled = np.maximum(_lengths(new_x), _lengths(new_y)) > tolerance
            advance(1)
            if converged := not unsettled[:n_components].any():
                break
            new_x, new_y = (np.compress(unsettled, new, axis=1) for new in (new_x, new_y))
        a, b = x_scale[:, None] * a[:, :n_components], y_scale[:, None] * b[:, :n_components]
        return CanonicalPairs(a, rho[:n_components], b * dense.fix_signs(a), converged)


def block_width(n_components: int) -> int:
    """How many directions are iterated to find ``n_components``."""
    return -(-(n_components + SPARE_COLUMNS) // PANEL) * PANEL


class _Basis:
    """The search space S of one view. Its first columns are the current directions."""

    def __init__(self, covariance: Operator) -> None:
        self.covariance = covariance
        self.columns = self._step = np.empty((covariance.shape[0], 0), covariance.dtype)
        self.directions = self.image = self.columns

    def extend(self, new: np.ndarray) -> np.ndarray:
        """Make S of the directions, their last step and ``new``. Returns T with Tᵗ Sᵗ Σ S T = I.

        Sᵗ Σ S is measured afresh, or rounding errors would build up into false correlations.
        Columns that add next to nothing to the directions are left out of S T.
        """
        added, old = np.hstack([self._step, new]), self.directions.shape[1]
        lengths = _lengths(added)
        added /= np.where(lengths > 0, lengths, 1)
        self.columns = np.hstack([self.directions, added])
        products = dense.gram(self.columns, self.covariance.matmat(added))
        first = dense.inverse_sqrt(dense.gram(self.directions, self.image)) if old else np.eye(0)
        overlap = first @ products[:old]
        values, vectors = np.linalg.eigh(products[old:] - overlap.T @ overlap)
        kept = values > np.finfo(new.dtype).eps ** 0.5
        rest = vectors[:, kept] / np.sqrt(values[kept])
        return np.block([[first, -first @ overlap @ rest], [np.zeros((len(rest), old)), rest]])

    def move(self, T: np.ndarray, best: np.ndarray, unsettled: np.ndarray) -> None:
        """Make S T ``best`` the directions, and keep the step of those that are ``unsettled``."""
        old = self.directions.shape[1]
        step = T[:, old:] @ best[old:, np.flatnonzero(unsettled[: best.shape[1]])]
        self._step = dense.matmul(self.columns, step)
        self.directions = self.columns = dense.matmul(self.columns, T @ best)
        self.image = self.covariance.matmat(self.directions)


def _lengths(tall: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->j", tall, tall))
