"""A sparse matrix whose blocks live on the workers of a Dask cluster."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from operator import getitem
from typing import TYPE_CHECKING, Any

import numpy as np

from cca_embed.cluster.tasks import submit, with_scattered, writable
from cca_embed.linalg.blocks import Block, Result, RowBlocks
from cca_embed.linalg.spmm import drain_panel
from cca_embed.runtime.threads import parallel_for, parallel_map, slices

if TYPE_CHECKING:
    from distributed import Future

FETCHED_BLOCKS = 16


class RemoteBlocks(RowBlocks):
    """Each handle is ``(future, i)``: entry i of a shard, the list of blocks that one worker holds.

    Blocks are dealt to the shards in turn, so that the workers share the first rows too. Every
    future has a recipe that leads back to the input, so Dask can rebuild one that is lost.
    """

    @classmethod
    def from_shards(
        cls, bounds: np.ndarray, columns: int, shards: Sequence["Future"]
    ) -> "RemoteBlocks":
        """The matrix in which shard s of n holds blocks s, s + n, s + 2n and so on."""
        n = len(shards)
        return cls(bounds, columns, ((shards[b % n], b // n) for b in range(len(bounds) - 1)))

    def _submit(self, function: Callable[..., object], *arguments: object) -> list["Future"]:
        """For each shard, the future list of ``function(block, rows, *arguments)``."""
        rows: dict[Future, list[slice]] = defaultdict(list)
        for (shard, _), own in zip(self.handles, self.rows, strict=True):
            rows[shard].append(own)
        client = self.handles[0][0].client
        holders = client.who_has(list(rows))  # a shard stays where it is, however large an argument
        return [
            submit(
                client, _apply, function, s, own, *arguments, on=min(holders[s.key], default=None)
            )
            for s, own in rows.items()
        ]

    def _gather(self, function: Callable[..., object], *arguments: object) -> list[Any]:
        """``function(block, rows, *arguments)`` for each block, in order."""
        futures = self._submit(function, *arguments)
        shards, n = futures[0].client.gather(futures), len(futures)
        return [shards[b % n][b // n] for b in range(len(self.handles))]

    def collect(self, function: Callable[[Block, slice], Result]) -> Iterator[Result]:
        return iter(self._gather(function))

    def blocks(self) -> Iterator[Block]:
        """The blocks, fetched a few at a time so that the client never holds them all."""
        shards = list(dict.fromkeys(shard for shard, _ in self.handles))
        client, n = shards[0].client, len(shards)
        for few in slices(math.ceil(len(self.handles) / n), max(1, FETCHED_BLOCKS // n)):
            found = client.gather([submit(client, getitem, shard, few) for shard in shards])
            for band in range(few.start * n, min(few.stop * n, len(self.handles))):
                yield as_block(found[band % n][band // n - few.start])

    def map(self, function: Callable[[Block, slice], Block]) -> "RemoteBlocks":
        return self.from_shards(self.bounds, self.shape[1], self._submit(function))

    view = map

    def multiply(
        self,
        panel: np.ndarray,
        scale: np.ndarray,
        out: np.ndarray,
        first: int = 0,
        add: bool = False,
    ) -> None:
        head = self._head(len(out), self.shape[1])
        products = with_scattered(
            self.handles[0][0].client,
            panel,
            lambda sent: head._gather(_product, sent, self.shape[1]),
        )

        def drain(item: tuple[slice, np.ndarray]) -> None:
            rows, product = item
            drain_panel(writable(product), out[rows], first, scale[rows], add)

        parallel_for(drain, zip(head.rows, products, strict=True))


def as_block(arrays: Sequence[np.ndarray]) -> Block:
    """The block of arrays that may have crossed the network."""
    return Block(*map(writable, arrays))


# The rest runs on the workers.


def _apply(function: Callable[..., object], shard: list, rows: list[slice], *shared: Any) -> list:
    shared = tuple(writable(one) if isinstance(one, np.ndarray) else one for one in shared)
    pairs = zip(shard, rows, strict=False)  # a product with a corner uses only the first blocks
    return list(parallel_map(lambda pair: function(as_block(pair[0]), pair[1], *shared), pairs))


def _product(block: Block, rows: slice, panel: np.ndarray, columns: int) -> np.ndarray:
    return block.product(rows, panel, columns)
