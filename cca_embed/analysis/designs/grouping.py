"""From the field that is compared to groups of documents, or to a score."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cca_embed.analysis.designs.covariates import is_measure
from cca_embed.reading.column import Column
from cca_embed.runtime.errors import InputError
from cca_embed.text.groups import Bins, Label, Split, make_groups
from cca_embed.text.tokens import Tokens

MOST_GROUPS = 1000
MOST_LEVELS = 12  # a number with more values than this is a score


@dataclass(frozen=True, eq=False)
class Grouping:
    """The attributes are those of a design. ``baseline`` is ``None`` unless one was named."""

    column: Column | None
    values: list[Label]
    labels: list[str]
    codes: np.ndarray
    baseline: int | None = None
    scores: np.ndarray | None = None
    ordered: bool = False
    periods: bool = False

    @property
    def field(self) -> str | None:
        """The name of the field."""
        return None if self.column is None else self.column.name

    def keeping(self, groups: np.ndarray) -> "Grouping":
        """Only these groups, in this order."""
        renumbered = np.full(len(self.labels) + 1, -1)  # the last entry is for no group
        renumbered[groups] = np.arange(len(groups))
        return replace(
            self,
            values=[self.values[group] for group in groups],
            labels=[self.labels[group] for group in groups],
            codes=renumbered[self.codes],
            baseline=None if self.baseline is None else int(renumbered[self.baseline]),
        )

    def in_order_of(self, dates: np.ndarray) -> "Grouping":
        """The same groups as periods, in the order of their mean dates. A trend keeps its own."""
        if self.scores is not None:
            return replace(self, periods=True)
        used, n = (self.codes >= 0) & np.isfinite(dates), len(self.labels)
        sums = np.bincount(self.codes[used], dates[used], n)
        means = sums / np.maximum(np.bincount(self.codes[used], minlength=n), 1)
        return replace(self.keeping(np.argsort(means, kind="stable")), ordered=True, periods=True)


def make_grouping(
    tokens: Tokens,
    by: str | None,
    bins: Bins,
    split: Split,
    baseline: Label | None,
    trend: bool,
) -> Grouping:
    """Group the documents that have words, refusing one group, too many, or an unknown baseline."""
    cuts = split is not None and np.size(split) > 0  # type: ignore[arg-type]
    empty, ranges = tokens.document_lengths == 0, bins is not None or cuts
    if by is None:
        if ranges or baseline is not None:
            name = "bins" if bins is not None else "split" if cuts else "baseline"
            raise InputError(f"`{name}` needs a field to group. Name it with `by`.")
        return Grouping(None, ["all"], ["all"], np.where(empty, -1, 0))
    if not isinstance(by, str) and isinstance(by, Sequence):
        raise InputError("`by` takes one field. To hold others equal, name them with `adjust`.")
    column = tokens.column(by)
    if trend and not ranges and baseline is None and _is_score(column):
        return _scale(column, np.where(empty, np.nan, column.numbers))

    groups = make_groups(column, bins, split)
    values, labels = list(groups.values), list(groups.labels)
    grouping = Grouping(
        column,
        values,
        labels,
        np.where(empty, -1, groups.codes),
        baseline=None if baseline is None else groups.find(baseline),
        ordered=groups.starts is not None,
        periods=column.is_time or (isinstance(values[0], str) and ranges),  # read as dates
    )
    grouping = grouping.keeping(np.unique(grouping.codes[grouping.codes >= 0]))
    if (n := len(grouping.labels)) < 2:
        found = f"only one group, {grouping.labels[0]!r}" if n else "no group with any words"
        fix = "narrower `bins`" if bins else "another `split`" if cuts else "another field for `by`"
        raise InputError(
            f"The field {column.name!r} gives {found}, and a comparison needs two. "
            f"Choose {fix}, or add documents."
        )
    if n > MOST_GROUPS:
        raise InputError(
            f"The field {column.name!r} gives {n:,} groups, and the most is {MOST_GROUPS:,}. "
            "Join numbers or dates with `bins`, or choose another field."
        )
    if grouping.baseline == -1:
        raise InputError(f"The group {baseline!r} has no words. Choose another `baseline`.")
    return grouping


def _is_score(column: Column) -> bool:
    """Whether a field is a scale of many values. A whole number for each document is an id."""
    if not is_measure(column) or len(column.values) <= MOST_LEVELS:
        return False
    numbers = column.numbers[column.codes >= 0]
    serial = len(column.values) == len(numbers) > MOST_GROUPS and (numbers % 1 == 0).all()
    return column.is_time or not serial


def _scale(column: Column, numbers: np.ndarray) -> Grouping:
    """A trend is measured from one standard deviation below the mean to one above it."""
    mean, spread = np.nanmean(numbers), np.nanstd(numbers)
    if not spread > 0:
        raise InputError(
            f"All documents with words have the same {column.name!r}. Choose another `by`."
        )
    digits = 1 - int(np.floor(np.log10(spread)))
    ends = np.clip([mean - spread, mean + spread], np.nanmin(numbers), np.nanmax(numbers))
    low, high = (round(end, digits) if digits > 0 else round(end) for end in ends.tolist())
    values: list[Label] = [low, high]
    if column.kind == "date":  # the dates of the nearest documents on each side of the mean
        sides = zip(ends, (numbers <= mean, numbers > mean), strict=True)
        nearest = [np.where(side, abs(numbers - end), np.inf).argmin() for end, side in sides]
        (low, high), values = numbers[nearest], [column.values[c] for c in column.codes[nearest]]
    return Grouping(
        column,
        values,
        [*map(str, values)],
        np.where(np.isnan(numbers), -1, numbers > mean),
        baseline=0,
        scores=(numbers - low) / (high - low),
        ordered=True,
        periods=column.is_time,
    )
