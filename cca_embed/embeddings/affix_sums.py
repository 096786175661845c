"""The sums over the beginnings, or the endings, of many words at once."""

import numpy as np

from cca_embed.runtime.jit import kernel


def affix_sums(
    letters: np.ndarray,
    shortest: int,
    units: np.ndarray,
    weights: np.ndarray,
    prior: float,
    scales: np.ndarray,
) -> np.ndarray:
    """For text i, the sum over its starts of the mean unit of the other texts that share each.

    Row i of ``letters`` holds the code points of its longest start, and then zeros. The sum is
    multiplied by ``scales[i]``. Texts past the end of ``units`` add nothing to any mean. Sorting
    brings the texts that share a start together.
    """
    longest, out = letters.shape[1], np.empty((len(letters), units.shape[1]), units.dtype)
    order = np.argsort(letters.view(f"U{longest}").ravel(), kind="stable")
    letters = letters[order]
    same = np.logical_and.accumulate((letters[1:] == letters[:-1]) & (letters[1:] > 0), axis=1)
    shared = np.concatenate([[0], same.sum(axis=1), [0]])
    totals, masses = np.empty((longest + 1, units.shape[1]), out.dtype), np.empty(longest + 1)
    means = units, weights, float(prior), totals, masses
    _add_means(order, shared, shortest, *means, scales, out)
    return out


@kernel(allocates=False)
def _add_means(
    order: np.ndarray,
    shared: np.ndarray,
    shortest: int,
    units: np.ndarray,
    weights: np.ndarray,
    prior: float,
    totals: np.ndarray,
    masses: np.ndarray,
    scales: np.ndarray,
    out: np.ndarray,
) -> None:
    """``shared[i]`` is the length of the start that ``order[i]`` shares with ``order[i - 1]``."""
    for i in range(len(order)):
        word, own_share = order[i], 0.0
        _clear(out[word])
        weight = weights[word] if word < len(units) else 0.0
        for size in range(shortest, max(shared[i], shared[i + 1]) + 1):
            if shared[i] < size:  # This word is the first with this start, so add up all of them.
                masses[size], j = 0, i
                _clear(totals[size])
                while j == i or shared[j] >= size:
                    if order[j] < len(units):
                        masses[size] += weights[order[j]]
                        _add_row(totals[size], weights[order[j]], units[order[j]])
                    j += 1
            share = scales[word] / (masses[size] - weight + prior)
            _add_row(out[word], share, totals[size])
            own_share += share * weight
        if own_share:
            _add_row(out[word], -own_share, units[word])


@kernel(allocates=False)
def _clear(row: np.ndarray) -> None:
    for column in range(np.uint64(len(row))):
        row[column] = 0


@kernel(allocates=False)
def _add_row(out: np.ndarray, factor: float, row: np.ndarray) -> None:
    for column in range(np.uint64(len(row))):
        out[column] += np.float32(factor) * row[column]
