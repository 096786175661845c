"""What a fit will hold at its peak, and whether the memory budget allows it."""

from typing import NamedTuple

from cca_embed.counts.context import Context
from cca_embed.counts.vocabulary import check_room
from cca_embed.linalg.dense import BLOCK_ROWS
from cca_embed.models.inputs import Data
from cca_embed.runtime.memory import check_budget
from cca_embed.runtime.threads import thread_count

_BYTES_PER_WORD = 300  # a word's scalings, its sums and its entry in the result
_COUNTING_BYTES_PER_WORD = 60  # its place in the index of the text, and then in a file
_BYTES_PER_THREAD = 30 * 10**6  # the sparse blocks that one more thread works on
_SQUARES = 6  # an eigendecomposition holds this many square float64 matrices at once
_PANEL_COLUMNS = 192  # a sparse product holds three panels of 64 columns


class Peak(NamedTuple):
    """The memory that a fit cannot spill to disk.

    It holds ``columns`` float32 numbers for each word of the vocabulary, and each of its threads
    may hold ``other_bytes`` besides.
    """

    columns: int
    other_bytes: int = 0


def svd_peak(k: int, oversampling: int, size: int) -> Peak:
    """The peak of a randomized SVD of rank ``k`` on ``size`` words, or of the step after it."""
    sketch = k + oversampling + 1
    columns = max(3 * sketch, 2 * sketch + _PANEL_COLUMNS, 3 * k + _PANEL_COLUMNS)
    return Peak(columns, square_bytes(k + oversampling, size))


def square_bytes(width: int, rows: int) -> int:
    """The memory needed to orthonormalise or factorise a dense block of this shape."""
    width = min(width, rows)
    return 8 * width * (_SQUARES * width + min(rows, BLOCK_ROWS))


def threads_that_fit(corpus: Data, size: int, k: int, peak: Peak) -> int:
    """Refuse a budget that one thread would exceed, and return the threads that it has room for."""
    spare = check_budget(
        _word_bytes(corpus.words) + size * (4 * peak.columns + _BYTES_PER_WORD) + peak.other_bytes,
        f"{size:,} words in {k:,} dimensions",
        "lower `n_components` or `max_vocab`, or use less text",
    )
    return min(thread_count(), 1 + int(spare // (_BYTES_PER_THREAD + peak.other_bytes)))


def check_counting(corpus: Data, context: Context) -> None:
    """Refuse a budget too small to count every word, however rare."""
    size, per_word = len(corpus.words), _COUNTING_BYTES_PER_WORD + 24 * len(context.channels)
    check_room(size, _word_bytes(corpus.words) + size * per_word, "count the text in parts")


def _word_bytes(words: list[str]) -> int:
    """The memory of a corpus's words and their frequencies, the rare ones included."""
    return sum(map(str.__sizeof__, words)) + 24 * len(words)
