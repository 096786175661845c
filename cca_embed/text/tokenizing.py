"""From a corpus as the caller has it to its tokens."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias, TypedDict

import numpy as np

from cca_embed.reading.conditions import Where, parse_conditions
from cca_embed.reading.fields import TextField
from cca_embed.reading.files import Part
from cca_embed.reading.provenance import Provenance, digesting
from cca_embed.reading.sheets import Metadata
from cca_embed.reading.sources import Reading, Source, Text, open_source
from cca_embed.runtime.checks import check_choice
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.memory import release_freed
from cca_embed.text import preprocess as schemes
from cca_embed.text.findings import Findings, report
from cca_embed.text.indexing import index_text
from cca_embed.text.markup import filter_markup
from cca_embed.text.phrases import PhraseList, add_phrases, read_phrase_list
from cca_embed.text.preprocess import Preprocessor, PreprocessSpec, get_preprocessor
from cca_embed.text.repeats import repeat_rule
from cca_embed.text.tokens import DROPPED, LINE_END, Tokens
from cca_embed.text.units import UNITS, join_lines

Corpus: TypeAlias = Source | Tokens
"""A path, paths, documents, token lists, records, a DataFrame or :class:`Tokens`."""


class ReadingOptions(TypedDict, total=False):
    """The options of :func:`tokenize`, for functions that hand them on."""

    preprocess: PreprocessSpec
    encoding: str | None
    text_field: TextField
    metadata: Metadata
    name_fields: str | None
    unit: str
    where: Where
    keep_repeats: bool
    dedupe: bool
    phrases: bool
    phrase_list: PhraseList | None


def tokenize(
    source: Corpus,
    *,
    preprocess: PreprocessSpec = "default",
    encoding: str | None = None,
    text_field: TextField = None,
    metadata: Metadata = None,
    name_fields: str | None = None,
    unit: str = "auto",
    where: Where = (),
    keep_repeats: bool = False,
    dedupe: bool = False,
    phrases: bool = False,
    phrase_list: PhraseList | None = None,
) -> Tokens:
    """Read a corpus once and number its words, keeping its documents and their fields.

    The result does not depend on the number of threads. It stays in memory while the budget
    allows and goes to a temporary file after that.

    Parameters
    ----------
    source : path, iterable, DataFrame or Tokens
        A ``str`` or path names a file, folder, glob, fsspec URL or ``"-"`` (standard input). An
        iterable holds documents (``str``), token lists, records (``dict``) or files
        (``pathlib.Path``). A document that is ``None``, NaN or ``pd.NA`` has no words, and a
        warning counts those. ``Tokens`` are not read again: only ``where`` and phrases apply.
    preprocess : str or sequence of str, default "default"
        A scheme or steps: see :func:`get_preprocessor`. Token lists pass through it too, unless
        it is ``"none"``, which keeps each token exactly as given.
    encoding : str, optional
        The files' encoding. Without it, that is detected.
    text_field : str or sequence of str, optional
        The field or column that holds the text in records and tables. The default is ``text``,
        in any letter case. Of several, each that a record has becomes a paragraph.
    metadata : path or DataFrame, optional
        A table of more fields, joined by the files' names or by a column that the records share.
        One that lies among the files and names them is found without this.
    name_fields : str, optional
        The fields in the files' names, such as ``"{party}_{year}"``.
    unit : {"auto", "line", "paragraph", "document"}, default "auto"
        Where a window stops. A paragraph is the lines up to a blank one. "auto" is a line, except
        that the schemes "default" and "terms" join lines that were wrapped to a fixed width.
    where : str or sequence of str, optional
        Conditions that a document's fields must all meet, such as ``"year>=1990"``.
    keep_repeats : bool, default False
        Count every copy of a unit. Otherwise the schemes "default" and "terms" keep only the first
        five copies of one that has eight tokens or more.
    dedupe : bool, default False
        Keep only the first of the units that have the same tokens, however short they are.
    phrases : bool, default False
        Find phrases such as "human rights", and make each one token.
    phrase_list : path or sequence of str, optional
        Phrases of your own to join, one a line.

    Raises
    ------
    InputError
        If the source cannot be read, is not text or holds no words.

    Examples
    --------
    >>> tokens = tokenize(["Red roses are red.", "And violets?"])
    >>> tokens.words
    ['red', 'and', 'are', 'roses', 'violets']
    >>> list(tokens.lines())
    [['red', 'roses', 'are', 'red'], ['and', 'violets']]
    """
    options = ReadingOptions(
        preprocess=preprocess,
        encoding=encoding,
        text_field=text_field,
        metadata=metadata,
        name_fields=name_fields,
        unit=unit,
        where=where,
        keep_repeats=keep_repeats,
        dedupe=dedupe,
        phrases=phrases,
    )
    check_options(options)
    reading = reading_for(options)
    preprocessor = get_preprocessor(source.preprocess if isinstance(source, Tokens) else preprocess)
    listed = read_phrase_list(phrase_list, preprocessor)
    if isinstance(source, Tokens):
        _check_applied(source, unit, dedupe)
        conditions = [condition.text for condition in reading.conditions]
        tokens = source.where(*conditions) if conditions else source
    else:
        text = open_source(source, reading)
        tokens, findings = _read(text, reading, preprocessor, unit)
        if not tokens.words and not isinstance(source, Part):
            text.selection.check()
            raise _no_words(text, tokens.n_documents, preprocessor)
        report([findings], text.name)
        if rule := repeat_rule(preprocessor, keep_repeats=keep_repeats, dedupe=dedupe):
            tokens = rule.apply(tokens, use_up=True)
        tokens = _drop_rare_and_short(tokens, preprocessor, text.name)
        tokens = replace(tokens, _applied=frozenset(["dedupe"] if dedupe else []))
        release_freed()
    find = phrases and "phrases" not in tokens._applied
    if find or not set(listed) <= set(tokens.phrases):
        tokens = add_phrases(tokens, find=find, listed=listed)
    return replace(tokens, _applied=tokens._applied | {"phrases"}) if find else tokens


def check_options(options: ReadingOptions) -> None:
    """Refuse reading options that could suit no text."""
    check_choice("unit", options.get("unit", "auto"), UNITS)
    for name in ("keep_repeats", "dedupe", "phrases"):
        check_choice(name, options.get(name, False), (False, True))
    if options.get("keep_repeats") and options.get("dedupe"):
        raise InputError("`keep_repeats` keeps what `dedupe` drops. Give only one of them.")


def reading_for(options: ReadingOptions) -> Reading:
    """The options that concern the readers of files."""
    return Reading(
        options.get("encoding"),
        options.get("text_field"),
        parse_conditions(options.get("where", ())),
        not get_preprocessor(options.get("preprocess", "default")).steps,
        options.get("metadata"),
        options.get("name_fields"),
    )


def tokenize_share(
    parts: Sequence[Part], reading: Reading, preprocessor: Preprocessor, unit: str
) -> tuple[Tokens, Findings]:
    """Tokenise one worker's share of a corpus, by the steps that need no other share.

    The tokens may be empty. :func:`report` judges the findings of all the shares together.
    """
    return _read(open_source(parts, reading), reading, preprocessor, unit)


def resolve_unit(unit: str, preprocessor: Preprocessor) -> str:
    """The unit that tokens record. Under a scheme that joins no lines, "auto" is "line"."""
    return "line" if unit == "auto" and not preprocessor.joins_wrapped_lines else unit


def _read(
    text: Text, reading: Reading, preprocessor: Preprocessor, unit: str
) -> tuple[Tokens, Findings]:
    """Apply the steps that need no more than one document."""
    unit, digests = resolve_unit(unit, preprocessor), bytearray()
    if reading.conditions:
        text.chunks = digesting(text.chunks, digests)
    if not text.verbatim:
        text.chunks = filter_markup(join_lines(text.chunks, unit), preprocessor.steps)
    tokens = index_text(text, preprocessor)
    provenance = Provenance.of(reading.text_field, bytes(digests) if reading.conditions else None)
    sizes = text.n_missing, tokens.n_tokens, tokens.n_lines, tokens.n_documents
    tokens = replace(tokens, unit=unit, provenance=provenance, text_fields=text.text_fields)
    return tokens, Findings(text.selection, *sizes)


def _drop_rare_and_short(tokens: Tokens, preprocessor: Preprocessor, name: str) -> Tokens:
    """Apply the last two steps of "heavy", which depend on the whole corpus."""
    rare = schemes.DROP_RARE_WORDS in preprocessor.steps
    short = schemes.DROP_SHORT_SENTENCES in preprocessor.steps
    if not tokens.words or not (rare or short):
        return tokens
    n_found = tokens.n_tokens
    if rare:
        common = tokens.frequencies >= schemes.MIN_WORD_COUNT
        kept = np.append(np.where(common, np.arange(len(common)), DROPPED), LINE_END)
        arrays = map(kept.astype(np.int32).take, tokens.blocks())
        tokens = tokens.rewritten(tokens.words, arrays, tokens.phrases)
    lengths = np.concatenate([lengths for _, lengths in tokens.line_spans()])
    shortest = schemes.MIN_SENTENCE_LENGTH if short else 1
    tokens = tokens.without_lines(np.flatnonzero(lengths < shortest))
    if not tokens.words:
        raise InputError(
            f"Preprocessing by '{preprocessor}' dropped all {n_found:,} words of {name} as rare "
            f"(under {schemes.MIN_WORD_COUNT} times) or alone in a sentence. Give more text or try "
            '`preprocess="light"`.'
        )
    return tokens


def _no_words(text: Text, n_documents: int, preprocessor: Preprocessor) -> InputError:
    if text.n_missing == n_documents > 0:
        return InputError(
            f"The corpus is empty: the text of all {n_documents:,} documents is None, NaN or NA. "
            "Choose another column."
        )
    hint = ' If it is all symbols, try `preprocess="none"`.' if preprocessor.steps else ""
    return InputError(
        f"The corpus is empty: there are 0 words in {text.name}. Give some text.{hint}"
    )


def _check_applied(tokens: Tokens, unit: str, dedupe: bool) -> None:
    """Refuse what only reading the text can do."""
    if unit not in ("auto", tokens.unit):
        option = f'`unit="{unit}"`'
    elif dedupe and "dedupe" not in tokens._applied:
        option = "`dedupe=True`"
    else:
        return
    raise InputError(
        f"These tokens were made without {option}, which acts while the text is read. Give the "
        "text itself, or tokenise it with that option."
    )
