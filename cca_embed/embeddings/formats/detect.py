"""What a file is, judged by its first bytes."""

import codecs
import re
import zipfile
from pathlib import Path

from cca_embed.embeddings.formats.rows import FIELD, is_number
from cca_embed.embeddings.formats.source import Layout, Source, line_end
from cca_embed.reading.sniffing import VECTORS, describe_binary, is_binary, kind_of
from cca_embed.reading.streams import HEAD_BYTES, ZIP_MAGIC
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.files import StrPath

MAX_WORDS = 2**31 - 1
MAX_DIM = 100_000
SAMPLED_LINES = 20
FASTTEXT_MAGIC = b"\xba\x16\x4f\x2f"

_HEADER = re.compile(rb"[ \t]*(\d{1,30})[ \t]+(\d{1,30})[ \t]*(\r*\n|\r|$)")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_FIX = "Name an .npz model, or vectors in word2vec or GloVe form or in a table."
_FIXES = {
    "a pickle": "gensim's own save() writes one. It can run code and is never opened. If you trust "
    "it, load it there and call save_word2vec_format().",
    "a NumPy array": "It has no words. Pair them with Embeddings(words, vectors).",
    "a tar archive": "Unpack it and name the vectors inside.",
    "a Git LFS pointer": "Run git lfs pull.",
}


def detect(source: Source) -> Layout:
    """The layout of a file, or an error that says what the file is instead."""
    path, head = source.path, source.head
    if source.spreadsheet:
        return Layout("table")
    if head.startswith(ZIP_MAGIC):
        _check_zip(source)
        return Layout("npz")
    if head.startswith(FASTTEXT_MAGIC):
        raise InputError(
            f"{path} is a fastText model, not word2vec binary. Use the .vec file beside it."
        )
    if (kind := kind_of(head[:HEAD_BYTES])) not in (None, VECTORS):
        raise InputError(f"{path} is {kind}. {_FIXES.get(kind, _FIX)}")

    start = len(head) - len(head.removeprefix(codecs.BOM_UTF8).lstrip(b"\r\n"))
    header = _HEADER.match(head, start)
    lines = head[header.end() if header else start :].split(line_end(head), SAMPLED_LINES)
    lines = lines[:SAMPLED_LINES]
    rows = [fields for line in lines if (fields := FIELD.findall(line))]
    numeric = 2 * sum(len(row) > 1 and is_number(row[-1]) for row in rows) > len(rows)

    if header and header.groups()[:2] != (b"0", b"1"):  # Those are pandas' names for two columns.
        n_words, dim = int(header[1]), int(header[2])
        _check_header(source, n_words, dim)
        # The bytes of a very few floats can pass for text by chance.
        as_text = numeric or not rows or (n_words * dim > 4 and _is_text(b"".join(lines)))
        return Layout("word2vec-text" if as_text else "word2vec-binary", dim, n_words, header.end())
    if not rows:
        raise InputError(f"{path} is empty. {_FIX}")
    if not header and all(is_number(row[0]) for row in rows):
        if find_labels(path):
            return Layout("projector", len(rows[0]), None, start)
        if not any(row[0].isdigit() for row in rows):
            raise InputError(
                f"{path} holds numbers but no words. For Embedding Projector vectors, put the "
                f"words in {labels_path(path)}."
            )
    if numeric and not header and _is_glove(rows):
        widths = [len(row) - 1 for row in rows if len(row) > 1]
        return Layout("glove", max(widths, key=widths.count), None, start)
    if head[:100].lstrip().lower().startswith((b"<!doctype html", b"<html")):
        raise InputError(f"{path} is a web page. Download the vectors again.")
    if is_binary(head[:HEAD_BYTES]):
        kind = describe_binary(head[:HEAD_BYTES])
        raise InputError(f"{path} is not a vector file{f' ({kind})' * bool(kind)}. {_FIX}")
    return Layout("table")


def _is_glove(rows: list[list[bytes]]) -> bool:
    """Whether lines that end in numbers are free of a table's header, quotes and delimiters."""
    starts_with_vector = is_number(rows[0][-1]) and not _numbers_columns(rows[0])
    quoted = sum(row[0].startswith(b'"') for row in rows)
    delimited = sum(any(field[-1:] in b",;|" for field in row[1:]) for row in rows)
    return starts_with_vector and 2 * max(quoted, delimited) <= len(rows)


def _numbers_columns(row: list[bytes]) -> bool:
    """Whether a line could be pandas' 0, 1, 2 and so on, which the table reader is to judge."""
    counts_up = any(
        row[-2:] == [b"%d" % (len(row) - n - 1), b"%d" % (len(row) - n)] for n in (1, 2)
    )
    return counts_up and (len(row) > 6 or row[0].lower() in (b"0", b"word", b"token", b"term"))


def labels_path(path: StrPath) -> Path:
    """Where the words go that belong to an Embedding Projector file of vectors."""
    return Path(path).with_name(f"{Path(path).stem.removesuffix('_tensor')}_metadata.tsv")


def find_labels(path: StrPath) -> Path | None:
    """The words of such a file, under the name that this package, gensim or TensorFlow gives."""
    places = [labels_path(path)]
    if Path(path).stem in ("vectors", "tensor", "tensors"):
        places.append(Path(path).with_name("metadata.tsv"))
    return next(filter(Path.is_file, places), None)


def _is_text(sample: bytes) -> bool:
    try:
        codecs.getincrementaldecoder("utf-8")().decode(sample)
    except UnicodeDecodeError:
        return False
    return not _CONTROL.search(sample)


def _check_header(source: Source, n_words: int, dim: int) -> None:
    promise = f"{source.path}, line 1: the header promises {n_words:,} words in {dim:,} dimensions"
    if not (0 < n_words <= MAX_WORDS and 0 < dim <= MAX_DIM):
        raise InputError(
            f"{promise}, and a file can have 1 to {MAX_WORDS:,} words in 1 to {MAX_DIM:,}. "
            "Correct the header."
        )
    if source.plain and 2 * n_words * dim > source.size:
        raise InputError(
            f"{promise}, more than its {source.size:,} bytes can hold. "
            "Copy the file again if it was cut short, or else correct the header."
        )


def _check_zip(source: Source) -> None:
    """Refuse a zip file that is no model or counts. One with a single file has been unpacked."""
    path = source.path
    if not source.plain:
        raise InputError(f"{path} is an .npz or zip file in a pipe or archive. Unpack it first.")
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise InputError(f"{path} is damaged or cut short. Write or copy it again.") from error
    if any(name.endswith(".pkl") for name in names):
        raise InputError(f"{path} holds a pickle, which is never opened. {_FIX}")
    if "header.npy" not in names:
        fix = "Unpack it and name the vectors inside."
        if any(name.endswith(".npy") for name in names):
            fix = "Pair its arrays with Embeddings(words, vectors)."
        raise InputError(f"{path} is an archive that cca-embed did not write. {fix}")
