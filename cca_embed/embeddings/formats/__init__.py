"""Vector files. The suffix picks the format to write, and the content the format to read."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from cca_embed.embeddings.contents import Contents
from cca_embed.embeddings.lookup import quoted
from cca_embed.runtime.archive import open_archive
from cca_embed.runtime.checks import check_choice
from cca_embed.runtime.errors import InputError, log
from cca_embed.runtime.files import StrPath, check_writable, write_together

SUFFIXES = {
    ".npz": "npz",
    ".vec": "word2vec-text",
    ".txt": "word2vec-text",
    ".bin": "word2vec-binary",
    ".glove": "glove",
    ".tsv": "projector",
}
FORMATS = (*dict.fromkeys(SUFFIXES.values()), "model2vec")


def check_output(path: StrPath, format: str | None = None) -> str:
    """Refuse a target with no known format or that cannot be written. Returns the format's name."""
    if format is not None:
        check_choice("format", format, FORMATS)
    if format == "model2vec":
        from cca_embed.embeddings.formats.model2vec import check_folder

        check_folder(path)
        return format
    check_writable(path)
    format = format or SUFFIXES.get(Path(path).suffix.lower())
    if format is None:
        raise InputError(
            f"Cannot tell which format to write from the name {path}. End it in .npz (the whole "
            "model), .bin (word2vec binary), .vec or .txt (word2vec text), .glove or .tsv."
        )
    if format == "projector":
        from cca_embed.embeddings.formats.detect import labels_path

        check_writable(labels_path(path))
    return format


def write(
    contents: Contents, path: StrPath, format: str | None = None, force: bool = False
) -> None:
    """Save in the format that is named, or else that the suffix implies."""
    from cca_embed.embeddings.formats import binary, model, model2vec, projector, text

    format = check_output(path, format)
    for file in files_of(path, format):
        if file != Path(path) and file.exists() and not (force or opens_as(path, format)):
            raise InputError(
                f"Writing {path} would replace {file}, which cca-embed did not write. "
                "Choose another name, or pass `force=True`."
            )
    writers: dict[str, Callable[[Contents, StrPath], None]] = {
        "npz": model.write,
        "word2vec-binary": binary.write,
        "word2vec-text": partial(text.write, header=True),
        "glove": partial(text.write, header=False),
        "projector": projector.write,
        "model2vec": model2vec.write,
    }
    with write_together():
        writers[format](contents, path)


def files_of(path: StrPath, format: str) -> list[Path]:
    """All the files that vectors at ``path`` consist of."""
    from cca_embed.embeddings.formats.detect import labels_path
    from cca_embed.embeddings.formats.model2vec import FILES

    if format == "model2vec":
        return [Path(path, name) for name in FILES]
    return [Path(path), labels_path(path)] if format == "projector" else [Path(path)]


def archive_kind(path: StrPath) -> str | None:
    """``"model"`` or ``"counts"`` for an ``.npz`` file of this package, and otherwise ``None``."""
    try:
        with open_archive(path) as archive:
            return str(archive.header["kind"])
    except InputError:
        return None


def opens_as(path: StrPath, format: str) -> bool:
    """Whether ``path`` holds vectors in this format already, judged by how its files start."""
    from cca_embed.embeddings.formats import model2vec, projector
    from cca_embed.reading.sniffing import VECTORS, kind_of

    if format == "npz":
        return archive_kind(path) == "model"
    try:
        if format == "projector":
            return projector.is_pair(path)
        if format == "model2vec":
            return model2vec.MARK.encode() in Path(path, "config.json").read_bytes()
        with Path(path).open("rb") as file:
            head = file.read(2**16)
    except OSError:
        return False
    # A list of words with their ratings looks like GloVe's format, which has no header.
    has_header = re.match(rb"\d+ \d+\r?\n", head) is not None
    return (has_header or format == "glove") and kind_of(head) == VECTORS


def read(path: StrPath, encoding: str | None = None) -> tuple[str, Contents]:
    """The name of a file's format, and what it holds."""
    from cca_embed.embeddings.formats import binary, model, projector, table, text
    from cca_embed.embeddings.formats.detect import detect
    from cca_embed.embeddings.formats.source import open_source

    with open_source(path, encoding) as source:
        layout = detect(source)
        if layout.format == "npz":
            return layout.format, model.read(path)
        readers = {"word2vec-binary": binary.read, "projector": projector.read, "table": table.read}
        words, vectors = readers.get(layout.format, text.read)(source, layout)
    contents, present = Contents(words, vectors), np.atleast_1d(vectors.any(axis=1))
    if not present.any():
        raise InputError(f"Every vector in {path} is all zeros. Train or export them again.")
    if not present.all():
        missing = f"{(~present).sum():,} words of {path}, such as {quoted(words[present.argmin()])}"
        log.info("Left out %s, whose vectors are all zeros.", missing)
        contents = contents.take(present.nonzero()[0])
    return layout.format, contents
