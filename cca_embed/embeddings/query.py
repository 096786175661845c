"""From the words of one query to their vectors, with an account of those that were made up."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from cca_embed.embeddings.lookup import Lookup, UnknownWordError, UnseenWordWarning
from cca_embed.embeddings.subwords import Subwords
from cca_embed.runtime.errors import InputError

Unseen = Literal["warn", "allow", "refuse"]
"""What becomes of a word that only its spelling can give a vector."""


@dataclass
class Query:
    """One call's access to a model. Its ``with`` block ends in one warning for all unseen words."""

    lookup: Lookup
    matrix: np.ndarray
    subwords: Subwords | None
    unseen: Unseen
    zero_rows: bool = False  # Whether a stored row of zeros counts as a vector.
    made_up: list[str] = field(default_factory=list)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if self.made_up and self.unseen == "warn" and error is None:
            warnings.warn(UnseenWordWarning.about(self.made_up), stacklevel=3)

    def vector(self, word: str) -> np.ndarray | None:
        """The vector of a word as typed, if it has one."""
        forms = self.lookup.forms(word)
        if len(forms) != 1:
            return None
        row = self.lookup.rows.get(forms[0])
        if row is not None and (self.zero_rows or self.matrix[row].any()):
            return self.matrix[row].copy()
        if self.subwords is None or self.unseen == "refuse":
            return None
        if (vector := self.subwords.vector(forms[0])) is not None:
            self.made_up.append(word)
        return vector

    def vectors(self, terms: Iterable[str | ArrayLike]) -> np.ndarray:
        """A row for each word as typed, or ready vector. A word that has none is an error."""
        found = []
        for term in terms:
            if not isinstance(term, str):
                found.append(self._checked(np.asarray(term)))
            elif (vector := self.vector(term)) is not None:
                found.append(vector)
            else:
                raise self._unknown(term)
        return np.array(found, self.matrix.dtype).reshape(-1, self.matrix.shape[1])

    def _unknown(self, word: str) -> UnknownWordError:
        forms = self.lookup.forms(word)
        if self.subwords and len(forms) == 1 and self.subwords.vector(forms[0]) is not None:
            return self.lookup.unknown(word, " `from_spelling=True` builds a vector for it.")
        return self.lookup.unknown(word)

    def _checked(self, vector: np.ndarray) -> np.ndarray:
        dim = self.matrix.shape[1]
        if (
            vector.shape != (dim,)
            or vector.dtype.kind not in "fiu"
            or not np.isfinite(vector).all()
        ):
            raise InputError(f"Give a word, or a vector of {dim} finite numbers.")
        return vector

    def table(self, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """The vectors of preprocessed words, and which of them have one. The others get zeros."""
        rows = np.array([self.lookup.rows.get(word, -1) for word in words], int)
        table = self.matrix[rows]
        found = (rows >= 0) & table.any(axis=1)
        absent = np.flatnonzero(~found)
        table[absent] = 0
        if self.subwords is not None and self.unseen != "refuse":
            table[absent] = spelled = self.subwords.vectors([words[i] for i in absent])
            found[absent] = spelled.any(axis=1)
            self.made_up += (words[i] for i in absent[found[absent]])
        return table, found
