"""Tokenising in two compiled passes: number the pieces of the text, then turn them into words.

In between, each distinct piece is preprocessed once. So Python never sees the running text.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cca_embed.reading.sources import Text
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.jit import kernel
from cca_embed.runtime.memory import INTERPRETER, memory_budget, release_freed, smallest_budget
from cca_embed.runtime.progress import progress
from cca_embed.runtime.spill import Shelf, Stored
from cca_embed.runtime.tally import tally
from cca_embed.runtime.threads import parallel_map, slices, thread_count
from cca_embed.text.documents import Documents
from cca_embed.text.preprocess import Preprocessor
from cca_embed.text.sentence_ends import MAY_END, MAY_START, MUST_END
from cca_embed.text.string_table import (
    ASCII_SPACED,
    BOUNDARY,
    SPACED,
    VERBATIM,
    WORD_RUNS,
    Alphabet,
    PieceTable,
)
from cca_embed.text.tokens import DROPPED, LINE_END, Tokens, shelve

BATCH_PIECES = 20_000
BYTES_PER_PROCESS = 2_000_000

# These are bytes at the peak of tokenising, which benchmarks/documents.py checks.
_PER_PIECE, _PER_BYTE, _PER_DOCUMENT = 150, 6, 16
_PREPROCESSED = 1.5  # times as much, since a piece stays in the table beside its words
_SORTED_BYTES = 16


class _Scanned(NamedTuple):
    """A chunk after the first pass."""

    arrays: Stored
    """Its pieces' numbers in its own table less ``BOUNDARY``, and the map to the corpus's table."""
    n_documents: int
    piece_before: int
    """The last piece before it, or ``LINE_END``."""


class _Expansion(NamedTuple):
    """Piece ``p`` stands for the words ``entries[starts[p]:starts[p + 1]]``, which may be none."""

    starts: np.ndarray
    entries: np.ndarray
    flags: np.ndarray
    """The sentence boundary flags of each piece."""


def index_text(text: Text, preprocessor: Preprocessor) -> Tokens:
    """Tokenise ``text`` by the steps that act on single pieces. The result may be empty."""
    table, counts, chunks = _scan(text, preprocessor)
    expansion = _preprocess_pieces(table, preprocessor)
    table.close()
    release_freed()
    frequencies = np.zeros(len(table), np.int64)
    np.add.at(frequencies, expansion.entries, np.repeat(counts, np.diff(expansion.starts)))
    order = _rank_words(table, frequencies)
    ranks = np.empty(len(table), np.int32)
    ranks[order] = np.arange(len(order))

    starts = [np.zeros(1, np.int64)]
    blocks = shelve(_words(chunks, expansion._replace(entries=ranks[expansion.entries]), starts))
    documents = Documents(np.concatenate(starts), text.fields, text.reopen)
    return Tokens(table.strings(order), frequencies[order], preprocessor.spec, blocks, documents)


def _alphabet(preprocessor: Preprocessor) -> Alphabet:
    if preprocessor.splits_at_punctuation:
        return WORD_RUNS
    return ASCII_SPACED if preprocessor.fixes_mojibake else SPACED


def _scan(text: Text, preprocessor: Preprocessor) -> tuple[PieceTable, np.ndarray, list[_Scanned]]:
    """The first pass, which gives the distinct pieces, their counts and the numbered chunks."""
    alphabet = VERBATIM if text.verbatim else _alphabet(preprocessor)

    def scan(chunk: bytes) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        own = PieceTable(len(chunk) // 48)
        ids = own.add(chunk, alphabet)
        packed = np.empty(len(ids), np.min_scalar_type(len(own) - BOUNDARY))  # mostly two bytes
        np.subtract(ids, BOUNDARY, out=packed, casting="unsafe")
        return packed, own.text.copy(), tally(ids, BOUNDARY, len(own))

    table, counts = PieceTable(), np.zeros(0, np.int64)
    shelf, scanned, last, n_documents = Shelf(), [], LINE_END, 0
    for packed, pieces, own_counts in parallel_map(scan, text.chunks):
        if not len(packed):
            continue
        numbers = table.add(pieces, VERBATIM)
        if len(table) > len(counts):
            counts = np.pad(counts, (0, len(table)))
        counts[numbers] += own_counts[-BOUNDARY:]
        scanned.append(_Scanned(shelf.put(packed, numbers), int(own_counts[0]), last))
        last = LINE_END if packed[-1] < -BOUNDARY else int(numbers[int(packed[-1]) + BOUNDARY])
        n_documents += scanned[-1].n_documents
        _check_memory(table, n_documents, preprocessor, text.name)
    return table, counts[: len(table)], scanned


def _check_memory(
    table: PieceTable, n_documents: int, preprocessor: Preprocessor, name: str
) -> None:
    """Stop as soon as the distinct pieces, which cannot spill to disk, outgrow the budget."""
    pieces = _PER_PIECE * len(table) + _PER_BYTE * len(table.text)
    peak = int(pieces * (_PREPROCESSED if preprocessor.steps else 1)) + _PER_DOCUMENT * n_documents
    if peak > INTERPRETER // 8 and smallest_budget(peak) > memory_budget():
        raise InputError(
            f"The first {len(table):,} distinct tokens and {n_documents:,} documents of {name} "
            f"fill the budget of {memory_budget() / 1e6:,.0f} MB. Raise `memory`, take identifiers "
            "and numbers out of the text, or use less of it."
        )


def _preprocess_pieces(table: PieceTable, preprocessor: Preprocessor) -> _Expansion:
    """Find the words of every piece, and add them to the table."""
    n_pieces = len(table)
    words, flags = np.arange(n_pieces, dtype=np.int32), np.zeros(n_pieces, np.uint8)
    in_python = np.full(n_pieces, bool(preprocessor.steps))
    if preprocessor.splits_at_punctuation and n_pieces:
        # A run of ASCII letters and digits only needs lower-casing, which bytes do all at once.
        in_python = _holding(table, [ord("_"), ord("'"), *range(0x80, 0xF8)])
        cased = np.flatnonzero(_holding(table, [*range(ord("A"), ord("Z") + 1)]) & ~in_python)
        words[cased] = table.add(table.joined(cased).lower(), VERBATIM)

    chosen, lengths = np.flatnonzero(in_python), np.ones(n_pieces, np.int64)
    batches = [chosen[part] for part in slices(len(chosen), BATCH_PIECES)]
    rewritten = [np.empty(0, np.int32)]
    with progress("Preprocessing", len(chosen)) as advance:
        results = _rewrite(table, batches, preprocessor)
        for batch, (text, sizes, marks) in zip(batches, results, strict=True):
            lengths[batch], flags[batch] = sizes, marks
            rewritten.append(table.add(text, ASCII_SPACED))
            advance(len(batch))
    entries = np.repeat(words, lengths)
    entries[np.repeat(in_python, lengths)] = np.concatenate(rewritten)
    return _Expansion(np.append(0, np.cumsum(lengths)), entries, flags)


def _holding(table: PieceTable, members: list[int]) -> np.ndarray:
    """Whether each piece holds one of these bytes."""
    return np.logical_or.reduceat(np.isin(np.arange(256), members)[table.text], table.starts[:-1])


def _rewrite(
    table: PieceTable, batches: list[np.ndarray], preprocessor: Preprocessor
) -> Iterator[tuple[bytes, list[int], list[int]]]:
    """Preprocess batches of pieces. The steps are Python, so a long job takes processes."""
    job, sizes = preprocessor.rewrite_pieces, np.diff(table.starts)
    texts = ("\n".join(table.strings(batch)) for batch in batches)
    n_bytes = sum(int(sizes[batch].sum()) for batch in batches)
    workers = min(thread_count(), n_bytes // BYTES_PER_PROCESS)
    if workers > 1:
        import multiprocessing

        if not multiprocessing.current_process().daemon:  # a daemon may have no children
            # Unlike the standard pool, loky's does not run the caller's script again.
            from joblib.externals.loky import ProcessPoolExecutor

            pool = ProcessPoolExecutor(workers)
            try:
                yield from pool.map(job, texts)
            finally:
                pool.shutdown(kill_workers=True)
            return
    yield from map(job, texts)


def _rank_words(table: PieceTable, frequencies: np.ndarray) -> np.ndarray:
    """The numbers of the entries that occur, by falling frequency and then by code point."""
    numbers = np.flatnonzero(frequencies)
    if len(numbers) < 2:
        return numbers
    # UTF-8 sorts as code points do. The first bytes settle most words, and Python the rest.
    text = np.pad(table.text, (0, _SORTED_BYTES))
    heads = np.lib.stride_tricks.sliding_window_view(text, _SORTED_BYTES)[table.starts[numbers]]
    heads *= np.arange(1, _SORTED_BYTES + 1) < np.diff(table.starts)[numbers, None]
    keys = heads.view(">u8")
    order = np.argsort(keys[:, 0])
    numbers, keys = numbers[order], keys[order]
    tied = _tied(keys[1:, 0] == keys[:-1, 0])
    order = tied[np.lexsort(keys[tied].T[::-1])]
    numbers[tied], keys[tied] = numbers[order], keys[order]
    tied = _tied((keys[1:, 0] == keys[:-1, 0]) & (keys[1:, 1] == keys[:-1, 1]))
    words = table.strings(numbers[tied])
    numbers[tied] = numbers[tied[sorted(range(len(words)), key=words.__getitem__)]]
    return numbers[np.argsort(-frequencies[numbers], kind="stable")]


def _tied(equals_next: np.ndarray) -> np.ndarray:
    """The places of the items that equal a neighbour."""
    return np.flatnonzero(np.append(equals_next, False) | np.append(False, equals_next))


def _words(
    chunks: list[_Scanned], expansion: _Expansion, document_ends: list[np.ndarray]
) -> Iterator[np.ndarray]:
    """The second pass, which yields the words of each chunk and empties the list of chunks.

    The offsets at which the documents end are appended to ``document_ends``.
    """
    simple = (np.diff(expansion.starts) == 1) & (expansion.flags == 0)
    only_word = np.full(len(simple), DROPPED, np.int32)
    only_word[simple] = expansion.entries[expansion.starts[:-1][simple]]

    def expand(chunk: _Scanned) -> tuple[np.ndarray, np.ndarray]:
        packed, numbers = chunk.arrays.load()
        ids = np.add(packed, BOUNDARY, dtype=np.int32, casting="unsafe")
        before = 0 if chunk.piece_before == LINE_END else int(expansion.flags[chunk.piece_before])
        words, ends = only_word[numbers], np.empty(chunk.n_documents, np.int64)
        out = np.empty(len(ids) + len(ids) // 8, np.int32)
        while (written := _expand(ids, words, numbers, *expansion, before, out, ends)) < 0:
            out = np.empty(4 * len(out), np.int32)
        return out[:written], ends

    offset, line_is_empty = 0, True
    for ids, ends in parallel_map(expand, (chunks.pop(0) for _ in range(len(chunks)))):
        if line_is_empty and len(ids) and ids[0] == LINE_END:
            ids, ends = ids[1:], ends - 1
        if len(ids):
            line_is_empty = ids[-1] == LINE_END
        document_ends.append(offset + ends)
        offset += len(ids)
        yield ids


@kernel(allocates=False)
def _expand(
    ids: np.ndarray,
    only_word: np.ndarray,
    numbers: np.ndarray,
    starts: np.ndarray,
    entries: np.ndarray,
    flags: np.ndarray,
    before: int,
    out: np.ndarray,
    document_ends: np.ndarray,
) -> int:
    """Write each piece's words, and an end after each line that has any or began earlier.

    Returns the number of entries written, or -1 if ``out`` is too short.
    """
    written, n_documents, spare = 0, 0, len(out) - len(ids)
    for number in ids:
        if number >= 0 and not before and only_word[np.uint32(number)] >= 0:
            out[np.uint64(written)] = only_word[np.uint32(number)]
            written += 1
            continue
        start, stop, flag = 0, 0, 0
        if number >= 0:
            piece = numbers[number]
            start, stop, flag = starts[piece], starts[piece + 1], flags[piece]
        ends = number < 0 or before & MUST_END or (before & MAY_END and flag & MAY_START) != 0
        ends = ends and (written == 0 or out[written - 1] != LINE_END)
        spare -= stop - start + (1 if ends else 0) - 1
        if spare < 0:
            return -1
        if ends:
            out[written] = LINE_END
            written += 1
        if number == BOUNDARY:
            document_ends[n_documents] = written
            n_documents += 1
        for at in range(start, stop):
            out[written] = entries[at]
            written += 1
        before = flag
    return written
