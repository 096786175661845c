"""word2vec binary: a header line, then each word, a space and little-endian float32 numbers."""

import re

import numpy as np

from cca_embed.embeddings.contents import Contents
from cca_embed.embeddings.formats.rows import Rows, check_words, float32_blocks
from cca_embed.embeddings.formats.source import Layout, Source
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.files import StrPath, atomic_write

LONGEST_WORD = 2**20

# Some programs end each vector with a line end and some do not.
_WORD = re.compile(rb"[\r\n]*+([^ \n\0]*+) ")


def write(model: Contents, path: StrPath) -> None:
    """Save words and vectors, with a line end after each vector as the original tool does."""
    words, vectors = model.words, model.vectors
    check_words(words)
    names = map(str.encode, words)
    with atomic_write(path) as file:
        file.write(b"%d %d\n" % vectors.shape)
        for block in float32_blocks(vectors):
            rows = block.astype("<f4", copy=False).view(f"V{block[0].nbytes}").ravel().tolist()
            # The words come last, so that zip takes none too many.
            file.write(b"".join([b"%b %b\n" % (w, r) for r, w in zip(rows, names, strict=False)]))


def read(source: Source, layout: Layout) -> tuple[list[str], np.ndarray]:
    """The words and vectors of a file."""
    rows, width, pending = Rows(source, layout, "row"), 4 * layout.dim, b""
    for chunk in source.chunks(layout.start):
        pending += chunk
        view, at = memoryview(pending), 0
        while (word := _WORD.match(pending, at)) and (stop := word.end() + width) <= len(pending):
            rows.words.append(word[1])
            rows.numbers += view[word.end() : stop]
            at = stop
        pending = pending[at:]
        if len(pending) > LONGEST_WORD + width:
            break
    rows.places += range(1, len(rows.words) + 1)
    if pending.strip():
        raise InputError(
            f"{source.path}, row {len(rows.words) + 1}: expected a word and {layout.dim} binary "
            "numbers. The file is cut short or damaged, or its header is wrong. Copy it again."
        )
    return rows.finish()
