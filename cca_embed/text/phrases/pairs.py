"""Compiled passes over the pairs of a corpus: two content words with up to two connectors between.

Each word has a code: positive for a content word, negative for a connector, and zero for one that
is in no phrase. A pair is one integer, which holds the codes of its words. The results of a pass
add up over the parts of a corpus, so the parts may lie on separate machines.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from cca_embed.runtime.jit import kernel
from cca_embed.runtime.memory import memory_budget
from cca_embed.runtime.threads import parallel_map
from cca_embed.text.phrases.joining import locate

WORD_BITS, CONNECTOR_BITS = 24, 7
MAX_WORDS, MAX_CONNECTORS = 2**WORD_BITS - 1, 2**CONNECTOR_BITS - 1
MAX_GAP = 2

_FIRST_SHIFT = WORD_BITS + MAX_GAP * CONNECTOR_BITS
_BUDGET_PER_TOKEN = 64  # bytes, of which a token's pair takes half at most

Blocks = Iterable[np.ndarray]
Reduce = Callable[[Callable[[Blocks], Any], Callable[[list], Any], Callable[[Any], Any]], Any]
"""``reduce(count, add, finish)`` gives ``finish(add([count(blocks) for each part's blocks]))``.

The three functions can be pickled, and ``add`` may be applied to the results in any grouping.
"""
PairCounts = tuple[np.ndarray, np.ndarray]


class Pairs:
    """The pairs of one corpus.

    Parameters
    ----------
    reduce : Reduce
        Runs a pass over the corpus, whose blocks are arrays of word numbers.
    frequencies : int array of shape (n_words,)
    content, connectors : int arrays
        The numbers of the words that may end a phrase, and of those that may only be inside one.
    """

    def __init__(
        self, reduce: Reduce, frequencies: np.ndarray, content: np.ndarray, connectors: np.ndarray
    ) -> None:
        self._reduce = reduce
        self._content, self._connectors = content[:MAX_WORDS], connectors[:MAX_CONNECTORS]
        self._frequencies = frequencies[self._content]
        self._codes = np.zeros(len(frequencies) + 1, np.int32)  # LINE_END indexes the last
        self._codes[self._content] = np.arange(1, len(self._content) + 1)
        self._codes[self._connectors] = -np.arange(1, len(self._connectors) + 1)

    def frequent(self, min_count: int) -> PairCounts:
        """The pairs that occur ``min_count`` times, in order, and their exact counts.

        Each pass sorts the pairs of as many first words as the memory budget allows.
        """
        passes = np.cumsum(self._frequencies) // (memory_budget() // _BUDGET_PER_TOKEN)
        bounds = [1, *(np.flatnonzero(np.diff(passes)) + 2), len(passes) + 1]
        found = []
        for low, high in pairwise(bounds):
            count = partial(_count_pairs, self._codes, low << _FIRST_SHIFT, high << _FIRST_SHIFT)
            found.append(self._reduce(count, _add_pairs, partial(_at_least, min_count)))
        pairs, counts = map(np.concatenate, zip(*found, strict=True))
        return pairs, counts

    def wins(self, pairs: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """How often each of ``pairs`` occurs and shares no word with one that scores higher."""
        starts = np.searchsorted(pairs >> _FIRST_SHIFT, np.arange(len(self._content) + 2))
        return self._reduce(partial(_count_wins, self._codes, pairs, starts, scores), sum, np.array)

    def ends(self, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The numbers of the first and the last word of each pair."""
        return self._content[(pairs >> _FIRST_SHIFT) - 1], self._content[(pairs & MAX_WORDS) - 1]

    def gaps(self, pairs: np.ndarray) -> np.ndarray:
        """The numbers of each pair's connectors, in a row of ``MAX_GAP``, with -1 for none."""
        shifts = WORD_BITS + CONNECTOR_BITS * np.arange(MAX_GAP)[::-1]
        return np.append(-1, self._connectors)[pairs[:, None] >> shifts & MAX_CONNECTORS]


def _map_pairs(
    function: Callable[[np.ndarray], np.ndarray], codes: np.ndarray, blocks: Blocks
) -> Iterator[np.ndarray]:
    """Apply a function to the pairs of each block, whose end is moved back to spare every pair."""

    def whole_runs() -> Iterator[np.ndarray]:
        held = np.empty(0, np.int32)
        for block in blocks:
            ids = np.concatenate((held, block))
            cut = _after_last_break(ids, codes)
            held = ids[cut:]
            yield ids[:cut]

    return parallel_map(lambda ids: function(_pairs(ids, codes)), whole_runs())


def _count_pairs(codes: np.ndarray, low: int, high: int, blocks: Blocks) -> PairCounts:
    """The distinct pairs from ``low`` up to ``high``, sorted, and their counts."""
    chosen = _map_pairs(lambda pairs: pairs[(pairs >= low) & (pairs < high)], codes, blocks)
    pairs = np.concatenate([np.empty(0, np.int64), *chosen])
    pairs.sort()
    firsts = np.flatnonzero(np.diff(pairs, prepend=0))
    return pairs[firsts], np.diff(firsts, append=len(pairs))


def _add_pairs(parts: list[PairCounts]) -> PairCounts:
    pairs, counts = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(pairs, kind="stable")
    firsts = np.flatnonzero(np.diff(pairs[order], prepend=0))
    return pairs[order[firsts]], np.add.reduceat(counts[order], firsts)


def _at_least(min_count: int, total: PairCounts) -> PairCounts:
    pairs, counts = total
    return pairs[counts >= min_count], counts[counts >= min_count]


def _count_wins(
    codes: np.ndarray, pairs: np.ndarray, starts: np.ndarray, scores: np.ndarray, blocks: Blocks
) -> np.ndarray:
    tallies = _map_pairs(lambda text: _wins(text, pairs, starts, scores), codes, blocks)
    return sum(tallies, np.zeros(len(pairs), np.int64))


@kernel(allocates=False)
def _after_last_break(ids: np.ndarray, codes: np.ndarray) -> int:
    """The place after the last line end or word that is in no phrase."""
    at = len(ids)
    while at and codes[ids[at - 1]]:
        at -= 1
    return at


@kernel
def _pairs(ids: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """For each content word, the pair that ends there, or 0.

    The kind of the next word cannot be predicted, so this multiplies where it could branch.
    """
    out = np.empty(len(ids), np.int64)
    written = first = gap = 0
    for number in ids:
        code = codes[number]
        whole = (first > 0) & (gap >> MAX_GAP * CONNECTOR_BITS == 0)
        out[written] = whole * (first << _FIRST_SHIFT | gap << WORD_BITS | code)
        written += code > 0
        first = max(code, 0) | first * (whole & (code < 0))
        gap = (gap << CONNECTOR_BITS | -code) * (code < 0)
    return out[:written]


@kernel
def _wins(
    text: np.ndarray, pairs: np.ndarray, starts: np.ndarray, scores: np.ndarray
) -> np.ndarray:
    """Pairs that are next to each other in ``text`` share a word. The earlier one wins a tie."""
    wins = np.zeros(len(pairs), np.int64)
    before, leading = -1, False
    for pair in text:
        first = pair >> _FIRST_SHIFT
        found = locate(pairs, starts[first], starts[first + 1], pair)
        stronger = found >= 0 and (before < 0 or scores[found] > scores[before])
        if leading and not stronger:
            wins[before] += 1
        before, leading = found, stronger
    if leading:
        wins[before] += 1
    return wins
