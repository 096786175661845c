"""From a benchmark's words to a model's."""

import unicodedata
from itertools import pairwise

import numpy as np

from cca_embed.embeddings import Embeddings


def fold(word: str) -> str:
    """The form in which words are compared: composed, and in lower case."""
    return unicodedata.normalize("NFC", word).lower()


class Matcher:
    """Finds words whatever their case, and otherwise through the model's preprocessing.

    Of a cased model's variants of a word the first, which is the most frequent, stands for all.
    """

    def __init__(self, embeddings: Embeddings, *, subwords: bool = False) -> None:
        self.embeddings, self.subwords = embeddings.lenient(), subwords
        self.first_rows: dict[str, int] = {}
        for row, word in enumerate(embeddings.words):
            self.first_rows.setdefault(fold(word), row)

    def row(self, word: str) -> int | None:
        """The row of a folded word or phrase, if it has one."""
        for form in (word, "_".join(word.split()), word.replace("_", " ")):
            if form in self.first_rows:
                return self.first_rows[form]
        row = self.embeddings.index(word)
        return None if row is None else self.first_rows[fold(self.embeddings.words[row])]

    def vector(self, word: str) -> np.ndarray | None:
        """The vector of a folded word, from its subwords if those were asked for."""
        if (row := self.row(word)) is not None:
            return self.embeddings.vectors[row]
        return self.embeddings.get(word) if self.subwords else None


def why_not_by_frequency(embeddings: Embeddings, n: int) -> str | None:
    """Why the first ``n`` words cannot be taken for the most frequent, if they cannot."""
    words, counts = embeddings.words, embeddings.frequencies
    if len(words) <= n:
        return None
    if counts is not None:
        return "are not in order of frequency" if counts[n:].max() > counts[:n].min() else None
    # Rare words tie, and ties are often sorted, so only the head of the list tells.
    head = [fold(word) for word in words[: min(1000, max(20, len(words) // 10))]]
    if not 0.25 < np.mean([a < b for a, b in pairwise(head)]) < 0.75:
        return "are in alphabetical order"
    # In every language the most frequent words are shorter than the rest.
    lengths = np.array([len(word) for word in words])
    if len(words) >= 2000 and lengths.mean() - lengths[:200].mean() < 3 * lengths.std() / 200**0.5:
        return "do not seem to be in order of frequency"
    return None
