"""Counting on a Dask cluster.

Each worker ends up with whole rows of the counts, after one exchange. Either each counts its own
share of the text and they exchange the counts, or, if that is fewer bytes, they exchange the text
and each counts its own rows.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from operator import getitem
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from cca_embed.cluster.blocks import RemoteBlocks, as_block
from cca_embed.cluster.reading import RemoteTokens, Share, check_visible, renumbered
from cca_embed.cluster.tasks import share, submit, wait_for, workers_of
from cca_embed.counts.adding import add_blocks
from cca_embed.counts.context import Context
from cca_embed.counts.counting import Keep, convert, count_ids
from cca_embed.counts.counts import Counts, most_entries, read_block, read_counts, row_bounds
from cca_embed.counts.vocabulary import vocabulary_size
from cca_embed.linalg.blocks import Block, RowBlocks
from cca_embed.runtime.archive import Archive, open_archive, pack_words
from cca_embed.runtime.files import StrPath
from cca_embed.runtime.memory import resident_limit
from cca_embed.runtime.threads import parallel_map

if TYPE_CHECKING:
    from distributed import Client

FETCHED_BYTES_PER_WORD = 4000
TOKEN_COST = 1.5
"""A token is half the bytes of a count, and there are about a third as many counts as the bound."""


def count_remotely(
    tokens: RemoteTokens,
    context: Context,
    min_count: int = 1,
    max_vocab: int | None = None,
    keep: Keep | None = None,
) -> Counts:
    """The counts of the tokens, which stay on the workers. ``keep`` is as for ``count_tokens``."""
    size = vocabulary_size(tokens.frequencies, min_count, max_vocab)
    words, frequencies = tokens.words[:size], tokens.frequencies[:size]
    client, bounds = tokens.shares[0].client, row_bounds(frequencies, context)
    workers, vocabulary = workers_of(client), share(client, pack_words(words))
    n_shards = min(max(len(tokens.shares), len(workers)), len(bounds) - 1)
    shards = [(slice(s, None, n_shards), workers[s % len(workers)]) for s in range(n_shards)]
    entries = sum(most_entries(frequencies / n_shards, len(c.weights)) for c in context.channels)
    if TOKEN_COST * tokens.n_tokens < entries:
        texts = [submit(client, renumbered, one, vocabulary) for one in tokens.shares]
        job, keep = share(client, (context, bounds, tokens.n_tokens, keep)), None
        rows = [submit(client, _count_rows, job, own, *texts, on=worker) for own, worker in shards]
        del texts
    else:
        every = [own for own, _ in shards]
        job = share(client, (context, bounds, every))
        terms = [submit(client, _count_share, one, vocabulary, job) for one in tokens.shares]
        rows = [
            submit(client, _add, *(submit(client, getitem, one, s) for one in terms), on=worker)
            for s, (_, worker) in enumerate(shards)
        ]
        terms.clear()  # the workers free each term once it has been added
    channels = [
        [submit(client, getitem, own, c) for own in rows] for c in range(len(context.channels))
    ]
    wait_for("Counting", [future for channel in channels for future in channel])
    counts = Counts(
        words,
        frequencies,
        tokens.n_tokens,
        context,
        tokens.preprocess,
        [RemoteBlocks.from_shards(bounds, size, channel) for channel in channels],
        unit=tokens.unit,
        phrases=tokens.phrases,
        provenance=tokens.provenance,
    )
    return convert(counts, keep)


def fetch_if_small(counts: Counts) -> Counts:
    """The counts in this process, if that is cheaper than multiplying by them where they are.

    Each product on the workers sends dense blocks to and fro, which over a whole fit comes to tens
    of kilobytes for each word. Counts that are much smaller than that are sent once instead.
    """
    if counts.is_local:
        return counts
    n_bytes = sum(sum(matrix.collect(_size)) for matrix in counts.matrices)
    if n_bytes > min(FETCHED_BYTES_PER_WORD * len(counts.words), resident_limit()):
        return counts
    whole = (
        RowBlocks.store(m.bounds, m.shape[1], map(as_block, m.collect(_arrays)))
        for m in counts.matrices
    )
    return replace(counts, matrices=list(whole))


def load_remotely(client: "Client", path: StrPath) -> Counts:
    """Have the workers read the blocks of a counts file."""
    name = str(Path(path).absolute())
    check_visible(client, [name])

    def matrix(archive: Archive, channel: int, bounds: np.ndarray) -> RemoteBlocks:
        workers = workers_of(client)[: len(bounds) - 1]
        bands = (range(shard, len(bounds) - 1, len(workers)) for shard in range(len(workers)))
        shards = [
            submit(client, _load, name, channel, own, bounds, on=worker)
            for worker, own in zip(workers, bands, strict=True)
        ]
        return RemoteBlocks.from_shards(bounds, int(bounds[-1]), shards)

    return read_counts(path, matrix)


# The rest runs on the workers.


def _count_rows(job: tuple, own: slice, *texts: list[np.ndarray]) -> list:
    """One shard's blocks of the counts of the whole text, for each channel."""
    context, bounds, n_tokens, keep = job
    return _shard(count_ids(chain(*texts), context, bounds, n_tokens, keep, own), own)


def _count_share(text: Share, vocabulary: np.ndarray, job: tuple) -> list:
    """The counts of one share, as a list of blocks for each shard and channel."""
    context, bounds, shards = job
    matrices = count_ids(renumbered(text, vocabulary), context, bounds, int(text[1].sum()))
    return [_shard(matrices, own) for own in shards]


def _shard(matrices: list[RowBlocks], own: slice) -> list:
    return [[handle.load() for handle in matrix.handles[own]] for matrix in matrices]


def _add(*terms: list) -> list:
    """The sum of one shard's blocks over the shares, for each channel."""

    def total(blocks: Sequence) -> tuple:
        return tuple(add_blocks(map(as_block, blocks)))

    channels = zip(*terms, strict=True)
    return [list(parallel_map(total, zip(*channel, strict=True))) for channel in channels]


def _arrays(block: Block, rows: slice) -> tuple:
    return tuple(block)


def _size(block: Block, rows: slice) -> int:
    return sum(array.nbytes for array in block)


def _load(name: str, channel: int, bands: range, bounds: np.ndarray) -> list:
    with open_archive(name, "counts") as archive:
        return [tuple(read_block(archive, channel, band, bounds)) for band in bands]
