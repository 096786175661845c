"""What ``stability`` and ``associate`` have in common."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cca_embed.cli.console import show, show_json, tell, typed
from cca_embed.cli.guard import guard_result
from cca_embed.cli.options import Training, option

if TYPE_CHECKING:
    from cca_embed.analysis import Association, Stability

Resamples = Annotated[int, option("N", "How often to train again. Default: 25.")]
Output = Annotated[
    Path | None,
    option("OUT", "Also write a table (.csv) or a plot (.png, .svg, .pdf).", "-o", "--output"),
]


def check_output(
    output: Path | None,
    force: bool,
    training: Training,
    lists: Sequence[str],
    command: str,
    columns: Sequence[str],
    added: Collection[str],
) -> None:
    """Guard the output. ``added`` are the columns that an earlier release's table lacks."""
    from cca_embed.analysis.result import check_result_path

    if output:
        check_result_path(output)
    inputs = [*training.files, *filter(os.path.isfile, lists)]
    guard_result(output, inputs, force, command, columns, added)


def queries(words: Sequence[str]) -> list[str]:
    """The words of every ``--word``. A bare word is itself, even if a file has that name."""
    from cca_embed.analysis.word_lists import read_words

    lists = ([word] if word.isalnum() else word for word in map(typed, words))
    return [word for entry in lists for word in read_words(entry)]


def report(result: "Association | Stability", json: bool, output: Path | None) -> None:
    """Print the result, and then save it, so that a failure to save does not lose it."""
    if json:
        tell("\n".join(result.design.describe()))
        show_json(result.records())
    else:
        show(result.summary())
    if output:
        result.save(output)
        tell(f"Wrote {output}.")
