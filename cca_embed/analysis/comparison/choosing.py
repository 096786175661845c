"""Which words are tested, in which groups, and against which baseline."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cca_embed.analysis.comparison.drift import peer_windows, reference_words
from cca_embed.analysis.designs.clusters import FEWEST_CLUSTERS, clusters_by_group
from cca_embed.analysis.designs.design import Design
from cca_embed.analysis.terms import Term
from cca_embed.analysis.word_index import WordIndex
from cca_embed.runtime.jit import kernel
from cca_embed.text.tokens import LINE_END

FEWEST_NAMED = 5  # uses on each side, for a word that was asked for
FEWEST_RANKED = 10  # and for one that was not


class Uses(NamedTuple):
    """For each term and group: the number of uses, and of the clusters that have any."""

    counts: np.ndarray
    clusters: np.ndarray

    def bearing(self, fewest: int) -> np.ndarray:
        """``clusters``, with 0 where there are too few of them or of the uses for a test."""
        enough = (self.counts >= fewest) & (self.clusters >= FEWEST_CLUSTERS)
        return np.where(enough, self.clusters, 0)


@dataclass(frozen=True)
class Plan:
    """What is measured. Each cell is a term, a group and a baseline, and they are sorted by term.

    Attributes
    ----------
    terms : list of Term
    uses : Uses
        A row for each term.
    term, group, baseline : int arrays
    asked, tested, reference : bool arrays
        Whether a cell gets a row, gets a test, and helps to show the corpus's drift.
    """

    terms: list[Term]
    uses: Uses
    term: np.ndarray
    group: np.ndarray
    baseline: np.ndarray
    asked: np.ndarray
    tested: np.ndarray
    reference: np.ndarray

    def on_both_sides(self, table: np.ndarray) -> np.ndarray:
        """Each cell's entries in a table of terms by groups: the group's, and the baseline's."""
        return np.array([table[self.term, self.group], table[self.term, self.baseline]])


def count_words(design: Design, index: WordIndex) -> tuple[np.ndarray, Uses]:
    """The numbers of the words that are frequent enough to matter, and their uses."""
    (words,) = np.nonzero(design.tokens.frequencies >= FEWEST_NAMED)
    rows = np.full(len(design.tokens.words), -1)
    rows[words] = np.arange(len(words))
    (used,) = np.nonzero(design.codes >= 0)
    documents = used[np.lexsort((design.clusters[used], design.codes[used]))]
    counts, clusters = np.zeros((2, len(design.labels), len(words)), np.int32)
    starts, last = design.tokens.document_starts, np.full(len(words), -1)
    _count(
        index.ids, starts, documents, design.codes, design.clusters, rows, last, counts, clusters
    )
    return words, Uses(counts.T, clusters.T)


def count_terms(design: Design, index: WordIndex, terms: Sequence[Term]) -> Uses:
    """The uses of terms, which may be rare or have several forms."""
    n = len(design.labels)
    uses = Uses(*np.zeros((2, len(terms), n), np.int32))
    for row, term in enumerate(terms):
        documents = design.documents_at(index.places(term))
        groups = design.codes[documents]
        uses.counts[row] = np.bincount(groups[groups >= 0], minlength=n)
        uses.clusters[row] = clusters_by_group(design.clusters[documents], groups, n)
    return uses


def choose_words(
    design: Design,
    index: WordIndex,
    counted: tuple[np.ndarray, Uses],
    named: list[Term] | None,
    free_baseline: bool,
) -> tuple[Plan, int]:
    """The plan for the ``named`` terms or for all frequent words, and its main baseline.

    With a ``free_baseline``, that is one which can bear the tests. A named term that is too rare
    there is compared with a baseline of its own.
    """
    words, all_uses = counted
    frequent = all_uses.bearing(FEWEST_RANKED)
    own_uses = count_terms(design, index, named or [])
    bearing = frequent if named is None else own_uses.bearing(FEWEST_NAMED)
    main, baselines = design.baseline, np.full(len(named or ()), design.baseline)
    if free_baseline and bearing.any():
        main = baselines[:] = design.best_baseline(bearing, for_all=named is not None)
        for row in range(len(baselines)):
            if not _testable(design, bearing[[row]], main).any():
                own = design.best_baseline(bearing[[row]])
                baselines[row] = own if _testable(design, bearing[[row]], own).any() else main

    cells, counts = [], np.vstack([own_uses.counts, all_uses.counts])
    for baseline in np.unique([main, *baselines]).tolist():
        common = _testable(design, frequent, baseline)
        # Another encoder's vectors cover only the named terms.
        reference = reference_words(common & (index.given is None))
        asked = (baselines == baseline)[:, None] & (np.arange(len(design.labels)) != baseline)
        tested = asked & _testable(design, own_uses.bearing(FEWEST_NAMED), baseline)
        masks = np.array(
            [
                np.vstack([asked, common & (named is None)]),
                np.vstack([tested, common & (named is None)]),
                np.vstack([np.zeros_like(asked), reference]),
            ]
        )
        if named is not None:
            _keep_peers(masks[2], masks[1], counts, baseline)
        term, group = np.nonzero(masks.any(0))
        cells.append([term, group, np.full(len(term), baseline), *masks[:, term, group]])
    table = np.hstack(cells)
    term, group, baseline, *flags = table[:, np.lexsort((table[2], table[0]))]
    rows, term = np.unique(term, return_inverse=True)
    n_named = len(baselines)
    terms = [
        named[row] if named and row < n_named else Term.of_word(design.tokens, words[row - n_named])
        for row in rows.tolist()
    ]
    uses = Uses(counts[rows], np.vstack([own_uses.clusters, all_uses.clusters])[rows])
    return Plan(terms, uses, term, group, baseline, *(flag > 0 for flag in flags)), main


def _testable(design: Design, bearing: np.ndarray, baseline: int) -> np.ndarray:
    return (bearing > 0) & (bearing[:, [baseline]] > 0) & design.comparable[baseline]


def _keep_peers(
    reference: np.ndarray, tested: np.ndarray, counts: np.ndarray, baseline: int
) -> None:
    """Drop the reference words that are not among any tested term's peers."""
    for group in range(counts.shape[1]):
        rarity = (1 / np.maximum(counts[:, [group, baseline]], 1)).sum(1)
        peers = peer_windows(rarity, reference[:, group], tested[:, group])
        reference[:, group] = False
        reference[peers.ravel(), group] = True


@kernel(allocates=False)
def _count(
    ids: np.ndarray,
    starts: np.ndarray,
    documents: np.ndarray,
    groups: np.ndarray,
    clusters: np.ndarray,
    rows: np.ndarray,
    last: np.ndarray,
    counts: np.ndarray,
    n_clusters: np.ndarray,
) -> None:
    """The documents come by group and cluster, so a word's ``last`` cluster shows a new one."""
    for document in documents:
        group = groups[document]
        cell = clusters[document] * len(counts) + group
        for place in range(starts[document], starts[document + 1]):
            row = -1 if ids[place] == LINE_END else rows[ids[place]]
            if row >= 0:
                counts[group, row] += 1
                n_clusters[group, row] += last[row] != cell
                last[row] = cell
