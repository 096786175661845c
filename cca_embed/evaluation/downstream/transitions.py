"""The arc-standard transition system (Nivre 2004), run on many sentences in step."""

from collections.abc import Iterator

import numpy as np

SHIFT, LEFT, RIGHT = range(3)
"""Push the next word; hang the second word of the stack from the top one; or the reverse."""

_DISTANCES = np.array([2, 3, 4, 6, 10])


class Configurations:
    """The stack, buffer and arcs of each sentence in a batch.

    Tokens are numbered from 1 through the whole batch. Number 0 is both the root and an empty
    slot. A sentence of n words is a tree after exactly 2n transitions, whichever legal ones are
    taken. Methods take ``active``, the unfinished sentences, and answer with a row for each.
    """

    def __init__(self, lengths: np.ndarray, n_relations: int, single_root: bool = True) -> None:
        self._lengths, self._single_root = lengths, single_root
        self._stop = np.cumsum(lengths) + 1
        self._next = self._stop - lengths
        self._top = np.zeros(len(lengths), int)
        size = self._stop[-1]
        self._offsets = np.pad(np.repeat(self._next - 1, lengths), (1, 0))
        self._under = np.zeros(size, int)  # Each stack is a linked list through this array.
        self._heads = np.zeros(size, int)
        self._relations = np.zeros(size, int)
        self._n_children = np.zeros(size, int)
        self._outermost = np.zeros((size, 2), int)  # These are the leftmost and rightmost child.
        self._child_relations = np.zeros((size, 2, n_relations), bool)

    def steps(self) -> Iterator[np.ndarray]:
        """Yield ``active`` before each transition. The caller must then :meth:`apply` one."""
        for step in range(2 * self._lengths.max()):
            yield np.flatnonzero(2 * self._lengths > step)

    def legal(self, active: np.ndarray) -> np.ndarray:
        """Whether ``SHIFT``, ``LEFT`` and ``RIGHT`` may be taken."""
        top = self._top[active]
        waiting, pair = self._next[active] < self._stop[active], self._under[top] > 0
        to_root = (top > 0) & ~(waiting & self._single_root)
        return np.column_stack([waiting, pair, pair | to_root])

    def apply(self, active: np.ndarray, moves: np.ndarray, relations: np.ndarray) -> None:
        """Take one legal move in each sentence. A shift ignores its relation."""
        shifted = active[moves == SHIFT]
        self._under[self._next[shifted]] = self._top[shifted]
        self._top[shifted] = self._next[shifted]
        self._next[shifted] += 1

        arcs = moves != SHIFT
        reduced, side, relations = active[arcs], moves[arcs] - LEFT, relations[arcs]
        top = self._top[reduced]
        second = self._under[top]
        head, child = np.where(side, (second, top), (top, second))
        self._under[head] = self._under[second]
        self._top[reduced] = head
        self._heads[child], self._relations[child] = head, relations
        self._n_children[head] += 1
        self._outermost[head, side] = child
        self._child_relations[head, side, relations] = True
        self._outermost[0] = self._child_relations[0] = 0  # All sentences share number 0.

    def describe(self, active: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What a classifier may see: ten tokens, and binary marks.

        The tokens are the top three of the stack, the next three of the buffer, and the outermost
        children of the top two. The marks are the empty slots, the distance between the top two,
        and the relations that those two have been given on each side.
        """
        top = self._top[active]
        second = self._under[top]
        ahead = self._next[active, None] + np.arange(3)
        ahead[ahead >= self._stop[active, None]] = 0
        children = self._outermost[top], self._outermost[second]
        tokens = np.column_stack([top, second, self._under[second], ahead, *children])
        far = ((top - second) * (second > 0))[:, None] >= _DISTANCES
        held = (self._child_relations[word].reshape(len(active), -1) for word in (top, second))
        return tokens, np.column_stack([tokens == 0, far, *held])

    def oracle(
        self, heads: np.ndarray, relations: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Build given projective trees, yielding (active, moves, relations) before each step.

        ``heads`` and ``relations`` have an entry for each token, as :meth:`arcs` returns them.
        """
        heads, relations = np.pad(heads, (1, 0)), np.pad(relations, (1, 0))
        heads = np.where(heads > 0, heads + self._offsets, 0)
        n_children = np.bincount(heads, minlength=len(heads))
        for active in self.steps():
            top = self._top[active]
            second = self._under[top]
            legal = self.legal(active)
            left = legal[:, LEFT] & (heads[second] == top)
            complete = self._n_children[top] == n_children[top]
            right = legal[:, RIGHT] & (heads[top] == second) & complete
            moves = np.select([left, right], [LEFT, RIGHT], SHIFT)
            labels = relations[np.where(left, second, top)]
            yield active, moves, labels
            self.apply(active, moves, labels)

    def arcs(self) -> tuple[np.ndarray, np.ndarray]:
        """Each token's head, counted within its sentence, and relation."""
        return np.where(self._heads > 0, self._heads - self._offsets, 0)[1:], self._relations[1:]
