"""The roots of counts, packed as the counts are made so that they are never held whole."""

from functools import partial

import numpy as np

from cca_embed.cluster.counting import fetch_if_small
from cca_embed.counts.context import Channel, Context
from cca_embed.counts.counting import Converter
from cca_embed.counts.counts import Counts
from cca_embed.counts.vocabulary import vocabulary_size
from cca_embed.linalg.blocks import Block
from cca_embed.linalg.packed import pack_powers
from cca_embed.models.inputs import Data, count_words
from cca_embed.runtime.memory import release_freed

NEIGHBOR_WORDS = 8192  # Only this many of the commonest words serve as a position's contexts.
_NOWHERE = -(2**31)  # a diagonal that lies outside any block


def count_roots(
    corpus: Data,
    context: Context,
    min_count: int,
    max_vocab: int | None,
    bag_power: float,
    least_excess: float | None,
    use_up: bool = False,
) -> Counts:
    """Count, and keep √n(w, c) in place of a position's counts, and a bag's to ``bag_power``.

    A position keeps only the pairs that hold one of the ``NEIGHBOR_WORDS``. With ``least_excess``,
    a bag keeps only the pairs of two words for which √n(w, c) - √e(w, c) passes it, where e(w, c)
    is the count that chance would give. Tokens that it may ``use_up`` are emptied.
    """
    size = vocabulary_size(corpus.frequencies, min_count, max_vocab)
    keep = partial(_converter, corpus.frequencies[:size], bag_power, least_excess)
    roots = fetch_if_small(count_words(corpus, context, min_count, max_vocab, keep, use_up))
    for i, channel in enumerate(context.channels):
        if channel.kind == "position" and roots.is_local:
            roots.matrices[i] = roots.matrices[i].joined()
    release_freed()
    return roots


def _converter(
    frequencies: np.ndarray, power: float, least_excess: float | None, channel: Channel, total: int
) -> Converter:
    """Both kinds of pruning set a bar for a pair's root: a product of a number for each word."""
    if channel.kind == "position":
        rare = np.arange(len(frequencies)) >= NEIGHBOR_WORDS
        return partial(_pack, 1.0, 0.5, np.float32(1e6) * rare, None)
    # e(w, c) = total f(w) f(c) / (Σ f)²
    chance = np.sqrt(frequencies * (np.sqrt(total / channel.scale) / frequencies.sum()))
    bar = chance.astype(np.float32) * (least_excess is not None)
    return partial(_pack, 1 / channel.scale, float(power), bar, least_excess)


def _pack(
    unit: float, power: float, bar: np.ndarray, least: float | None, block: Block, rows: slice
) -> Block:
    diagonal = _NOWHERE if least is None else int(rows.start)
    return Block(*pack_powers(block, unit, power, bar[rows].copy(), bar, least or 0, diagonal))
