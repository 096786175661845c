"""Distances with their intervals, as paths over time or as rows."""

import textwrap
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from cca_embed.analysis.comparison.table import FALSE_DISCOVERY_RATE
from cca_embed.analysis.designs.design import Design
from cca_embed.analysis.interval_plot import (
    MOST_ROWS,
    ROW_INCHES,
    draw_intervals,
    new_axes,
    row_axes,
)
from cca_embed.embeddings.lookup import shortened
from cca_embed.runtime.printable import printable

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

# Okabe and Ito's colours, with markers that tell the paths apart in grey print.
_STYLES = (
    *(("#0072B2", "o"), ("#D55E00", "s"), ("#009E73", "^")),
    *(("#CC79A7", "D"), ("#E69F00", "v"), ("#000000", "P")),
)
MOST_PATHS = len(_STYLES)
_DRIFT = "drift of words as frequent"
_MOST_TICKS = 12
_CAPTION_WIDTH = 80


def draw_paths(ax: "Axes | None", rows: pd.DataFrame, design: Design, caption: str) -> "Axes":
    """Each word's distance in each of the ordered groups. An untested group leaves a gap."""
    from cca_embed.plotting.labels import fonts_for

    ax = ax or new_axes(4.4)
    used = [*map(design.labels.index, {*rows["label"], *rows["baseline_label"]})]
    span = slice(min(used), max(used) + 1)
    labels, values = design.labels[span], design.values[span]
    x = (
        np.arange(len(values), dtype=float)
        if isinstance(values[0], str)
        else np.array(values, float)
    )
    words = rows["word"].unique()
    step = 0.06 * np.diff(x).min()  # keeps the words' intervals off each other
    entries: list[tuple[Artist, str]] = []
    for number, (word, (colour, marker)) in enumerate(zip(words, _STYLES, strict=False)):
        own = rows[rows["word"] == word].set_index("label")
        path, baseline = (
            own[["distance", "low", "high"]].reindex(labels),
            own["baseline_label"].iloc[0],
        )
        path.loc[baseline] = 0.0
        at = x + step * (number - (len(words) - 1) / 2) * (path.index != baseline)
        ax.vlines(at, path["low"], path["high"], color=colour, linewidth=1, alpha=0.7)
        (line,) = ax.plot(at, path["distance"], color=colour, marker=marker, markersize=4.5)
        line.set_clip_on(False)
        entries.append((line, word))
    baselines = rows["baseline_label"].unique()
    drift = rows.groupby("label")["drift"].median().reindex(labels)
    if drift.notna().any() and len(baselines) == 1:
        drift.loc[baselines[0]] = 0.0
        (line,) = ax.plot(x, drift, color="0.5", linestyle="--", linewidth=1.2, zorder=1)
        entries.append((line, _DRIFT))
    starts = x[np.isin(labels, baselines)]
    ax.plot(
        starts, 0 * starts, "o", color="0.2", markerfacecolor="white", markersize=7, clip_on=False
    )
    ticks = slice(None, None, -(-len(x) // _MOST_TICKS))
    names = [printable(shortened(label)) for label in labels[ticks]]
    angle, side = (30, "right") if sum(map(len, names)) > 55 else (0, "center")
    ax.set_xticks(
        x[ticks], names, parse_math=False, rotation=angle, ha=side, fontfamily=fonts_for(names)
    )
    ax.set_ylim(bottom=0)
    origin = shortened(baselines[0]) if len(baselines) == 1 else "the hollow dot"
    _label(ax, entries, str(design.field), f"distance from {origin}\n(95% interval)", caption)
    return ax


def draw_rows(ax: "Axes | None", rows: pd.DataFrame, design: Design, caption: str) -> "Axes":
    """A row for each difference. Its dot is filled if it is a discovery."""
    from matplotlib.lines import Line2D

    groups, baselines = rows["label"].map(shortened), rows["baseline_label"].map(shortened)
    labels, title = rows["word"].map(shortened), f"distance from {baselines.iloc[0]}"
    if baselines.nunique() > 1:
        labels, title = labels + ", " + groups + " against " + baselines, "distance"
    elif groups.nunique() > 1:
        labels += ", " + groups
    else:
        title = f"distance of {groups.iloc[0]} from {baselines.iloc[0]}"
    ax = ax or new_axes(2 + ROW_INCHES * min(len(rows), MOST_ROWS))
    ax, places = row_axes(ax, labels.tolist()), np.arange(len(rows))
    found = (rows["q"] <= FALSE_DISCOVERY_RATE).to_numpy()
    draw_intervals(ax, places, rows["distance"], rows["low"], rows["high"], found)
    entries: list[tuple[Artist, str]] = [
        (
            Line2D([], [], color="C0", marker="o", markerfacecolor=face),
            f"q {sign} {FALSE_DISCOVERY_RATE}",
        )
        for face, sign, used in (("C0", "≤", found), ("white", ">", ~found))
        if used.any()
    ]
    for column, mark, name in ("drift", "|", _DRIFT), ("unadjusted", "x", "unadjusted"):
        if rows[column].notna().any():
            entries.append((ax.plot(rows[column], places, mark, color="0.35")[0], name))
    ax.set_xlim(left=0)
    _label(ax, entries, f"{title} (95% interval)", "", caption)
    return ax


def _label(
    ax: "Axes", entries: "list[tuple[Artist, str]]", xlabel: str, ylabel: str, caption: str
) -> None:
    """Name the axes, and put the design and a legend above them. Users' words stay as they are."""
    from cca_embed.plotting.labels import fonts_for

    names = [printable(shortened(name)) for _, name in entries]
    columns = 4 if sum(map(len, names)) < 60 else 3
    legend = ax.legend(
        [artist for artist, _ in entries],
        [""] * len(entries),
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=columns,
        frameon=False,
        borderaxespad=0,
        columnspacing=1.2,
    )
    title = ax.set_title("", loc="left", fontsize=8, pad=8 + 17 * -(-len(entries) // columns))
    names += [printable(xlabel), "\n".join(map(printable, ylabel.split("\n")))]
    names.append(textwrap.fill(printable(caption), _CAPTION_WIDTH, max_lines=6))
    fonts = fonts_for([line for name in names for line in name.split("\n")])
    for text, name in zip(
        [*legend.get_texts(), ax.xaxis.label, ax.yaxis.label, title], names, strict=True
    ):
        text.set(text=name, parse_math=False, usetex=False, fontfamily=fonts)
