"""Limiting how often the same line counts, so that boilerplate cannot distort its words' vectors.

Two lines are the same if they have the same tokens, which 64-bit hashes decide. A hash depends on
the words' spelling and not on their numbers, so the hashes of separate parts can be compared.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from cca_embed.runtime.errors import log
from cca_embed.runtime.jit import kernel
from cca_embed.runtime.memory import memory_budget
from cca_embed.runtime.spill import Shelf
from cca_embed.text.preprocess import LIMIT_REPEATS, Preprocessor, get_preprocessor
from cca_embed.text.tokens import LINE_END, Tokens

MIN_TOKENS, MAX_COPIES = 8, 5

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_BUDGET_PER_HASH = 128  # bytes, of which sorting takes 16


@dataclass(frozen=True)
class RepeatRule:
    """A line of ``min_tokens`` or more is kept only the first ``max_copies`` times.

    A cluster calls :meth:`hashes` and :meth:`drop` on each part, and :meth:`surplus` on the client.
    """

    min_tokens: int = MIN_TOKENS
    max_copies: int = MAX_COPIES

    def apply(self, tokens: Tokens, *, use_up: bool = False) -> Tokens:
        """The same documents without their surplus lines. ``use_up`` may leave ``tokens`` empty."""
        shelf = Shelf()
        stored = [shelf.put(hashes) for hashes in self.hashes(tokens)]
        surplus = self.surplus(lambda: (block.load()[0] for block in stored))
        offsets = np.cumsum([0, *(len(block.load()[0]) for block in stored)])
        places = np.concatenate([offsets[:0], *map(np.add, surplus, offsets)])
        limited = self.drop(tokens, places, use_up=use_up)
        report_repeats(tokens.n_lines - limited.n_lines, tokens.n_tokens, limited.n_tokens)
        return limited

    def hashes(self, tokens: Tokens) -> Iterator[np.ndarray]:
        """Yield the hashes of the lines that are long enough, in order, a block at a time."""
        words, state = _word_hashes(tokens.words), np.zeros(1, np.uint64)
        for ids, (ends, lengths) in zip(tokens.blocks(), tokens.line_spans(), strict=True):
            yield _hash_runs(ids, words, ends, state)[lengths >= self.min_tokens]

    def surplus(self, parts: Callable[[], Iterable[np.ndarray]]) -> list[np.ndarray]:
        """For each array of hashes, the places of those that have come too often before.

        ``parts`` gives the arrays in the order of the corpus, each time that it is called.
        """
        frequent = self._frequent(parts)
        seen, found = np.zeros(len(frequent), np.uint8), []
        for hashes in parts():
            places = frequent.searchsorted(hashes)
            suspects = np.flatnonzero(places < len(frequent))
            suspects = suspects[frequent[places[suspects]] == hashes[suspects]]
            is_surplus = np.empty(len(suspects), bool)
            _count_copies(places[suspects], seen, self.max_copies, is_surplus)
            found.append(suspects[is_surplus])
        return found

    def drop(self, tokens: Tokens, surplus: np.ndarray, *, use_up: bool = False) -> Tokens:
        """Leave out the lines at these places among those that :meth:`hashes` gave."""
        if not len(surplus):
            return tokens

        def unwanted() -> Iterator[np.ndarray]:
            n_lines = n_long = 0
            for _, lengths in tokens.line_spans():
                long = np.flatnonzero(lengths >= self.min_tokens)
                own = surplus[slice(*surplus.searchsorted([n_long, n_long + len(long)]))]
                yield n_lines + long[own - n_long]
                n_lines, n_long = n_lines + len(lengths), n_long + len(long)

        return tokens.without_lines(np.concatenate(list(unwanted())), use_up=use_up)

    def _frequent(self, parts: Callable[[], Iterable[np.ndarray]]) -> np.ndarray:
        """The sorted hashes that occur too often. Each pass sorts as many as the budget allows."""
        n_passes = sum(map(len, parts())) * _BUDGET_PER_HASH // memory_budget() + 1
        none, found = np.empty(0, np.uint64), []
        for remainder in range(n_passes):
            hashes = np.concatenate([none, *(h[h % n_passes == remainder] for h in parts())])
            hashes.sort()
            later = hashes[self.max_copies :]
            found.append(np.unique(later[later == hashes[: len(later)]]))
        return np.sort(np.concatenate(found))


def repeat_rule(
    preprocessor: Preprocessor, *, keep_repeats: bool = False, dedupe: bool = False
) -> RepeatRule | None:
    """The rule that these reading options ask for, or None if every line is kept."""
    if dedupe:
        return RepeatRule(min_tokens=1, max_copies=1)
    return RepeatRule() if LIMIT_REPEATS in preprocessor.steps and not keep_repeats else None


def report_repeats(n_lines: int, n_tokens_before: int, n_tokens_after: int) -> None:
    """Log how many lines were left out, if any were."""
    if n_lines:
        share = 1 - n_tokens_after / n_tokens_before
        log.info(f"Left out {n_lines:,} repeated lines, which held {share:.2%} of the tokens.")


def limit_repeats(tokens: Tokens) -> Tokens:
    """Apply the preprocessing's limit on repeats to tokens that were read with ``keep_repeats``."""
    rule = repeat_rule(get_preprocessor(tokens.preprocess))
    return rule.apply(tokens) if rule else tokens


def document_hashes(tokens: Tokens) -> np.ndarray:
    """A 64-bit hash of each document's tokens, which ignores where its lines end."""
    words, state = _word_hashes(tokens.words), np.zeros(1, np.uint64)
    stops, offset, first = tokens.document_starts[1:], 0, 0
    hashes = np.zeros(len(stops), np.uint64)
    for ids in tokens.blocks():
        last = int(stops.searchsorted(offset + len(ids), "right"))
        hashes[first:last] = _hash_runs(ids, words, stops[first:last] - offset, state)
        offset, first = offset + len(ids), last
    return hashes


def _word_hashes(words: list[str]) -> np.ndarray:
    """Hash each word as a run of its characters."""
    text = "".join(words).encode("utf-32-le", "surrogatepass")
    codes = np.frombuffer(text, np.int32).copy()
    characters = np.arange(1, codes.max(initial=0) + 2, dtype=np.uint64) * _GOLDEN
    stops = np.cumsum(np.fromiter(map(len, words), np.int64, len(words)))
    return _hash_runs(codes, characters, stops, np.zeros(1, np.uint64))


def _hash_runs(
    ids: np.ndarray, values: np.ndarray, stops: np.ndarray, state: np.ndarray
) -> np.ndarray:
    """Hash ``values[ids]`` up to each stop. ``state`` carries the rest over to the next call."""
    hashes = np.empty(len(stops), np.uint64)
    _fill_hashes(ids, values, stops, state, hashes)
    return hashes


@kernel(allocates=False)
def _fill_hashes(
    ids: np.ndarray, values: np.ndarray, stops: np.ndarray, state: np.ndarray, hashes: np.ndarray
) -> None:
    start, total = 0, state[0]
    for run in range(len(stops) + 1):
        stop = stops[run] if run < len(stops) else len(ids)
        for number in ids[start:stop]:
            if number != LINE_END:
                total = (total + values[np.uint32(number)]) * _GOLDEN
                total ^= total >> np.uint64(29)
        if run < len(stops):
            hashes[run], start, total = total, stop, np.uint64(0)
    state[0] = total


@kernel(allocates=False)
def _count_copies(
    lines: np.ndarray, seen: np.ndarray, max_copies: int, is_surplus: np.ndarray
) -> None:
    for at in range(len(lines)):
        is_surplus[at] = seen[lines[at]] == max_copies
        seen[lines[at]] += not is_surplus[at]
