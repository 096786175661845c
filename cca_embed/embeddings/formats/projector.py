"""The Embedding Projector's pair of files: tab-separated numbers, and a word on each line."""

import codecs
import re
from itertools import zip_longest
from pathlib import Path

import numpy as np

from cca_embed.embeddings.contents import Contents
from cca_embed.embeddings.formats.detect import find_labels, labels_path
from cca_embed.embeddings.formats.rows import check_words
from cca_embed.embeddings.formats.source import Layout, Source, open_source
from cca_embed.embeddings.formats.text import number_lines, read_lines
from cca_embed.runtime.errors import InputError, log
from cca_embed.runtime.files import StrPath, atomic_write

# A spreadsheet would run such a label, or take its quote for the start of a longer cell. An
# apostrophe prevents both. Words that already look guarded get another, so reading can undo it.
_NEEDS_GUARD = re.compile(rb"""'*(?:[=+@"].|-(?![\d.]*$)|"$)""")


def write(model: Contents, path: StrPath) -> None:
    """Save the vectors at ``path`` and the words beside them."""
    check_words(model.words, separators="\t\r\n")
    with atomic_write(labels_path(path)) as labels, atomic_write(path) as file:
        for word in map(str.encode, model.words):
            labels.write(b"'%b\n" % word if _NEEDS_GUARD.match(word) else b"%b\n" % word)
        file.writelines(line + b"\n" for line in number_lines(model.vectors, b"\t"))
    log.info("The Projector's labels are in %s.", labels_path(path))


def is_pair(path: StrPath) -> bool:
    """Whether ``path`` holds only numbers, beside a file that has one word for each of its rows."""
    with Path(path).open("rb") as rows, labels_path(path).open("rb") as words:
        return all(
            row and word and b"\t" not in word and not row.translate(None, b"0123456789.e+-\t\r\n")
            for row, word in zip_longest(rows, words)
        )


def read(source: Source, layout: Layout) -> tuple[list[str], np.ndarray]:
    """The words and vectors of a pair of files."""
    path = find_labels(source.path) or labels_path(source.path)
    with open_source(path) as labels:
        text = b"".join(labels.chunks()).removeprefix(codecs.BOM_UTF8)
    words = [line for line in text.splitlines() if line]
    if words and b"\t" in words[0]:  # Several columns come with a row of names.
        names = words[0].lower().split(b"\t")
        column = next(
            (i for i, name in enumerate(names) if name in (b"word", b"token", b"label")), 0
        )
        words = [(line + b"\t" * column).split(b"\t")[column] for line in words[1:]]

    rows = read_lines(source, layout, has_words=False)
    if len(words) != len(rows.words):
        raise InputError(
            f"{source.path} has {len(rows.words):,} vectors, but {path} has {len(words):,} words. "
            "Export the pair again."
        )
    rows.words = [w[1:] if w[:1] == b"'" and _NEEDS_GUARD.match(w) else w for w in words]
    return rows.finish()
