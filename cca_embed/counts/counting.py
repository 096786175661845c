"""From tokens to counts."""

import threading
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import pairwise
from typing import Unpack

import numpy as np

from cca_embed.counts import kernels
from cca_embed.counts.adding import add_blocks, narrow
from cca_embed.counts.context import Channel, Context
from cca_embed.counts.counts import Counts, row_bounds
from cca_embed.counts.vocabulary import check_limits, vocabulary_size
from cca_embed.linalg.blocks import Block, RowBlocks, cut
from cca_embed.runtime.memory import memory_budget, release_freed
from cca_embed.runtime.progress import progress
from cca_embed.runtime.spill import Shelf, Stored
from cca_embed.runtime.threads import parallel_for, parallel_map, slices, thread_count, use_limits
from cca_embed.text.tokenizing import Corpus, ReadingOptions, tokenize
from cca_embed.text.tokens import LINE_END, Tokens

_BUDGET_PER_TOKEN = 32  # a segment takes 8 bytes a token, so a quarter of the budget
_MAX_SEGMENT = 1 << 28
_SMALL_INDEX = 1 << 22  # places

Keep = Callable[[Block, Channel, int], Block]
"""From a block of counts, its channel and its number of columns, to a block of its own memory."""


def _exactly(block: Block, channel: Channel, columns: int) -> Block:
    return Block(block.indptr, block.indices.copy(), narrow(block.data))


def count(
    source: Corpus,
    context: Context,
    *,
    min_count: int = 1,
    max_vocab: int | None = None,
    n_jobs: int | None = None,
    memory: str | int | None = None,
    **options: Unpack[ReadingOptions],
) -> Counts:
    """Count how often each word has each other word in its context.

    No window crosses the end of a unit. A word outside the vocabulary leaves a gap in the window.

    Parameters
    ----------
    source : path, strings, token lists, DataFrame or Tokens
        This and the other ``options``, such as ``preprocess``, are those of ``tokenize``.
    context : Context
    min_count, max_vocab : int
        Limits on the vocabulary. Only counts that keep every word can be merged later.
    n_jobs : int, optional
        The number of threads, which does not change the result.
    memory : str or int, optional
        A budget such as ``"2GB"``, which does not change it either.

    Examples
    --------
    >>> counts = count(["red rose be red red"], Context.bag(1))
    >>> counts.words, counts.tocsr().toarray().tolist()
    (['red', 'be', 'rose'], [[2, 1, 1], [1, 0, 1], [1, 1, 0]])
    """
    check_limits(min_count, max_vocab)
    with use_limits(n_jobs, memory):
        return count_tokens(tokenize(source, **options), context, min_count, max_vocab)


def count_tokens(
    tokens: Tokens,
    context: Context,
    min_count: int,
    max_vocab: int | None,
    keep: Keep = _exactly,
    use_up: bool = False,
) -> Counts:
    """:func:`count`, for text that has been read. Only what ``keep`` makes of a block is held."""
    size = vocabulary_size(tokens.frequencies, min_count, max_vocab)
    frequencies = tokens.frequencies[:size]
    bounds = row_bounds(frequencies, context)
    blocks = tokens._use_up() if use_up else tokens.blocks()
    matrices = count_ids(blocks, context, bounds, tokens.n_tokens, keep)
    return Counts(
        tokens.words[:size],
        frequencies,
        tokens.n_tokens,
        context,
        tokens.preprocess,
        matrices,
        unit=tokens.unit,
        phrases=tokens.phrases,
    )


def count_ids(
    blocks: Iterable[np.ndarray],
    context: Context,
    bounds: np.ndarray,
    n_tokens: int,
    keep: Keep = _exactly,
) -> list[RowBlocks]:
    """One matrix a channel, for a stream of ids in which those from ``bounds[-1]`` up are gaps."""
    size = int(bounds[-1])
    pieces: list[list[list[Stored]]] = [[[] for _ in bounds[1:]] for _ in context.channels]
    shelf = Shelf()
    with progress("Counting", n_tokens) as advance:
        for segment, whole in _segments(blocks, size, context.window):
            release_freed()
            bands = _count_segment(segment, context, bounds, keep if whole else _exactly)
            for band, (counted, tokens) in enumerate(bands):
                for channel, block in zip(pieces, counted, strict=True):
                    channel[band].append(shelf.put(*block))
                advance(tokens)
    release_freed()
    if len(pieces[0][0]) == 1:
        return [RowBlocks(bounds, size, (band[0] for band in channel)) for channel in pieces]

    def total(channel: Channel, band: list[Stored]) -> Block:
        return keep(add_blocks(Block(*band.pop().load()) for _ in range(len(band))), channel, size)

    return [
        RowBlocks.store(bounds, size, parallel_map(partial(total, channel), bands))
        for channel, bands in zip(context.channels, pieces, strict=True)
    ]


def _segments(
    blocks: Iterable[np.ndarray], size: int, window: int
) -> Iterator[tuple[np.ndarray, bool]]:
    """Runs of ids that fit the budget, with ``window`` more on both sides, and if one is all."""
    limit = max(1, min(memory_budget() // _BUDGET_PER_TOKEN, _MAX_SEGMENT))
    buffer = np.empty(limit + 3 * window, np.int32)  # only the pages that are used take memory
    buffer[:window] = LINE_END
    filled, whole = window, True
    for block in blocks:
        while len(block):
            part, block = np.split(block, [limit + 2 * window - filled])
            np.minimum(part, size, out=buffer[filled : filled + len(part)])
            filled += len(part)
            if filled == limit + 2 * window:
                yield buffer[:filled], False
                buffer[: 2 * window] = buffer[limit:filled]
                filled, whole = 2 * window, False
    buffer[filled : filled + window] = LINE_END
    yield buffer[: filled + window], whole


def _index(
    ids: np.ndarray, window: int, bounds: np.ndarray
) -> Iterator[tuple[np.ndarray, list[np.ndarray]]]:
    """A counting sort of the places by word, for about a quarter of the text at a time.

    Each result is the places, and for each band the marks between those of one word and the next.
    """
    size, body = int(bounds[-1]), ids[window:-window]
    chunks = slices(len(body), len(body) // min(thread_count(), 16) + 1) or [slice(0, 0)]
    totals = np.array(list(parallel_map(lambda c: kernels.histogram(body[c], size), chunks)))
    starts = np.concatenate([[0], np.cumsum(totals.sum(axis=0))])
    firsts = starts[:-1] + np.cumsum(totals, axis=0) - totals
    groups = cut(np.diff(starts[bounds]), max(len(body) // 4, _SMALL_INDEX))
    room = np.diff(starts[bounds[groups]]).max()
    places = np.zeros(room + 32 * len(chunks), np.int32)

    def scatter(low: int, high: int, i: int) -> None:
        cursors = np.full(size + 2, room + 32 * i)  # a cache line for all that is not wanted
        cursors[low + 1 : high + 1] = firsts[i, low:high] - starts[low]
        kernels.scatter(body[chunks[i]], window + chunks[i].start, cursors, room, places)

    for first, last in pairwise(groups):
        own = bounds[first : last + 1]
        parallel_for(partial(scatter, own[0], own[-1]), range(len(chunks)))
        yield places, [starts[a : b + 1] - starts[own[0]] for a, b in pairwise(own)]


def _count_segment(
    ids: np.ndarray, context: Context, bounds: np.ndarray, keep: Keep
) -> Iterator[tuple[list[Block], int]]:
    """For each band of rows, its block of every channel and the tokens that it covers."""
    size, weights = int(bounds[-1]), [channel.weights for channel in context.channels]
    stride = (size // 4096 + 1) * 4096  # a channel's cells, the gap's included
    terms = [
        (offset, c * stride, weight)
        for c, part in enumerate(weights)
        for offset, weight in part.items()
    ]
    table = np.array(sorted(terms, key=lambda term: (term[0] > 0, abs(term[0])))).T.copy()
    scratch = threading.local()  # fresh pages would cost more than the counting

    def count_band(places: np.ndarray, own: np.ndarray) -> tuple[list[Block], int]:
        room = [np.minimum(np.diff(own) * len(part), size).sum() + 1 for part in weights]
        indptr = np.empty((len(weights), len(own)), np.int64)
        indptr[:, 0] = np.cumsum(room) - room
        if len(getattr(scratch, "data", ())) < sum(room):
            scratch.indices, scratch.data = (np.empty(2 * sum(room), t) for t in ("i4", "i8"))
            scratch.cells = kernels.accumulator(len(weights) * stride)
        indices, data = scratch.indices, scratch.data
        kernels.count_rows(ids, places, own, size, *table, *scratch.cells, indptr, indices, data)
        blocks = [
            keep(Block(ends - ends[0], indices[part], data[part]), channel, size)
            for channel, ends in zip(context.channels, indptr, strict=True)
            for part in [slice(ends[0], ends[-1])]
        ]
        return blocks, int(own[-1] - own[0])

    for places, bands in _index(ids, context.window, bounds):
        yield from parallel_map(partial(count_band, places), bands)
