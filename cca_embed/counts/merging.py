"""The sum of counts whose vocabularies differ."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from cca_embed.counts.adding import add_blocks
from cca_embed.counts.counts import Counts, read_counts, read_matrix, row_bounds
from cca_embed.counts.overlap import counted_twice
from cca_embed.counts.vocabulary import check_room, unite
from cca_embed.linalg.blocks import Block, RowBlocks
from cca_embed.reading.provenance import Provenance
from cca_embed.runtime.errors import InputError, InputWarning
from cca_embed.runtime.files import StrPath
from cca_embed.runtime.progress import progress
from cca_embed.runtime.spill import Shelf, Stored
from cca_embed.runtime.threads import parallel_map, use_limits
from cca_embed.text.preprocess import get_preprocessor

_BYTES_PER_WORD = 260  # A word's string and its entries in the tables that rank it take this much.


def merge(
    parts: Iterable[Counts | StrPath], *, n_jobs: int | None = None, memory: str | int | None = None
) -> Counts:
    """Add up counts, or counts files, in any order.

    For a text split between units, the result is the counts of the whole text, byte for byte, if
    no long unit is repeated across the parts or if they were counted with ``keep_repeats``.
    The parts must agree in their context, preprocessing, unit and phrases. A warning names any
    that another repeats or already holds.

    Examples
    --------
    >>> from cca_embed.counts import Context, count
    >>> merge(count([line], Context.bag(2)) for line in ["a b", "b c"]).words
    ['b', 'a', 'c']
    """
    with use_limits(n_jobs, memory):
        return add_up(_load(parts))


def add_up(parts: Iterable[tuple[str, Counts]]) -> Counts:
    """:func:`merge` for counts that come with the names to call them by."""
    named = list(_agreeing(parts))
    if not named:
        raise InputError("There are no counts to merge. Name at least one.")
    names, loaded = zip(*named, strict=True)
    words, frequencies = unite((part.words, part.frequencies) for part in loaded)
    rank = {word: i for i, word in enumerate(words)}
    ranks = [np.array([rank[word] for word in part.words], np.int32) for part in loaded]
    del rank
    for message in counted_twice(names, ranks, [part.frequencies for part in loaded]):
        warnings.warn(message, InputWarning, stacklevel=3)
    first = loaded[0]
    bounds = row_bounds(frequencies, first.context)
    matrices = []
    with progress("Merging", len(first.matrices)) as advance:
        for channel in first.context.channels:
            matrices.append(_sum([part.matrix(channel) for part in loaded], ranks, bounds))
            advance(1)
    return replace(
        first,
        words=words,
        frequencies=frequencies,
        n_tokens=sum(part.n_tokens for part in loaded),
        matrices=matrices,
        defaults={name: value for part in loaded for name, value in part.defaults.items()},
        phrases=tuple(sorted({phrase for part in loaded for phrase in part.phrases})),
        provenance=_merged_provenance([part.provenance for part in loaded]),
        asked=first.asked if all(part.asked == first.asked for part in loaded) else {},
    )


def _merged_provenance(records: list[Provenance | None]) -> Provenance | None:
    """A part with no record leaves the sum with none, unless another part was a selection."""
    merged = Provenance.merged(filter(None, records))
    return None if None in records and merged.kept is None else merged


def _load(parts: Iterable[Counts | StrPath]) -> Iterator[tuple[str, Counts]]:
    """Yield each part with its name. Files share a spill file and strings, as they may be many."""
    spellings: dict[str, str] = {}
    read, n_listed = partial(read_matrix, shelf=Shelf()), 0
    for number, part in enumerate(parts, 1):
        if isinstance(part, Counts):
            yield f"part {number}", part
        else:
            counts = read_counts(part, read)
            counts.words[:] = map(spellings.setdefault, counts.words, counts.words)
            n_listed += len(counts.words)
            yield str(part), counts
    check_room(len(spellings), _BYTES_PER_WORD * len(spellings) + 32 * n_listed, "merge fewer")


def _agreeing(parts: Iterable[tuple[str, Counts]]) -> Iterator[tuple[str, Counts]]:
    """Refuse parts whose sum would not be the counts of the joined text."""
    settings: dict[str, tuple[object, str, Counts]] = {}
    first: tuple[str, Counts] | None = None
    for name, counts in parts:
        if get_preprocessor(counts.preprocess).depends_on_corpus:
            raise InputError(
                f"Cannot add up {name}: its preprocessing ({counts.preprocess}) drops words by "
                "their frequency in the whole corpus. Count all of the text in one run."
            )
        if counts.frequencies.sum() != counts.n_tokens:
            raise InputError(
                f"Cannot add up {name}: it lacks its rare words. Count with `min_count=1`."
            )
        own = {"context": counts.context, "preprocess": counts.preprocess, "unit": counts.unit}
        for setting, value in (counts.defaults | own).items():
            wanted, origin, other = settings.setdefault(setting, (value, name, counts))
            if value != wanted:
                # The text of counts from an earlier release is the likelier to be gone.
                older = counts.provenance is None and other.provenance is not None
                raise InputError(
                    f"Cannot merge: {setting} is {value} in {name} but {wanted} in {origin}. "
                    + (_how_to_match(name, counts) if older else _how_to_match(origin, other))
                )
        first = first or (name, counts)
        if counts.phrase_digest != first[1].phrase_digest:
            odd = set(counts.phrases) ^ set(first[1].phrases)
            example = f", and only one of them joins {min(odd)!r}" if odd else ""
            raise InputError(
                f"Cannot merge: {name} and {first[0]} have different phrases{example}. Count every "
                "part with the same `phrase_list`, since `phrases` finds other ones in each text."
            )
        yield name, counts


def _how_to_match(name: str, counts: Counts) -> str:
    """Advice that spells out the options with which some counts were made."""
    options = {"preprocess": str(get_preprocessor(counts.preprocess)), "unit": counts.unit}
    listed = " ".join(f"`{key}={value!r}`" for key, value in (options | counts.defaults).items())
    return f"To count text as in {name}, use {listed}."


def _sum(matrices: list[RowBlocks], ranks: list[np.ndarray], bounds: np.ndarray) -> RowBlocks:
    """Deal every block's rows out to the bands of the result, then add up each band."""
    size, shelf = int(bounds[-1]), Shelf()
    pieces: list[list[Stored]] = [[] for _ in bounds[1:]]
    for matrix, rank in zip(matrices, ranks, strict=True):
        for dealt in matrix.collect(partial(_deal, rank=rank, bounds=bounds)):
            for band, piece in dealt:
                pieces[band].append(shelf.put(*piece))

    def total(band: int) -> Block:
        height = bounds[band + 1] - bounds[band]
        stored, pieces[band] = pieces[band], []
        return add_blocks(_spread(height, *piece.load()) for piece in stored)

    return RowBlocks.store(bounds, size, parallel_map(total, range(len(pieces))))


def _deal(
    block: Block, rows: slice, rank: np.ndarray, bounds: np.ndarray
) -> list[tuple[int, tuple[np.ndarray, ...]]]:
    """The block under its new ids, as (band, (rows in the band, lengths, indices, data))."""
    order = np.argsort(rank[rows])
    targets = rank[rows][order]
    matrix = block._replace(indices=rank[block.indices]).to_scipy(int(bounds[-1]))[order]
    matrix.sort_indices()
    edges = np.searchsorted(targets, bounds)
    dealt: list[tuple[int, tuple[np.ndarray, ...]]] = []
    for band in np.flatnonzero(np.diff(edges)):
        piece = matrix[edges[band] : edges[band + 1]]
        own = targets[edges[band] : edges[band + 1]] - bounds[band]
        dealt.append((int(band), (own, np.diff(piece.indptr), piece.indices, piece.data)))
    return dealt


def _spread(
    height: int, rows: np.ndarray, lengths: np.ndarray, indices: np.ndarray, data: np.ndarray
) -> Block:
    """A piece as a block of its band's full height."""
    ends = np.zeros(height + 1, np.int64)
    ends[rows + 1] = lengths
    return Block(np.cumsum(ends), indices, data)
