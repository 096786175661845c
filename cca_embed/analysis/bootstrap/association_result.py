"""The result of an association test."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from cca_embed.analysis.bootstrap.intervals import span
from cca_embed.analysis.designs.design import Design
from cca_embed.analysis.interval_plot import draw_intervals, row_axes
from cca_embed.analysis.result import Result
from cca_embed.embeddings.lookup import shortened
from cca_embed.runtime.printable import printable
from cca_embed.runtime.text_table import table_lines

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ESTIMATES = [
    "group",
    "word",
    "estimate",
    "low",
    "high",
    "missing",
    "rare",
    "count",
    "resampled",
    "reason",
]
TESTS = ["label", "baseline", "baseline_label", "difference", "expected", "p", "q"]
COLUMNS = [*ESTIMATES, *TESTS]


@dataclass(frozen=True, eq=False, repr=False)
class Association(Result):
    """What :func:`associate` returns.

    Attributes
    ----------
    frame : pandas.DataFrame
        A row for each ``group`` and ``word``; either is missing where it does not apply. It has the
        ``estimate``, its 95% interval from ``low`` to ``high``, the lists' words that are
        ``missing`` or ``rare`` there, the word's ``count``, what was ``resampled``, and the
        ``reason`` if there is no estimate or no test. Groups other than the ``baseline`` also have
        the ``difference`` of the two estimates, the difference that is ``expected`` from the
        groups' sizes and covariates alone, a ``p`` for the gap between those, and its false
        discovery rate ``q``.
    lists : dict
        The words of ``"A"`` and ``"B"``, and of either ``"X"`` and ``"Y"`` or ``"W"``.
    design : Design
    resamples : int
    """

    command = "associate"

    frame: pd.DataFrame
    lists: dict[str, Sequence[str]]
    design: Design
    resamples: int

    def records(self) -> list[dict[str, object]]:
        design = {"together": self.design.together, "adjusted_for": self.design.covariates.names}
        return [row | design for row in super().records()]

    def _name(self, key: str) -> str:
        words = self.lists[key]
        return printable(shortened(", ".join(words[:2]) + ", …" * (len(words) > 2)))

    def _meaning(self) -> str:
        a, b = self._name("A"), self._name("B")
        if "W" in self.lists:
            return f"Cosine with the axis from ({b})\nto ({a})"
        return (
            f"WEAT effect size: above 0 if ({self._name('X')}) lean to ({a})\n"
            f"more than ({self._name('Y')}) do, as against ({b})"
        )

    def summary(self) -> str:
        by, tested = self.design.field, self.frame["baseline_label"].dropna()
        keys = ["word"] * ("W" in self.lists) + ["label"] * (by is not None)
        tests = (
            {"difference": "z.2f", "expected": "z.2f", "p": ".3f", "q": ".3f"}
            if len(tested)
            else {}
        )
        head = [by if key == "label" else key for key in keys]
        rows = [[*head, "estimate", "95% interval", *tests, "missing", "rare"]]
        for row in self._ordered().to_dict("records"):
            estimate = "none" if pd.isna(row["estimate"]) else f"{row['estimate']:z.2f}"
            test = ("" if pd.isna(row[key]) else format(row[key], tests[key]) for key in tests)
            gaps = (str(len(row[key])) for key in ("missing", "rare"))
            labels = (shortened(str(row[key])) for key in keys)
            rows.append([*labels, estimate, span(row["low"], row["high"]), *test, *gaps])
        trained = "A model was trained on each group" if by else "A model was trained on the text"
        lines = [f"{trained}, and on {self.resamples:,} resamples of it.", *self.design.describe()]
        if len(tested):
            lines.append(
                f"Differences are from {shortened(tested.iloc[0])}. Shuffled groups of the same "
                "sizes and covariates give the expected difference, and p tests the gap from that."
            )
        table = table_lines(rows, right=range(len(keys), len(rows[0])), indent=2)
        untested = self.frame["reason"][self.frame["estimate"].notna()].dropna().unique()
        notes = [*map(printable, ["", *untested])] if len(untested) else []
        return "\n".join([*map(printable, lines), "", f"{self._meaning()}.", "", *table, *notes])

    def _ordered(self) -> pd.DataFrame:
        """With each word's groups together."""
        return self.frame.iloc[pd.factorize(self.frame["word"])[0].argsort(kind="stable")]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each estimate with its interval, and mark the rows that have none."""
        from cca_embed.plotting.labels import fonts_for

        frame, labels, headings, places = self._ordered(), list[str](), [], list[int]()
        for word, rows in frame.groupby("word", sort=False, dropna=False):
            if self.design.field and "W" in self.lists:
                headings.append(len(labels))
                labels.append(str(word))
            places += range(len(labels), len(labels) + len(rows))
            labels += (
                rows["label"].tolist() if self.design.field else ["all" if pd.isna(word) else word]
            )
        ax = row_axes(ax, list(map(shortened, labels)), headings)
        ax.axvline(0, color="0.4", linewidth=0.8)
        draw_intervals(ax, places, frame["estimate"], frame["low"], frame["high"])
        for place, estimate in zip(places, frame["estimate"], strict=True):
            if pd.isna(estimate):
                note = ax.text(0.01, place, "too little text", color="0.4", va="center")
                note.set(transform=ax.get_yaxis_transform(), fontsize="small")
        text = self._meaning()
        ax.set_xlabel(text, parse_math=False, fontsize="small", fontfamily=fonts_for(text.split()))
        return ax

    def __repr__(self) -> str:
        return f"<Association: {len(self.frame):,} rows from {self.resamples:,} resamples>"
