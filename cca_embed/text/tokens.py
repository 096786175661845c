"""A corpus as integers."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from cca_embed.reading.column import Column
from cca_embed.reading.conditions import parse_conditions
from cca_embed.reading.provenance import DIGEST_BYTES, Provenance, digesting
from cca_embed.reading.selection import Selection
from cca_embed.runtime.checks import check_integer, resolve_seed
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.spill import Shelf, Stored
from cca_embed.runtime.tally import tally
from cca_embed.runtime.threads import parallel_map, slices
from cca_embed.text.documents import Documents
from cca_embed.text.groups import Bins, Groups, Label, Split, make_groups
from cca_embed.text.markup import filter_markup
from cca_embed.text.passages import LINE_MARK, Passage, Sought, find_passages, read_again
from cca_embed.text.preprocess import Scheme, get_preprocessor
from cca_embed.text.units import join_lines

if TYPE_CHECKING:
    import pandas as pd

LINE_END = -1
DROPPED = -2
BLOCK_LENGTH = 2**20


@dataclass(frozen=True, eq=False, repr=False)
class Tokens:
    """A tokenised corpus, which can be read any number of times and rearranged by document.

    Attributes
    ----------
    words : list of str
        Every word type, by falling frequency and then by code point.
    frequencies : int64 array of shape (len(words),)
    preprocess : str or list
        The JSON form of the preprocessing that made the words.
    unit : {"auto", "line", "paragraph", "document"}
        What each of the corpus's lines was in the text. With "auto", wrapped lines were joined.
    phrases : tuple of str
        The phrases that were joined into single tokens, sorted, with spaces between their words.
    provenance : Provenance
        How the text was chosen from its source.

    Examples
    --------
    >>> from cca_embed.text import tokenize
    >>> tokens = tokenize([{"text": "Red roses", "year": 1985}, {"text": "Violets", "year": 1992}])
    >>> tokens.where("year>=1990").words
    ['violets']
    >>> {decade: group.n_tokens for decade, group in tokens.groupby("year", bins=10).items()}
    {1980: 2, 1990: 1}
    """

    words: list[str]
    frequencies: np.ndarray
    preprocess: Scheme
    _blocks: list[Stored]
    _bounds: Documents | None = None
    """None for a corpus that is one document."""
    unit: str = "line"
    phrases: tuple[str, ...] = ()
    _applied: frozenset[str] = frozenset()
    """Which of ``dedupe`` and ``phrases`` were asked for, whether or not they found anything."""
    provenance: Provenance = field(default_factory=Provenance)
    text_fields: tuple[str, ...] = ()
    """The columns or fields that were read as the text, whether or not they were named."""

    @property
    def n_tokens(self) -> int:
        """The length of the corpus."""
        return int(self.frequencies.sum())

    @property
    def n_lines(self) -> int:
        """The number of units with words, or of sentences if the preprocessing splits them."""
        return int(self.document_starts[-1]) - self.n_tokens

    @property
    def n_documents(self) -> int:
        """The number of documents, with those that hold no words."""
        return len(self._documents)

    @property
    def document_starts(self) -> np.ndarray:
        """Where each document starts in the concatenated :meth:`blocks`, and the last one ends."""
        return self._documents.starts

    @property
    def document_lengths(self) -> np.ndarray:
        """The number of tokens in each document."""
        starts = self.document_starts
        return np.diff(starts - np.searchsorted(self._line_ends(), starts))

    @property
    def origins(self) -> np.ndarray:
        """Each document's number in the corpus as read, before any taking or splitting."""
        return self._documents.origins

    @property
    def input_numbers(self) -> np.ndarray:
        """Each document's number in the input, from 0, counting those that ``where`` left out."""
        return self._documents.input_numbers

    def field_names(self, share: float = 0.0) -> list[str]:
        """The fields that at least this share of the documents have."""
        return self._documents.field_names(share)

    def column(self, field: str) -> Column:
        """One field with its settled type, loaded without the others."""
        return self._documents.column(field)

    @cached_property
    def fields(self) -> "pd.DataFrame":
        """The documents' fields, a row for each. Unlike the rest, this is held in memory."""
        return self._documents.fields()

    @cached_property
    def _documents(self) -> Documents:
        if self._bounds is None:
            return Documents(np.array([0, sum(map(len, self.blocks()))]))
        return self._bounds

    def blocks(self) -> Iterator[np.ndarray]:
        """The corpus as int32 indices into ``words``, with ``LINE_END`` after every line.

        Blocks are of bounded size, so one may end in the middle of a line.
        """
        return (block.load()[0] for block in self._blocks)

    def lines(self) -> Iterator[list[str]]:
        """The words of each line. Lines without words were dropped in tokenising."""
        lookup = np.array([*self.words, ""], dtype=object)  # LINE_END indexes the last entry
        line: list[str] = []
        for block in self.blocks():
            words, start = lookup[block].tolist(), 0
            for end in np.flatnonzero(block == LINE_END).tolist():
                line += words[start:end]
                yield line
                line, start = [], end + 1
            line += words[start:]

    def line_spans(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each block, the places in it at which lines end, and those lines' lengths."""
        before = -1
        for block in self.blocks():
            ends = np.flatnonzero(block == LINE_END)
            yield ends, np.diff(ends, prepend=before) - 1
            before = (ends[-1] if len(ends) else before) - len(block)

    def without_lines(self, numbers: np.ndarray, *, use_up: bool = False) -> "Tokens":
        """The same documents without the lines that have these sorted numbers.

        With ``use_up``, these tokens are freed along the way, and must not be read again.
        """

        def blanked() -> Iterator[np.ndarray]:
            first = 0
            for ids in self._use_up() if use_up else self.blocks():
                ends = np.flatnonzero(ids == LINE_END)
                own = numbers[slice(*numbers.searchsorted([first, first + len(ends) + 1]))]
                bounds = np.concatenate(([0], ends + 1, [len(ids)]))
                ids = ids.copy() if len(own) else ids
                for start, stop in zip(bounds[own - first], bounds[own - first + 1], strict=True):
                    ids[start:stop] = DROPPED
                yield ids
                first += len(ends)

        return self.rewritten(self.words, blanked(), self.phrases) if len(numbers) else self

    def head(self, n_tokens: int) -> "Tokens":
        """The first ``n_tokens`` tokens as a corpus of their own, with its own vocabulary."""
        if n_tokens < 1:
            raise InputError(f"Cannot take the first {n_tokens} tokens. Ask for at least one.")
        if n_tokens >= self.n_tokens:
            return self
        ends = self._line_ends()
        stop = n_tokens + np.searchsorted(ends - np.arange(len(ends)), n_tokens)
        chosen = np.flatnonzero(self.document_starts[:-1] < stop)
        return self._excerpts(chosen, np.minimum(self.document_starts[chosen + 1], stop), False)

    def take(self, indices: ArrayLike, *, keep_vocabulary: bool = False) -> "Tokens":
        """Some documents, in the order given, as a corpus of their own.

        Parameters
        ----------
        indices : array of int or of bool
            The documents' numbers, which may repeat, or a mask.
        keep_vocabulary : bool, default False
            Keep ``words`` as they are. Their ``frequencies`` are then unsorted, and may be 0.
        """
        chosen = self._documents.positions(indices)
        return self._excerpts(chosen, self.document_starts[chosen + 1], keep_vocabulary)

    def where(self, *conditions: str) -> "Tokens":
        """The documents that meet every condition, such as ``"year>=1990"``."""
        selection = Selection(parse_conditions(conditions))
        rows = selection.rows(self.column, self.n_documents)
        selection.check()
        return self if len(rows) == self.n_documents else self.take(rows)

    def groups(self, field: str, bins: Bins = None, split: Split = None) -> Groups:
        """Each document's group, by its value in ``field``.

        A document without a value is in no group (code -1), and a warning counts those.

        Parameters
        ----------
        field : str
        bins : float or {"year", "quarter", "month", "week", "day"}, optional
            Group numbers or dates into ranges of this width. A range's value is its start: with
            10, the years 1990 to 1999 are 1990.
        split : number, date or list of them, optional
            Start a new group at each of these points.
        """
        return make_groups(self.column(field), bins, split)

    def labels(self, field: str, bins: Bins = None, split: Split = None) -> "pd.Categorical":
        """The :meth:`groups` as ordered categories."""
        import pandas as pd

        groups = self.groups(field, bins, split)
        return pd.Categorical.from_codes(groups.codes, groups.values, ordered=True)

    def groupby(
        self, field: str, bins: Bins = None, split: Split = None, *, keep_vocabulary: bool = False
    ) -> "dict[Label, Tokens]":
        """A corpus for each of the :meth:`labels`, in their order."""
        labels = self.labels(field, bins, split)
        return {
            label: self.take(labels.codes == code, keep_vocabulary=keep_vocabulary)
            for code, label in enumerate(labels.categories.tolist())
        }

    def resample(self, seed: int | None = None, *, keep_vocabulary: bool = False) -> "Tokens":
        """As many documents again, drawn with replacement: one sample of the bootstrap."""
        generator = np.random.default_rng(resolve_seed(seed))
        drawn = generator.integers(self.n_documents, size=self.n_documents)
        return self.take(np.sort(drawn), keep_vocabulary=keep_vocabulary)

    def split_documents(self, n_tokens: int) -> "Tokens":
        """The same tokens, with each document cut into shorter ones that inherit its fields.

        Each has ``n_tokens`` tokens, and goes on to the end of its line if that takes at most half
        as many again. The last one from a document has what is left.
        """
        check_integer("n_tokens", n_tokens, 1)
        return replace(self, _bounds=self._documents.split(self._line_ends(), n_tokens))

    def texts(self, indices: ArrayLike) -> list[str | None]:
        """The original text of some documents, for which the source is read once more.

        A part of a document gives the whole. Standard input and iterators give ``None``.
        """
        documents, found = self._documents, dict[int, list[str]]()
        origins = documents.origins[documents.positions(indices)].tolist()
        for origin, text in read_again(documents.reopen, set(origins)) if documents.reopen else ():
            found.setdefault(origin, []).append(text)
        return ["".join(found[origin]) if origin in found else None for origin in origins]

    def digests(self) -> bytes | None:
        """Each document's digest for ``provenance``, or None if the source cannot be reread."""
        if self._documents.reopen is None:
            return None
        found = bytearray()
        deque(digesting(self._documents.reopen().chunks, found), maxlen=0)
        return np.frombuffer(found, f"V{DIGEST_BYTES}")[self.origins].tobytes()

    def passages(self, positions: ArrayLike, width: int = 12) -> list[Passage]:
        """The original text around some tokens, for which the source is read once more.

        Where that cannot be done, a passage is made of the tokens themselves.

        Parameters
        ----------
        positions : array of int
            Places of tokens in the concatenated :meth:`blocks`.
        width : int, default 12
            The most words on each side.
        """
        check_integer("width", width, 1)
        places, order = np.unique(np.asarray(positions, np.int64).ravel(), return_inverse=True)
        outside = (places < 0) | (places >= self.document_starts[-1])
        if outside.any() or (self._at(places) == LINE_END).any():
            raise InputError("Some of those `positions` hold no token. Look them up in blocks().")
        sought, preprocessor = self._contexts(places, width), get_preprocessor(self.preprocess)
        reopen, texts = self._documents.reopen, iter(list[tuple[int, str]]())
        if reopen:
            steps = [step for step in preprocessor.steps if step != "drop-addresses"]
            texts = read_again(
                reopen,
                {one.document for one in sought},
                lambda chunks: filter_markup(join_lines(chunks, self.unit), steps),
            )
        found = find_passages(sought, texts, preprocessor, self.words, width)
        return [found[at] for at in order.tolist()]

    def _contexts(self, places: np.ndarray, width: int) -> list[Sought]:
        """The tokens at these places, each with up to ``width`` of its line on either side."""
        starts = self.document_starts
        owners = np.searchsorted(starts, places, "right") - 1
        around = places[:, None] + np.arange(-width, width + 1)
        inside = (around >= starts[owners, None]) & (around < starts[owners + 1, None])
        windows = np.full(around.shape, DROPPED, np.int32)
        windows[inside] = self._at(around[inside])
        # The last line end of a part of a document need not be one of the text's.
        windows[(around == starts[owners + 1, None] - 1) & (windows == LINE_END)] = DROPPED
        for side in (windows[:, width + 1 :], windows[:, width - 1 :: -1]):
            side[:, 1:][np.logical_or.accumulate(side[:, :-1] < 0, axis=1)] = DROPPED
        rows = np.array([*self.words, "", LINE_MARK], object)[windows].tolist()
        return [
            Sought(
                origin,
                (*filter(None, row[:width]),),
                row[width],
                (*filter(None, row[width + 1 :]),),
            )
            for origin, row in zip(self.origins[owners].tolist(), rows, strict=True)
        ]

    def rewritten(
        self, words: list[str], arrays: Iterable[np.ndarray], phrases: Sequence[str]
    ) -> "Tokens":
        """The same documents with other tokens, as when phrases are joined.

        Parameters
        ----------
        words : list of str
            Distinct words in any order. Those that are not used are left out.
        arrays : iterable of int32 arrays
            An entry for each in :meth:`blocks`: an index into ``words``, ``LINE_END`` where there
            was one, or ``DROPPED``.
        phrases : sequence of str
        """
        old, starts = self.document_starts, self.document_starts.copy()

        def squeezed() -> Iterator[np.ndarray]:
            offset = n_dropped = 0
            for ids in arrays:
                dropped = np.flatnonzero(ids == DROPPED)
                inside = slice(*np.searchsorted(old, [offset, offset + len(ids)], "right"))
                starts[inside] -= n_dropped + np.searchsorted(dropped, old[inside] - offset)
                offset, n_dropped = offset + len(ids), n_dropped + len(dropped)
                yield np.delete(ids, dropped) if len(dropped) else ids

        bounds = replace(self._documents, starts=starts)
        return replace(
            self._recounted(words, squeezed(), False),
            _bounds=bounds,
            phrases=tuple(sorted(phrases)),
        )

    def _use_up(self) -> Iterator[np.ndarray]:
        """:meth:`blocks` for the last time: each is let go once it has been read."""
        while self._blocks:
            yield self._blocks.pop(0).load()[0]

    def _line_ends(self) -> np.ndarray:
        ends, offset = [np.empty(0, np.int64)], 0
        for block in self.blocks():
            ends.append(offset + np.flatnonzero(block == LINE_END))
            offset += len(block)
        return np.concatenate(ends)

    def _at(self, positions: np.ndarray) -> np.ndarray:
        """The entries at these places in the concatenated blocks."""
        ids = np.empty(len(positions), np.int32)
        if len(positions):
            length = len(next(self.blocks()))
            numbers = positions // length
            order = np.argsort(numbers, kind="stable")
            for group in np.split(order, 1 + np.flatnonzero(np.diff(numbers[order]))):
                number = numbers[group[0]]
                ids[group] = self._blocks[number].load()[0][positions[group] - number * length]
        return ids

    def _excerpts(self, chosen: np.ndarray, stops: np.ndarray, keep_vocabulary: bool) -> "Tokens":
        """Each chosen document up to its stop. One that stops inside a line gets a line end."""
        firsts = self.document_starts[chosen]
        unended = stops > firsts
        unended[unended] = self._at(stops[unended] - 1) != LINE_END
        starts = np.append(0, np.cumsum(stops - firsts + unended))
        shifts, added = firsts - starts[:-1], starts[1:][unended] - 1

        def gather(part: slice) -> np.ndarray:
            low, high = np.searchsorted(starts, [part.start, part.stop - 1], "right")
            lengths = np.diff(np.clip(starts[low - 1 : high + 1], part.start, part.stop))
            places = np.arange(part.start, part.stop)
            ids = self._at(places + np.repeat(shifts[low - 1 : high], lengths))
            ids[added[slice(*added.searchsorted([part.start, part.stop]))] - part.start] = LINE_END
            return ids

        arrays = map(gather, slices(int(starts[-1]), BLOCK_LENGTH))
        taken = self._recounted(self.words, arrays, keep_vocabulary)
        whole = len(np.unique(chosen)) == self.n_documents
        provenance = self.provenance if whole else self.provenance.narrowed()
        return replace(
            taken, _bounds=self._documents.derived(starts, chosen), provenance=provenance
        )

    def _recounted(self, words: list[str], arrays: Iterable[np.ndarray], keep: bool) -> "Tokens":
        """With other tokens, whose words are ranked afresh unless they are to be kept."""
        blocks, counts = shelve(arrays), np.zeros(len(words) + 1, np.int64)
        for own in parallel_map(lambda block: tally(block.load()[0], LINE_END, len(words)), blocks):
            counts += own
        counts = counts[1:]
        if keep:
            return replace(self, words=words, frequencies=counts, _blocks=blocks)
        used = np.array(sorted(np.flatnonzero(counts).tolist(), key=words.__getitem__), np.int64)
        order = used[np.argsort(-counts[used], kind="stable")]
        renumber = np.full(len(words) + 1, LINE_END, np.int32)
        renumber[order] = np.arange(len(order))
        shelf, old = Shelf(), (blocks.pop(0).load()[0] for _ in range(len(blocks)))
        renumbered = [shelf.put(ids) for ids in parallel_map(renumber.take, old)]
        words = [words[number] for number in order.tolist()]
        return replace(self, words=words, frequencies=counts[order], _blocks=renumbered)

    def __repr__(self) -> str:
        sizes = f"{self.n_tokens:,} tokens, {len(self.words):,} types"
        return f"<Tokens: {sizes}, preprocess={self.preprocess!r}>"


def shelve(arrays: Iterable[np.ndarray]) -> list[Stored]:
    """Store a stream of ids in equal blocks, whose bounds thus ignore how the text was read."""
    shelf, blocks = Shelf(), []
    block, filled = np.empty(BLOCK_LENGTH, np.int32), 0
    for ids in arrays:
        while len(ids):
            taken = min(len(ids), BLOCK_LENGTH - filled)
            block[filled : filled + taken] = ids[:taken]
            ids, filled = ids[taken:], filled + taken
            if filled == BLOCK_LENGTH:
                blocks.append(shelf.put(block))
                block, filled = np.empty(BLOCK_LENGTH, np.int32), 0
    return [*blocks, shelf.put(block[:filled].copy())] if filled else blocks
