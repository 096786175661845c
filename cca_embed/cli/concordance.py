"""``cca-embed concordance``"""

from pathlib import Path
from typing import Annotated

from cca_embed.cli.compare import Words, WordsFile, named_words
from cca_embed.cli.console import show, show_json, tell
from cca_embed.cli.design_options import Bins, By, Cite, Split, design_arguments
from cca_embed.cli.guard import Force, guard_result
from cca_embed.cli.options import Training, option, with_training
from cca_embed.cli.queries import Json
from cca_embed.runtime.errors import InputError, log

_TRAINING_ONLY = (
    *("method", "n_components", "window", "min_count", "max_vocab", "no_subwords", "oversampling"),
    *("power_iterations", "random_state", "scheduler", "settings"),
)


@with_training(without=_TRAINING_ONLY)
def concordance(
    training: Training,
    words: Words = None,
    words_file: WordsFile = None,
    by: By = None,
    bins: Bins = None,
    split: Split = None,
    cite: Cite = None,
    width: Annotated[int, option("N", "Words on each side. Default: 12.")] = 12,
    json: Json = False,
    output: Annotated[
        Path | None,
        option(
            "OUT",
            "Save the table (.csv), or a plot of the dates (.png, .svg, .pdf).",
            "-o",
            "--output",
        ),
    ] = None,
    force: Force = False,
) -> None:
    """List every occurrence of a word, with its source and the text around it.

    A row has the term; the document's number in the input, from 1; its date and group, if it has
    them; the --cite fields; and before, word and after. No other field is written out.

    \b
    cca-embed concordance speeches.jsonl --word 'immigr*' --cite name -o uses.csv
    """
    design = design_arguments(by=by, bins=bins, split=split, cite=cite)
    from cca_embed import analysis
    from cca_embed.analysis.result import check_result_path
    from cca_embed.analysis.sources import REQUIRED, optional_columns

    if output is not None:
        check_result_path(output)
    optional = optional_columns(design.get("cite", ()))
    guard_result(output, [*training.files, words_file], force, "concordance", REQUIRED, optional)
    if not (queries := named_words(words, words_file)):
        raise InputError("Say what to look for, with --word or --words-file.")
    result = analysis.concordance(
        training.source, queries, width=width, model=training.model, **design
    )
    if json:
        show_json(result.records())
    elif output is None:
        show(result.summary())
    if hint := result.sources.hint():
        log.info("%s", hint)
    if output is not None:
        result.save(output)
        tell(f"Wrote {len(result.frame):,} occurrences to {output}.")
