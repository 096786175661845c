"""Estimates with their intervals, one to a row, beside labels that stay text."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from cca_embed.runtime.errors import InputError
from cca_embed.runtime.printable import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_ROWS = 400
ROW_INCHES = 0.23


def new_axes(height: float) -> "Axes":
    """Axes on a figure of their own, which pyplot does not track."""
    from matplotlib.figure import Figure

    ax = Figure(figsize=(6.4, height), layout="constrained").subplots()
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def row_axes(ax: "Axes | None", labels: Sequence[str], headings: Sequence[int] = ()) -> "Axes":
    """Axes with a labelled row at 0, 1, 2 and so on, downwards. ``headings`` are in bold."""
    from cca_embed.plotting.labels import fonts_for

    if len(labels) > MOST_ROWS:
        raise InputError(
            f"A figure has no room for {len(labels):,} rows. Ask for fewer words, or save a .csv."
        )
    ax = ax or new_axes(1.1 + ROW_INCHES * len(labels))
    labels = list(map(printable, labels))
    ax.set_yticks(range(len(labels)), labels, parse_math=False, fontfamily=fonts_for(labels))
    for row in headings:
        ax.get_yticklabels()[row].set_fontweight("bold")
    ax.set_ylim(len(labels) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="x", color="0.92")
    ax.set_axisbelow(True)
    return ax


def draw_intervals(
    ax: "Axes",
    rows: ArrayLike,
    estimate: ArrayLike,
    low: ArrayLike,
    high: ArrayLike,
    filled: ArrayLike = True,
) -> None:
    """A line and a dot on each row. A dot that is not ``filled`` is hollow."""
    ax.hlines(rows, low, high, color="C0", linewidth=1.5)
    faces = np.where(np.broadcast_to(filled, np.shape(rows)), "C0", "white").tolist()
    ax.scatter(estimate, rows, s=26, facecolors=faces, edgecolors="C0", zorder=3)
