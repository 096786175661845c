"""From tokens to counts."""

import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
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
_SMALL_INDEX = 1 << 22  # tokens that are indexed in one go
_COPIED = 1 << 19  # tokens that fill a huge page

Converter = Callable[[Block, slice], Block]
"""From a block of counts and its rows to the block that is stored, which has its own memory."""
Keep = Callable[[Channel, int], Converter]
"""From a channel and the sum of all its counts to the converter of its blocks."""


def _exactly(block: Block, rows: slice) -> Block:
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
    keep: Keep | None = None,
    use_up: bool = False,
) -> Counts:
    """Count text that has been read, as :func:`count` does.

    With ``keep``, each block is converted as soon as it is complete, and only the result is held.
    With ``use_up``, the tokens are freed as they are read.
    """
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


def convert(counts: Counts, keep: Keep | None) -> Counts:
    """What counting with ``keep`` would have given."""
    if keep is None:
        return counts
    pairs = zip(counts.context.channels, counts.matrices, strict=True)
    return replace(counts, matrices=[m.map(keep(c, int(m.row_sums().sum()))) for c, m in pairs])


def count_ids(
    blocks: Iterable[np.ndarray],
    context: Context,
    bounds: np.ndarray,
    n_tokens: int,
    keep: Keep | None = None,
    only: slice = slice(None),
) -> list[RowBlocks]:
    """One matrix a channel, for a stream of ids in which those from ``bounds[-1]`` up are gaps.

    ``only`` chooses among the bands of rows that ``bounds`` makes. The others are left empty.
    """
    size, channels = int(bounds[-1]), context.channels
    pieces: list[list[list[Stored]]] = [[[] for _ in bounds[1:]] for _ in channels]
    converters: list[Converter] = [_exactly] * len(channels)
    shelf, totals = Shelf(), [0] * len(channels)
    with progress("Counting", n_tokens) as advance:
        for segment, whole in _segments(blocks, size, context.window):
            release_freed()
            if keep:
                more = _totals(segment, size, context)
                totals = [a + b for a, b in zip(totals, more, strict=True)]
            if keep and whole:
                converters = list(map(keep, channels, totals))
            bands = _count_segment(segment, context, bounds, converters, only)
            for band, (counted, tokens) in enumerate(bands):
                for channel, block in zip(pieces, counted, strict=True):
                    channel[band].append(shelf.put(*block))
                advance(tokens)
    del segment
    release_freed()
    if whole:
        return [RowBlocks(bounds, size, (band[0] for band in channel)) for channel in pieces]

    def add_up(converter: Converter, bands: list[list[Stored]], i: int) -> Block:
        block = add_blocks(Block(*bands[i].pop().load()) for _ in range(len(bands[i])))
        return converter(block, slice(bounds[i], bounds[i + 1]))

    converters = list(map(keep, channels, totals)) if keep else converters
    return [
        RowBlocks.store(bounds, size, parallel_map(partial(add_up, c, b), range(len(b))))
        for c, b in zip(converters, pieces, strict=True)
    ]


def _totals(ids: np.ndarray, size: int, context: Context) -> list[int]:
    """The sum of each channel's counts in a segment, found without counting them."""
    window, chunks = context.window, _chunks(ids, context.window)
    found = np.zeros((len(chunks), window + 1), np.int64)
    parallel_for(
        lambda i: kernels.pairs_by_distance(ids, chunks[i].start, chunks[i].stop, size, found[i]),
        range(len(chunks)),
    )
    pairs = found.sum(axis=0)
    return [
        sum(weight * int(pairs[abs(offset)]) for offset, weight in channel.weights.items())
        for channel in context.channels
    ]


def _segments(
    blocks: Iterable[np.ndarray], size: int, window: int
) -> Iterator[tuple[np.ndarray, bool]]:
    """Yield segments of ids that fit the budget, each with whether it is the whole text.

    A segment carries ``window`` ids of its neighbours on both sides, and then ``SCAN`` spare ones.
    """
    limit = max(1, min(memory_budget() // _BUDGET_PER_TOKEN, _MAX_SEGMENT))
    buffer = np.empty(limit + 3 * window + kernels.SCAN, np.int32)  # unused pages take no memory
    buffer[:window] = LINE_END
    filled, whole = window, True

    def copy(part: np.ndarray, room: np.ndarray) -> None:
        parallel_for(lambda s: np.minimum(part[s], size, out=room[s]), slices(len(part), _COPIED))

    for block in blocks:
        while len(block):
            part, block = np.split(block, [limit + 2 * window - filled])
            copy(part, buffer[filled:])
            filled += len(part)
            if filled == limit + 2 * window:
                yield buffer[: filled + kernels.SCAN], False
                buffer[: 2 * window] = buffer[limit:filled]
                filled, whole = 2 * window, False
    buffer[filled : filled + window] = LINE_END
    yield buffer[: filled + window + kernels.SCAN], whole


def _chunks(ids: np.ndarray, window: int) -> list[slice]:
    """A segment's own places, in a run for each thread."""
    edges = np.linspace(window, len(ids) - window - kernels.SCAN, min(thread_count(), 16) + 1)
    return [slice(int(start), int(stop)) for start, stop in pairwise(edges)]


def _index(
    ids: np.ndarray, window: int, bounds: np.ndarray
) -> Iterator[tuple[np.ndarray, list[tuple[slice, np.ndarray]]]]:
    """Sort the places of the text by word, about an eighth of them at a time to save memory.

    Each result is the places, which the next overwrites, and a list of bands: their rows, and
    where each row's places start.
    """
    size, chunks = int(bounds[-1]), _chunks(ids, window)
    totals = np.array(list(parallel_map(lambda c: kernels.histogram(ids[c], size), chunks)))
    starts = np.concatenate([[0], np.cumsum(totals.sum(axis=0))])
    firsts = starts[:-1] + np.cumsum(totals, axis=0) - totals
    groups = cut(np.diff(starts[bounds]), max(int(starts[-1]) // 8, _SMALL_INDEX))
    places = np.empty(np.diff(starts[bounds[groups]]).max(), np.int32)

    def scatter(low: int, high: int, i: int) -> None:
        cursors = firsts[i, low:high] - starts[low]
        kernels.scatter(ids, chunks[i].start, chunks[i].stop, low, cursors, places)

    for first, last in pairwise(groups):
        own = bounds[first : last + 1]
        parallel_for(partial(scatter, int(own[0]), int(own[-1])), range(len(chunks)))
        yield places, [(slice(a, b), starts[a : b + 1] - starts[own[0]]) for a, b in pairwise(own)]


def _count_segment(
    ids: np.ndarray, context: Context, bounds: np.ndarray, converters: list[Converter], only: slice
) -> Iterator[tuple[list[Block], int]]:
    """For each band of rows, yield its block of every channel and the tokens that it covers."""
    size, bags = int(bounds[-1]), [c for c in context.channels if c.kind != "position"]
    reach = max((bag.reach for bag in bags), default=0)
    weights = np.array([[bag.weights.get(d + 1, 0) for d in range(reach)] for bag in bags], "i8")
    weights = weights.reshape(len(bags), reach)
    positions = max((abs(c.reach) for c in context.channels if c not in bags), default=0)
    sides = [Channel("position", side * (d + 1)) for d in range(positions) for side in (-1, 1)]
    counted = bags + sides  # in the kernel's order
    offsets, largest = [len(c.weights) for c in counted], max(2 * weights.sum(axis=1), default=1)
    scratch = threading.local()  # fresh pages would cost more than the counting

    def count_band(places: np.ndarray, band: tuple[slice, np.ndarray]) -> tuple[list[Block], int]:
        rows, starts = band
        starts = starts if rows.start in bounds[:-1][only] else np.zeros_like(starts)
        occurrences = np.diff(starts)
        room = [np.minimum(occurrences * n, size).sum() + kernels.SLACK for n in offsets]
        indptr = np.empty((len(counted), len(starts)), np.int64)
        indptr[:, 0] = np.cumsum(room) - room
        dtype = np.uint32 if occurrences.max() * largest < 2**32 else np.int64
        if len(getattr(scratch, "data", ())) < sum(room) or scratch.data.dtype != dtype:
            scratch.indices, scratch.data = (np.empty(2 * sum(room), t) for t in (np.int32, dtype))
            scratch.cells = kernels.accumulator(len(counted), size, dtype)
        indices, data = scratch.indices, scratch.data
        kernels.count_rows(
            ids, places, starts, size, weights, positions, *scratch.cells, indptr, indices, data
        )
        blocks = []
        for channel, converter in zip(context.channels, converters, strict=True):
            ends = indptr[counted.index(channel)]
            part = slice(ends[0], ends[-1])
            blocks.append(converter(Block(ends - ends[0], indices[part], data[part]), rows))
        return blocks, int(occurrences.sum())

    for places, bands in _index(ids, context.window, bounds):
        yield from parallel_map(partial(count_band, places), bands)
