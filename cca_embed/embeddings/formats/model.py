"""The ``.npz`` file, which holds a whole model."""

from collections.abc import Iterator

import numpy as np

from cca_embed.embeddings.contents import Contents
from cca_embed.embeddings.space_map import SpaceMap
from cca_embed.embeddings.subwords import Affixes, Subwords
from cca_embed.runtime.archive import Archive, open_archive, pack_words, save_archive, unpack_words
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.files import StrPath
from cca_embed.text.preprocess import migrate_scheme


def write(model: Contents, path: StrPath) -> None:
    """Save everything that a model consists of."""
    subwords = model.subwords
    header = {
        "n_words": len(model.words),
        "dim": model.vectors.shape[1],
        "preprocess": model.preprocess,
        "metadata": model.metadata,
        "subwords": None if subwords is None else subwords.settings,
        "extras": sorted(model.extras),
    }
    maps = () if subwords is None else subwords.maps
    added = {"subword_maps": [{"normalize": move.normalize} for move in maps]} if maps else {}
    save_archive(path, "model", header | added, _arrays(model))


def _arrays(model: Contents) -> Iterator[tuple[str, np.ndarray]]:
    yield "words", pack_words(model.words)
    yield "vectors", model.vectors
    if model.frequencies is not None:
        yield "frequencies", model.frequencies
    if model.phrases:
        yield "phrases", pack_words(model.phrases)
    if model.subwords is not None:
        yield "subword_units", model.subwords.units
        for number, move in enumerate(model.subwords.maps):
            yield f"subword_matrix_{number}", move.matrix
            yield f"subword_center_{number}", move.center
    for name in sorted(model.extras):
        yield f"extra_{name}", model.extras[name]


def read(path: StrPath) -> Contents:
    """The model in a file of any format version up to this release's."""
    with open_archive(path, "model") as archive:
        header = archive.header
        words, vectors = unpack_words(archive["words"]), archive["vectors"]
        if vectors.shape != (len(words), header["dim"]) or vectors.dtype.kind != "f":
            raise ValueError("its vectors do not match its words")
        frequencies = archive["frequencies"] if "frequencies" in archive else None  # noqa: SIM401
        preprocess = header["preprocess"]
        if header["format_version"] < 3:  # The named schemes had fewer steps then.
            preprocess = migrate_scheme(preprocess)
        return Contents(
            words,
            vectors,
            frequencies,
            preprocess,
            tuple(unpack_words(archive["phrases"])) if "phrases" in archive else (),
            dict(header["metadata"]),
            None if header["subwords"] is None else _subwords(archive, words, frequencies),
            {name: archive[f"extra_{name}"] for name in header["extras"]},
        )


def _subwords(archive: Archive, words: list[str], frequencies: np.ndarray | None) -> Subwords:
    units, maps = archive["subword_units"], []
    settings = archive.header["subwords"]
    kind, sums = (Affixes, 2) if "longest_ending" in settings else (Subwords, 1)
    n_words, dim = len(units), sums * units.shape[1]
    for number, move in enumerate(archive.header.get("subword_maps", [])):
        matrix, center = (archive[f"subword_{part}_{number}"] for part in ("matrix", "center"))
        try:
            maps.append(SpaceMap.checked(dim, matrix, center, move["normalize"]))
        except InputError:
            raise ValueError("its subwords' maps do not fit them") from None
        dim = matrix.shape[1]
    if frequencies is None or (n_words, dim) != (len(words), archive.header["dim"]):
        raise ValueError("its subwords do not match its words")
    return kind(words, frequencies, units, maps=maps, **settings)
