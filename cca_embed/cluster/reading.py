"""Reading on a Dask cluster. Each worker tokenises a share of the text, and keeps it.

Repeats and phrases depend on the whole corpus. For repeats the client compares a hash of each long
unit. For phrases the workers add up their counts of pairs.
"""

import logging
import math
import os
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from logging.handlers import BufferingHandler
from operator import getitem
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from cca_embed.cluster.tasks import share, submit, wait_for, workers_of, writable
from cca_embed.counts.vocabulary import unite
from cca_embed.reading.files import Part, find_files, is_url
from cca_embed.reading.provenance import Provenance
from cca_embed.reading.ranges import list_parts
from cca_embed.reading.sources import Reading, find_sheets
from cca_embed.reading.streams import open_raw
from cca_embed.runtime.archive import pack_words, unpack_words
from cca_embed.runtime.errors import InputError, InputWarning, log
from cca_embed.runtime.spill import Stored
from cca_embed.runtime.threads import slices
from cca_embed.text.findings import report
from cca_embed.text.phrases import join_phrases, read_phrase_list
from cca_embed.text.phrases.finding import search_phrases
from cca_embed.text.phrases.lists import warn_of_absent
from cca_embed.text.preprocess import (
    DROP_RARE_WORDS,
    DROP_SHORT_SENTENCES,
    Scheme,
    get_preprocessor,
)
from cca_embed.text.repeats import RepeatRule, repeat_rule, report_repeats
from cca_embed.text.tokenizing import (
    Corpus,
    ReadingOptions,
    reading_for,
    resolve_unit,
    tokenize_share,
)
from cca_embed.text.tokens import LINE_END, Tokens
from cca_embed.text.units import find_cut

if TYPE_CHECKING:
    from distributed import Client, Future

SHARE_BYTES = 2 * 10**9  # a worker holds the tokens and the counts of a share at once
SMALLEST_PART = 10**6
_PARTS_PER_SHARE = 8  # files are cut finer than the shares, so that those come out nearly equal
_FAN_IN = 8

Share: TypeAlias = tuple[np.ndarray, np.ndarray, list[np.ndarray]]
"""The packed words of one share, their frequencies, and its blocks of ids."""


@dataclass(eq=False, repr=False)
class RemoteTokens:
    """The words of a corpus, and a future for each of its shares in the order of the text."""

    words: list[str]
    frequencies: np.ndarray
    preprocess: Scheme
    unit: str
    phrases: tuple[str, ...]
    provenance: Provenance
    shares: list["Future"]

    @property
    def n_tokens(self) -> int:
        """The length of the corpus."""
        return int(self.frequencies.sum())


def tokenize_remotely(client: "Client", source: Corpus, options: ReadingOptions) -> RemoteTokens:
    """The steps of ``tokenize``, in the same order and with the same result, on the workers."""
    preprocessor = get_preprocessor(options["preprocess"])
    if {DROP_RARE_WORDS, DROP_SHORT_SENTENCES} & set(preprocessor.steps):
        raise InputError(
            f"{preprocessor} preprocessing needs the whole corpus in one place. Choose another, "
            "or leave out `scheduler`."
        )
    unit = resolve_unit(options["unit"], preprocessor)
    listed = read_phrase_list(options["phrase_list"], preprocessor)
    shares, provenance = _read_shares(client, source, options, unit)
    chosen = {name: options[name] for name in ("keep_repeats", "dedupe")}
    if rule := repeat_rule(preprocessor, **chosen):
        shares = _drop_repeats(client, shares, rule)
    found = _find_phrases(client, shares, listed) if options["phrases"] else ()
    if phrases := tuple(sorted({*listed, *found})):
        shared = share(client, phrases)
        shares = [submit(client, _join, one, shared) for one in shares]
    words, frequencies = _vocabulary(client, shares)
    if not words:
        raise InputError("The input holds no words. Check that it names the right files.")
    warn_of_absent(listed, words)
    return RemoteTokens(words, frequencies, preprocessor.spec, unit, phrases, provenance, shares)


def _read_shares(
    client: "Client", source: Corpus, options: ReadingOptions, unit: str
) -> tuple[list["Future"], Provenance]:
    """Deal the text out, and pass on what the workers have to say about it."""
    names = [source] if isinstance(source, str | os.PathLike) else source
    if not isinstance(names, list | tuple) or not all(
        isinstance(name, os.PathLike | Part) for name in names if names is source
    ):
        raise InputError("Workers read files themselves. Save the text, and give its path or URL.")
    files = [p for name in names for p in ([name] if isinstance(name, Part) else find_files(name))]
    files, reading = find_sheets(files, reading_for(options))
    workers = workers_of(client)
    runs = _divide(files, reading, unit, len(workers))
    check_visible(client, [part.name for run in runs for part in run])
    settings = share(client, (reading, get_preprocessor(options["preprocess"]).spec, unit))
    results = [
        submit(client, _tokenize, run, settings, on=workers[i % len(workers)])
        for i, run in enumerate(runs)
    ]
    shares, reports = ([submit(client, getitem, one, i) for one in results] for i in (0, 1))
    wait_for("Reading", reports)
    findings, provenances, notes = zip(*client.gather(reports), strict=True)
    for level, note in dict.fromkeys(note for own in notes for note in own):
        if level == logging.WARNING:
            warnings.warn(note, InputWarning, stacklevel=2)
        else:
            log.info(note)
    report(findings, "the input")
    return shares, Provenance.merged(provenances)


def _divide(files: list[Part], reading: Reading, unit: str, n_workers: int) -> list[list[Part]]:
    """Cut the corpus into consecutive runs of about equal size, as many for each worker."""
    total = sum(file.size or 0 for file in files)
    n_shares = n_workers * max(1, math.ceil(total / (n_workers * SHARE_BYTES)))
    part_bytes = max(SMALLEST_PART, math.ceil(total / (n_shares * _PARTS_PER_SHARE)))
    parts = list_parts(
        *files,
        part_bytes=part_bytes,
        encoding=reading.encoding,
        text_field=reading.text_field,
        # The record of the documents that meet a condition needs each of them whole.
        unit="document" if reading.conditions else unit,
        find_cut=find_cut if unit == "auto" and not reading.conditions else None,
    )
    sizes = np.array([part.size or part_bytes for part in parts])
    middles = (np.cumsum(sizes) - sizes / 2) / sizes.sum()
    edges = np.searchsorted(middles, np.linspace(0, 1, n_shares + 1))
    return [parts[start:stop] for start, stop in pairwise(edges) if start < stop]


def _drop_repeats(client: "Client", shares: list["Future"], rule: RepeatRule) -> list["Future"]:
    hashes = client.gather([submit(client, _hash, one, rule) for one in shares])
    surplus = rule.surplus(lambda: map(writable, hashes))
    if not any(map(len, surplus)):
        return shares
    kept = [submit(client, _drop, one, rule, own) for one, own in zip(shares, surplus, strict=True)]
    sizes = (client.gather([submit(client, _length, s) for s in text]) for text in (shares, kept))
    report_repeats(sum(map(len, surplus)), *map(sum, sizes))
    return kept


def _find_phrases(client: "Client", shares: list["Future"], listed: Sequence[str]) -> Sequence[str]:
    words, frequencies = _vocabulary(client, shares)
    vocabulary = share(client, pack_words(words))
    texts = [submit(client, renumbered, one, vocabulary) for one in shares]

    def reduce(count: Callable, add: Callable, finish: Callable) -> Any:
        shared = share(client, count)
        terms = [submit(client, _call, shared, text) for text in texts]
        while len(terms) > 1:
            terms = [submit(client, add, terms[few]) for few in slices(len(terms), _FAN_IN)]
        return submit(client, finish, terms.pop()).result()

    return search_phrases(words, frequencies, reduce, listed=listed)


def _vocabulary(client: "Client", shares: list["Future"]) -> tuple[list[str], np.ndarray]:
    futures = [submit(client, getitem, one, slice(2)) for one in shares]
    results = (future.result() for future in futures)
    return unite((unpack_words(words), frequencies) for words, frequencies in results)


def check_visible(client: "Client", names: list[str]) -> None:
    """Try one file of each folder on every worker, before any long work."""
    probes = {n.rpartition("/")[0] if is_url(n) else str(Path(n).parent): n for n in names}
    for worker, name in client.run(_first_unreadable, [*probes.values()][:100]).items():
        if name:
            raise InputError(
                f"The worker at {worker} cannot read {name}. Put the input on storage that every "
                "worker sees under the same path or URL."
            )


# The rest runs on the workers.


def renumbered(text: Share, vocabulary: np.ndarray) -> list[np.ndarray]:
    """A share's ids as places in the packed vocabulary. Other words get the place after it."""
    words, _, blocks = text
    rank = {word: i for i, word in enumerate(unpack_words(vocabulary))}
    ids = np.array([*(rank.get(w, len(rank)) for w in unpack_words(words)), LINE_END], np.int32)
    return [ids.take(block) for block in blocks]


def _first_unreadable(names: list[str]) -> str | None:
    for name in names:
        try:
            with open_raw(name) as file:
                file.read(1)
        except (OSError, ImportError):
            return name
    return None


def _tokenize(parts: list[Part], settings: tuple[Reading, Scheme, str]) -> tuple[Share, tuple]:
    (reading, scheme, unit), handler = settings, BufferingHandler(capacity=10**6)
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", InputWarning)
            tokens, findings = tokenize_share(parts, reading, get_preprocessor(scheme), unit)
    finally:
        log.removeHandler(handler)
    notes = [(record.levelno, record.getMessage()) for record in handler.buffer]
    notes += [(logging.WARNING, str(w.message)) for w in caught if w.category is InputWarning]
    return _to_share(tokens), (findings, tokens.provenance, notes)


def _hash(text: Share, rule: RepeatRule) -> np.ndarray:
    return np.concatenate([np.empty(0, np.uint64), *rule.hashes(_to_tokens(text))])


def _drop(text: Share, rule: RepeatRule, surplus: np.ndarray) -> Share:
    return _to_share(rule.drop(_to_tokens(text), surplus))


def _length(text: Share) -> int:
    return int(text[1].sum())


def _join(text: Share, phrases: Sequence[str]) -> Share:
    return _to_share(join_phrases(_to_tokens(text), phrases))


def _call(count: Callable, blocks: list[np.ndarray]) -> Any:
    return count([*map(writable, blocks)])


def _to_share(tokens: Tokens) -> Share:
    return pack_words(tokens.words), tokens.frequencies, list(tokens.blocks())


def _to_tokens(text: Share) -> Tokens:
    words, frequencies, blocks = text
    return Tokens(
        unpack_words(words), frequencies, "none", [Stored((writable(b),)) for b in blocks]
    )
