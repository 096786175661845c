"""What the commands that query a model have in common."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cca_embed.cli.console import show, show_table
from cca_embed.runtime.errors import InputError

if TYPE_CHECKING:
    from cca_embed.embeddings import Embeddings

Model = Annotated[
    Path,
    typer.Argument(
        metavar="MODEL",
        help="A model (.npz), or vectors in word2vec, GloVe or Projector form or in a table.",
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Csv = Annotated[bool, typer.Option("--csv", help="Print CSV that is safe for spreadsheets.")]
Encoding = Annotated[
    str | None, typer.Option(metavar="E", help="A vector file's encoding, if it cannot be told.")
]
FromSpelling = Annotated[
    bool,
    typer.Option(
        "--from-spelling/--strict",
        help="Build a vector for a word that the corpus lacks, or refuse it (the default).",
        show_default=False,
    ),
]
HideForms = Annotated[
    bool,
    typer.Option(
        "--hide-forms", help="Leave out other forms of the query, such as rivers for river."
    ),
]
TableFile = Annotated[
    Path | None,
    typer.Option("-o", "--output", metavar="OUT", help="Also save the table as a .csv file."),
]


def check_formats(json: bool, csv: bool, output: Path | None) -> None:
    """Refuse a way of printing or saving the result that cannot work."""
    if json and csv:
        raise InputError("Only one of --json and --csv can be printed. Leave one out.")
    if output is not None and output.suffix.lower() != ".csv":
        raise InputError(f"Cannot write a table to {output}. End its name in .csv.")


def load(model: Path, encoding: str | None, from_spelling: bool) -> "Embeddings":
    """The model to query."""
    from cca_embed.embeddings import Embeddings

    embeddings = Embeddings.load(model, encoding=encoding)
    return embeddings.lenient() if from_spelling else embeddings.strict()


def label(embeddings: "Embeddings", word: str) -> str:
    """The vocabulary's spelling of a query, or the query with a mark if subwords stand in."""
    from cca_embed.embeddings.lookup import shortened

    if (row := embeddings.index(word)) is None:
        return f"{shortened(word)} (not in the corpus: built from its spelling)"
    return shortened(embeddings.words[row])


def show_ranking(title: str, ranking: Iterable[tuple[str, float, int | None]]) -> None:
    """Print a title, and under it words, their scores and, if known, their counts."""
    from cca_embed.embeddings.lookup import shortened

    show(title)
    rows = [(shortened(word), f"{score:.3f}", "" if n is None else n) for word, score, n in ranking]
    show_table(rows, right=[1, 2], indent=2)
