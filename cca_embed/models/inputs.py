"""From whatever a model is given to its tokens or counts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeAlias, cast

import numpy as np

from cca_embed.cluster.counting import count_remotely, load_remotely
from cca_embed.cluster.reading import RemoteTokens, tokenize_remotely
from cca_embed.counts.context import Context
from cca_embed.counts.counting import Keep, convert, count_tokens
from cca_embed.counts.counts import Counts, is_counts_file
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.files import StrPath
from cca_embed.text.phrases import join_phrases, read_phrase_list
from cca_embed.text.phrases.joiner import phrase_digest
from cca_embed.text.preprocess import get_preprocessor
from cca_embed.text.tokenizing import Corpus, ReadingOptions, tokenize
from cca_embed.text.tokens import LINE_END, Tokens, shelve

if TYPE_CHECKING:
    from distributed import Client

Input: TypeAlias = Corpus | Counts
"""What a model can be fitted to. A path may name a counts file."""
Data: TypeAlias = Tokens | Counts | RemoteTokens
"""A corpus that has been read."""


def read(source: Input, options: ReadingOptions, client: "Client | None" = None) -> Data:
    """Tokenise text or load counts, on the workers of a Dask ``client`` if there is one.

    Tokens and counts are refused if they were made in another way than ``options`` ask for.
    """
    if is_counts_file(source):
        path = cast(StrPath, source)
        source = Counts.load(path) if client is None else load_remotely(client, path)
    if isinstance(source, Counts | Tokens):
        _check_preprocessing(source, options)
    elif client is not None:
        return tokenize_remotely(client, source, options)
    if isinstance(source, Counts):
        _check_counts(source, options)
        return source
    return tokenize(source, **options)


def read_like(earlier: Tokens | Counts, source: Input, options: ReadingOptions) -> Data:
    """Read more text in the way that ``earlier`` was read, unless ``options`` choose another."""
    inherited: ReadingOptions = {"phrases": False}
    if options["preprocess"] == "default":
        inherited["preprocess"] = earlier.preprocess
    if options["unit"] == "auto":
        inherited["unit"] = earlier.unit
    new = read(source, {**options, **inherited})
    find = options["phrases"] and isinstance(new, Tokens)
    return join_phrases(cast(Tokens, new), earlier.phrases) if find else new


def count_words(
    corpus: Data,
    context: Context,
    min_count: int = 1,
    max_vocab: int | None = None,
    keep: Keep | None = None,
    use_up: bool = False,
) -> Counts:
    """Count tokens where they lie, or take what is needed from counts. See ``count_tokens``."""
    if isinstance(corpus, Counts):
        return convert(corpus.select(context).restrict(min_count, max_vocab), keep)
    if isinstance(corpus, Tokens):
        counts = count_tokens(corpus, context, min_count, max_vocab, keep, use_up)
        return replace(counts, provenance=corpus.provenance)
    return count_remotely(corpus, context, min_count, max_vocab, keep)


def with_vocabulary(tokens: Tokens, words: Sequence[str]) -> tuple[Tokens, int]:
    """The tokens renumbered so that those of ``words`` that occur come first, and their number."""
    used = {tokens.words[i]: i for i in np.flatnonzero(tokens.frequencies).tolist()}
    first = [used.pop(word) for word in words if word in used]
    if not first:
        raise InputError("None of the `words` occurs in the tokens. Spell them as the tokens do.")
    order = np.array([*first, *used.values()])
    renumber = np.full(len(tokens.words) + 1, LINE_END, np.int32)
    renumber[order] = np.arange(len(order))
    renumbered = Tokens(
        [tokens.words[i] for i in order],
        tokens.frequencies[order],
        tokens.preprocess,
        shelve(renumber[block] for block in tokens.blocks()),
        unit=tokens.unit,
        phrases=tokens.phrases,
        provenance=tokens.provenance,
    )
    return renumbered, len(first)


def selection(options: ReadingOptions) -> dict[str, object]:
    """The options in use that choose which of the text is counted, as JSON values."""
    where = [options["where"]] if isinstance(options["where"], str) else options["where"] or ()
    chosen = {
        "where": [*where],
        **{name: bool(options[name]) for name in ("keep_repeats", "dedupe")},
    }
    return {name: value for name, value in chosen.items() if value}


def _check_preprocessing(source: Counts | Tokens, options: ReadingOptions) -> None:
    asked = get_preprocessor(options["preprocess"]).spec
    if asked not in ("default", source.preprocess):
        raise InputError(
            f"The input was made with preprocess {source.preprocess}, not {asked}. "
            "Leave out `preprocess`, or start again from the text."
        )


def _check_counts(counts: Counts, options: ReadingOptions) -> None:
    unmet = [name for name, value in selection(options).items() if counts.asked.get(name) != value]
    if options["unit"] not in ("auto", counts.unit):
        unmet.append(f'unit="{options["unit"]}"')
    if options["phrases"] and not (counts.phrases or counts.asked.get("phrases")):
        unmet.append("phrases")
    listed = read_phrase_list(options["phrase_list"], counts.preprocess)
    if not set(listed) <= set(counts.phrases) and phrase_digest(listed) != counts.phrase_digest:
        unmet.append("phrase_list")
    if unmet:
        raise InputError(
            f"`{unmet[0]}` acts on the text, and the input is counts. "
            "Give it when counting, and leave it out here."
        )
