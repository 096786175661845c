"""Spherical k-means on unit vectors, the choice of k, and the firmness of each cluster."""

import numpy as np

from cca_embed.embeddings.cosine import unit

MOST_CLUSTERS = 6  # when their number is chosen
SMALLEST_SHARE, FEWEST_MEMBERS = 0.02, 3
ALIKE = 0.4  # the corrected cosine from which clusters count as one kind of use
STARTS, ITERATIONS = 10, 20
RESAMPLES, RESAMPLE_STARTS = 20, 4


def k_means(
    X: np.ndarray,
    k: int,
    rng: np.random.Generator,
    starts: int = STARTS,
    weights: np.ndarray | None = None,
) -> np.ndarray:
    """The unit centres that have the largest weighted sum of cosines with their members.

    All the random starts run side by side, in one matrix product. A centre that has lost all its
    members is left out.
    """
    weights = np.ones(len(X), np.float32) if weights is None else weights.astype(np.float32)
    firsts = [rng.choice(len(X), k, replace=len(X) < k) for _ in range(starts)]
    centres, labels = X[np.ravel(firsts)], None
    for _ in range(ITERATIONS):
        previous, labels = labels, (X @ centres.T).reshape(len(X), starts, k).argmax(2)
        members = (labels[:, :, None] == np.arange(k)).reshape(len(X), -1)
        sums = (members * weights[:, None]).T @ X
        centres = unit(sums)
        if previous is not None and (labels != previous).mean() < 0.005:
            break
    lengths = np.linalg.norm(sums, axis=1).reshape(starts, k)
    best = lengths.sum(1).argmax()
    return centres.reshape(starts, k, -1)[best, lengths[best] > 0]


def choose_centres(X: np.ndarray, rng: np.random.Generator, alike: float = ALIKE) -> np.ndarray:
    """The partition with the best silhouette, or one cluster if all of its clusters are alike."""
    fewest = max(FEWEST_MEMBERS, SMALLEST_SHARE * len(X))
    best, chosen = 0.0, None
    for k in range(2, MOST_CLUSTERS + 1):
        centres = k_means(X, k, rng)
        labels = (X @ centres.T).argmax(1)
        usable = np.bincount(labels, minlength=k).min() >= fewest
        if usable and (score := silhouette(X, labels)) > best:
            best, chosen = score, (centres, labels)
    if chosen is None or corrected_cosines(X, chosen[1]).min() >= alike:
        return unit(X.sum(0, keepdims=True))
    return chosen[0]


def silhouette(X: np.ndarray, labels: np.ndarray) -> float:
    """The mean silhouette under the cosine distance, from the clusters' sums in linear time."""
    members, rows = np.eye(labels.max() + 1, dtype=X.dtype)[labels], np.arange(len(X))
    sizes, products = members.sum(0), X @ (X.T @ members)
    own = 1 - (products[rows, labels] - 1) / (sizes[labels] - 1)
    other = np.where(members, np.inf, 1 - products / sizes).min(1)
    return float(np.mean((other - own) / np.maximum(np.maximum(own, other), 1e-6)))


def corrected_cosines(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The cosines of the clusters' means, with lengths from which the noise is taken out."""
    members = np.eye(labels.max() + 1, dtype=X.dtype)[labels]
    sizes, sums = members.sum(0), members.T @ X
    products = (sums @ sums.T - np.diag(sizes)) / (np.outer(sizes, sizes) - np.diag(sizes))
    lengths = np.sqrt(np.maximum(np.diag(products), 1e-6))
    return products / np.outer(lengths, lengths)


def firmness(
    X: np.ndarray, centres: np.ndarray, units: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Each cluster's mean Jaccard index with its best match in a resample (Hennig 2007).

    ``units`` names the document or speaker of each row, which are what is drawn. Every row is then
    given to the resample's nearest centre, so a cluster that rests on one document scores low.
    """
    k, units = len(centres), np.unique(units, return_inverse=True)[1]
    labels, n, total = (X @ centres.T).argmax(1), units.max() + 1, np.zeros(len(centres))
    for _ in range(RESAMPLES):
        weights = np.bincount(rng.integers(n, size=n), minlength=n)[units]
        again = k_means(X[weights > 0], k, rng, RESAMPLE_STARTS, weights[weights > 0])
        shared = np.bincount(labels * k + (X @ again.T).argmax(1), minlength=k * k).reshape(k, k)
        either = shared.sum(1, keepdims=True) + shared.sum(0) - shared
        total += (shared / np.maximum(either, 1)).max(1)
    return total / RESAMPLES
