"""How a word stands against the drift of a whole corpus, in style and in subject."""

from typing import NamedTuple

import numpy as np

from cca_embed.analysis.comparison.distance import Estimates, shrink
from cca_embed.analysis.designs.design import Design
from cca_embed.analysis.word_index import WordIndex, evenly
from cca_embed.text.tokens import LINE_END

REFERENCE_WORDS = 400  # for each group, spread over the frequencies
PEERS = 100  # those of them that are nearest to a word in frequency
FEWEST_PEERS = 20
CEILING = 0.005  # on the squared length of the drift that counts; chosen on planted changes
_SAMPLED_TOKENS = 10_000


class Standing(NamedTuple):
    """A word's steadied distance, its peers' median distance, and the per cent of them below it."""

    distance: np.ndarray
    drift: np.ndarray
    percentile: np.ndarray


def mean_occurrence(design: Design, index: WordIndex, group: int) -> np.ndarray:
    """The mean vector of a group's occurrences, over an even sample of all its words."""
    starts, (documents,) = design.tokens.document_starts, np.nonzero(design.codes == group)
    ends = np.cumsum(starts[documents + 1] - starts[documents])
    offsets = np.unique(np.linspace(0, ends[-1] - 1, _SAMPLED_TOKENS).astype(np.int64))
    owners = np.searchsorted(ends, offsets, "right")
    places = starts[documents[owners] + 1] - ends[owners] + offsets
    places = places[index.ids[places] != LINE_END]
    sums, counts = index.sums(None, places, np.zeros_like(places), 1)
    return sums[0] / np.float32(max(counts[0], 1))


def drift_direction(difference: np.ndarray) -> np.ndarray:
    """The vector v by which the metric I - vv' turns down the difference d of two groups' means.

    With v equal to d / √(d·d + c), a small drift stays as it is, and a large one has a squared
    length below c.
    """
    return difference / np.sqrt(difference @ difference + np.float32(CEILING))


def reference_words(frequent: np.ndarray) -> np.ndarray:
    """A mask like ``frequent``, of words by groups, that keeps a sample of each column.

    A column with too few words to show a drift keeps none.
    """
    sample = np.zeros_like(frequent)
    for group, column in enumerate(frequent.T):
        if column.sum() >= FEWEST_PEERS:
            sample[evenly(np.flatnonzero(column), REFERENCE_WORDS), group] = True
    return sample


def peer_windows(rarity: np.ndarray, reference: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """For each ``wanted`` word, the ``reference`` words that are nearest to it in rarity."""
    ranked = np.flatnonzero(reference)[np.argsort(rarity[reference], kind="stable")]
    n = min(PEERS, len(ranked)) * (len(ranked) >= FEWEST_PEERS)
    first = (np.searchsorted(rarity[ranked], rarity[wanted]) - n // 2).clip(0, len(ranked) - n)
    return ranked[first[:, None] + np.arange(n)]


def against_drift(estimates: Estimates, rarity: np.ndarray, reference: np.ndarray) -> Standing:
    """The standing of the words of one comparison. Too few ``reference`` words give no drift.

    A word's ``rarity`` is the sum of the reciprocals of its counts on the two sides.
    """
    peers = peer_windows(rarity, reference, np.ones_like(reference))
    if not peers.size:
        return Standing(estimates.distance, *np.full((2, len(rarity)), np.nan))
    _, first, window = np.unique(peers[:, 0], return_index=True, return_inverse=True)
    peers = peers[first]
    drift = np.median(estimates.distance[peers], 1)
    # The correction grows in proportion to a word's rarity, at a rate that its peers share.
    rate = np.median(((estimates.correction - 1) / rarity)[peers], 1)
    distance = shrink(estimates, drift[window], 1 + rate[window] * rarity)
    of_peers = Estimates(*(column[peers] for column in estimates))
    theirs = shrink(of_peers, drift[:, None], 1 + rate[:, None] * rarity[peers])
    return Standing(distance, drift[window], 100 * (theirs[window] < distance[:, None]).mean(1))
