"""A figure of each kind of use's share over time, or by group."""

import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from cca_embed.analysis.dating import timeline
from cca_embed.analysis.designs.design import Design
from cca_embed.analysis.word_senses.inducing import WordSenses
from cca_embed.embeddings.lookup import shortened
from cca_embed.plotting.labels import fonts_for
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.printable import printable

MOST_PANELS, MOST_TICKS = 40, 14
_PANEL_INCHES, _TITLE_LETTERS = 1.25, 72


def plot_shares(words: Sequence[WordSenses], design: Design, ax: Axes | None) -> Axes:
    """One panel under another, all on the same axis of groups."""
    cells = [(found, kind) for found in words for kind in range(len(found.kinds))]
    if len(cells) > MOST_PANELS:
        raise InputError(f"A figure has no room for {len(cells)} kinds. Ask for fewer words.")
    if ax is None:
        figure = Figure(figsize=(6.4, 1.3 + _PANEL_INCHES * len(cells)), layout="constrained")
        panels = list(figure.subplots(len(cells), sharex=True, squeeze=False)[:, 0])
    else:
        grid = ax.get_subplotspec().subgridspec(len(cells), 1)  # type: ignore[union-attr]
        panels = list(grid.subplots(sharex=True, squeeze=False)[:, 0])
        ax.remove()
    x = _positions(design)
    for panel, (found, kind) in zip(panels, cells, strict=True):
        _draw(panel, x, found, kind, design)
        _draw_date(panel, found, design)
    ticks = np.arange(0, len(x), -(-len(x) // MOST_TICKS) if design.ordered else 1)
    labels = [printable(shortened(design.labels[group])) for group in ticks]
    slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    style = slant if len(labels) * max(map(len, labels)) > 60 else {}
    panels[-1].set_xticks(x[ticks], labels, **_as_text(*labels), **style)
    key = "Dots are shares as counted, with 95% intervals. Larger dots have more uses of the word."
    caption = "\n".join(textwrap.wrap(printable(" ".join([key, *design.describe()])), 100))
    panels[-1].set_xlabel(
        caption, color="0.3", fontsize="x-small", **_as_text(*caption.split(), size=None)
    )
    return panels[0]


def _positions(design: Design) -> np.ndarray:
    """Ordered groups stand at the middle of their documents' dates, and others side by side."""
    if (column := timeline(design)) is None:
        return np.arange(len(design.labels), dtype=float)
    dates = (column.numbers[design.codes == group] for group in range(len(design.labels)))
    return np.array([(np.nanmin(own) + np.nanmax(own)) / 2 for own in dates])


def _draw(panel: Axes, x: np.ndarray, found: WordSenses, number: int, design: Design) -> None:
    uses, kind = found.counts.sum(1), found.kinds[number]
    shares = found.counts[:, number] / np.where(uses > 0, uses, np.nan)
    colour = f"C{number}"
    if design.ordered:
        panel.plot(x, shares, color=colour, linewidth=1.4)
    else:
        panel.set_xlim(-0.5, len(x) - 0.5)
    panel.vlines(x, found.low[:, number], found.high[:, number], colour, linewidth=2.5, alpha=0.35)
    panel.scatter(x, shares, 8 + 45 * uses / uses.max(), colour, zorder=3, clip_on=False)
    contexts = textwrap.shorten(", ".join(kind.contexts[:5]), _TITLE_LETTERS - 30, placeholder="")
    firm = "" if kind.firmness is None else f", firmness {kind.firmness:.2f}"
    title = printable(f"{shortened(found.term.name)} {number + 1}: {contexts.rstrip(',')}")
    panel.set_title(title, loc="left", fontweight="bold", **_as_text(title))
    note = f"{kind.count:,} uses{firm}"
    if number == 0 and (change := found.change) and change.date is not None:
        note = (
            f"Greatest change (dashed): {change.date}, from {change.low} to {change.high}\n{note}"
        )
    elif number == 0 and found.p is not None:
        note = f"Test of equal shares: p = {found.p:.3f}\n{note}"
    panel.set_title(note, loc="right", fontsize="x-small", color="0.3")
    panel.set(ylim=(-0.04, 1.04), yticks=[0, 0.5, 1], axisbelow=True)
    panel.yaxis.set_major_formatter(PercentFormatter(1))
    panel.tick_params(labelsize="small")
    panel.grid(axis="y", color="0.92")
    panel.spines[["top", "right"]].set_visible(False)


def _draw_date(panel: Axes, found: WordSenses, design: Design) -> None:
    change, column = found.change, timeline(design)
    if column is None or change is None or change.date is None:
        return
    codes = (column.values.index(value) for value in change[:3] if value is not None)
    date, low, high = (column.numbers[np.argmax(column.codes == code)] for code in codes)
    panel.axvspan(low, high, color="0.88", zorder=0, linewidth=0)
    panel.axvline(date, color="0.3", linestyle="--", linewidth=0.9)


def _as_text(*texts: str, size: str | None = "small") -> dict:
    """Keywords under which the user's words are drawn as they are, in a font that has them."""
    return {"parse_math": False, "fontfamily": fonts_for(texts)} | ({"size": size} if size else {})
