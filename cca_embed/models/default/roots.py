"""The square roots of counts, packed as the counts are made so that they are never held whole."""

from dataclasses import replace
from functools import partial

import numpy as np

from cca_embed.counts.context import Channel, Context
from cca_embed.counts.counting import Converter, count_tokens
from cca_embed.counts.counts import Counts
from cca_embed.counts.vocabulary import vocabulary_size
from cca_embed.linalg.blocks import Block
from cca_embed.linalg.packed import column_mask, pack_roots
from cca_embed.models.inputs import Data, count_words
from cca_embed.text.tokens import Tokens


def count_roots(
    corpus: Data,
    context: Context,
    min_count: int,
    max_vocab: int | None,
    least_excess: float | None,
    use_up: bool = False,
) -> Counts:
    """Count, and keep √n(w, c) in place of each count n(w, c).

    A bag keeps only the pairs for which √n(w, c) - √e(w, c) passes ``least_excess``, if that is
    given. e(w, c) is the count that chance would give. Tokens that it may ``use_up`` are emptied.
    """
    size = vocabulary_size(corpus.frequencies, min_count, max_vocab)
    keep = partial(_converter, corpus.frequencies[:size], least_excess)
    if isinstance(corpus, Tokens):
        return count_tokens(corpus, context, min_count, max_vocab, keep, use_up)
    counts = count_words(corpus, context, min_count, max_vocab)
    pairs = zip(context.channels, counts.matrices, strict=True)
    return replace(counts, matrices=[m.map(keep(c, int(m.row_sums().sum()))) for c, m in pairs])


def _converter(
    frequencies: np.ndarray, least_excess: float | None, channel: Channel, total: int
) -> Converter:
    # e(w, c) = total f(w) f(c) / (Σ f)², so its root is the outer product of `chance` with itself.
    chance = np.sqrt(frequencies * (np.sqrt(total / channel.scale) / frequencies.sum()))
    if channel.kind == "position" or least_excess is None:
        chance, least_excess = np.zeros_like(chance), 0
    return partial(_pack, 1 / channel.scale, chance.astype(np.float32), least_excess)


def _pack(unit: float, chance: np.ndarray, least: float, block: Block, rows: slice) -> Block:
    indptr, entries = np.zeros_like(block.indptr), np.empty(len(block.indices), np.uint32)
    scalings = np.float32(unit), chance[rows].copy(), chance, np.float32(least)
    pack_roots(*block, *scalings, column_mask(len(chance)), indptr, entries)
    entries.resize(indptr[-1], refcheck=False)
    return Block(indptr, entries, block.row_sums())
