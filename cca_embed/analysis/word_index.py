"""Each occurrence of a word as a vector: the direction of the words around it."""

from dataclasses import dataclass, replace

import numpy as np

from cca_embed.analysis.terms import Term
from cca_embed.embeddings import Embeddings
from cca_embed.embeddings.cosine import unit
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.jit import kernel
from cca_embed.runtime.memory import check_budget
from cca_embed.text.tokens import LINE_END, Tokens

REACH = 10  # context words on each side; the one j places away has the weight 1 / j
DAMPING = 0.001  # a in the weight a / (a + p) of a context word with probability p
RARITY = 10  # r in the further weight f / (f + r) of one seen f times, whose vector is unsure
_BYTES_PER_TOKEN = 12  # its word and its place


@dataclass(frozen=True)
class WordIndex:
    """A corpus in one array, with the places where each word stands.

    Attributes
    ----------
    ids : int32 array
        The words' numbers, with ``LINE_END`` after every line.
    rows, vectors : arrays
        The :func:`context_vectors`. Without embeddings no word has one.
    given : pair of arrays, or None
        Sorted places, and unit vectors that another encoder gave the occurrences there.
    """

    ids: np.ndarray
    rows: np.ndarray
    vectors: np.ndarray
    _places: np.ndarray
    _offsets: np.ndarray
    given: tuple[np.ndarray, np.ndarray] | None = None

    @classmethod
    def of(cls, tokens: Tokens, embeddings: Embeddings | None = None) -> "WordIndex":
        """Index a corpus. Only the words of the vocabulary serve as context."""
        check_room(tokens)
        ids = np.concatenate([*tokens.blocks()])
        offsets = np.concatenate([[0], np.cumsum(tokens.frequencies)])
        places = np.empty(offsets[-1], np.int32 if len(ids) < 2**31 else np.int64)
        _sort_places(ids, offsets.copy(), places)
        rows, vectors = np.full(len(tokens.words), -1, np.int32), np.empty((0, 0), np.float32)
        if embeddings is not None:
            rows, vectors = context_vectors(tokens, embeddings)
        return cls(ids, rows, vectors, places, offsets)

    def with_given(self, places: np.ndarray, vectors: np.ndarray) -> "WordIndex":
        """An index whose occurrences at these places have these vectors, and no others any."""
        places, first = np.unique(places, return_index=True)
        return replace(self, given=(places, unit(vectors[first]).astype(np.float32)))

    def places(self, term: Term) -> np.ndarray:
        """Where a term's forms stand in ``ids``, in rising order."""
        runs = [self._places[self._offsets[word] : self._offsets[word + 1]] for word in term.ids]
        return (runs[0] if len(runs) == 1 else np.sort(np.concatenate(runs))).astype(np.int64)

    def sums(
        self, term: Term | None, places: np.ndarray, bins: np.ndarray, n: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Add the occurrence at each place to one of n bins. Returns their sums and counts.

        An occurrence is the sum of the vectors around it, each divided by its distance, at unit
        length. Neither its own word nor another form of the term is context, and an occurrence
        without any is left out.
        """
        if self.given is not None:
            vectors = self.given[1][np.searchsorted(self.given[0], places)]
            sums = np.zeros((n, vectors.shape[1]), np.float32)
            np.add.at(sums, bins, vectors)
            return sums, np.bincount(bins, vectors.any(axis=1), n)
        rows = self.rows
        if term is not None and len(term.ids) > 1:
            rows = rows.copy()
            rows[term.ids] = -1
        k, width = self.vectors.shape[1], 2 * REACH + 3
        sums, counts = np.zeros((n, k), np.float32), np.zeros(n)
        space = np.empty(width, np.int64), np.empty(width, np.float32), np.empty(k, np.float32)
        _add_occurrences(self.ids, rows, self.vectors, places, bins, sums, counts, *space)
        return sums, counts

    def occurrence_vectors(self, term: Term, places: np.ndarray) -> np.ndarray:
        """A unit vector for each place, or zeros where the term has no context."""
        return self.sums(term, places, np.arange(len(places)), len(places))[0]

    def around(self, places: np.ndarray, reach: int = REACH) -> np.ndarray:
        """The words within reach of each place, the nearest first, padded with ``LINE_END``.

        The first ``reach`` columns go to the left, and the others to the right.
        """
        sides = []
        for direction in (-1, 1):  # the last id ends a line, so wrapping round stops a window too
            words = self.ids.take(
                places[:, None] + direction * np.arange(1, reach + 1), mode="wrap"
            )
            sides.append(np.where(np.logical_or.accumulate(words == LINE_END, 1), LINE_END, words))
        return np.hstack(sides)


def context_vectors(
    tokens: Tokens, embeddings: Embeddings, damping: float = DAMPING
) -> tuple[np.ndarray, np.ndarray]:
    """Each word's row, or -1 if it has none, and what the word of each row adds to a context.

    That is its centred unit vector, weighted down if the word is common or rare.
    """
    known = {word: row for row, word in reversed([*enumerate(embeddings.words)])}
    found = np.array([known.get(word, -1) for word in tokens.words])
    (words,) = np.nonzero((found >= 0) & (tokens.frequencies > 0))
    if len(words) < 2:
        raise InputError("The vectors have no words in common with the text. Train on the text.")
    rows = np.full(len(found), -1, np.int32)
    rows[words] = np.arange(len(words))

    f = tokens.frequencies[words]
    weights = (damping / (damping + f / tokens.n_tokens) * f / (f + RARITY)).astype(np.float32)
    shares = (weights * f / (weights @ f)).astype(np.float32)
    vectors = unit(embeddings.vectors[found[words]]).astype(np.float32, copy=False)
    vectors -= shares @ vectors
    vectors *= weights[:, None]
    return rows, vectors


def evenly(items: np.ndarray, most: int) -> np.ndarray:
    """At most so many of the items, at even steps."""
    return items if len(items) <= most else items[np.arange(most) * len(items) // most]


def check_room(tokens: Tokens) -> None:
    """Refuse a corpus whose index the memory budget cannot hold."""
    check_budget(
        _BYTES_PER_TOKEN * (tokens.n_tokens + tokens.n_lines),
        f"To be compared, {tokens.n_tokens:,} tokens",
        "keep fewer documents with `where`",
    )


@kernel(allocates=False)
def _sort_places(ids: np.ndarray, filled: np.ndarray, places: np.ndarray) -> None:
    for place, word in enumerate(ids):
        if word != LINE_END:
            places[filled[word]] = place
            filled[word] += 1


@kernel(fastmath=True, allocates=False)
def _add_occurrences(
    ids: np.ndarray,
    rows: np.ndarray,
    vectors: np.ndarray,
    places: np.ndarray,
    bins: np.ndarray,
    sums: np.ndarray,
    counts: np.ndarray,
    near: np.ndarray,
    weights: np.ndarray,
    context: np.ndarray,
) -> None:
    """The last three are working space: a context's rows and weights, and its vector."""
    for number, place in enumerate(places):
        n = 0
        for direction in (-1, 1):
            for step in range(1, REACH + 1):
                word = ids[place + direction * step]  # index -1 is the last line's end
                if word == LINE_END:
                    break
                if word != ids[place] and rows[word] >= 0:
                    near[n], weights[n] = rows[word], 1 / step
                    n += 1
        while n % 4:  # Four vectors are added at once, so that their fetches overlap.
            near[n], weights[n] = 0, 0
            n += 1
        for j in range(len(context)):
            context[j] = 0
        for i in range(0, n, 4):
            a, b, c, d = (
                vectors[near[i]],
                vectors[near[i + 1]],
                vectors[near[i + 2]],
                vectors[near[i + 3]],
            )
            wa, wb, wc, wd = weights[i], weights[i + 1], weights[i + 2], weights[i + 3]
            for j in range(len(context)):
                context[j] += wa * a[j] + wb * b[j] + wc * c[j] + wd * d[j]
        square = np.float32(0)
        for j in range(len(context)):
            square += context[j] * context[j]
        if square > 0:
            scale, total = np.float32(1) / np.sqrt(square), sums[bins[number]]
            for j in range(len(context)):
                total[j] += scale * context[j]
            counts[bins[number]] += 1
