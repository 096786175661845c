"""Context-specific vectors (Dhillon et al. 2015): a word's own, beside its projected context."""

import re
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import NamedTuple

import numpy as np

from cca_embed.embeddings.query import Query
from cca_embed.runtime.errors import InputError

# What ends a window, by the unit that the model was trained with.
_BOUNDARIES = {
    "auto": r"[\r\n]+",
    "line": r"[\r\n]+",
    "paragraph": r"(?:\r\n|\r(?!\n)|\n)\s*[\r\n]",
    "document": "(?!)",
}


class TokenVectors(NamedTuple):
    """The n words of a sentence as the model reads it, and an array with a row for each."""

    words: list[str]
    vectors: np.ndarray


class ContextProjections(NamedTuple):
    """Φc in c channels, over v words and a window of h.

    Attributes
    ----------
    matrices : array of shape (c, v, k)
    windows : array of shape (c, 2h + 1)
        The weight that each channel gives the word at each offset from -h to h.
    parts : int array of shape (c,)
        The block of k columns that each channel adds to, counted from 0 after the word's own.
    """

    matrices: np.ndarray
    windows: np.ndarray
    parts: np.ndarray

    def to_extras(self) -> dict[str, np.ndarray]:
        """The arrays, named for ``Embeddings.extras``."""
        return {f"context_{name}": array for name, array in self._asdict().items()}

    @classmethod
    def from_extras(
        cls, extras: Mapping[str, np.ndarray], shape: tuple[int, ...]
    ) -> "ContextProjections | None":
        """Those of a model whose word vectors have this shape, if it has any."""
        if any(f"context_{name}" not in extras for name in cls._fields):
            return None
        matrices, windows, parts = (extras[f"context_{name}"] for name in cls._fields)
        if not (
            matrices.shape[1:] == shape
            and windows.shape[:-1] == parts.shape == matrices.shape[:1]
            and windows.shape[1] % 2 == 1
            and parts.dtype.kind == "i"
            and 0 <= parts.min(initial=0) <= parts.max(initial=0) < len(parts)
        ):
            raise InputError("This model's context projections do not fit it. Train it again.")
        return cls(matrices, windows, parts)

    def project(self, rows: np.ndarray) -> np.ndarray:
        """The contexts of a line of n vocabulary rows, as (n, parts, k). A row of -1 is a gap."""
        n, reach, k = len(rows), self.windows.shape[1] // 2, self.matrices.shape[2]
        contexts = np.zeros((n, self.parts.max() + 1, k), np.float32)
        padded = np.zeros((n + 2 * reach, k), np.float32)
        known = np.flatnonzero(rows >= 0)
        for matrix, window, part in zip(*self, strict=True):
            padded[reach + known] = matrix[rows[known]]
            for start in np.flatnonzero(window):
                contexts[:, part] += window[start] * padded[start : start + n]
        return contexts


def embed_tokens(
    sentence: str | Iterable[str],
    query: Query,
    projections: ContextProjections,
    unit: str,
) -> TokenVectors:
    """The tokens of a sentence, and their word and context vectors as (n, 1 + parts, k)."""
    lookup = query.lookup

    def embed(lines: list[list[str]]) -> np.ndarray:
        rows = [np.array([lookup.rows.get(word, -1) for word in line], int) for line in lines]
        contexts = np.concatenate([projections.project(line) for line in rows])
        own, _ = query.table(list(chain(*lines)))
        return np.concatenate([own[:, None], contexts], axis=1)

    if isinstance(sentence, str):
        lines = [lookup.split(line) for line in re.split(_BOUNDARIES[unit], sentence)]
        return TokenVectors(list(chain(*lines)), embed(lines))
    tokens = list(sentence) if isinstance(sentence, Iterable) else [sentence]
    if not all(isinstance(token, str) for token in tokens):
        raise InputError("embed_tokens takes one sentence: a string, or a list of its words.")
    pieces = [lookup.forms(token) for token in tokens]
    words = list(chain(*pieces))
    joined = lookup.join(words)
    # A word is within the phrase or word that ends next, counting the letter that joins them.
    ends, word_ends = (np.cumsum([len(word) + 1 for word in line]) for line in (joined, words))
    found = embed([joined])[np.searchsorted(ends, word_ends)]
    sizes = np.array([len(piece) for piece in pieces], int)
    owner = np.repeat(np.arange(len(tokens)), sizes)
    parts = np.zeros((len(tokens), *found.shape[1:]), found.dtype)
    np.add.at(parts, owner, found / sizes[owner, None, None].astype(found.dtype))
    return TokenVectors(tokens, parts)
