"""``cca-embed align``"""

from pathlib import Path
from typing import Annotated

import typer

from cca_embed.cli.console import show, tell
from cca_embed.cli.guard import Force, guard_vectors
from cca_embed.cli.options import option
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.files import write_together


def align(
    source: Annotated[Path, typer.Argument(metavar="SOURCE", help="The model to move.")],
    target: Annotated[Path, typer.Argument(metavar="TARGET", help="The model to compare it with.")],
    output: Annotated[
        Path, option("OUT", "Where to write SOURCE: .npz, .bin, .vec or .txt.", "-o", "--output")
    ],
    target_output: Annotated[
        Path | None, option("OUT", "Let TARGET move too, which CCA does best, and write it here.")
    ] = None,
    dictionary: Annotated[
        Path | None,
        option("PAIRS", "A word of SOURCE and one of TARGET a line. Default: the shared words."),
    ] = None,
    method: Annotated[
        str, option("NAME", "cca (default), or procrustes, which only rotates.")
    ] = "cca",
    encoding: Annotated[str | None, option("E", "The dictionary's, if it cannot be told.")] = None,
    force: Force = False,
) -> None:
    """Put two trained models in one space.

    Compare the output with --target-output if you give that, and otherwise with TARGET as it is.
    The figures printed are for pairs that a trial alignment did not see.
    """
    from cca_embed import analysis
    from cca_embed.embeddings.formats import files_of

    written = [
        file.resolve()
        for path in filter(None, (output, target_output))
        for file in files_of(path, guard_vectors(path, [source, target, dictionary], force))
    ]
    if len(set(written)) < len(written):
        raise InputError(f"{output} is named for both models. Give --target-output another name.")
    result = analysis.align(
        source,
        target,
        dictionary,
        method=method,
        move_target=bool(target_output),
        encoding=encoding,
    )
    show(result.summary())
    with write_together():
        result.source.save(output, force=force)
        if target_output:
            result.target.save(target_output, force=force)
    if target_output:
        caution = f" Neither can be compared with {source} or {target}." * result.target_moved
        tell(f"Wrote {output} and {target_output}, which share one space.{caution}")
    else:
        advice = " With --target-output both move, and more words find their counterparts."
        tell(f"Wrote {output}, in the space of {target}.{advice * (method == 'cca')}")
