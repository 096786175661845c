"""Vectors for unseen words, from the known words that are spelled like them."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from cca_embed.embeddings.space_map import SpaceMap
from cca_embed.runtime.threads import parallel_map

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_LETTERS = 100
START = ord("<")
_LAST_LETTER = chr(0x10FFFF)
TOGETHER_FROM = 200  # fewer words take less time one by one than a pass over the vocabulary
_COMMON = 32  # an n-gram's mean is remembered if this many words hold it


class Subwords:
    """The subword part of a model, by character n-grams. Stored models of versions 1 and 2 use it.

    It stores no n-gram's vector, only what they are made from.
    An n-gram of ``<word>`` stands for the mean of ``units`` over the words that hold it, with
    weights log(1 + frequency) and ``prior`` added to the denominator. A word's subword vector is
    the sum over its distinct n-grams, divided by the square root of their number. Those that start
    with ``<`` count ``stem_weight`` times.
    ``maps`` are the moves that the model has made since, which the sum then goes through.
    """

    def __init__(
        self,
        words: list[str],
        frequencies: np.ndarray,
        units: np.ndarray,
        *,
        shortest: int = 3,
        longest: int = 6,
        prior: float = 5.0,
        stem_weight: float = 1.0,
        maps: Sequence[SpaceMap] = (),
    ) -> None:
        self.words, self.frequencies, self.units = words, np.asarray(frequencies), units
        self.weights, self.maps = np.log1p(frequencies), tuple(maps)
        self.shortest, self.longest, self.prior = shortest, longest, prior
        self.stem_weight = stem_weight
        self._common: dict[str, np.ndarray] = {}

    @property
    def settings(self) -> dict[str, Any]:
        """The numbers that rebuild this object, by keyword."""
        stem = {} if self.stem_weight == 1 else {"stem_weight": self.stem_weight}
        return {"shortest": self.shortest, "longest": self.longest, "prior": self.prior, **stem}

    @property
    def dim(self) -> int:
        """The number of components in the vectors that it makes."""
        return (self.maps[-1].matrix if self.maps else self.units).shape[1]

    def moved(self, move: SpaceMap) -> "Subwords":
        """The subwords whose vectors are these in another space."""
        if move.is_linear and not self.maps:
            return self._like(self.words, self.frequencies, move.linear_part(self.units), ())
        return self._like(self.words, self.frequencies, self.units, (*self.maps, move))

    def take(self, rows: np.ndarray) -> "Subwords":
        """The subwords of part of the vocabulary."""
        words = [self.words[row] for row in rows]
        return self._like(words, self.frequencies[rows], self.units[rows], self.maps)

    def _like(
        self, words: list[str], frequencies: np.ndarray, units: np.ndarray, maps: Sequence[SpaceMap]
    ) -> Self:
        return type(self)(words, frequencies, units, maps=maps, **self.settings)

    @cached_property
    def letters(self) -> tuple[np.ndarray, np.ndarray]:
        """The code points of every marked word in a row, and where each word starts."""
        return _letters(self.words)

    @cached_property
    def _places(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Every pair of adjacent letters in sorted order, with its place and each place's word."""
        codes, starts = self.letters
        pairs = _pairs(codes)
        order = np.argsort(pairs)
        return pairs[order], order, np.repeat(np.arange(len(self.words)), np.diff(starts))

    def vector(self, word: str) -> np.ndarray | None:
        """The vector of a word outside the vocabulary, or ``None`` if no n-gram of it is known."""
        (codes, starts), (pairs, order, owner) = self.letters, self._places
        text = _mark(word)
        query = _code_points(text)
        seen: set[str] = set()
        total = np.zeros(self.units.shape[1])
        for start, pair in enumerate(_pairs(query)):
            places = order[np.searchsorted(pairs, pair) : np.searchsorted(pairs, pair, "right")]
            for size in range(2, min(self.longest, len(text) - start) + 1):
                places = places[places + size <= starts[owner[places] + 1]]
                places = places[codes[places + size - 1] == query[start + size - 1]]
                if size < self.shortest or (gram := text[start : start + size]) in seen:
                    continue
                seen.add(gram)
                if len(places):
                    weight = self.stem_weight if query[start] == START else 1
                    total += weight * self._mean(gram, owner[places])
        return self._finish(total / np.sqrt(len(seen))) if total.any() else None

    def vectors(self, words: Sequence[str]) -> np.ndarray:
        """The :meth:`vector` of many words, with zeros in place of ``None``."""
        if len(words) >= TOGETHER_FROM:
            return self._finish(self._sums(words))
        found = np.zeros((len(words), self.dim), self.units.dtype)
        for row, word in enumerate(words):
            if (vector := self.vector(word)) is not None:
                found[row] = vector
        return found

    def _sums(self, words: Sequence[str]) -> np.ndarray:
        """The sums of :meth:`vector`, by two sparse products for each size of n-gram."""
        n, (codes, starts) = len(words), _letters(words)
        codes = np.concatenate([codes, self.letters[0]])
        starts = np.concatenate([starts, starts[-1] + self.letters[1][1:]])

        def add_up(table: tuple["csr_array", np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
            holds, stems = table
            asked, known = holds[:n], holds[n:]
            mass = self.weights @ known
            shared = np.flatnonzero(mass * np.bincount(asked.indices, minlength=len(mass)))
            holders = known[:, shared].T.tocsr().astype(self.units.dtype)
            holders.data *= self.weights[holders.indices]
            shares = np.where(stems[shared], self.stem_weight, 1) / (mass[shared] + self.prior)
            holders.data *= np.repeat(shares, np.diff(holders.indptr))
            return asked[:, shared] @ (holders @ self.units), np.diff(asked.indptr)

        totals, n_grams = np.zeros((n, self.units.shape[1]), self.units.dtype), np.zeros(n)
        tables = _gram_tables(codes, starts, self.shortest, self.longest)
        for sums, counts in parallel_map(add_up, tables):
            totals += sums
            n_grams += counts
        totals /= np.sqrt(np.maximum(n_grams, 1)).astype(totals.dtype)[:, None]
        return totals

    def _finish(self, sums: np.ndarray) -> np.ndarray:
        start = sums.astype(self.units.dtype, copy=False)
        return reduce(lambda vectors, move: move.apply(vectors), self.maps, start)

    def _mean(self, gram: str, occurrences: np.ndarray) -> np.ndarray:
        """An n-gram's vector. Those of common n-grams, which are few and slow, are remembered."""
        if (mean := self._common.get(gram)) is None:
            holders = np.unique(occurrences)
            weights = self.weights[holders]
            mean = weights @ self.units[holders] / (weights.sum() + self.prior)
            if len(holders) >= _COMMON:
                self._common[gram] = mean
        return mean


class Affixes(Subwords):
    """The subword part of the default model, by the beginnings and endings of ``<word>``.

    An affix stands for a mean of ``units``, as an n-gram does in :class:`Subwords`. A word has two
    sums, each divided by the square root of its number of terms: one over its beginnings of
    ``shortest`` to ``longest`` characters, and one over its endings of up to ``longest_ending``.
    The first of the ``maps`` takes the two, side by side, to a vector.
    """

    def __init__(self, *arguments: Any, longest_ending: int, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.longest_ending = longest_ending

    @property
    def settings(self) -> dict[str, Any]:
        return super().settings | {"longest_ending": self.longest_ending}

    def sums(self, unseen: Sequence[str] = ()) -> list[np.ndarray]:
        """The two sums for each known word, which is left out of its own, and then each unseen."""
        from cca_embed.embeddings.affix_sums import affix_sums

        codes, starts = _letters([*self.words, *unseen])
        lengths = np.diff(starts)

        def add_up(side: int) -> np.ndarray:
            steps = np.arange((self.longest, self.longest_ending)[side])
            places = starts[1:, None] - 1 - steps if side else starts[:-1, None] + steps
            letters = codes.take(places, mode="clip") * (steps < lengths[:, None])
            scales = (np.minimum(lengths, len(steps)) - self.shortest + 1).clip(1) ** -0.5
            return affix_sums(letters, self.shortest, self.units, self.weights, self.prior, scales)

        return list(parallel_map(add_up, range(2)))

    def _sums(self, words: Sequence[str]) -> np.ndarray:
        return np.hstack([side[len(self.words) :] for side in self.sums(words)])

    @cached_property
    def _sorted(self) -> list[tuple[list[str], np.ndarray]]:
        """The marked words in sorted order with their rows, spelled forwards and backwards."""
        sides = [[_mark(word)[::step] for word in self.words] for step in (1, -1)]
        orders = [sorted(range(len(texts)), key=texts.__getitem__) for texts in sides]
        return [([t[i] for i in o], np.array(o)) for t, o in zip(sides, orders, strict=True)]

    def vector(self, word: str) -> np.ndarray | None:
        """The vector of a word outside the vocabulary, or ``None`` if no affix of it is known."""
        totals = np.zeros((2, self.units.shape[1]))
        for side, (texts, rows) in enumerate(self._sorted):
            text = _mark(word)[:: 1 - 2 * side][: (self.longest, self.longest_ending)[side]]
            sizes = range(self.shortest, len(text) + 1)
            for affix in (text[:size] for size in sizes):
                holders = rows[bisect_left(texts, affix) : bisect_left(texts, affix + _LAST_LETTER)]
                totals[side] += self._mean(affix, holders) / np.sqrt(len(sizes))
        return self._finish(totals.ravel()) if totals.any() else None


def _gram_tables(
    codes: np.ndarray, starts: np.ndarray, shortest: int, longest: int
) -> Iterator[tuple["csr_array", np.ndarray]]:
    """For each size, a table of which word holds which n-gram, and which of those start a word."""
    from scipy.sparse import csr_array

    owner = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    places, grams, ends = np.arange(len(codes)), codes.astype(np.int64), starts[owner + 1]
    for size in range(2, longest + 1):
        fits = places + size <= ends[places]
        places = places[fits]
        grams = grams[fits] << 21 | codes[places + size - 1]
        if size >= min(shortest, 3):  # three code points fit a number as they are
            distinct, grams = np.unique(grams, return_inverse=True)
        if size >= shortest:
            bounds = np.searchsorted(places, starts)
            shape = len(starts) - 1, len(distinct)
            table = csr_array((np.ones(len(places), bool), grams.copy(), bounds), shape)
            table.sum_duplicates()
            stems = np.zeros(len(distinct), bool)
            stems[grams[codes[places] == START]] = True
            yield table, stems


def _letters(words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    marked = [_mark(word) for word in words]
    return _code_points("".join(marked)), np.cumsum([0, *map(len, marked)])


def _mark(word: str) -> str:
    return f"<{word[:MAX_LETTERS]}>"


def _code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)


def _pairs(codes: np.ndarray) -> np.ndarray:
    return codes[:-1].astype(np.int64) << 21 | codes[1:]
