"""From one term's uses to its kinds of use, with their contexts, shares and date of change."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cca_embed.analysis.dating import Change, date_term
from cca_embed.analysis.designs.design import Design
from cca_embed.analysis.terms import Term
from cca_embed.analysis.word_index import WordIndex
from cca_embed.analysis.word_senses.clustering import ALIKE, choose_centres, firmness, k_means
from cca_embed.analysis.word_senses.shares import share_intervals, shares_p_value
from cca_embed.analysis.word_senses.uses import sharpened, use_vectors
from cca_embed.embeddings.lookup import quoted
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.threads import parallel_map, slices
from cca_embed.text.tokens import LINE_END, Tokens

VERSION = 1  # raise it when results change, so that the recorded ones count as stale
FEWEST_USES, USES_PER_KIND = 10, 3
MOST_CLUSTERED = 2000  # the other uses go to the nearest centre
CONTEXT_WORDS, EXAMPLES = 8, 3
_COMMON = 1e-3  # a share of the text that mostly function words reach
_USES_AT_ONCE = 4096


class Kind(NamedTuple):
    """One kind of use.

    Attributes
    ----------
    count : int
    low, high : float
        The 95% interval for its share of all the uses.
    firmness : float or None
        From 0 to 1: how much of it is found again in resampled documents.
    contexts : list of str
        The words that mark it, the most telling first.
    examples : list of int
        The places of typical uses among the tokens, from different documents if possible.
    """

    count: int  # type: ignore[assignment]
    low: float
    high: float
    firmness: float | None
    contexts: list[str]
    examples: list[int]


@dataclass(frozen=True, eq=False)
class WordSenses:
    """The kinds of use of one term, the commonest first.

    Attributes
    ----------
    term : Term
    places, labels : int arrays
        Each use's place among the tokens, and its index in ``kinds``. A use without context has -1.
    kinds : list of Kind
    counts, low, high : arrays of shape (groups, kinds)
        The uses in each group of the design, and the 95% interval for their share of that group's.
    p : float or None
        Tests whether the groups have the same shares.
    change : Change or None
        When its contexts changed most, as ``compare`` dates it, if the groups have an order.
    """

    term: Term
    places: np.ndarray
    labels: np.ndarray
    kinds: list[Kind]
    counts: np.ndarray
    low: np.ndarray
    high: np.ndarray
    p: float | None
    change: Change | None


def induce_senses(
    design: Design,
    index: WordIndex,
    term: Term,
    seed: int = 0,
    *,
    n_senses: int | None = None,
    resample: bool = True,
) -> WordSenses:
    """Cluster a term's uses, without looking at the groups, and then count them by group.

    Parameters
    ----------
    design, index, term, seed
    n_senses : int, optional
    resample : bool
        Whether to measure firmness, which takes over half of the time.

    Raises
    ------
    InputError
        If the term has too few uses.
    """
    places, rng = index.places(term), np.random.default_rng(seed)
    documents, frequencies = design.documents_at(places), design.tokens.frequencies
    weighted = sharpened(index, frequencies) if index.given is None else index

    def encode(rows: np.ndarray | slice) -> np.ndarray:
        if index.given is not None:
            return index.occurrence_vectors(term, places[rows])
        return use_vectors(weighted, frequencies, term, places[rows])

    sample = np.sort(rng.permutation(np.flatnonzero(design.codes[documents] >= 0))[:MOST_CLUSTERED])
    X = encode(sample)
    sample, X = sample[X.any(1)], X[X.any(1)]
    if reason := too_rare(term, len(X), n_senses):
        raise InputError(reason)
    # Cosines have no common scale across encoders, so only ours can say that clusters are alike.
    alike = ALIKE if index.given is None else np.inf
    centres = k_means(X, n_senses, rng) if n_senses else choose_centres(X, rng, alike)

    labels = _nearest(encode, len(places), centres)
    counted = (labels >= 0) & (design.codes[documents] >= 0)
    sizes = np.bincount(labels[counted], minlength=len(centres))
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    centres, k = centres[order], len(order)
    labels = np.append(np.argsort(np.argsort(-sizes, kind="stable")), -1)[labels]

    used, rows = np.unique(documents[counted], return_inverse=True)
    counts = np.bincount(rows * k + labels[counted], minlength=len(used) * k).reshape(-1, k)
    groups, clusters = design.codes[used], design.clusters[used]
    totals, low, high = (row[0] for row in share_intervals(counts, 0 * groups, clusters, 1))
    firm = [None] * k
    if resample and k > 1:
        firm = firmness(X, centres, design.clusters[documents[sample]], rng).tolist()
    around = index.around(places[sample])
    contexts = _context_words(design.tokens, term, around, labels[sample], documents[sample], k)
    typical = _typical(X @ centres.T, labels[sample], around, documents[sample])
    examples = [places[sample[rows]].tolist() for rows in typical]
    figures = totals.astype(int).tolist(), low.tolist(), high.tolist()
    return WordSenses(
        term,
        places,
        labels,
        [*map(Kind, *figures, firm, contexts, examples)],
        *share_intervals(counts, groups, clusters, len(design.labels)),
        p=shares_p_value(design, used, counts, np.random.default_rng(seed)) if k > 1 else None,
        change=date_term(design, index, term, seed),
    )


def too_rare(term: Term, n: int, n_senses: int | None) -> str | None:
    """Why n uses are too few, if they are."""
    if n >= (needed := max(FEWEST_USES, USES_PER_KIND * (n_senses or 0))):
        return None
    fix = "Ask for fewer `senses`" if n >= FEWEST_USES else "Add text, or pool forms as in 'tax*'"
    return (
        f"{quoted(term.name)} is too rare: finding its kinds of use takes {needed} uses among "
        f"other words, and it has {n}. {fix}."
    )


def _nearest(encode: Callable[[slice], np.ndarray], n: int, centres: np.ndarray) -> np.ndarray:
    """Each use's nearest centre. Only a few thousand vectors exist at a time."""

    def label(rows: slice) -> np.ndarray:
        X = encode(rows)
        return np.where(X.any(1), (X @ centres.T).argmax(1), -1)

    return np.concatenate([*parallel_map(label, slices(n, _USES_AT_ONCE))])


def _context_words(
    tokens: Tokens,
    term: Term,
    around: np.ndarray,
    labels: np.ndarray,
    documents: np.ndarray,
    k: int,
) -> list[list[str]]:
    """For each kind, the words that stand around it more than around the others or by chance.

    A word's score is the number of documents in which it does so, times the log of that excess.
    """
    uses, columns = np.nonzero((around != LINE_END) & ~np.isin(around, term.ids))
    words, found = np.unique(around[uses, columns], return_inverse=True)
    cells, size = labels[uses] * len(words) + found, k * len(words)
    seen = np.bincount(cells, minlength=size).reshape(k, -1)
    spread = np.bincount(np.unique(documents[uses] * size + cells) % size, minlength=size)
    slots, chance = seen.sum(1, keepdims=True), tokens.frequencies[words] / tokens.n_tokens
    elsewhere = (seen.sum(0) - seen) / np.maximum(slots.sum() - slots, 1)
    excess = np.log((seen + 0.5) / (slots * np.maximum(elsewhere, chance) + 0.5))
    scores = spread.reshape(k, -1) * excess * _COMMON / (_COMMON + chance) * (seen > 1)
    best = (
        np.argsort(-row, kind="stable")[: min(CONTEXT_WORDS, (row > 0).sum())] for row in scores
    )
    return [[tokens.words[word] for word in words[chosen]] for chosen in best]


def _typical(
    cosines: np.ndarray, labels: np.ndarray, around: np.ndarray, documents: np.ndarray
) -> list[list[int]]:
    """For each kind, the uses nearest to its centre that have different documents and words."""
    fullness = np.minimum(2 * (around != LINE_END).mean(1), 1)
    examples = []
    for kind, column in enumerate(cosines.T):
        (rows,) = np.nonzero(labels == kind)
        rows = rows[np.argsort(-(fullness * column)[rows], kind="stable")]
        rows = rows[np.sort(np.unique(around[rows], axis=0, return_index=True)[1])]
        first = np.isin(np.arange(len(rows)), np.unique(documents[rows], return_index=True)[1])
        examples.append(rows[np.argsort(~first, kind="stable")][:EXAMPLES].tolist())
    return examples
