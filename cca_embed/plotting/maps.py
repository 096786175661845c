"""A map of words and their neighbours."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from cca_embed.embeddings import Embeddings
from cca_embed.embeddings.cosine import unit
from cca_embed.runtime.checks import check_choice, check_integer
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.printable import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_POINTS = 500
LONGEST_LABEL = 40
PROJECTIONS = ("mds", "pca")
# Dark enough to read as small text on white.
COLOURS = (
    *("#0b62a4", "#b8500a", "#14785a", "#a03a8c", "#6b5b12", "#5546b8"),
    *("#b3243a", "#44525c", "#4d7c0f", "#0e7f8f", "#7a3b2e", "#111111"),
)


def word_map(
    embeddings: Embeddings,
    words: str | Iterable[str],
    *,
    neighbors: int | None = None,
    projection: str = "mds",
    title: str | None = None,
    from_spelling: bool = False,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw words in a plane, similar ones close together, with labels that do not overlap.

    The chosen words are bold. Each shares a colour with its neighbours. The same call always gives
    the same map.

    Parameters
    ----------
    embeddings : Embeddings
    words : str or iterable of str
        A word outside the vocabulary is refused, unless ``from_spelling`` places it as "(unseen)".
    neighbors : int, optional
        Neighbours to add for each word. By default up to 8, and fewer as the words pass six.
    projection : {"mds", "pca"}
        Multidimensional scaling keeps cosine distances as well as a plane can. PCA is linear, so
        parallel differences between unit vectors stay parallel, but groups bunch up.
    title : str, optional
    from_spelling : bool
        Map a word that the corpus lacks by its spelling, instead of refusing it.
    ax : matplotlib Axes, optional
        Where to draw. Labels are fitted to its present size. By default a new figure is made,
        large enough for the labels and not managed by pyplot.

    Returns
    -------
    Axes
        ``axes.figure.savefig(path)`` saves the map.
    """
    from matplotlib.figure import Figure

    from cca_embed.plotting.labels import add_labels, fonts_for

    check_choice("projection", projection, PROJECTIONS)
    names, vectors, groups = _choose(embeddings, words, neighbors, from_spelling)
    n_chosen = max(groups) + 1
    points = project(vectors, projection)
    colours = [COLOURS[group % len(COLOURS) if len(names) > n_chosen else 0] for group in groups]
    bold = [place < n_chosen < len(names) for place in range(len(names))]

    if ax is None:
        width = max(7.0, 0.27 * math.sqrt(sum(len(name) + 2 for name in names)))
        ax = Figure(figsize=(width, 0.75 * width), layout="constrained").subplots()
    ax.scatter(points[:, 0], points[:, 1], np.where(bold, 36, 12), colours, linewidths=0)
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set_visible(False)
    ax.margins(0.14, 0.08)
    ax.set_aspect("equal", adjustable="datalim")
    title = printable(title or "")
    fonts = fonts_for([*names, title])
    if title:
        ax.set_title(title, fontfamily=fonts, parse_math=False, usetex=False)
    add_labels(ax, points, names, colours=colours, bold=bold, fonts=fonts)
    return ax


def _choose(
    embeddings: Embeddings, words: str | Iterable[str], neighbors: int | None, from_spelling: bool
) -> tuple[list[str], np.ndarray, list[int]]:
    """Each point's label, vector and group. The chosen words come first, one to a group."""
    chosen: dict[str, np.ndarray] = {}
    for word in [words] if isinstance(words, str) else words:
        row = embeddings.index(word)
        (vector,) = embeddings._corpus_vectors([word], from_spelling)
        chosen[word if row is None else embeddings.words[row]] = vector
    if not chosen:
        raise InputError("There are no words to map. Name at least one.")
    embeddings = embeddings.lenient()  # Any unseen word that remains was asked for.
    if neighbors is None:
        neighbors = min(8, 50 // len(chosen))
    check_integer("neighbors", neighbors, 0)
    if (wanted := len(chosen) * min(1 + neighbors, len(embeddings))) > MAX_POINTS:
        raise InputError(
            f"That is up to {wanted:,} words, and a map holds {MAX_POINTS}. "
            "Ask for fewer words, or lower `neighbors`."
        )
    groups = {word: group for group, word in enumerate(chosen)}
    found = [
        (-cosine, group, other)
        for word, group in groups.items()
        for other, cosine in (embeddings.most_similar(word, neighbors) if neighbors else [])
    ]
    for _, group, other in sorted(found):  # a shared neighbour joins the word that it is nearest
        groups.setdefault(other, group)
    names = [_shorten(word) + ("" if word in embeddings else " (unseen)") for word in groups]
    return names, np.array([embeddings[word] for word in groups]), list(groups.values())


def _shorten(word: str) -> str:
    text = printable(word)
    return text if len(text) <= LONGEST_LABEL else f"{text[: LONGEST_LABEL - 1]}…"


def project(vectors: np.ndarray, projection: str) -> np.ndarray:
    """Points of shape (n, 2) for the directions of n vectors, widest along the first axis."""
    units = unit(vectors.astype(np.float64))
    points = _principal_plane(units)
    if projection == "pca" or len(points) < 3 or np.ptp(points) < 1e-9:
        return points
    from sklearn.manifold import smacof

    distances = np.clip(1 - units @ units.T, 0, 2)
    np.fill_diagonal(distances, 0)
    return _principal_plane(smacof(distances, init=points, n_init=1, eps=1e-7, max_iter=500)[0])


def _principal_plane(rows: np.ndarray) -> np.ndarray:
    left, values, _ = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    points = np.zeros((len(rows), 2))
    points[:, : len(values)] = (left * values)[:, :2]
    return points * np.where(points[0] > 0, [-1, 1], [1, -1])  # the first word goes top left
