"""A record of which text a model was made from, so that a page quotes that text and no other.

A condition such as ``patient!=Jane Roe`` names what was left out, so it is never stored. The
record holds a digest of each document that was kept.
"""

import base64
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from hashlib import blake2b
from typing import Any, Self

import numpy as np

from cca_embed.reading.chunks import DOCUMENT_END

DIGEST_BYTES = 8


@dataclass(frozen=True)
class Provenance:
    """How the text was chosen from its source.

    Attributes
    ----------
    text_fields : tuple of str
        The fields that the user named as the text. It is empty if none was named.
    kept : bytes or None
        The sorted digests of the documents that were kept, or None if all of them were. It is
        empty if some were left out and it is not known which.
    """

    text_fields: tuple[str, ...] = ()
    kept: bytes | None = None

    @classmethod
    def of(cls, text_field: str | Iterable[str] | None, digests: bytes | None = None) -> Self:
        """The record of one reading. ``digests`` are given if a condition chose the documents."""
        names = [text_field] if isinstance(text_field, str | int) else text_field or ()
        return cls(tuple(sorted(map(str, names))), None if digests is None else _distinct(digests))

    @classmethod
    def merged(cls, records: Iterable["Provenance"]) -> Self:
        """The record of a sum of texts. If any part was a selection, only those can be quoted."""
        records = list(records)
        kept = [record.kept for record in records if record.kept is not None]
        names = {name for record in records for name in record.text_fields}
        return cls.of(names, b"".join(kept) if kept else None)

    def narrowed(self) -> Self:
        """The record of some of these documents, chosen after their text was gone."""
        return replace(self, kept=b"")

    def admits(self, digests: bytes) -> np.ndarray:
        """Whether each of these documents was kept."""
        numbers = _numbers(digests)
        if self.kept is None:
            return np.ones(len(numbers), bool)
        return np.isin(numbers, _numbers(self.kept))

    def to_json(self) -> dict[str, object]:
        """The form in which models and counts store the record."""
        kept = None if self.kept is None else base64.b64encode(self.kept).decode()
        return {"text_fields": list(self.text_fields), "kept": kept}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """The inverse of :meth:`to_json`."""
        kept = None if stored["kept"] is None else base64.b64decode(stored["kept"])
        return cls(tuple(stored["text_fields"]), kept)


def digesting(chunks: Iterable[bytes], digests: bytearray) -> Iterator[bytes]:
    """Yield the chunks as they are, and append each document's digest to ``digests``."""
    digest = blake2b(digest_size=DIGEST_BYTES)
    for chunk in chunks:
        *finished, rest = chunk.split(DOCUMENT_END)
        for text in finished:
            digest.update(text)
            digests += digest.digest()
            digest = blake2b(digest_size=DIGEST_BYTES)
        digest.update(rest)
        yield chunk


def _numbers(digests: bytes) -> np.ndarray:
    return np.frombuffer(digests, ">u8")


def _distinct(digests: bytes) -> bytes:
    return np.unique(_numbers(digests)).astype(">u8").tobytes()
