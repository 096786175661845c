"""The subword vector of every word at once: two sparse products through the n-grams."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cca_embed.embeddings.subwords import MAX_LETTERS, START, Subwords
from cca_embed.linalg.blocks import Block, RowBlocks
from cca_embed.linalg.dense import BLOCK_ROWS
from cca_embed.linalg.spmm import LINE_BYTES, PANEL_BYTES, empty_panel, pack
from cca_embed.runtime.jit import kernel
from cca_embed.runtime.threads import parallel_map, slices

_BUILDING_BYTES, _SUMMING_BYTES = 56, 48  # for each letter of the vocabulary


class _Table(NamedTuple):
    """The n-grams of one size. See :func:`_table`."""

    lengths: np.ndarray
    by_word: RowBlocks
    by_gram: RowBlocks


def spelling_bytes(words: Sequence[str]) -> int:
    """The memory that :func:`add_subword_vectors` needs. Finished tables spill past the budget."""
    return _BUILDING_BYTES * sum(min(len(word), MAX_LETTERS) + 2 for word in words)


def add_subword_vectors(subwords: Subwords, strength: np.ndarray, out: np.ndarray) -> None:
    """``out[w] += strength[w] * s(w)``, where s(w) leaves w itself out of each mean."""
    units, weights, (codes, starts) = subwords.units, subwords.weights, subwords.letters

    def build(size: int) -> _Table:
        indptr, grams, holders, first_places = _number_grams(codes, starts, size)
        gains = np.where(codes[first_places] == START, float(subwords.stem_weight), 1.0)
        return _table(indptr, grams, holders, gains, weights, subwords.prior)

    tables = list(parallel_map(build, range(subwords.shortest, subwords.longest + 1)))
    strength = strength / np.sqrt(np.maximum(sum(table.lengths for table in tables), 1))
    # The sum over an n-gram's words includes the word itself, whose share is taken out first.
    own = (strength * sum(table.by_word.row_sums() for table in tables) * weights).astype("f4")
    for rows in slices(len(out), BLOCK_ROWS):
        out[rows] -= own[rows, None] * units[rows]
    strength, tables = strength.astype(np.float32), [t for t in tables if t.by_gram.shape[0]]
    # Where the shared n-grams are unusually many, their sums are taken a few columns at a time.
    most = max((table.by_gram.shape[0] for table in tables), default=1)
    width = min(_SUMMING_BYTES * len(codes) // most // LINE_BYTES * LINE_BYTES, PANEL_BYTES)
    for columns in slices(units.shape[1], width // units.itemsize):
        panel = pack(units, columns, weights.astype(np.float32))
        for _, by_word, by_gram in tables:
            sums = empty_panel(by_gram.shape[0], columns.stop - columns.start, units.dtype)
            by_gram.multiply(panel, np.ones(len(sums), np.float32), sums)
            by_word.multiply(sums, strength, out, columns.start, add=True)


def _stored(whole: Block, columns: int) -> RowBlocks:
    return RowBlocks.split(whole, columns).map(lambda block, rows: block)


def _number_grams(codes: np.ndarray, starts: np.ndarray, size: int) -> tuple[np.ndarray, ...]:
    """Each word's distinct n-grams of one size, as CSR; each one's holders, and first place."""
    slots = np.full(1 << (2 * len(codes)).bit_length(), -1, np.int32)
    first_place, last_word, holders, grams = (np.zeros(len(codes), np.int32) for _ in range(4))
    indptr = np.zeros(len(starts), np.int64)
    known = _hash_grams(codes, starts, size, slots, first_place, last_word, holders, indptr, grams)
    return indptr, grams[: indptr[-1]], holders[:known], first_place[:known]


@kernel(allocates=False)
def _hash_grams(
    codes: np.ndarray,
    starts: np.ndarray,
    size: int,
    slots: np.ndarray,
    first_place: np.ndarray,
    last_word: np.ndarray,
    holders: np.ndarray,
    indptr: np.ndarray,
    grams: np.ndarray,
) -> int:
    mask = len(slots) - 1
    known = filled = 0
    for word in range(len(starts) - 1):
        for place in range(starts[word], starts[word + 1] - size + 1):
            key = 0
            for i in range(size):
                key = (key + codes[place + i]) * 0x2545F4914F6CDD1D
            slot = (key >> 32) & mask
            while slots[slot] >= 0:
                other, same = first_place[slots[slot]], 0
                while same < size and codes[other + same] == codes[place + same]:
                    same += 1
                if same == size:
                    break
                slot = (slot + 1) & mask
            if slots[slot] < 0:
                slots[slot], first_place[known], last_word[known] = known, place, -1
                known += 1
            gram = slots[slot]
            if last_word[gram] != word:
                last_word[gram], grams[filled] = word, gram
                holders[gram] += 1
                filled += 1
        indptr[word + 1] = filled
    return known


def _table(
    indptr: np.ndarray,
    grams: np.ndarray,
    holders: np.ndarray,
    gains: np.ndarray,
    weights: np.ndarray,
    prior: float,
) -> _Table:
    """For one size: each word's number of n-grams, and two matrices over the shared ones.

    Word by n-gram holds gain / (weight of the other holders + prior). N-gram by word holds ones.
    """
    lengths, shared = np.diff(indptr), holders > 1
    kept = shared[grams]
    words = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)[kept]
    columns = (np.cumsum(shared, dtype=np.int32) - 1)[grams[kept]]
    own, gains = weights[words], gains[shared]
    others = np.bincount(columns, own, len(gains))[columns] - own
    shares = (gains[columns] / (others + prior)).astype(np.float32)
    word_ptr = np.append(0, np.cumsum(np.bincount(words, minlength=len(lengths))))
    gram_ptr = np.append(0, np.cumsum(holders[shared]))
    members = np.empty_like(words)
    _transpose(words, columns, gram_ptr.copy(), members)
    return _Table(
        lengths,
        _stored(Block(word_ptr, columns, shares), len(gains)),
        _stored(Block(gram_ptr, members, np.ones_like(shares)), len(lengths)),
    )


@kernel(allocates=False)
def _transpose(rows: np.ndarray, columns: np.ndarray, cursors: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(rows)):
        out[cursors[columns[i]]] = rows[i]
        cursors[columns[i]] += 1
