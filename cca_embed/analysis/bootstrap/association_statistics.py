"""How near words lie to one list of attributes rather than another. Rows are word vectors."""

from collections.abc import Mapping, Sequence

import numpy as np

from cca_embed.embeddings import Embeddings
from cca_embed.embeddings.cosine import unit

Lists = Mapping[str, Sequence[str]]
"""The words of A and B, and of either X and Y or W."""


def measure(embeddings: Embeddings, lists: Lists) -> np.ndarray:
    """The projection of each word of W; or else two figures for X and Y.

    Those are the difference of their mean projections, and the effect size over its bound. A word
    without a vector is left out of its list, and NaN stands for what cannot be measured.
    """
    known = {word: row for row, word in enumerate(embeddings.words)}
    rows = {key: np.array([known.get(w, -1) for w in words], int) for key, words in lists.items()}
    asked = rows["W"] if "W" in rows else np.concatenate([rows["X"], rows["Y"]])
    A, B = (embeddings.vectors[rows[key][rows[key] >= 0]] for key in "AB")
    places = np.full(len(asked), np.nan)
    if len(A) and len(B):
        places[asked >= 0] = projections(embeddings.vectors[asked[asked >= 0]], A, B)
    if "W" in rows:
        return places
    x, y = (part[~np.isnan(part)] for part in np.split(places, [len(rows["X"])]))
    if not (len(x) and len(y)):
        return np.full(2, np.nan)
    return np.array([x.mean() - y.mean(), effect_size(x, y) / largest_effect(len(x), len(y))])


def projections(W: np.ndarray, A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """The cosine of each row of W with the axis from B's mean unit vector to A's.

    Times the length of that axis, it is WEAT's s(w): the mean cosine with A less that with B.

    Examples
    --------
    >>> A, B = np.array([[1.0, 0]]), np.array([[0, 2.0]])
    >>> projections(np.array([[3.0, 0], [1, 1]]), A, B).round(3)
    array([0.707, 0.   ])
    """
    W, A, B = (unit(np.asarray(rows, np.float64)) for rows in (W, A, B))
    return (W * unit(A.mean(axis=0) - B.mean(axis=0))).sum(axis=1)


def effect_size(x: np.ndarray, y: np.ndarray) -> float:
    """WEAT's effect size (Caliskan et al. 2017), from the projections of the two target lists.

    It is the difference of their means over the standard deviation of all, which has the divisor
    n, as in WEFE. NaN if all are equal.
    """
    spread = np.concatenate([x, y]).std()
    return float((x.mean() - y.mean()) / spread) if spread > 0 else np.nan


def largest_effect(n_x: int, n_y: int) -> float:
    """The bound on :func:`effect_size`: 2 for lists of equal length.

    The effect size over this bound is the correlation of a word's projection with its list.
    """
    return (n_x + n_y) / np.sqrt(n_x * n_y)
