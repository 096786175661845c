"""What the iterative CCA solvers take and give."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from cca_embed.runtime.errors import InputError


class Covariances(NamedTuple):
    """Σxx (m1, m1), Σxy (m1, m2) and Σyy (m2, m2), dense or sparse, with any ridge added.

    Leave out constant features: what rounding leaves of their variance looks like a small unit.
    """

    xx: sparse.sparray
    xy: sparse.sparray
    yy: sparse.sparray

    def standardized(self) -> tuple["Covariances", np.ndarray, np.ndarray]:
        """CSR copies for features of unit variance, and the factor that each view's were given.

        A feature without variance gets the factor zero. float32 stays float32.
        """
        shape = np.shape(self.xy)
        if len(shape) != 2 or [np.shape(self.xx), np.shape(self.yy)] != [(m, m) for m in shape]:
            raise InputError(
                f"The covariances have shapes {', '.join(str(np.shape(m)) for m in self)}. "
                "Give Σxx, Σxy and Σyy, of shapes (m1, m1), (m1, m2) and (m2, m2)."
            )
        dtype = np.float32 if getattr(self.xy, "dtype", None) == np.float32 else np.float64
        xx, xy, yy = (sparse.csr_array(matrix, dtype=dtype, copy=True) for matrix in self)
        variances = xx.diagonal(), yy.diagonal()
        if (
            not all(np.isfinite(m.data).all() for m in (xx, xy, yy))
            or min(map(np.min, variances)) < 0
        ):
            raise InputError("The covariances hold NaN, infinity or a negative variance.")
        x, y = (np.power(v, -0.5, out=np.zeros_like(v), where=v > 0) for v in variances)
        for matrix, left, right in ((xx, x, x), (xy, x, y), (yy, y, y)):
            matrix.sum_duplicates()
            matrix.data *= np.repeat(left, np.diff(matrix.indptr))
            matrix.data *= right[matrix.indices]
        return Covariances(xx, xy, yy), x, y


class CanonicalPairs(NamedTuple):
    """Directions of unit variance, one pair to a column, and aᵗ Σxy b for each pair.

    ``converged`` tells whether every pair met the solver's tolerance.
    """

    x_weights: np.ndarray
    correlations: np.ndarray
    y_weights: np.ndarray
    converged: bool
