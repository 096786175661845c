"""Counts stored as packed square roots, in half the memory."""

from dataclasses import replace
from functools import partial

from cca_embed.counts.context import Channel, Context
from cca_embed.counts.counting import count_tokens
from cca_embed.counts.counts import Counts
from cca_embed.linalg.blocks import Block
from cca_embed.linalg.operators import WideOperator
from cca_embed.models.inputs import Data, count_words
from cca_embed.models.weighting import Scalings, side_by_side
from cca_embed.text.tokens import Tokens


def count_roots(
    corpus: Data,
    context: Context,
    min_count: int = 1,
    max_vocab: int | None = None,
    use_up: bool = False,
) -> Counts:
    """:func:`count_words`, with packed square roots in place of the counts: half the memory.

    Tokens that it may ``use_up`` are left empty.
    """
    if isinstance(corpus, Tokens):
        return count_tokens(corpus, context, min_count, max_vocab, _roots, use_up)
    counts = count_words(corpus, context, min_count, max_vocab)
    size = len(counts.words)
    roots = [counts.matrix(c).map(partial(_map_roots, c, size)) for c in context.channels]
    return replace(counts, matrices=roots)


def _roots(block: Block, channel: Channel, columns: int) -> Block:
    return block.roots(1 / channel.scale, columns)


def _map_roots(channel: Channel, columns: int, block: Block, rows: slice) -> Block:
    return _roots(block, channel, columns)


def scaled_roots(roots: Counts, scalings: Scalings) -> WideOperator:
    """:func:`scaled_counts` with the power 1/2, for the result of ``count_roots``."""
    return side_by_side(roots, {c: roots.matrix(c) for c in roots.context.channels}, scalings)
