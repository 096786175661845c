"""From the words that a user asks about to those of a corpus, with the reason for each gap."""

import warnings
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cca_embed.analysis.bootstrap.refits import Bootstrap
from cca_embed.analysis.word_lists import listed
from cca_embed.embeddings.lookup import Lookup, quoted
from cca_embed.runtime.errors import InputWarning
from cca_embed.text import Tokens

RARE_COUNT, RARE_DOCUMENTS = 20, 5


class Entry(NamedTuple):
    """A query as the corpus spells it, or as it was typed if it does not occur."""

    word: str
    row: int | None
    occurrences: int
    has_vector: bool


class Vocabulary:
    """The words of a corpus, of which the first ``size`` get a vector."""

    def __init__(self, tokens: Tokens, size: int) -> None:
        self._tokens, self._size = tokens, size
        self._lookup = Lookup(tokens.words, tokens.preprocess, tokens.phrases)

    def entries(self, typed: Iterable[str], exact: bool = False) -> list[Entry]:
        """One for each distinct word, after preprocessing and phrases unless it is ``exact``."""
        find = self._lookup.rows.get if exact else self._lookup.find
        words, counts = self._tokens.words, self._tokens.frequencies
        found = (
            Entry(query, None, 0, False)
            if (row := find(query)) is None
            else Entry(words[row], row, int(counts[row]), row < self._size)
            for query in typed
        )
        return list(dict.fromkeys(found))

    def why_not(self, entry: Entry) -> str:
        """Why a word has no vector, and what to do."""
        if entry.row is None:
            return str(self._lookup.unknown(entry.word))
        times = "once" if entry.occurrences == 1 else f"{entry.occurrences:,} times"
        return (
            f"{quoted(entry.word)} occurs only {times}, too seldom for a vector under "
            "`min_count` and `max_vocab`. Loosen those, or add text."
        )


def warn_of_thin(entries: Sequence[Entry], bootstrap: Bootstrap, place: str = "") -> list[str]:
    """Name and return the words whose vectors rest on little text."""
    entries = [entry for entry in entries if entry.has_vector]
    documents = bootstrap.clusters_with([e.row for e in entries if e.row is not None])
    thin = [
        entry.word
        for entry, n in zip(entries, documents, strict=True)
        if entry.occurrences < RARE_COUNT or n < RARE_DOCUMENTS
    ]
    if thin:
        warnings.warn(
            f"Rare{place}, with under {RARE_COUNT} occurrences or in under {RARE_DOCUMENTS} "
            f"{bootstrap.units}: {listed(thin)}. Resampling cannot show how other documents would "
            "use them.",
            InputWarning,
            stacklevel=4,
        )
    return thin
