"""The design of an analysis: its groups, its clusters and its covariates."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cca_embed.analysis.designs.clusters import (
    FEWEST_CLUSTERS,
    Clustering,
    choose_clustering,
    cluster_codes,
    clusters_by_group,
    find_copies,
)
from cca_embed.analysis.designs.covariates import (
    Covariates,
    are_periods,
    are_uneven,
    find_date,
    overlaps,
)
from cca_embed.analysis.designs.grouping import Grouping, make_grouping
from cca_embed.embeddings.lookup import quoted
from cca_embed.reading.column import Column
from cca_embed.runtime.errors import InputError
from cca_embed.text.groups import Bins, Label, Split
from cca_embed.text.tokens import Tokens

NONE = "none"
BLOCKS = 50  # a group of one or two texts is cut into this many blocks, or up to twice as many,
SHORTEST_BLOCK = 100  # unless they would have fewer tokens than this
_LEAST_UNEXPLAINED = 0.02  # of a score's variance, once the covariates are taken out
_AMPLE = 20  # clusters, beyond which a baseline gains little


@dataclass(frozen=True, eq=False)
class Design:
    """How a corpus's documents enter an analysis. :func:`make_design` makes it.

    Attributes
    ----------
    tokens : Tokens
        The corpus. The arrays have an entry for each of its documents, which may be blocks.
    field : str or None
        What gives the groups. Without it there is one group.
    values, labels : list
        Each group's value, which for a range is its start, and its name, such as "1850–1899".
    codes : int array
        Each document's group. It is -1 for one that is empty, is a copy or lacks a value.
    scores : float array or None
        For a trend, each document's score on a scale from 0 at ``values[0]`` to 1 at
        ``values[1]``. The two groups are then the documents below and above the mean.
    baseline : int
    ordered, periods : bool
        Whether the groups' order means something, and whether it is that of time.
    clusters : int array
        Each document's cluster. Different clusters are taken to be independent.
    together : str or None
        The field that gives the clusters.
    blocks : bool
        Whether blocks of lines stand in for the documents of some group.
    covariates : Covariates
    date : Column or None
    notes : list of str
        What :meth:`describe` says of documents that were left out, and of remaining doubts.
    """

    tokens: Tokens
    field: str | None
    values: list[Label]
    labels: list[str]
    codes: np.ndarray
    scores: np.ndarray | None
    baseline: int
    ordered: bool
    periods: bool
    clusters: np.ndarray
    together: str | None
    blocks: bool
    covariates: Covariates
    date: Column | None
    notes: list[str]

    @property
    def others(self) -> list[int]:
        """The groups that are compared with the baseline."""
        return [group for group in range(len(self.labels)) if group != self.baseline]

    @property
    def date_field(self) -> str | None:
        """The field that dates the documents."""
        return None if self.date is None else self.date.name

    @property
    def dates(self) -> np.ndarray | None:
        """Each document's date in decimal years, or NaN."""
        return None if self.date is None else self.date.numbers

    @property
    def units(self) -> str:
        """What the clusters are, in the plural."""
        if self.together is not None:
            return f"values of {self.together!r}"
        return "blocks" if self.blocks else "documents"

    @cached_property
    def n_clusters(self) -> np.ndarray:
        """The number of clusters in each group."""
        return clusters_by_group(self.clusters, self.codes, len(self.labels))

    @cached_property
    def paired(self) -> bool:
        """Whether the typical cluster has documents in several groups."""
        return bool(self.n_clusters.sum() > 1.5 * self._total_clusters)

    @cached_property
    def comparable(self) -> np.ndarray:
        """For each two groups, whether there is no :meth:`obstacle` to comparing them."""
        enough = self.n_clusters >= FEWEST_CLUSTERS
        pairs = np.outer(enough, enough) & ~np.eye(len(enough), dtype=bool)
        return np.logical_and.reduce([pairs, *self._overlaps.values()])

    def obstacle(self, first: int, second: int) -> str | None:
        """Why two groups cannot be compared, whatever the word."""
        for name, overlap in self._overlaps.items():
            if not overlap[first, second]:
                a, b = quoted(self.labels[first]), quoted(self.labels[second])
                return f"{a} and {b} have no {name!r} in common, so they cannot be compared at it."
        for group in (first, second):
            if (n := self.n_clusters[group]) < FEWEST_CLUSTERS:
                return (
                    f"{quoted(self.labels[group])} has too few {self.units}: {n}, where a test "
                    f"needs {FEWEST_CLUSTERS} that are independent."
                )
        return None

    def best_baseline(self, clusters: np.ndarray, for_all: bool = False) -> int:
        """The first group that can bear at least half as much as the best one.

        ``clusters`` has a row for each word, with the clusters that use it in each group, and 0
        where it is too rare to be tested. ``for_all`` considers only the groups that serve the most
        words.
        """
        partners = (clusters > 0).astype(np.float32) @ self.comparable.astype(np.float32)
        strength = (np.clip(clusters - FEWEST_CLUSTERS + 1, 0, _AMPLE) * partners).sum(0)
        if for_all:
            served = np.count_nonzero(clusters * partners, axis=0)
            strength[served < served.max()] = 0
        return 0 if len(strength) == 2 else int(np.argmax(strength >= strength.max() / 2))

    def documents_at(self, places: np.ndarray) -> np.ndarray:
        """The document that holds each of these places among the tokens."""
        return np.searchsorted(self.tokens.document_starts, places, "right") - 1

    def describe(self) -> list[str]:
        """The design in plain sentences, for the first lines of a result."""
        n, merged = f"{self._total_clusters:,}", self._total_clusters < int((self.codes >= 0).sum())
        if self.blocks:
            first = (
                "Blocks of consecutive lines stand in for documents where a group has only one or "
                "two, so the result speaks for these very texts, and not for others of their kind."
            )
        elif self.together is None:
            first = f"Each of the {n} {'different ' * merged}documents counts as independent."
        elif self.paired:
            first = f"Documents are paired by {self.together!r}, whose {n} values are independent."
        else:
            first = f"Documents with the same {self.together!r} count as one, which leaves {n}."
        names = " and ".join(map(repr, self.covariates.names))
        return [first, *([f"The comparison is at equal {names}."] if names else []), *self.notes]

    @cached_property
    def _total_clusters(self) -> int:
        return len(np.unique(self.clusters[self.codes >= 0]))

    @cached_property
    def _overlaps(self) -> dict[str, np.ndarray]:
        columns = self.covariates.columns if self.scores is None else []
        return {c.name: overlaps(c, self.codes, len(self.labels)) for c in columns}


def make_design(
    tokens: Tokens,
    by: str | None = None,
    *,
    bins: Bins = None,
    split: Split = None,
    baseline: Label | None = None,
    together: str | None = None,
    adjust: str | Sequence[str] = (),
    trend: bool = False,
) -> Design:
    """The safe design for a corpus. The parameters are those of :func:`compare`.

    With ``trend``, a score with many values is taken as a scale, and not as so many groups.
    """
    grouping = make_grouping(tokens, by, bins, split, baseline, trend)
    columns = [c for c in map(tokens.column, tokens.field_names(0.5)) if c.name != grouping.field]
    date = grouping.column if grouping.column and grouping.column.is_time else find_date(columns)
    if date is not None and _are_periods(grouping, date):
        grouping = grouping.in_order_of(date.numbers)

    codes, notes, independent = grouping.codes.copy(), [], _is_none(together)
    own_clusters = np.arange(len(codes))
    if not independent:
        copies, own_clusters = find_copies(tokens, codes)
        codes[copies] = -1
        if copies.any():
            notes.append(f"Copies count once, which leaves out {_documents(copies.sum())}.")
    held = _covariates(tokens, grouping, codes, date, adjust)
    for column in held:
        if (missing := (codes >= 0) & (column.codes < 0)).any():
            codes[missing] = -1
            notes.append(f"For lack of {column.name!r}, it leaves out {_documents(missing.sum())}.")
    _check_variation(held, codes, grouping)

    if together is None:
        # Documents with the very same score probably have the same author, named or not.
        own = [grouping.column] if grouping.column and grouping.scores is not None else []
        clustering = choose_clustering([*columns, *own], codes, grouping.scores, grouping.periods)
    else:
        clustering = Clustering(
            None if independent else _other(tokens, together, "together", grouping)
        )
    if clustering.passed_over is not None:
        notes.append(
            f"Each group has too few values of {clustering.passed_over.name!r} to count those as "
            "one, so a difference may be theirs."
        )
    design = Design(
        tokens=tokens,
        field=grouping.field,
        values=grouping.values,
        labels=grouping.labels,
        codes=codes,
        scores=grouping.scores,
        baseline=grouping.baseline or 0,
        ordered=grouping.ordered,
        periods=grouping.periods,
        clusters=cluster_codes(clustering.column, own_clusters),
        together=None if clustering.column is None else clustering.column.name,
        blocks=False,
        covariates=Covariates(held, codes >= 0),
        date=date,
        notes=notes,
    )
    few = design.n_clusters < FEWEST_CLUSTERS
    if design.together is None and (few.all() or (independent and few.any())):
        design = _in_blocks(design, few)
    _check_covariates(design)
    if grouping.baseline is None:
        design = replace(design, baseline=design.best_baseline(design.n_clusters[None]))
    return design


def _are_periods(grouping: Grouping, date: Column) -> bool:
    """Whether groups that are no dates themselves, such as eras, follow each other in time."""
    if grouping.periods or len(grouping.labels) < 2:
        return False
    return are_periods(date.numbers, grouping.codes, len(grouping.labels))


def _is_none(name: object) -> bool:
    return isinstance(name, str) and name.strip().lower() == NONE


def _documents(n: int) -> str:
    return f"{n:,} document{'s' * int(n != 1)}"


def _other(tokens: Tokens, name: str, parameter: str, grouping: Grouping) -> Column:
    column = tokens.column(name)
    if column.name == grouping.field:
        raise InputError(
            f"`{parameter}` and `by` both name {column.name!r}. Give `{parameter}` another field."
        )
    return column


def _covariates(
    tokens: Tokens,
    grouping: Grouping,
    codes: np.ndarray,
    date: Column | None,
    adjust: str | Sequence[str],
) -> list[Column]:
    """The fields that were named, and the date if the groups are spread differently over it."""
    names = [adjust] if isinstance(adjust, str) else list(adjust or ())
    columns = [_other(tokens, name, "adjust", grouping) for name in names if not _is_none(name)]
    if columns and grouping.field is None:
        raise InputError("`adjust` needs groups to compare. Name their field with `by`.")
    settled = grouping.periods or any(map(_is_none, names)) or any(c.is_time for c in columns)
    if not settled and date and _varies(date, codes, grouping) and are_uneven(date.numbers, codes):
        columns.append(date)
    return list({column.name: column for column in columns}.values())


def _varies(column: Column, codes: np.ndarray, grouping: Grouping) -> bool:
    """Whether a field has several values within some group."""
    groups = np.where(column.codes < 0, -1, codes)
    return bool(clusters_by_group(column.codes, groups, len(grouping.labels)).max() > 1)


def _check_variation(columns: Sequence[Column], codes: np.ndarray, grouping: Grouping) -> None:
    """Refuse a covariate that is the same throughout every group."""
    for column in columns:
        if not _varies(column, codes, grouping):
            raise InputError(
                f"The groups of {grouping.field!r} determine {column.name!r}: it has one value "
                "throughout each, so the two cannot be told apart. Leave it out of `adjust`, or "
                'give `adjust="none"`.'
            )


def _check_covariates(design: Design) -> None:
    """Refuse covariates that leave no two groups, or no two scores, to be compared."""
    names = design.covariates.names
    if design.scores is not None and names:
        lacking = names if design.covariates.unexplained(design.scores) < _LEAST_UNEXPLAINED else []
    else:
        lacking = [n for n, overlap in design._overlaps.items() if not np.triu(overlap, 1).any()]
    if lacking:
        fields = " and ".join(map(repr, lacking))
        raise InputError(
            f"{design.field!r} and {fields} determine each other: no documents differ in the first "
            f"at equal {fields}, so the two cannot be told apart. Leave that out of `adjust`, or "
            'give `adjust="none"`. A speaker or the like belongs in `together`.'
        )


def _in_blocks(design: Design, cut: np.ndarray) -> Design:
    """Make blocks of consecutive lines the clusters of the groups that are marked ``cut``."""
    lengths = np.bincount(design.codes + 1, design.tokens.document_lengths, len(cut) + 1)[1:]
    room = lengths[cut].min() / (BLOCKS * SHORTEST_BLOCK)
    tokens = design.tokens.split_documents(SHORTEST_BLOCK * 2 ** int(math.log2(max(room, 1))))
    parents = design.documents_at(tokens.document_starts[:-1]).clip(max=len(design.codes) - 1)
    codes, clusters = design.codes[parents], design.clusters[parents]
    codes[tokens.document_lengths == 0] = -1
    for group in np.flatnonzero(cut):
        (blocks,) = np.nonzero(codes == group)
        merged = np.arange(len(blocks)) // -(-len(blocks) // (2 * BLOCKS))
        clusters[blocks] = clusters.max() + 1 + merged
    return replace(
        design,
        tokens=tokens,
        codes=codes,
        scores=None if design.scores is None else design.scores[parents],
        clusters=np.unique(clusters, return_inverse=True)[1],
        blocks=True,
        covariates=Covariates([c.take(parents) for c in design.covariates.columns], codes >= 0),
        date=None if design.date is None else design.date.take(parents),
    )
