"""Which words get a vector. Words are always sorted, so a vocabulary is a prefix of them."""

from collections.abc import Iterable, Sequence

import numpy as np

from cca_embed.runtime.checks import check_integer
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.memory import INTERPRETER, check_budget


def check_limits(min_count: int, max_vocab: int | None) -> None:
    """Refuse limits that no text could meet."""
    check_integer("min_count", min_count, 1)
    if max_vocab is not None:
        check_integer("max_vocab", max_vocab, 1)


def vocabulary_size(
    frequencies: np.ndarray, min_count: int = 1, max_vocab: int | None = None
) -> int:
    """How many of the words, whose ``frequencies`` fall, pass both limits."""
    check_limits(min_count, max_vocab)
    size = int(np.count_nonzero(frequencies >= min_count))
    if not size:
        raise InputError(
            f"No word occurs {min_count:,} times: the commonest of {len(frequencies):,} words in "
            f"{frequencies.sum():,} tokens has a count of {frequencies.max(initial=0):,}. "
            "Lower `min_count` or add text."
        )
    return min(size, max_vocab or size)


def check_room(n_words: int, needed: int, remedy: str) -> None:
    """Refuse a budget without the bytes ``needed`` to keep every word, however rare.

    Counts themselves can spill, so with few words any budget will do.
    """
    if needed > INTERPRETER // 10:
        check_budget(needed, f"The counts of {n_words:,} different words", remedy)


def unite(parts: Iterable[tuple[Sequence[str], np.ndarray]]) -> tuple[list[str], np.ndarray]:
    """Sum (words, frequencies) pairs, and sort by falling frequency and then by code point."""
    totals: dict[str, int] = {}
    for words, frequencies in parts:
        for word, frequency in zip(words, frequencies.tolist(), strict=True):
            totals[word] = totals.get(word, 0) + frequency
    alphabetical = sorted(totals)
    sums = np.fromiter(map(totals.__getitem__, alphabetical), np.int64, len(totals))
    order = np.argsort(-sums, kind="stable")
    return [alphabetical[i] for i in order.tolist()], sums[order]
