"""The counts of a corpus, and their file."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from cca_embed.counts.context import Channel, Context
from cca_embed.counts.vocabulary import vocabulary_size
from cca_embed.linalg.blocks import Block, RowBlocks, cut
from cca_embed.reading.provenance import Provenance
from cca_embed.runtime.archive import Archive, open_archive, pack_words, save_archive, unpack_words
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.files import StrPath
from cca_embed.runtime.spill import Shelf
from cca_embed.text.phrases.joiner import phrase_digest, used_phrases
from cca_embed.text.preprocess import Scheme, migrate_scheme

if TYPE_CHECKING:
    from scipy.sparse import csr_array

EARLIER_CONTEXT = {"bag": "harmonic", "neighbor_window": 1}
"""The parameters that give the default model the context that it counted in formats 1 and 2."""
_BAND_COST = 1 << 21


def row_bounds(frequencies: np.ndarray, context: Context) -> np.ndarray:
    """Cut the rows into bands of similar cost. Only the frequencies decide where."""
    entries = sum(
        np.minimum(frequencies * len(channel.weights), len(frequencies))
        for channel in context.channels
    )
    return cut(entries + np.minimum(frequencies, _BAND_COST // 2), _BAND_COST)


def most_entries(frequencies: np.ndarray, offsets: int) -> int:
    """A bound on the non-zero counts of a channel that looks at this many places."""
    return int(np.minimum(frequencies * offsets, len(frequencies)).sum())


def is_counts_file(source: object) -> bool:
    """Whether ``source`` is the path of one of this package's archives, whatever it is called."""
    if not isinstance(source, str | os.PathLike) or not os.path.isfile(source):  # noqa: PTH113
        return False
    try:
        with Path(source).open("rb") as file:
            start = file.read(40)
    except OSError:
        return False
    return start.startswith(b"PK\x03\x04") and start.endswith(b"header.npy")


@dataclass(frozen=True, eq=False, repr=False)
class Counts:
    """Exact co-occurrence counts, made by :func:`count` or :func:`merge`.

    Attributes
    ----------
    words : list of str
        By falling frequency, then by code point.
    frequencies : int64 array of shape (len(words),)
    n_tokens : int
        The length of the corpus, dropped words included.
    context : Context
    preprocess : str or list
        The preprocessing that made the words.
    matrices : list
        One word-by-word matrix for each channel, in blocks. :meth:`tocsr` joins them.
    defaults : dict
        The method and parameters that the counts were made for. ``cca-embed train`` inherits them.
    unit : {"auto", "line", "paragraph", "document"}
        Where the windows stopped.
    phrases : tuple of str
        The phrases that were joined into words. A file keeps only those that occur in the text.
    provenance : Provenance or None
        Which text was read. Files of formats 1 and 2 do not say.
    """

    words: list[str]
    frequencies: np.ndarray
    n_tokens: int
    context: Context
    preprocess: Scheme
    matrices: list[RowBlocks]
    defaults: dict[str, object] = field(default_factory=dict)
    unit: str = "line"
    phrases: tuple[str, ...] = ()
    provenance: Provenance | None = None
    stored_digest: str | None = None
    """The :attr:`phrase_digest` of counts from a file, whose ``phrases`` may be incomplete."""
    asked: dict[str, object] = field(default_factory=dict)
    """The options that selected the text, so that a model can fit its own counts. Never saved."""

    def __repr__(self) -> str:
        return f"<Counts of {len(self.words):,} words in {self.n_tokens:,} tokens: {self.context}>"

    def __getstate__(self) -> dict[str, Any]:
        """Like a file, a pickle names no condition and no phrase that the text lacks."""
        phrases = used_phrases(self.phrases, self.words)
        return vars(self) | {"asked": {}, "phrases": phrases, "stored_digest": self.phrase_digest}

    @property
    def n_entries(self) -> int:
        """The number of non-zero counts, which sets the cost of factorising them."""
        return sum(sum(m.collect(lambda block, rows: len(block.indices))) for m in self.matrices)

    @property
    def phrase_digest(self) -> str:
        """Equal for two counts exactly when the same phrases were looked for in both."""
        return self.stored_digest or phrase_digest(self.phrases)

    @property
    def is_local(self) -> bool:
        """Whether this process holds the counts, and not a cluster."""
        return type(self.matrices[0]) is RowBlocks

    def fetched(self) -> "Counts":
        """The same counts, held by this process."""
        if self.is_local:
            return self
        local = [RowBlocks.store(m.bounds, m.shape[1], m.blocks()) for m in self.matrices]
        return replace(self, matrices=local)

    def matrix(self, channel: Channel) -> RowBlocks:
        """The integer counts of one channel."""
        return self.matrices[self.context.channels.index(channel)]

    def tocsr(self) -> "csr_array":
        """The integers, as a SciPy array of shape (v, channels * v): channels side by side."""
        from scipy.sparse import hstack

        return hstack([matrix.to_scipy(np.int64) for matrix in self.matrices], format="csr")

    def weighted(self) -> "csr_array":
        """:meth:`tocsr` in float64, with a neighbour at distance 1 counting as 1."""
        from scipy.sparse import hstack

        parts = [matrix.to_scipy(np.float64) for matrix in self.matrices]
        for part, channel in zip(parts, self.context.channels, strict=True):
            part.data /= channel.scale
        return parts[0] if len(parts) == 1 else hstack(parts, format="csr")

    def holds(self, context: Context) -> bool:
        """Whether every channel of ``context`` was counted."""
        return set(context.channels) <= set(self.context.channels)

    def select(self, context: Context) -> "Counts":
        """The channels of ``context`` alone."""
        if not self.holds(context):
            raise InputError(
                f"The counts hold {self.context}, but this model needs {context}. "
                "Match the window and method to the counts, or count again."
            )
        return replace(self, context=context, matrices=[self.matrix(c) for c in context.channels])

    def restrict(self, min_count: int = 1, max_vocab: int | None = None) -> "Counts":
        """The counts that counting with these limits would have given."""
        size = vocabulary_size(self.frequencies, min_count, max_vocab)
        if size == len(self.words):
            return self
        return replace(
            self,
            words=self.words[:size],
            frequencies=self.frequencies[:size],
            matrices=[matrix.corner(size) for matrix in self.matrices],
        )

    def save(self, path: StrPath) -> None:
        """Write an ``.npz`` file, one block at a time."""
        header = {
            "context": self.context.channels,
            "parameters": self.defaults,
            "preprocess": self.preprocess,
            "n_tokens": self.n_tokens,
            "n_words": len(self.words),
            "unit": self.unit,
            "phrases": used_phrases(self.phrases, self.words),
            "phrase_digest": self.phrase_digest,
            "provenance": self.provenance and self.provenance.to_json(),
        }
        save_archive(path, "counts", header, self._arrays())

    def _arrays(self) -> Iterator[tuple[str, np.ndarray]]:
        yield "words", pack_words(self.words)
        yield "frequencies", self.frequencies
        yield "bounds", self.matrices[0].bounds
        for c, matrix in enumerate(self.matrices):
            for b, block in enumerate(matrix.blocks()):
                yield from ((f"{c}/{b}/{name}", array) for name, array in block._asdict().items())

    @classmethod
    def load(cls, path: StrPath) -> "Counts":
        """Read a file written by :meth:`save`, spilling what the memory budget cannot hold."""
        return read_counts(path, partial(read_matrix, shelf=Shelf()))


def read_counts(path: StrPath, read: Callable[[Archive, int, np.ndarray], RowBlocks]) -> Counts:
    """The counts in a file, with each matrix from ``read(archive, channel, bounds)``."""
    with open_archive(path, "counts") as archive:
        header, bounds = current_header(archive), archive["bounds"]
        words, frequencies = unpack_words(archive["words"]), archive["frequencies"]
        heights = np.diff(bounds)
        if not (len(words) == len(frequencies) == bounds[-1] == heights[heights > 0].sum()):
            raise ValueError("the vocabulary and the matrix differ in size")
        context = Context(tuple(Channel(*channel) for channel in header["context"]))
        return Counts(
            words,
            frequencies,
            header["n_tokens"],
            context,
            header["preprocess"],
            [read(archive, channel, bounds) for channel in range(len(context.channels))],
            header["parameters"],
            header["unit"],
            tuple(header["phrases"]),
            header["provenance"] and Provenance.from_json(header["provenance"]),
            header.get("phrase_digest"),
        )


def current_header(archive: Archive) -> dict[str, Any]:
    """The header of a counts file of any format, as the newest format would state it."""
    header = archive.header
    if header["format_version"] < 3:
        header = {"unit": "line", "phrases": [], "provenance": None} | header
        header["preprocess"] = migrate_scheme(header["preprocess"])
        if header["parameters"].get("method") == "smoothed-cca":
            kept = header["parameters"].keys() - {"warm_up", "subword_check"}
            header["parameters"] = {
                n: header["parameters"][n] for n in sorted(kept)
            } | EARLIER_CONTEXT
    return header


def read_matrix(archive: Archive, channel: int, bounds: np.ndarray, shelf: Shelf) -> RowBlocks:
    """One channel of a counts file, kept on ``shelf``."""
    blocks = (read_block(archive, channel, band, bounds) for band in range(len(bounds) - 1))
    return RowBlocks(bounds, int(bounds[-1]), (shelf.put(*block) for block in blocks))


def read_block(archive: Archive, channel: int, band: int, bounds: np.ndarray) -> Block:
    """One block of a counts file, checked, because the kernels trust their indices."""
    indptr, indices, data = (archive[f"{channel}/{band}/{name}"] for name in Block._fields)
    if not (
        indptr.shape == (bounds[band + 1] - bounds[band] + 1,)
        and (indptr.dtype, indices.dtype) == (np.int64, np.int32)
        and indices.shape == data.shape == (indptr[-1],)
        and np.diff(indptr, prepend=0).min() >= 0
        and 0 <= indices.min(initial=0) <= indices.max(initial=0) < bounds[-1]
    ):
        raise ValueError(f"block {channel}/{band} is inconsistent")
    return Block(indptr, indices, data)
