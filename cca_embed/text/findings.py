"""What reading a corpus turned up, and what the user is told about it."""

import warnings
from collections.abc import Sequence
from functools import reduce
from operator import add
from typing import NamedTuple

from cca_embed.reading.selection import Selection
from cca_embed.runtime.errors import InputWarning

WORDS_PER_LINE, FEWEST_LINES = 1.5, 50


class Findings(NamedTuple):
    """The figures of a corpus or of one part of it. Those of several parts add up."""

    selection: Selection
    n_missing: int
    n_tokens: int
    n_lines: int
    n_documents: int


def report(parts: Sequence[Findings], name: str) -> None:
    """Raise, warn and log for a whole corpus, given the findings of its parts."""
    found = Findings(*(reduce(add, column) for column in zip(*parts, strict=True)))
    found.selection.report()
    if found.n_missing:
        which = "1 document" if found.n_missing == 1 else f"{found.n_missing:,} documents"
        message = f"Skipped {which} whose text is missing (None, NaN or NA)."
        warnings.warn(message, InputWarning, stacklevel=3)
    if found.n_lines >= FEWEST_LINES and found.n_tokens < WORDS_PER_LINE * found.n_lines:
        fix = 'Join the lines with `unit="paragraph"` or `unit="document"`'
        if found.n_lines <= found.n_documents:
            fix = "Give whole texts as the documents, not single words"
        warnings.warn(
            f"There are only {found.n_tokens / found.n_lines:.2f} words per line in {name}, and "
            f"windows stop at the end of each, so most words have no context. {fix}.",
            InputWarning,
            stacklevel=3,
        )
