"""The output guard, which every command that writes calls before it starts work.

An output replaces only an earlier result of the same kind, unless ``--force`` is given. It never
replaces an input.
"""

import csv
import mmap
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Annotated

import typer

from cca_embed.runtime.errors import InputError
from cca_embed.runtime.files import StrPath, check_writable, mark

Force = Annotated[
    bool, typer.Option("--force", help="Replace the output even if it is another kind of file.")
]
Inputs = Iterable[StrPath | None]
"""Every file, folder, glob, URL or ``-`` that a command reads. ``None`` is passed over."""

_LONGEST_HEADER = 2**16


def guard_result(
    output: Path | None,
    inputs: Inputs,
    force: bool,
    command: str,
    columns: Collection[str] = (),
    optional: Collection[str] = (),
) -> None:
    """Guard a table, a figure or a page, if one was asked for.

    An earlier ``.csv`` file must have all the ``columns`` and no others but the ``optional`` ones,
    so a table to which someone has added a column is kept. A figure or a page must hold the
    command's :func:`~cca_embed.runtime.files.mark`.
    """

    def has_header(path: Path) -> bool:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            names = set(next(csv.reader([file.readline(_LONGEST_HEADER)])))
        return bool(columns) and set(columns) <= names <= {*columns, *optional}

    def has_mark(path: Path) -> bool:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return data.find(mark(command).encode()) >= 0

    if output is not None:
        check_writable(output)
        same_kind = has_header if output.suffix.lower() == ".csv" else has_mark
        _protect([output], inputs, force, f"a result of {command}", same_kind)


def guard_vectors(output: Path, inputs: Inputs, force: bool, format: str | None = None) -> str:
    """Guard a model or a vector file, with its side files. Returns the name of the format."""
    from cca_embed.embeddings import formats

    chosen = formats.check_output(output, format)
    files = formats.files_of(output, chosen)
    kind = "a model" if chosen == "npz" else f"an earlier export of vectors ({chosen})"
    _protect(files, inputs, force, kind, lambda _: formats.opens_as(output, chosen))
    return chosen


def guard_counts(output: Path, inputs: Inputs, force: bool) -> None:
    """Guard a counts file. ``merge`` may add to a total, so it passes no ``inputs``."""
    from cca_embed.embeddings.formats import archive_kind

    check_writable(output)
    _protect([output], inputs, force, "a counts file", lambda path: archive_kind(path) == "counts")


def _protect(
    outputs: list[Path], inputs: Inputs, force: bool, kind: str, same_kind: Callable[[Path], bool]
) -> None:
    """Refuse an output that is an input under any name, or an existing file of another kind.

    Vectors or counts from an earlier run may lie in an input folder, since reading skips them.
    """
    existing = [path for path in outputs if path.is_file()]
    if not existing:
        return
    from cca_embed.embeddings.formats.detect import find_labels
    from cca_embed.reading.inputs_read import read_as_text

    names = [name for name in inputs if name]
    labels = [find_labels(name) for name in names if str(name).lower().endswith(".tsv")]
    for path in read_as_text([*names, *filter(None, labels)], among=existing):
        raise InputError(f"{path} is both an input and an output. Choose another output.")
    for path in existing:
        if not force and path.stat().st_size and not same_kind(path):
            raise InputError(
                f"{path} exists and is not {kind}, so it was left alone. "
                "Choose another output, or add --force to replace it."
            )
