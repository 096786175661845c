"""``cca-embed senses``"""

from pathlib import Path
from typing import Annotated

from cca_embed.cli.compare import Words, WordsFile, named_words
from cca_embed.cli.console import show, show_json, tell
from cca_embed.cli.design_options import (
    Adjust,
    Bins,
    By,
    Cite,
    EmbeddingsFile,
    Split,
    Together,
    design_arguments,
    load_embeddings,
)
from cca_embed.cli.guard import Force, guard_result
from cca_embed.cli.options import Training, option, with_training
from cca_embed.cli.queries import Json
from cca_embed.runtime.errors import InputError, log


@with_training()
def senses(
    training: Training,
    words: Words = None,
    words_file: WordsFile = None,
    by: By = None,
    bins: Bins = None,
    split: Split = None,
    senses: Annotated[
        int | None, option("K", "The number of kinds of use. Default: the clearest, from 1 to 6.")
    ] = None,
    adjust: Adjust = None,
    together: Together = None,
    cite: Cite = None,
    embeddings: EmbeddingsFile = None,
    json: Json = False,
    output: Annotated[
        Path | None,
        option(
            "OUT",
            "Also save every use with its sense (.csv), or a figure (.png, .svg, .pdf).",
            "-o",
            "--output",
        ),
    ] = None,
    force: Force = False,
) -> None:
    """Find a word's kinds of use, and when each rose and fell.

    Each kind gets its context words, passages, a firmness from 0 to 1, and with --by its share in
    each group. Periods also get the date of the greatest change, unless the word merely drifted.
    A word needs ten uses. The number of kinds is not a count of senses.

    --json prints a list of {word, forms, count, together, adjusted_for, senses, p, change, reason}.
    A sense is {sense, count, share, low, high, firmness, contexts, examples, groups}, a group is
    {group, label, uses, count, share, low, high}, and change is {date, low, high, p, reason}.

    \b
    cca-embed senses speeches.jsonl --word climate --by year --bins 20 -o climate.pdf
    """
    design = design_arguments(
        by=by, bins=bins, split=split, adjust=adjust, together=together, cite=cite
    )
    from cca_embed import analysis
    from cca_embed.analysis.result import check_result_path
    from cca_embed.analysis.sources import REQUIRED, optional_columns

    if output is not None:
        check_result_path(output)
    inputs, optional = [*training.files, words_file, embeddings], design.get("cite", ())
    guard_result(output, inputs, force, "senses", [*REQUIRED, "sense"], optional_columns(optional))
    if not (queries := named_words(words, words_file)):
        raise InputError("Say which words to look at, with --word or --words-file.")
    result = analysis.senses(
        training.source,
        queries,
        senses=senses,
        model=training.model,
        embeddings=load_embeddings(embeddings),
        **design,
    )
    with training.limits():
        if json:
            tell("\n".join([*result.describe(), *result.reasons.values()]))
            show_json(result.records())
        else:
            show(result.summary())
        if hint := result.sources.hint():
            log.info("%s", hint)
        if output is not None:
            result.save(output)
            tell(f"Wrote {output}.")
