"""Counting on a Dask cluster. The client holds the vocabulary; the workers hold the rest."""

import logging
import os
import threading
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from operator import getitem
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from cca_embed.cluster.blocks import GROUP, RemoteBlocks
from cca_embed.cluster.connection import share
from cca_embed.counts.adding import add_blocks
from cca_embed.counts.context import Context
from cca_embed.counts.counting import count_ids
from cca_embed.counts.counts import Counts, read_block, read_counts, row_bounds
from cca_embed.counts.vocabulary import unite, vocabulary_size
from cca_embed.linalg.blocks import Block
from cca_embed.reading.files import Part, is_url
from cca_embed.reading.ranges import PART_BYTES, list_parts
from cca_embed.reading.streams import open_raw
from cca_embed.runtime.archive import Archive, open_archive, pack_words, unpack_words
from cca_embed.runtime.errors import InputError, InputWarning, log
from cca_embed.runtime.files import StrPath
from cca_embed.runtime.progress import progress
from cca_embed.runtime.threads import slices, use_threads
from cca_embed.text.findings import report
from cca_embed.text.phrases import read_phrase_list
from cca_embed.text.phrases.lists import warn_of_absent
from cca_embed.text.preprocess import Scheme, get_preprocessor
from cca_embed.text.tokenizing import Corpus, ReadingOptions, resolve_unit, tokenize_part
from cca_embed.text.tokens import LINE_END

if TYPE_CHECKING:
    from distributed import Client, Future

_FAN_IN = 8


@dataclass(eq=False, repr=False)
class RemoteTokens:
    """The words of a corpus, and one future for each of its tokenised parts."""

    words: list[str]
    frequencies: np.ndarray
    n_tokens: int
    preprocess: Scheme
    unit: str
    phrases: tuple[str, ...]
    parts: list["Future"]
    provenance = None

    def count(self, context: Context, min_count: int = 1, max_vocab: int | None = None) -> Counts:
        """Count each part where it lies, then add up each group of blocks on some worker."""
        size = vocabulary_size(self.frequencies, min_count, max_vocab)
        words, frequencies = self.words[:size], self.frequencies[:size]
        client, bounds = self.parts[0].client, row_bounds(frequencies, context)
        vocabulary = share(client, pack_words(words))
        counted = client.map(
            _count, self.parts, words=vocabulary, context=context, pure=False, bounds=bounds
        )

        def total(channel: int, group: int) -> "Future":
            terms = client.map(getitem, counted, [(channel, group)] * len(counted), pure=False)
            while len(terms) > 1:
                batches = slices(len(terms), _FAN_IN)
                terms = [client.submit(_add, *terms[batch], pure=False) for batch in batches]
            return terms[0]

        groups = range(len(slices(len(bounds) - 1, GROUP)))
        sums = [[total(c, group) for group in groups] for c in range(len(context.channels))]
        counted.clear()
        for _ in _finished("Counting", [future for channel in sums for future in channel]):
            pass
        matrices = [RemoteBlocks.from_groups(bounds, size, channel) for channel in sums]
        return Counts(
            words,
            frequencies,
            self.n_tokens,
            context,
            self.preprocess,
            [*matrices],
            unit=self.unit,
            phrases=self.phrases,
        )


def tokenize_remotely(client: "Client", source: Corpus, options: ReadingOptions) -> RemoteTokens:
    """Have the workers read and tokenise the files, each its own parts."""
    preprocessor, unit = get_preprocessor(options["preprocess"]), options["unit"]
    unit = resolve_unit(unit, preprocessor)
    for asked, what, instead in [
        (preprocessor.depends_on_corpus, f"{preprocessor.spec} preprocessing", "Choose another"),
        (options["dedupe"], "`dedupe`", "Remove the repeats beforehand"),
        (options["phrases"], "`phrases`", "Find them in a sample and give a `phrase_list`"),
    ]:
        if asked:
            raise InputError(
                f"{what} needs the whole corpus in one place. {instead}, or leave out `scheduler`."
            )
    phrases = read_phrase_list(options["phrase_list"], preprocessor)
    names = [source] if isinstance(source, str | os.PathLike) else source
    if not isinstance(names, list | tuple) or not all(
        isinstance(name, os.PathLike | Part) for name in names if names is source
    ):
        raise InputError("Workers read files themselves. Save the text, and give its path or URL.")
    parts = list_parts(
        *names,
        part_bytes=PART_BYTES,
        encoding=options["encoding"],
        text_field=options["text_field"],
        unit=unit,
    )
    _check_visible(client, [part.name for part in parts])
    shared = {name: options.get(name) for name in ("encoding", "text_field", "unit", "where")}
    job = share(client, shared | {"preprocess": preprocessor.spec, "phrases": phrases})
    futures = [client.submit(_tokenize, [part], job, pure=False) for part in parts]
    findings = []
    summaries = client.map(getitem, futures, [0] * len(futures), pure=False)

    def vocabularies() -> Iterator[tuple[list[str], np.ndarray]]:
        for future in _finished("Reading", summaries):
            packed, frequencies, notes, found = future.result()
            findings.append(found)
            for level, note in notes:
                if level == logging.WARNING:
                    warnings.warn(note, InputWarning, stacklevel=2)
                else:
                    log.info(note)
            yield unpack_words(packed), frequencies

    words, frequencies = unite(vocabularies())
    report(findings, "the input")
    if not words:
        raise InputError("The input holds no words. Check that it names the right files.")
    warn_of_absent(phrases, words)
    n_tokens = int(frequencies.sum())
    return RemoteTokens(words, frequencies, n_tokens, preprocessor.spec, unit, phrases, futures)


def load_remotely(client: "Client", path: StrPath) -> Counts:
    """Have the workers read the blocks of a counts file."""
    name = str(Path(path).absolute())
    _check_visible(client, [name])

    def matrix(archive: Archive, channel: int, bounds: np.ndarray) -> RemoteBlocks:
        groups = slices(len(bounds) - 1, GROUP)
        futures = [
            client.submit(_load, name, channel, group, bounds, pure=False) for group in groups
        ]
        return RemoteBlocks.from_groups(bounds, int(bounds[-1]), futures)

    return read_counts(path, matrix)


def _check_visible(client: "Client", names: list[str]) -> None:
    """Try one file of each folder on every worker, before any long work."""
    probes = list(
        {
            name.rpartition("/")[0] if is_url(name) else str(Path(name).parent): name
            for name in names
        }.values()
    )
    for worker, name in client.run(_first_unreadable, probes[:100]).items():
        if name:
            raise InputError(
                f"The worker at {worker} cannot read {name}. Put the input on storage that every "
                "worker sees under the same path or URL."
            )


def _finished(stage: str, futures: list["Future"]) -> Iterator["Future"]:
    """The futures as they finish, raising the first error."""
    from distributed import as_completed

    with progress(stage, len(futures)) as advance:
        for future in as_completed(futures, loop=futures[0].client.loop):
            if future.status == "error":
                future.result()
            yield future
            advance(1)


# The rest runs on the workers. Results are plain lists and arrays, which Dask can weigh and spill.


def _first_unreadable(names: list[str]) -> str | None:
    for name in names:
        try:
            with open_raw(name) as file:
                file.read(1)
        except (OSError, ImportError):
            return name
    return None


def _tokenize(parts: list[Part], options: dict) -> tuple:
    notes: list[tuple[int, str]] = []
    thread, handler = threading.get_ident(), logging.Handler()
    handler.addFilter(lambda record: record.thread == thread)
    handler.emit = lambda record: notes.append((record.levelno, record.getMessage()))  # type: ignore[method-assign]
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        with use_threads(1), warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", InputWarning)
            tokens, findings = tokenize_part(parts[0], **options)
    finally:
        log.removeHandler(handler)
    notes += [(logging.WARNING, str(w.message)) for w in caught if w.category is InputWarning]
    return (pack_words(tokens.words), tokens.frequencies, notes, findings), list(tokens.blocks())


def _count(part: tuple, words: np.ndarray, context: Context, bounds: np.ndarray) -> dict:
    (packed, frequencies, *_), blocks = part
    rank = {word: i for i, word in enumerate(unpack_words(words))}
    ids = np.array(
        [*(rank.get(word, len(rank)) for word in unpack_words(packed)), LINE_END], np.int32
    )
    with use_threads(1):
        matrices = count_ids((ids[block] for block in blocks), context, bounds, frequencies.sum())
    return {
        (channel, number): [handle.load() for handle in matrix.handles[group]]
        for channel, matrix in enumerate(matrices)
        for number, group in enumerate(slices(len(matrix.handles), GROUP))
    }


def _add(*terms: list) -> list:
    return [tuple(add_blocks(Block(*b) for b in band)) for band in zip(*terms, strict=True)]


def _load(name: str, channel: int, group: slice, bounds: np.ndarray) -> list:
    with open_archive(name, "counts") as archive:
        return [
            tuple(read_block(archive, channel, b, bounds)) for b in range(group.start, group.stop)
        ]
