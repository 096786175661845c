"""From a model, and perhaps its corpus, to the explorer's page."""

from collections.abc import Sequence
from typing import Any

from cca_embed.analysis.comparison.procedure import compare
from cca_embed.analysis.comparison.report import describe_corpus, describe_differences
from cca_embed.analysis.corpus import corpus_name
from cca_embed.analysis.designs.design import make_design
from cca_embed.analysis.sources import Sources
from cca_embed.analysis.trained_text import only_trained_text, reading_options
from cca_embed.embeddings import Embeddings
from cca_embed.plotting.explorer.page import Explorer
from cca_embed.reading.conditions import Where
from cca_embed.reading.fields import TextField
from cca_embed.reading.sheets import Metadata
from cca_embed.runtime.errors import InputError, log
from cca_embed.text import Corpus, Tokens, join_phrases, tokenize
from cca_embed.text.groups import Bins, Label, Split


def explore(
    embeddings: Embeddings,
    corpus: Corpus | None = None,
    *,
    by: str | None = None,
    bins: Bins = None,
    split: Split = None,
    baseline: Label | None = None,
    adjust: str | Sequence[str] = (),
    together: str | None = None,
    cite: str | Sequence[str] = (),
    title: str = "Word explorer",
    max_words: int | None = None,
    where: Where | None = None,
    encoding: str | None = None,
    text_field: TextField = None,
    metadata: Metadata = None,
    name_fields: str | None = None,
    keep_repeats: bool = False,
) -> Explorer:
    """Make a web page with search, neighbours, analogies and a map, which works offline.

    Parameters
    ----------
    embeddings : Embeddings
    corpus : path, DataFrame, iterable or Tokens, optional
        Text to quote passages from. It is read as the model's own was, and held to the
        ``text_field`` and ``where`` of training. Rows that were dropped before that are not known.
    by : str, optional
        A field of the corpus. The page shows how its groups differ in their use of each word.
    bins, split, baseline, adjust, together : optional
        How the groups are made and tested, as for :func:`compare`.
    cite : str or sequence of str, optional
        Fields to add to each passage's source, which is its document's number, date and group.
    title : str, default "Word explorer"
    max_words : int, optional
        Keep only the commonest words. By default, as many as fit in 15 MB.
    where : optional
        Conditions that leave out more documents than training did.
    encoding, text_field, metadata, name_fields, keep_repeats : optional
        As for :func:`~cca_embed.text.tokenize`.

    Examples
    --------
    >>> explore(Embeddings(["river", "stream", "bank"], [[1, 0], [4, 3], [0, 1]]))
    <Explorer: 3 words>
    """
    grouping: dict[str, Any] = {"bins": bins, "split": split or None, "baseline": baseline}
    grouping |= {"adjust": adjust or None, "together": together}
    reading: dict[str, Any] = {"where": where, "encoding": encoding, "text_field": text_field}
    reading |= {"metadata": metadata, "name_fields": name_fields}
    reading["keep_repeats"] = keep_repeats or None
    _require("by", by, **grouping)
    _require("corpus", corpus, by=by, cite=cite or None, **reading)
    if corpus is None:
        return Explorer(embeddings, title=title, max_words=max_words)

    options = reading_options(embeddings, reading)
    if isinstance(corpus, Tokens):  # they have been read already, so only a condition can apply
        options = {"where": options.get("where", ())}
    elif by is not None:  # as in compare, a limit on repeats would favour the first group
        options["keep_repeats"] = not options.get("dedupe")
    tokens = only_trained_text(tokenize(corpus, **options), embeddings)
    tokens = join_phrases(tokens, embeddings.phrases)
    if by is None:
        design, differences = make_design(tokens, together="none"), None
    else:
        comparison = compare(tokens, by, **grouping, cite=cite, embeddings=embeddings, explain=0)
        design, differences = comparison.design, describe_differences(comparison)
    sources = Sources(design, cite)
    if hint := sources.hint():
        log.info("%s", hint)
    return Explorer(
        embeddings,
        tokens,
        cite=sources.lines,
        differences=differences,
        corpus=describe_corpus(design, corpus_name(corpus)),
        title=title,
        max_words=max_words,
    )


def _require(needed: str, value: object, **options: object) -> None:
    for name, option in options.items():
        if value is None and option is not None:
            raise InputError(f"`{name}` needs `{needed}`. Give that too.")
