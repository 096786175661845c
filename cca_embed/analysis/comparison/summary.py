"""A comparison as text."""

import textwrap
from collections.abc import Iterator

import pandas as pd

from cca_embed.analysis.comparison.choosing import FEWEST_NAMED
from cca_embed.analysis.comparison.explanation import Explanation
from cca_embed.analysis.comparison.table import FALSE_DISCOVERY_RATE
from cca_embed.analysis.dating import Change
from cca_embed.analysis.designs.clusters import FEWEST_CLUSTERS
from cca_embed.analysis.designs.design import Design
from cca_embed.analysis.sources import marked
from cca_embed.embeddings.lookup import quoted, shortened
from cca_embed.runtime.text_table import table_lines

_MOST_REASONS = 3  # for one word, before the groups in which it is too rare share a line


def table_text(rows: pd.DataFrame, design: Design) -> list[str]:
    """The tested rows, without the columns that would say nothing."""
    cells = {"word": rows["word"].map(shortened)}
    if design.scores is None:
        cells["group"] = rows["label"].map(shortened)
    if rows["baseline_label"].nunique() > 1:
        cells["baseline"] = rows["baseline_label"].map(shortened)
    n_names = len(cells)
    counts = ("n", "baseline n") if design.scores is None else ("n above", "n below")
    for name, column in zip(counts, ("n_group", "n_baseline"), strict=True):
        cells[name] = rows[column].map("{:,}".format)
    cells["distance"] = rows["distance"].map("{:.3f}".format)
    cells["95% interval"] = rows["low"].map("{:.3f} to ".format) + rows["high"].map("{:.3f}".format)
    for name, form in ("unadjusted", ".3f"), ("p", ".2g"), ("q", ".2g"), ("drift", ".3f"):
        if rows[name].notna().any():
            cells[name] = rows[name].map(lambda x, f=form: "" if pd.isna(x) else format(x, f))
    table = [[*cells, "reading"], *zip(*cells.values(), rows["reading"], strict=True)]
    return table_lines(table, right=range(n_names, len(cells)))


def untested_text(rows: pd.DataFrame, design: Design) -> Iterator[str]:
    """The reasons for which some rows have no figures, each once."""
    seen = set()
    for word, own in rows.dropna(subset="reason").groupby("word", sort=False):
        rare = own[(own["n_group"] < FEWEST_NAMED) | (own["units_group"] < FEWEST_CLUSTERS)]
        if rare["reason"].nunique() > _MOST_REASONS:
            own, labels = own.drop(rare.index), {*rare["label"]}
            first = rare.iloc[0]
            if first["n_baseline"] < FEWEST_NAMED or first["units_baseline"] < FEWEST_CLUSTERS:
                own, labels = own.iloc[:0], {*labels, first["baseline_label"]}
            yield (
                f"{quoted(word)} has fewer than {FEWEST_NAMED} uses, or uses in fewer than "
                f"{FEWEST_CLUSTERS} {design.units}, in {_runs(labels, design)}."
            )
        for reason in own["reason"].unique():
            if reason not in seen:
                seen.add(reason)
                yield reason


def story_text(row: "pd.Series", explanation: Explanation, design: Design) -> Iterator[str]:
    """What sets the two sides of one row apart."""
    sides = (row.baseline_label, row.label)
    if design.scores is not None:
        sides = (f"{design.field} below its mean", f"{design.field} above its mean")
    title = f"{shortened(row.word)}: {sides[1]} against {sides[0]}"
    if row.q > FALSE_DISCOVERY_RATE:
        title += ", which may be chance"
    elif not pd.isna(row.percentile):
        title += f", further than {row.percentile:.0f}% of words as frequent"
    yield title
    if row.change:
        yield f"  {Change(**row.change).describe()}"
    for label, usage in zip(sides, (explanation.baseline, explanation.group), strict=True):
        yield f"  {label}"
        for name, items in (
            ("neighbours", [*map(shortened, usage.neighbors)]),
            ("contexts", [*map(shortened, usage.contexts)]),
            ("example", [*map(marked, usage.examples[:1])]),
            ("source", usage.sources[:1]),
        ):
            if items:
                yield f"    {name:<10}  {', '.join(items)}"


def _runs(wanted: set[str], design: Design) -> str:
    """Groups by name. Three or more ordered ones in a row are given by their ends."""
    runs: list[list[str]] = []
    open_run = False
    for label in design.labels:
        if label in wanted and open_run:
            runs[-1].append(label)
        elif label in wanted:
            runs.append([label])
        open_run = design.ordered and label in wanted
    names = [f"{run[0]} to {run[-1]}" if len(run) > 2 else ", ".join(run) for run in runs]
    return textwrap.shorten(", ".join(names), 400)
