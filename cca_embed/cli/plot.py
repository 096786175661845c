"""``cca-embed plot``"""

from pathlib import Path
from typing import Annotated

import typer

from cca_embed.cli.console import tell, typed
from cca_embed.cli.guard import Force, guard_result
from cca_embed.cli.queries import Encoding, FromSpelling, Model, load


def plot(
    model: Model,
    words: Annotated[list[str], typer.Argument(metavar="WORD...", help="The words to map.")],
    output: Annotated[
        Path,
        typer.Option("-o", "--output", metavar="FIGURE", help="The .png, .svg or .pdf to write."),
    ],
    neighbors: Annotated[
        int | None,
        typer.Option(
            "-n",
            "--neighbors",
            min=0,
            metavar="N",
            help="Neighbours to add around each word. By default up to 8, fewer for many words.",
        ),
    ] = None,
    projection: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="mds keeps distances; pca keeps parallel offsets parallel."
        ),
    ] = "mds",
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="A title for the map.")] = None,
    from_spelling: FromSpelling = False,
    encoding: Encoding = None,
    force: Force = False,
) -> None:
    """Draw a map of words and their neighbours."""
    from cca_embed.plotting.figure_files import check_figure, save_figure
    from cca_embed.plotting.maps import word_map

    check_figure(output)
    guard_result(output, [model], force, "plot")
    axes = word_map(
        load(model, encoding, from_spelling),
        [typed(word) for word in words],
        neighbors=neighbors,
        projection=projection,
        title=title and typed(title),
    )
    save_figure(axes, output)
    tell(f"Wrote {output}.")
