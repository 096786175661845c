"""The options that say how documents are grouped, clustered and cited."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cca_embed.cli.console import typed
from cca_embed.cli.options import option
from cca_embed.runtime.errors import InputError

if TYPE_CHECKING:
    from cca_embed.embeddings import Embeddings

By = Annotated[
    list[str] | None, option("FIELD", "The field that gives the groups, or file, or folder.")
]
Bins = Annotated[
    str | None,
    option(
        "WIDTH", "Group numbers or dates: a width such as 10, or year, quarter, month, week, day."
    ),
]
Split = Annotated[
    list[str] | None, option("POINT", "Start a new group at this number or date. Repeatable.")
]
Baseline = Annotated[
    str | None,
    option(
        "GROUP", "What the others are compared with. Default: the first that can bear the test."
    ),
]
Adjust = Annotated[
    list[str] | None,
    option(
        "FIELD",
        "Compare at equal values of a category, number or date. Repeatable. The date is added if "
        "the groups are spread differently over time, unless you give none.",
    ),
]
Together = Annotated[
    str | None,
    option(
        "FIELD",
        "Count documents that share this field as one. Default: a speaker or the like, if there is "
        "one. With none, every document is independent, copies too.",
    ),
]
Cite = Annotated[
    list[str] | None, option("FIELD", "Add this field to each passage's source. Repeatable.")
]
EmbeddingsFile = Annotated[
    Path | None, option("FILE", "Use this model or vector file, and do not train.", "--embeddings")
]


def design_arguments(**given: str | Sequence[str] | None) -> dict[str, Any]:
    """The library's arguments for those of these options that were given."""
    arguments: dict[str, Any] = {
        name: typed(value) if isinstance(value, str) else [*map(typed, value)]
        for name, value in given.items()
        if value is not None and value != []
    }
    if "by" in arguments:
        arguments["by"], *others = arguments["by"]
        if others:
            raise InputError(
                f"--by takes one field. To compare by {arguments['by']!r} at equal {others[0]!r}, "
                f"write --adjust {others[0]} for the second."
            )
    return arguments


def load_embeddings(path: Path | None) -> "Embeddings | None":
    """The vectors of ``--embeddings``, if it was given."""
    from cca_embed.embeddings import Embeddings

    return None if path is None else Embeddings.load(path)
