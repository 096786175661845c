"""``cca-embed compare``"""

from pathlib import Path
from typing import Annotated

from cca_embed.cli.console import show, show_json, tell, typed
from cca_embed.cli.design_options import (
    Adjust,
    Baseline,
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

Words = Annotated[
    list[str] | None,
    option(
        "W",
        "A word, a phrase, or a pattern such as 'immigr*' or 'migrant|refugee'. Repeatable.",
        "--word",
    ),
]
WordsFile = Annotated[Path | None, option("F", "Words or patterns, one a line.")]


@with_training()
def compare(
    training: Training,
    by: By,
    bins: Bins = None,
    split: Split = None,
    baseline: Baseline = None,
    words: Words = None,
    words_file: WordsFile = None,
    adjust: Adjust = None,
    together: Together = None,
    cite: Cite = None,
    embeddings: EmbeddingsFile = None,
    top: Annotated[int | None, option("N", "Keep only the first rows.")] = None,
    permutations: Annotated[
        int, option("N", "Sign flips. Default: 999, and more where the number of tests needs it.")
    ] = 999,
    explain: Annotated[
        int | None,
        option("N", "Rows to give neighbours, contexts and examples. Default: 20 to 100."),
    ] = None,
    json: Json = False,
    output: Annotated[
        Path | None,
        option(
            "OUT",
            "Also save the table (.csv), a plot (.png, .svg, .pdf) or a web page (.html).",
            "-o",
            "--output",
        ),
    ] = None,
    force: Force = False,
) -> None:
    """Test how periods or groups differ in their use of words.

    Without --word it ranks all frequent words, findings first. Copies count once, documents that
    share a speaker or the like count as one, and groups are compared at equal dates. A score with
    more than 12 values is tested for a trend. A run that can test nothing fails.

    \b
    cca-embed compare speeches.jsonl --by year --bins 10 --word climate
    cca-embed compare speeches.jsonl --by party --adjust gender --word 'immigr*'
    cca-embed compare old.txt new.txt --by file
    """
    design = design_arguments(
        by=by,
        bins=bins,
        split=split,
        baseline=baseline,
        adjust=adjust,
        together=together,
        cite=cite,
    )
    from cca_embed import analysis
    from cca_embed.analysis.comparison.result import EXPLANATIONS
    from cca_embed.analysis.comparison.table import COLUMNS
    from cca_embed.analysis.result import check_result_path

    if output is not None:
        check_result_path(output, ".html")
    inputs = [*training.files, words_file, embeddings]
    guard_result(
        output, inputs, force, "compare", COLUMNS[:10], [*COLUMNS, *EXPLANATIONS, "change"]
    )
    result = analysis.compare(
        training.source,
        words=named_words(words, words_file) or None,
        top=top,
        permutations=permutations,
        explain=explain,
        model=training.model,
        embeddings=load_embeddings(embeddings),
        **design,
    )
    if not result.n_tests:
        raise InputError("\n  ".join(["Nothing could be tested.", *result.untested()]))
    if json:
        tell("\n".join([*result.describe(), *(f"Not tested: {why}" for why in result.untested())]))
        show_json(result.records())
    else:
        show(result.summary())
    if hint := result.sources.hint():
        log.info("%s", hint)
    if output is not None:
        with training.limits():
            result.save(output)
        quotes = output.suffix.lower() in (".html", ".csv") and (
            explain != 0 or output.suffix != ".csv"
        )
        tell(f"Wrote {output}{', which quotes passages of the text' if quotes else ''}.")


def named_words(words: list[str] | None, words_file: Path | None) -> list[str]:
    """The words of every ``--word`` and of ``--words-file``."""
    from cca_embed.analysis.word_lists import read_words

    return [*map(typed, words or []), *(read_words(words_file) if words_file else [])]
